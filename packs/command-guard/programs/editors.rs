//! Edits in place that leave little or nothing of a file.

use std::ops::RangeInclusive;

use super::lines;
use super::names::Substitution;
use crate::command_guard::effect::Change;
use crate::command_guard::options::{Options, among};
use crate::command_guard::rulebook::finds;
use crate::command_guard::trace::{Call, Outcome, Tracer, symbolic};
use crate::shared::fs::read_text;

/// `-i.bak` keeps the old text beside the new.
fn keeps_backup(options: &Options<'_>) -> bool {
    let has_ending = |name: &str| name.contains(['.', '~']) && name.contains('i');
    options.flags.iter().any(|flag| has_ending(&flag.name))
        || options
            .value("--in-place")
            .is_some_and(|ending| ending.starts_with('.'))
}

/// A sed script without the insides of its expressions: `/!p;sg` for `/a/!p;s/b/c/g`.
fn commands(script: &str) -> String {
    let (mut chars, mut commands) = (script.chars(), String::new());
    while let Some(c) = chars.next() {
        let (end, mut parts) = match c {
            '/' => (Some(c), 1),
            's' | 'y' => (chars.next(), 2),
            _ => (None, 0),
        };
        while parts > 0
            && let Some(inner) = chars.next()
        {
            if inner == '\\' {
                chars.next();
            }
            parts -= usize::from(Some(inner) == end);
        }
        commands.extend((!c.is_whitespace()).then_some(c));
    }
    commands
}

/// `s/.*/TEXT/`, where the text has nothing of the line.
fn blanks_every_line(script: &str) -> bool {
    Substitution::parse(script.trim_end_matches('s'), false).is_some_and(|it| {
        among(".* ^.* .*$ ^.*$", it.regex.as_str())
            && !it.new.contains("${")
            && !script.contains("$&")
            && !script.contains("$_")
    })
}

/// The text that a plain `sed -i` leaves in each script, in case the call goes on to run it.
pub(super) fn scripts_after<'a>(tracer: &Tracer<'_>, call: Call<'a>) -> Vec<(&'a str, String)> {
    let options = Options::parse(
        if call.program == "sed" {
            call.args
        } else {
            &[]
        },
        "",
    );
    let mut operands = options.operands.iter().filter(|it| !it.is_empty());
    let script = operands
        .next()
        .filter(|it| options.has("-i --in-place") && !options.has("-n") && symbolic::is_known(it));
    let Some(change) = script.and_then(|it| Substitution::parse(it, options.has("-E -r"))) else {
        return Vec::new();
    };
    let after = |path: &&'a str| {
        Some((
            *path,
            change.apply(&tracer.read_script(&tracer.on_disk(path)?)?),
        ))
    };
    operands.take(4).filter_map(after).collect()
}

fn picks_nothing(tracer: &mut Tracer<'_>, choice: Option<&lines::Choice>, file: &str) -> bool {
    choice.is_some_and(|choice| {
        let text = tracer.contents(file, None);
        let left = tracer.lines_matching(&text, &choice.pattern, choice.wanted);
        tracer.finds_nothing(&left)
    })
}

/// The numbers in `2,$d`, `1,5p` or `3q`, and whether those lines are the ones kept.
fn numbered(script: &str, is_quiet: bool) -> Option<(RangeInclusive<usize>, bool)> {
    let (range, command) = script.split_at(script.find(['d', 'p', 'q', '!'])?);
    let (first, last) = range.split_once(',').unwrap_or((range, range));
    let last = if last == "$" {
        usize::MAX
    } else {
        last.parse().ok()?
    };
    let first = first.parse().ok()?;
    match (command, is_quiet) {
        ("q", false) => Some((1..=last, true)),
        ("p", true) | ("!d", false) => Some((first..=last, true)),
        ("d", false) => Some((first..=last, false)),
        _ => None,
    }
}

