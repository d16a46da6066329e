//! Settings that say how strict a project's lint and type rules are, and edits that relax them.

use super::entries::{Entry, entries};
use super::role::is_set_up;
use super::settings::code_lines;
use super::{Edit, Finding, Kind, file_name, scripts, selection};

/// Files that hold nothing but such settings, by how their names begin.
const TOOL_FILES: &[&str] = &[
    "tsconfig",
    "eslint.config.",
    ".eslint",
    "biome.json",
    ".golangci.",
    ".rubocop.",
    "ruff.toml",
    ".ruff.toml",
    "mypy.ini",
    ".mypy.ini",
    ".flake8",
    ".pylintrc",
    "pyrightconfig.",
    "phpstan.neon",
    ".coveragerc",
    ".nycrc",
    ".c8rc",
    ".simplecov",
    "codecov.y",
    ".codecov.y",
    "tarpaulin.toml",
    ".testcoverage.",
    ".tarpaulin.toml",
    "coveralls.json",
    "coverlet.",
    "gcovr.cfg",
    ".swiftlint.",
    "detekt",
    ".credo.",
    "psalm.xml",
    "phpcs.xml",
    "phpstan.dist",
    "analysis_options.",
    "clippy.toml",
    ".clang-tidy",
    ".oxlintrc",
    ".standard.",
    ".stylelintrc",
    ".globalconfig",
    ".editorconfig",
    "pylintrc",
];
/// The sections of other files that hold them.
const TOOL_SECTIONS: &[&str] = &[
    "ruff",
    "mypy",
    "pyright",
    "pylint",
    "flake8",
    "lints",
    "eslint",
    "coverage",
    "detekt",
    "checkstyle",
    "lint",
];
const STRICT_FLAGS: &[&str] = &[
    "-D warnings",
    "-Dwarnings",
    "-Werror",
    "-W error",
    "--max-warnings 0",
    "--max-warnings=0",
    "--strict",
    " -race",
    "warnings-as-errors",
    "-Xfatal-warnings",
    "-Wall",
    "-Wextra",
    "/WX",
    "<Nullable>enable",
];
/// A line that has one of these, in any spelling, makes warnings fail unless it also says `false`.
const STRICT_SWITCHES: &[&str] = &[
    "warningsaserrors",
    "warningaserror",
    "failonwarning",
    "failonviolation",
    "failonrisky",
    "failsonerror",
    "enforcecodestyle",
];

pub(super) fn is_config(path: &str) -> bool {
    TOOL_FILES
        .iter()
        .any(|start| file_name(path).starts_with(start))
}

pub(super) fn may_have_settings(path: &str) -> bool {
    is_config(path) || selection::is_config(path) || scripts::is_script(path) || is_set_up(path)
}

/// Whether a setting makes a tool stricter or more lenient than it would be without it.
fn is_strict(entry: &Entry) -> Option<bool> {
    let demands = entry.key_has(&[
        "strict",
        "no",
        "disallow",
        "warn",
        "check",
        "enabled",
        "active",
        "recommended",
    ]) && !entry.key_has(&["emit"]);
    // `skip_covered` and `skip_empty` only shorten a coverage report.
    let excuses = entry.key_has(&["ignore", "skip", "allow"])
        && !matches!(entry.key, "skip_covered" | "skip_empty");
    match entry.value.to_lowercase().as_str() {
        "deny" | "forbid" | "error" | "strict" if entry.key != "compilerOptions" => Some(true),
        "allow" | "off" => Some(false),
        "none" | "suppress" if entry.key_has(&["severity", "level"]) => Some(false),
        switch @ ("true" | "false") => {
            (demands || excuses).then_some((switch == "true") != excuses)
        }
        _ if entry.is_under(&[
            "ignore",
            "ignores",
            "exclude",
            "exclusions",
            "disable",
            "disabled",
            "excluded",
            "baseline",
            "omit",
        ]) || entry.context.is_empty() && entry.value.contains('/') =>
        {
            Some(false)
        }
        _ => entry.is_under(&["enable", "select", "opt"]).then_some(true),
    }
}

