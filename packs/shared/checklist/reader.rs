//! Giving each line to the criterion that it belongs to.

use std::collections::BTreeMap;

use super::by_id::KeyedProofs;
use super::checkbox::{self, Label};
use super::ids::{self, Id};
use super::markdown::{Kind, Line};
use super::outline::{self, Outline, ScopeId};
use super::value::Value;
use super::{Criterion, Passage, Proof};

/// How much further in a line must start to lie within an item. CommonMark asks for more under a
/// number, but people do not.
const NESTING: usize = 2;

pub(crate) fn criteria(front_matter: &str, lines: &[Line]) -> Vec<Criterion> {
    let mut reader = Reader {
        outline: Outline::new(front_matter),
        items: Vec::new(),
        keyed: KeyedProofs::default(),
        bullets: Vec::new(),
        open: None,
    };
    for at in 0..lines.len() {
        reader.read(lines, at);
    }
    reader.finish()
}

struct Item {
    line: usize,
    text: String,
    id: Option<Id>,
    ticked: bool,
    struck: bool,
    evidence: Value,
    waiver: Value,
    parent: Option<usize>,
    scope: ScopeId,
}

struct Bullet {
    indent: usize,
    scope: ScopeId,
    /// The nearest box at or above it.
    item: Option<usize>,
}

#[derive(Clone, Copy)]
enum Target {
    Item(usize, Label),
    Entry(usize),
}

/// A value that later lines may add to, while they lie within `depth` bullets.
#[derive(Clone, Copy)]
struct Open {
    target: Target,
    depth: usize,
}

struct Reader {
    outline: Outline,
    items: Vec<Item>,
    keyed: KeyedProofs,
    bullets: Vec<Bullet>,
    open: Option<Open>,
}

impl Reader {
    fn read(&mut self, lines: &[Line], at: usize) {
        let line = &lines[at];
        if line.follows_rule {
            self.outline.pass_rule();
        }
        if let Some(level) = outline::heading_level(lines, at) {
            return self.heading(level, &line.text);
        }
        let is_outside = |bullet: &Bullet| line.indent < bullet.indent + NESTING;
        if line.kind != Kind::Wrapped {
            while self.bullets.pop_if(|bullet| is_outside(bullet)).is_some() {}
        }
        let within = self.bullets.partition_point(|bullet| !is_outside(bullet));
        let around = self.bullets[..within].last();
        let scope = around.map_or(self.outline.section(), |bullet| bullet.scope);
        let in_item = around.is_some_and(|bullet| bullet.item.is_some());
        self.close_value_before(line);
        if line.kind == Kind::Bullet {
            self.bullets.push(Bullet {
                indent: line.indent,
                scope: self.outline.add_scope(scope),
                item: self.item(),
            });
            if let Some((ticked, text)) = checkbox::checkbox(&line.text) {
                return self.checkbox(line, ticked, text);
            }
        }
        // A status in an entry's output is not the document's.
        let in_entry = self.open.is_some() && self.item().is_none();
        if !(in_item || (in_entry && within > 0)) && self.outline.read_status(scope, lines, at) {
            self.open = None;
        } else if self.item().is_none()
            && let Some(entry) = self.keyed.line(line, in_entry)
        {
            self.open_value(Target::Entry(entry));
        } else {
            self.prose(line);
        }
    }

    fn item(&self) -> Option<usize> {
        self.bullets.last()?.item
    }

    fn heading(&mut self, level: usize, text: &str) {
        self.bullets.clear();
        self.open = None;
        self.outline.open_section(level, text);
        if let Some(entry) = self.keyed.heading(level, text) {
            self.open_value(Target::Entry(entry));
        }
    }

    fn close_value_before(&mut self, line: &Line) {
        let Some(Open { target, depth }) = self.open else {
            return;
        };
        let is_empty = self.value(target).is_empty();
        // People often leave the fence under a label unindented.
        let follows_label = line.kind == Kind::Code && is_empty;
        let new_subject = depth == 0 && line.kind == Kind::Paragraph && !is_empty;
        if new_subject || (self.bullets.len() < depth && !follows_label) {
            self.open = None;
        }
    }

