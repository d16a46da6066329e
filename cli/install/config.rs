//! Checking the users' settings for the packs that are about to be installed.

use crate::output::{self, failure};
use crate::project::Project;
use crate::project::manifest::Manifest;
use crate::sources::{Chosen, code_of};

/// What the pack's code would reject in its section of `manifest`.
pub fn config_problems(project: &Project, chosen: &Chosen, manifest: &str) -> Vec<String> {
    let (name, pack) = (chosen.name().as_str(), chosen.pack.manifest());
    if let Some(code) = code_of(pack) {
        return code
            .config_problems(&project.config_file(name, manifest))
            .iter()
            .map(ToString::to_string)
            .collect();
    }
    Manifest::parse(&project.manifest_file.name, manifest).map_or_else(
        |error| vec![error.to_string()],
        |manifest| manifest.script_config_problems(name, &pack.config),
    )
}

pub(super) fn check_config(project: &Project, packs: &[Chosen]) -> anyhow::Result<()> {
    project.manifest.warnings.iter().for_each(output::warning);
    let manifest = project.manifest_file.text()?;
    let problems: Vec<_> = packs
        .iter()
        .flat_map(|chosen| config_problems(project, chosen, manifest))
        .collect();
    if problems.is_empty() {
        return Ok(());
    }
    Err(failure(
        problems.join("\n"),
        "fix it there, or remove it with `hookpack config unset PACK.KEY`",
    ))
}
