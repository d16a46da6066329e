//! The ways in which one run of the hook can be let down.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use regex_lite::Regex;

use crate::support::Sandbox;

#[derive(Debug, Clone)]
pub enum Fault {
    /// `git` is this script, or is missing. It may stay so for the rest of the session.
    Git {
        script: Option<&'static str>,
        lasts: bool,
    },
    /// A file or folder of the state, by its shape and its rank among those of that shape.
    State(Damage, String, usize),
    KilledAtOnce,
    KilledInCheck,
    KilledBeforeItAnswers,
}

#[derive(Debug, Clone, Copy)]
pub enum Damage {
    Deleted,
    Emptied,
    Halved,
    /// A folder stands in a file's place or a file in a folder's. Unlike a mode, that stops root too.
    Unwritable,
}

const GITS: [Option<&str>; 4] = [
    None,
    Some("echo 'fatal: damaged' >&2; exit 128"),
    Some("exec sleep 600"),
    Some("kill -KILL $PPID"),
];

/// All that is in the state folder, with its shape: its path less what differs between two sessions.
fn state(sandbox: &Sandbox) -> Vec<(String, PathBuf)> {
    let (top, varying) = (sandbox.hookpack_home(), r"[0-9a-f]{16,}|session-\d+");
    let varying = Regex::new(varying).unwrap();
    let mut found: Vec<_> = walkdir::WalkDir::new(&top)
        .into_iter()
        .map(Result::unwrap)
        .collect();
    found.sort_by_key(|it| it.metadata().unwrap().modified().unwrap());
    let shaped = |it: walkdir::DirEntry| {
        let name = it.path().strip_prefix(&top).unwrap().to_str().unwrap();
        (varying.replace_all(name, "*").into_owned(), it.into_path())
    };
    found.into_iter().map(shaped).collect()
}

fn find(sandbox: &Sandbox, shape: &str, rank: usize) -> Option<PathBuf> {
    let mut alike = state(sandbox).into_iter().filter(|it| it.0 == shape);
    Some(alike.nth(rank)?.1)
}

impl Fault {
    /// Every fault that can strike a session as it now stands.
    pub fn all(sandbox: &Sandbox) -> Vec<Self> {
        let mut all = vec![
            Self::KilledAtOnce,
            Self::KilledInCheck,
            Self::KilledBeforeItAnswers,
        ];
        for lasts in [false, true] {
            all.extend(GITS.map(|script| Self::Git { script, lasts }));
        }
        let state = state(sandbox);
        for (at, (shape, path)) in state.iter().enumerate() {
            let rank = state[..at].iter().filter(|it| it.0 == *shape).count();
            let mut damages = vec![Damage::Deleted, Damage::Unwritable];
            if path.is_file() && path.metadata().unwrap().len() > 0 {
                damages.extend([Damage::Emptied, Damage::Halved]);
            }
            all.extend(
                damages
                    .iter()
                    .map(|it| Self::State(*it, shape.clone(), rank)),
            );
        }
        all
    }

    /// Whether it has to be brought about again at each later event.
    pub fn lasts(&self) -> bool {
        matches!(self, Self::Git { lasts: true, .. })
    }

    /// Whether its file is there. Some, such as a cache, are only written in a slow session.
    pub fn can_strike(&self, sandbox: &Sandbox) -> bool {
        !matches!(self, Self::State(_, shape, rank) if find(sandbox, shape, *rank).is_none())
    }

    /// Runs the hook under this fault, and returns what the agent gets from it.
    pub fn run(&self, sandbox: &Sandbox, hook: &mut Command, payload: &[u8]) -> String {
        let marker = sandbox.home.join("kill-in-check");
        match self {
            Self::Git { script, .. } => {
                hook.env("PATH", path_with_git(sandbox, *script));
            }
            Self::State(damage, shape, rank) => {
                damage.inflict(&find(sandbox, shape, *rank).unwrap());
            }
            Self::KilledAtOnce => return String::new(),
            Self::KilledInCheck => sandbox.write(&marker, ""),
            Self::KilledBeforeItAnswers => {}
        }
        let stdout = sandbox.finish(hook, payload).stdout;
        if marker.exists() {
            fs::remove_file(marker).unwrap();
        }
        match self {
            Self::KilledBeforeItAnswers => String::new(),
            _ => stdout,
        }
    }
}

/// A folder with what a hook and its check need, and `script` as its only git.
fn path_with_git(sandbox: &Sandbox, script: Option<&str>) -> PathBuf {
    let folder = sandbox.home.join("bin");
    sandbox.sh("mkdir -p ~/bin && ln -sf $(which bash cut grep sleep) ~/bin");
    if let Some(script) = script {
        sandbox.write(sandbox.home.join("git"), format!("#!/bin/sh\n{script}\n"));
        // A file that this process has had open for writing may be too busy to run.
        sandbox.sh("cp ~/git ~/bin && chmod +x ~/bin/git");
    }
    folder
}

impl Damage {
    fn inflict(self, path: &Path) {
        let bytes = || fs::read(path).unwrap();
        match (self, path.is_dir()) {
            (Self::Deleted, true) => fs::remove_dir_all(path),
            (Self::Deleted, false) => fs::remove_file(path),
            (Self::Emptied, _) => fs::write(path, ""),
            (Self::Halved, _) => fs::write(path, &bytes()[..bytes().len() / 2]),
            (Self::Unwritable, true) => fs::remove_dir_all(path).and_then(|()| fs::write(path, "")),
            (Self::Unwritable, false) => fs::remove_file(path).and_then(|()| fs::create_dir(path)),
        }
        .unwrap();
    }
}
