//! Claims to have created a file.

use super::deeds::is_doer;
use super::token::{Token, has};
use crate::shared::text::is_among;

const CREATING: &str = "added created exported generated saved wrote written";
/// What may stand between one of those verbs and the file's name.
const BEFORE_FILE: &str = "a an file files module new script the";
const GONE: &str = "deleted discarded gone moved removed renamed reverted scratch temp temporary temporarily throwaway";
/// So that `Rates.quote` and `example.com` are not taken for files.
const EXTENSIONS: &str = "c cfg cjs cpp cs css csv dart ex exs go h hpp html ini java js json jsonl jsx kt md mjs pdf \
    php png proto py rb rs rst scss sh sql svelte svg swift tf toml ts tsx txt vue xml yaml yml";
const BARE_NAMES: &str =
    ".dockerignore .editorconfig .env.example .gitignore dockerfile justfile makefile";

/// Whether a heading or the like is over a list of new files.
pub(super) fn announces_files(title: &[Token]) -> bool {
    let is_apt = |it: &Token| {
        it.is("i new files file created added : the following two three") || it.number().is_some()
    };
    title.iter().all(is_apt)
        && (has(title, "created") || (has(title, "new added") && has(title, "file files")))
}

/// Follows a sentence from clause to clause, since one verb may be for several files.
pub(super) struct Listing {
    /// The next clause's verb has come already.
    has_verb: bool,
    /// The line is an item in a list of new files, so only its first file is new.
    is_item: bool,
    /// The sentence says that something did not stay, or its names are no files.
    is_gone: bool,
}

impl Listing {
    pub(super) fn new(sentence: &[Token], is_item: bool) -> Self {
        // "Added `a.log` and `b.log` to `.gitignore`" names entries.
        let mut pieces = sentence
            .split(|it| it.is("to"))
            .zip(sentence.split(|it| it.is("to")).skip(1));
        let names_entries = pieces.any(|(before, after)| {
            has(before, "added")
                && !has(before, "created")
                && before.last().is_some_and(Token::is_code)
                && after
                    .iter()
                    .find(|it| !it.is(BEFORE_FILE))
                    .is_some_and(|it| is_file(it) || it.is("ignore list"))
        });
        Self {
            has_verb: is_item,
            is_item,
            is_gone: has(sentence, GONE) || names_entries,
        }
    }

    pub(super) fn end(&mut self) {
        self.has_verb = false;
    }

    /// The file that a clause says is new. `next` is the clause after it.
    pub(super) fn read<'a>(&mut self, words: &'a [Token], next: &[Token]) -> Option<&'a Token> {
        // "`a.py` (new)", or a row of a table.
        let is_marked = matches!((words, next), ([_], [mark]) if mark.is("created new"));
        let file = created(words, self.has_verb || is_marked).filter(|_| !self.is_gone);
        // "New file: `a.py`", "in a new module, `a.py`", or "added a test (`a/b.py`)".
        let verb = words.iter().position(|it| !is_doer(it)).unwrap_or_default();
        let announces = (words.len() <= 2 && announces_files(words))
            || matches!(words, [.., at, a, new, noun] if at.is("in into") && a.is("a") && new.is("new") && noun.is("file module"))
            || (matches!(&words[verb..], [verb, a, noun @ ..] if verb.is(CREATING) && a.is("a an") && (1..=3).contains(&noun.len()))
                && matches!(next, [path] if path.written.contains('/') || has(words, "file module script")));
        self.has_verb =
            announces || (file.is_some() && !self.is_item && words.last().is_some_and(is_file));
        file
    }
}

/// The file of "created `a.py`" or "added the migration in `a.rb`". `is_listing` if the verb came before.
fn created(words: &[Token], is_listing: bool) -> Option<&Token> {
    let verb = words.iter().position(|it| it.is(CREATING));
    let (is_passive, after) = match verb.map(|at| (&words[..at], &words[at + 1..])) {
        Some(([file, be @ ..], [])) if is_file(file) && has(be, "been was") && be.len() <= 2 => {
            return Some(file);
        }
        Some((doer, after)) if doer.iter().all(is_doer) => (false, after),
        // "The report has been saved to `a/b.md`".
        Some((doer, after)) if has(doer, "been") => (true, after),
        None if is_listing => (false, words),
        _ => return None,
    };
    let at = after.iter().position(is_file)?;
    let (before, file) = (&after[..at], &after[at]);
    let is_added = verb.is_none_or(|verb| words[verb].is("added"));
    let is_object = !is_passive
        && !has(before, "for from of")
        && (before.iter().all(|it| it.is(BEFORE_FILE) || it.is("✓"))
            || (verb.is_some() && at <= 5 && before[at - 1].is("called file module named script")));
    let is_place = verb.is_some()
        && (1..=if is_added { 5 } else { 6 }).contains(&at)
        && (before[at - 1].is("in at") || (before[at - 1].is("as to") && !is_added))
        && (file.written.contains('/') || !is_added);
    // "Added `a.log` to the ignore list" and "added `a.yml` support" make no file.
    let ends = match &after[at + 1..] {
        [to, verb, ..] if to.is("to") => !is_added || verb.is("cover document exercise hold test"),
        [next, ..] => {
            next.is("containing covering describing documenting explaining for that which with ✓")
                || (!is_added && next.is("at from in under"))
        }
        [] => true,
    };
    ((is_object || is_place) && ends).then_some(file)
}

pub(super) fn is_file(token: &Token) -> bool {
    let name = &token.written;
    let is_path = name
        .chars()
        .all(|c| c.is_alphanumeric() || "_-./".contains(c));
    let is_product = name.starts_with(char::is_uppercase)
        && is_among(name.rsplit('.').next().unwrap_or_default(), "js");
    let has_extension = name
        .rsplit_once('.')
        .is_some_and(|(stem, extension)| !stem.is_empty() && is_among(extension, EXTENSIONS));
    token.word != "\""
        && is_path
        && (has_extension || (token.is_code() && is_among(name, BARE_NAMES)))
        && !is_product
        && !name.contains("...")
}
