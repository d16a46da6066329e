//! The plain destructive calls in a program: that of `python -c` or `node -e`, or one in a file.
//!
//! In a few lines, every call is taken to run. In a file, only those that its top level leads to.

mod blocks;
mod branches;
mod calls;
mod imports;
mod inputs;
mod outline;
mod tokens;
mod values;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::Path;

use self::blocks::{Block, Kind, Source};
pub(super) use self::outline::follow_rake;
pub(super) use self::tokens::Syntax;
use self::tokens::Token::{Mark, Name, Text};
use self::tokens::{Token, arguments, expression};
use crate::command_guard::effect::Effect;
use crate::command_guard::options::among;
use crate::command_guard::trace::symbolic::{DOWNLOAD, UNKNOWN};
use crate::command_guard::trace::{Outcome, Traced, Tracer};
use crate::shared::fs::{slashed, tidy};
use crate::shared::shell::{MAX_DEPTH, ParseError};

/// Begins the value of an argument that is given by name, as `NAME=VALUE`.
const NAMED: &str = "\u{1e}";
const PRINTS: &str = "print pprint log puts echo stdout";
const TAKES_ARGUMENTS: &str = "argv argparse parseArgs click typer fire commander yargs";

struct Program<'a> {
    text: &'a str,
    source: &'a Source<'a>,
    /// Those of the call, if the program looks at them.
    args: Option<&'a [String]>,
    /// A function is taken out while it runs, so that recursion ends.
    functions: BTreeMap<&'a str, Block<'a>>,
    depth: usize,
    values: BTreeMap<&'a str, String>,
    /// The variables that say whether an argument was given.
    flags: BTreeMap<&'a str, bool>,
    /// The text of each file that it has read so far, and the variables that hold some of it.
    read: String,
    holders: BTreeSet<&'a str>,
    /// What printing each variable would show of the environment.
    settings: BTreeMap<&'a str, String>,
    /// The value of each argument that it has declared to its parser, by name.
    parsed: BTreeMap<String, String>,
    /// The project's own file that each imported name comes from.
    imports: BTreeMap<&'a str, std::path::PathBuf>,
    /// The imported functions that have been followed.
    followed: BTreeSet<String>,
    /// Another file has imported this one.
    is_imported: bool,
    /// The database file that it has opened.
    database: Option<String>,
    output: String,
}

fn has_name(tokens: &[Token<'_>], names: &str) -> bool {
    let is_one = |token: &Token<'_>| matches!(token, Name(name) if among(names, name));
    tokens.iter().any(is_one)
}

fn source(text: &str, syntax: Syntax) -> Source<'_> {
    let (tokens, offsets) = tokens::tokens(text, syntax);
    Source {
        syntax,
        tokens,
        offsets,
    }
}

/// Follows a few lines that the call spells out.
pub(super) fn follow(tracer: &mut Tracer<'_>, code: &str) -> Traced {
    tracer.in_child(|tracer| {
        if code.trim_start().starts_with(DOWNLOAD) {
            tracer.note(Effect::RunDownload);
        }
        tracer.spend(code.len())?;
        let source = source(code, Syntax::Other);
        let mut program = Program::new(code, &source);
        program.imports = imports::of(tracer, &source, Path::new(tracer.state().cwd()));
        inputs::load_settings(tracer, &source);
        // In a comprehension, the loop comes after the use of its variable.
        for at in 0..source.tokens.len() {
            values::bind_loop(tracer, &mut program, at)?;
        }
        program.walk(tracer, 0..source.tokens.len())?;
        let takes_names = [".keys(", ")[0]"].iter().any(|it| code.contains(it))
            && !has_name(&source.tokens, "items values entries");
        if has_name(&source.tokens, PRINTS) && !takes_names {
            program.output += &program.read;
        }
        Ok(Outcome::printing(program.output))
    })
}

/// As [`follow`], where `text` may be a placeholder for a file's.
pub(super) fn follow_text(
    tracer: &mut Tracer<'_>,
    syntax: Syntax,
    text: &str,
    args: &[String],
) -> Traced {
    match tracer.whole_file(text) {
        Some(path) if syntax == Syntax::Other => outline::follow_file(tracer, &path),
        Some(path) => follow_file(tracer, syntax, &path, Entry::Main(None), args),
        None => follow(tracer, text),
    }
}

