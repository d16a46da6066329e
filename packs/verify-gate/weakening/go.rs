//! A Go test fails or skips through a variable, which it may call what it likes.

use super::source::Line;

/// How many such names are followed at once.
const MAX_NAMES: usize = 8;

/// Renames each `*testing.T` to `t`, and each `require.New(t)` to `require`, as far as it is in scope.
pub(super) fn use_usual_names(lines: &mut [Line]) {
    // A name, the usual one, and the indentation for which it holds.
    let mut scopes: Vec<(String, &str, usize)> = Vec::new();
    for line in lines {
        scopes.retain(|(.., indent)| *indent <= line.indent);
        if let Some((name, usual, indent)) = unusual_name(line) {
            scopes.retain(|(other, ..)| other != name);
            scopes.truncate(MAX_NAMES);
            scopes.push((name.to_owned(), usual, indent));
        }
        for (name, usual, _) in &scopes {
            if line.has(&[name]) {
                *line = line.renamed(name, usual);
            }
        }
    }
}

fn unusual_name(line: &Line) -> Option<(&str, &'static str, usize)> {
    if line.code.contains("=require.New(") || line.code.contains("=assert.New(") {
        let name = line
            .assigned()
            .filter(|it| !matches!(*it, "assert" | "require"))?;
        return Some((name, "require", line.indent));
    }
    if !line.code.ends_with('{') || !line.has(&["testing"]) {
        return None;
    }
    let words: Vec<_> = line.words().collect();
    let name = words.windows(3).find_map(|run| match run {
        [name, "testing", "T" | "TB" | "F"] => Some(*name),
        _ => None,
    })?;
    (!matches!(name, "t" | "func" | "_")).then_some((name, "t", line.indent + 1))
}
