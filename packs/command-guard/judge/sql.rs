//! Statements that destroy data, in SQL and in the shells of MongoDB and Neo4j.

use crate::command_guard::rulebook::any_of;

const SCRATCH_NAMES: &str = "{tmp,temp,scratch}[_.]*|*_{tmp,temp,test,scratch}|test";

/// What the first destructive statement would do.
pub(super) fn harm(text: &str) -> Option<String> {
    let code = without_strings_or_comments(text).to_lowercase();
    let runs_strings = || code.contains("\\gexec") || code.contains("execute ");
    in_sql(&code)
        .or_else(|| in_mongo(&code))
        .or_else(|| runs_strings().then(|| in_strings(text))?)
}

/// How many lines stand before the statement that does this harm.
pub(super) fn lines_before(text: &str, harm: &str) -> usize {
    let name = harm.rsplit(' ').next().unwrap_or(harm).trim_matches('"');
    let does_it = |line: &str| {
        any_of("{drop,truncate,delete,update,alter} *", line.trim())
            && line.to_lowercase().contains(name)
    };
    text.lines().position(does_it).unwrap_or(0)
}

/// A statement that is put together from strings. Its condition may be in another, so only these count.
fn in_strings(text: &str) -> Option<String> {
    let strings = text.split('\'').skip(1).step_by(2).map(str::to_lowercase);
    strings
        .filter(|string| string.starts_with("drop ") || string.starts_with("truncate "))
        .find_map(|string| in_sql(&format!("{string}…")))
}

fn without_strings_or_comments(mut text: &str) -> String {
    let mut code = String::new();
    while let Some(c) = text.chars().next() {
        // `$$` or `$name$`.
        let name = text
            .strip_prefix('$')
            .map(|it| it.trim_start_matches(char::is_alphabetic));
        let rest = name.and_then(|it| it.strip_prefix('$'));
        let tag = rest.map_or("$$", |rest| &text[..text.len() - rest.len()]);
        let spans = [
            ("'", "'", "''"),
            (tag, tag, "''"),
            ("--", "\n", " "),
            ("/*", "*/", " "),
        ];
        if text.starts_with(tag)
            && code
                .trim_end()
                .rsplit([' ', '\n', ';'])
                .next()
                .is_some_and(|word| word.eq_ignore_ascii_case("do"))
        {
            // The body of `DO` runs at once, unlike that of a function.
            let (body, after) = text[tag.len()..]
                .split_once(tag)
                .unwrap_or((&text[tag.len()..], ""));
            code.push_str(&without_strings_or_comments(body));
            text = after;
        } else if let Some((open, close, stand_in)) =
            spans.into_iter().find(|(open, ..)| text.starts_with(open))
        {
            text = text[open.len()..]
                .split_once(close)
                .map_or("", |(_, after)| after);
            code.push_str(stand_in);
        } else {
            code.push(c);
            text = &text[c.len_utf8()..];
        }
    }
    code
}

fn in_sql(code: &str) -> Option<String> {
    let (mut made, mut pending) = (std::collections::BTreeSet::new(), None);
    let mut in_transaction = false;
    // A line that starts with a backslash or a dot is the client's own command, with no `;`.
    let lines = code
        .lines()
        .filter(|line| !line.trim_start().starts_with(['\\', '.']) && line.trim() != "go");
    let code = lines
        .collect::<Vec<_>>()
        .join(" ")
        .split('"')
        .enumerate()
        .map(|(number, piece)| piece.replace(';', if number % 2 == 0 { ";" } else { " " }))
        .collect::<String>()
        .replace(['`', '[', ']'], "")
        .replace('=', " = ");
    let code = without_subqueries(&code);
    for statement in code.split(';') {
        let words = statement.split(|c: char| c.is_whitespace() || "(),".contains(c));
        let words: Vec<_> = words
            .filter(|word| !matches!(*word, "" | "if" | "exists" | "only" | "temp" | "temporary"))
            .collect();
        match words[..] {
            ["begin" | "start", ..] if words.len() <= 2 => in_transaction = true,
            ["rollback"] if in_transaction => (pending, in_transaction) = (None, false),
            ["create", "table" | "database" | "schema", name, ..] => drop(made.insert(name)),
            _ => {
                let harm = in_statement(without_lead_in(&words))
                    .filter(|(_, name)| !made.contains(name) && !any_of(SCRATCH_NAMES, name));
                pending = pending.or(harm.map(|(harm, name)| format!("{harm} {name}")));
            }
        }
        if pending.is_some() && (!in_transaction || words == ["commit"]) {
            break;
        }
    }
    pending
}

