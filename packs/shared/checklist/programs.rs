//! Telling a command that never ran from a file name, an identifier or a line of output.

use crate::shared::text::is_among;
use std::cell::{Cell, OnceCell};
use std::collections::HashSet;
use std::ffi::OsString;
use std::path::Path;
use std::{env, fs};

/// Programs that people cite on their own.
const RUNNERS: &str = "ctest eslint jest just make mocha mvn mypy nox phpunit pyright pytest rake \
    rspec rubocop tox tsc vitest";
/// Programs that are commands whenever they have arguments, whether or not they are installed.
const TOOLS: &str = "bash bazel bun bundle cargo cmake composer curl dart deno docker dotnet \
    flutter git go gradle grep helm kubectl mix node npm npx php pip pnpm poetry python python3 rg \
    ruby ruff sh swift terraform uv yarn zig";
/// Installed programs whose names more often begin a line of output.
const ENGLISH: &str = "as at done file from host id import install join last let link login more \
    open patch print sort sum test time top type users which who write yes";
/// Second words that make a sentence of the first, as in `diff is empty`.
const VERBS: &str = "are failed has is not ok passed was";
/// Up to this many searches of `PATH` cost less than listing it.
const MAX_SEARCHES: usize = 64;

/// The programs on `PATH`.
#[derive(Default)]
pub(crate) struct Installed {
    searches: Cell<usize>,
    /// Without their endings, since Windows adds one.
    listed: OnceCell<HashSet<OsString>>,
}

impl Installed {
    fn has(&self, program: &str) -> bool {
        self.searches.update(|searches| searches + 1);
        let is_listed = || {
            let stem = Path::new(program).file_stem().unwrap_or_default();
            self.listed.get_or_init(stems_on_path).contains(stem)
        };
        (self.searches.get() <= MAX_SEARCHES || is_listed()) && which::which(program).is_ok()
    }
}

fn stems_on_path() -> HashSet<OsString> {
    let path = env::var_os("PATH").unwrap_or_default();
    let files = env::split_paths(&path).flat_map(fs::read_dir).flatten();
    let stems = files.filter_map(|file| Some(file.ok()?.path().file_stem()?.to_owned()));
    stems.collect()
}

pub(crate) fn opens_with_known(text: &str) -> bool {
    let program = text.split_whitespace().next().unwrap_or_default();
    !program.contains(char::is_uppercase)
        && (is_among(program, RUNNERS) || is_among(program, TOOLS))
}

pub(crate) fn looks_like_command(text: &str, installed: &Installed) -> bool {
    let mut words = text.split_whitespace().skip_while(|it| it.contains('='));
    let Some(program) = words.next().map(|word| word.trim_start_matches('(')) else {
        return false;
    };
    let arguments: Vec<&str> = words.collect();
    let Some(first) = arguments.first() else {
        let ending = program.strip_prefix("./").map(|path| path.rsplit_once('.'));
        let is_script = ending.is_some_and(|end| end.is_none_or(|(_, end)| end == "sh"));
        let is_runner = opens_with_known(program) && is_among(program, RUNNERS);
        return is_runner || (is_script && !program.ends_with('/'));
    };
    if follows_a_name(first) {
        return program == "timeout" && arguments.len() > 1 && !first.starts_with(['=', ':']);
    }
    let is_name = !program.contains(char::is_uppercase) && !is_among(program, ENGLISH);
    opens_with_known(program)
        || program == "cd"
        || program.starts_with("./")
        || program.starts_with("bin/")
        || program.strip_suffix(".sh").is_some()
        || arguments.iter().copied().any(is_flag)
        || (is_name && installed.has(program))
}

/// The second word of `go 1.22`, `retries = 3`, `a.rs -> b.rs`, `npm ERR! code` or `diff is empty`.
fn follows_a_name(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_digit() || "=:{(".contains(c))
        || word.ends_with([':', '!'])
        || word == "->"
        || is_among(word, VERBS)
}

fn is_flag(word: &str) -> bool {
    let name = word.trim_start_matches('-');
    name.len() < word.len() && name.starts_with(char::is_alphabetic)
}
