//! What the user still has to do before installed packs are of use.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use hookpack_packs::internal::fs::slashed;
use hookpack_packs::internal::state::OWN_FOLDER;
use hookpack_packs::protocol::Scope;
use hookpack_packs::verify_gate::{self, Advice};

use crate::app::App;
use crate::project::Project;
use crate::sources::Chosen;
use crate::{binary, output};
use hookpack_packs::internal::agent::Agent;

static IS_HUSHED: AtomicBool = AtomicBool::new(false);

/// Installs for a command that takes the next steps itself, and ends with `doctor`.
pub fn without_next_steps<T>(install: impl FnOnce() -> T) -> T {
    IS_HUSHED.store(true, Ordering::Relaxed);
    let result = install();
    IS_HUSHED.store(false, Ordering::Relaxed);
    result
}

pub fn after_install(app: &App, project: &Project, packs: &[Chosen]) -> anyhow::Result<()> {
    if IS_HUSHED.load(Ordering::Relaxed) {
        return Ok(());
    }
    let next = |step: &str| output::status(output::DOUBTFUL, "Next:", step);
    let scope = project.paths.scope;
    if packs.is_empty() {
        next("the manifest lists no packs; see what there is with `hookpack search`");
        return Ok(());
    }
    if scope == Scope::Project && binary::on_path().is_none() {
        output::warning(format!(
            "hookpack is not on PATH, so {} will silently skip these hooks; add its folder to PATH",
            Agent::Claude
        ));
    }
    if project.settings()?.switch("disableAllHooks") == Some(true) {
        output::warning(format!(
            "{} sets disableAllHooks, so no hook will run until you remove it",
            project.settings_file.name
        ));
    }
    if project.paths.is_managed && std::env::current_exe()?.starts_with(app.home.user_dir()) {
        output::warning(
            "the entries name a hookpack in your home folder, which other users may not be able to run; run this again with one in /usr/local/bin",
        );
    }
    if let Some(gate) = packs.iter().find(|chosen| chosen.is_verify_gate()) {
        let advice = verify_gate::advice(&app.scoped_context(gate.name().as_str(), scope)?);
        advice.warnings.iter().for_each(output::warning);
        if scope == Scope::User {
            next(
                "run `hookpack trust` in each repository whose .claude/verify.txt the gate may run",
            );
        } else if !advice.has_check {
            next(&how_to_add_a_check(&advice));
        }
    }
    if packs
        .iter()
        .any(|chosen| !project.lock.packs.contains_key(chosen.name()))
    {
        let share = match scope {
            Scope::Project => format!(
                ", and commit {} to share them",
                files_to_commit(project.manifest.agents())
            ),
            _ => String::new(),
        };
        next(&format!("run `hookpack doctor` to check the hooks{share}"));
    }
    Ok(())
}

pub fn how_to_add_a_check(advice: &Advice) -> String {
    let lead = "put the commands that must pass in .claude/verify.txt, one a line";
    if advice.proposal.is_empty() {
        return format!("{lead}, such as `make test`; until then verify-gate is idle");
    }
    format!(
        "{lead}. This project suggests:\n    {}",
        advice.proposal.join("\n    ")
    )
}

/// What a team commits to share the hooks of these agents.
pub fn files_to_commit(agents: impl IntoIterator<Item = Agent>) -> String {
    let others = agents.into_iter().filter(|it| *it != Agent::Claude);
    let files = others.map(|agent| slashed(&agent.project_settings(Path::new(""))));
    let files: Vec<_> = [format!("{OWN_FOLDER}/")]
        .into_iter()
        .chain(files)
        .collect();
    files.join(" and ")
}
