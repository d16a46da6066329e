//! The projects that the user trusts to run code.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Home, Scope, Stored, hook_root};
use crate::shared::git;

/// For each project, the definition of the `verify.txt` that was trusted; empty if it had none.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Trusted(pub BTreeMap<String, String>);

impl Stored for Trusted {
    const NAME: &'static str = "trusted-checks";
    const PRECIOUS: bool = true;
}

/// Lets git run the filters and monitor of the projects given to `hookpack trust`. A hook that a
/// project's own settings started adds that project, by giving the agent's working directory.
pub fn trust_git_in(home: &Home, hooked_at: Option<&Path>) {
    let (home, hooked_at) = (home.clone(), hooked_at.map(Path::to_owned));
    git::trust(move || {
        // The agent may have walked into another repository since it started.
        let hooked = hooked_at.as_ref().map(|cwd| match home.start_dir() {
            Some(start) => start.to_owned(),
            None => hook_root(cwd, Scope::Project, &home),
        });
        // A list that cannot be read trusts nobody.
        let Trusted(listed) = home.config().load().unwrap_or_default();
        listed
            .into_keys()
            .map(PathBuf::from)
            .chain(hooked)
            .collect()
    });
}