/// As [`follow_text`], for the file at `path`, which the call itself may have written.
pub(super) fn follow_path(
    tracer: &mut Tracer<'_>,
    syntax: Syntax,
    path: &str,
    text: &str,
    args: &[String],
) -> Traced {
    let has_functions =
        syntax != Syntax::Other && (text.contains("def ") || text.contains("function "));
    match tracer
        .on_disk(path)
        .filter(|path| has_functions && tracer.read_script(path).is_some())
    {
        Some(path) => follow_file(tracer, syntax, &path, Entry::Main(None), args),
        None => follow_text(tracer, syntax, text, args),
    }
}

/// How a file is entered.
#[derive(Clone, Copy)]
enum Entry<'a> {
    /// It is run, and then this function is.
    Main(Option<&'a str>),
    /// It is imported, and this function is called with these values.
    Import(&'a str, &'a [String]),
}

/// Follows one of the project's Python modules, and then its function `entry`.
pub(super) fn follow_module(
    tracer: &mut Tracer<'_>,
    module: &str,
    entry: Option<&str>,
    args: &[String],
) -> Traced {
    let (stem, own) = (
        module.replace('.', "/"),
        entry.map_or("__main__", |_| "__init__"),
    );
    let files =
        ["", "src/"].map(|top| [format!("{top}{stem}.py"), format!("{top}{stem}/{own}.py")]);
    let mut paths = files
        .iter()
        .flatten()
        .filter_map(|file| tracer.on_disk(file));
    match paths.find(|path| path.is_file()) {
        Some(path) => follow_file(tracer, Syntax::Python, &path, Entry::Main(entry), args),
        None => Ok(Outcome::unknown()),
    }
}

fn follow_file(
    tracer: &mut Tracer<'_>,
    syntax: Syntax,
    path: &Path,
    entry: Entry<'_>,
    args: &[String],
) -> Traced {
    let Some(text) = tracer.read_script(path) else {
        tracer.note_if_closed(path);
        return Ok(Outcome::unknown());
    };
    let source = source(&text, syntax);
    if has_name(&source.tokens, "argparse click typer commander yargs")
        && args.iter().any(|it| among("-h --help", it))
    {
        return Ok(Outcome::unknown());
    }
    let mut program = Program::new(&text, &source);
    program.is_imported = matches!(entry, Entry::Import(..));
    if !program.is_imported {
        program.imports = imports::of(tracer, &source, path.parent().unwrap_or(path));
    }
    program.args = has_name(&source.tokens, TAKES_ARGUMENTS).then_some(args);
    let (file, folder) = (slashed(&tidy(path)), slashed(&tidy(&path.join(".."))));
    program.values.extend([
        ("__file__", file.clone()),
        ("__filename", file),
        ("__dirname", folder),
    ]);
    let run = |tracer: &mut Tracer<'_>| {
        tracer.count_lines(&text);
        inputs::load_settings(tracer, &source);
        for block in (0..source.tokens.len()).filter_map(|at| source.block_at(at)) {
            tracer.spend(block.body.len())?;
            if let Kind::Function(name) = block.kind {
                program.functions.insert(name, block);
            }
        }
        program.walk(tracer, 0..source.tokens.len())?;
        // A library for command lines calls the function that is named like the subcommand.
        let subcommand = program
            .args
            .and_then(|args| args.iter().find(|it| !it.starts_with('-')));
        let is_chosen = |name: &&str| {
            subcommand
                .is_some_and(|word| branches::is_same_word(word, name.trim_start_matches("cmd")))
        };
        let chosen = program.functions.keys().copied().find(is_chosen);
        match entry {
            Entry::Main(entry) => {
                for name in entry.into_iter().chain(chosen) {
                    program.call(tracer, name, &[])?;
                }
            }
            Entry::Import(name, values) => program.call(tracer, name, values)?,
        }
        Ok(Outcome::printing(program.output))
    };
    tracer.in_child(|child| child.behind(path, Some(1), run))
}

impl<'a> Program<'a> {
    fn new(text: &'a str, source: &'a Source<'a>) -> Self {
        Self {
            text,
            source,
            args: None,
            functions: BTreeMap::new(),
            depth: 0,
            values: BTreeMap::new(),
            flags: BTreeMap::new(),
            read: String::new(),
            holders: BTreeSet::new(),
            settings: BTreeMap::new(),
            parsed: BTreeMap::new(),
            imports: BTreeMap::new(),
            followed: BTreeSet::new(),
            is_imported: false,
            database: None,
            output: UNKNOWN.into(),
        }
    }

