//! Keeping a project's history up to date, one event at a time.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::time::{Duration, Instant, SystemTime};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::calls::{Kind, Running, Stage, author};
use super::compare::{Comparison, Found};
use super::disk::Disk;
use super::judge::{Departed, Judge, is_destroyed};
use super::watched::{Lister, is_too_wide};
use super::{Config, messages, trim};
use crate::shared::agent::{Outcome, Reply};
use crate::shared::git::{Checkout, Hung};
use crate::shared::history::{FileChange, History, Inventory, Loss, Losses, Made, mode_of};
use crate::shared::pack::Context;
use crate::shared::secrets::mask;
use crate::shared::state::Stored;
use crate::shared::worktree::{Listings, last_written};

/// How long a look may spend on copying, and on each of the chores that can wait for a later one.
const TIME_TO_COPY: Duration = Duration::from_secs(4);
const TIME_FOR_CHORE: Duration = Duration::from_secs(1);
const CHORES_EVERY: Duration = Duration::from_mins(15);
const MAX_REMEMBERED: usize = 2000;

/// The little that changes at every look.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct State {
    pub running: Vec<Running>,
    /// When the last look began.
    looked: Option<SystemTime>,
    /// When the chores were last done to the end.
    tidied: Option<SystemTime>,
    has_more_to_link: bool,
    /// The size of the store when it was last measured, and all that was added since.
    bytes: u64,
    /// The mode that a new plain file gets.
    pub usual_mode: Option<u32>,
}

impl Stored for State {
    const NAME: &'static str = "state";
}

#[derive(Default, Serialize, Deserialize)]
struct Remembered {
    departed: Departed,
    /// What the user has been told is not kept.
    told: BTreeSet<String>,
}

impl Stored for Remembered {
    const NAME: &'static str = "remembered";
}

pub(super) struct Keeper<'a> {
    context: &'a Context,
    pub config: Config,
    session: &'a str,
    pub history: History,
    pub state: State,
    /// As of the last look in this process.
    pub found: Found,
    /// How long a look may spend on copying.
    pub patience: Duration,
    /// Why a copy could not be written.
    fault: Option<anyhow::Error>,
    _lock: File,
}

impl<'a> Keeper<'a> {
    /// Waits for any other process that is at work on this project's history.
    pub fn open(context: &'a Context, config: Config, session: &'a str) -> anyhow::Result<Self> {
        let history = History::of(&context.home, &context.root);
        Ok(Self {
            _lock: history.folder.lock("history")?,
            state: history.folder.load()?,
            found: Found::default(),
            patience: TIME_TO_COPY,
            fault: None,
            context,
            config,
            session,
            history,
        })
    }

    pub fn save(&self) -> anyhow::Result<()> {
        self.history.folder.save(&self.state)
    }

    pub fn prompt(mut self, by_person: bool) -> anyhow::Result<Reply> {
        let session = self.session;
        let is_due = |then: SystemTime| then.elapsed().map_or(true, |age| age > CHORES_EVERY);
        // Between turns the files are the user's, even while a server of the agent's runs on.
        let is_paused = |call: &mut Running| {
            by_person && call.is_of(session) && call.stage == Stage::Background
        };
        let paused: Vec<_> = self.state.running.extract_if(.., is_paused).collect();
        self.look(&[], self.state.tidied.is_none_or(is_due))?;
        self.state.running.extend(paused);
        let mut reply = Reply::silent();
        if by_person {
            self.state.running.retain(|call| {
                !call.is_of(session) || call.stage == Stage::Background || call.subagent.is_some()
            });
            self.hand_over()?;
            // The user was there, and may as well have refused the call and done this by hand.
            let mut untold = Vec::new();
            self.change_losses(|losses| {
                untold.extend(
                    losses.extract_if(.., |it| it.session == session && it.stands && !it.is_told),
                );
            })?;
            if !untold.is_empty() {
                reply = reply.with_notice(messages::after_cut_off(&untold));
            }
        }
        self.save()?;
        self.with_gaps(reply)
    }

