//! What a call in a program does, by the name of its function.

use super::tokens::Token::{self, Mark, Name, Text};
use super::tokens::{Syntax, arguments, expression, receiver};
use super::values::{AND, each_of, evaluate};
use super::{PRINTS, Program, has_name};
use crate::command_guard::effect::{Change, Effect};
use crate::command_guard::options::among;
use crate::command_guard::programs::apply_rules::is_scratch;
use crate::command_guard::rulebook::any_of;
use crate::command_guard::trace::{Traced, Tracer, symbolic};

const DELETES_TREE: &str = "rmtree rmSync rm rmdirSync removeSync emptyDir emptyDirSync deleteAsync deleteSync rimraf rimrafSync \
    rm_rf rm_r remove_dir remove_entry remove_tree";
const DELETES: &str = "unlink unlinkSync rm_f";
const RUNS: &str = "sh system popen Popen run call check_call check_output getoutput exec execSync \
    spawn spawnSync execa execaSync execFile execFileSync shell_exec";
pub(super) const READS: &str =
    "readFile readFileSync read_text read_bytes file_get_contents readTextFileSync dotenv_values";
const WRITES: &str =
    "writeFile writeFileSync write_text write_bytes file_put_contents truncateSync";
const QUERIES: &str = "execute executescript query executeRawUnsafe executeRaw executemany exec_driver_sql \
    prepare raw sql";
const COPIES: &str = "cp cp_r copy copy2 copytree copyfile copyFile copyFileSync copySync cpSync";
const MOVES: &str = "mv move rename replace renameSync moveSync";
const FETCHES: &str = "urlopen requests httpx fetch";
const OTHERS: &str =
    "chdir eval input remove delete del drop sync open read connect Database DatabaseSync";
/// A database library's calls that, with no argument, empty a table or drop them all.
const EMPTIES: &str = "deleteMany delete_many truncate";
const DROPS_ALL: &str =
    "drop_all dropDatabase drop_database dropAllTables flushall flushAll flushdb flushDb";

const ALL: [&str; 12] = [
    DELETES_TREE,
    DELETES,
    RUNS,
    READS,
    WRITES,
    QUERIES,
    COPIES,
    MOVES,
    OTHERS,
    EMPTIES,
    DROPS_ALL,
    PRINTS,
];

/// Notes the effect of the call whose name is token number `at`.
pub(super) fn follow_call(
    tracer: &mut Tracer<'_>,
    program: &mut Program<'_>,
    at: usize,
) -> Traced<()> {
    let tokens = &program.source.tokens;
    let (before, after) = (&tokens[..at], &tokens[at + 1..]);
    let name = match tokens[at] {
        Name(name) if is_logging(before, name) => "log",
        Name(name) => name,
        // zx's and Bun's $`command`.
        _ if matches!(after[0], Text(_, true)) => "system",
        _ => return Ok(()),
    };
    super::cloud::follow_call(tracer, program, at, name)?;
    if !is_followed(name) {
        return Ok(());
    }
    program.begin_line(tracer, at);
    let args = match after {
        [Mark('('), rest @ ..] => arguments(rest),
        [Text(_, true), ..] => vec![&after[..1]],
        _ => arguments(expression(after, "\n")),
    };
    let owner = before.strip_suffix(&[Mark('.')]).map_or(&[][..], receiver);
    if let Some(statement) = as_statement(name, owner, &args).or_else(|| by_drizzle(program, at)) {
        return query(tracer, program, &statement);
    }
    let is_on_path = among("read_text read_bytes write_text write_bytes", name)
        || args
            .first()
            .is_none_or(|first| first.get(1) == Some(&Mark('=')));
    let subject = if is_on_path { owner } else { args[0] };
    let value = if among(DELETES, name) || among(DELETES_TREE, name) {
        each_of(tracer, subject, program)?
    } else {
        evaluate(tracer, subject, program)
    };
    tracer.spend(value.len() + subject.len() * 16)?;
    let is_of = |modules| matches!(owner.last(), Some(Name(module)) if among(modules, module));
    let opens_to = |letter| matches!(args.get(1).and_then(|it| it.last()), Some(Text(mode, _)) if mode.starts_with(letter));
    let is_sql = || any_of("{drop,truncate,delete,update,alter} *", value.trim_start());
    match name {
        "chdir" => drop(tracer.change_folder(&value)),
        "exec" | "eval" if has_name(subject, FETCHES) => tracer.note(Effect::RunDownload),
        _ if among(DELETES_TREE, name) || (name == "remove" && is_of("Deno fs fse")) => {
            value.split(AND).for_each(|path| tracer.delete(path, true));
        }
        _ if among(DELETES, name) || (among("remove delete", name) && is_of("os File")) => {
            value.split(AND).for_each(|path| tracer.delete(path, false));
        }
        // With `inplace`, only what the loop prints goes back into the file.
        "input"
            if is_of("fileinput")
                && args.iter().any(|it| has_name(it, "inplace"))
                && !args.iter().any(|it| has_name(it, "backup"))
                && !has_name(tokens, "print write") =>
        {
            tracer.change(&value, Change::Replace(None));
        }
        "open" if opens_to('a') => tracer.change(&value, Change::Amend(None)),
        "open" if opens_to('w') => rewrite(tracer, &value, program),
        // Its arguments are worked out first, so it may read what it then writes.
        _ if among(WRITES, name) && args.iter().any(|it| reads(it, subject)) => {
            tracer.change(&value, Change::Amend(None));
        }
        _ if among(WRITES, name) => rewrite(tracer, &value, program),
        _ if name == "open" || among(READS, name) || (name == "read" && is_of("File")) => {
            let text = tracer.contents(&value, None);
            program.read += &text;
            if is_printed(before, after) {
                program.output += &text;
            }
        }
        _ if among(PRINTS, name) => {
            for argument in &args {
                let shown = super::inputs::shown(tracer, argument, program);
                program.output += &shown;
            }
        }
        _ if (among(COPIES, name) || among(MOVES, name))
            && (is_of("shutil os fs fse FileUtils") || name.ends_with("Sync")) =>
        {
            let paths: Vec<_> = args
                .iter()
                .take(2)
                .map(|it| evaluate(tracer, it, program))
                .collect();
            tracer.run_as(
                &[if among(COPIES, name) { "cp" } else { "mv" }, "--"],
                &paths,
                "",
            )?;
        }
        "delete" if is_of("requests httpx axios") => {
            tracer.run_as(&["curl", "-X", "DELETE"], &[value], "")?;
        }
        "connect" if is_of("sqlite3 duckdb") => program.database = Some(value),
        "Database" | "DatabaseSync" => program.database = Some(value),
        _ if among(QUERIES, name) || (among("exec run", name) && !owner.is_empty() && is_sql()) => {
            query(tracer, program, &value.replace(AND, ";"))?;
        }
        // A method on something that is no chain of names, such as a regular expression's `exec`.
        _ if (owner.is_empty() && before.last() == Some(&Mark('.'))) || is_of("RegExp") => {}
        _ if among(RUNS, name) => program.output += &start_process(tracer, &args, program)?,
        _ => {}
    }
    Ok(())
}

