//! The report as one page that runs nothing and loads nothing. The templates escape all they are given.

use hookpack_packs::internal::history::{History, Step, shown};
use hookpack_packs::protocol::Home;
use hookpack_packs::text::{count, printable};
use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::{Row, tally};
use crate::output;

const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'";
/// Of all the diffs on a page, in bytes. Later changes are only named.
const MAX_DIFFS: usize = 8 << 20;
const DIFFS_OF_A_STEP: usize = 100;

pub fn render(home: &Home, rows: &[Row]) -> String {
    let mut room = MAX_DIFFS;
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                title { "hookpack report" }
                link rel="icon" href="data:,";
                style { (PreEscaped(include_str!("report.css"))) }
            }
            body {
                h1 { "hookpack report" }
                p { (tally(rows)) }
                @for row in rows { (session(home, row, &mut room)) }
            }
        }
    };
    printable(&page.into_string())
}

fn session(home: &Home, row: &Row, room: &mut usize) -> Markup {
    let [id, ended, agent, branch, took, verdict, task] = row.cells(usize::MAX);
    html! {
        section {
            h2 { span class={ "verdict " (verdict) } { (verdict) } " " (task) }
            p.quiet {
                "Session " (id) " · " (agent) " · branch " (branch) " · took " (took) " · ended " (ended)
                " · " (count(row.changed_files, "file")) " changed"
            }
            @for need in &row.needs {
                h3 { (need.title()) }
                pre { (need.text) }
                @if let Some(command) = &need.command { pre.command { (command) } }
            }
            @for folder in &row.folders { (timeline(&History::of(home, folder), &row.id, room)) }
        }
    }
}

fn timeline(history: &History, session: &str, room: &mut usize) -> Markup {
    let is_shown = |step: &anyhow::Result<Step>| {
        step.as_ref()
            .map_or(true, |step| step.session.as_deref() == Some(session))
    };
    let steps: Vec<_> = history.steps().filter(is_shown).collect();
    html! {
        @if !steps.is_empty() {
            h3 { "Steps" }
            ol {
                @for step in steps.iter().rev() {
                    @match step {
                        Ok(step) => li { (changes(history, step, room)) },
                        Err(error) => li.removed { (format!("{error:#}")) },
                    }
                }
            }
        }
    }
}

fn changes(history: &History, step: &Step, room: &mut usize) -> Markup {
    html! {
        span.quiet { (output::local_time(step.time)) " · step " (step.id) }
        pre { (step.call) }
        @for (number, change) in step.changes.iter().enumerate() {
            details {
                summary { (change.kind()) " " code { (shown(&change.path)) } }
                @if *room > 0 && number < DIFFS_OF_A_STEP {
                    (diff(&history.patch(change), room))
                } @else {
                    p.quiet { "Left out to keep this page small; see " code { "hookpack history --patch" } "." }
                }
            }
        }
    }
}

fn diff(patch: &str, room: &mut usize) -> Markup {
    *room = room.saturating_sub(patch.len());
    html! {
        pre.diff {
            @for line in patch.split_inclusive('\n') {
                span.added[line.starts_with('+')].removed[line.starts_with('-')] { (line) }
            }
        }
    }
}
