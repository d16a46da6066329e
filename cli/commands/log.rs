//! `hookpack log`.

use std::collections::{BTreeMap, BTreeSet};
use std::process::ExitCode;

use anstyle::Style;
use hookpack_packs::protocol::{Outcome, Scope};
use hookpack_packs::text::{clip, count};
use jiff::tz::TimeZone;
use serde::Serialize;

use crate::app::App;
use crate::hook_log::{self, Record};
use crate::output::{self, failure};

/// As many entries as a person would read. `--json` has them all.
const SHOWN: usize = 50;

/// Show what the gates did in this project and why, newest first
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hookpack log
  claude -p 'Fix the build' && hookpack log --check")]
pub struct Args {
    /// Only this session, by its id or the start of it
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Exit 1 if the latest session ended with a give-up, a lowered bar or a gate that could not run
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
    /// With `--check`, the entries that fail it.
    #[serde(skip_serializing_if = "Option::is_none")]
    problems: Option<Vec<&'a Record>>,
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
        let records = self.select(app, &all)?;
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
            problems: self.check.then(|| hook_log::open_problems(&records)),
        };
        match (&report.problems, records.first()) {
            _ if self.json => output::json(&report)?,
            (_, None) => output::warning(
                "no hook has run in this project; if an agent has, run `hookpack doctor`",
            ),
            (Some(problems), Some(latest)) => print_check(&latest.session, problems),
            (None, Some(_)) => print_log(&report),
        }
        Ok(
            if report.problems.is_some_and(|problems| !problems.is_empty()) {
                ExitCode::FAILURE
            } else {
                ExitCode::SUCCESS
            },
        )
    }

    /// Whole sessions: the one asked for, or those that worked in this project.
    fn select<'a>(&self, app: &App, all: &'a [Record]) -> anyhow::Result<Vec<&'a Record>> {
        let sessions = |wanted: &dyn Fn(&Record) -> bool| {
            all.iter()
                .filter(|record| wanted(record))
                .map(|record| record.session.as_str())
                .collect::<Vec<_>>()
        };
        let root = app.paths(Scope::Project).root;
        let mut found = match &self.session {
            Some(id) if all.iter().any(|record| record.session == *id) => vec![id.as_str()],
            Some(id) => sessions(&|record| record.session.starts_with(id)),
            None => sessions(&|record| {
                dunce::canonicalize(&record.project)
                    .as_ref()
                    .unwrap_or(&record.project)
                    .starts_with(&root)
            }),
        };
        if let Some(id) = self.session.as_ref().filter(|_| found.is_empty()) {
            return Err(failure(
                format!("the log has no session {id}"),
                "`hookpack log --json` gives each entry's session",
            ));
        }
        if self.check || self.session.is_some() {
            found.truncate(1);
        }
        let found = BTreeSet::from_iter(found);
        Ok(all
            .iter()
            .filter(|record| found.contains(record.session.as_str()))
            .collect())
    }
}

fn print_check(session: &str, problems: &[&Record]) {
    for record in problems {
        print_entry(record);
    }
    if problems.is_empty() {
        output::status(
            output::GOOD,
            "Clean:",
            format!("session {session} ended with no gate unsatisfied"),
        );
    } else {
        output::status(
            output::BAD,
            "Failed:",
            format!(
                "session {session} ended with {}",
                count(problems.len(), "open problem")
            ),
        );
    }
}

fn print_log(report: &Report) {
    report
        .entries
        .iter()
        .take(SHOWN)
        .for_each(|record| print_entry(record));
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

fn print_entry(record: &Record) {
    let (style, what) = match record.outcome {
        Some(Outcome::Passed) => (output::GOOD, "passed"),
        Some(Outcome::Asked) => (output::DOUBTFUL, "asked"),
        Some(Outcome::Blocked) => (output::DOUBTFUL, "blocked"),
        Some(Outcome::GaveUp) => (output::BAD, "gave up"),
        Some(Outcome::LoweredBar) => (output::BAD, "saw the bar lowered"),
        Some(Outcome::CouldNotRun) => (output::BAD, "could not run"),
        _ => (Style::new(), "noted"),
    };
    let time = record.time.to_zoned(TimeZone::system()).strftime("%F %T");
    let session: String = record.session.chars().take(8).collect();
    output::status(
        style,
        &format!("{time} {} {what}", record.pack),
        format!("at {}, session {session}", record.event),
    );
    let subject = record
        .subject
        .iter()
        .map(|subject| format!("> {}", subject.replace('\n', "\\n")));
    let reason = record.reason.iter().flat_map(|reason| {
        reason
            .lines()
            .filter(|line| !line.trim().is_empty())
            .take(3)
    });
    for line in subject.chain(reason.map(String::from)) {
        output::line(format!("  {}", clip(&line, 200)));
    }
}
