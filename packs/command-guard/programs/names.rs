//! The plain uses of `cut`, `tr` and `sed` on known text, with which a new name is made of an old one.

use regex_lite::Regex;

use crate::command_guard::options::Options;
use crate::command_guard::trace::{Call, symbolic};

/// Longer text is no list of names.
const LONGEST: usize = 4096;

/// What the filter prints; `None` if that is not worked out.
pub(super) fn filtered(call: Call<'_>) -> Option<String> {
    let is_known = |text: &str| (1..LONGEST).contains(&text.len()) && symbolic::is_known(text);
    if !matches!(call.program, "cut" | "tr" | "sed")
        || !is_known(call.input)
        || !is_known(&call.args.concat())
    {
        return None;
    }
    let options = Options::parse(call.args, if call.program == "cut" { "-d -f" } else { "" });
    let each_line = |change: &dyn Fn(&str) -> String| {
        Some(call.input.lines().map(|line| change(line) + "\n").collect())
    };
    match (call.program, &options.operands[..], options.flags.len()) {
        ("cut", [], _) => {
            let mark = options.value("-d").filter(|mark| !mark.is_empty())?;
            let field = options.value("-f")?.parse::<usize>().ok()?.checked_sub(1)?;
            each_line(&|line| {
                if line.contains(mark) {
                    line.split(mark).nth(field).unwrap_or_default()
                } else {
                    line
                }
                .to_owned()
            })
        }
        ("tr", ["A-Z" | "[:upper:]", "a-z" | "[:lower:]"], 0) => Some(call.input.to_lowercase()),
        ("tr", [old, new], 0) if old.len() == 1 && new.len() == 1 => {
            Some(call.input.replace(old, new))
        }
        ("tr", ["0-9" | "[:digit:]"], 1) if options.has("-d") => {
            Some(call.input.replace(|c: char| c.is_ascii_digit(), ""))
        }
        ("sed", [script], flags) if flags == usize::from(options.has("-E -r -e")) => {
            let (regex, new, times) = substitution(script, options.has("-E -r"))?;
            each_line(&|line| {
                regex
                    .replacen(line, times, regex_lite::NoExpand(new))
                    .into_owned()
            })
        }
        _ => None,
    }
}

/// `s/old/new/g`, where `new` is plain text.
fn substitution(script: &str, is_extended: bool) -> Option<(Regex, &str, usize)> {
    let mut rest = script.strip_prefix('s')?.chars();
    let mark = rest.next()?;
    let [old, new, flags @ ("" | "g")] = rest.as_str().split(mark).collect::<Vec<_>>()[..] else {
        return None;
    };
    // These mean one thing to a basic expression, and another to an extended one.
    let is_plain =
        (is_extended || !old.contains(['(', '{', '+', '?', '|'])) && !new.contains(['\\', '&']);
    let regex = Regex::new(old)
        .ok()
        .filter(|_| is_plain && new.len() < 64)?;
    Some((regex, new, usize::from(flags.is_empty())))
}
