//! Whether one scope's manifest, lock, store and settings entries agree.

use hookpack_packs::protocol::Scope;
use hookpack_packs::verify_gate;

use super::Report;
use crate::app::App;
use crate::project::lock::Origin;
use crate::project::settings::{Entry, Settings};
use crate::project::{Project, wanted_entries};
use crate::sources::{self, Chosen};
use crate::{advice, binary, consent, sync};

pub fn check(app: &App, project: &Project, settings: &Settings, report: &mut Report) {
    let install = format!("run `hookpack install{}`", project.place.flag());
    let (manifest, lock) = (&project.manifest_file.name, &project.lock_file.name);
    for doubt in &project.manifest.doubts {
        report.problem(doubt, "mend the name");
    }
    for (name, request) in project.manifest.packs() {
        let locked = project.lock.packs.get(name);
        if !locked.is_some_and(|locked| {
            request.version.matches(&locked.version)
                && request.registry.is_some() == locked.origin.key().is_some()
        }) {
            report.problem(
                format!(
                    "{manifest} asks for {name} {}, which {lock} does not have",
                    request.version
                ),
                &install,
            );
        }
    }
    let entries = settings.entries();
    let needed = project
        .lock
        .needed_by(project.manifest.packs().map(|(name, _)| name));
    for (name, locked) in &project.lock.packs {
        if !needed.contains(name) {
            report.problem(
                format!("{lock} has {name}, which {manifest} does not ask for"),
                &install,
            );
        }
        for path in locked
            .files
            .keys()
            .filter(|path| !project.place.folder.join(path.as_str()).exists())
        {
            report.problem(
                format!("{name}'s file {} is missing", path.as_str()),
                &install,
            );
        }
        if let Some(chosen) = report.unless_failed(sources::installed(&app.home, name, locked)) {
            check_pack(app, project, &chosen, &install, report);
            check_entries(project, &chosen, &entries, &install, report);
        }
    }
    let file = &project.settings_file.name;
    for handler in settings.handlers() {
        let Some(pack) = handler.entry().map(|entry| entry.command.pack) else {
            continue;
        };
        if let Some(key) = handler.muting_key() {
            report.problem(
                format!(
                    "in {file}, `{key}` on the {} entry of {pack} keeps it from blocking",
                    handler.event
                ),
                format!("remove `{key}` from that entry"),
            );
        }
        if !project.lock.packs.contains_key(pack.as_str())
            && project.manifest.request(&pack).is_none()
        {
            let fix = format!(
                "run `hookpack install {pack}{0}`, or `hookpack uninstall {pack}{0}`",
                project.place.flag()
            );
            report.problem(
                format!("{file} runs {pack}, which {lock} does not have"),
                fix,
            );
        }
    }
}

fn check_pack(app: &App, project: &Project, chosen: &Chosen, install: &str, report: &mut Report) {
    let name = chosen.name();
    for problem in sync::config_problems(
        project,
        chosen,
        project.manifest_file.text().unwrap_or_default(),
    ) {
        report.problem(problem, "mend it there; until then the default holds");
    }
    if let (Origin::Registry { sha256, .. }, Some([program, ..])) =
        (&chosen.origin, consent::command_of(&chosen.pack))
    {
        if report.unless_failed(consent::is_given(&app.home, *sha256)) == Some(false) {
            report.problem(
                format!("you have not agreed to run the code of {name}, so it does not run"),
                install,
            );
        }
        if !chosen
            .pack
            .files()
            .contains_key(program.trim_start_matches("./"))
            && which::which(program).is_err()
        {
            report.problem(
                format!("{name} needs {program}, which is not on PATH"),
                format!("install {program}"),
            );
        }
    }
    if chosen.is_verify_gate()
        && let Some(context) =
            report.unless_failed(app.scoped_context(name.as_str(), project.place.scope))
    {
        let advice = verify_gate::advice(&context);
        for warning in &advice.warnings {
            report.problem(
                warning,
                "mend .claude/verify.txt, and try it with `hookpack verify`",
            );
        }
        if advice.untrusted && app.narrowest_scope(name.as_str()) == Scope::User {
            report.problem(
                "you have not trusted this repository's check, so your verify-gate does not run it",
                "read .claude/verify.txt, then run `hookpack trust`",
            );
        }
        // The user's gate meets many folders that need no check.
        if !advice.has_check
            && (project.place.scope != Scope::User || project.place.root.join(".git").exists())
        {
            report.problem(
                "there is no .claude/verify.txt, so verify-gate checks nothing",
                advice::how_to_add_a_check(&advice),
            );
        }
    }
}

fn check_entries(
    project: &Project,
    chosen: &Chosen,
    entries: &[Entry],
    install: &str,
    report: &mut Report,
) {
    let (name, file) = (chosen.name().as_str(), &project.settings_file.name);
    let present: Vec<_> = entries
        .iter()
        .filter(|entry| entry.command.pack == name)
        .collect();
    let program = present
        .first()
        .map_or(binary::BARE, |entry| &entry.command.program);
    let config = project.config_file(name, project.manifest_file.text().unwrap_or_default());
    let wanted = wanted_entries(
        chosen.pack.manifest(),
        project.place.scope,
        program,
        &config,
    );
    let mut complain = |events: Vec<&str>, fault: &str| {
        if !events.is_empty() {
            report.problem(
                format!("in {file}, {name} {fault} {}", events.join(", ")),
                install,
            );
        }
    };
    let missing = wanted
        .iter()
        .filter(|entry| !present.iter().any(|found| found.event == entry.event));
    complain(
        missing.map(|entry| &*entry.event).collect(),
        "has no entry for",
    );
    let differs = |entry: &&Entry| {
        present.iter().filter(|found| **found == *entry).count() != 1
            && present.iter().any(|found| found.event == entry.event)
    };
    let unwanted = present
        .iter()
        .copied()
        .filter(|entry| !wanted.contains(entry));
    let mut events: Vec<_> = unwanted
        .chain(wanted.iter().filter(differs))
        .map(|entry| &*entry.event)
        .collect();
    events.sort_unstable();
    events.dedup();
    complain(events, "differs from the lock at");
}