    fn is_file(&self) -> bool {
        self.source.syntax != Syntax::Other
    }

    fn walk(&mut self, tracer: &mut Tracer<'_>, range: Range<usize>) -> Traced<()> {
        anyhow::ensure!(self.depth < MAX_DEPTH, ParseError::TooDeep);
        tracer.spend(range.len())?;
        self.depth += 1;
        let tokens = &self.source.tokens;
        // Whether a branch of the latest `if` is sure to have been taken.
        let (mut at, mut taken) = (range.start, false);
        while at < range.end {
            let Some(Block { kind, head, body }) = self.source.block_at(at) else {
                self.statement(tracer, at)?;
                at += 1;
                continue;
            };
            at = body.end.max(at + 1);
            taken &= kind == Kind::Else;
            let runs = match kind {
                Kind::Function(_) => Some(false),
                Kind::Callback { runs } => (!runs).then_some(false),
                Kind::Else if taken => Some(false),
                Kind::Case => branches::is_given(&tokens[head], self),
                Kind::If | Kind::Else => {
                    self.walk(tracer, head.clone())?;
                    branches::holds(tracer, &tokens[head], self)
                }
            };
            if runs != Some(false) {
                self.walk(tracer, body.clone())?;
            }
            taken |= runs == Some(true);
            if runs == Some(true) && has_name(&tokens[body], "return exit raise throw") {
                break;
            }
        }
        self.depth -= 1;
        Ok(())
    }

    fn statement(&mut self, tracer: &mut Tracer<'_>, at: usize) -> Traced<()> {
        values::bind_loop(tracer, self, at)?;
        let (before, rest) = self.source.tokens.split_at(at);
        match *rest {
            [Name(_), Mark('='), Mark('=' | '>'), ..] => {}
            // A keyword argument, or a field.
            [Name(_), Mark('='), ..]
                if self.is_file() && matches!(before.last(), Some(Mark('(' | ',' | '.'))) => {}
            [Name(name), Mark('='), ref rest @ ..] => {
                self.assign(tracer, name, expression(rest, ";\n,"))?;
            }
            // `NAME: TYPE = VALUE`, and `const [NAME] = VALUES`.
            [Name(name), Mark(':'), Name(_), Mark('='), ref rest @ ..]
                if !matches!(before.last(), Some(Mark('(' | ','))) =>
            {
                self.assign(tracer, name, expression(rest, ";\n,"))?;
            }
            [
                Name(_),
                Mark('['),
                Name(name),
                Mark(']' | ','),
                ref rest @ ..,
            ] if has_name(expression(rest, ";\n"), "argv") => {
                let first = self.args.and_then(|args| args.first());
                self.values
                    .insert(name, first.map_or(UNKNOWN, String::as_str).to_owned());
            }
            [Name("as"), Name(name), ..] => {
                self.values.insert(name, UNKNOWN.into());
                self.holders
                    .extend(has_name(tokens::receiver(before), "open").then_some(name));
            }
            [Name("typer"), _, Name("run"), _, Name(name), ..] => self.call(tracer, name, &[])?,
            [Name("add_argument"), Mark('('), ref rest @ ..] => {
                inputs::declare(tracer, self, &arguments(rest))
            }
            [Name(name), Mark('('), ref rest @ ..]
                if self.functions.contains_key(name) && is_own_call(before) =>
            {
                let values = self.values_of(tracer, rest)?;
                self.call(tracer, name, &values)?;
            }
            [Name(name), Mark('('), ref rest @ ..]
                if let Some(file) = imports::file_of(self, before, name) =>
            {
                let values = self.values_of(tracer, rest)?;
                if self.followed.len() < imports::MOST_CALLS
                    && self.followed.insert(format!("{name}{values:?}"))
                {
                    let syntax =
                        Syntax::of(&file.extension().unwrap_or_default().to_string_lossy());
                    follow_file(
                        tracer,
                        syntax,
                        &file,
                        Entry::Import(name, &values),
                        self.args.unwrap_or_default(),
                    )?;
                }
                // The project's own `run` or `query` most likely does what a library's would.
                calls::follow_call(tracer, self, at)?;
            }
            [Name(_), Mark('(') | Text(..) | Name("glob"), ..] | [Mark('$'), Text(..), ..] => {
                calls::follow_call(tracer, self, at)?;
            }
            _ => {}
        }
        Ok(())
    }

