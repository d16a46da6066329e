//! What became of the code under test. It is read only once a test is found to have lost something.

use std::cell::OnceCell;
use std::collections::HashSet;

use super::role::{code_in, stem};
use super::source::{self, KEYWORDS, Language, Line, Token};
use super::{Edit, counts};

pub(super) struct Code<'a> {
    edits: &'a [Edit],
    difference: OnceCell<Difference>,
}

#[derive(Default)]
struct Difference {
    /// More than comments and layout changed.
    is_any: bool,
    /// The names, numbers and words of strings that a file no longer has, and that no other gained.
    /// Also the functions and classes that none of them defines any more.
    gone: HashSet<String>,
}

fn lines(path: &str, text: &str) -> Vec<Line> {
    let lines = Language::of(path).map(|language| source::lines(code_in(path, text), language));
    lines.unwrap_or_default()
}

fn tokens(path: &str, text: &str) -> Vec<Token> {
    lines(path, text)
        .into_iter()
        .flat_map(|line| line.tokens)
        .collect()
}

fn definitions(tokens: &[Token]) -> impl Iterator<Item = &str> {
    let defines = |pair: &&[Token]| {
        matches!(
            pair[0].word(),
            Some("def" | "func" | "fn" | "function" | "fun" | "class")
        )
    };
    tokens
        .windows(2)
        .filter(defines)
        .filter_map(|pair| pair[1].word())
}

impl<'a> Code<'a> {
    pub fn new(edits: &'a [Edit]) -> Self {
        Self {
            edits,
            difference: OnceCell::new(),
        }
    }

    pub fn has_changed(&self) -> bool {
        self.difference().is_any
    }

    pub fn has_lost(&self, term: &str) -> bool {
        term.len() > 2 && !KEYWORDS.contains(&term) && self.difference().gone.contains(term)
    }

    /// Whether the file that a test file is named after lost lines from within its functions, and
    /// all else stayed: that is behaviour taken out.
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
        let subject = |path: &str| -> Vec<String> {
            let parts = source::terms(stem(path)).flat_map(source::parts);
            parts
                .filter(|part| !["test", "tests", "spec"].contains(&part.as_str()))
                .collect()
        };
        let wanted = subject(test_path);
        self.edits
            .iter()
            .filter(move |edit| subject(&edit.path) == wanted)
    }

    fn difference(&self) -> &Difference {
        self.difference.get_or_init(|| {
            let mut difference = Difference::default();
            let [mut arrived, mut undefined, mut defined] = [(); 3].map(|()| HashSet::new());
            for edit in self.edits {
                let [before, after] =
                    [&edit.before, &edit.after].map(|text| tokens(&edit.path, text));
                difference.is_any |= before != after;
                undefined.extend(definitions(&before).map(String::from));
                defined.extend(definitions(&after).map(String::from));
                let [before, after] =
                    [&before, &after].map(|tokens| counts(tokens.iter().flat_map(Token::terms)));
                let gone = before.keys().filter(|term| !after.contains_key(*term));
                difference.gone.extend(gone.map(|term| (*term).to_owned()));
                for term in after.keys().filter(|term| !before.contains_key(*term)) {
                    arrived.insert((*term).to_owned());
                }
            }
            difference.gone.retain(|term| !arrived.contains(term));
            difference
                .gone
                .extend(undefined.difference(&defined).cloned());
            difference
        })
    }
}
