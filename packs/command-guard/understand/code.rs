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
/// Names that leave a path as it is, or join its parts.
const PLUMBING: &str = "os path pathlib Path join resolve expanduser abspath realpath str process \
    env environ get getenv File Dir expand_path ENV require await";

struct Program<'a> {
    tokens: Vec<Token<'a>>,
    values: BTreeMap<&'a str, String>,
    /// The text of each file that it has read so far.
    read: String,
    /// The database file that it has opened.
    database: Option<String>,
}

impl Tracer<'_> {
    pub(super) fn code(&mut self, code: &str) -> Traced {
        self.note_if_downloaded(code);
        self.spend(code.len())?;
        let mut program = Program {
            tokens: tokens(code),
            values: BTreeMap::new(),
            read: String::new(),
            database: None,
        };
        let mut output = String::from(UNKNOWN);
        for at in 0..program.tokens.len() {
            match program.tokens[at..] {
                [Token::Name(name), Token::Mark('='), ref rest @ ..] => {
                    let value = self.evaluate(expression(rest, ";\n,"), &program);
                    self.spend(value.len())?;
                    program.values.insert(name, value);
                }
                [Token::Name(name), Token::Mark('(') | Token::Text(..), ..] => {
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
        let value = self.evaluate(subject, program);
        self.spend(value.len() + subject.len() * 16)?;
        let is_of =
            |modules| matches!(owner.last(), Some(Token::Name(module)) if among(modules, module));
        let mode = args.get(1).and_then(|mode| mode.last());
        match name {
            _ if among(DELETES_TREE, name) => self.delete(&value, true),
            _ if among(DELETES, name)
                || (among("remove delete", name) && is_of("os File Deno")) =>
            {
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

    /// `system("a b")`, `run(["a", "b"])` or `spawn("a", ["b"])`.
    fn start_process(&mut self, args: &[&[Token<'_>]], program: &Program<'_>) -> Traced<String> {
        let mut words = Vec::new();
        for (number, arg) in args.iter().take(2).enumerate() {
            match arg {
                [Token::Mark('['), list @ ..] => words.extend(
                    arguments(list)
                        .iter()
                        .map(|item| self.evaluate(item, program)),
                ),
                _ if number == 0 => words.push(self.evaluate(arg, program)),
                _ => {}
            }
        }
        let outcome = match words.as_slice() {
            // Methods named `run` or `exec` take all kinds of text, which need not be a command.
            [line] if crate::shell::parse(line).is_ok() => self.bash(line)?,
            _ => self.in_child(|child| child.run(&words, ""))?,
        };
        Ok(outcome.output)
    }

    /// The value of an expression that is built of strings, paths and earlier variables.
    fn evaluate(&self, expression: &[Token<'_>], program: &Program<'_>) -> String {
        let is_sum = expression.contains(&Token::Mark('+'));
        let mut pieces = Vec::new();
        for (at, token) in expression.iter().enumerate() {
            let earlier = &expression[at.saturating_sub(2)..at];
            match *token {
                Token::Text("HOME", _) | Token::Name("HOME" | "home" | "homedir")
                    if !program.values.contains_key("home") =>
                {
                    pieces.push(self.home());
                }
                Token::Text(..) if earlier.contains(&Token::Name("require")) => {}
                Token::Text(text, fills) => pieces.push(self.string_value(text, fills, program)),
                Token::Name(name)
                    if program.values.contains_key(name)
                        && expression.get(at + 1) != Some(&Token::Mark('.')) =>
                {
                    pieces.push(program.values[name].clone());
                }
                Token::Name("cwd" | "getcwd" | "__dirname") => pieces.push(self.state.cwd.clone()),
                Token::Name(name) if !among(PLUMBING, name) => return UNKNOWN.into(),
                Token::Name("environ" | "getenv")
                    if !expression
                        .iter()
                        .any(|token| matches!(token, Token::Text("HOME", _))) =>
                {
                    return UNKNOWN.into();
                }
                _ => {}
            }
        }
        let value = pieces.join(if is_sum { "" } else { "/" });
        if value.is_empty() {
            UNKNOWN.into()
        } else {
            value
        }
    }

    fn string_value(&self, text: &str, fills: bool, program: &Program<'_>) -> String {
        let text = text
            .replace("\\n", "\n")
            .replace("\\\"", "\"")
            .replace("\\'", "'");
        if !fills {
            return self.with_home(&text);
        }
        let text = text.replace("${", "{");
        let mut pieces = text.split('{');
        let mut value = pieces.next().unwrap_or_default().to_owned();
        for (name, after) in pieces.map(|piece| piece.split_once('}').unwrap_or(("", piece))) {
            let known = program
                .values
                .get(name)
                .filter(|value| value.len() < 4096)
                .cloned();
            let home = || name.to_lowercase().contains("home").then(|| self.home());
            value.extend([
                &known.or_else(home).unwrap_or_else(|| UNKNOWN.into()),
                after,
            ]);
        }
        value
    }
}
