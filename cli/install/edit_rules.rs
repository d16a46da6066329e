//! Offering rules for on-edit as it is installed.

use hookpack_packs::internal::proposed_rules;
use hookpack_packs::protocol::Scope;
use toml_edit::{Array, InlineTable, Value};

use crate::output;
use crate::project::{ManifestEdit, Project};
use crate::prompt::{self, ApplyOptions};

/// Shows rules for the project's formatters, if on-edit has none yet, and writes them on a yes.
pub fn offer_edit_rules(
    project: &Project,
    manifest: &mut ManifestEdit,
    options: ApplyOptions,
) -> anyhow::Result<()> {
    if project.manifest.own_config("on-edit").contains_key("rules") {
        return Ok(());
    }
    // The user's own rules run in every repository, so no repository gets to suggest them.
    let is_the_projects = project.paths.scope != Scope::User;
    let proposed = is_the_projects.then(|| proposed_rules(&project.paths.root));
    let mut rules = Array::new();
    for (glob, run) in proposed.unwrap_or_default() {
        output::status(output::GOOD, "Proposed", format_args!("for {glob}: {run}"));
        let mut rule = InlineTable::new();
        rule.insert("paths", Value::from_iter([glob]));
        rule.insert("run", run.into());
        rules.push_formatted(Value::from(rule).decorated("\n    ", ""));
    }
    if rules.is_empty() {
        output::warning(
            "on-edit is idle until it has rules; `hookpack info on-edit` shows how to write them",
        );
    } else if options.yes
        || options.dry_run
        || (prompt::has_terminal() && prompt::agrees("Write these rules?")?)
    {
        rules.set_trailing_comma(true);
        rules.set_trailing("\n");
        manifest.set(&["config", "on-edit", "rules"], rules.into())?;
    } else {
        output::warning(
            "on-edit is idle until it has rules; run this again with --yes to write these",
        );
    }
    Ok(())
}
