//! A pack as one scope has it, found with as few reads as a hook can make.

use std::fs::{self, OpenOptions};
use std::io;
use std::path::{Path, PathBuf};

use hookpack_packs::protocol::{Event, Home, Outcome, Reply, Scope, project_root};
use hookpack_packs::{Builtin, ConfigFile, Context};
use hookpack_registry::{Run, StoredPack};

use super::{in_full, script};
use crate::output::failure;
use crate::project::lock::{Lock, Locked, Origin};
use crate::project::manifest::Manifest;
use crate::project::{Place, read_bounded};
use crate::{consent, sources};

pub struct Installed<'a> {
    pub home: &'a Home,
    pub name: &'a str,
    /// The project that the agent is in.
    pub root: &'a Path,
    /// Where the manifest and the lock are, which need not be `root`.
    pub place: Place,
    pub manifest: Manifest,
    pub locked: Option<Locked>,
    manifest_text: String,
    /// What is wrong in those two files. None of it switches a built-in pack off.
    pub faults: Vec<String>,
}

/// `None` if there is no such file.
fn read(path: &Path, faults: &mut Vec<String>) -> Option<String> {
    let bytes = read_bounded(path).transpose()?;
    let text = bytes.and_then(|bytes| String::from_utf8(bytes).map_err(io::Error::other));
    Some(
        text.inspect_err(|error| faults.push(format!("cannot read {}: {error}", path.display())))
            .unwrap_or_default(),
    )
}

impl<'a> Installed<'a> {
    pub fn find(home: &'a Home, scope: Scope, root: &'a Path, name: &'a str) -> Self {
        let mut faults = Vec::new();
        let mut place = Place::new(scope, root, home);
        let mut manifest_text = read(&place.manifest_path(), &mut faults);
        // A worktree lacks the files that are not committed, and they are where the client started.
        if let Some(start) = home
            .start_dir()
            .filter(|start| manifest_text.is_none() && *start != root)
        {
            place = Place::new(scope, &project_root(start, home), home);
            manifest_text = read(&place.manifest_path(), &mut faults);
        }
        let manifest_text = manifest_text.unwrap_or_default();
        let lock_text = read(&place.lock_path(), &mut faults).unwrap_or_default();
        let mut note = |error: anyhow::Error| faults.push(error.to_string());
        let manifest = Manifest::parse(&place.manifest_path().to_string_lossy(), &manifest_text)
            .map_err(&mut note)
            .unwrap_or_default();
        let lock = Lock::parse(&place.lock_path().to_string_lossy(), &lock_text).map_err(&mut note);
        let locked = lock.ok().and_then(|mut lock| lock.packs.remove(name));
        faults.extend(manifest.doubts.iter().cloned());
        Self {
            home,
            name,
            root,
            place,
            manifest,
            locked,
            manifest_text,
            faults,
        }
    }

    fn release(&self) -> anyhow::Result<Option<StoredPack>> {
        match self.locked.as_ref().map(|locked| &locked.origin) {
            Some(Origin::Registry { sha256, .. }) => {
                sources::stored(self.home, self.name, *sha256).map(Some)
            }
            _ => Ok(None),
        }
    }

    pub fn react(&self, event: &Event, payload: &[u8]) -> anyhow::Result<Reply> {
        let release = self.release();
        if let Ok(Some(stored)) = &release
            && let Some(Run::Command(_)) = stored.pack().manifest().run
        {
            return self.note_recovery(event, self.run_script(stored, event, payload));
        }
        let context = self.context_from(release)?;
        Ok(context.builtin().react(event, &context))
    }

    /// The surroundings for a pack whose code is built in.
    pub fn context(&self) -> anyhow::Result<Context> {
        self.context_from(self.release())
    }

    fn context_from(&self, release: anyhow::Result<Option<StoredPack>>) -> anyhow::Result<Context> {
        let mut faults = self.faults.clone();
        let (code, folder): (_, Option<PathBuf>) = match (release, Builtin::named(self.name)) {
            (Ok(Some(stored)), _) => (
                sources::code_of(stored.pack().manifest()),
                Some(stored.folder().to_owned()),
            ),
            (Err(error), None) => return Err(error),
            (Err(error), builtin) => {
                faults.push(format!("{}. The built-in copy stands in", in_full(&error)));
                (builtin, None)
            }
            (Ok(None), builtin) => (builtin, None),
        };
        let builtin = code.ok_or_else(|| match (faults.first(), &self.locked) {
            (Some(fault), _) => anyhow::anyhow!("{fault}"),
            (None, Some(_)) => failure("this hookpack is too old to have it", "upgrade hookpack"),
            (None, None) => failure(
                format!(
                    "it is neither built in nor in {}",
                    self.place.lock_path().display()
                ),
                "run `hookpack doctor`",
            ),
        })?;
        let config = ConfigFile::new(
            self.name,
            self.place.manifest_path(),
            self.manifest_text.clone(),
        )
        .with_faults(faults);
        let context = Context::new(
            builtin,
            self.home.clone(),
            self.place.scope,
            self.root.to_owned(),
            config,
        );
        Ok(match folder {
            Some(folder) => context.with_release(folder),
            None => context,
        })
    }

    fn run_script(
        &self,
        stored: &StoredPack,
        event: &Event,
        payload: &[u8],
    ) -> anyhow::Result<Reply> {
        if !consent::is_given(self.home, stored.sha256())? {
            return Err(failure(
                "you have not agreed to run this release's code",
                format!("review it with `hookpack install{}`", self.place.flag()),
            ));
        }
        // Consent covers these events, and a settings file from a clone cannot add to them.
        if !stored
            .pack()
            .manifest()
            .hooks
            .iter()
            .any(|hook| hook.event == event.name)
        {
            return Ok(Reply::silent());
        }
        let config = self
            .manifest
            .config(self.name, &stored.pack().manifest().config);
        let reply = script::run(stored.pack(), stored.folder(), &config, event, payload)?;
        let slips = self
            .manifest
            .script_config_problems(self.name, &stored.pack().manifest().config);
        Ok(self
            .faults
            .iter()
            .chain(&slips)
            .fold(reply, Reply::with_notice))
    }

    /// A script's success is silent, so the log has to be told when one ends a run of failures.
    fn note_recovery(&self, event: &Event, result: anyhow::Result<Reply>) -> anyhow::Result<Reply> {
        let (session, marker) = (
            self.home.session(&event.session_id),
            format!("failed-{}", self.name),
        );
        match result {
            Ok(reply) if reply.outcome() != Some(Outcome::CouldNotRun) => {
                let recovered = reply.outcome().is_none()
                    && fs::remove_file(session.path().join(marker)).is_ok();
                Ok(if recovered {
                    reply.with_outcome(Outcome::Passed)
                } else {
                    reply
                })
            }
            failed => {
                let _ = session.open(&marker, OpenOptions::new().write(true));
                failed
            }
        }
    }
}
