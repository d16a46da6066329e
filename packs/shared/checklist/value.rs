//! The value of an `evidence:` or `waived:` label, gathered line by line.

use super::checkbox::Label;
use super::markdown::{Kind, Line};
use super::placeholder::{is_lead_in, is_no_evidence, is_no_reason};
use super::programs;
use crate::shared::text::is_among;

/// Other labels, whose lines are no part of the value above them.
const OTHER_FIELDS: &str =
    "assignee depends due estimate files next note notes owner priority status todo";

#[derive(Default)]
pub(crate) struct Value {
    text: String,
    /// The label had a placeholder, so what follows it is only notes.
    put_off: bool,
}

impl Value {
    pub(crate) fn given(&self) -> Option<&str> {
        Some(self.text.as_str()).filter(|text| !text.is_empty())
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.text.is_empty()
    }

    /// Takes the rest of the label's own line.
    pub(crate) fn start(&mut self, text: &str, label: Label) {
        self.put_off = !is_lead_in(text) && !self.add(text, label);
    }

    pub(crate) fn extend(&mut self, line: &Line, label: Label) {
        let field = line.text.split_once(':').map(|(name, _)| name);
        match line.kind {
            _ if self.put_off => {}
            Kind::Code => _ = self.add(&with_prompts_quoted(&line.text), label),
            _ if field.is_some_and(|name| is_among(name, OTHER_FIELDS)) => {}
            _ => _ = self.add(&line.text, label),
        }
    }

    /// Adds `text` if it says anything.
    fn add(&mut self, text: &str, label: Label) -> bool {
        let says_nothing = match label {
            Label::Evidence => is_no_evidence(text),
            Label::Waived => is_no_reason(text),
        };
        if !says_nothing {
            if !self.text.is_empty() {
                self.text.push('\n');
            }
            self.text.push_str(text);
        }
        !says_nothing
    }
}

/// In a pasted transcript, `$ cargo test` cites a command as backticks would. So does a first line
/// that starts a well-known program.
fn with_prompts_quoted(code: &str) -> String {
    let quoted = code.lines().enumerate().map(|(index, line)| {
        let line = line.replace('`', "'");
        let unprompted = (index == 0 && programs::opens_with_known(&line)).then_some(&*line);
        match line.trim_start().strip_prefix("$ ").or(unprompted) {
            Some(command) => format!("`{}`", command.trim()),
            None => line,
        }
    });
    quoted.collect::<Vec<_>>().join("\n")
}
