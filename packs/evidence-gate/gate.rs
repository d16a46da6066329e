//! What the gate does at each event.

use jiff::Timestamp;

use super::finding::Finding;
use super::memory::{FileMemory, Memory};
use super::review::{Changed, Claims, Review};
use super::{NAME, files, message};
use crate::shared::agent::{Event, Outcome, Reply, StartSource};
use crate::shared::checklist::Criterion;
use crate::shared::fs::read_hint;
use crate::shared::record::Author;
use crate::shared::state::StateDir;
use crate::shared::state::VERIFY_FILE;
use crate::shared::text::stable_hash;

pub(super) struct Gate<'a> {
    pub event: &'a Event,
    pub review: Review<'a>,
    pub state: StateDir,
}

impl Gate<'_> {
    fn checklists(&self) -> anyhow::Result<Vec<String>> {
        self.review.config.watched().find(self.review.root)
    }

    fn remembering<T>(&self, change: impl FnOnce(&mut Memory) -> T) -> anyhow::Result<T> {
        self.state.update(|memory: &mut Memory| {
            memory.enter(self.review.root);
            change(memory)
        })
    }

    fn text(&self, name: &str) -> Option<String> {
        // An unreadable file is reported at Stop, where the user sees notices.
        files::read(&self.review.root.join(name)).ok()
    }

    /// Notes what the agent did not write, and teaches it the convention if it will need it.
    pub(super) fn start(&self, source: StartSource) -> anyhow::Result<Reply> {
        let names = self.checklists()?;
        let (mut found, mut unfinished) = (Vec::new(), Vec::new());
        for name in &names {
            let Some(text) = self.text(name) else {
                continue;
            };
            let checklist = self.review.config.checklist(name, &text);
            if checklist.criteria.iter().any(|it| it.claim.is_none())
                && !self.review.config.is_plan(name)
            {
                unfinished.push(name.as_str());
            }
            found.push((name.clone(), FileMemory::inherited(&text, &checklist)));
        }
        self.remembering(|memory| {
            let has_past = memory.started.is_some() || !memory.files.is_empty();
            if !has_past && source != StartSource::Compacted {
                memory.started = Some(Timestamp::now());
                memory.files.extend(found);
            }
        })?;
        Ok(match unfinished.as_slice() {
            [] => Reply::silent(),
            names => Reply::silent().with_context(message::lesson(names)),
        })
    }

    /// What a person wrote between turns is not the agent's claim.
    pub(super) fn prompt(&self) -> anyhow::Result<Reply> {
        // What commands change from here on is found by comparing with this look.
        let reply = match self.review.record.look() {
            Ok(_) => Reply::silent(),
            Err(error) => self.tell_once(message::blind(&error))?,
        };
        let names = self.checklists()?;
        if names.is_empty() {
            return Ok(reply);
        }
        self.remembering(|memory| {
            if !memory.was_blocked {
                memory
                    .files
                    .values_mut()
                    .for_each(FileMemory::clear_objections);
            }
            for name in names {
                if let Some(text) = self.text(&name)
                    && memory.started.is_some()
                    && memory.files.get(&name).map(|it| it.seen) != Some(stable_hash(&text))
                    && self
                        .review
                        .author(&name)
                        .is_some_and(|it| it != Author::ThisSession)
                {
                    let checklist = self.review.config.checklist(&name, &text);
                    let inherited = FileMemory::inherited(&text, &checklist);
                    memory.files.insert(name, inherited);
                }
            }
            reply
        })
    }

    fn tell_once(&self, notice: String) -> anyhow::Result<Reply> {
        let is_news = self.remembering(|memory| memory.told.insert(stable_hash(&notice)))?;
        let reply = Reply::silent();
        Ok(if is_news {
            reply.with_notice(notice)
        } else {
            reply
        })
    }

    /// Objects at once to a claim that would be blocked at Stop. It costs no block.
    pub(super) fn edited(&self, names: &[String]) -> anyhow::Result<Reply> {
        if names.is_empty() {
            return Ok(Reply::silent());
        }
        self.remembering(|memory| {
            let mut changed = Vec::new();
            for name in names {
                changed.extend(self.review.read(name, true, memory)?);
            }
            changed.sort_by(|a, b| a.name.cmp(&b.name));
            let claims = Claims::in_all(&changed, memory);
            let audit = self.review.audit(&claims)?;
            let check = read_hint(&self.review.root.join(VERIFY_FILE));
            let findings = claims.iter().flat_map(|file| file.findings(&audit, &check));
            let faults: Vec<Finding> = findings.filter(|it| self.blocks(it)).collect();
            if faults.is_empty() {
                return Ok(Reply::silent());
            }
            let reason = message::block(&faults, memory.was_blocked, self.review.config);
            object(memory, &changed, &faults);
            Ok(Reply::block(reason))
        })?
    }

    pub(super) fn stop(&self) -> anyhow::Result<Reply> {
        let names = self.checklists()?;
        let is_open = |it: Memory| it.has_open_objections() || it.was_blocked || it.could_not_run;
        if names.is_empty() && !is_open(self.state.load()?) {
            return Ok(Reply::silent());
        }
        self.remembering(|memory| self.judge(&names, memory))?
    }

    fn judge(&self, names: &[String], memory: &mut Memory) -> anyhow::Result<Reply> {
        let (mut changed, mut unreadable) = (Vec::new(), Vec::new());
        for name in names {
            match self.review.read(name, false, memory) {
                Ok(file) => changed.extend(file),
                Err(error) => unreadable.push(format!("{NAME} could not run: {error:#}")),
            }
        }
        let removals = removals(memory, names, &changed);
        let claims = Claims::in_all(&changed, memory);
        let audit = self.review.audit(&claims)?;
        let findings = claims.iter().flat_map(|file| file.findings(&audit, ""));
        let (faults, remarks): (Vec<_>, Vec<_>) = findings.partition(|it| self.blocks(it));
        // A look costs a `git status`. A pass needs one only for cited commands, and the audit took that.
        // A block also depends on whose claim it is.
        let blind = (!faults.is_empty() && audit.blind.is_none())
            .then(|| self.review.record.look().err())
            .flatten();
        unreadable.extend(audit.blind.iter().chain(&blind).map(message::blind));

        let could_not_run = std::mem::replace(&mut memory.could_not_run, !unreadable.is_empty());
        let mut reply = if !faults.is_empty() {
            object(memory, &changed, &faults);
            self.block(memory, &faults)
        } else if std::mem::take(&mut memory.was_blocked) || could_not_run || !claims.is_empty() {
            Reply::silent().with_outcome(Outcome::Passed)
        } else {
            Reply::silent()
        };
        reply = with_remarks(reply, remarks, memory);
        for (notices, outcome) in [
            (unreadable, Outcome::CouldNotRun),
            (removals, Outcome::LoweredBar),
        ] {
            if !notices.is_empty() {
                reply = reply.with_notice(notices.join("\n")).with_outcome(outcome);
            }
        }
        Ok(reply)
    }

    fn blocks(&self, finding: &Finding) -> bool {
        finding.kind.blocks(self.review.config.receipts)
    }

    fn block(&self, memory: &mut Memory, faults: &[Finding]) -> Reply {
        let limit = self.review.config.max_blocks;
        match memory.budget.spend(self.event, limit) {
            Some(number) => Reply::block(message::block(faults, number > 1, self.review.config)),
            None => Reply::silent()
                .with_notice(message::gave_up(faults, limit))
                .with_outcome(Outcome::GaveUp),
        }
    }
}

