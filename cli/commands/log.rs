//! `hookpack log`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::process::ExitCode;

use anstyle::Style;
use hookpack_packs::internal::agent::vocabulary::BEFORE_TOOL;
use hookpack_packs::internal::pack::{Problem, ProblemKind, Summary, Verdict};
use hookpack_packs::protocol::{Outcome, Scope};
use hookpack_packs::text::{clip, count};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::Serialize;

use crate::app::App;
use crate::hook_log::{self, Record};
use crate::output::{self, failure};

/// As many entries as a person would read. `--json` has them all.
const SHOWN: usize = 50;
/// How much of an entry's reason the listing gives.
const REASON_LINES: usize = 3;

/// Show what the gates did in this project and why, newest first
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hookpack log
  claude -p 'Fix the build' && hookpack log --check")]
pub struct Args {
    /// Only this session, by its id or the start of it
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Exit 1 if the latest session ended with a gate still objecting, was interrupted, or had a gate that could not run
    #[arg(long)]
    check: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Report<'a> {
    entries: Vec<&'a Record>,
    summary: BTreeMap<&'a str, Tally>,
    #[serde(flatten)]
    check: Option<Check>,
}

/// What `--check` found.
#[derive(Default, Serialize)]
struct Check {
    session: Option<String>,
    /// `None` if there is no session, or it has no record.
    verdict: Option<Verdict>,
    problems: Vec<Record>,
}

#[derive(Default, Serialize)]
struct Tally {
    blocks: usize,
    give_ups: usize,
    millis: u64,
}

impl Args {
    pub fn run(self, app: &App) -> anyhow::Result<ExitCode> {
        let all = hook_log::read(&app.home)?;
        let root = app.paths(Scope::Project).root;
        let sessions = self.select(app, &root, &all)?;
        let is_chosen = |record: &&Record| sessions.contains(&record.session);
        let records: Vec<_> = all.iter().filter(is_chosen).collect();
        let mut summary: BTreeMap<_, Tally> = BTreeMap::new();
        for record in &records {
            let tally = summary.entry(record.pack.as_str()).or_default();
            tally.blocks += usize::from(matches!(
                record.outcome,
                Some(Outcome::Blocked | Outcome::Asked)
            ));
            tally.give_ups += usize::from(record.outcome == Some(Outcome::GaveUp));
            tally.millis += record.millis;
        }
        let report = Report {
            entries: records
                .iter()
                .copied()
                .filter(|record| record.outcome.is_some())
                .collect(),
            summary,
            check: self
                .check
                .then(|| Check::of(app, &root, sessions.first(), &records)),
        };
        let fails = report
            .check
            .as_ref()
            .is_some_and(|it| !it.problems.is_empty());
        match &report.check {
            _ if self.json => output::json(&report)?,
            _ if sessions.is_empty() && !fails => output::warning(
                "no hook has run in this project; if an agent has, run `hookpack doctor`",
            ),
            Some(check) => check.print(),
            None => print_log(&report),
        }
        Ok(ExitCode::from(u8::from(fails)))
    }

    /// The session asked for, or those that worked in this project: with `--check`, only the latest.
    fn select(&self, app: &App, root: &Path, all: &[Record]) -> anyhow::Result<BTreeSet<String>> {
        let mut found = hook_log::sessions(&app.home, all)?;
        match &self.session {
            Some(start) => {
                found.retain(|it| it.id.starts_with(start));
                found.sort_by_key(|it| it.id != *start);
            }
            None => found.retain(|it| it.worked_under(root)),
        }
        if self.check || self.session.is_some() {
            found.truncate(1);
        }
        if let Some(id) = self.session.as_ref().filter(|_| found.is_empty()) {
            return Err(failure(
                format!("the log has no session {id}"),
                "`hookpack log --json` gives each entry's session",
            ));
        }
        Ok(found.into_iter().map(|it| it.id).collect())
    }
}

