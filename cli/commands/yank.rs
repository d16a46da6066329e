//! `hookpack yank`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context as _;
use hookpack_registry::{PackName, Publisher};
use semver::Version;

use crate::app::App;
use crate::output::{self, GOOD, QUIET};
use crate::registries::operator::Keys;

/// Withdraw a release; only projects that already have it in their lock can still install it
#[derive(clap::Args)]
#[command(after_help = "Example:
  hookpack yank acme-lint@2.1.0 --in ./site --keys ~/registry-keys")]
pub struct Args {
    /// The release, with its exact version
    #[arg(value_name = "PACK@VERSION", value_parser = release)]
    release: (PackName, Version),
    /// The registry's folder
    #[arg(long = "in", value_name = "DIR")]
    dir: PathBuf,
    #[command(flatten)]
    keys: Keys,
    /// Offer the release again
    #[arg(long)]
    undo: bool,
}

fn release(text: &str) -> anyhow::Result<(PackName, Version)> {
    let (name, version) = text
        .split_once('@')
        .context("give the version too, as in acme-lint@2.1.0")?;
    Ok((name.parse()?, version.parse()?))
}

impl Args {
    pub fn run(self, _app: &App) -> anyhow::Result<ExitCode> {
        let ((name, version), keys) = (self.release, self.keys.open());
        let changed = Publisher::open(&self.dir, &keys)?.set_yanked(&name, &version, !self.undo)?;
        let (style, label, note) = match (changed, self.undo) {
            (true, false) => (
                GOOD,
                "Yanked",
                "; projects that have locked it still get it",
            ),
            (true, true) => (GOOD, "Restored", ""),
            (false, false) => (QUIET, "Unchanged", " is already yanked"),
            (false, true) => (QUIET, "Unchanged", " is not yanked"),
        };
        output::status(style, label, format_args!("{name} {version}{note}"));
        Ok(ExitCode::SUCCESS)
    }
}
