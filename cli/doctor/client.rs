//! Asking the real client whether it runs the hooks of each settings file.
//!
//! It drops a file for any setting that it dislikes, and no copy of its rules can keep up. So it is
//! started, with no prompt, on copies of the files whose only start-up hook leaves a mark.

use std::fs;
use std::path::Path;

use anyhow::{Context as _, ensure};
use hookpack_packs::internal::agent::{Agent, sample};
use hookpack_packs::internal::fs::slashed;
use hookpack_packs::internal::process::{self, Limits};
use hookpack_packs::protocol::Scope;
use hookpack_packs::text::clip;

use super::Report;
use crate::output::failure;
use crate::project::Project;

pub fn check(client: &Path, projects: &[Project], report: &mut Report) {
    let has_entries = |it: &&Project| it.settings().is_ok_and(|it| !it.entries().is_empty());
    let Some(heard) = report.unless_failed(ask(client, projects)) else {
        return;
    };
    for project in projects.iter().filter(has_entries) {
        let (client, file) = (client.display(), &project.settings_file.name);
        if heard.contains(&project.paths.scope) {
            report
                .passed
                .push(format!("{client} runs the hooks in {file}"));
        } else {
            report.problem(
                format!("{client} does not run the hooks in {file}"),
                format!("run `{client} doctor` here to see which setting it rejects, and look for a policy that forbids hooks"),
            );
        }
    }
}

/// The scopes whose hook the client ran.
fn ask(client: &Path, projects: &[Project]) -> anyhow::Result<Vec<Scope>> {
    let program = which::which(client).map_err(|_| {
        let hint = format!("give the name or the path of {}", Agent::Claude);
        failure(format!("cannot find the client {}", client.display()), hint)
    })?;
    let (agent, folder) = (Agent::Claude.profile(), tempfile::tempdir()?);
    let scratch = dunce::canonicalize(folder.path())?;
    let (root, user) = (scratch.join("project"), scratch.join("user"));
    let in_root = root.join(agent.folder);
    fs::create_dir_all(&in_root)?;
    fs::create_dir(&user)?;
    let mark = |scope: Scope| scratch.join(format!("{scope}.mark"));
    for project in projects {
        let scope = project.paths.scope;
        let command = format!("echo ran > {}", shlex::try_quote(&slashed(&mark(scope)))?);
        let bytes = project.settings_file.bytes.as_deref().unwrap_or(b"{}");
        // A file that is not JSON leaves no mark, as the client would run none of its hooks.
        if let Some(copy) = sample::with_start_hook(bytes, &command) {
            let folder = if scope == Scope::User {
                &user
            } else {
                &in_root
            };
            fs::write(folder.join(scope.settings_name()), copy)?;
        }
    }
    let mut command = process::command(program);
    command.arg(sample::START_ONLY).current_dir(&root);
    command
        .env(agent.folder_variable, &user)
        .env_remove(agent.start_variable);
    let output = process::run_with_input(&mut command, b"", Limits::default());
    let name = format!("`{} {}`", client.display(), sample::START_ONLY);
    let output = output.with_context(|| format!("cannot run {name}"))?;
    let said = String::from_utf8_lossy(&output.stderr);
    ensure!(
        output.status.success(),
        failure(
            format!(
                "{name} failed ({}): {}",
                output.status,
                clip(said.trim(), 500)
            ),
            format!("--client needs a recent {}", Agent::Claude),
        )
    );
    Ok(Scope::ALL
        .into_iter()
        .filter(|it| mark(*it).exists())
        .collect())
}
