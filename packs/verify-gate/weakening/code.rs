//! What became of the code under test. It is read only once a test is found to have lost something.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

use super::cases::Case;
use super::functions::{Function, functions};
use super::role::{code_in, stem};
use super::source::{self, KEYWORDS, Language, Line, Token};
use super::{Edit, counts};

const REFUSING: &[&str] = &["raise", "throw", "panic", "assert", "bail", "Err", "Errorf"];

pub(super) struct Code<'a> {
    edits: &'a [Edit],
    difference: OnceCell<Difference>,
    idle_features: OnceCell<HashSet<&'a str>>,
}

#[derive(Default)]
struct Difference {
    /// More than comments and layout changed.
    is_any: bool,
    /// The names, numbers and words of strings that a file no longer has, and that no other gained.
    /// Also the functions and classes that none of them defines any more. A function that was
    /// deprecated counts as gone.
    gone: HashSet<String>,
    /// Those of them that are functions which live on under another name.
    renamed: HashSet<String>,
    /// The strings that no file has any more.
    texts_gone: Vec<String>,
    /// The functions that lost a branch, and are shorter for it.
    cut: HashSet<String>,
    /// If the code as a whole got shorter, the names that it uses less often.
    shed: HashSet<String>,
    /// The words that those names are made of.
    shed_parts: HashSet<String>,
    /// In how many more places the code raises an error.
    refusals: isize,
}

fn lines(path: &str, text: &str) -> Vec<Line> {
    let lines = Language::of(path).map(|language| source::lines(code_in(path, text), language));
    lines.unwrap_or_default()
}

/// What a test file is named after, if its name says.
fn subject(path: &str) -> Vec<String> {
    let vague = ["test", "tests", "spec", "integration", "e2e"];
    let parts = source::terms(stem(path)).flat_map(source::parts);
    parts
        .filter(|part| !vague.contains(&part.as_str()))
        .collect()
}

fn is_telling(term: &str) -> bool {
    term.len() > 2 && !KEYWORDS.contains(&term)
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

impl Difference {
    fn of(edits: &[Edit]) -> Self {
        let read = |edit: &Edit| {
            let sides = [&edit.before, &edit.after].map(|text| lines(&edit.path, text));
            Some((Language::of(&edit.path)?, sides))
        };
        let files: Vec<_> = edits.iter().filter_map(read).collect();
        let mut difference = Self::default();
        let mut arrived = HashSet::new();
        let mut defined = [HashSet::new(), HashSet::new()];
        let mut texts = [HashSet::new(), HashSet::new()];
        let mut growth: HashMap<&str, isize> = HashMap::new();
        let mut all_functions = [Vec::new(), Vec::new()];
        for (language, sides) in &files {
            let tokens = |side: usize| sides[side].iter().flat_map(|line| &line.tokens);
            difference.is_any |= tokens(0).ne(tokens(1));
            for (side, lines) in sides.iter().enumerate() {
                defined[side].extend(lines.iter().flat_map(|line| definitions(&line.tokens)));
                all_functions[side].extend(functions(lines, *language));
                texts[side].extend(tokens(side).filter_map(|token| match token {
                    Token::Text(text) => Some(text),
                    _ => None,
                }));
            }
            for (side, step) in [(0, -1), (1, 1)] {
                // A long string is prose, such as a docstring.
                let code = tokens(side).filter(|token| token.text().len() <= 100);
                for term in code.flat_map(Token::terms) {
                    *growth.entry(term).or_default() += step;
                }
            }
            let [before, after] = [0, 1].map(|side| counts(tokens(side).flat_map(Token::terms)));
            let gone = before.keys().filter(|term| !after.contains_key(*term));
            difference.gone.extend(gone.map(|term| (*term).to_owned()));
            arrived.extend(
                after
                    .keys()
                    .filter(|term| !before.contains_key(*term))
                    .copied(),
            );
        }
        difference
            .gone
            .retain(|term| !arrived.contains(term.as_str()));
        let undefined = defined[0].difference(&defined[1]);
        difference
            .gone
            .extend(undefined.map(|name| (*name).to_owned()));
        // A message that was only reworded is not gone.
        if texts[1].len() < texts[0].len() {
            difference.texts_gone = texts[0]
                .difference(&texts[1])
                .map(|it| (*it).clone())
                .collect();
        }
        difference.compare(&all_functions[0], &all_functions[1]);
        difference.note_shed(&growth);
        difference.refusals = REFUSING.iter().filter_map(|word| growth.get(word)).sum();
        difference
    }

    /// `growth` is how many more times the code has each term.
    fn note_shed(&mut self, growth: &HashMap<&str, isize>) {
        if growth.values().sum::<isize>() >= 0 {
            return;
        }
        let fewer = growth
            .iter()
            .filter(|(_, by)| **by < 0)
            .map(|(term, _)| *term);
        let shed = fewer.filter(|term| is_telling(term) && !self.renamed.contains(*term));
        self.shed = shed.map(String::from).collect();
        self.shed_parts = self.shed.iter().flat_map(|it| source::parts(it)).collect();
    }

    fn compare<'a>(&mut self, before: &[Function<'a>], after: &[Function<'a>]) {
        let sizes = |functions: &[Function<'a>]| {
            let mut sizes: HashMap<&str, (usize, usize)> = HashMap::new();
            for function in functions {
                let (sum, size) = (sizes.entry(function.name).or_default(), function.size());
                *sum = (sum.0 + size.0, sum.1 + size.1);
            }
            sizes
        };
        let (old, new) = (sizes(before), sizes(after));
        let fresh: Vec<_> = after
            .iter()
            .filter(|it| !old.contains_key(it.name))
            .collect();
        let bodies: HashSet<_> = fresh.iter().map(|it| it.nameless()).collect();
        let renamed = before
            .iter()
            .filter(|it| !new.contains_key(it.name) && bodies.contains(&it.nameless()));
        self.renamed = renamed.map(|it| it.name.to_owned()).collect();
        let deprecated = |functions: &[Function<'a>]| -> HashSet<_> {
            functions
                .iter()
                .filter(|it| it.is_deprecated())
                .map(|it| it.name)
                .collect()
        };
        let (were, are) = (deprecated(before), deprecated(after));
        self.gone
            .extend(are.difference(&were).map(|name| (*name).to_owned()));
        // A branch may only have moved into a new function.
        let moved: usize = fresh.iter().map(|it| it.size().0).sum();
        let cut = old.iter().filter(|(name, was)| {
            new.get(*name)
                .is_some_and(|is| is.0 + moved < was.0 && is.1 < was.1)
        });
        self.cut = cut.map(|(name, _)| (*name).to_owned()).collect();
    }
}
