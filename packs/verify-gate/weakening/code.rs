//! What became of the code under test. It is read only once a test is found to have lost something.

use std::cell::OnceCell;
use std::collections::HashSet;

use super::Edit;
use super::cases::Case;
use super::difference::{Difference, definitions, is_telling, lines};
use super::role::{code_in, stem};
use super::source::{self, Line, Token};

pub(super) struct Code<'a> {
    edits: &'a [Edit],
    difference: OnceCell<Difference>,
    idle_features: OnceCell<HashSet<&'a str>>,
}

/// What a test file is named after, if its name says.
fn subject(path: &str) -> Vec<String> {
    let vague = ["test", "tests", "spec", "integration", "e2e"];
    let parts = source::terms(stem(path)).flat_map(source::parts);
    parts
        .filter(|part| !vague.contains(&part.as_str()))
        .collect()
}

fn idle_features(edits: &[Edit]) -> HashSet<&str> {
    fn empty_lists(manifest: &str) -> HashSet<&str> {
        let settings = manifest.lines().filter_map(|line| line.split_once('='));
        let empty = settings.filter(|(_, value)| value.trim().starts_with("[]"));
        empty.map(|(name, _)| name.trim()).collect()
    }
    let mut features = HashSet::new();
    for edit in edits.iter().filter(|edit| edit.name() == "Cargo.toml") {
        features.extend(&empty_lists(&edit.after) - &empty_lists(&edit.before));
    }
    for edit in edits {
        let text = match edit.name() {
            "Cargo.toml" => &edit.after,
            _ => code_in(&edit.path, &edit.after),
        };
        for quoted in text.split('"') {
            features.remove(quoted);
        }
    }
    features
}

impl<'a> Code<'a> {
    pub fn new(edits: &'a [Edit]) -> Self {
        Self {
            edits,
            difference: OnceCell::new(),
            idle_features: OnceCell::new(),
        }
    }

    pub fn has_changed(&self) -> bool {
        self.difference().is_any
    }

    /// Whether the functions that were there before changed in more than one line. Moving or adding
    /// one does not count, and a single line is as likely to be the bug that a test found.
    pub fn is_reworked(&self) -> bool {
        self.difference().rewritten_lines > 1
    }

    /// Whether a name is no longer in use, if only because it was changed.
    pub fn lacks(&self, term: &str) -> bool {
        is_telling(term) && self.difference().gone.contains(term)
    }

    /// Whether what a name stood for is gone.
    pub fn has_lost(&self, term: &str) -> bool {
        self.lacks(term) && !self.difference().renamed.contains(term)
    }

    /// Whether a test's string is a message, or a part of one, that the code no longer has.
    pub fn has_lost_text(&self, value: &Token) -> bool {
        let Token::Text(text) = value else {
            return false;
        };
        text.len() > 8
            && self
                .difference()
                .texts_gone
                .iter()
                .any(|it| it.contains(text))
    }

    /// Whether the code got shorter, and what was taken out of it has this name.
    pub fn has_shed(&self, term: &str) -> bool {
        self.difference().shed.contains(term)
    }

    /// The same for a word of a test's name.
    pub fn has_shed_topic_of(&self, test: &Case) -> bool {
        let shed = &self.difference().shed_parts;
        test.topic()
            .iter()
            .any(|it| it.len() > 3 && shed.contains(it))
    }

    /// Whether the changed lines have one of the words that a test lost, or two of those in its name.
    pub fn has_touched(&self, test: &Case, lost: &[&Token]) -> bool {
        let Difference {
            touched,
            touched_parts,
            ..
        } = self.difference();
        let topic = test.topic().into_iter();
        let mut shared = topic.filter(|it| it.len() > 3 && touched_parts.contains(it));
        let mut terms = lost.iter().flat_map(|it| it.terms());
        terms.any(|term| touched.contains(term)) || shared.nth(1).is_some()
    }

    /// Whether the edits add a Cargo feature that switches on nothing, and that no code asks for.
    pub fn has_idle_feature(&self, name: &str) -> bool {
        let features = self.idle_features.get_or_init(|| idle_features(self.edits));
        features.contains(name)
    }

    /// Whether the code may now accept what it refused.
    pub fn has_lost_refusal(&self) -> bool {
        self.difference().refusals < 0
    }

    pub fn has_gained_refusal(&self) -> bool {
        self.difference().refusals > 0
    }

    pub fn has_cut(&self, function: &str) -> bool {
        self.difference().cut.contains(function)
    }

    /// Whether the file that a test file is named after lost lines from within its functions, and
    /// all else stayed: that is behaviour taken out. A file such as `tests.rs` is about all the code.
    pub fn has_trimmed_subject_of(&self, test_path: &str) -> bool {
        let is_trimmed = |edit: &Edit| {
            let [before, after] = [&edit.before, &edit.after].map(|text| lines(&edit.path, text));
            let names = |lines: &[Line]| {
                lines
                    .iter()
                    .flat_map(|line| definitions(&line.tokens))
                    .count()
            };
            let words = |lines: &[Line]| lines.iter().flat_map(Line::words).count();
            after.len() < before.len()
                && words(&after) < words(&before)
                && names(&after) == names(&before)
        };
        if subject(test_path).is_empty() {
            return self.edits.iter().any(is_trimmed);
        }
        self.namesakes(test_path).any(is_trimmed)
    }

    /// Whether that file was deleted, and did not only move.
    pub fn has_lost_subject_of(&self, test_path: &str) -> bool {
        let has_code = |edit: &Edit, text: &str| !code_in(&edit.path, text).is_empty();
        self.namesakes(test_path)
            .any(|edit| has_code(edit, &edit.before))
            && !self
                .namesakes(test_path)
                .any(|edit| has_code(edit, &edit.after))
    }

    fn namesakes(&self, test_path: &str) -> impl Iterator<Item = &Edit> {
        let wanted = subject(test_path);
        self.edits
            .iter()
            .filter(move |edit| subject(&edit.path) == wanted)
    }

    fn difference(&self) -> &Difference {
        self.difference.get_or_init(|| Difference::of(self.edits))
    }
}
