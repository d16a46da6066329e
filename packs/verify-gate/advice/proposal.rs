//! Choosing a project's check from the commands that it states.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use super::candidate::Candidate;
use super::purpose::{ANY_LANGUAGE, Purpose, is_among, is_special, mentions};
use super::{ci, stated};
use crate::shared::fs::{read_hint, slashed};
use crate::shared::recipes::{Recipes, package_members};

const MAX_LINTS: usize = 6;
const MAX_FOLDERS: usize = 12;
/// CI steps with more doubt than this are taken only if no other test is found.
const MOST_DOUBT: usize = 4;
const MANIFESTS: [&str; 4] = ["package.json", "Cargo.toml", "pyproject.toml", "go.mod"];
const LOCKS: &str = "Cargo.lock bun.lock package-lock.json pnpm-lock.yaml uv.lock yarn.lock";

/// One command of a proposed check.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Proposed {
    pub command: String,
    /// The file, and perhaps the line, where it was found.
    pub source: String,
    /// It lints or checks types, and runs no test.
    pub is_lint: bool,
}

/// The commands that run in one folder.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Part {
    /// From the project's root, for which it is empty.
    pub folder: String,
    pub commands: Vec<Proposed>,
    /// For a folder below the root, the files whose change can alter the result.
    pub paths: Vec<String>,
}

impl Part {
    /// One of its commands, as it is run from the project's root.
    pub fn line(&self, command: &str) -> String {
        match shlex::try_quote(&self.folder) {
            Ok(folder) if !self.folder.is_empty() => format!("cd {folder} && {command}"),
            _ => command.to_owned(),
        }
    }
}

struct Chooser<'a> {
    root: &'a Path,
    recipes: Recipes,
    chosen: Vec<(Candidate, Purpose)>,
}

/// The check for the project at `root`, the root's own part first. Nothing is run.
pub fn propose(root: &Path) -> Vec<Part> {
    let mut chooser = Chooser {
        root,
        recipes: Recipes::on_disk(),
        chosen: Vec::new(),
    };
    let mut in_ci = chooser.usable(ci::candidates(root));
    let doubtful = in_ci.split_off(in_ci.partition_point(|it| it.0.doubt <= MOST_DOUBT));
    chooser.take_tests(&in_ci);
    let mut lints = in_ci.clone();
    if chooser.chosen.is_empty() {
        let mut notes = stated::in_notes(root);
        notes.retain(|it| chooser.exists(it));
        let stated = chooser.usable(notes);
        chooser.take_tests(&stated);
        let implied = chooser.take_implied();
        if in_ci.iter().all(|(_, purpose)| purpose.lints.is_empty()) {
            lints = [stated, implied].concat();
        }
    }
    if chooser.chosen.is_empty() {
        let first = doubtful.iter().find(|it| !it.1.tests.is_empty());
        chooser.chosen.extend(first.cloned());
    }
    chooser.take_builds(&in_ci);
    chooser.take_lints(&lints);
    chooser.finish()
}

