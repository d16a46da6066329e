//! `hookpack pack`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context as _;
use hookpack_packs::text::count;
use hookpack_registry::{Pack, PackName};

use crate::app::App;
use crate::authoring::{TEMPLATE, check, convert, replay};
use crate::output::{self, failure};

/// Write, check and test a pack of your own
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hookpack pack new acme-lint
  hookpack pack new our-lint --from lint.sh
  hookpack pack check acme-lint
  hookpack pack test acme-lint")]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Make a folder with a working script pack and its tests
    New {
        name: PackName,
        /// Start from hooks that exist: a settings file, a plugin's folder, or a part of a hook's command
        #[arg(long, value_name = "SOURCE")]
        from: Option<String>,
    },
    /// Find unknown events, bad matchers and missing files
    Check { dir: PathBuf },
    /// Run the cases in the pack's tests folder
    Test { dir: PathBuf },
}

impl Args {
    pub fn run(self, app: &App) -> anyhow::Result<ExitCode> {
        let passed = match &self.action {
            Action::New { name, from: None } => create(name).map(|()| true)?,
            Action::New {
                name,
                from: Some(from),
            } => create_from(app, name, from)?,
            Action::Check { dir } => check(dir)?,
            Action::Test { dir } => test(dir)?,
        };
        Ok(if passed {
            ExitCode::SUCCESS
        } else {
            ExitCode::FAILURE
        })
    }
}

fn make_folder(name: &PackName) -> anyhow::Result<&Path> {
    let folder = Path::new(name.as_str());
    fs::create_dir(folder).map_err(|error| {
        failure(
            format!("cannot create {name}: {error}"),
            "choose another name, or another folder with -C",
        )
    })?;
    Ok(folder)
}

fn create_from(app: &App, name: &PackName, from: &str) -> anyhow::Result<bool> {
    let converted = convert::convert(app, name.as_str(), from)?;
    let folder = make_folder(name)?;
    for (path, original) in &converted.files {
        let copy = folder.join(path);
        fs::create_dir_all(copy.parent().unwrap_or(folder))?;
        fs::copy(original, copy).with_context(|| format!("cannot copy {}", original.display()))?;
    }
    fs::write(folder.join("pack.toml"), converted.manifest)?;
    output::status(
        output::GOOD,
        "Created",
        format!("{name}/, with {}", count(converted.hooks, "hook")),
    );
    let next = format!(
        "run `hookpack install ./{name}`, then remove the original command hooks, or they will run twice; hooks of other types were not copied"
    );
    output::status(output::DOUBTFUL, "Next:", next);
    check(folder)
}

fn create(name: &PackName) -> anyhow::Result<()> {
    let folder = make_folder(name)?;
    fs::create_dir(folder.join("tests"))?;
    for (path, text) in TEMPLATE {
        fs::write(folder.join(path), text.replace("{name}", name.as_str()))
            .with_context(|| format!("cannot write {name}/{path}"))?;
    }
    output::status(
        output::GOOD,
        "Created",
        format!("{name}/, a script pack with two tests"),
    );
    output::status(
        output::DOUBTFUL,
        "Next:",
        format!("edit {name}/hook.sh, then run `hookpack pack test {name}`"),
    );
    Ok(())
}

fn check(folder: &Path) -> anyhow::Result<bool> {
    let pack = Pack::from_dir(folder)?;
    let problems = check::problems(&pack);
    for problem in &problems {
        output::status(
            output::BAD,
            "problem:",
            format!("{}: {problem}", folder.join("pack.toml").display()),
        );
    }
    if problems.is_empty() {
        let manifest = pack.manifest();
        output::status(
            output::GOOD,
            "ok:",
            format!(
                "{} {}, {}",
                manifest.name,
                manifest.version,
                count(pack.files().len(), "file")
            ),
        );
    }
    Ok(problems.is_empty())
}

fn test(folder: &Path) -> anyhow::Result<bool> {
    let pack = Pack::from_dir(folder)?;
    let cases = replay::cases(folder)?;
    if cases.is_empty() || pack.manifest().commands().next().is_none() {
        let message = format!(
            "{} has no command with tests in tests/*.json",
            folder.display()
        );
        return Err(failure(
            message,
            "`hookpack pack new` makes a pack with examples",
        ));
    }
    let absolute = dunce::canonicalize(folder)?;
    let mut failed = 0;
    for case in &cases {
        match replay::replay(&pack, &absolute, case) {
            Ok(()) => output::status(output::GOOD, "ok:", case.display()),
            Err(error) => {
                failed += 1;
                output::status(
                    output::BAD,
                    "FAILED:",
                    format!("{}: {error:#}", case.display()),
                );
            }
        }
    }
    output::line(format!("{} passed, {failed} failed", cases.len() - failed));
    Ok(failed == 0)
}
