//! The plain destructive calls in a short program, such as that of `python -c` or `node -e`.

use std::collections::BTreeMap;

use super::code_tokens::{Token, arguments, expression, receiver, tokens};
use super::opaque::UNKNOWN;
use super::{Outcome, Traced, Tracer};
use crate::command_guard::effect::{Change, Effect};
use crate::command_guard::options::among;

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
pub(super) struct Program<'a> {
    pub tokens: Vec<Token<'a>>,
    pub has_conditions: bool,
    pub values: BTreeMap<&'a str, String>,
    /// The text of each file that it has read so far.
    read: String,
    /// The database file that it has opened.
    database: Option<String>,
}

fn is_fetch(token: &Token<'_>) -> bool {
    matches!(
        token,
        Token::Name("urlopen" | "requests" | "httpx" | "fetch")
    )
}

impl Tracer<'_> {
    pub(super) fn code(&mut self, code: &str) -> Traced {
        self.in_child(|child| child.program(code))
    }

    fn program(&mut self, code: &str) -> Traced {
        self.note_if_downloaded(code);
        self.spend(code.len())?;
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
            self.bind_loop(&mut program, at)?;
        }
        for at in 0..program.tokens.len() {
            self.bind_loop(&mut program, at)?;
            match program.tokens[at..] {
                [Token::Name(name), Token::Mark('='), ref rest @ ..] => {
                    let value = self.each_of(expression(rest, ";\n,"), &program)?;
                    self.spend(value.len())?;
                    program.values.insert(name, value);
                }
                [
                    Token::Name(name),
                    Token::Mark('(') | Token::Text(..) | Token::Name("glob"),
                    ..,
                ] => {
                    output += &self.call_in(&mut program, name, at)?;
                }
                _ => {}
            }
        }
        if program
            .tokens
            .iter()
            .any(|token| matches!(token, Token::Name(name) if among(PRINTS, name)))
        {
            output += &program.read;
        }
        Ok(Outcome::printing(output))
    }

    /// Notes the effect of the call whose name is token number `at`, and returns its output.
    fn call_in(&mut self, program: &mut Program<'_>, name: &str, at: usize) -> Traced<String> {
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
            self.each_of(subject, program)?
        } else {
            self.evaluate(subject, program)
        };
        self.spend(value.len() + subject.len() * 16)?;
        let is_of =
            |modules| matches!(owner.last(), Some(Token::Name(module)) if among(modules, module));
        let mode = args.get(1).and_then(|mode| mode.last());
        match name {
            "chdir" => drop(self.change_folder(&value)),
            "exec" | "eval" if subject.iter().any(is_fetch) => self.note(Effect::RunDownload),
            _ if among(DELETES_TREE, name) || (name == "remove" && is_of("Deno")) => {
                self.delete(&value, true);
            }
            _ if among(DELETES, name) || (among("remove delete", name) && is_of("os File")) => {
                self.delete(&value, false);
            }
            "open" if matches!(mode, Some(Token::Text(mode, _)) if mode.starts_with('a')) => {
                self.change(&value, Change::Amend(None));
            }
            "open" if matches!(mode, Some(Token::Text(mode, _)) if mode.starts_with('w')) => {
                self.rewrite(&value, program);
            }
            _ if among(WRITES, name) => self.rewrite(&value, program),
            _ if name == "open" || among(READS, name) || (name == "read" && is_of("File")) => {
                program.read += &self.contents(&value, None);
            }
            "connect" | "Database" if is_of("sqlite3 duckdb") || name == "Database" => {
                program.database = Some(value);
            }
            _ if among(QUERIES, name) => {
                let database = program.database.as_ref().map(|path| self.target(path));
                if database != Some(None) {
                    self.note(Effect::Query {
                        text: value,
                        database: database.flatten(),
                    });
                }
            }
            // A method on something that is no chain of names, such as a regular expression's `exec`.
            _ if owner.is_empty() && before.last() == Some(&Token::Mark('.')) => {}
            _ if among(RUNS, name) => return self.start_process(&args, program),
            _ => {}
        }
        Ok(String::new())
    }

    fn rewrite(&mut self, path: &str, program: &Program<'_>) {
        let was_read = self
            .target(path)
            .is_some_and(|target| self.files_in(&program.read).contains(&target));
        self.change(
            path,
            if was_read {
                Change::Amend(None)
            } else {
                Change::Generate
            },
        );
    }

    /// `system("a b")`, `system("a", "b")`, `run(["a", "b"])` or `spawn("a", ["b"])`.
    fn start_process(&mut self, args: &[&[Token<'_>]], program: &Program<'_>) -> Traced<String> {
        let mut words = Vec::new();
        let starts_with_program =
            matches!(args, [[Token::Text(first, _)], ..] if !first.contains(char::is_whitespace));
        for (number, arg) in args.iter().enumerate() {
            match arg {
                [Token::Text(..)] if starts_with_program => words.push(self.evaluate(arg, program)),
                [Token::Mark('['), list @ ..] if number < 2 => words.extend(
                    arguments(list)
                        .iter()
                        .map(|item| self.evaluate(item, program)),
                ),
                _ if number == 0 => words.push(self.evaluate(arg, program)),
                _ => {}
            }
        }
        let folder = args.iter().find_map(|arg| match arg {
            [Token::Name("cwd"), _, path @ ..] => Some(self.evaluate(path, program)),
            [Token::Mark('{'), Token::Name("cwd"), _, path @ ..] => {
                Some(self.evaluate(expression(path, ","), program))
            }
            _ => None,
        });
        let outcome = self.in_child(|child| {
            if let Some(folder) = folder {
                child.state.cwd = child.state.absolute(&folder);
            }
            match words.as_slice() {
                // Methods named `run` or `exec` take all kinds of text, which need not be a command.
                [line] if crate::shared::shell::parse(line).is_ok() => child.bash(line),
                _ => child.run(&words, ""),
            }
        })?;
        Ok(outcome.output)
    }
}
