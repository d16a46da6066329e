//! One spelling for the many ways of running the same thing.

/// Openings that only run the rest of the line, each with its options that take a value.
const WRAPPERS: &[(&[&str], &[&str])] = &[
    (&["bundle", "exec"], &[]),
    (&["bunx"], &[]),
    (&["command"], &[]),
    (&["env"], &["-u"]),
    (&["exec"], &[]),
    (&["nice"], &["-n"]),
    (&["nohup"], &[]),
    (&["npx"], &["-p"]),
    (&["pipenv", "run"], &[]),
    (&["pnpm", "exec"], &[]),
    (&["poetry", "run"], &[]),
    (&["python", "-m"], &[]),
    (&["sudo"], &["-u"]),
    (&["time"], &[]),
    (&["timeout"], &["-k", "-s"]),
    (
        &["uv", "run"],
        &["--with", "--group", "--extra", "--python"],
    ),
];
const MAX_WRAPPERS: usize = 16;
const SHELLS: [&str; 4] = ["bash", "dash", "sh", "zsh"];
/// Options that change how it runs or what is printed, and not what is checked.
const COSMETIC: [&str; 12] = [
    "--",
    "--locked",
    "--no-color",
    "--no-fail-fast",
    "--offline",
    "--nocapture",
    "--quiet",
    "--silent",
    "--verbose",
    "-q",
    "-qq",
    "-vv",
];

/// A program and its arguments, without wrappers or cosmetic options.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Invocation(pub Vec<String>);

impl Invocation {
    pub(crate) fn new(mut words: Vec<String>) -> Self {
        for _ in 0..MAX_WRAPPERS {
            if let Some(program) = words.first_mut() {
                *program = program_name(program).to_owned();
            }
            match wrapper_length(&words) {
                Some(length) if length < words.len() => words.drain(..length),
                _ => break,
            };
        }
        if let [runner, run, ..] = words.as_slice()
            && matches!(runner.as_str(), "npm" | "pnpm" | "yarn")
            && run == "run"
        {
            words.remove(1);
        }
        // To grep, `-v` is no matter of looks.
        let is_filter = words
            .first()
            .is_some_and(|w| w.ends_with("grep") || w == "rg");
        words.retain(|word| {
            let styles = word.starts_with("--color") || word.starts_with("--tb=");
            !(COSMETIC.contains(&word.as_str()) || styles || (word == "-v" && !is_filter))
        });
        // Long options at the end take no value, so their order is of no account.
        let options = words.iter().rev().take_while(|it| it.starts_with("--"));
        let first_option = words.len() - options.count();
        words[first_option..].sort_unstable();
        Self(words)
    }

    pub(crate) fn program(&self) -> &str {
        self.0.first().map_or("", String::as_str)
    }

    pub(crate) fn arguments(&self) -> &[String] {
        self.0.get(1..).unwrap_or_default()
    }

    /// The script of `sh -c SCRIPT`.
    pub(crate) fn inline_script(&self) -> Option<&str> {
        let mut from_flag = self
            .arguments()
            .iter()
            .skip_while(|word| !is_inline_flag(word));
        from_flag
            .nth(1)
            .filter(|_| SHELLS.contains(&self.program()))
            .map(String::as_str)
    }
}

fn is_inline_flag(word: &str) -> bool {
    word.starts_with('-') && !word.starts_with("--") && word.ends_with('c')
}

/// An installed program is known by its name, and a project's script by its path.
pub(crate) fn program_name(path: &str) -> &str {
    let name = match path.rsplit_once('/') {
        Some((folder, name)) if folder.ends_with("/bin") || folder.ends_with("/.bin") => name,
        _ => path.trim_start_matches("./"),
    };
    if name == "python3" { "python" } else { name }
}

/// How many of the first words only run the rest, as `timeout 60` does.
pub(crate) fn wrapper_length(words: &[String]) -> Option<usize> {
    if let [shell, script, ..] = words
        && SHELLS.contains(&shell.as_str())
    {
        return (!script.starts_with('-')).then_some(1);
    }
    let opens = |opening: &[&str]| words.get(..opening.len()).is_some_and(|w| w == opening);
    let (opening, with_value) = WRAPPERS.iter().find(|(opening, _)| opens(opening))?;
    let mut length = opening.len();
    while let Some(word) = words.get(length)
        && (word.starts_with('-') || word.contains('='))
    {
        length += 1 + usize::from(with_value.contains(&word.as_str()));
    }
    match opening {
        ["timeout"] => Some(length + 1),
        // `command -v cargo` runs nothing.
        ["command"] if length > 1 => None,
        _ => Some(length),
    }
}
