//! Commands that a project states somewhere, cut out of their scripts and made fit to run alone.

use std::path::{Path, PathBuf};

use super::purpose::is_among;
use crate::shared::fs::tidy;
use crate::shared::shell::{self, CommandKind, Joint, Simple, Word};

/// A command that may become part of the check.
#[derive(Debug, Clone, Default)]
pub(super) struct Candidate {
    pub command: String,
    /// From the project's root.
    pub dir: PathBuf,
    /// The file, and perhaps the line, that states it.
    pub source: String,
    /// The CI job that it is a step of.
    pub job: String,
    /// Among candidates that do the same, the one with the least doubt is taken.
    pub doubt: usize,
}

/// Options that count on an earlier step of a CI job, or that only dress its log.
const CI_ONLY: &str = "--no-build --no-restore --no-default-groups --no-sync --no-daemon --stacktrace --scan \
    --color=always --colors=always --show-diff-on-failure --verbose";
/// The same, with a value in the next word.
const CI_ONLY_VALUED: &str = "--output --output-group-begin --output-group-end --shard";
/// Options that pick out a part of the project, or another platform.
const NARROWING: &str = "-p --package --projects -pl -run -k --filter --target --test --doc --lib --features \
    --no-default-features --release --manifest-path --activate-profiles";

impl Candidate {
    /// The commands in a script that stand on their own: no variable, condition or redirection.
    /// Each is a copy of `self` with its own text and folder.
    pub fn each_in(&self, script: &str) -> Vec<Self> {
        let (mut found, mut dir) = (Vec::new(), Some(self.dir.clone()));
        for list in shell::parse(script).unwrap_or_default().lists {
            if list.background
                || list
                    .pipelines
                    .iter()
                    .any(|it| it.joint == Joint::Or || it.negated)
            {
                continue;
            }
            for command in list.pipelines.iter().filter_map(|it| it.commands.first()) {
                let CommandKind::Simple(simple) = &command.kind else {
                    continue;
                };
                if let [cd, folder] = &simple.words[..]
                    && cd.bare() == Some("cd")
                {
                    dir = dir.and_then(|dir| within(&dir, &folder.literal()?));
                } else if let (Some(words), Some(dir)) = (standing_alone(script, simple), &dir) {
                    let is_narrowing =
                        |word: &&String| is_among(word.split('=').next().unwrap_or(""), NARROWING);
                    let is_subtree = |word: &String| {
                        word.ends_with("/...")
                            && !word.ends_with("./...")
                            && !word.ends_with("//...")
                    };
                    let is_subfolder =
                        |word: &String| word.starts_with("tests/") && word.len() > "tests/".len();
                    let is_partial =
                        words.iter().any(is_subtree) || words.iter().skip(1).any(is_subfolder);
                    found.push(Self {
                        doubt: self.doubt
                            + 2 * words.iter().filter(is_narrowing).count()
                            + 5 * usize::from(is_partial),
                        command: words.join(" "),
                        dir: dir.clone(),
                        ..self.clone()
                    });
                }
            }
        }
        found
    }
}

/// A folder as seen from `dir`, unless that leaves the project.
pub(super) fn within(dir: &Path, folder: &str) -> Option<PathBuf> {
    let top = Path::new("top");
    let path = tidy(&top.join(dir).join(folder));
    path.strip_prefix(top).ok().map(Path::to_owned)
}

fn standing_alone(script: &str, simple: &Simple) -> Option<Vec<String>> {
    let as_written = |word: &Word| {
        let text = script
            .get(word.range.clone())
            .filter(|it| !it.contains(char::is_control));
        word.literal().and(text).map(str::to_owned)
    };
    let mut written = simple
        .words
        .iter()
        .map(as_written)
        .collect::<Option<Vec<_>>>()?
        .into_iter();
    let mut words = Vec::new();
    while let Some(word) = written.next() {
        let before = words.last().map_or("", String::as_str);
        match word.as_str() {
            _ if is_among(&word, CI_ONLY) || word.starts_with("--shard=") => {}
            _ if is_among(&word, CI_ONLY_VALUED) => drop(written.next()),
            _ if before == "cargo" && word.starts_with('+') => {}
            // `verify` runs the same tests, and installs nothing.
            "install" if words.first().is_some_and(|it| it.contains("mvn")) => {
                words.push("verify".into());
            }
            _ => words.push(word),
        }
    }
    // On its own, tox wants every version of Python that the project supports.
    if words.ends_with(&["tox".into()]) || words.ends_with(&["tox".into(), "run".into()]) {
        words.push("-e py".into());
    }
    let settings = simple.assignments.iter().filter_map(|it| {
        let value = shlex::try_quote(&it.value.literal()?).ok()?.into_owned();
        Some(format!("{}={value}", it.name)).filter(|it| !it.contains(char::is_control))
    });
    (!words.is_empty()).then(|| settings.chain(words).collect())
}