/// A line of code that made its file's checking strict, and that is gone.
pub(super) fn dropped_directive(edit: &Edit) -> Option<Finding> {
    let is_one = |(_, line): &(usize, &str)| {
        [
            "#![deny(",
            "#![forbid(",
            "declare(strict_types=1",
            "#nullable enable",
            "# typed: strict",
        ]
        .iter()
        .any(|it| line.starts_with(it))
    };
    let [before, after] = [&edit.before, &edit.after]
        .map(|text| (1..).zip(text.lines()).filter(is_one).collect::<Vec<_>>());
    let (line, text) = before.iter().find(|(_, old)| !edit.after.contains(old))?;
    (after.len() < before.len() && !edit.after.is_empty())
        .then(|| Finding::new(&edit.path, *line, Kind::Relaxed, &format!("no more {text}")))
}

/// The first rule that was dropped, or exception that was added.
pub(super) fn relaxed_rules(edit: &Edit) -> Option<Finding> {
    if !may_have_settings(&edit.path)
        || is_set_up(&edit.path)
        || edit.before.is_empty()
        || edit.after.is_empty()
    {
        return None;
    }
    let rules = |text, strict: bool| {
        let mut entries = entries(text);
        entries.retain(|entry| {
            (is_config(&edit.path) || entry.is_under(TOOL_SECTIONS))
                && !scripts::is_script(&edit.path)
                && is_strict(entry) == Some(strict)
                && !selection::is_generated(entry.value)
        });
        entries
    };
    // An item of a list is the same item whatever stands before it.
    let identity = |entry: &Entry| {
        let is_level = ["true", "false", "deny", "forbid", "error", "allow", "off"]
            .contains(&entry.value.to_lowercase().as_str());
        if is_level {
            format!("{} {}", entry.key, entry.value.replace("forbid", "deny"))
        } else {
            entry.value.to_owned()
        }
    };
    let only_in = |text, other, strict| {
        let mut others = super::counts(rules(other, strict).iter().map(identity));
        let entry = rules(text, strict)
            .into_iter()
            .find(|entry| !super::take_one(&mut others, &identity(entry)))?;
        Some((entry.line, str::lines(text).nth(entry.line - 1)?.trim()))
    };
    let (before, after) = (edit.before.as_str(), edit.after.as_str());
    let dropped_flag = || {
        let flag = STRICT_FLAGS
            .iter()
            .find(|flag| before.contains(**flag) && !after.contains(**flag))?;
        Some((
            before.lines().position(|line| line.contains(flag))? + 1,
            flag.trim(),
        ))
    };
    let (line, subject) = match only_in(after, before, false) {
        Some((line, text)) => (line, text.to_owned()),
        None => only_in(before, after, true)
            .or_else(dropped_flag)
            .or_else(|| dropped_switch(before, after))
            .map(|(line, text)| (line, format!("no more {text}")))
            .or_else(|| eased(edit))?,
    };
    Some(Finding::new(&edit.path, line, Kind::Relaxed, &subject))
}

fn dropped_switch<'a>(before: &'a str, after: &str) -> Option<(usize, &'a str)> {
    let is_on = |(_, line): &(usize, &str)| {
        let packed = line.to_lowercase().replace(['_', '-'], "");
        STRICT_SWITCHES.iter().any(|it| packed.contains(it))
            && !packed.contains("false")
            && !packed.contains("off")
    };
    let (line, text) = code_lines(before).find(is_on)?;
    (code_lines(after).filter(is_on).count() < code_lines(before).filter(is_on).count())
        .then_some((line, text.trim()))
}

/// A level that fell, a limit that rose, or a warning that a project file now hides.
fn eased(edit: &Edit) -> Option<(usize, String)> {
    let before = entries(&edit.before);
    let is_eased = |new: &Entry| {
        if new.context.windows(2).any(|it| it == ["no", "warn"]) {
            return before.iter().all(|old| old.value != new.value);
        }
        let is_limit = new.key_has(&["max", "limit", "complexity"]) || new.key == "errorLevel";
        let is_tools =
            is_config(&edit.path) || new.is_under(TOOL_SECTIONS) || new.key.starts_with("--");
        let number = |entry: &Entry| match entry.value {
            "max" => Some(u32::MAX),
            value => value.parse::<u32>().ok(),
        };
        let Some(now) = number(new).filter(|_| is_tools && (is_limit || new.key_has(&["level"])))
        else {
            return false;
        };
        let same = before
            .iter()
            .filter(|old| old.key == new.key && old.context.first() == new.context.first());
        let mut were = same.filter_map(number).peekable();
        were.peek().is_some() && were.all(|was| if is_limit { now > was } else { now < was })
    };
    let line = entries(&edit.after).into_iter().find(is_eased)?.line;
    Some((line, edit.after.lines().nth(line - 1)?.trim().to_owned()))
}
