//! Small helpers for the words that people and agents read.

use sha2::{Digest, Sha256};

/// `1 file`, `3 files`: for nouns whose plural adds an s.
pub fn count(number: usize, noun: &str) -> String {
    let plural = if number == 1 { "" } else { "s" };
    format!("{number} {noun}{plural}")
}

/// At most `limit` characters, ending in an ellipsis where text was cut.
pub fn clip(text: &str, limit: usize) -> String {
    if text.chars().nth(limit).is_none() {
        return text.to_owned();
    }
    let kept = text.chars().take(limit.saturating_sub(1));
    kept.chain(['…']).collect()
}

/// Someone else's text, made safe for a terminal: no escape sequences and no reordering marks.
pub fn printable(text: &str) -> String {
    let acts =
        |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let shown = |c| {
        if acts(c) && !matches!(c, '\n' | '\t') {
            '\u{fffd}'
        } else {
            c
        }
    };
    text.replace("\r\n", "\n").chars().map(shown).collect()
}

/// The candidate that `typed` is most likely a misspelling of.
pub fn closest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    let scored = candidates
        .into_iter()
        .map(|name| (strsim::jaro_winkler(&typed, &name.to_lowercase()), name));
    let best = scored.max_by(|a, b| a.0.total_cmp(&b.0));
    best.filter(|(score, _)| *score > 0.8).map(|(_, name)| name)
}

/// Whether `word`, in any letter case, is one of the space-separated, lower-case `words`.
pub(crate) fn is_among(word: &str, words: &str) -> bool {
    let (word, words) = (word.as_bytes(), words.as_bytes());
    let Some(initial) = word.first() else {
        return false;
    };
    // This runs for most words of a text, so the list is searched and not split.
    memchr::memchr_iter(initial.to_ascii_lowercase(), words).any(|at| {
        let end = at + word.len();
        (at == 0 || words[at - 1] == b' ')
            && words.get(end).is_none_or(|&next| next == b' ')
            && words
                .get(at..end)
                .is_some_and(|known| known.eq_ignore_ascii_case(word))
            && !word.contains(&b' ')
    })
}

/// A number by which to know some text again. It is the same in every build, so it may be stored.
pub(crate) fn stable_hash(text: impl AsRef<[u8]>) -> u64 {
    let digest = Sha256::digest(text);
    let start = digest[..8].iter();
    start.fold(0, |hash, &byte| hash << 8 | u64::from(byte))
}

/// The line, from 1, that holds the byte at `offset`.
pub fn line_of(text: &str, offset: usize) -> usize {
    1 + text
        .bytes()
        .take(offset)
        .filter(|&byte| byte == b'\n')
        .count()
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_hash_is_the_start_of_sha_256() {
        assert_eq!(super::stable_hash("abc"), 0xba78_16bf_8f01_cfea);
    }
}
