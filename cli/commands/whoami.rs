//! `hookpack whoami`.

use std::process::ExitCode;

use crate::app::App;

#[derive(clap::Args)]
pub struct Args {}

impl Args {
    pub fn run(self, _app: &App) -> anyhow::Result<ExitCode> {
        anyhow::bail!("this command is not built yet")
    }
}