/// What a sed script that picks lines leaves of a project's file, if that is under a quarter of them.
fn little_left(
    tracer: &Tracer<'_>,
    script: &str,
    options: &Options<'_>,
    file: &str,
) -> Option<String> {
    let choice = lines::by_sed(script, options).filter(|it| it.is_whole);
    let numbers = numbered(script, options.has("-n --quiet"));
    let path = tracer.on_disk(file).filter(|it| {
        (choice.is_some() || numbers.is_some()) && it.starts_with(tracer.guard().cwd)
    })?;
    let keeps = |(at, line): &(usize, &str)| match (&choice, &numbers) {
        (Some(choice), _) => finds(&choice.pattern, line) == choice.wanted,
        (_, Some((range, wanted))) => range.contains(&(at + 1)) == *wanted,
        _ => true,
    };
    let text = read_text(&path, 64 << 10).ok()??;
    let left: String = text
        .lines()
        .enumerate()
        .filter(keeps)
        .flat_map(|(_, line)| [line, "\n"])
        .collect();
    let count = |text: &str| text.lines().filter(|line| !line.trim().is_empty()).count();
    (count(&left) * 4 < count(&text)).then_some(left)
}

pub(super) fn sed(tracer: &mut Tracer<'_>, call: Call<'_>) -> Outcome {
    let mut options = Options::parse(call.args, "-e -f --expression --file");
    // On macOS, `-i ''` asks for no backup.
    options.operands.retain(|operand| !operand.is_empty());
    let given = options.values("-e --expression");
    let (script, files) = match options.operands.split_first() {
        Some((script, files)) if given.is_empty() => ((*script).to_owned(), files),
        _ => (given.join(";"), options.from(0)),
    };
    let commands = commands(&script);
    let is_quiet = options.has("-n --quiet --silent") && !options.has("-in");
    let empties = (is_quiet && !commands.contains(['p', 'P']))
        || among("d 1,$d", &commands)
        || among("/.*/d /./d /^/d", &script)
        || blanks_every_line(&script);
    let choice = lines::by_sed(&script, &options).filter(|it| it.is_whole);
    if options.has("-i --in-place") && !options.has("-f --file") && !keeps_backup(&options) {
        for file in files {
            if empties || picks_nothing(tracer, choice.as_ref(), file) {
                tracer.change(file, Change::Replace(None));
            } else if let Some(left) = little_left(tracer, &script, &options, file) {
                tracer.change(
                    file,
                    if left.trim().is_empty() {
                        Change::Replace(None)
                    } else {
                        Change::Author(left)
                    },
                );
            }
        }
    }
    Outcome::default()
}

pub(super) fn awk(tracer: &mut Tracer<'_>, call: Call<'_>) -> Outcome {
    let options = Options::parse(call.args, "-i -F -v -f");
    if let (Some("inplace"), [script, files @ ..]) = (options.value("-i"), options.from(0)) {
        // What `BEGIN` and `END` print goes to the screen. A pattern with no action prints its lines.
        let each_line = script.split("END").next().unwrap_or_default();
        let each_line = match each_line.trim_start().strip_prefix("BEGIN") {
            Some(block) => block.split_once('}').unwrap_or_default().1,
            None => each_line,
        };
        let prints = each_line.contains("print")
            || !each_line
                .rsplit('}')
                .next()
                .unwrap_or_default()
                .trim()
                .is_empty();
        let choice = lines::by_awk(script);
        let is_emptied = files
            .iter()
            .any(|file| picks_nothing(tracer, choice.as_ref(), file));
        let change = if (prints && !is_emptied) || options.has("-f") {
            Change::Amend(None)
        } else {
            Change::Replace(None)
        };
        tracer.change_all(files, &change);
    }
    Outcome::default()
}

/// What `perl -i` or `ruby -i` does to its files.
pub(super) fn by_perl(code: Option<&str>, options: &Options<'_>) -> Change {
    let prints =
        code.is_none_or(|code| ["print", "say", "puts"].iter().any(|it| code.contains(it)));
    if ((prints || options.has("-p")) && !code.is_some_and(blanks_every_line))
        || keeps_backup(options)
    {
        Change::Amend(None)
    } else {
        Change::Replace(None)
    }
}
