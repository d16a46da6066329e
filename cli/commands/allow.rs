//! `hookpack allow`.

use std::process::ExitCode;

use hookpack_packs::internal::overrule::{Allowance, Overrules, StoppedCall};

use crate::app::App;
use crate::output::{self, GOOD, failure};

/// Allow a call that command-guard stopped, for you in this project
///
/// The agent then has to make the same call again. With no ID, lists what you have allowed.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  hookpack allow last\n  hookpack allow 3f9a1c --always")]
pub struct Args {
    /// The id that command-guard printed, or `last`
    id: Option<String>,
    /// Let it through every time, rather than once
    #[arg(long, requires = "id")]
    always: bool,
    /// Take the permission back
    #[arg(long, requires = "id", conflicts_with = "always")]
    revoke: bool,
}

impl Args {
    pub fn run(self, app: &App) -> anyhow::Result<ExitCode> {
        let root = app.hook_root();
        let overrules = Overrules {
            home: &app.home,
            root: &root,
        };
        let allowances = overrules.allowances()?;
        let Some(id) = &self.id else {
            list(&allowances);
            return Ok(ExitCode::SUCCESS);
        };
        let mut known: Vec<StoppedCall> = allowances.into_iter().map(|it| it.stop).collect();
        if !self.revoke {
            known.extend(overrules.stops()?);
        }
        let Some(stop) = known
            .iter()
            .rfind(|stop| id == "last" || stop.id().eq_ignore_ascii_case(id))
        else {
            let (what, hint) = if self.revoke {
                ("allowed", "`hookpack allow` lists what is allowed")
            } else {
                (
                    "stopped",
                    "run this in the agent's project; `hookpack report` lists the stops",
                )
            };
            let which = if id == "last" {
                String::new()
            } else {
                format!(" with the id {id}")
            };
            return Err(failure(
                format!("no call{which} has been {what} in {}", root.display()),
                hint,
            ));
        };
        if self.revoke {
            overrules.revoke(stop)?;
            output::status(GOOD, "Revoked:", &stop.call);
        } else {
            overrules.allow(stop, self.always)?;
            output::status(
                GOOD,
                if self.always {
                    "Allowed for good:"
                } else {
                    "Allowed once:"
                },
                &stop.call,
            );
            output::line(format_args!("It was stopped by {}", stop.why));
            output::line("Tell the agent to make the same call again.");
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn list(allowances: &[Allowance]) {
    if allowances.is_empty() {
        return output::line("You have allowed no call in this project.");
    }
    let row = |it: &Allowance| {
        [
            it.stop.id(),
            if it.always { "always" } else { "once" },
            &it.stop.call,
        ]
        .map(String::from)
    };
    output::columns(["ID", "ALLOWED", "CALL"], allowances.iter().map(row));
}
