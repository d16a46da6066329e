//! `hookpack logout`.

use std::process::ExitCode;

use crate::app::App;
use crate::output::{self, GOOD};
use crate::registries::{Choice, LICENSE_VARIABLE};

/// Forget a registry's licence key; installed packs keep working
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    registry: Choice,
}

impl Args {
    pub fn run(self, app: &App) -> anyhow::Result<ExitCode> {
        let registry = self.registry.resolve(&app.home)?;
        if registry.set_license_key(&app.home, None)? {
            output::status(GOOD, "Logged out", format_args!("of {}", registry.name));
        } else {
            output::line(format_args!("You were not logged in to {}.", registry.name));
        }
        if registry.uses_license_variable() {
            output::warning(format_args!("{LICENSE_VARIABLE} is set, and is still used"));
        }
        Ok(ExitCode::SUCCESS)
    }
}
