//! The settings entries that a pack should have.

use hookpack_packs::ConfigFile;
use hookpack_packs::protocol::Scope;
use hookpack_registry::PackManifest;

use super::settings::{Entry, HookCommand};
use crate::sources::code_of;

/// The entries for `pack`. `program` is how to name the binary, and `config` the user's settings for it.
pub fn wanted_entries(
    pack: &PackManifest,
    scope: Scope,
    program: &str,
    config: &ConfigFile,
) -> Vec<Entry> {
    let builtin = code_of(pack);
    let command = HookCommand {
        program: program.to_owned(),
        pack: pack.name.to_string(),
        scope: (scope != Scope::Project).then(|| scope.to_string()),
        flags: Vec::new(),
    };
    let mut entries: Vec<Entry> = Vec::new();
    for hook in &pack.hooks {
        let options = builtin
            .map(|builtin| builtin.entry_options(config, &hook.event))
            .unwrap_or_default();
        let entry = Entry {
            event: hook.event.as_str().into(),
            matcher: Entry::matcher_from(hook.matcher.clone()),
            command: command.clone(),
            timeout: options.timeout.or(hook.timeout),
            fail_closed: options.fail_closed,
        };
        if !entries.iter().any(|earlier| earlier.same_place(&entry)) {
            entries.push(entry);
        }
    }
    entries
}
