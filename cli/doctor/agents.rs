//! Whether each agent besides Claude Code has its entries, would run them, and is stopped by them.

use hookpack_packs::internal::agent::settings::{EVERY_PACK, Entry, SettingsText};
use hookpack_packs::internal::agent::{Agent, Obstacle};

use super::{Report, program, trial};
use crate::app::App;
use crate::install::{self, Layout, Wanted};
use crate::project::Project;
use crate::{binary, sources};

pub fn check(app: &App, project: &Project, report: &mut Report) {
    let others = project.manifest.agents().into_iter();
    for agent in others.filter(|agent| *agent != Agent::Claude) {
        let result = check_one(app, project, agent, report);
        report.unless_failed(result);
    }
}

fn check_one(
    app: &App,
    project: &Project,
    agent: Agent,
    report: &mut Report,
) -> anyhow::Result<()> {
    let file = project.settings_file_of(agent)?;
    let bytes = file.bytes.as_deref().unwrap_or_default();
    let text = SettingsText::new(agent, bytes).map_err(|fault| file.refusal(fault))?;
    let settings = text.parse().map_err(|fault| file.refusal(fault))?;
    let mut entries = settings.entries();
    for fault in settings.reasons_to_be_ignored() {
        report.problem(format!("{}, {fault}", file.name), fault.fix);
    }
    let stale = stale_events(app, project, agent, &entries)?;
    if !stale.is_empty() {
        report.problem(
            format!(
                "{} differs from the lock at {}",
                file.name,
                stale.join(", ")
            ),
            format!("run `hookpack install{}`", project.paths.flag()),
        );
    }
    let step = agent.profile().trust_step.unwrap_or_default();
    for obstacle in install::obstacles(agent, &project.paths, bytes)? {
        match obstacle {
            Obstacle::SwitchedOff(setting) => report.problem(
                format!("{setting} keeps {agent} from running these hooks"),
                "remove that setting",
            ),
            Obstacle::Untrusted(what) if install::is_in_use(agent, &project.paths) => report.problem(
                format!("you have not trusted {what} in {agent}, so it skips these hooks"),
                step,
            ),
            Obstacle::Untrusted(_) => report.notes.push(format!(
                "you do not seem to use {agent}. It skips these hooks until you {step}"
            )),
            Obstacle::Unknown => report.notes.push(format!(
                "doctor cannot tell whether {agent} runs these hooks. It skips them until you {step}"
            )),
        }
    }
    for entry in entries.iter_mut().filter(|it| it.command.names(EVERY_PACK)) {
        entry.command.packs = project.lock.packs.keys().map(ToString::to_string).collect();
    }
    let runnable = program::check(project, &entries, report);
    trial::check(project, &runnable, report);
    Ok(())
}

/// The events whose entries are not as install would write them.
fn stale_events(
    app: &App,
    project: &Project,
    agent: Agent,
    entries: &[Entry],
) -> anyhow::Result<Vec<String>> {
    let locked = project.lock.packs.iter();
    let packs = locked.map(|(name, locked)| sources::installed(&app.home, name, locked));
    // A pack whose files are missing has been reported already.
    let Ok(packs) = packs.collect::<Result<Vec<_>, _>>() else {
        return Ok(Vec::new());
    };
    let wanted = Wanted {
        agent,
        project,
        manifest: project.manifest_file.text()?,
        program: entries
            .first()
            .map_or(binary::BARE, |it| &it.command.program),
        layout: Layout::EntryPerEvent,
    };
    let wanted = wanted.entries(&Vec::from_iter(&packs), Vec::new());
    let all = wanted.iter().chain(entries);
    let stale = all.filter(|entry| !(wanted.contains(entry) && entries.contains(entry)));
    let mut events: Vec<_> = stale.map(|entry| entry.event.to_string()).collect();
    events.sort();
    events.dedup();
    Ok(events)
}
