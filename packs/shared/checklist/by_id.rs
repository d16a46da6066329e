//! Proof that is kept apart from its criteria, in a Verification or Evidence section, by id.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use super::Passage;
use super::checkbox::{self, Label, words};
use super::ids::{self, Id};
use super::markdown::{Kind, Line};
use super::outline::BELOW_HEADINGS;
use super::placeholder::is_no_evidence;
use super::value::Value;
use crate::shared::text::is_among;

struct Entry {
    keys: Vec<RangeInclusive<Id>>,
    evidence: Value,
}

/// Each method that reads a line returns the entry that the line begins, if any.
#[derive(Default)]
pub(crate) struct KeyedProofs {
    /// The ids of the criteria so far.
    ids: BTreeSet<Id>,
    entries: Vec<Entry>,
    /// The level of the Verification or Evidence heading that is in force.
    level: Option<usize>,
    /// Which cell of the current table holds the proof.
    column: Option<usize>,
}

impl KeyedProofs {
    pub(crate) fn heading(&mut self, level: usize, text: &str) -> Option<usize> {
        self.level = self.level.filter(|&own| own < level);
        if self.level.is_none() {
            self.level = names_proofs(text).then_some(level);
            return None;
        }
        let (keys, _title) = ids::keys(text)?;
        Some(self.add(keys, ""))
    }

    /// A ticked box here that repeats an id is that criterion's proof, and no new criterion.
    pub(crate) fn checkbox(&mut self, id: Option<&Id>, ticked: bool, text: &str) -> Option<usize> {
        let is_repeat = !self.ids.insert(id?.clone());
        if !(is_repeat && ticked && self.level.is_some()) {
            return None;
        }
        let (keys, proof) = ids::keys(text)?;
        Some(self.add(keys, proof))
    }

    pub(crate) fn line(&mut self, line: &Line, in_entry: bool) -> Option<usize> {
        if self.level.is_none() {
            let is_title = line.kind == Kind::Paragraph && words(&line.text).nth(1).is_none();
            self.level = (is_title && names_proofs(&line.text)).then_some(BELOW_HEADINGS);
            return None;
        }
        match line.kind {
            Kind::Code => return None,
            Kind::TableHead => self.column = proof_column(&line.text),
            _ => {}
        }
        let (keys, proof) = ids::keys(&line.text)?;
        // Inside an entry, `sha256 matches` is more proof, and no key.
        if in_entry && !self.ids.is_empty() && !keys[0].start().is_like(&self.ids) {
            return None;
        }
        if line.kind == Kind::TableRow && is_no_evidence(self.proof_cell(&line.text)) {
            return Some(self.add(Vec::new(), ""));
        }
        Some(self.add(keys, proof))
    }

    fn proof_cell<'a>(&self, row: &'a str) -> &'a str {
        let mut in_code = false;
        let cells = row.split(|c| {
            in_code ^= c == '`';
            c == '|' && !in_code
        });
        let up_to_proof = cells.take(self.column.map_or(usize::MAX, |column| column + 1));
        up_to_proof.last().unwrap_or_default()
    }

    fn add(&mut self, keys: Vec<RangeInclusive<Id>>, proof: &str) -> usize {
        let (unlabelled, values) = checkbox::labelled(proof);
        let labelled = values.iter().find(|(label, _)| *label == Label::Evidence);
        let mut evidence = Value::default();
        evidence.start(labelled.map_or(unlabelled, |it| it.1), Label::Evidence);
        self.entries.push(Entry { keys, evidence });
        self.entries.len() - 1
    }

    pub(crate) fn evidence(&mut self, entry: usize) -> &mut Value {
        &mut self.entries[entry].evidence
    }

    /// Each id with the last entry that proves it. An id is visited once, however wide the ranges.
    pub(crate) fn by_id(mut self) -> BTreeMap<Id, Passage> {
        let mut proofs = BTreeMap::new();
        for entry in self.entries.iter().rev() {
            let Some(passage) = entry.evidence.given().map(Passage::from) else {
                continue;
            };
            for key in &entry.keys {
                let proven = self.ids.extract_if(key.clone(), |_| true);
                proofs.extend(proven.map(|id| (id, passage.clone())));
            }
        }
        proofs
    }
}

/// "Verification results" holds proof; a "Verification plan" only promises it.
fn names_proofs(heading: &str) -> bool {
    let has = |names| words(heading).any(|word| is_among(word, names));
    has("evidence verification verifications") && !has("plan planned steps strategy")
}

fn proof_column(head: &str) -> Option<usize> {
    let column = |names| {
        let mut cells = head.split('|');
        cells.position(|cell| words(cell).any(|word| is_among(word, names)))
    };
    column("evidence proof").or_else(|| column("output result verification"))
}