    /// What the session has made so far is from an earlier turn from now on.
    fn hand_over(&mut self) -> anyhow::Result<()> {
        let owners = self
            .found
            .inventory
            .files
            .values_mut()
            .flat_map(|seen| &mut seen.owner);
        let fresh = owners.filter(|it| it.session == self.session && it.made == Made::InThisTurn);
        if fresh.map(|owner| owner.made = Made::Earlier).count() > 0 {
            self.history.folder.save(&self.found.inventory)?;
        }
        self.history.folder.update(|it: &mut Remembered| {
            let owners = it.departed.values_mut().flat_map(|(_, owner)| owner);
            owners
                .filter(|it| it.session == self.session)
                .for_each(|it| it.made = Made::Earlier);
        })
    }

    pub fn begin(&mut self, mut call: Running) -> anyhow::Result<()> {
        let is_earlier = |it: &Running| it.shares_agent_with(&call) && it.stage == Stage::Open;
        self.restage(is_earlier, Stage::Ending);
        self.look(std::slice::from_ref(&call), self.state.looked.is_none())?;
        self.restage(|it| it.stage == Stage::Ending, Stage::Overtaken);
        self.state.running.retain(|it| !it.is(&call));
        call.began = Timestamp::now();
        self.state.running.push(call);
        self.save()
    }

    pub fn end(&mut self, call: &Running, goes_on: bool) -> anyhow::Result<()> {
        match self.state.running.iter_mut().find(|it| it.is(call)) {
            Some(known) => {
                known.stage = Stage::Ending;
                for file in std::mem::take(&mut known.doubtful) {
                    if let Ok(mut step) = self.history.read_step(&file) {
                        step.is_certain = true;
                        self.history.write_step(&step)?;
                    }
                }
            }
            // With no look before it, a person's changes may be mixed with its own.
            None => self.state.running.push(call.clone()),
        }
        self.look(&[], false)?;
        if goes_on {
            self.restage(|it| it.is(call), Stage::Background);
        } else {
            self.state.running.retain(|it| !it.is(call));
        }
        self.save()
    }

    /// Tells the agent of the work that its session has destroyed since it last heard.
    pub fn after_call(self) -> anyhow::Result<Reply> {
        let mut untold = Vec::new();
        self.change_losses(|losses| {
            for loss in losses
                .iter_mut()
                .filter(|it| it.session == self.session && it.stands && !it.is_told)
            {
                loss.is_told = true;
                untold.push(loss.clone());
            }
        })?;
        let mut reply = Reply::silent();
        if !untold.is_empty() {
            reply = reply.with_context(messages::for_agent(&untold));
        }
        self.with_gaps(reply)
    }

    pub fn stop(mut self, background_work: bool) -> anyhow::Result<Reply> {
        let session = self.session;
        let is_open = |call: &Running| call.is_of(session) && call.stage != Stage::Overtaken;
        if self.state.running.iter().any(is_open)
            || !self.history.standing_losses(session)?.is_empty()
        {
            self.restage(
                |it| it.is_of(session) && it.stage == Stage::Open && it.subagent.is_none(),
                Stage::Ending,
            );
            self.look(&[], false)?;
        }
        let goes_on = |call: &Running| {
            background_work && (call.stage == Stage::Background || call.subagent.is_some())
        };
        self.state
            .running
            .retain(|call| !call.is_of(session) || goes_on(call));
        self.save()?;
        let mut losses = Vec::new();
        self.change_losses(|all| {
            for loss in all
                .iter_mut()
                .filter(|it| it.session == session && it.stands)
            {
                loss.is_told = true;
                losses.push(loss.clone());
            }
        })?;

        Ok(match &losses[..] {
            [] => Reply::silent().with_outcome(Outcome::Passed),
            _ => Reply::silent()
                .with_notice(messages::for_user(&losses))
                .with_outcome(Outcome::GaveUp),
        })
    }

    fn restage(&mut self, which: impl Fn(&Running) -> bool, stage: Stage) {
        for call in self.state.running.iter_mut().filter(|call| which(call)) {
            call.stage = stage;
        }
    }

