//! `hookpack logout`.

use std::process::ExitCode;

use crate::app::App;
use crate::output::{self, GOOD};
use crate::registries::{LICENSE_VARIABLE, Registries};

/// Forget a registry's licence key; installed packs keep working
#[derive(clap::Args)]
pub struct Args {
    /// The registry, if it is not the default
    #[arg(long, value_name = "NAME")]
    registry: Option<String>,
}

impl Args {
    pub fn run(self, app: &App) -> anyhow::Result<ExitCode> {
        let registries = Registries::load(&app.home)?;
        let registry = registries.chosen(self.registry.as_deref())?;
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