fn object(memory: &mut Memory, changed: &[Changed], faults: &[Finding]) {
    memory.was_blocked = true;
    for in_file in faults.chunk_by(|a, b| a.file == b.file) {
        let name = in_file[0].file;
        if let Ok(at) = changed.binary_search_by_key(&name, |it| &it.name)
            && let Some(file) = memory.files.get_mut(name)
        {
            file.record_objection(&changed[at].checklist, in_file);
        }
    }
}

/// A notice for each file that has lost criteria which were objected to.
fn removals(memory: &mut Memory, names: &[String], changed: &[Changed]) -> Vec<String> {
    let mut notices = Vec::new();
    for (name, file) in memory
        .files
        .iter_mut()
        .filter(|(_, file)| file.has_open_objections())
    {
        let is_gone = names.binary_search(name).is_err();
        let holders = match changed.binary_search_by_key(&name, |it| &it.name) {
            Ok(at) => &changed[at..=at],
            // It may live on under another name.
            Err(_) if is_gone => changed,
            Err(_) => continue,
        };
        let present = holders.iter().flat_map(|it| &it.checklist.criteria);
        let removed = file.settle(&present.collect::<Vec<&Criterion>>());
        if !removed.is_empty() {
            notices.push(message::removed(name, &removed, is_gone));
        }
    }
    notices
}

/// Tells the user of waivers and doubts, until a stop goes through with them.
fn with_remarks(reply: Reply, mut remarks: Vec<Finding>, memory: &mut Memory) -> Reply {
    let key = |it: &Finding| {
        let (label, detail) = (it.kind.label(), it.detail().unwrap_or_default());
        stable_hash([it.file, &it.criterion.text, label, &detail].join("\n"))
    };
    remarks.retain(|remark| !memory.told.contains(&key(remark)));
    if remarks.is_empty() {
        return reply;
    }
    if !reply.stops_agent() {
        memory.told.extend(remarks.iter().map(key));
    }
    reply.with_notice(message::remarks(&remarks))
}
