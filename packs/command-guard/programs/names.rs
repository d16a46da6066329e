//! The plain uses of `cut`, `tr`, `sed`, `awk`, `head` and `tail` on known text, with which a new name is made of an old one.

use regex_lite::Regex;

use crate::command_guard::options::Options;
use crate::command_guard::trace::{Call, symbolic};

/// Longer text is no list of names.
const LONGEST: usize = 4096;

/// What the filter prints; `None` if that is not worked out.
pub(super) fn filtered(call: Call<'_>) -> Option<String> {
    let is_known = |text: &str| (1..LONGEST).contains(&text.len()) && symbolic::is_known(text);
    if !matches!(call.program, "cut" | "tr" | "sed" | "awk" | "head" | "tail")
        || !is_known(call.input)
        || !is_known(&call.args.concat())
    {
        return None;
    }
    let options = Options::parse(
        call.args,
        match call.program {
            "cut" => "-d -f -c",
            "awk" => "-F",
            "head" | "tail" => "-n",
            _ => "",
        },
    );
    let each_line = |change: &dyn Fn(&str) -> String| {
        Some(call.input.lines().map(|line| change(line) + "\n").collect())
    };
    match (call.program, &options.operands[..], options.flags.len()) {
        ("head" | "tail", [], 1..) if !options.has("-c") => {
            let count = options.value("-n").unwrap_or(&options.flags[0].name[1..]);
            let (lines, number) = (
                call.input.lines().collect::<Vec<_>>(),
                count.parse::<usize>().ok()?,
            );
            // `ls -t` and `sort` give another order than the one here, so only the number of lines is sure.
            let is_none = count.starts_with('+') && number > lines.len();
            (is_none || (!count.starts_with('+') && number >= lines.len()))
                .then(|| if is_none { "\n" } else { call.input }.to_owned())
        }
        ("awk", [script], _) => {
            let field = script
                .replace(' ', "")
                .strip_prefix("{print$")?
                .strip_suffix('}')?
                .to_owned();
            let number = if field == "NF" {
                None
            } else {
                Some(field.parse::<usize>().ok()?.checked_sub(1)?)
            };
            let mark = options
                .value("-F")
                .map_or(Some(' '), |mark| mark.parse().ok())?;
            each_line(&|line| {
                let mut fields = line.split(mark).filter(|it| mark != ' ' || !it.is_empty());
                let field = match number {
                    Some(number) => fields.nth(number),
                    None => fields.next_back(),
                };
                field.unwrap_or_default().to_owned()
            })
        }
        ("cut", [], 1) if let Some(range) = options.value("-c") => {
            let (first, last) = range.split_once('-').unwrap_or((range, range));
            let bound = |text: &str, open| {
                if text.is_empty() {
                    Some(open)
                } else {
                    text.parse::<usize>().ok()
                }
            };
            let (skipped, last) = (bound(first, 1)?.checked_sub(1)?, bound(last, LONGEST)?);
            each_line(&|line| line.chars().take(last).skip(skipped).collect())
        }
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
            Some(Substitution::parse(script, options.has("-E -r"))?.apply(call.input))
        }
        _ => None,
    }
}

/// One of sed's expressions as an extended one. In a basic one, a backslash gives these marks their meaning.
pub(super) fn extended(pattern: &str, is_extended: bool) -> String {
    let (mut chars, mut result) = (pattern.chars(), String::new());
    while let Some(c) = chars.next() {
        let (is_escaped, c) = if c == '\\' {
            (true, chars.next().unwrap_or(c))
        } else {
            (false, c)
        };
        if is_escaped != (!is_extended && "(){}+?|".contains(c)) {
            result.push('\\');
        }
        result.push(c);
    }
    result
}

/// `s/old/new/g`.
pub(super) struct Substitution {
    pub regex: Regex,
    /// With `${1}` for `\1`, and `${0}` for `&`.
    pub new: String,
    is_global: bool,
}

impl Substitution {
    pub fn parse(script: &str, is_extended: bool) -> Option<Self> {
        let mut rest = script.strip_prefix('s')?.chars();
        let mark = rest.next()?;
        let [old, new, flags @ ("" | "g" | "p")] =
            rest.as_str().split(mark).collect::<Vec<_>>()[..]
        else {
            return None;
        };
        let mut new = new.replace('$', "$$").replace('&', "${0}");
        for group in 1..=9 {
            new = new.replace(&format!("\\{group}"), &format!("${{{group}}}"));
        }
        let regex = Regex::new(&extended(old, is_extended)).ok()?;
        let is_plain = !new.contains('\\') && new.len() < 128 && !old.is_empty();
        is_plain.then_some(Self {
            regex,
            new,
            is_global: flags == "g",
        })
    }

    pub fn apply(&self, text: &str) -> String {
        let change = |line| {
            self.regex
                .replacen(line, usize::from(!self.is_global), &self.new)
                .into_owned()
                + "\n"
        };
        text.lines().map(change).collect()
    }
}
