//! `[config.command-guard]`.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::rulebook::{ToolFile, Verdict, wildcard};

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) struct Config {
    on: Vec<String>,
    off: Vec<String>,
    ask: Vec<String>,
    allow: Vec<String>,
    pub(super) protected_paths: Vec<String>,
    protected_branches: Vec<String>,
    /// The user's own rule files, by program.
    pub(super) tools: BTreeMap<String, ToolFile>,
    pub(super) fail_closed: bool,
}

fn any_matches(patterns: &[String], text: &str) -> bool {
    patterns.iter().any(|pattern| wildcard(pattern, text))
}

impl Config {
    /// What a rule answers for this user; `None` if it is off.
    pub(super) fn verdict(&self, rule: &str, default: Verdict) -> Option<Verdict> {
        let verdict = if any_matches(&self.ask, rule) {
            Verdict::Ask
        } else {
            default
        };
        (!any_matches(&self.off, rule)).then_some(verdict)
    }

    pub(super) fn opts_in(&self) -> bool {
        !self.on.is_empty()
    }

    /// Whether the user has asked for a rule that is off by default.
    pub(super) fn opts_into(&self, rule: &str) -> bool {
        any_matches(&self.on, rule)
    }

    /// Whether one simple command is allowed.
    pub(super) fn allows(&self, words: &[String]) -> bool {
        !self.allow.is_empty() && any_matches(&self.allow, &words.join(" "))
    }

    /// A whole command line has to match to the letter, or `*` could stand for a second command.
    pub(super) fn allows_line(&self, line: &str) -> bool {
        self.allow
            .iter()
            .any(|allowed| allowed.trim() == line.trim())
    }

    pub(super) fn protects_branch(&self, branch: &str) -> bool {
        matches!(branch, "main" | "master") || any_matches(&self.protected_branches, branch)
    }
}
