//! The names, messages, branches and errors that the code under test gained or lost.

use std::collections::{HashMap, HashSet};

use super::functions::{Function, functions};
use super::role::code_in;
use super::source::{self, KEYWORDS, Language, Line, Token};
use super::{Edit, counts};

const REFUSING: &[&str] = &["raise", "throw", "panic", "assert", "bail", "Err", "Errorf"];

#[derive(Default)]
pub(super) struct Difference {
    /// More than comments and layout changed.
    pub is_any: bool,
    /// How many lines the functions that were there before lost, or gained if those are more.
    pub rewritten_lines: usize,
    /// The names, numbers and words of strings that a file no longer has, and that no other gained.
    /// Also the functions and classes that none of them defines any more. A function that was
    /// deprecated counts as gone.
    pub gone: HashSet<String>,
    /// Those of them that are functions which live on under another name.
    pub renamed: HashSet<String>,
    /// The strings that no file has any more.
    pub texts_gone: Vec<String>,
    /// The functions that lost a branch, and are shorter for it.
    pub cut: HashSet<String>,
    /// If the code as a whole got shorter, the names that it uses less often.
    pub shed: HashSet<String>,
    /// The words that those names are made of.
    pub shed_parts: HashSet<String>,
    /// The names in the lines that were added, changed or removed, and of the functions around them.
    pub touched: HashSet<String>,
    /// The words that the names in those lines are made of.
    pub touched_parts: HashSet<String>,
    /// In how many more places the code raises an error.
    pub refusals: isize,
}

pub(super) fn lines(path: &str, text: &str) -> Vec<Line> {
    let lines = Language::of(path).map(|language| source::lines(code_in(path, text), language));
    lines.unwrap_or_default()
}

pub(super) fn is_telling(term: &str) -> bool {
    term.len() > 2 && !KEYWORDS.contains(&term)
}

/// A long string, such as a docstring.
fn is_prose(token: &Token) -> bool {
    token.text().len() > 100
}

pub(super) fn definitions(tokens: &[Token]) -> impl Iterator<Item = &str> {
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

impl Difference {
    pub fn of(edits: &[Edit]) -> Self {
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
                let code = tokens(side).filter(|token| !is_prose(token));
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
        let warnings = texts[1]
            .difference(&texts[0])
            .filter(|it| !it.contains('\n'));
        let deprecated = warnings
            .filter_map(|it| Some(it.split_once(" is deprecated")?.0))
            .filter(|it| !it.contains(' '));
        difference.gone.extend(
            deprecated
                .filter_map(|it| source::terms(it).last())
                .map(String::from),
        );
        // A message that was only reworded is not gone.
        if texts[1].len() < texts[0].len() {
            difference.texts_gone = texts[0]
                .difference(&texts[1])
                .map(|it| (*it).clone())
                .collect();
        }
        difference.note_touched(&files, &all_functions);
        difference.compare(&all_functions[0], &all_functions[1]);
        difference.note_shed(&growth);
        difference.refusals = REFUSING.iter().filter_map(|word| growth.get(word)).sum();
        difference
    }

    /// A line that only moved is not touched. Nor is one in a new function: no earlier test ran it.
    fn note_touched<'a>(
        &mut self,
        files: &'a [(Language, [Vec<Line>; 2])],
        [old, new]: &[Vec<Function<'a>>; 2],
    ) {
        type Counts<'a> = HashMap<&'a Vec<Token>, usize>;
        let [before, after] = [0, 1].map(|side| {
            let lines = files.iter().flat_map(|(_, sides)| &sides[side]);
            counts(lines.map(|line| &line.tokens))
        });
        let known: HashSet<_> = old.iter().map(|it| it.name).collect();
        let fresh = new.iter().filter(|it| !known.contains(it.name));
        let fresh: HashSet<_> = fresh
            .flat_map(Function::lines)
            .map(|it| &it.tokens)
            .collect();
        let lines = before.keys().chain(after.keys()).copied();
        let changed =
            lines.filter(|line| before.get(line) != after.get(line) && !fresh.contains(line));
        let words = changed.flatten().filter(|it| !is_prose(it));
        let terms = words.flat_map(Token::terms).filter(|it| is_telling(it));
        self.touched = terms.map(String::from).collect();
        self.touched_parts = self
            .touched
            .iter()
            .flat_map(|it| source::parts(it))
            .collect();
        let kept: HashSet<_> = new.iter().map(Function::nameless).collect();
        let rewritten = old.iter().filter(|it| !kept.contains(&it.nameless()));
        let rewritten: HashSet<_> = rewritten.map(|it| it.name).collect();
        let changed_in = |functions: &[Function<'a>], more: &Counts<'a>, fewer: &Counts<'a>| {
            let functions = functions.iter().filter(|it| rewritten.contains(it.name));
            let lines = functions
                .flat_map(Function::statements)
                .map(|it| &it.tokens);
            let changed = lines.filter(|line| more.get(line) > fewer.get(line));
            changed.collect::<HashSet<_>>().len()
        };
        self.rewritten_lines =
            changed_in(old, &before, &after).max(changed_in(new, &after, &before));
        self.touched.extend(rewritten.into_iter().map(String::from));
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
