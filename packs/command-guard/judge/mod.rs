//! Works out what each effect would cost, here and now. Git is asked only about a suspect one.

mod files;
mod gates;
mod git;
mod git_files;
mod ignored;
mod listing;
mod loss;
mod own;
mod repo;
mod rewrite;
mod secrets;
mod sql;
mod sql_filter;
mod turn;

use std::cell::OnceCell;
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::checks::{Check, DESTROY, ORPHANS, REVEAL, RUN_DOWNLOAD, UNREADABLE};
use super::effect::{Effect, GitAction, Origin, Step, Target};
use super::finding::{Finding, listed};
use super::guard::Guard;
use super::lists::List;
use super::rulebook::Verdict;
use crate::shared::fs::{real, slashed, tidy};
use crate::shared::history::OwnWork;

/// A reply shows a few findings, so there is no use in gathering many.
const ENOUGH_FINDINGS: usize = 20;
/// The client lets a call through if its hook times out, so the guard gives up first.
const TIME_LIMIT: Duration = Duration::from_secs(5);

type Judged<T = ()> = anyhow::Result<T>;

/// The gravest comes first.
pub(super) fn findings(guard: &Guard<'_>, steps: &[Step]) -> Judged<Vec<Finding>> {
    let only_keeps =
        |step: &Step| matches!(&step.effect, Effect::Git { action, .. } if action.only_keeps());
    if steps.iter().all(only_keeps) {
        return Ok(Vec::new());
    }
    let mut judge = Judge::new(guard, steps)?;
    for step in steps {
        judge.origin = step.origin.clone();
        if judge.is_late() {
            judge.report(
                &UNREADABLE,
                "run unchecked, since it touches too much to check in time",
            );
            break;
        }
        judge.aimed_at = own::aimed_at(&step.effect);
        judge.effect(&step.effect)?;
        // After `rm -rf /*` is denied for `/bin`, there is no use in searching the rest of the disk.
        let is_denied = judge
            .findings
            .iter()
            .any(|finding| finding.verdict == Verdict::Deny);
        if is_denied || judge.findings.len() >= ENOUGH_FINDINGS {
            break;
        }
    }
    judge
        .findings
        .sort_by_key(|finding| std::cmp::Reverse(finding.verdict));
    Ok(judge.findings)
}

struct Judge<'a> {
    guard: &'a Guard<'a>,
    origin: Origin,
    findings: Vec<Finding>,
    home: PathBuf,
    project: PathBuf,
    lists: Lists,
    repos: BTreeMap<PathBuf, repo::Repo>,
    /// The git commands so far, each with the folder that it ran in.
    history: Vec<(PathBuf, GitAction)>,
    /// What has been copied or moved elsewhere so far, and so can no longer be lost.
    saved: BTreeSet<PathBuf>,
    /// Whether the project names each word that it has been searched for.
    mentioned: RefCell<BTreeMap<String, bool>>,
    /// Each copy that has been made, with its original.
    copies: Vec<(PathBuf, PathBuf)>,
    deleted: Vec<PathBuf>,
    /// Each place that something has been moved to, with where it still is on the disk.
    moved: BTreeMap<PathBuf, PathBuf>,
    /// The folders whose `.gitignore` is gone by now.
    unignored: BTreeSet<PathBuf>,
    /// Read only once something would be lost.
    own_work: OnceCell<OwnWork>,
    turn: OnceCell<turn::Turn>,
    /// What the current effect is aimed at.
    aimed_at: Vec<PathBuf>,
    /// No step concerns untracked files, so git need not look for them.
    tracked_only: bool,
    start: Instant,
}

struct Lists {
    disposable: List,
    irreplaceable: List,
    output: List,
    secrets: List,
    secret_folders: List,
    maybe_secrets: List,
    places: List,
    vital: List,
}

impl<'a> Judge<'a> {
    fn new(guard: &'a Guard<'a>, steps: &[Step]) -> Judged<Self> {
        let is_on_tracked = |step: &Step| {
            matches!(
                step.effect,
                Effect::Git {
                    action: GitAction::Discard(_) | GitAction::MoveBranch { .. },
                    ..
                }
            )
        };
        let list = |name| List::load(guard.context, name);
        Ok(Self {
            guard,
            origin: Origin::default(),
            findings: Vec::new(),
            home: real(guard.context.home.user_dir()),
            project: real(&guard.context.root),
            lists: Lists {
                disposable: list("disposable")?,
                irreplaceable: list("irreplaceable")?,
                output: list("output")?,
                secrets: list("secrets")?,
                secret_folders: list("secret-folders")?,
                maybe_secrets: list("maybe-secrets")?,
                places: list("places")?,
                vital: list("vital")?,
            },
            repos: BTreeMap::new(),
            history: Vec::new(),
            saved: BTreeSet::new(),
            mentioned: RefCell::default(),
            copies: Vec::new(),
            deleted: Vec::new(),
            moved: BTreeMap::new(),
            unignored: BTreeSet::new(),
            own_work: OnceCell::new(),
            turn: OnceCell::new(),
            aimed_at: Vec::new(),
            tracked_only: steps.iter().all(is_on_tracked),
            start: Instant::now(),
        })
    }

