//! Statements that destroy data, in SQL and in the shells of MongoDB and Neo4j.

use std::collections::BTreeSet;

use super::sql_filter::{holds_for_all, same_strings, without_self_selection};
use crate::command_guard::rulebook::any_of;

const SCRATCH_NAMES: &str = "[#@]*|{tmp,temp,scratch}[_.]*|*_{tmp,temp,test,scratch}|test";

/// What the first destructive statement would do.
pub(super) fn harm(text: &str) -> Option<String> {
    // In MySQL, such a line is a comment.
    let lines = text
        .split(['\n', '\r'])
        .filter(|line| !line.starts_with("# "));
    let code = without_strings_or_comments(&lines.collect::<Vec<_>>().join("\n")).to_lowercase();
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
            ("'%'", "", "%"),
            ("'", "'", "''"),
            (tag, tag, "''"),
            ("--", "\n", " "),
            ("/*", "*/", " "),
        ];
        if let Some(after) = same_strings(text) {
            code.push_str(" true ");
            text = after;
        } else if text.starts_with(tag)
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
    // The tables that are new or have been copied, and the columns that are new.
    let (mut spare, mut added) = (BTreeSet::new(), BTreeSet::new());
    let (mut pending, mut in_transaction, mut in_scratch, mut in_routine) =
        (None, false, false, false);
    // A line that starts with a backslash or a dot is the client's own command, with no `;`.
    let lines = code
        .lines()
        .map(|line| match line.trim().split_once(' ') {
            Some(("\\c" | "\\connect", name)) => format!("use {name};"),
            None if line.trim() == "go" => ";".into(),
            _ => line.to_owned(),
        })
        .filter(|line| !line.trim_start().starts_with(['\\', '.']));
    let code = lines
        .collect::<Vec<_>>()
        .join(" ")
        .split('"')
        .enumerate()
        .map(|(number, piece)| piece.replace(';', if number % 2 == 0 { ";" } else { " " }))
        .collect::<String>()
        .replace(['`', '[', ']'], "")
        .replace('=', " = ")
        .replace("! =", " <> ")
        .replace('<', " < ")
        .replace('>', " > ")
        .replace("<  >", "<>")
        .replace(">  =", ">=")
        .replace("<  =", "<=");
    let code = without_subqueries(&without_self_selection(code));
    let renames = code.contains("rename");
    for statement in code.split(';') {
        let words = statement.split(|c: char| c.is_whitespace() || "(),".contains(c));
        let words: Vec<_> = words
            .filter(|word| !matches!(*word, "" | "if" | "exists" | "only" | "temp" | "temporary"))
            .collect();
        match words[..] {
            // The statements of a routine or a trigger are stored, and not run.
            [.., "end"] | ["end", "//" | "$$" | "''", ..] if in_routine => in_routine = false,
            _ if in_routine => {}
            ["create", ..] if words.contains(&"begin") => in_routine = words.last() != Some(&"end"),
            ["begin" | "start"]
            | [
                "begin" | "start",
                "transaction" | "tran" | "work" | "isolation" | "immediate",
                ..,
            ] => in_transaction = true,
            ["rollback"] | ["rollback", "transaction" | "tran" | "work"] if in_transaction => {
                (pending, in_transaction) = (None, false);
            }
            ["use", name, ..] => in_scratch = any_of(SCRATCH_NAMES, name) || spare.contains(name),
            ["create", "table" | "database" | "schema", name, ..] => drop(spare.insert(name)),
            ["update", table, ref rest @ ..]
                if only_sets(rest, |column| added.contains(&(table, column))) => {}
            _ if in_scratch => {}
            _ => {
                let (harm, names) = in_statement(without_lead_in(&words)).unwrap_or_default();
                let name = names
                    .iter()
                    .find(|name| !spare.contains(*name) && !any_of(SCRATCH_NAMES, name));
                pending = pending.or(name.map(|name| format!("{harm} {name}")));
            }
        }
        match words[..] {
            ["insert" | "create", .., "from", name]
                if !words
                    .iter()
                    .any(|it| any_of("count|sum|max|min|view|where|distinct", it))
                    // A copy of some columns spares a table only where it is being rebuilt.
                    && (words.contains(&"*") || renames) =>
            {
                spare.insert(name);
            }
            ["alter", "table", table, ref changes @ ..] => {
                let changes: Vec<_> = changes
                    .iter()
                    .filter(|it| !matches!(**it, "column" | "not"))
                    .collect();
                added.extend(
                    changes
                        .windows(2)
                        .filter(|pair| *pair[0] == "add")
                        .map(|pair| (table, *pair[1])),
                );
            }
            _ => {}
        }
        if pending.is_some() && (!in_transaction || words == ["commit"]) {
            break;
        }
    }
    pending
}

