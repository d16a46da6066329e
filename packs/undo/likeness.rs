//! Whether one text still holds the work that was in another.

use std::collections::{HashMap, HashSet};

/// Fewer words than this, added to a committed file, may be replaced as an ordinary edit.
const A_PASSAGE: usize = 8;

type Words<'a> = HashMap<&'a [u8], usize>;

fn words(text: &[u8]) -> Words<'_> {
    let mut counts = Words::new();
    let words = text.split(|byte| byte.is_ascii() && !byte.is_ascii_alphanumeric());
    for word in words.filter(|word| !word.is_empty()) {
        *counts.entry(word).or_default() += 1;
    }
    counts
}

fn less<'a>(words: &Words<'a>, others: &Words) -> Words<'a> {
    let left = |(word, count): (&&'a [u8], &usize)| {
        (
            *word,
            count.saturating_sub(others.get(*word).copied().unwrap_or(0)),
        )
    };
    words.iter().map(left).collect()
}

fn total(words: &Words) -> usize {
    words.values().sum()
}

/// Whether going from `before` to `after` destroys the work that `before` adds to `committed`,
/// rather than editing it.
pub(super) fn destroys(committed: &[u8], before: &[u8], after: &[u8]) -> bool {
    if before.contains(&0) {
        // A database or an archive changes all over in ordinary use.
        return after.len() < before.len() / 2;
    }
    let [committed, before, after] = [committed, before, after].map(words);
    let work = less(&before, &committed);
    let (size, gone) = (total(&work), total(&less(&work, &less(&after, &committed))));
    let adds_nothing = total(&less(&less(&after, &before), &committed)) == 0;
    let is_replaced = total(&less(&before, &after)) * 2 > total(&before);
    gone > 0
        && ((adds_nothing && gone * 2 >= size)
            || (is_replaced && gone * 2 > size)
            || (size >= A_PASSAGE && gone * 4 > size * 3))
}

/// The lines of a text that say something, without their indentation.
pub(super) fn lines(text: &[u8]) -> HashSet<&[u8]> {
    let lines = text.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii);
    let says_something = |line: &&[u8]| {
        line.iter()
            .any(|it| it.is_ascii_alphanumeric() || !it.is_ascii())
    };
    lines.filter(says_something).collect()
}

#[cfg(test)]
mod tests {
    use super::destroys;

    fn judged((committed, before, after): (&str, &str, &str)) -> bool {
        destroys(committed.as_bytes(), before.as_bytes(), after.as_bytes())
    }

    #[test]
    fn an_edit_is_no_loss() {
        for case in [
            ("", "RATE = 3\n", "RATE = 30\n"),
            ("", "a b c\n", "  c\r\nb a\r\n"),
            ("A = 1\nB = 1\n", "A = 1\nB = 2\n", "A = 1\nB = 3\n"),
            ("one two three\n", "one\n", "one two three\n"),
            ("", "rows\0rows", "more\0data!"),
        ] {
            assert!(!judged(case), "{case:?}");
        }
    }

    #[test]
    fn emptying_reverting_or_replacing_is() {
        let code = "a b c d e f g h i j k l m n o p\n";
        let with_work = format!("{code}q r s t u v w x\n");
        for case in [
            ("", "Ring the bank.\n", ""),
            ("", "TOKEN=abc\n", "TOKEN=\n"),
            ("A = 1\n", "A = 2\n", "A = 1\n"),
            ("", "Ring the bank.\n", "# unchanged\n"),
            (code, &with_work, &format!("{code}y\n")),
            ("", "rows\0rows", "\0"),
        ] {
            assert!(judged(case), "{case:?}");
        }
    }
}
