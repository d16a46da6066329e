//! Whether one scope's manifest, lock, store and settings entries agree.

use std::collections::BTreeSet;

use hookpack_packs::internal::git::Checkout;
use hookpack_packs::internal::undo;
use hookpack_packs::protocol::Scope;
use hookpack_packs::verify_gate;

use super::Report;
use crate::app::App;
use crate::install::{Layout, wanted_entries};
use crate::project::Project;
use crate::sources::{self, Chosen};
use crate::{advice, binary, consent, install};
use hookpack_packs::internal::agent::settings::{Entry, RELAY, Settings};

pub fn check(app: &App, project: &Project, settings: &Settings, report: &mut Report) {
    let install = format!("run `hookpack install{}`", project.paths.flag());
    let (manifest, lock) = (&project.manifest_file.name, &project.lock_file.name);
    for warning in &project.manifest.warnings {
        report.problem(warning, "fix the name");
    }
    for (name, request) in project.manifest.packs() {
        let locked = project.lock.packs.get(name);
        if !locked.is_some_and(|locked| {
            request.version.matches(&locked.version)
                && request.registry.is_some() == locked.origin.key().is_some()
                && request.location.as_ref() == locked.origin.location()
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
    let mut packs = Vec::new();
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
            .filter(|path| !project.paths.folder.join(path.as_str()).exists())
        {
            report.problem(
                format!("{name}'s file {} is missing", path.as_str()),
                &install,
            );
        }
        if let Some(chosen) = report.unless_failed(sources::installed(&app.home, name, locked)) {
            check_pack(app, project, &chosen, &install, report);
            packs.push(chosen);
        }
    }
    check_entries(project, &packs, &entries, &install, report);
    let file = &project.settings_file.name;
    let handlers = settings.handlers();
    let named = handlers.iter().flat_map(|handler| {
        let packs = handler
            .entry()
            .into_iter()
            .flat_map(|entry| entry.command.packs);
        packs.map(move |pack| (handler, pack))
    });
    for (handler, pack) in named.filter(|(_, pack)| pack != RELAY) {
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
                project.paths.flag()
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
    for problem in install::config_problems(
        project,
        chosen,
        project.manifest_file.text().unwrap_or_default(),
    ) {
        report.problem(problem, "fix it there; until then the default holds");
    }
    let programs = chosen.pack.manifest().commands().map(|words| &words[0]);
    for (sha256, program) in programs.filter_map(|program| Some((chosen.origin.sha256()?, program)))
    {
        if report.unless_failed(consent::is_given(&app.home, sha256)) == Some(false) {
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
    if let Some(path) = sources::edited_folder(&project.paths, &chosen.origin, &chosen.pack) {
        report.problem(
            format!(
                "{path} has changed since {name} was installed, so the earlier code still runs"
            ),
            install,
        );
    }
    if name.as_str() == undo::NAME
        && let Some(context) =
            report.unless_failed(app.scoped_context(undo::NAME, project.paths.scope))
    {
        report.notes.extend(undo::link_fault(&context));
    }
    if chosen.is_verify_gate()
        && let Some(context) =
            report.unless_failed(app.scoped_context(name.as_str(), project.paths.scope))
    {
        let advice = verify_gate::advice(&context);
        for warning in &advice.warnings {
            report.problem(
                warning,
                "fix .claude/verify.txt, and try it with `hookpack verify`",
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
            && (project.paths.scope != Scope::User || Checkout::at(&project.paths.root).is_some())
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
    packs: &[Chosen],
    entries: &[Entry],
    install: &str,
    report: &mut Report,
) {
    let program = entries
        .first()
        .map_or(binary::BARE, |entry| &entry.command.program);
    let (manifest, file) = (
        project.manifest_file.text().unwrap_or_default(),
        &project.settings_file.name,
    );
    let layout = Layout::keeping(project, &[]);
    let wanted = wanted_entries(
        project,
        manifest,
        &Vec::from_iter(packs),
        Vec::new(),
        program,
        layout,
    );
    for name in packs.iter().map(|chosen| chosen.name().as_str()) {
        let own = |entries: &'_ [Entry], event: &str| -> Vec<Entry> {
            let is_own = |entry: &&Entry| *entry.event == *event && entry.command.names(name);
            entries.iter().filter(is_own).cloned().collect()
        };
        let events: BTreeSet<&str> = wanted
            .iter()
            .chain(entries)
            .map(|entry| &*entry.event)
            .collect();
        let (mut missing, mut differing) = (Vec::new(), Vec::new());
        for event in events {
            let (wanted, present) = (own(&wanted, event), own(entries, event));
            if present.is_empty() && !wanted.is_empty() {
                missing.push(event);
            } else if present.len() != wanted.len() || wanted.iter().any(|it| !present.contains(it))
            {
                differing.push(event);
            }
        }
        for (events, fault) in [
            (missing, "has no entry for"),
            (differing, "differs from the lock at"),
        ] {
            if !events.is_empty() {
                report.problem(
                    format!("in {file}, {name} {fault} {}", events.join(", ")),
                    install,
                );
            }
        }
    }
}
