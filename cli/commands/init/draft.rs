//! The check that `init` is about to write.

use std::fmt::Write;
use std::path::Path;

use hookpack_packs::verify_gate::Advice;
use toml_edit::{Array, InlineTable, Key};

use crate::output;

const HEADING: &str =
    "# Each line has to pass before the agent may stop. `hookpack verify` runs them.\n";

#[derive(Default)]
pub struct Draft {
    /// What goes into `verify.txt`.
    main: Vec<Line>,
    named: Vec<Named>,
    /// Lints whose program this machine lacks. They are written as comments.
    missing: Vec<Line>,
}

/// A command, as it is run from the project's root.
struct Line {
    command: String,
    source: String,
}

/// The check of one folder.
struct Named {
    name: String,
    lines: Vec<Line>,
    paths: Vec<String>,
}

impl Draft {
    pub fn of_commands(commands: &[String]) -> Self {
        let given = |command: &String| Line {
            command: command.trim().to_owned(),
            source: String::new(),
        };
        Self {
            main: commands.iter().map(given).collect(),
            ..Self::default()
        }
    }

    /// Without `may_name`, every folder's commands go into `verify.txt`.
    pub fn of_proposal(root: &Path, advice: &Advice, may_name: bool) -> Self {
        let mut draft = Self::default();
        for part in &advice.parts {
            let mut lines = Vec::new();
            for proposed in &part.commands {
                let line = Line {
                    command: part.line(&proposed.command),
                    source: proposed.source.clone(),
                };
                if proposed.is_lint && !is_installed(&root.join(&part.folder), &proposed.command) {
                    draft.missing.push(line);
                } else {
                    lines.push(line);
                }
            }
            if part.folder.is_empty() || !may_name {
                draft.main.append(&mut lines);
            } else if !lines.is_empty() {
                draft.named.push(Named {
                    name: part.folder.replace('/', "-"),
                    lines,
                    paths: part.paths.clone(),
                });
            }
        }
        draft
    }

    pub fn is_empty(&self) -> bool {
        self.main.is_empty() && self.named.is_empty()
    }

    pub fn show(&self) {
        let show = |lines: &[Line], note: &str| {
            for line in lines {
                output::line(format_args!("  {}", line.command));
                output::styled(output::QUIET, &format!("      from {}{note}", line.source));
            }
        };
        show(&self.main, "");
        for named in &self.named {
            show(
                &named.lines,
                &format!("; runs after a change to {}", named.paths.join(", ")),
            );
        }
        show(&self.missing, "; left out, since it is not installed here");
    }

    /// Whether `text` runs these commands and no others.
    pub fn is_written_in(&self, text: &str) -> bool {
        fn commands(text: &str) -> Vec<&str> {
            let lines = text.trim_start_matches('\u{feff}').lines().map(str::trim);
            lines
                .filter(|line| !line.is_empty() && !line.starts_with('#'))
                .collect()
        }
        let own = self.text().unwrap_or_default();
        commands(text) == commands(&own)
    }

    /// The text of `verify.txt`, if it has any command.
    pub fn text(&self) -> Option<String> {
        let mut text = HEADING.to_owned();
        for line in &self.main {
            let _ = writeln!(text, "{}", line.command);
        }
        for line in &self.missing {
            let _ = writeln!(text, "# Once it is installed: {}", line.command);
        }
        (!self.main.is_empty()).then_some(text)
    }

    /// The key and the TOML value of each named check.
    pub fn settings(&self) -> Vec<(String, String)> {
        let setting = |named: &Named| {
            let commands: Vec<_> = named.lines.iter().map(|it| it.command.as_str()).collect();
            let mut check = InlineTable::new();
            check.insert("run", commands.join("\n").into());
            check.insert("paths", named.paths.iter().collect::<Array>().into());
            let key = format!("verify-gate.checks.{}", Key::new(named.name.as_str()));
            (key, check.to_string())
        };
        self.named.iter().map(setting).collect()
    }
}

fn is_installed(dir: &Path, command: &str) -> bool {
    let program = command.split(' ').find(|word| !word.contains('='));
    program.is_some_and(|it| dir.join(it).is_file() || which::which(it).is_ok())
}
