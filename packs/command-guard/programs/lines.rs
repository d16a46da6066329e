//! Which lines or fields of its input a plain use of sed, awk or jq prints.

use serde_json::Value;

use super::names::Substitution;
use crate::command_guard::credentials::{is_dotenv, is_harmless};
use crate::command_guard::options::Options;
use crate::command_guard::paths::{head, try_head};
use crate::command_guard::rulebook::any_of;
use crate::command_guard::trace::symbolic::{self, UNKNOWN};
use crate::command_guard::trace::{Call, Tracer};

/// The lines that match an expression, or those that do not.
pub(super) struct Choice {
    pub pattern: String,
    pub wanted: bool,
    /// They are printed as they are.
    pub is_whole: bool,
}

/// The expression in `/.../`, and what follows it.
fn address(script: &str) -> Option<(&str, &str)> {
    let (pattern, rest) = script.trim().strip_prefix('/')?.split_once('/')?;
    (!pattern.ends_with('\\')).then_some((pattern, rest.trim()))
}

/// For a substitution that blanks out values, the lines that it leaves alone.
pub(super) fn by_sed(script: &str, options: &Options<'_>) -> Option<Choice> {
    let (is_quiet, is_extended) = (options.has("-n --quiet"), options.has("-E -r"));
    if let Some((pattern, command)) = address(script) {
        let wanted = match (command, is_quiet) {
            ("p", true) | ("!d", false) => true,
            ("!p", true) | ("d", false) => false,
            _ => return None,
        };
        let pattern = super::names::extended(pattern, is_extended);
        return Some(Choice {
            pattern,
            wanted,
            is_whole: true,
        });
    }
    let change = Substitution::parse(script, is_extended)?;
    let pattern = change.regex.as_str().to_owned();
    let blanks_value = pattern.contains('=')
        && [".*", ".+"]
            .iter()
            .any(|rest| pattern.trim_end_matches('$').ends_with(rest))
        && !change.new.contains("${0}");
    // A quiet sed prints only the lines that it changed.
    (is_quiet != blanks_value).then_some(Choice {
        pattern,
        wanted: is_quiet,
        is_whole: false,
    })
}

pub(super) fn by_awk(script: &str) -> Option<Choice> {
    let script = script.trim();
    let (test, action) = script.split_at(script.find('{').unwrap_or(script.len()));
    let (test, wanted) = test
        .strip_prefix('!')
        .map_or((test, true), |test| (test, false));
    let compact = test.replace(' ', "");
    let pattern = match (compact.strip_prefix("$1==\""), address(test)) {
        (Some(name), _) => format!(
            "^{}\\b",
            regex_lite::escape(name.strip_suffix('"').filter(|it| !it.contains('"'))?)
        ),
        (_, Some((pattern, ""))) => pattern.to_owned(),
        _ => return None,
    };
    let is_one_rule = action.is_empty()
        || (action.find('}') == Some(action.len() - 1) && !action.contains("getline"));
    is_one_rule.then_some(Choice {
        pattern,
        wanted,
        is_whole: action.is_empty(),
    })
}

/// Whether an awk program prints only counts, lengths and the names before an `=`.
fn prints_no_value(script: &str, options: &Options<'_>) -> bool {
    let mut script = script
        .replace(' ', "")
        .replace("length($2)", "n")
        .replace("length($0)", "n");
    if options.value("-F") == Some("=") {
        script = script
            .replace("$1", "n")
            .replace("($2==\"\"", "(n")
            .replace("($2?", "(n?");
    }
    let has_only_actions = script
        .split('}')
        .all(|rule| rule.is_empty() || rule.contains('{'));
    has_only_actions
        && script.ends_with('}')
        && !script.contains('$')
        && !script.contains("print}")
        && !script.contains("print;")
}

