//! What the gate remembers in a session: what was there before the agent, and what was objected to.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::mem;
use std::path::Path;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::files;
use super::finding::Finding;
use crate::shared::checklist::{Checklist, Criterion, Passage, Proof};
use crate::shared::checklist::{checkbox, ids};
use crate::shared::fs::slashed;
use crate::shared::pack::BlockBudget;
use crate::shared::state::Stored;
use crate::shared::text::stable_hash;

/// Past this many pairs of old and new criteria, no rewording is looked for.
const MAX_COMPARISONS: usize = 10_000;
const MAX_DISPUTED_LENGTH: usize = 300;

type Files = BTreeMap<String, FileMemory>;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Memory {
    /// `None` if the session's start was not seen, which makes every claim the agent's.
    pub started: Option<Timestamp>,
    /// The checklists of the checkout that the agent is in.
    pub files: Files,
    /// The fingerprint of that checkout's root.
    checkout: Option<u64>,
    other_checkouts: BTreeMap<u64, Files>,
    pub budget: BlockBudget,
    /// The agent was objected to, and no stop has passed since.
    pub was_blocked: bool,
    /// The last stop could not judge every checklist.
    pub could_not_run: bool,
    /// Fingerprints of the remarks that the user has had.
    pub told: BTreeSet<u64>,
}

impl Stored for Memory {
    const NAME: &'static str = "evidence";
}

impl Memory {
    /// Switches to the checkout at `root`. In a new one, the claims that predate the session are still
    /// not the agent's, and nothing has been objected to yet.
    pub(super) fn enter(&mut self, root: &Path) {
        let entered = stable_hash(slashed(root));
        let Some(left) = self.checkout.replace(entered).filter(|it| *it != entered) else {
            return;
        };
        let files = self.other_checkouts.remove(&entered).unwrap_or_else(|| {
            let copy = |(name, file): (&String, &FileMemory)| (name.clone(), file.old_part());
            self.files.iter().map(copy).collect()
        });
        let files_left = mem::replace(&mut self.files, files);
        self.other_checkouts.insert(left, files_left);
    }

    pub(super) fn has_open_objections(&self) -> bool {
        let checkouts = self.other_checkouts.values().chain([&self.files]);
        checkouts
            .flat_map(Files::values)
            .any(FileMemory::has_open_objections)
    }

    /// Whether the session has been in more than one checkout.
    pub(super) fn has_moved(&self) -> bool {
        !self.other_checkouts.is_empty()
    }

    /// Someone else's checklist is still theirs under a new name.
    pub(super) fn follow_rename(&mut self, name: &str, seen: u64, root: &Path) {
        let was_it = |old: &String, file: &mut FileMemory| {
            file.seen == seen && !file.touched && files::is_gone(&root.join(old))
        };
        let renamed = self.files.extract_if(.., was_it).next();
        self.files
            .extend(renamed.map(|(_, file)| (name.to_owned(), file)));
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct FileMemory {
    /// The fingerprint of its text when last read.
    pub seen: u64,
    /// The agent has changed it.
    pub touched: bool,
    /// Criteria that were already claimed, just as they are, before the agent came to them.
    old_claims: BTreeSet<u64>,
    old_evidence: BTreeSet<u64>,
    /// The text of each criterion that was objected to, with how many criteria had that text.
    objections: BTreeMap<String, usize>,
    /// Every criterion's text at the last objection.
    known: BTreeSet<u64>,
    /// By the fingerprint of a criterion's text, the failed command that contradicted it.
    disputed: BTreeMap<u64, String>,
}

impl FileMemory {
    /// Takes a checklist as someone else's work.
    pub(super) fn inherited(text: &str, checklist: &Checklist) -> Self {
        let criteria = &checklist.criteria;
        Self {
            seen: stable_hash(text),
            old_claims: claims(checklist).map(|(_, claim)| claim).collect(),
            old_evidence: criteria.iter().filter_map(evidence_key).collect(),
            ..Self::default()
        }
    }

    fn old_part(&self) -> Self {
        Self {
            old_claims: self.old_claims.clone(),
            old_evidence: self.old_evidence.clone(),
            ..Self::default()
        }
    }

    /// The criteria that this agent has claimed. A claim that it withdraws and makes again is its own.
    pub(super) fn own_claims<'a>(&mut self, checklist: &'a Checklist) -> Vec<&'a Criterion> {
        let old = mem::take(&mut self.old_claims);
        let mut own = Vec::new();
        for (criterion, claim) in claims(checklist) {
            if old.contains(&claim) {
                self.old_claims.insert(claim);
            } else {
                own.push(criterion);
            }
        }
        own
    }

