//! The plain destructive calls in a short program, such as that of `python -c` or `node -e`.

mod tokens;
mod values;

use std::collections::BTreeMap;

use self::tokens::{Token, arguments, expression, receiver, tokens};
use self::values::evaluate;
use crate::command_guard::effect::{Change, Effect};
use crate::command_guard::options::among;
use crate::command_guard::trace::symbolic::{DOWNLOAD, UNKNOWN};
use crate::command_guard::trace::{Outcome, Traced, Tracer};

const DELETES_TREE: &str = "rmtree rmSync rm rmdirSync removeSync emptyDirSync rimraf rimrafSync \
    rm_rf rm_r remove_dir remove_entry remove_tree";
const DELETES: &str = "unlink unlinkSync rm_f";
const RUNS: &str = "system popen Popen run call check_call check_output getoutput exec execSync \
    spawn spawnSync execFile execFileSync shell_exec";
const READS: &str =
    "readFile readFileSync read_text read_bytes file_get_contents readTextFileSync dotenv_values";
const WRITES: &str =
    "writeFile writeFileSync write_text write_bytes file_put_contents truncateSync";
const QUERIES: &str = "execute executescript query executeRawUnsafe";
const PRINTS: &str = "print pprint log puts echo stdout";
const FETCHES: &str = "urlopen requests httpx fetch";

struct Program<'a> {
    tokens: Vec<Token<'a>>,
    has_conditions: bool,
    values: BTreeMap<&'a str, String>,
    /// The text of each file that it has read so far.
    read: String,
    /// The database file that it has opened.
    database: Option<String>,
}

fn has_name(tokens: &[Token<'_>], names: &str) -> bool {
    let is_one = |token: &Token<'_>| matches!(token, Token::Name(name) if among(names, name));
    tokens.iter().any(is_one)
}

pub(super) fn follow(tracer: &mut Tracer<'_>, code: &str) -> Traced {
    tracer.in_child(|child| statements(child, code))
}

fn statements(tracer: &mut Tracer<'_>, code: &str) -> Traced {
    if code.trim_start().starts_with(DOWNLOAD) {
        tracer.note(Effect::RunDownload);
    }
    tracer.spend(code.len())?;
    let tokens = tokens(code);
    let mut program = Program {
        has_conditions: tokens.contains(&Token::Name("if")),
        tokens,
        values: BTreeMap::new(),
        read: String::new(),
        database: None,
    };
    let mut output = String::from(UNKNOWN);
    // In a comprehension, the loop comes after the use of its variable.
    for at in 0..program.tokens.len() {
        values::bind_loop(tracer, &mut program, at)?;
    }
    for at in 0..program.tokens.len() {
        values::bind_loop(tracer, &mut program, at)?;
        match program.tokens[at..] {
            [Token::Name(name), Token::Mark('='), ref rest @ ..] => {
                let value = values::each_of(tracer, expression(rest, ";\n,"), &program)?;
                tracer.spend(value.len())?;
                program.values.insert(name, value);
            }
            [
                Token::Name(name),
                Token::Mark('(') | Token::Text(..) | Token::Name("glob"),
                ..,
            ] => {
                output += &call_in(tracer, &mut program, name, at)?;
            }
            _ => {}
        }
    }
    if has_name(&program.tokens, PRINTS) {
        output += &program.read;
    }
    Ok(Outcome::printing(output))
}

/// Notes the effect of the call whose name is token number `at`, and returns its output.
fn call_in(
    tracer: &mut Tracer<'_>,
    program: &mut Program<'_>,
    name: &str,
    at: usize,
) -> Traced<String> {
    let (before, after) = (&program.tokens[..at], &program.tokens[at + 1..]);
    let args = arguments(after.strip_prefix(&[Token::Mark('(')]).unwrap_or(after));
    let owner = before
        .strip_suffix(&[Token::Mark('.')])
        .map_or(&[][..], receiver);
    let is_on_path = among("read_text read_bytes write_text write_bytes", name)
        || args
            .first()
            .is_none_or(|first| first.get(1) == Some(&Token::Mark('=')));
    let subject = if is_on_path { owner } else { args[0] };
    let value = if among(DELETES, name) || among(DELETES_TREE, name) {
        values::each_of(tracer, subject, program)?
    } else {
        evaluate(tracer, subject, program)
    };
    tracer.spend(value.len() + subject.len() * 16)?;
    let is_of =
        |modules| matches!(owner.last(), Some(Token::Name(module)) if among(modules, module));
    let mode = args.get(1).and_then(|mode| mode.last());
    match name {
        "chdir" => drop(tracer.change_folder(&value)),
        "exec" | "eval" if has_name(subject, FETCHES) => tracer.note(Effect::RunDownload),
        _ if among(DELETES_TREE, name) || (name == "remove" && is_of("Deno")) => {
            tracer.delete(&value, true);
        }
        _ if among(DELETES, name) || (among("remove delete", name) && is_of("os File")) => {
            tracer.delete(&value, false);
        }
        "open" if matches!(mode, Some(Token::Text(mode, _)) if mode.starts_with('a')) => {
            tracer.change(&value, Change::Amend(None));
        }
        "open" if matches!(mode, Some(Token::Text(mode, _)) if mode.starts_with('w')) => {
            rewrite(tracer, &value, program);
        }
        _ if among(WRITES, name) => rewrite(tracer, &value, program),
        _ if name == "open" || among(READS, name) || (name == "read" && is_of("File")) => {
            program.read += &tracer.contents(&value, None);
        }
        "connect" | "Database" if is_of("sqlite3 duckdb") || name == "Database" => {
            program.database = Some(value);
        }
        _ if among(QUERIES, name) => {
            let database = program.database.as_ref().map(|path| tracer.target(path));
            if database != Some(None) {
                tracer.note(Effect::Query {
                    text: value,
                    database: database.flatten(),
                });
            }
        }
        // A method on something that is no chain of names, such as a regular expression's `exec`.
        _ if owner.is_empty() && before.last() == Some(&Token::Mark('.')) => {}
        _ if among(RUNS, name) => return start_process(tracer, &args, program),
        _ => {}
    }
    Ok(String::new())
}

fn rewrite(tracer: &mut Tracer<'_>, path: &str, program: &Program<'_>) {
    if tracer.came_from(&program.read, path) {
        tracer.change(path, Change::Amend(None));
    } else {
        tracer.change(path, Change::Generate);
    }
}

/// `system("a b")`, `system("a", "b")`, `run(["a", "b"])` or `spawn("a", ["b"])`.
fn start_process(
    tracer: &mut Tracer<'_>,
    args: &[&[Token<'_>]],
    program: &Program<'_>,
) -> Traced<String> {
    let mut words = Vec::new();
    let starts_with_program =
        matches!(args, [[Token::Text(first, _)], ..] if !first.contains(char::is_whitespace));
    for (number, arg) in args.iter().enumerate() {
        match arg {
            [Token::Text(..)] if starts_with_program => {
                words.push(evaluate(tracer, arg, program));
            }
            [Token::Mark('['), list @ ..] if number < 2 => words.extend(
                arguments(list)
                    .iter()
                    .map(|item| evaluate(tracer, item, program)),
            ),
            _ if number == 0 => words.push(evaluate(tracer, arg, program)),
            _ => {}
        }
    }
    let folder = args.iter().find_map(|arg| match arg {
        [Token::Name("cwd"), _, path @ ..] => Some(evaluate(tracer, path, program)),
        [Token::Mark('{'), Token::Name("cwd"), _, path @ ..] => {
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
