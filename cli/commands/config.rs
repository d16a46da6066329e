//! `hookpack config`.

use std::collections::BTreeSet;
use std::process::ExitCode;
use std::str::FromStr;

use anyhow::Context as _;
use hookpack_packs::internal::pack::GUARD;
use hookpack_packs::text::closest;
use hookpack_packs::{Builtin, command_guard};
use hookpack_registry::{PackName, Run};
use toml_edit::{Key, Value};

use super::ScopeName;
use crate::app::{App, not_installed};
use crate::install::{Layout, Plan, Target};
use crate::output::{self, failure};
use crate::project::manifest::Manifest;
use crate::project::{ManifestEdit, Project, ScopePaths};
use crate::prompt::ApplyOptions;
use crate::sources::{self, Chosen};
use crate::{binary, doctor, install};

/// Read or change the settings of installed packs
#[derive(clap::Args)]
#[command(after_help = r#"Examples:
  hookpack config list
  hookpack config set verify-gate.timeout 600
  hookpack config set evidence-gate.files '["specs/*/tasks.md"]'"#)]
pub struct Args {
    /// The manifest to use [default: the first of local, project and user that has the pack]
    #[arg(long, global = true, value_enum)]
    scope: Option<ScopeName>,
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Print every setting, with its default where it is not set
    List,
    /// Print one setting
    Get {
        #[arg(value_name = "PACK.KEY")]
        setting: Setting,
    },
    /// Change a setting, and update the agent's hook entries if they depend on it
    Set {
        #[arg(value_name = "PACK.KEY")]
        setting: Setting,
        /// A TOML value; plain text needs no quotes
        #[arg(allow_hyphen_values = true)]
        value: String,
    },
    /// Put a setting back to its default
    Unset {
        #[arg(value_name = "PACK.KEY")]
        setting: Setting,
    },
}

#[derive(Clone)]
struct Setting {
    pack: PackName,
    key: String,
    /// Further keys, inside a setting that is a table.
    within: Vec<String>,
}

impl FromStr for Setting {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> anyhow::Result<Self> {
        let keys: Vec<_> = Key::parse(text)
            .unwrap_or_default()
            .iter()
            .map(|key| key.get().to_owned())
            .collect();
        let [pack, key, within @ ..] = &keys[..] else {
            anyhow::bail!("write it as PACK.KEY, such as verify-gate.timeout")
        };
        Ok(Self {
            pack: pack.parse()?,
            key: key.clone(),
            within: within.to_vec(),
        })
    }
}

impl Setting {
    fn path(&self) -> Vec<&str> {
        ["config", self.pack.as_str(), &self.key]
            .into_iter()
            .chain(self.within.iter().map(String::as_str))
            .collect()
    }

    fn find<'a>(&self, config: &'a toml::Table) -> Option<&'a toml::Value> {
        self.within
            .iter()
            .try_fold(config.get(&self.key)?, |value, key| value.get(key))
    }

    fn check_known(&self, known: &toml::Table) -> anyhow::Result<()> {
        if known.contains_key(&self.key) {
            return Ok(());
        }
        let hint = closest(&self.key, known.keys().map(String::as_str))
            .map_or("`hookpack config list` shows them all".to_owned(), |near| {
                format!("did you mean `{}.{near}`?", self.pack)
            });
        Err(failure(
            format!("{} has no setting `{}`", self.pack, self.key),
            hint,
        ))
    }
}

impl Args {
    pub fn run(self, app: &App) -> anyhow::Result<ExitCode> {
        match &self.action {
            Action::List => self.list(app)?,
            Action::Get { setting } => self.get(app, setting)?,
            Action::Set { setting, value } => self.change(app, setting, |manifest, chosen| {
                set(manifest, chosen, setting, value)?;
                if setting.pack.as_str() != GUARD {
                    return Ok(());
                }
                let guard = app.scoped_context(GUARD, self.place_of(app, &setting.pack).scope)?;
                let edited = Manifest::parse("", &manifest.text().unwrap_or_default())?;
                doctor::check_rule_names(
                    &edited.own_config(GUARD),
                    &setting.key,
                    &command_guard::rules(&guard)?,
                )
            })?,
            Action::Unset { setting } => self.change(app, setting, |manifest, chosen| {
                if manifest.remove(&setting.path()) {
                    Ok(())
                } else {
                    setting.check_known(&chosen.pack.manifest().config)
                }
            })?,
        }
        Ok(ExitCode::SUCCESS)
    }

    fn place_of(&self, app: &App, pack: &PackName) -> ScopePaths {
        app.paths(
            self.scope
                .map_or_else(|| app.narrowest_scope(pack.as_str()), ScopeName::get),
        )
    }

