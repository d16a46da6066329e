//! The plain destructive calls in a program: that of `python -c` or `node -e`, or one in a file.
//!
//! In a few lines, every call is taken to run. In a file, only those that its top level leads to.

mod blocks;
mod branches;
mod calls;
mod cloud;
mod imports;
mod inputs;
mod outline;
mod tokens;
mod values;
mod walk;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use self::blocks::{Block, Kind, Source};
pub(super) use self::outline::follow_rake;
pub(super) use self::tokens::Syntax;
use self::tokens::Token::{self, Name};
use crate::command_guard::effect::Effect;
use crate::command_guard::options::among;
use crate::command_guard::trace::symbolic::{DOWNLOAD, UNKNOWN};
use crate::command_guard::trace::{Outcome, Traced, Tracer};
use crate::shared::fs::{slashed, tidy};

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
}
