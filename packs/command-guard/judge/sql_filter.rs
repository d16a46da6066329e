//! Conditions of `WHERE` that spare no row. Each string in them has become `''`.

use regex_lite::{Captures, Regex};

/// What follows, if `text` begins by comparing a string with itself, as `'a' = 'a'` does.
pub(super) fn same_strings(text: &str) -> Option<&str> {
    let (inside, rest) = text.strip_prefix('\'')?.split_once('\'')?;
    let right = rest.trim_start().strip_prefix('=')?.trim_start();
    right
        .strip_prefix('\'')?
        .strip_prefix(inside)?
        .strip_prefix('\'')
}

pub(super) fn holds_for_all(condition: &[&str]) -> bool {
    let mut clauses = condition.split(|word| matches!(*word, "returning" | "settings"));
    let alternatives: Vec<_> = clauses
        .next()
        .unwrap_or_default()
        .split(|word| *word == "or")
        .collect();
    alternatives
        .iter()
        .any(|terms| terms.split(|word| *word == "and").all(is_true))
        || alternatives
            .windows(2)
            .any(|pair| leave_no_gap(pair[0], pair[1]))
}

fn number(word: &str) -> Option<i64> {
    word.parse().ok()
}

fn is_true(term: &[&str]) -> bool {
    match *term {
        [only] if number(only).is_some_and(|it| it != 0) => true,
        ["true" | "''" | "id"]
        | ["not", "false" | "0"]
        | ["null", "is", "null"]
        | ["id" | "rowid" | "''", "is", "not", "null"]
        | ["id" | "rowid", ">" | ">=" | "<>", "0" | "-1"]
        | ["id" | "rowid", ">=", "1"]
        | [_, "like" | "ilike", "%"] => true,
        [left, "is", "not", "null"] => number(left).is_some(),
        [left, sign, right] if let Some((left, right)) = number(left).zip(number(right)) => sign
            .contains(match left.cmp(&right) {
                std::cmp::Ordering::Less => '<',
                std::cmp::Ordering::Equal => '=',
                std::cmp::Ordering::Greater => '>',
            }),
        [left, "=" | ">=" | "<=", right] => left == right && !matches!(left, "''" | "null" | "…"),
        _ => false,
    }
}

/// Whether each row meets one of two conditions, as with `a <> 1 OR a <> 2`.
fn leave_no_gap(first: &[&str], second: &[&str]) -> bool {
    match (first, second) {
        ([a, "is", "null"], [b, "is", "not", "null"])
        | ([a, "is", "not", "null"], [b, "is", "null"])
        | ([a, "<>", _], [b, "<>", _]) => a == b,
        ([a, "<" | "<=", high], [b, ">" | ">=", low])
        | ([a, ">" | ">=", low], [b, "<" | "<=", high]) => {
            a == b
                && number(low)
                    .zip(number(high))
                    .is_some_and(|(low, high)| low < high)
        }
        _ => false,
    }
}

/// Puts `true` in place of the condition in `DELETE FROM t WHERE id IN (SELECT id FROM t)`.
pub(super) fn without_self_selection(code: String) -> String {
    let pattern = r"(\S+)\s+where\s+(\w+)\s+in\s*\(\s*select\s+(\w+)\s+from\s+([\w.]+)\s*\)";
    let is_possible = code.contains("delete") && code.contains("select");
    let Some(Ok(regex)) = is_possible.then(|| Regex::new(pattern)) else {
        return code;
    };
    let plainly = |found: &Captures<'_>| {
        if found[1] == found[4] && found[2] == found[3] {
            format!("{} where true", &found[1])
        } else {
            found[0].to_owned()
        }
    };
    regex.replace_all(&code, plainly).into_owned()
}
