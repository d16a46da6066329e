//! `hookpack publish`.

use std::path::PathBuf;
use std::process::ExitCode;

use hookpack_packs::text::count;
use hookpack_registry::{Index, Pack, Publisher};

use crate::app::App;
use crate::authoring::check;
use crate::output::{self, GOOD, QUIET};
use crate::registries::operator::Keys;

/// Sign packs and add them to a registry's folder
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hookpack publish ./acme-lint --to ./site --keys ~/registry-keys
  hookpack publish ./paid/* --to ./site --keys ~/registry-keys --licensed")]
pub struct Args {
    /// Folders that hold a pack.toml
    #[arg(value_name = "PACK_DIR", required = true)]
    packs: Vec<PathBuf>,
    /// The registry's folder
    #[arg(long, value_name = "DIR")]
    to: PathBuf,
    #[command(flatten)]
    keys: Keys,
    /// Have hookpack-server give these releases only to a valid licence key
    #[arg(long)]
    licensed: bool,
}

impl Args {
    pub fn run(self, _app: &App) -> anyhow::Result<ExitCode> {
        let packs = self.packs.iter().map(|folder| Pack::from_dir(folder));
        let packs = packs.collect::<Result<Vec<_>, _>>()?;
        let keys = self.keys.open();
        let mut publisher = Publisher::open(&self.to, &keys)?;
        let added = publisher.publish(&packs, self.licensed)?;
        for (pack, is_new) in packs.iter().zip(added) {
            let release = format!("{} {}", pack.manifest().name, pack.manifest().version);
            if is_new {
                let files = count(pack.files().len(), "file");
                let terms = if self.licensed { ", licensed" } else { "" };
                output::status(
                    GOOD,
                    "Published",
                    format_args!("{release} ({files}{terms})"),
                );
                warn_of_surprises(pack, publisher.index(), self.licensed);
            } else {
                output::status(
                    QUIET,
                    "Unchanged",
                    format_args!("{release} is already published"),
                );
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn warn_of_surprises(pack: &Pack, index: &Index, licensed: bool) {
    let name = &pack.manifest().name;
    for problem in check::problems(pack) {
        output::warning(format_args!("{name}: {problem}"));
    }
    if !licensed && index.releases(name).iter().any(|release| release.licensed) {
        output::warning(format_args!(
            "this release of {name} is free to anyone, though others of it were published with --licensed"
        ));
    }
    for (dependency, requirement) in &pack.manifest().dependencies {
        let mut releases = index.releases(dependency).iter();
        if !releases.any(|release| !release.yanked && requirement.matches(&release.version)) {
            output::warning(format_args!(
                "{name} cannot be installed until {dependency} {requirement} is published here"
            ));
        }
    }
}
