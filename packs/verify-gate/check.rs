//! The project's checks: `.claude/verify.txt`, and the named ones in the config.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::config::Config;
use super::script::{self, Step};
use crate::shared::fs::{Anchor, Glob, fingerprint, read_text};
pub(super) use crate::shared::state::VERIFY_FILE;
use crate::shared::state::{OWN_FOLDER, Scope};
use crate::shared::worktree::Tree;

const MAX_VERIFY_BYTES: u64 = 64 << 10;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Check {
    /// `None` for `verify.txt`.
    pub name: Option<String>,
    pub script: String,
    /// Globs from the project's root. With none, every file matters.
    pub paths: Vec<String>,
    /// Seconds for each attempt.
    pub timeout: u32,
    pub retries: u8,
    pub subagents: bool,
}

impl Check {
    /// Every check of the project at `root`, `verify.txt` first.
    pub fn all(root: &Path, config: &Config) -> anyhow::Result<Vec<Self>> {
        let main = read_text(&root.join(VERIFY_FILE), MAX_VERIFY_BYTES)?;
        let main = main.map(|text| Self::main(script::normalise(&text), config));
        let main = main.filter(Self::has_command);
        Ok(main.into_iter().chain(Self::named(config)).collect())
    }

    pub fn named(config: &Config) -> impl Iterator<Item = Self> {
        let all = config.checks.iter().map(|(name, check)| Self {
            name: Some(name.clone()),
            script: script::normalise(&check.run),
            paths: check.paths.clone(),
            timeout: check.timeout.unwrap_or(config.timeout).get(),
            retries: check.retries.unwrap_or(config.retries),
            subagents: check.subagents.unwrap_or(config.subagents),
        });
        all.filter(Self::has_command)
    }

    fn has_command(&self) -> bool {
        self.lines().next().is_some()
    }

    pub fn main(script: String, config: &Config) -> Self {
        Self {
            name: None,
            script,
            paths: Vec::new(),
            timeout: config.timeout.get(),
            retries: config.retries,
            subagents: config.subagents,
        }
    }

    /// Whether the project has a check, at the cost of one `stat`.
    pub fn any(root: &Path, config: &Config) -> bool {
        !config.checks.is_empty() || root.join(VERIFY_FILE).exists()
    }

    pub fn label(&self) -> String {
        match &self.name {
            Some(name) => format!("check `{name}`"),
            None => VERIFY_FILE.to_owned(),
        }
    }

    /// The file that defines it, from the project's root.
    pub fn file(&self) -> String {
        if self.name.is_some() {
            format!("{OWN_FOLDER}/{}", Scope::Project.manifest_name())
        } else {
            VERIFY_FILE.to_owned()
        }
    }

    /// Where one of its steps is written.
    pub fn place(&self, step: &Step) -> String {
        match self.name {
            Some(_) => self.label(),
            None => format!("{VERIFY_FILE}:{}", step.line),
        }
    }

    pub fn steps(&self) -> Vec<Step> {
        script::steps(&self.script)
    }

    /// What it runs, without comments and blank lines.
    pub fn lines(&self) -> impl Iterator<Item = &str> {
        let lines = self.script.lines().map(str::trim);
        lines.filter(|line| script::is_command(line))
    }

    /// Identifies what it runs and on which files, whatever its comments, name and limits.
    pub fn definition(&self) -> String {
        let lines: Vec<&str> = self.lines().collect();
        fingerprint(format!("{lines:?}{:?}", self.paths))
    }

    /// The check less one of its steps, if any step after that one checks something.
    pub fn going_past(&self, step: &Step) -> Option<Self> {
        let is_later = |other: &Step| other.line > step.line && !other.is_setup;
        self.steps().iter().any(is_later).then(|| {
            let skipped = step.line..step.line + step.command.lines().count();
            let kept = |(number, line)| if skipped.contains(&number) { "" } else { line };
            let lines: Vec<&str> = (1..).zip(self.script.lines()).map(kept).collect();
            Self {
                script: lines.join("\n"),
                ..self.clone()
            }
        })
    }

    /// Like [`watches`](Self::watches), for a path from the top of the tree. A folder is a submodule,
    /// in which any file may have changed.
    pub fn concerns(&self, tree: &Tree, path: &str) -> bool {
        self.watches(&tree.local(path)) || tree.top.join(path).is_dir()
    }

    /// Whether a change to this file, named from the project's root, can alter the result.
    pub fn watches(&self, path: &str) -> bool {
        let matches = |glob: &str| parse_path(glob).is_ok_and(|glob| glob.matches(path));
        let (excluded, included): (Vec<_>, Vec<_>) =
            self.paths.iter().partition(|glob| glob.starts_with('!'));
        (included.is_empty() || included.iter().any(|glob| matches(glob)))
            && !excluded.iter().any(|glob| matches(&glob[1..]))
    }
}

/// One of a check's `paths`, after any `!`.
pub(super) fn parse_path(glob: &str) -> Result<Glob, String> {
    let is_everything = glob.trim_end_matches('/') == ".";
    Glob::new(if is_everything { "**" } else { glob }, Anchor::NamesAtRoot)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn watching(paths: &[&str]) -> Check {
        Check {
            name: Some("web".into()),
            script: "true".into(),
            paths: paths.iter().map(ToString::to_string).collect(),
            timeout: 1,
            retries: 0,
            subagents: true,
        }
    }

    #[test]
    fn paths_take_folders_globs_and_exclusions() {
        for glob in [
            "web",
            "web/",
            "./web/**",
            "*.ts",
            "a*.ts",
            "{api,web}/**/*.ts",
            ".",
        ] {
            assert!(watching(&[glob]).watches("web/src/a.ts"), "{glob}");
        }
        assert!(!watching(&["web"]).watches("website/a.ts"));
        assert!(!watching(&["web", "!*.md"]).watches("web/docs/a.md"));
        assert!(watching(&["!docs"]).watches("src/a.rs"));
    }
}
