//! `hookpack report`.

use std::cmp::Reverse;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context as _;
use hookpack_packs::internal::git::Checkout;
use jiff::{SignedDuration, Span, Timestamp, Zoned, civil};
use serde::Serialize;

use crate::app::App;
use crate::hook_log;
use crate::output::{self, GOOD, failure};
use crate::report::{Reporter, Row, html, markdown, terminal};

const USUAL_RANGE: SignedDuration = SignedDuration::from_hours(24);

/// Show how each session ended, and what needs your attention
///
/// It covers this project and its worktrees: the sessions of the last 24 hours, or else the latest one.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hookpack report
  hookpack report --since 3d --html report.html
  claude -p 'Fix the build'; hookpack report --check --markdown >>\"$GITHUB_STEP_SUMMARY\"")]
pub struct Args {
    /// Sessions that ran after this: a time ago such as 8h or 3d, a date, or a date and time
    #[arg(long, value_name = "TIME", value_parser = moment)]
    since: Option<Timestamp>,
    /// Only this session, in full, by its id or the start of it
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Exit 1 if a session is failed or unchecked, or if there is none
    #[arg(long)]
    check: bool,
    /// Print JSON
    #[arg(long, group = "form")]
    json: bool,
    /// Print Markdown, for a pull request or a job summary
    #[arg(long, group = "form")]
    markdown: bool,
    /// Write a web page; with the undo pack installed, it shows every change as a diff
    #[arg(long, group = "form", value_name = "FILE")]
    html: Option<PathBuf>,
}

#[derive(Serialize)]
struct Report<'a> {
    sessions: &'a [Row],
}

fn moment(text: &str) -> Result<Timestamp, &'static str> {
    let now = Zoned::now();
    let ago = || now.checked_sub(text.parse::<Span>()?.abs());
    let local = || {
        text.parse::<civil::DateTime>()?
            .to_zoned(now.time_zone().clone())
    };
    let zoned = || ago().or_else(|_| local()).map(|it| it.timestamp());
    let moment = text.parse().or_else(|_| zoned());
    moment.map_err(
        |_| "give a time ago such as 8h or 3d, a date such as 2030-01-31, or 2030-01-31T18:00",
    )
}

impl Args {
    pub fn run(self, app: &App) -> anyhow::Result<ExitCode> {
        let rows = self.rows(app)?;
        if self.json {
            output::json(&Report { sessions: &rows })?;
        } else if self.markdown {
            output::line(markdown::render(&rows));
        } else if let Some(file) = &self.html {
            std::fs::write(file, html::render(&app.home, &rows))
                .with_context(|| format!("cannot write {}", file.display()))?;
            output::status(GOOD, "Wrote", file.display());
        } else {
            terminal::print(&rows, self.session.is_some());
        }
        let recording = app.home.check_writable();
        if let Err(error) = &recording {
            output::warning(format_args!(
                "{error:#}, so a session may have left no trace"
            ));
        }
        let is_good = recording.is_ok() && !rows.is_empty() && rows.iter().all(Row::is_good);
        Ok(ExitCode::from(u8::from(self.check && !is_good)))
    }

    /// Newest first.
    fn rows(&self, app: &App) -> anyhow::Result<Vec<Row>> {
        let reporter = Reporter {
            home: &app.home,
            root: &app.hook_root(),
        };
        let mut sessions = hook_log::sessions(&app.home, &hook_log::read(&app.home)?)?;
        let project = Checkout::in_main_checkout(reporter.root, app.home.user_dir());
        sessions.retain(|it| it.worked_in(&project) || it.worked_under(reporter.root));
        if let Some(id) = &self.session {
            let is_whole = sessions.iter().any(|it| it.id == *id);
            sessions.retain(|it| it.id == *id || (!is_whole && it.id.starts_with(id)));
            if sessions.is_empty() {
                return Err(failure(
                    format!("no session in this project has the id {id}"),
                    "`hookpack report --since 30d` lists them",
                ));
            }
        }
        let rows = sessions.into_iter().map(|session| reporter.row(session));
        let mut rows = rows.collect::<anyhow::Result<Vec<_>>>()?;
        rows.sort_by_key(|row| Reverse(row.ended));
        let after = |start| rows.partition_point(|row| row.ended >= start);
        rows.truncate(match self.since {
            Some(start) => after(start),
            None if self.session.is_some() => rows.len(),
            None => after(Timestamp::now() - USUAL_RANGE).max(1),
        });
        Ok(rows)
    }
}
