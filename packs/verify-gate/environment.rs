//! The variables that a check runs with: this process's own, and those that the agent gives its shell.

use std::env;
use std::path::PathBuf;

use crate::shared::agent::Agent;
use crate::shared::fs::{fingerprint, read_hint, slashed};
use crate::shared::pack::Context;

/// These differ from one shell or terminal to the next, and no check's result hangs on them.
const INCIDENTAL: [&str; 8] = [
    "_",
    "COLUMNS",
    "GIT_EDITOR",
    "LINES",
    "OLDPWD",
    "PWD",
    "SHELL",
    "SHLVL",
];

pub(super) struct Environment {
    /// Scripts that set variables, as direnv and nvm write them.
    files: Vec<PathBuf>,
    /// The same for two runs only if they get the same variables.
    pub id: String,
}

impl Environment {
    pub fn of(context: &Context, session: Option<&str>) -> Self {
        let files = session.map(|it| Agent::shell_scripts(context.home.client_dir(), it));
        let files = files.unwrap_or_default();
        let mut variables: Vec<_> = env::vars_os()
            .filter(|(name, _)| {
                let name = name.to_string_lossy();
                !INCIDENTAL.contains(&&*name) && !Agent::owns_variable(&name)
            })
            .collect();
        variables.sort();
        let scripts: Vec<_> = files.iter().map(|file| read_hint(file)).collect();
        let id = fingerprint(format!("{variables:?}{scripts:?}"));
        Self { files, id }
    }

    /// Bash that reads the scripts. It has no line end, so that errors keep their line numbers.
    pub fn preamble(&self) -> String {
        let source =
            |file: &PathBuf| Some(format!(". {}; ", shlex::try_quote(&slashed(file)).ok()?));
        self.files.iter().filter_map(source).collect()
    }
}
