//! `hookpack login`.

use std::io::{self, BufRead, IsTerminal, Read};
use std::process::ExitCode;

use anyhow::Context as _;
use hookpack_registry::{Index, License, LicenseKey};

use crate::app::App;
use crate::output::{self, GOOD, failure};
use crate::registries::{Choice, LICENSE_VARIABLE};

const MAX_LINE: u64 = 4096;

/// Check a licence key with a registry, and store it
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hookpack login                       asks for the key, without showing it
  hookpack login --registry acme < key.txt

In CI, set HOOKPACK_LICENSE_KEY instead; it is used for the default registry.")]
pub struct Args {
    /// The key, hk_...; if left out, it is asked for or read from stdin
    key: Option<String>,
    #[command(flatten)]
    registry: Choice,
}

impl Args {
    pub fn run(self, app: &App) -> anyhow::Result<ExitCode> {
        let registry = self.registry.resolve(&app.home)?;
        let client = registry.anonymous_client(&app.home)?;
        let key: LicenseKey = match self.key {
            Some(key) if key != "-" => key,
            _ => {
                // A registry that cannot be reached is reported when the key is checked.
                let index = client.index().ok();
                if let Some(shop) = index.as_ref().and_then(Index::shop_url) {
                    output::line(format_args!("Licence keys are sold at {shop}"));
                }
                read_key(&registry.name)?
            }
        }
        .parse()?;
        let license = client.with_license(Some(key.clone())).license()?;
        registry.set_license_key(&app.home, Some(key))?;
        output::status(
            GOOD,
            "Logged in",
            format_args!("to {}: {}", registry.name, describe(&license)),
        );
        if registry.uses_license_variable() {
            output::warning(format_args!(
                "{LICENSE_VARIABLE} is set, and is used instead"
            ));
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn read_key(registry: &str) -> anyhow::Result<String> {
    let read = if io::stdin().is_terminal() {
        rpassword::prompt_password(format!("Licence key for {registry}: "))
    } else {
        let mut lines = io::stdin().lock().take(MAX_LINE).lines();
        let first = lines.find(|line| !line.as_ref().is_ok_and(|line| line.trim().is_empty()));
        first.unwrap_or_else(|| Ok(String::new()))
    };
    let text = read.context("cannot read the licence key")?;
    if text.trim().is_empty() {
        return Err(failure(
            "no licence key was given",
            "pass it as `hookpack login KEY`, or on stdin",
        ));
    }
    Ok(text)
}

pub(super) fn describe(license: &License) -> String {
    match license.expires {
        Some(end) => format!(
            "licence {} expires on {}",
            license.id,
            end.strftime("%F at %R UTC")
        ),
        None => format!("licence {} never expires", license.id),
    }
}