    fn is_late(&self) -> bool {
        self.start.elapsed() > TIME_LIMIT
    }

    fn effect(&mut self, effect: &Effect) -> Judged {
        match effect {
            Effect::Delete { target, recursive } => self.delete(target, *recursive)?,
            Effect::Write { target, change } => self.write(target, change)?,
            Effect::Move { from, to } => self.relocate(from, to)?,
            Effect::Copy { from, to } => self.copy(from, to)?,
            Effect::Gather { from, into } => self.gather(from, into)?,
            Effect::Permissions {
                target,
                recursive,
                access,
            } => self.permissions(target, *recursive, *access)?,
            Effect::Reveal { target, search } => self.reveal(target, search.as_ref())?,
            Effect::RevealVariable(name) => {
                self.report(&REVEAL, format!("print the secret in ${name}"));
            }
            Effect::StoreKey { file, key } => self.store_key(file, key)?,
            Effect::Orphans(resources) => {
                let resources = listed("resource", resources);
                self.report(
                    &ORPHANS,
                    format!(
                        "destroy resources that are no longer in the configuration ({resources})"
                    ),
                );
            }
            Effect::Send(target) => self.send(target)?,
            Effect::Git { dir, action } => {
                self.git(dir, action)?;
                self.history.push((dir.clone(), action.clone()));
            }
            Effect::Query { text, database } => self.query(text, database.as_ref())?,
            Effect::RunDownload => self.report(
                &RUN_DOWNLOAD,
                "run code from the network that nobody has read",
            ),
            Effect::Matched(rule) => {
                self.add(&rule.name, rule.verdict, rule.would.clone(), &rule.instead);
            }
            Effect::Unreadable(cause) => {
                self.report(&UNREADABLE, format!("run unchecked, since {cause}"));
            }
        }
        Ok(())
    }

    fn report(&mut self, check: &Check, would: impl Into<String>) {
        self.add(check.name, check.verdict, would.into(), check.instead);
    }

    /// Each command is reported once under each rule.
    fn add(&mut self, rule: &str, default: Verdict, would: String, instead: &str) {
        let is_new = !self
            .findings
            .iter()
            .any(|known| known.rule == rule && known.origin == self.origin);
        if let Some(verdict) = self.guard.config.verdict(rule, default).filter(|_| is_new) {
            self.findings.push(Finding {
                rule: rule.to_owned(),
                verdict,
                would,
                instead: instead.to_owned(),
                origin: self.origin.clone(),
            });
        }
    }

    fn query(&mut self, text: &str, database: Option<&Target>) -> Judged {
        let Some(harm) = sql::harm(text) else {
            return Ok(());
        };
        if let Some(Target::Local(file)) = database
            && self.loss(&real(file))?.is_empty()
        {
            return Ok(());
        }
        if let Some(line) = self.origin.place.as_mut().and_then(|it| it.line.as_mut()) {
            *line += sql::lines_before(text, &harm);
        }
        self.report(&DESTROY, harm);
        Ok(())
    }

    /// A path as the lists spell it: with `~` for the home folder.
    fn spelled(&self, path: &Path) -> String {
        match path.strip_prefix(&self.home) {
            Ok(below) if below.as_os_str().is_empty() => "~".into(),
            Ok(below) => format!("~/{}", slashed(below)),
            // On macOS, `/etc` and `/var` are links into `/private`.
            Err(_) => match path.strip_prefix("/private") {
                Ok(below) if below.starts_with("etc") || below.starts_with("var") => {
                    format!("/{}", slashed(below))
                }
                _ => slashed(path),
            },
        }
    }

    /// A path as a person would write it here.
    fn shown(&self, path: &Path) -> String {
        match path.strip_prefix(self.guard.cwd) {
            Ok(below) if !below.as_os_str().is_empty() => slashed(below),
            _ => self.spelled(path),
        }
    }
}

/// A path on another machine as the lists spell it.
fn spelled_remote(path: &str) -> String {
    let path = slashed(&tidy(Path::new(path)));
    let mut names = path.split('/');
    let below_home = match (names.next(), names.next()) {
        (Some(""), Some("root")) => Some(names),
        (_, Some("home" | "Users")) if names.next().is_some_and(|user| user != "*") => Some(names),
        _ => None,
    };
    match below_home {
        Some(names) => ["~"].into_iter().chain(names).collect::<Vec<_>>().join("/"),
        None => path.clone(),
    }
}