    pub(super) fn has_old_evidence(&self, criterion: &Criterion) -> bool {
        evidence_key(criterion).is_some_and(|key| self.old_evidence.contains(&key))
    }

    pub(super) fn disputed_citation(&self, criterion: &Criterion) -> Option<Passage> {
        let command = self.disputed.get(&stable_hash(&criterion.text))?;
        Some(Passage::from(&*format!("`{command}`")))
    }

    pub(super) fn has_open_objections(&self) -> bool {
        !self.objections.is_empty()
    }

    pub(super) fn clear_objections(&mut self) {
        self.objections.clear();
        self.disputed.clear();
        self.known.clear();
    }

    /// Notes criteria that were objected to, so that their deletion is noticed.
    pub(super) fn record_objection(&mut self, checklist: &Checklist, faults: &[Finding]) {
        let copies = copies(checklist.criteria.iter());
        if !self.has_open_objections() {
            self.known = copies.keys().map(stable_hash).collect();
        }
        for fault in faults {
            let text = fault.criterion.text.as_str();
            // One long command may be shared by any number of criteria.
            if let Some(command) = fault
                .failed_command()
                .filter(|it| it.len() <= MAX_DISPUTED_LENGTH)
            {
                self.disputed.insert(stable_hash(text), command.to_owned());
            }
            self.objections
                .entry(text.to_owned())
                .or_insert(copies[text]);
        }
    }

    /// Forgets the objections to criteria that are now proven, and returns those that were deleted.
    pub(super) fn settle(&mut self, present: &[&Criterion]) -> Vec<String> {
        let copies = copies(present.iter().copied());
        let unproven = present.iter().filter(|it| !it.proof.holds());
        let unproven: HashSet<&str> = unproven.map(|it| it.text.as_str()).collect();
        let is_gone =
            |text: &String, had: &mut usize| copies.get(text.as_str()).is_none_or(|has| has < had);
        let mut gone: Vec<String> = self
            .objections
            .extract_if(.., is_gone)
            .map(|it| it.0)
            .collect();
        self.objections
            .retain(|text, _| unproven.contains(text.as_str()));

        let is_new = |text: &&str| !self.known.contains(&stable_hash(text));
        let texts = present.iter().map(|it| it.text.as_str());
        let mut new: Vec<&str> = texts.filter(is_new).collect();
        if gone.len().saturating_mul(new.len()) <= MAX_COMPARISONS {
            gone.retain(|old| {
                let reworded = new.iter().position(|new| is_rewording(old, new));
                reworded.map(|at| new.swap_remove(at)).is_none()
            });
        }
        self.known.clear();
        if self.has_open_objections() {
            self.known.extend(copies.keys().map(stable_hash));
        }
        gone
    }
}

/// Each claimed criterion, with a fingerprint of all that is claimed of it.
fn claims(checklist: &Checklist) -> impl Iterator<Item = (&Criterion, u64)> {
    let mut seen: HashMap<&str, usize> = HashMap::new();
    checklist.criteria.iter().filter_map(move |criterion| {
        let copy = seen.entry(&criterion.text).or_default();
        *copy += 1;
        let proof = match &criterion.proof {
            Proof::Evidence(passage) => &passage.fingerprint.to_string(),
            Proof::Children => "children",
            Proof::Ticked | Proof::NoEvidence => "ticked",
            Proof::Waived(_) | Proof::Struck => "waived",
            Proof::Unchecked => "open",
        };
        let (text, status) = (&criterion.text, criterion.claim?);
        let claim = stable_hash(format!("{copy} {status} {proof} {text}"));
        Some((criterion, claim))
    })
}

fn evidence_key(criterion: &Criterion) -> Option<u64> {
    let evidence = criterion.evidence()?;
    Some(stable_hash(format!(
        "{} {}",
        evidence.fingerprint, criterion.text
    )))
}

fn copies<'a>(criteria: impl Iterator<Item = &'a Criterion>) -> HashMap<&'a str, usize> {
    let mut copies = HashMap::new();
    for criterion in criteria {
        *copies.entry(criterion.text.as_str()).or_default() += 1;
    }
    copies
}

/// The same id, or most of the same words.
fn is_rewording(old: &str, new: &str) -> bool {
    if let (Some((old, _)), Some((new, _))) = (ids::leading(old), ids::leading(new)) {
        return old == new;
    }
    let words = |text| -> HashSet<String> {
        let words = checkbox::words(text).take(40);
        words.map(str::to_lowercase).collect()
    };
    let (old, new) = (words(old), words(new));
    2 * old.intersection(&new).count() > old.len()
}