impl Chooser<'_> {
    /// Those that are fit for a check, with their purposes, the least doubtful first.
    fn usable(&self, mut candidates: Vec<Candidate>) -> Vec<(Candidate, Purpose)> {
        candidates.retain(|it| self.root.join(&it.dir).is_dir() && !is_special(&slashed(&it.dir)));
        candidates.sort_by_key(|it| (it.doubt, it.dir.components().count()));
        let mut known = BTreeMap::new();
        let judged = candidates.into_iter().map(|it| {
            let judge = || Purpose::of(&self.recipes, &self.root.join(&it.dir), &it.command);
            let purpose = known
                .entry((it.dir.clone(), it.command.clone()))
                .or_insert_with(judge);
            (it, purpose.clone())
        });
        judged.filter(|(_, purpose)| !purpose.is_unfit).collect()
    }

    /// Notes go stale, and show examples: the task and the paths that a command names must be there.
    fn exists(&self, candidate: &Candidate) -> bool {
        let run = self
            .recipes
            .follow(&self.root.join(&candidate.dir), &candidate.command);
        let is_one_file = |word: &str| {
            word.contains("::") || (word.contains('/') && Path::new(word).extension().is_some())
        };
        let is_missing = run.incomplete && run.lines.is_empty();
        !is_missing && !candidate.command.split(' ').skip(1).any(is_one_file)
    }

    /// What has been chosen for this folder, or for one above it.
    fn over<'s>(&'s self, dir: &'s Path) -> impl Iterator<Item = &'s Purpose> {
        let above = self
            .chosen
            .iter()
            .filter(move |(it, _)| dir.starts_with(&it.dir));
        above.map(|(_, purpose)| purpose)
    }

    /// Takes each command that tests a language, or a folder, that none before it does.
    fn take_tests(&mut self, candidates: &[(Candidate, Purpose)]) {
        for (candidate, purpose) in candidates {
            let tested: BTreeSet<_> = self.over(&candidate.dir).flat_map(|it| &it.tests).collect();
            let is_new = |language: &&str| {
                tested.is_empty()
                    || !(tested.contains(language)
                        || tested.contains(&ANY_LANGUAGE)
                        || *language == ANY_LANGUAGE)
            };
            if purpose.tests.iter().any(is_new) {
                self.chosen.push((candidate.clone(), purpose.clone()));
            }
        }
    }

    /// Falls back on task files and languages: the root's, or else those of the folders below it.
    /// Gives all that it looked at.
    fn take_implied(&mut self) -> Vec<(Candidate, Purpose)> {
        let mut all = Vec::new();
        for dirs in [vec![PathBuf::new()], self.subprojects()] {
            if !self.chosen.is_empty() {
                break;
            }
            for dir in dirs {
                let tasks = stated::in_task_files(&self.recipes, self.root, &dir);
                let found = self.usable([tasks, stated::by_language(self.root, &dir)].concat());
                self.take_tests(&found);
                all.extend(found);
            }
        }
        all
    }

    fn subprojects(&self) -> Vec<PathBuf> {
        let listing = fs::read_dir(self.root).into_iter().flatten().flatten();
        let folders = listing.map(|it| it.path()).filter(|it| it.is_dir());
        let all = folders.chain(package_members(&self.recipes, self.root));
        let relative = all.filter_map(|it| it.strip_prefix(self.root).ok().map(Path::to_owned));
        let is_own = |dir: &PathBuf| {
            let name = slashed(dir);
            !name.starts_with('.')
                && !mentions(
                    &name,
                    "build dist fixtures modules party target test tests vendor",
                )
        };
        Vec::from_iter(relative.filter(is_own).collect::<BTreeSet<_>>())
    }

    /// Where CI builds a package before it tests it, the tests may need what was built.
    fn take_builds(&mut self, in_ci: &[(Candidate, Purpose)]) {
        let line = |it: &Candidate| {
            it.source
                .rsplit(':')
                .next()
                .and_then(|it| it.parse::<usize>().ok())
        };
        for (test, purpose) in self.chosen.clone() {
            let comes_first = |(it, _): &&(Candidate, Purpose)| {
                it.job == test.job
                    && it.dir == test.dir
                    && line(it) < line(&test)
                    && it.command.ends_with(" build")
            };
            if let Some(build) = in_ci.iter().find(comes_first)
                && purpose.tests.contains("javascript")
                && is_among(
                    build.0.command.split(' ').next().unwrap_or_default(),
                    "npm pnpm yarn bun",
                )
            {
                self.chosen.insert(0, build.clone());
            }
        }
    }

    /// Lints go first, since they are quick.
    fn take_lints(&mut self, candidates: &[(Candidate, Purpose)]) {
        let mut taken = 0;
        for (candidate, purpose) in candidates {
            let is_new = |lint| self.over(&candidate.dir).all(|it| !it.lints.contains(lint));
            if purpose.tests.is_empty() && purpose.lints.iter().any(is_new) && taken < MAX_LINTS {
                let after_builds = self.chosen.iter().position(|it| !it.1.tests.is_empty());
                self.chosen.insert(
                    after_builds.unwrap_or(self.chosen.len()),
                    (candidate.clone(), purpose.clone()),
                );
                taken += 1;
            }
        }
    }

    fn finish(self) -> Vec<Part> {
        let mut parts: BTreeMap<String, Vec<Proposed>> = BTreeMap::new();
        for (candidate, purpose) in &self.chosen {
            parts
                .entry(slashed(&candidate.dir))
                .or_default()
                .push(Proposed {
                    command: self.in_environment(candidate),
                    source: candidate.source.clone(),
                    is_lint: purpose.tests.is_empty() && !purpose.lints.is_empty(),
                });
        }
        let part = |(folder, commands): (String, _)| Part {
            paths: self.paths_of(&folder),
            folder,
            commands,
        };
        parts.into_iter().take(MAX_FOLDERS).map(part).collect()
    }

    /// CI has Python's tools on its PATH, but here they are in the project's own environment.
    fn in_environment(&self, Candidate { command, dir, .. }: &Candidate) -> String {
        let program = command.split(' ').next().unwrap_or_default();
        let has = |name: &str| {
            dir.ancestors()
                .any(|it| self.root.join(it).join(name).exists())
        };
        let prefix = match () {
            () if !is_among(
                program,
                "black coverage flake8 isort mypy pylint pyright pytest python ruff",
            ) =>
            {
                ""
            }
            () if has("uv.lock") => "uv run ",
            () if has("poetry.lock") => "poetry run ",
            () if self.root.join(dir).join(".venv/bin").join(program).exists() => ".venv/bin/",
            () => "",
        };
        format!("{prefix}{command}")
    }

    /// A folder, the workspace's packages that it depends on, and the root's manifests and locks.
    fn paths_of(&self, folder: &str) -> Vec<String> {
        if folder.is_empty() {
            return Vec::new();
        }
        let manifests = |folder: &str| {
            MANIFESTS
                .map(|it| read_hint(&self.root.join(folder).join(it)))
                .concat()
        };
        let mut others: Vec<_> = self.subprojects().iter().map(|it| slashed(it)).collect();
        others.retain(|it| !Path::new(it).starts_with(folder) && !manifests(it).is_empty());
        let (mut paths, mut at) = (vec![folder.to_owned()], 0);
        while let Some(text) = paths.get(at).map(|it| manifests(it)) {
            let is_named = |other: &mut String| {
                let name = other.rsplit('/').next().unwrap_or_default();
                [
                    format!("/{name}\""),
                    format!("\"{name}\""),
                    format!("../{name}"),
                ]
                .iter()
                .any(|it| text.contains(it))
            };
            paths.extend(others.extract_if(.., is_named));
            at += 1;
        }
        let shared = MANIFESTS.into_iter().chain(LOCKS.split(' '));
        paths.extend(
            shared
                .filter(|it| self.root.join(it).exists())
                .map(str::to_owned),
        );
        paths
    }
}
