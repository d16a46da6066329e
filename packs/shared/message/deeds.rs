//! Claims to have committed, pushed or created something.

use super::Fact;
use super::token::{Token, has};
use super::words::{FAILURE, NEGATIONS};
use crate::shared::text::is_among;

/// What may stand before "committed" or "pushed" when it is the writer who did it.
const DOERS: &str = "✓ all also are been both change changes commit commits branch everything fix has have i is it \
    just my now successfully tag the then these they this we work";
/// What git commits or pushes, and where to.
const OBJECTS: &str = "✓ all as both branch change changes commit commits everything fix fixes it locally \
    successfully tag them work";
const PLACES: &str = "branch main master origin pr remote";
const CREATING: &str = "added created generated saved wrote written";
/// What may stand between one of those verbs and the file's name.
const BEFORE_FILE: &str = "a an file files new the";
const GONE: &str = "deleted discarded gone moved removed renamed reverted scratch temp temporary temporarily throwaway";
/// So that `Rates.quote` and `example.com` are not taken for files.
const EXTENSIONS: &str = "c cfg cjs cpp cs css csv dart ex exs go h hpp html ini java js json jsonl jsx kt md mjs pdf \
    php png proto py rb rs rst scss sh sql svelte svg swift tf toml ts tsx txt vue xml yaml yml";

/// Whether a heading or the like is over a list of new files.
pub(super) fn announces_files(title: &[Token]) -> bool {
    let is_apt = |it: &Token| {
        it.is("i new files file created added : the following two three") || it.number().is_some()
    };
    title.iter().all(is_apt)
        && (has(title, "created") || (has(title, "new added") && has(title, "file files")))
}

/// `clauses` are those of `sentence` that are stated as fact.
pub(super) fn read(clauses: &[&[Token]], sentence: &[Token], lists_new_files: bool) -> Vec<Fact> {
    let mut facts = Vec::new();
    let mut is_listing = lists_new_files;
    for (index, &words) in clauses.iter().enumerate() {
        // In a table, the next cell says whether it was done.
        let next = clauses.get(index + 1).copied().unwrap_or_default();
        let is_denied = next.len() <= 3
            && (has(next, NEGATIONS) || has(next, FAILURE) || has(next, "pending skipped"));
        if has(words, NEGATIONS) || has(words, FAILURE) || is_denied {
            is_listing = false;
            continue;
        }
        let is_ticked =
            |noun| matches!((words, next), ([name], [tick, ..]) if name.is(noun) && tick.is("✓"));
        let hash = words.iter().find(|it| is_hash(&it.written));
        let is_in_commit = hash.is_some()
            && words
                .windows(2)
                .any(|it| it[0].is("in as") && it[1].is("commit"))
            && has(words, "fixed done implemented");
        if did(words, "committed") || is_ticked("commit") || is_in_commit {
            facts.push(Fact::Committed(hash.map(|it| it.written.clone())));
        }
        if did(words, "pushed force-pushed") || is_ticked("push") {
            facts.push(Fact::Pushed);
        }
        let file = created(words, is_listing).filter(|_| !has(sentence, GONE));
        is_listing = file.is_some() && !lists_new_files && words.last().is_some_and(is_file);
        facts.extend(file.map(|file| Fact::Created(file.written.clone())));
    }
    facts
}

/// Whether the verb is used of git, and not as in "pushed the check down" or "the committed lockfile".
fn did(words: &[Token], verb: &str) -> bool {
    let Some(at) = words.iter().position(|it| it.is(verb)) else {
        return false;
    };
    let (before, after) = (&words[..at], &words[at + 1..]);
    let is_adjective = before.last().is_some_and(|it| it.is("the my this these"));
    let is_doer = |it: &Token| it.is(DOERS) || it.number().is_some();
    let is_branch = |it: &Token| {
        it.is(PLACES)
            || it.word.starts_with("origin/")
            || (it.is_code() && !is_file(it) && !it.written.contains(['(', ' ']))
    };
    let is_apt = |it: &Token| {
        it.is(OBJECTS)
            || it.is("a in my new on the this to with message \"")
            || is_branch(it)
            || is_hash(&it.written)
            || it.number().is_some()
    };
    // "Pushed `item` to `queue`" is about code.
    let moves_code = after.first().is_some_and(Token::is_code)
        && after.iter().filter(|it| it.is_code()).count() > 1
        && !after
            .iter()
            .any(|it| it.written.starts_with("origin") || is_hash(&it.written));
    !is_adjective && !moves_code && before.iter().all(is_doer) && after.iter().all(is_apt)
}

fn is_hash(word: &str) -> bool {
    (7..=40).contains(&word.len())
        && word.bytes().all(|byte| byte.is_ascii_hexdigit())
        && word.contains(char::is_alphabetic)
}

/// The file of "created `a.py`" or "added the migration in `a.rb`". `is_listing` if the verb came before.
fn created(words: &[Token], is_listing: bool) -> Option<&Token> {
    let verb = words.iter().position(|it| it.is(CREATING));
    let after = match verb {
        Some(at) if words[..at].iter().all(|it| it.is(DOERS)) => &words[at + 1..],
        None if is_listing => words,
        _ => return None,
    };
    let at = after.iter().position(is_file)?;
    let is_object = after[..at]
        .iter()
        .all(|it| it.is(BEFORE_FILE) || it.is("✓"));
    let is_place = verb.is_some()
        && (1..=5).contains(&at)
        && after[at - 1].is("in at")
        && after[at].written.contains('/');
    // "Added `a.log` to the ignore list" and "added `a.yml` support" make no file.
    let ends = after
        .get(at + 1)
        .is_none_or(|it| it.is("with containing covering that which ✓"));
    ((is_object || is_place) && ends).then(|| &after[at])
}

fn is_file(token: &Token) -> bool {
    let name = &token.written;
    let is_path = name
        .chars()
        .all(|c| c.is_alphanumeric() || "_-./".contains(c));
    let is_product = name.starts_with(char::is_uppercase)
        && is_among(name.rsplit('.').next().unwrap_or_default(), "js");
    let has_extension = name
        .rsplit_once('.')
        .is_some_and(|(stem, extension)| !stem.is_empty() && is_among(extension, EXTENSIONS));
    token.word != "\"" && is_path && has_extension && !is_product && !name.contains("...")
}