    fn list(&self, app: &App) -> anyhow::Result<()> {
        let places = app
            .all_paths()
            .into_iter()
            .filter(|paths| self.scope.is_none_or(|scope| scope.get() == paths.scope));
        for paths in places {
            let project = Project::load(paths)?;
            if !project.lock.packs.is_empty() {
                output::styled(output::QUIET, &format!("# {}", project.manifest_file.name));
            }
            for (name, locked) in &project.lock.packs {
                let chosen = sources::installed(&app.home, name, locked)?;
                let own = project.manifest.own_config(name.as_str());
                for (key, value) in project
                    .manifest
                    .config(name.as_str(), &chosen.pack.manifest().config)
                {
                    let note = if own.contains_key(&key) {
                        ""
                    } else {
                        "  # default"
                    };
                    let setting = format!("{name}.{} = {value}{note}", Key::new(key));
                    output::line(setting.replace('\n', "\\n"));
                }
            }
        }
        Ok(())
    }

    fn get(&self, app: &App, setting: &Setting) -> anyhow::Result<()> {
        let project = Project::load(self.place_of(app, &setting.pack))?;
        let pack = match Builtin::named(setting.pack.as_str()) {
            Some(builtin) => sources::builtin_pack(builtin),
            None => installed(app, &project, &setting.pack)?.pack,
        };
        let config = project
            .manifest
            .config(setting.pack.as_str(), &pack.manifest().config);
        setting.check_known(&config)?;
        match setting
            .find(&config)
            .with_context(|| format!("{} is not set", setting.path()[1..].join(".")))?
        {
            toml::Value::String(text) => output::line(text),
            value => output::line(value),
        }
        Ok(())
    }

    fn change(
        &self,
        app: &App,
        setting: &Setting,
        edit: impl FnOnce(&mut ManifestEdit, &Chosen) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        let paths = self.place_of(app, &setting.pack);
        let program = binary::program_for(paths.scope)?;
        let _lock = paths.lock(&app.home)?;
        let project = Project::load(paths)?;
        let chosen = installed(app, &project, &setting.pack)?;
        let mut manifest = project.edit_manifest()?;
        edit(&mut manifest, &chosen)?;
        let subject = format!("{}.{}: ", setting.pack, setting.key);
        for problem in
            install::config_problems(&project, &chosen, &manifest.text().unwrap_or_default())
        {
            match problem.find(&subject) {
                Some(at) => {
                    return Err(failure(
                        &problem[at..],
                        format!("`hookpack info {}` shows its settings", setting.pack),
                    ));
                }
                None => output::warning(problem),
            }
        }
        let packs = &[chosen];
        let plan = Plan::new(
            &app.home,
            &project,
            &Target {
                manifest: &manifest,
                packs,
                remove: BTreeSet::new(),
                program: &program,
                layout: Layout::keeping(&project, packs),
            },
        )?;
        install::apply(&app.home, &plan, packs, ApplyOptions::default(), || ())
    }
}

fn installed(app: &App, project: &Project, name: &PackName) -> anyhow::Result<Chosen> {
    let locked = project
        .lock
        .packs
        .get(name)
        .ok_or_else(|| not_installed(app, project, name))?;
    sources::installed(&app.home, name, locked)
}

fn set(
    manifest: &mut ManifestEdit,
    chosen: &Chosen,
    setting: &Setting,
    text: &str,
) -> anyhow::Result<()> {
    let pack = chosen.pack.manifest();
    let is_script = !matches!(pack.run, Some(Run::Builtin(_)));
    // A script that declares no settings may still read some.
    if !(is_script && pack.config.is_empty()) {
        setting.check_known(&pack.config)?;
    }
    let default = setting.find(&pack.config);
    let value = match (text.parse::<Value>(), default) {
        (Ok(Value::String(quoted)), Some(toml::Value::Array(_))) => {
            Value::from_iter([quoted.into_value()])
        }
        (Ok(value), Some(toml::Value::String(_))) if !value.is_str() => text.into(),
        (Ok(value), _) => value,
        (Err(error), Some(toml::Value::Array(_) | toml::Value::Table(_)))
            if text.starts_with(['[', '{']) =>
        {
            return Err(failure(
                format!("{text} is not a TOML value: {}", error.message()),
                r#"strings in it need quotes, as in '["a", "b"]'"#,
            ));
        }
        (Err(_), Some(toml::Value::Array(_))) => Value::from_iter([text]),
        (Err(_), _) => text.into(),
    };
    manifest.set(&setting.path(), value)
}