impl Check {
    /// `records` are the session's entries in the log.
    fn of(app: &App, root: &Path, session: Option<&String>, records: &[&Record]) -> Self {
        let mut check = Self {
            session: session.cloned(),
            ..Self::default()
        };
        let id = session.map_or("", String::as_str);
        let as_entry = |problem: &Problem| Record::of_problem(id, root, problem);
        if session.is_some() && records.first().is_none_or(|it| it.recorded) {
            let summary = Summary::of(&app.home, id);
            check.verdict = Some(summary.verdict);
            check.problems.extend(summary.problems.iter().map(as_entry));
        } else {
            let open = hook_log::open_problems(records);
            check.problems.extend(open.into_iter().cloned());
        }
        if let Err(error) = app.home.check_writable() {
            let reason = format!("{error:#}, so the latest session may have left no trace.");
            let problem = Problem::new(ProblemKind::BadRecord, Timestamp::now(), reason);
            check.problems.push(as_entry(&problem));
            check.verdict = check.verdict.filter(|it| *it == Verdict::Failed);
        }
        check
    }

    fn print(&self) {
        for record in &self.problems {
            print_entry(record, usize::MAX);
        }
        let (style, label, ending) = match (self.problems.len(), self.verdict) {
            (0, Some(Verdict::Unchecked)) => (
                output::DOUBTFUL,
                "Unchecked:",
                "no gate unsatisfied, but no check judged its work".to_owned(),
            ),
            (0, _) => (output::GOOD, "Clean:", "no gate unsatisfied".to_owned()),
            (open, _) => (output::BAD, "Failed:", count(open, "open problem")),
        };
        let text = match &self.session {
            Some(id) => format!("session {id} ended with {ending}"),
            None => ending,
        };
        output::status(style, label, text);
    }
}

fn print_log(report: &Report) {
    report
        .entries
        .iter()
        .take(SHOWN)
        .for_each(|record| print_entry(record, REASON_LINES));
    if report.entries.len() > SHOWN {
        output::styled(
            output::QUIET,
            &format!(
                "and {} more; --json has them all",
                report.entries.len() - SHOWN
            ),
        );
    }
    output::line("");
    let cells = |(pack, tally): (&&str, &Tally)| {
        let time = format!(
            "{:.1} s",
            std::time::Duration::from_millis(tally.millis).as_secs_f64()
        );
        [
            (*pack).to_owned(),
            tally.blocks.to_string(),
            tally.give_ups.to_string(),
            time,
        ]
    };
    output::columns(
        ["PACK", "BLOCKS", "GIVE-UPS", "TIME"],
        report.summary.iter().map(cells),
    );
}

fn print_entry(record: &Record, most_lines: usize) {
    let (style, what) = match record.outcome {
        Some(Outcome::Passed) => (output::GOOD, "passed"),
        Some(Outcome::Asked) => (output::DOUBTFUL, "asked"),
        Some(Outcome::Blocked) if record.event == BEFORE_TOOL => (output::DOUBTFUL, "denied"),
        Some(Outcome::Blocked) => (output::DOUBTFUL, "blocked"),
        Some(Outcome::GaveUp) => (output::BAD, "gave up"),
        Some(Outcome::LoweredBar) => (output::BAD, "saw tests or checks weakened"),
        Some(Outcome::CouldNotRun) => (output::BAD, "could not run"),
        _ => (Style::new(), "noted"),
    };
    let time = record.time.to_zoned(TimeZone::system()).strftime("%F %T");
    let session: String = record.session.chars().take(8).collect();
    let place = (!session.is_empty()).then(|| format!("at {}, session {session}", record.event));
    let label = format!("{time} {} {what}", record.pack);
    output::status(style, &label, place.unwrap_or_default());
    let subject = record
        .subject
        .iter()
        .map(|subject| format!("> {}", subject.replace('\n', "\\n")));
    let reason = record.reason.iter().flat_map(|reason| reason.lines());
    let mut reason = reason.filter(|line| !line.trim().is_empty());
    for line in subject.chain(reason.by_ref().take(most_lines).map(String::from)) {
        output::line(format!("  {}", clip(&line, 400)));
    }
    let left_out = reason.count();
    if left_out > 0 {
        let more = count(left_out, "more line");
        output::styled(output::QUIET, &format!("  … {more} in --json"));
    }
}