    /// A session whose last loss is restored or accepted no longer counts as failed.
    pub fn change_losses(&self, change: impl FnOnce(&mut Vec<Loss>)) -> anyhow::Result<()> {
        let losers = |losses: &[Loss]| -> BTreeSet<String> {
            let standing = losses.iter().filter(|loss| loss.stands);
            standing.map(|loss| loss.session.clone()).collect()
        };
        let settled = self.history.folder.update(|Losses(losses)| {
            let before = losers(losses);
            change(losses);
            &before - &losers(losses)
        })?;
        let mut records = settled.iter().map(|session| self.context.record(session));
        records.try_for_each(|record| record.note_settled(super::NAME))
    }

    /// Tells the user, once, of what has no copy.
    fn with_gaps(self, mut reply: Reply) -> anyhow::Result<Reply> {
        let mut gaps = messages::Gaps {
            is_too_wide: is_too_wide(&self.history),
            too_large: self.found.too_large,
            no_room: self.found.no_room,
            unreadable: self.found.unreadable,
            too_full: self.found.inventory.too_full.into_iter().collect(),
        };
        if !gaps.is_empty() {
            self.history
                .folder
                .update(|it: &mut Remembered| gaps.keep_new(&mut it.told))?;
            reply = gaps
                .notices(self.config)
                .into_iter()
                .fold(reply, Reply::with_notice);
        }
        if let Some(fault) = self.fault {
            reply = reply.with_notice(format!("undo has no copy of some files: {fault:#}"));
        }
        Ok(reply)
    }

    /// What git says of the project, from the snapshot that all packs share.
    fn listings(&self) -> anyhow::Result<Listings> {
        if is_too_wide(&self.history) || self.context.checkout().is_none() {
            return Ok(Listings::default());
        }
        match self.context.record(self.session).look() {
            Ok(snapshot) => Ok(snapshot.listings),
            Err(error) if error.is::<Hung>() => Err(error),
            // A repository that git refuses is watched as a plain folder.
            Err(_) => Ok(Listings::default()),
        }
    }

    /// Finds and copies what has changed since the last look, and makes a step of each call's part in
    /// it. The files that `coming` calls name are watched from now on.
    pub fn look(&mut self, coming: &[Running], with_chores: bool) -> anyhow::Result<()> {
        let (began, history) = (SystemTime::now(), &self.history);
        self.state
            .running
            .retain(|call| !call.is_forgotten(Timestamp::now()));
        let last: Inventory = history.folder.load()?;
        if !last.is_taken {
            self.state.looked = None;
        }
        let calls = [&self.state.running, coming].concat();
        let watched = Lister::new(self.context, history, &last, with_chores)
            .list(&self.listings()?, &calls)?;
        if with_chores || self.state.has_more_to_link || watched.heads != last.heads {
            let deadline = Instant::now() + TIME_FOR_CHORE;
            self.state.has_more_to_link = false;
            for (folder, head) in &watched.heads {
                let checkout = Checkout {
                    top: &history.path(folder),
                };
                history.commits().borrow(checkout, head)?;
                self.state.has_more_to_link |= !history.commits().link(checkout, deadline)?;
            }
        }
        if self.state.usual_mode.is_none() {
            let probe = File::create(history.folder.path().join("new-file"))?;
            self.state.usual_mode = Some(mode_of(&probe.metadata()?));
        }
        let mut disk = Disk::new(history, self.state.usual_mode.unwrap_or_default());
        let mut comparison = Comparison {
            disk: &mut disk,
            config: self.config,
            last: &last,
            looked: self.state.looked,
            deadline: Instant::now() + self.patience,
            checked_out: None,
        };
        let mut found = comparison.run(watched)?;
        if with_chores {
            comparison.checked_out();
        }
        if let Some(mut checked_out) = comparison.checked_out {
            if with_chores {
                match checked_out.survey(&mut disk, &found.inventory, self.config, TIME_FOR_CHORE) {
                    Ok(true) => self.state.tidied = Some(began),
                    Ok(false) => {}
                    Err(error) => disk.fault = Some(error),
                }
            }
            history.folder.save(&checked_out)?;
        }
        self.state.bytes += disk.written;
        self.fault = disk.fault;
        // The steps come first, so that a kill here repeats one rather than loses it.
        if !found.changes.is_empty() {
            self.write_steps(&last, &mut found)?;
        }
        if found.inventory != last {
            self.history.folder.save(&found.inventory)?;
        }
        self.state.looked = Some(began);
        if with_chores || self.state.bytes > self.config.max_store() {
            self.state.bytes = trim::trim(&self.history, &found.inventory, self.config)?;
        }
        if with_chores {
            trim::drop_abandoned(&self.context.home);
        }
        self.found = found;
        Ok(())
    }

