//! The coverage that a project requires, and edits that lower it.

use super::entries::{Entry, entries};
use super::strictness::{is_config, may_have_settings};
use super::{Edit, Finding, Kind, file_name};
use crate::verify_gate::advice::is_ci_file;

/// The least coverage that a file requires, in each place where it says so.
fn floors<'a>(path: &str, text: &'a str) -> Vec<(Entry<'a>, f64)> {
    let lower = format!("{path} {text}").to_lowercase();
    if !(may_have_settings(path) || is_ci_file(path))
        || !["cov", "kover", "jacoco", "nyc", "c8", "tarpaulin"]
            .iter()
            .any(|tool| lower.contains(tool))
    {
        return Vec::new();
    }
    let floor = |entry: Entry<'a>| {
        // The switch that makes the floors count is one too.
        if (entry.key.contains("check-coverage") || entry.key.contains("FailOnMinimum"))
            && entry.value == "true"
        {
            return Some((entry, 100.0));
        }
        let number: f64 = entry.value.trim_end_matches(".toBigDecimal").parse().ok()?;
        let is_for_coverage = file_name(path).contains("cov")
            || entry.is_under(&["coverage", "cov", "kover", "coverlet", "jacoco"])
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
                    || [".nycrc", ".c8rc"]
                        .iter()
                        .any(|it| file_name(path).starts_with(it)));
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
