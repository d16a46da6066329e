//! The project's checks: `.claude/verify.txt`, and the named ones in the config.

use std::path::Path;
use std::{fs, io};

use anyhow::{Context as _, ensure};
use serde::{Deserialize, Serialize};

use super::config::Config;
use super::script::{self, Step};
use super::state::fingerprint;

pub(super) const VERIFY_FILE: &str = ".claude/verify.txt";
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
        let main = read_verify_file(root)?.map(|script| Self::main(script, config));
        let named = config.checks.iter().map(|(name, check)| Self {
            name: Some(name.clone()),
            script: script::normalise(&check.run),
            paths: check.paths.clone(),
            timeout: check.timeout.unwrap_or(config.timeout).get(),
            retries: check.retries.unwrap_or(config.retries),
            subagents: check.subagents.unwrap_or(config.subagents),
        });
        let all = main.into_iter().chain(named);
        Ok(all.filter(|check| check.lines().next().is_some()).collect())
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
    pub fn file(&self) -> &'static str {
        if self.name.is_some() {
            ".claude/hookpack.toml"
        } else {
            VERIFY_FILE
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

    /// Whether a change to this file, named from the project's root, can alter the result.
    pub fn watches(&self, path: &str) -> bool {
        let matches = |glob: &str| {
            let glob = glob.trim_start_matches("./").trim_matches('/');
            glob == "."
                || fast_glob::glob_match(glob, path)
                || fast_glob::glob_match(format!("{glob}/**"), path)
                || (glob.starts_with('*') && fast_glob::glob_match(format!("**/{glob}"), path))
        };
        let (excluded, included): (Vec<_>, Vec<_>) =
            self.paths.iter().partition(|glob| glob.starts_with('!'));
        (included.is_empty() || included.iter().any(|glob| matches(glob)))
            && !excluded.iter().any(|glob| matches(&glob[1..]))
    }
}

fn read_verify_file(root: &Path) -> anyhow::Result<Option<String>> {
    let path = root.join(VERIFY_FILE);
    let unreadable = || format!("cannot read {}", path.display());
    let metadata = match fs::metadata(&path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        metadata => metadata.with_context(unreadable)?,
    };
    ensure!(
        metadata.is_file() && metadata.len() <= MAX_VERIFY_BYTES,
        "{} must be a plain file of at most 64 KiB; move long checks into a script",
        path.display()
    );
    let bytes = fs::read(&path).with_context(unreadable)?;
    ensure!(
        !bytes.contains(&0),
        "{} is not UTF-8 text (UTF-16, perhaps); save it as UTF-8",
        path.display()
    );
    Ok(Some(script::normalise(&String::from_utf8_lossy(&bytes))))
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
        for glob in ["web", "web/", "./web/**", "*.ts", "{api,web}/**/*.ts", "."] {
            assert!(watching(&[glob]).watches("web/src/a.ts"), "{glob}");
        }
        assert!(!watching(&["web"]).watches("website/a.ts"));
        assert!(!watching(&["web", "!*.md"]).watches("web/docs/a.md"));
        assert!(watching(&["!docs"]).watches("src/a.rs"));
    }
}
