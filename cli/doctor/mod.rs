//! Finding out whether the gates would hold, since the client fails open without a word.

mod agents;
mod client;
mod copies;
mod off;
mod packs;
mod program;
mod switches;
mod trial;

use std::path::Path;

use hookpack_packs::internal::agent::Agent;
use hookpack_packs::protocol::Scope;
use serde::Serialize;

use crate::app::App;
use crate::output::hint_of;
use crate::project::Project;
use crate::project::subfolders;
pub use off::check_rule_names;

#[derive(Default, Serialize)]
pub struct Report {
    /// Each of these means that a gate may not hold.
    pub problems: Vec<Problem>,
    /// What was tried and held.
    pub passed: Vec<String>,
    pub notes: Vec<String>,
}

#[derive(PartialEq, Serialize)]
pub struct Problem {
    pub problem: String,
    pub fix: String,
}

impl Report {
    fn problem(&mut self, problem: impl Into<String>, fix: impl Into<String>) {
        let problem = Problem {
            problem: problem.into(),
            fix: fix.into(),
        };
        if !self.problems.contains(&problem) {
            self.problems.push(problem);
        }
    }

    /// The value, or else the error becomes a problem.
    fn unless_failed<T>(&mut self, result: anyhow::Result<T>) -> Option<T> {
        let note = |error: anyhow::Error| {
            self.problem(
                format!("{error:#}"),
                hint_of(&error).unwrap_or("fix that, then run doctor again"),
            );
        };
        result.map_err(note).ok()
    }
}

pub fn examine(app: &App, client: Option<&Path>) -> Report {
    let mut report = Report::default();
    let places = app.all_paths();
    let projects: Vec<_> = places
        .into_iter()
        .filter_map(|paths| report.unless_failed(Project::load(paths)))
        .collect();
    switches::check(&projects, &mut report);
    if let Err(error) = app.home.check_writable() {
        report.problem(
            format!("the gates cannot keep their state: {error:#}"),
            "make that folder writable, or set HOOKPACK_HOME to one that is",
        );
    }
    let mut hooked = Vec::new();
    for project in &projects {
        hooked.extend(check_scope(app, project, &mut report));
    }
    let administrator = app.managed();
    if let Some(managed) = report.unless_failed(Project::load(administrator.paths(Scope::User))) {
        hooked.extend(check_scope(&administrator, &managed, &mut report));
    }
    if let Some(client) = client {
        client::check(client, &projects, &mut report);
    }
    copies::check(
        app,
        &projects,
        |gate| hooked.iter().any(|(_, pack)| pack == gate),
        &mut report,
    );
    if report.problems.is_empty()
        && hooked.is_empty()
        && projects.iter().all(|project| project.lock.packs.is_empty())
    {
        report.problem("no packs are installed here", "run `hookpack install`");
    }
    if hooked.iter().any(|(_, pack)| pack == "verify-gate")
        && Agent::is_sandboxed(app.home.client_dir(), &app.paths(Scope::Project).root)
    {
        report.notes.push(format!("checks run outside {}'s sandbox, and so do the tests and scripts that they start, which the agent can edit", Agent::Claude));
    }
    let only_in_project = |(_, pack): &(Scope, String)| {
        hooked
            .iter()
            .all(|(scope, other)| other != pack || *scope == Scope::Project)
    };
    let team = app.paths(Scope::Project);
    if subfolders::are_covered(&team) {
        if !subfolders::are_current(&team) {
            report.problem(
                "sessions that start in a subfolder have out-of-date hooks",
                "run `hookpack install`",
            );
        }
    } else if hooked.iter().any(only_in_project) {
        report.notes.push(format!("{} skips the project's settings when it is started in a subfolder; in a git repository, `hookpack init` covers that", Agent::Claude));
    }
    report
}

/// Returns the packs that the scope's entries name.
fn check_scope(app: &App, project: &Project, report: &mut Report) -> Vec<(Scope, String)> {
    let Some(settings) = report.unless_failed(project.settings()) else {
        return Vec::new();
    };
    for fault in settings.reasons_to_be_ignored() {
        report.problem(
            format!("{}, {fault}", project.settings_file.name),
            fault.fix,
        );
    }
    let entries = settings.entries();
    packs::check(app, project, &settings, report);
    off::check(app, project, report);
    let runnable = program::check(project, &entries, report);
    trial::check(project, &runnable, report);
    agents::check(app, project, report);
    let packs = entries.into_iter().flat_map(|entry| entry.command.packs);
    packs.map(|pack| (project.paths.scope, pack)).collect()
}