/// Whether every column that an `UPDATE` sets is of one kind.
fn only_sets<'a>(words: &[&'a str], is_of_kind: impl Fn(&'a str) -> bool) -> bool {
    let mut columns = words.windows(2).filter(|pair| pair[1] == "=");
    columns.all(|pair| is_of_kind(pair[0]))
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
        | ["with", _, "as", rest @ ..] => rest
            .split(|word| *word == "returning")
            .next()
            .unwrap_or(rest),
        // In T-SQL, no `;` need end a test or a setting. The word `if` has been taken out.
        [
            "object_id" | "db_id" | "else" | "begin" | "set" | "print" | "declare" | "do",
            ..,
        ] => {
            let starts = |pair: &[&str]| {
                matches!(
                    pair,
                    ["drop", "table" | "database" | "schema"]
                        | ["truncate", "table"]
                        | ["delete", "from"]
                )
            };
            let rest = &words[words.windows(2).position(starts).unwrap_or(0)..];
            rest.split(|word| matches!(*word, "end" | "create"))
                .next()
                .unwrap_or(rest)
        }
        _ => words,
    }
}

/// The harm, and the names of what suffers it.
fn in_statement<'a>(words: &[&'a str]) -> Option<(&'static str, Vec<&'a str>)> {
    let condition = words
        .iter()
        .position(|word| *word == "where")
        .map(|at| &words[at + 1..]);
    let every_row = match condition {
        // Text that is not known, after the table's name, may be the condition.
        None if words.len() > 3 && words[0] == "delete" && words.last() == Some(&"…") => false,
        None => !words.contains(&"limit") && !words.contains(&"join"),
        Some(condition) => holds_for_all(condition),
    };
    let all = |names: &[&'a str]| {
        let names = names.iter().copied();
        names
            .take_while(|it| !any_of("cascade|restrict|restart|continue|purge|on", it))
            .collect()
    };
    let drops_column = |pair: &[&str]| {
        pair[0] == "drop"
            && !any_of(
                "constraint|index|key|foreign|primary|check|not|default|identity|expression",
                pair[1],
            )
    };
    let (harm, name) = match *words {
        ["drop", "table", ref names @ ..] => return Some(("drop the table", all(names))),
        // Django names a test database so, but a table `test_results` is real.
        ["drop", "database", name] if name.starts_with("test_") => return None,
        ["drop", "schema", _, "restrict"] => return None,
        ["insert", "overwrite", "table", name, ..] if !words.contains(&"partition") => {
            ("overwrite every row of", name)
        }
        [
            "drop",
            "database" | "schema" | "keyspace" | "measurement" | "catalog",
            name,
            ..,
        ] => ("drop everything in", name),
        ["create", "or", "replace", "table", name, ref rest @ ..] if !rest.contains(&"as") => {
            ("replace the table", name)
        }
        ["alter", "table", name, "truncate", ..] => ("empty a part of", name),
        ["drop", "user", name, "cascade"] | ["drop", "owned", "by", name, ..] => {
            ("drop everything that is owned by", name)
        }
        ["truncate", "table", ref names @ ..] | ["truncate", ref names @ ..] => {
            return Some(("empty the table", all(names)));
        }
        ["delete", "from", name, ..]
        | ["delete", name]
        | ["delete", name, "where", ..]
        | ["delete", _, "from", name, ..]
        | ["alter", "table", name, "delete", "where", ..]
        | [
            "alter",
            "table",
            name,
            "on",
            "cluster",
            _,
            "delete",
            "where",
            ..,
        ] if every_row => ("delete every row of", name),
        ["update", _, "set", column, "=", "coalesce", same, _] if column == same => return None,
        ["update", name, ..] if every_row && words.contains(&"set") => {
            ("overwrite every row of", name)
        }
        ["alter", "table", name, "update", ..] if every_row => ("overwrite every row of", name),
        ["alter", "table", name, ref changes @ ..] if changes.windows(2).any(drops_column) => {
            ("drop a column of", name)
        }
        ["match", name, "detach", "delete", _] => ("delete every node as", name),
        _ => return None,
    };
    Some((harm, vec![name]))
}

fn in_mongo(code: &str) -> Option<String> {
    let unquoted = code.split('"').step_by(2);
    let code: String = unquoted.flat_map(str::split_whitespace).collect();
    let calls = [
        (".dropdatabase(", "drop the database"),
        (".drop()", "drop a collection"),
        (".deletemany({})", "delete every document of a collection"),
        (
            ".deletemany({_id:{$exists:true}})",
            "delete every document of a collection",
        ),
        (
            ".deletemany({_id:{$ne:null}})",
            "delete every document of a collection",
        ),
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
