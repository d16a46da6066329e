//! `hookpack pause` and `hookpack resume`.

use std::process::ExitCode;

use hookpack_packs::internal::overrule::Overrules;
use hookpack_packs::text::closest;
use jiff::{SignedDuration, Timestamp};

use crate::app::App;
use crate::output::{self, DOUBTFUL, GOOD, failure};
use crate::subscription::GATES;

const LONGEST: SignedDuration = SignedDuration::from_hours(24);

/// Switch gates off for a while, for you in this project
///
/// You are reminded at each prompt, and a session that changes files meanwhile is reported as unchecked.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  hookpack pause\n  hookpack pause verify-gate --for 20m")]
pub struct Pause {
    /// The packs [default: the three gates]
    #[arg(value_name = "PACK")]
    packs: Vec<String>,
    /// How long, such as 20m or 2h; at most 24h
    #[arg(long = "for", value_name = "DURATION", default_value = "1h", value_parser = duration)]
    length: SignedDuration,
}

/// End every pause in this project
#[derive(clap::Args)]
pub struct Resume {}

fn duration(text: &str) -> Result<SignedDuration, &'static str> {
    let length = text
        .parse()
        .ok()
        .filter(|it: &SignedDuration| it.is_positive() && *it <= LONGEST);
    length.ok_or("give a time of up to 24 hours with its unit, such as 20m or 2h")
}

impl Pause {
    pub fn run(self, app: &App) -> anyhow::Result<ExitCode> {
        let installed = app.installed_packs()?;
        if let Some(unknown) = self.packs.iter().find(|pack| !installed.contains(pack)) {
            let hint = match closest(unknown, installed.iter().map(String::as_str)) {
                Some(near) => format!("did you mean `{near}`?"),
                None => "`hookpack list` shows what is installed".to_owned(),
            };
            return Err(failure(format!("{unknown} is not installed here"), hint));
        }
        let mut packs = self.packs;
        if packs.is_empty() {
            packs.extend(
                GATES
                    .map(String::from)
                    .into_iter()
                    .filter(|gate| installed.contains(gate)),
            );
        }
        if packs.is_empty() {
            return Err(failure(
                "no gate is installed here",
                "name the pack to pause",
            ));
        }
        let until = Timestamp::now() + self.length;
        Overrules {
            home: &app.home,
            root: &app.hook_root(),
        }
        .pause(&packs, until)?;
        let (packs, until) = (packs.join(", "), output::local_time(until));
        output::status(
            DOUBTFUL,
            "Paused",
            format_args!("{packs} until {until}. `hookpack resume` ends it sooner."),
        );
        Ok(ExitCode::SUCCESS)
    }
}

impl Resume {
    #[expect(clippy::unused_self, reason = "every command is run in the same way")]
    pub fn run(self, app: &App) -> anyhow::Result<ExitCode> {
        let overrules = Overrules {
            home: &app.home,
            root: &app.hook_root(),
        };
        let packs: Vec<String> = overrules.paused().into_keys().collect();
        overrules.resume()?;
        if packs.is_empty() {
            output::line("Nothing is paused in this project.");
        } else {
            output::status(GOOD, "Resumed", packs.join(", "));
        }
        Ok(ExitCode::SUCCESS)
    }
}
