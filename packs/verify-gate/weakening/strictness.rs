//! Settings that say how strict the check is: the coverage that it requires, and its lint and type
//! rules. Every format is read alike, as words under the section and the lines that enclose them.

use super::role::is_set_up;
use super::settings::{code_lines, indent};
use super::source::{parts, terms};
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

/// A word of a config file, and the words that lead up to it.
struct Entry<'a> {
    line: usize,
    /// The section, the enclosing lines' keys and the line's own first word, split into words.
    context: Vec<String>,
    /// The word before it.
    key: &'a str,
    value: &'a str,
}

impl Entry<'_> {
    fn is_under(&self, wanted: &[&str]) -> bool {
        self.context
            .iter()
            .any(|word| wanted.contains(&word.as_str()))
    }

    fn key_has(&self, wanted: &[&str]) -> bool {
        terms(self.key)
            .flat_map(parts)
            .any(|word| wanted.contains(&word.as_str()))
    }
}

pub(super) fn is_config(path: &str) -> bool {
    TOOL_FILES
        .iter()
        .any(|start| file_name(path).starts_with(start))
}

fn may_have_settings(path: &str) -> bool {
    is_config(path) || selection::is_config(path) || scripts::is_script(path) || is_set_up(path)
}

fn entries(text: &str) -> Vec<Entry<'_>> {
    let (mut entries, mut section) = (Vec::new(), "");
    let mut enclosing: Vec<(usize, &str)> = Vec::new();
    for (line, whole) in
        code_lines(text).filter(|(_, line)| !line.trim().is_empty() && line.len() < 2000)
    {
        if whole.starts_with('[') {
            section = whole;
            continue;
        }
        let code = whole
            .split(" #")
            .next()
            .unwrap_or(whole)
            .split(" //")
            .next()
            .unwrap_or(whole);
        let is_item = whole.trim_start().starts_with("- ");
        let depth = indent(whole) + usize::from(is_item);
        enclosing.retain(|(outer, _)| *outer < depth);
        let words = code.split(|c: char| c.is_whitespace() || "\"'`,=:;<>()[]{}%".contains(c));
        let words: Vec<_> = words
            .filter(|word| word.contains(char::is_alphanumeric))
            .collect();
        let outer = enclosing
            .iter()
            .rev()
            .take(8)
            .map(|(_, key)| *key)
            .chain([section]);
        let mut context: Vec<_> = outer.flat_map(terms).flat_map(parts).collect();
        let mut key = enclosing.last().map_or("", |(_, key)| key);
        for (at, value) in words.iter().enumerate() {
            entries.push(Entry {
                line,
                context: context.clone(),
                key,
                value,
            });
            if at < 3 {
                context.extend(terms(value).flat_map(parts));
            }
            key = value;
        }
        enclosing.extend(words.first().map(|key| (depth, *key)));
    }
    entries
}

/// The least coverage that a file requires, in each place where it says so.
fn floors<'a>(path: &str, text: &'a str) -> Vec<(Entry<'a>, f64)> {
    let lower = format!("{path} {text}").to_lowercase();
    if !may_have_settings(path)
        || !["cov", "kover", "jacoco", "nyc", "c8", "tarpaulin"]
            .iter()
            .any(|tool| lower.contains(tool))
    {
        return Vec::new();
    }
    let floor = |entry: Entry<'a>| {
        // The switch that makes the floors count is one too.
        if entry.key.contains("check-coverage") && entry.value == "true" {
            return Some((entry, 100.0));
        }
        let number: f64 = entry.value.trim_end_matches(".toBigDecimal").parse().ok()?;
        let is_for_coverage = entry.is_under(&["coverage", "cov", "kover", "coverlet", "jacoco"])
            || text
                .lines()
                .nth(entry.line - 1)
                .is_some_and(|it| it.contains("cover"))
            || (path.contains("csproj") || path.contains(".props")) && entry.key == "Threshold";
        // Codecov's threshold is a tolerance.
        let is_bound = entry.key_has(&["min", "threshold"])
            && !path.contains("codecov")
            && !entry.key_has(&["version", "sdk", "slow"]);
        let is_measure = entry.key_has(&[
            "lines",
            "line",
            "branches",
            "branch",
            "functions",
            "statements",
            "total",
            "target",
        ]);
        let is_floor = entry.key_has(&["under", "minimum"])
            && !entry.key_has(&["version", "python", "age"])
            || is_bound && (is_for_coverage || entry.key_has(&["coverage", "cov"]))
            || is_measure
                && (entry.is_under(&["threshold", "thresholds", "coverage", "nyc", "c8"])
                    || path.contains("rc"));
        (is_floor && number > 0.0 && number <= 100.0).then_some((entry, number))
    };
    entries(text).into_iter().filter_map(floor).collect()
}

pub(super) fn lowered_floors(edit: &Edit, edits: &[Edit]) -> Vec<Finding> {
    // A package that is removed takes its settings along.
    if edit.after.is_empty() && !is_config(&edit.path) {
        return Vec::new();
    }
    let (old, mut new) = (
        floors(&edit.path, &edit.before),
        floors(&edit.path, &edit.after),
    );
    let has_moved = |number: f64| {
        edits.iter().any(|other| {
            let had = floors(&other.path, &other.before);
            let mut has = floors(&other.path, &other.after).into_iter();
            has.any(|(new, floor)| floor >= number && had.iter().all(|(old, _)| old.key != new.key))
        })
    };
    let mut changed = Vec::new();
    for (entry, number) in old {
        match new.iter().position(|(other, floor)| {
            other.key == entry.key && other.value == entry.value && *floor >= number
        }) {
            Some(at) => drop(new.remove(at)),
            None => changed.push((entry, number)),
        }
    }
    let lowered = |(old, number): (Entry, f64)| {
        let at = new.iter().position(|(new, _)| new.key == old.key);
        let (line, now) = match at.map(|at| new.remove(at)) {
            Some((_, floor)) if floor >= number => return None,
            Some((new, _)) => (new.line, new.value),
            None if has_moved(number) => return None,
            None => (old.line, "nothing"),
        };
        let subject = format!("`{}` from {} to {now}", old.key, old.value);
        Some(Finding::new(&edit.path, line, Kind::FloorLowered, &subject))
    };
    changed.into_iter().filter_map(lowered).collect()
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
    let excuses = entry.key_has(&["ignore", "skip", "allow"]);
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
