//! Running the check once, to learn whether it works and how long it needs.

use std::time::Duration;

use hookpack_packs::Context;
use hookpack_packs::protocol::Scope;
use hookpack_packs::verify_gate::{self, Report, Status};
use indicatif::{ProgressBar, ProgressStyle};

use super::VERIFY_GATE;
use crate::app::App;
use crate::output;
use crate::project::Project;
use crate::sources::builtin_pack;

/// The seconds that a check gets on its first run, which may have to build everything.
const FIRST_TIMEOUT: u64 = 1800;
/// A busy machine takes longer, so the timeout is this many times the first run.
const HEADROOM: u64 = 3;

pub struct Trial {
    pub statuses: Vec<Status>,
    /// The seconds that the check should have, if that is more than it has.
    pub longer_timeout: Option<u64>,
}

pub fn try_check(app: &App, scope: Scope) -> anyhow::Result<Trial> {
    let usual = app.scoped_context(VERIFY_GATE, scope)?;
    let project = Project::load(app.paths(scope))?;
    let pack = builtin_pack(usual.builtin());
    let timeout = project
        .manifest
        .config(VERIFY_GATE, &pack.manifest().config)
        .remove("timeout");
    let timeout = timeout.as_ref().and_then(toml::Value::as_integer);
    let timeout = timeout.map_or(0, i64::unsigned_abs);

    let mut patient = project.edit_manifest()?;
    let first = i64::try_from(timeout.max(FIRST_TIMEOUT))?;
    patient.set(&["config", VERIFY_GATE, "timeout"], first.into())?;
    let config = project.config_file(VERIFY_GATE, &patient.text().unwrap_or_default());
    let context = Context::new(
        usual.builtin(),
        app.home.clone(),
        scope,
        usual.root().to_owned(),
        config,
    );

    output::status(
        output::GOOD,
        "Running",
        "the check once, to time it. The gates are already on, so Ctrl-C is safe.",
    );
    let style = ProgressStyle::with_template("{spinner} running for {elapsed}")?;
    let spinner = ProgressBar::new_spinner().with_style(style);
    spinner.enable_steady_tick(Duration::from_millis(120));
    let (mut statuses, mut slowest) = (Vec::new(), Duration::ZERO);
    let ran = verify_gate::run_checks(&context, |report| {
        spinner.suspend(|| show(&report));
        statuses.push(report.status);
        // A check that hangs says nothing about the time that it needs.
        if report.status != Status::Inconclusive {
            slowest = slowest.max(report.took);
        }
    });
    spinner.finish_and_clear();
    ran?;
    let needed = HEADROOM * (slowest.as_secs() + 1);
    Ok(Trial {
        statuses,
        longer_timeout: (needed > timeout).then(|| needed.next_multiple_of(60)),
    })
}

fn show(report: &Report) {
    let (style, label) = match report.status {
        Status::Passed => (output::GOOD, "Passed:"),
        Status::Flaky => (output::DOUBTFUL, "Passed only on a retry:"),
        _ => (output::BAD, "Did not pass:"),
    };
    let seconds = report.took.as_secs_f64();
    output::status(
        style,
        label,
        format_args!("{} in {seconds:.1} s", report.check),
    );
    report.details.lines().for_each(output::line);
}
