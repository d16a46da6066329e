//! The `param(...)` block of a PowerShell script.

use regex_lite::Regex;

use crate::command_guard::trace::symbolic::UNKNOWN;

/// Each parameter's name in upper case, with its value for these arguments. A switch is 1 or 0.
pub(in crate::command_guard) fn parameters(script: &str, args: &[String]) -> Vec<(String, String)> {
    let lower = script.to_ascii_lowercase();
    let start = lower.find("param(").or_else(|| lower.find("param ("));
    let Some(start) = start.filter(|at| !lower[..*at].contains('{')) else {
        return Vec::new();
    };
    let mut depth = 0;
    let closes = |c: char| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        c == ')' && depth == 0
    };
    let block = script[start..]
        .split_inclusive(closes)
        .next()
        .unwrap_or_default();
    let declaration = Regex::new(
        r#"(?i)(?:(\[switch\])|[(,\]])\s*\$(\w+)(\s*=\s*(?:['"]([^'"$]*)['"]|@\(([^()$]*)\))?)?"#,
    )
    .expect("the pattern is valid");
    let mut unnamed = args.iter().take_while(|arg| !arg.starts_with('-'));
    let bind = |found: regex_lite::Captures<'_>| {
        let at = args.iter().position(|arg| {
            arg.strip_prefix('-')
                .is_some_and(|it| it.eq_ignore_ascii_case(&found[2]))
        });
        let value = if found.get(1).is_some() {
            u8::from(at.is_some()).to_string()
        } else {
            let given = at.map_or_else(|| unnamed.next(), |at| args.get(at + 1));
            // A list has an item on each line.
            let list = found.get(5).map(|it| {
                it.as_str()
                    .split(['\'', '"'])
                    .skip(1)
                    .step_by(2)
                    .collect::<Vec<_>>()
                    .join("\n")
            });
            given
                .map(String::as_str)
                .or(list.as_deref())
                .or(found.get(4).map(|it| it.as_str()))
                .unwrap_or(UNKNOWN)
                .to_owned()
        };
        (found[2].to_uppercase(), value)
    };
    declaration.captures_iter(block).map(bind).collect()
}