/// The harmless text that `jq -r .a.b FILE` or `jq -r .a[] FILE` prints.
fn by_jq(tracer: &mut Tracer<'_>, options: &Options<'_>) -> Option<String> {
    let [filter, file] = options.operands[..] else {
        return None;
    };
    let filter = filter
        .replace(" | .", ".")
        .replace("|.", ".")
        .replace("[]?", "[]");
    let keys = filter.strip_prefix('.').filter(|it| {
        it.chars()
            .all(|c| c.is_alphanumeric() || "._[]".contains(c))
    })?;
    let text = tracer.contents(file, None);
    let file = tracer
        .whole_file(&text)
        .filter(|it| it.starts_with(tracer.guard().cwd))?;
    let dir = tracer.on_disk(".")?;
    let whole: Value = serde_json::from_str(&head(&file)).ok()?;
    let mut values = vec![&whole];
    for key in keys
        .replace("[]", ".[]")
        .split('.')
        .filter(|key| !key.is_empty())
    {
        let inside = values.into_iter().flat_map(|value| match (key, value) {
            ("[]", Value::Array(items)) => items.iter().collect(),
            ("[]", Value::Object(fields)) => fields.values().collect(),
            _ => vec![&value[key]],
        });
        values = inside.collect();
    }
    // With `[]`, the filter need not name the keys, so they cannot vouch for the values.
    let is_path = |value: &str| !keys.contains('[') || dir.join(value).exists();
    let texts: Vec<_> = values
        .iter()
        .map(|it| symbolic::known(it.as_str()?))
        .collect::<Option<_>>()?;
    let is_plain = options.has("-r --raw-output")
        && texts.iter().any(|it| is_path(it))
        && texts
            .iter()
            .all(|value| is_harmless(&format!("{keys}={value}")));
    is_plain.then(|| texts.join("\n") + "\n")
}

/// Whether a `head` or a `tail` of a file such as `.env` stops short of its secrets.
fn ends_are_harmless(tracer: &mut Tracer<'_>, call: Call<'_>) -> Option<bool> {
    let options = Options::parse(call.args, "-n");
    let [file] = options.operands[..] else {
        return None;
    };
    let count = options
        .value("-n")
        .or_else(|| options.flags.first()?.name.get(1..))
        .unwrap_or("10");
    let count = count
        .parse()
        .ok()
        .filter(|_| !count.starts_with('+') && is_dotenv(file))?;
    let text = tracer.contents(file, None);
    let text = try_head(&tracer.whole_file(&text)?).ok()?;
    let mut lines: Vec<_> = text.lines().collect();
    if call.program == "tail" {
        lines.reverse();
    }
    Some(lines.len() > count && lines.into_iter().take(count).all(is_harmless))
}

/// The column of paths that `cut` or `awk` takes from a table in the project.
pub(super) fn column_of_paths(tracer: &mut Tracer<'_>, call: Call<'_>) -> Option<String> {
    let (file, args) = call
        .args
        .split_last()
        .filter(|_| matches!(call.program, "cut" | "awk" | "sed"))?;
    if !any_of("*.{txt,csv,tsv,lst,list,manifest}", file) {
        return None;
    }
    let text = tracer.contents(file, None);
    let input = &head(
        &tracer
            .whole_file(&text)
            .filter(|it| it.starts_with(tracer.guard().cwd))?,
    );
    let column = super::names::filtered(Call {
        args,
        input,
        ..call
    })?;
    column
        .lines()
        .any(|path| !path.is_empty() && tracer.exists(path))
        .then_some(column)
}

/// What the call prints; `None` if it is not one of these plain uses.
pub(super) fn picked(tracer: &mut Tracer<'_>, call: Call<'_>) -> Option<String> {
    let valued = match call.program {
        "awk" | "gawk" => "-F -v",
        "perl" if call.args.first()? == "-pe" => "",
        "sed" | "jq" => "",
        "head" | "tail" => return ends_are_harmless(tracer, call)?.then(|| UNKNOWN.into()),
        _ => return None,
    };
    let options = Options::parse(call.args, valued);
    let (script, files) = options.operands.split_first()?;
    if options.has("-i --in-place -f")
        || (options.has("-e") && call.program != "perl")
        || !symbolic::is_known(script)
    {
        return None;
    }
    let choice = match call.program {
        "jq" => return by_jq(tracer, &options),
        // Names that pass through are kept by the rule file, unless only some lines do.
        _ if tracer.as_listing(call.input).is_some() => return None,
        "sed" | "perl" => by_sed(script, &options)?,
        _ if prints_no_value(script, &options) => return Some(UNKNOWN.into()),
        _ => by_awk(script)?,
    };
    let input = if files.is_empty() {
        call.input.to_owned()
    } else {
        tracer.all_contents(files, None)
    };
    let lines = tracer.lines_matching(&input, &choice.pattern, choice.wanted);
    Some(if choice.is_whole {
        lines
    } else {
        symbolic::filtered(&lines)
    })
}