fn is_followed(name: &str) -> bool {
    ALL.iter()
        .any(|list| list.contains(name) && among(list, name))
}

fn reads(expression: &[Token<'_>], path: &[Token<'_>]) -> bool {
    has_name(expression, READS)
        && !path.is_empty()
        && expression.windows(path.len()).any(|it| it == path)
}

fn is_logging(before: &[Token<'_>], name: &str) -> bool {
    matches!(before, [.., Name(owner), Mark('.')] if among("console logger logging log stdout stderr", owner))
        && among("write table dir info debug warn warning error", name)
}

/// Whether the call between these tokens is an argument of one that prints, at most parsed on its way there.
fn is_printed(mut before: &[Token<'_>], after: &[Token<'_>]) -> bool {
    let rest = after
        .get(expression(&after[1..], "").len() + 2..)
        .unwrap_or_default();
    if matches!(rest, [Mark('['), ..])
        || matches!(rest, [Mark('.'), Name(part), ..] if among("length get keys includes count", part))
    {
        return false;
    }
    loop {
        before = &before[..before.len() - receiver(before).len()];
        // A label may come first.
        if let [earlier @ .., Text(..), Mark(',' | '+')] = before {
            before = earlier;
        }
        let [earlier @ .., Name(outer), Mark('(')] = before else {
            return false;
        };
        if !among("stringify dumps load loads parse", outer) {
            return among(PRINTS, outer) || is_logging(earlier, outer);
        }
        before = earlier;
    }
}

/// The SQL for a database library's call that spares no row.
fn as_statement(name: &str, owner: &[Token<'_>], args: &[&[Token<'_>]]) -> Option<String> {
    let is_bare = matches!(args, [] | [[Mark('{'), Mark('}')]]);
    let table = match (name, owner) {
        (_, [_, ..]) if among(DROPS_ALL, name) => return Some("drop schema it".into()),
        ("sync", [.., Name("sequelize")])
            if matches!(args, [[_, Name("force"), _, Name("true"), _]]) =>
        {
            return Some("drop schema it".into());
        }

        (_, [.., Mark('.'), Name(table)] | [.., Mark('(' | '['), Text(table, _), _])
            if among(EMPTIES, name) =>
        {
            table
        }
        (
            "del" | "delete" | "drop",
            [
                ..,
                Name("knex" | "db" | "collection"),
                Mark('('),
                Text(table, _),
                _,
            ],
        )
        | ("deleteMany", [.., Name(table)])
        | (
            "delete",
            [
                ..,
                Name(table),
                Mark('.'),
                Name("objects"),
                Mark('.'),
                Name("all"),
                _,
                _,
            ]
            | [.., Name("query"), Mark('('), Name(table), Mark(')')]
            | [.., Name(table), Mark('.'), Name("query")],
        ) => table,
        _ => return None,
    };
    // A file's `truncate()` is no table's.
    (is_bare && !among("stdout stderr file fp buffer", table))
        .then(|| format!("delete from {table}"))
}

