//! `hookpack whoami`.

use std::process::ExitCode;

use super::login::describe;
use crate::app::App;
use crate::output::{self, failure};
use crate::registries::{Choice, LICENSE_VARIABLE};

/// Ask a registry whether your licence is valid, and when it expires
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    registry: Choice,
}

impl Args {
    pub fn run(self, app: &App) -> anyhow::Result<ExitCode> {
        let registry = self.registry.resolve(&app.home)?;
        let name = &registry.name;
        if registry.license_key(&app.home)?.is_none() {
            return Err(failure(
                format!("you are not logged in to {name}"),
                format!("run `hookpack login --registry {name}`"),
            ));
        }
        let license = describe(&registry.client(&app.home, false)?.license()?);
        output::line(format_args!("{name} ({}): {license}", registry.url));
        if registry.uses_license_variable() {
            output::line(format_args!("The key comes from {LICENSE_VARIABLE}."));
        }
        Ok(ExitCode::SUCCESS)
    }
}