    fn write_steps(&mut self, last: &Inventory, found: &mut Found) -> anyhow::Result<()> {
        let (history, running) = (&self.history, &mut self.state.running);
        let mut by_call: BTreeMap<_, Vec<FileChange>> = BTreeMap::new();
        for change in &found.changes {
            // A file that is gone has left its time on the folder above it.
            let path = history.path(&change.path);
            let written = path.ancestors().find_map(|it| it.symlink_metadata().ok());
            let written = written.and_then(|it| Timestamp::try_from(last_written(&it)).ok());
            if let Some(author) = author(running, &change.path, written.unwrap_or_default()) {
                by_call.entry(author).or_default().push(change.clone());
            }
        }
        let mut remembered: Remembered = history.folder.load()?;
        let mut new_losses = Vec::new();
        for ((index, is_certain), changes) in by_call {
            let call = &mut running[index];
            let mut step = history.next_step(call.began, call.session.clone(), mask(&call.text))?;
            let gone = last
                .folders
                .iter()
                .filter(|(name, _)| !history.path(name).is_dir());
            step.folders = gone.map(|(name, mode)| (name.clone(), *mode)).collect();
            (step.changes, step.is_certain) = (changes, is_certain);
            self.state.bytes += history.write_step(&step)?;
            if call.stage == Stage::Open {
                call.doubtful.push(step.file().to_owned());
            }
            if let Some(session) = call.session.as_deref().filter(|_| call.kind != Kind::Undo) {
                let (context, departed, step) = (self.context, &remembered.departed, &step);
                let judge = Judge {
                    context,
                    history,
                    last,
                    departed,
                    call,
                    session,
                    step,
                };
                new_losses.extend(judge.losses(&found.inventory)?);
                if is_certain {
                    judge.mark_own(&mut found.inventory);
                }
            }
        }
        let left = found
            .changes
            .iter()
            .filter(|it| !found.inventory.files.contains_key(&it.path));
        let left = left.filter_map(|change| last.files.get_key_value(&change.path));
        let left: Departed = left
            .filter_map(|(name, seen)| {
                Some((name.clone(), (seen.version.clone()?.id, seen.owner.clone())))
            })
            .take(MAX_REMEMBERED)
            .collect();
        if !left.is_empty() {
            if remembered.departed.len() > MAX_REMEMBERED {
                remembered.departed.clear();
            }
            remembered.departed.extend(left);
            history.folder.save(&remembered)?;
        }
        let now_at: BTreeMap<_, _> = found
            .changes
            .iter()
            .filter_map(|it| Some((&it.path, it.after.as_ref()?)))
            .collect();
        let back: BTreeSet<_> = now_at.values().map(|version| &version.id).collect();
        self.change_losses(|losses| {
            for loss in losses.iter_mut().filter(|loss| loss.stands) {
                let is_rewritten = |now: &&_| {
                    !is_destroyed(
                        &self.history,
                        loss.committed.as_ref(),
                        &loss.lost,
                        Some(*now),
                    )
                };
                loss.stands = !back.contains(&loss.lost.id)
                    && !now_at.get(&loss.path).is_some_and(is_rewritten);
            }
            // What replaced lost work is the session's, so losing that too is no news.
            let standing = losses.iter().filter(|loss| loss.stands);
            let standing: BTreeSet<_> = standing.map(|it| (&it.session, &it.path)).collect();
            new_losses.retain(|it| !standing.contains(&(&it.session, &it.path)));
            losses.append(&mut new_losses);
        })
    }
}