/// The same for Drizzle's `db.delete(users)`, with no `.where` after it.
fn by_drizzle(program: &Program<'_>, at: usize) -> Option<String> {
    let [
        Name("db" | "tx"),
        Mark('.'),
        Name("delete"),
        Mark('('),
        Name(table),
        Mark(')'),
        rest @ ..,
    ] = &program.source.tokens[at.checked_sub(2)?..]
    else {
        return None;
    };
    let is_narrowed = rest.iter().find(|it| **it != Mark('\n')) == Some(&Mark('.'));
    let is_drizzle = program.source.syntax == Syntax::JavaScript && program.text.contains("schema");
    (is_drizzle && !is_narrowed).then(|| format!("delete from {table}"))
}

fn query(tracer: &mut Tracer<'_>, program: &Program<'_>, text: &str) -> Traced<()> {
    let database = program.database.as_ref().map(|path| tracer.target(path));
    tracer.spend(program.source.tokens.len())?;
    let addresses = program
        .source
        .tokens
        .iter()
        .filter_map(|token| match token {
            Text(text, _)
                if !text.contains(' ') && (text.contains("://") || text.contains("dbname=")) =>
            {
                Some((*text).to_owned())
            }
            _ => None,
        });
    let addresses: Vec<_> = addresses.collect();
    let is_in_memory = addresses
        .iter()
        .any(|it| any_of("*:memory:*|sqlite://", it));
    if database != Some(None) && !is_in_memory && !is_scratch(tracer, addresses.iter())? {
        let (text, database) = (symbolic::readable(text), database.flatten());
        tracer.note(Effect::Query { text, database });
    }
    Ok(())
}

fn rewrite(tracer: &mut Tracer<'_>, path: &str, program: &Program<'_>) {
    if tracer.came_from(&program.read, path) {
        tracer.change(path, Change::Amend(None));
    } else {
        tracer.change(path, Change::Generate);
    }
}

fn items_of(tracer: &Tracer<'_>, tokens: &[Token<'_>], program: &Program<'_>) -> Vec<String> {
    evaluate(tracer, tokens, program)
        .split(AND)
        .map(String::from)
        .collect()
}

/// `system("a b")`, `system("a", "b")`, `run(["a", "b"])` or `spawn("a", ["b"])`.
fn start_process(
    tracer: &mut Tracer<'_>,
    args: &[&[Token<'_>]],
    program: &Program<'_>,
) -> Traced<String> {
    let mut words = Vec::new();
    let starts_with_program =
        matches!(args, [[Text(first, _)], ..] if !first.contains(char::is_whitespace));
    for (number, arg) in args.iter().enumerate() {
        match arg {
            [Text(..)] if starts_with_program => {
                words.push(evaluate(tracer, arg, program));
            }
            [Mark('['), list @ ..] if number < 2 => words.extend(
                arguments(list)
                    .iter()
                    .flat_map(|item| items_of(tracer, item, program)),
            ),
            [Name(_)] if number == 1 && starts_with_program => words.push(symbolic::UNKNOWN.into()),
            _ if number == 0 => {
                words = items_of(tracer, arg, program);
                // A loop over whole command lines.
                if words.len() > 1 && words[0].contains(' ') {
                    words = vec![words.join("\n")];
                }
            }
            _ => {}
        }
    }
    let folder = args.iter().find_map(|arg| match arg {
        [Name("cwd"), _, path @ ..] => Some(evaluate(tracer, path, program)),
        [Mark('{'), Name("cwd"), _, path @ ..] => {
            Some(evaluate(tracer, expression(path, ","), program))
        }
        _ => None,
    });
    let outcome = tracer.in_child(|child| {
        if let Some(folder) = folder {
            let folder = child.state().absolute(&folder);
            child.state_mut().set_cwd(folder);
        }
        match words.as_slice() {
            // Methods named `run` or `exec` take all kinds of text, which need not be a command.
            [line] if crate::shared::shell::parse(line).is_ok() => child.bash(line),
            _ => child.run(&words, ""),
        }
    })?;
    Ok(outcome.output)
}
