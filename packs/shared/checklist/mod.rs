//! A checklist as its author meant it: criteria, their proof, and the claims that govern them.
//!
//! `markdown` turns a file into lines, and `reader` and `outline` turn those into criteria.

mod by_id;
pub(crate) mod checkbox;
pub(crate) mod citation;
#[cfg(test)]
mod citation_tests;
pub(crate) mod ids;
mod markdown;
mod outline;
mod placeholder;
pub(crate) mod programs;
mod reader;
mod status;
#[cfg(test)]
mod tests;
mod value;

use std::borrow::Cow;
use std::rc::Rc;

use crate::shared::text::stable_hash;

/// A piece of text that any number of criteria can share at no cost.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Passage {
    pub text: Rc<str>,
    pub fingerprint: u64,
}

impl From<&str> for Passage {
    fn from(text: &str) -> Self {
        Self {
            text: text.into(),
            fingerprint: stable_hash(text),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Proof {
    Evidence(Passage),
    /// It is ticked, and every item beneath it is proven.
    Children,
    /// It is ticked, in a file where that is enough.
    Ticked,
    Waived(String),
    Struck,
    NoEvidence,
    Unchecked,
}

impl Proof {
    pub(crate) fn holds(&self) -> bool {
        !matches!(self, Self::NoEvidence | Self::Unchecked)
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Criterion {
    pub line: usize,
    pub text: String,
    pub proof: Proof,
    /// The fingerprint of the widest status line that calls it done.
    pub claim: Option<u64>,
}

impl Criterion {
    pub(crate) fn evidence(&self) -> Option<&Passage> {
        match &self.proof {
            Proof::Evidence(passage) => Some(passage),
            _ => None,
        }
    }
}

#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub(crate) struct Checklist {
    pub criteria: Vec<Criterion>,
}

impl Checklist {
    pub(crate) fn parse(text: &str) -> Self {
        let text = normalised(text);
        let (front_matter, body) = front_matter(&text).unwrap_or_default();
        Self {
            criteria: reader::criteria(front_matter, &markdown::lines(&text, body)),
        }
    }

    /// For a planning tool's own file, whose format has no place for evidence.
    pub(crate) fn with_ticks_as_proof(mut self) -> Self {
        for criterion in &mut self.criteria {
            if criterion.proof == Proof::NoEvidence {
                criterion.proof = Proof::Ticked;
            }
        }
        self
    }
}

fn normalised(text: &str) -> Cow<'_, str> {
    let mut text = Cow::Borrowed(text.trim_start_matches('\u{feff}'));
    // Among line feeds, a lone carriage return is pasted output and ends no line.
    let lone_return = if text.contains('\n') { " " } else { "\n" };
    for (odd, plain) in [("\r\n", "\n"), ("\r", lone_return), ("\u{a0}", " ")] {
        if text.contains(odd) {
            text = text.replace(odd, plain).into();
        }
    }
    text
}

/// YAML or TOML front matter, and the offset at which the body starts.
fn front_matter(text: &str) -> Option<(&str, usize)> {
    let (opening, rest) = text.trim_start().split_once('\n')?;
    let fence = Some(opening.trim_end()).filter(|fence| matches!(*fence, "---" | "+++"))?;
    let mut length = 0;
    for line in rest.split_inclusive('\n') {
        if [fence, "..."].contains(&line.trim_end()) {
            return Some((
                &rest[..length],
                text.len() - rest.len() + length + line.len(),
            ));
        }
        // A document may also open with a rule.
        if checkbox::after_bullet(line).is_some() {
            return None;
        }
        length += line.len();
    }
    None
}