    fn assign(
        &mut self,
        tracer: &mut Tracer<'_>,
        name: &'a str,
        tokens: &[Token<'_>],
    ) -> Traced<()> {
        let value = values::each_of(tracer, tokens, self)?;
        tracer.spend(value.len())?;
        let shown = inputs::shown(tracer, tokens, self);
        self.settings.insert(name, shown);
        if has_name(tokens, calls::READS) {
            self.holders.insert(name);
        }
        if let [Name(truth @ ("True" | "true" | "False" | "false"))] = tokens
            && !name.contains(char::is_lowercase)
        {
            self.flags.insert(name, truth.starts_with(['T', 't']));
        } else if has_name(tokens, "includes in") {
            self.flags
                .extend(branches::holds(tracer, tokens, self).map(|holds| (name, holds)));
        }
        // A script's own idea of its folder is built in ways that are not all followed.
        if !among("__dirname __filename", name) {
            self.values.insert(name, value);
        }
        Ok(())
    }

    /// The values of the arguments that `tokens` begins with.
    fn values_of(&self, tracer: &mut Tracer<'_>, tokens: &[Token<'_>]) -> Traced<Vec<String>> {
        arguments(tokens)
            .iter()
            .map(|it| match it {
                [Name(name), Mark('='), value @ ..] => {
                    Ok(format!("{NAMED}{name}={}", self.value_of(tracer, value)?))
                }
                value => self.value_of(tracer, value),
            })
            .collect()
    }

    fn value_of(&self, tracer: &mut Tracer<'_>, tokens: &[Token<'_>]) -> Traced<String> {
        match tokens {
            [Name(truth @ ("True" | "true" | "False" | "false"))] => {
                Ok(format!("{UNKNOWN}{}", truth.to_lowercase()))
            }
            _ => values::each_of(tracer, tokens, self),
        }
    }

    fn call(&mut self, tracer: &mut Tracer<'_>, name: &str, args: &[String]) -> Traced<()> {
        let Some((name, function)) = self.functions.remove_entry(name) else {
            return Ok(());
        };
        tracer.spend(self.values.values().map(|value| value.len() + 32).sum())?;
        let (mut inner, outer_flags) = (self.values.clone(), self.flags.clone());
        let mut parameters = arguments(&self.source.tokens[function.head.clone()]);
        parameters.retain(|parameter| *parameter != [Name("self")]);
        for (number, parameter) in parameters.iter().enumerate() {
            match parameter {
                [Name(name), rest @ ..] => {
                    let by_name = args.iter().find_map(|it| {
                        it.strip_prefix(NAMED)?
                            .strip_prefix(name)?
                            .strip_prefix('=')
                    });
                    let given = by_name.or(args
                        .get(number)
                        .filter(|it| !it.starts_with(NAMED))
                        .map(String::as_str));
                    let value = match (given, rest) {
                        (Some(given), _) => given.to_owned(),
                        // A library for command lines fills in the parameters of the function that it calls.
                        (None, [Mark('='), default @ ..] | [_, _, Mark('='), default @ ..])
                            if !has_name(&self.source.tokens, "click typer fire") =>
                        {
                            self.value_of(tracer, default)?
                        }
                        _ => UNKNOWN.into(),
                    };
                    if let Some(truth) = value.strip_prefix(UNKNOWN).and_then(|it| it.parse().ok())
                    {
                        self.flags.insert(name, truth);
                    }
                    inner.insert(name, value);
                }
                [Mark('*'), Name(name)] | [Mark('.'), _, _, Name(name)] => drop(inner.insert(
                    name,
                    args.get(number..).unwrap_or_default().join(values::AND),
                )),
                _ => {}
            }
        }
        let outer = std::mem::replace(&mut self.values, inner);
        self.walk(tracer, function.body.clone())?;
        (self.values, self.flags) = (outer, outer_flags);
        self.functions.insert(name, function);
        Ok(())
    }

    /// Makes the line of token number `at` the current command.
    fn begin_line(&self, tracer: &mut Tracer<'_>, at: usize) {
        if self.is_file() {
            let offset = self.source.offsets[at];
            let start = self.text[..offset].rfind('\n').map_or(0, |end| end + 1);
            tracer.move_to_offset(offset);
            tracer.begin(&[self.text[start..].lines().next().unwrap_or_default().trim()]);
        }
    }
}

/// Whether a call is of the file's own function, and not of a namesake in a library.
fn is_own_call(before: &[Token<'_>]) -> bool {
    !matches!(before, [.., Name(owner), Mark('.')] if !among("self this", owner))
}
