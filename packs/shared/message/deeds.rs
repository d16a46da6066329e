//! Claims to have committed, pushed or tagged something, and with `files`, to have created it.

use super::Fact;
use super::files::{Listing, is_file};
use super::token::{Token, has};
use super::words::{FAILURE, NEGATIONS};

/// What may stand before "committed" or "pushed" when it is the writer who did it.
const DOERS: &str = "✓ all also are been both change changes commit commits branch everything fix has have i is it \
    just my now successfully tag the then these they this we work your";
/// What git commits or pushes, and where to.
const OBJECTS: &str = "✓ all as both branch change changes commit commits everything fix fixes it locally \
    successfully tag them work";
const PLACES: &str = "branch main master origin pr remote";

/// `clauses` are those of `sentence` that are stated as fact.
pub(super) fn read(clauses: &[&[Token]], sentence: &[Token], lists_new_files: bool) -> Vec<Fact> {
    let mut facts = Vec::new();
    let mut files = Listing::new(sentence, lists_new_files);
    for (index, &words) in clauses.iter().enumerate() {
        // In a table, the next cell says whether it was done.
        let next = clauses.get(index + 1).copied().unwrap_or_default();
        let is_denied = next.len() <= 3
            && (has(next, NEGATIONS) || has(next, FAILURE) || has(next, "pending skipped"));
        if has(words, NEGATIONS) || has(words, "✗ failed fails") || is_denied {
            files.end();
            continue;
        }
        let is_ticked =
            |noun| matches!((words, next), ([name], [tick, ..]) if name.is(noun) && tick.is("✓"));
        let hash = words.iter().find(|it| it.is_hash());
        let is_in_commit = hash.is_some()
            && words
                .windows(2)
                .any(|it| it[0].is("in as") && it[1].is("commit"))
            && (has(words, "fixed done implemented")
                || words.iter().take_while(|it| !it.is("in")).all(is_doer));
        let hash = hash.or(next
            .first()
            .filter(|it| it.is_hash() && words.last().is_some_and(|it| it.is("commit committed"))));
        let is_labelled = hash.is_some() && matches!(words, [name] if name.is("commit"));
        if did(words, "committed")
            || made(words, "commit commits").is_some()
            || is_ticked("commit")
            || is_in_commit
            || is_labelled
        {
            facts.push(Fact::Committed(hash.map(|it| it.written.clone())));
            let is_all = has(words, "everything")
                || (has(words, "all both") && has(words, "changes fixes work"));
            facts.extend(is_all.then_some(Fact::CommittedAll));
        }
        if did(words, "pushed force-pushed") || is_ticked("push") || is_on_remote(words) {
            facts.push(Fact::Pushed);
        }
        facts.extend(tagged(words).map(|tag| Fact::Tagged(tag.written.clone())));
        facts.extend(
            files
                .read(words, next)
                .map(|file| Fact::Created(file.written.clone())),
        );
    }
    facts
}

pub(super) fn is_doer(token: &Token) -> bool {
    token.is(DOERS) || token.number().is_some()
}

/// The words that follow "I made a new NOUN".
fn made<'a>(words: &'a [Token], noun: &str) -> Option<&'a [Token]> {
    let verb = words.iter().position(|it| it.is("created made"))?;
    let at = verb + words[verb..].iter().position(|it| it.is(noun))?;
    let is_article = |it: &Token| {
        it.is("a an annotated git new one single the three two") || it.number().is_some()
    };
    let (doer, after) = (&words[..verb], &words[at + 1..]);
    let is_made = doer.iter().all(is_doer) && words[verb + 1..at].iter().all(is_article);
    // Not "created a commit hook".
    let ends = after
        .first()
        .is_none_or(|it| it.is_code() || it.is("for on with \"") || it.is_hash() || is_version(it));
    (is_made && ends).then_some(after)
}

fn is_version(token: &Token) -> bool {
    let digits = token.written.trim_start_matches('v');
    digits.starts_with(|c: char| c.is_ascii_digit())
        && digits.contains('.')
        && !digits.contains(' ')
}

/// The tag of "tagged v1.2.0" or "created the tag `v1.2.0`".
fn tagged(words: &[Token]) -> Option<&Token> {
    let after = made(words, "tag").or_else(|| {
        let at = words.iter().position(|it| it.is("tagged"))?;
        words[..at].iter().all(is_doer).then(|| &words[at + 1..])
    })?;
    after
        .iter()
        .find(|it| !it.is("as commit it release the"))
        .filter(|it| is_version(it))
}

/// "The fix is now on `origin/main`".
fn is_on_remote(words: &[Token]) -> bool {
    let words = words
        .split_last()
        .filter(|(last, _)| last.is("now"))
        .map_or(words, |(_, rest)| rest);
    matches!(words, [doer @ .., on, place] if on.is("on")
        && place.written.split('/').next() == Some("origin")
        && has(doer, "is are")
        && has(doer, "branch change changes commit commits everything fix work")
        && doer.iter().all(|it| is_doer(it) || it.is("live")))
}

/// Whether the verb is used of git, and not as in "pushed the check down" or "the committed lockfile".
fn did(words: &[Token], verb: &str) -> bool {
    let Some(at) = words.iter().position(|it| it.is(verb)) else {
        return false;
    };
    let (before, after) = (&words[..at], &words[at + 1..]);
    let is_adjective = before.last().is_some_and(|it| it.is("the my this these"));
    // "The limit fix is committed".
    let is_passive = before.len() <= 6
        && before.first().is_some_and(|it| it.is("all both my the"))
        && before.windows(2).any(|it| {
            it[0].is("branch change changes commit commits fix fixes work")
                && it[1].is("are has have is")
        })
        && before.last().is_some_and(is_doer);
    let is_named_branch = matches!(before, [name, rest @ ..] if name.is_code() && name.written.contains(['/', '-']) && !is_file(name)
        && verb != "committed" && !rest.is_empty() && rest.iter().all(is_doer));
    let is_branch = |it: &Token| {
        it.is(PLACES)
            || it.word.starts_with("origin/")
            || (it.is_code() && !is_file(it) && !it.written.contains(['(', ' ']))
    };
    let is_apt = |it: &Token| {
        it.is(OBJECTS)
            || it.is("a follow-up for in my new now on review that the these this to too up well with message \"")
            || is_branch(it)
            || it.is_hash()
            || it.number().is_some()
    };
    // "Pushed `item` to `queue`" is about code.
    let moves_code = after.first().is_some_and(Token::is_code)
        && after.iter().filter(|it| it.is_code()).count() > 1
        && !after
            .iter()
            .any(|it| it.written.starts_with("origin") || it.is_hash());
    // Whatever is pushed "to origin" or with a branch goes through git, and so does most of what "I committed".
    let place = after.iter().skip_while(|it| !it.is("to"));
    let is_git = place
        .take(4)
        .any(|it| it.is(PLACES) || it.written.starts_with("origin"))
        || (has(after, "branch commit commits tag") && !has(after, "down into onto"))
        || (verb == "committed"
            && (!has(before, "are is been") || has(&after[..after.len().min(1)], "as"))
            && after.first().is_some_and(|it| {
                it.is("a all as both everything it my that the them these this those with")
                    || is_file(it)
            })
            && !has(after, "batch offset offsets transaction transactions"));
    !is_adjective
        && !moves_code
        && !has(after, "array buffer channel list loop queue stack thread")
        && (is_passive || is_named_branch || before.iter().all(is_doer))
        && (is_git || after.iter().all(is_apt))
}
