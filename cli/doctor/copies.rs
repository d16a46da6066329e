//! Hand-copied hook scripts that do an installed gate's job a second time.

use std::path::Path;

use hookpack_packs::internal::agent::vocabulary::{AFTER_TOOL, BEFORE_TOOL, STOP, SUBAGENT_STOP};
use hookpack_packs::internal::fs::read_hint;

use super::Report;
use crate::app::App;
use crate::authoring::convert::named_file;
use crate::project::Project;

/// How such a script gives itself away: in its command or its text, a word from each list of a sign.
struct Job {
    gate: &'static str,
    events: &'static [&'static str],
    signs: &'static [&'static [&'static [&'static str]]],
}

const JOBS: [Job; 3] = [
    Job {
        gate: "verify-gate",
        events: &[STOP, SUBAGENT_STOP],
        signs: &[&[&["verify-gate", "verify.txt"]]],
    },
    Job {
        gate: "evidence-gate",
        events: &[STOP, AFTER_TOOL],
        signs: &[
            &[&["evidence-gate"]],
            &[&["evidence"], &["checklist.md", "isa.md", "todo.md"]],
        ],
    },
    Job {
        gate: "command-guard",
        events: &[BEFORE_TOOL],
        signs: &[
            &[&["command-guard"]],
            &[
                &["rm -rf", r"rm\s", "rm +-"],
                &["deny", "block", "exit 2", "exit(2)"],
            ],
        ],
    },
];

pub fn check(
    app: &App,
    projects: &[Project],
    is_installed: impl Fn(&str) -> bool,
    report: &mut Report,
) {
    for project in projects {
        let handlers = project
            .settings()
            .map(|settings| settings.handlers())
            .unwrap_or_default();
        for handler in handlers.iter().filter(|handler| {
            !handler.command.contains("hookpack hook") && handler.entry().is_none()
        }) {
            let text = with_scripts(&handler.command, &project.paths.root, app.home.user_dir())
                .to_lowercase()
                .replace('_', "-");
            let shows = |sign: &&[&[&str]]| {
                sign.iter()
                    .all(|words| words.iter().any(|word| text.contains(word)))
            };
            let does = |job: &&Job| {
                is_installed(job.gate)
                    && job.events.contains(&&*handler.event)
                    && job.signs.iter().any(shows)
            };
            for job in JOBS.iter().filter(does) {
                report.problem(
                    format!(
                        "{} also runs `{}`, which looks like a second {}",
                        project.settings_file.name, handler.command, job.gate
                    ),
                    format!("remove that entry, or uninstall {}", job.gate),
                );
            }
        }
    }
}

/// A command, followed by the text of each file that it names.
fn with_scripts(command: &str, root: &Path, home: &Path) -> String {
    let words = shlex::split(command).unwrap_or_default();
    let files = words.iter().filter_map(|word| named_file(word, root, home));
    files.fold(command.to_owned(), |text, file| text + &read_hint(&file))
}