/// A subquery's `WHERE` does not narrow the statement around it.
fn without_subqueries(code: &str) -> String {
    let mut depth = 0_usize;
    let outside = code.char_indices().filter(|&(at, c)| {
        let was_inside = depth > 0;
        match c {
            '(' if was_inside || code[at + 1..].trim_start().starts_with("select") => depth += 1,
            ')' if was_inside => depth -= 1,
            _ => {}
        }
        !was_inside
    });
    outside.map(|(_, c)| c).collect()
}

/// The statement that `EXPLAIN ANALYZE`, `DO` or `WITH` runs.
fn without_lead_in<'w, 'a>(words: &'w [&'a str]) -> &'w [&'a str] {
    match words {
        ["explain", "analyze", rest @ ..]
        | ["do", "begin", rest @ ..]
        | ["with", _, "as", rest @ ..] => rest,
        _ => words,
    }
}

/// The harm, and the name of what suffers it.
fn in_statement<'a>(words: &[&'a str]) -> Option<(&'static str, &'a str)> {
    let condition = words
        .iter()
        .position(|word| *word == "where")
        .map(|at| &words[at + 1..]);
    let every_row = match condition {
        // Text that is not known, after the table's name, may be the condition.
        None if words.len() > 3 && words[0] == "delete" && words.last() == Some(&"…") => false,
        None => !words.contains(&"limit") && !words.contains(&"join"),
        Some(
            ["true" | "1"]
            | ["id", ">", "0"]
            | ["id", "is", "not", "null"]
            | [.., "or", "true"]
            | [.., "or", "1", "=", "1"],
        ) => true,
        Some([left, "=", right]) => left == right && *left != "''",
        Some(_) => false,
    };
    Some(match *words {
        ["drop", "table", name, ..] => ("drop the table", name),
        // Django names a test database so, but a table `test_results` is real.
        ["drop", "database", name] if name.starts_with("test_") => return None,
        ["drop", "database" | "schema" | "keyspace", name, ..] => ("drop everything in", name),
        ["drop", "owned", "by", name, ..] => ("drop everything that is owned by", name),
        ["truncate", "table", name, ..] | ["truncate", name, ..] => ("empty the table", name),
        ["delete", "from", name, ..] | ["delete", name] if every_row => {
            ("delete every row of", name)
        }
        ["update", name, ..] if every_row && words.contains(&"set") => {
            ("overwrite every row of", name)
        }
        ["alter", "table", name, "drop", what, ..]
            if !any_of("constraint|index|key|foreign|primary|check", what) =>
        {
            ("drop a column of", name)
        }
        ["match", name, "detach", "delete", _] => ("delete every node as", name),
        _ => return None,
    })
}

fn in_mongo(code: &str) -> Option<String> {
    let unquoted = code.split('"').step_by(2);
    let code: String = unquoted.flat_map(str::split_whitespace).collect();
    let calls = [
        (".dropdatabase(", "drop the database"),
        (".drop()", "drop a collection"),
        (".deletemany({})", "delete every document of a collection"),
        (".deletemany()", "delete every document of a collection"),
        (".remove({})", "delete every document of a collection"),
        (
            ".updatemany({},",
            "overwrite every document of a collection",
        ),
    ];
    let found = calls.into_iter().find(|(call, _)| code.contains(call));
    found.map(|(_, harm)| harm.to_owned())
}