    fn checkbox(&mut self, line: &Line, ticked: bool, text: &str) {
        self.open = None;
        let id = ids::leading(text).map(|(id, _)| id);
        if let Some(entry) = self.keyed.checkbox(id.as_ref(), ticked, text) {
            return self.open_value(Target::Entry(entry));
        }
        let Some(bullet) = self.bullets.last_mut() else {
            return;
        };
        let (title, values) = checkbox::labelled(text);
        let index = self.items.len();
        self.outline.add_criterion(bullet.scope);
        self.items.push(Item {
            line: line.number,
            text: title_of(title, text),
            id,
            ticked,
            struck: checkbox::is_struck(&line.text),
            evidence: Value::default(),
            waiver: Value::default(),
            parent: bullet.item.replace(index),
            scope: bullet.scope,
        });
        for (label, value) in values {
            self.start_value(Target::Item(index, label), value);
        }
    }

    fn prose(&mut self, line: &Line) {
        let text = checkbox::with_label_unquoted(&line.text);
        let values = match line.kind {
            Kind::Code => Vec::new(),
            _ => checkbox::labelled(&text).1,
        };
        let open = self.open.map(|open| open.target);
        if let (Some(target), []) = (open, values.as_slice()) {
            self.value(target).extend(line, label_of(target));
        }
        for (label, value) in values {
            match (self.item(), open) {
                (Some(item), _) => self.start_value(Target::Item(item, label), value),
                // What came before the label was only the entry's title.
                (None, Some(entry @ Target::Entry(_))) if label == Label::Evidence => {
                    *self.value(entry) = Value::default();
                    self.start_value(entry, value);
                }
                _ => {}
            }
        }
    }

    fn start_value(&mut self, target: Target, text: &str) {
        self.value(target).start(text, label_of(target));
        self.open_value(target);
    }

    fn open_value(&mut self, target: Target) {
        let depth = self.bullets.len();
        self.open = Some(Open { target, depth });
    }

    fn value(&mut self, target: Target) -> &mut Value {
        match target {
            Target::Item(index, Label::Evidence) => &mut self.items[index].evidence,
            Target::Item(index, Label::Waived) => &mut self.items[index].waiver,
            Target::Entry(index) => self.keyed.evidence(index),
        }
    }

    fn finish(self) -> Vec<Criterion> {
        let keyed = self.keyed.by_id();
        let standings = self.outline.standings();
        // `None` for an item without children. Going backwards, they come before their parent.
        let mut children_hold: Vec<Option<bool>> = vec![None; self.items.len()];
        let mut criteria = Vec::with_capacity(self.items.len());
        for (index, item) in self.items.into_iter().enumerate().rev() {
            let proof = item.proof(&keyed, children_hold[index] == Some(true));
            let standing = standings[item.scope];
            if standing.is_for_later && proof == Proof::Unchecked {
                continue;
            }
            if let Some(parent) = item.parent {
                *children_hold[parent].get_or_insert(true) &= proof.holds();
            }
            criteria.push(Criterion {
                line: item.line,
                text: item.text,
                proof,
                claim: standing.claim,
            });
        }
        criteria.reverse();
        criteria
    }
}

impl Item {
    fn proof(&self, keyed: &BTreeMap<Id, Passage>, children_hold: bool) -> Proof {
        let own = self.evidence.given().map(Passage::from);
        let evidence = own.or_else(|| keyed.get(self.id.as_ref()?).cloned());
        match (self.waiver.given(), evidence) {
            (Some(reason), _) => Proof::Waived(reason.to_owned()),
            (None, Some(evidence)) if self.ticked => Proof::Evidence(evidence),
            _ if self.struck => Proof::Struck,
            _ if !self.ticked => Proof::Unchecked,
            _ if children_hold => Proof::Children,
            _ => Proof::NoEvidence,
        }
    }
}

fn label_of(target: Target) -> Label {
    match target {
        Target::Item(_, label) => label,
        Target::Entry(_) => Label::Evidence,
    }
}

fn title_of(before_labels: &str, whole: &str) -> String {
    let is_joint = |c: char| c.is_whitespace() || "—–-([,;|".contains(c);
    let title = before_labels.trim_end_matches(is_joint);
    let title = if title.is_empty() { whole } else { title };
    title.replace("~~", "")
}
