//! Mistakes in a valid `pack.toml` that would leave a hook silently dead.

use std::path::Path;

use hookpack_packs::Builtin;
use hookpack_packs::protocol::vocabulary::{self, Matched};
use hookpack_packs::text::closest;
use hookpack_registry::{Hook, Pack, Run};
use regex_lite::Regex;

/// A bare word with one of these endings is taken to be a file of the pack.
pub(super) const SCRIPT_ENDINGS: [&str; 13] = [
    "sh", "bash", "zsh", "py", "js", "mjs", "cjs", "ts", "rb", "pl", "php", "lua", "ps1",
];

pub fn problems(pack: &Pack) -> Vec<String> {
    let manifest = pack.manifest();
    let mut problems: Vec<_> = manifest.hooks.iter().filter_map(hook_problem).collect();
    let words = manifest
        .commands()
        .flat_map(|words| words.iter().enumerate());
    problems.extend(words.filter_map(|(position, word)| word_problem(pack, word, position == 0)));
    if let Some(Run::Builtin(code)) = &manifest.run
        && Builtin::named(code.as_str()).is_none()
    {
        problems.push(format!(
            "[run] names the built-in `{code}`, which this hookpack does not have"
        ));
    }
    if manifest.hooks.is_empty()
        && manifest.dependencies.is_empty()
        && pack.placed_files().next().is_none()
    {
        problems.push("the pack does nothing; give it [[hooks]], [files] or [dependencies]".into());
    }
    problems
}

fn suggestion<'a>(typed: &str, names: impl IntoIterator<Item = &'a str>) -> String {
    closest(typed, names)
        .map(|near| format!("; did you mean `{near}`?"))
        .unwrap_or_default()
}

fn hook_problem(Hook { event, matcher, .. }: &Hook) -> Option<String> {
    let Some((_, target)) = vocabulary::events().find(|(name, _)| name == event) else {
        return Some(format!(
            "unknown event `{event}`{}",
            suggestion(event, vocabulary::events().map(|(name, _)| name))
        ));
    };
    let matcher = matcher
        .as_deref()
        .filter(|matcher| !matches!(*matcher, "" | "*"))?;
    let fault = match (target, vocabulary::plain_names(matcher)) {
        (Matched::Nothing, _) => {
            "is ignored, since that event has nothing to match; remove it".to_owned()
        }
        (Matched::Tool, Some(mut names)) => names.find_map(tool_problem)?,
        (_, Some(_)) => return None,
        (_, None) => format!(
            "is not a valid regular expression: {}",
            regex_error(matcher)?
        ),
    };
    Some(format!("the matcher `{matcher}` of {event} {fault}"))
}

/// The client gains tools, so only a name that is plainly a slip for a known one is reported.
fn tool_problem(name: &str) -> Option<String> {
    if name.is_empty() {
        return Some("has an empty name".into());
    }
    let is_slip =
        |tool: &&str| strsim::damerau_levenshtein(&tool.to_lowercase(), &name.to_lowercase()) <= 1;
    let meant = vocabulary::tools()
        .find(is_slip)
        .filter(|_| vocabulary::tools().all(|tool| tool != name))?;
    Some(format!(
        "names `{name}`, which is no tool; did you mean `{meant}`?"
    ))
}

fn regex_error(matcher: &str) -> Option<regex_lite::Error> {
    // The client's JavaScript has look-around, which is a plain group as far as syntax goes.
    let plain = ["(?=", "(?!", "(?<=", "(?<!"]
        .iter()
        .fold(matcher.to_owned(), |text, opener| text.replace(opener, "("));
    Regex::new(&plain).err()
}

fn word_problem(pack: &Pack, word: &str, is_program: bool) -> Option<String> {
    let path = word.strip_prefix("./").unwrap_or(word);
    if let Some(file) = pack.files().get(path) {
        let cannot_start = cfg!(unix) && is_program && !file.executable;
        return cannot_start.then(|| format!("[run] starts `{word}`, which is not executable; chmod +x it, or name its interpreter first"));
    }
    let is_script = Path::new(word)
        .extension()
        .is_some_and(|end| SCRIPT_ENDINGS.iter().any(|known| end == *known));
    let is_path = !word.contains(' ')
        && !word.starts_with(['-', '/'])
        && (is_script || word.starts_with("./"));
    is_path.then(|| {
        format!(
            "[run] names `{word}`, which is missing from the pack or excluded{}",
            suggestion(path, pack.files().keys().map(String::as_str))
        )
    })
}
