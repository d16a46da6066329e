//! `hookpack install`.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::ExitCode;
use std::str::FromStr;

use hookpack_packs::internal::agent::Agent;
use hookpack_packs::internal::fs::{real, slashed};
use hookpack_packs::protocol::Scope;
use hookpack_registry::PackName;
use semver::VersionReq;

use super::ScopeFlag;
use crate::app::App;
use crate::install::{Layout, Plan};
use crate::output::{self, failure};
use crate::project::location::Location;
use crate::project::lock::Origin;
use crate::project::manifest::Request;
use crate::project::{ManifestEdit, Project};
use crate::prompt::ApplyOptions;
use crate::registries::Registries;
use crate::sources::{Chosen, Policy, Source, Sources, Unsigned, Want, resolve};
use crate::subscription::GATES;
use crate::{advice, binary, install};

/// Install the named packs, or all those in the manifest
///
/// With no packs named and no manifest, installs evidence-gate, verify-gate and command-guard.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hookpack install
  hookpack install --agent claude --agent codex
  hookpack install session-memory --scope local
  hookpack install acme-lint@^2.1 --registry acme
  hookpack install ./tools/our-lint git+https://example.com/their-lint.git#v2
  hookpack install --locked --yes")]
pub struct Args {
    /// The packs: a name with an optional version requirement, a ./FOLDER, or git+URL[#REF]
    #[arg(value_name = "PACK[@REQ]")]
    packs: Vec<Argument>,
    #[command(flatten)]
    scope: ScopeFlag,
    /// Install for this agent too: claude, codex, copilot, gemini or cursor. The manifest remembers it
    #[arg(long = "agent", value_name = "NAME")]
    agents: Vec<Agent>,
    /// Take the named packs from this registry
    #[arg(long, value_name = "NAME")]
    registry: Option<String>,
    /// Print the changes as a diff, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Fail unless the manifest, the lock and the settings already agree
    #[arg(long)]
    locked: bool,
    /// Download nothing; use only packs that are already on this machine
    #[arg(long)]
    offline: bool,
    /// Do not ask before installing packs that run their own code or add files, or (under npx) copying the binary
    #[arg(long, short)]
    yes: bool,
}

#[derive(Clone)]
struct Spec {
    name: PackName,
    version: Option<VersionReq>,
}

#[derive(Clone)]
enum Argument {
    Named(Spec),
    Located(Location),
}

impl FromStr for Argument {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> anyhow::Result<Self> {
        Location::from_argument(text)
            .map_or_else(|| text.parse().map(Self::Named), |it| Ok(Self::Located(it)))
    }
}

impl FromStr for Spec {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> anyhow::Result<Self> {
        let (name, version) = text
            .split_once('@')
            .map_or((text, None), |(name, version)| (name, Some(version)));
        Ok(Self {
            name: name.parse()?,
            version: version.map(str::parse).transpose()?,
        })
    }
}

impl Args {
    pub fn run(self, app: &App) -> anyhow::Result<ExitCode> {
        let paths = app.paths(self.scope.scope.get());
        let options = ApplyOptions {
            dry_run: self.dry_run,
            yes: self.yes,
        };
        let program = binary::provide(paths.scope, options)?;
        let _lock = paths.lock(&app.home)?;
        let project = Project::load(paths)?;
        project.settings()?;
        let registries = Registries::load(&app.home)?;
        let sources = Sources::new(&registries, &app.home, self.offline);

        let (mut manifest, packs) = self.choose(app, &project, &sources)?;
        let needs_store =
            |it: &&Chosen| it.origin != Origin::BuiltIn || it.pack.placed_files().next().is_some();
        if let Some(pack) = packs
            .iter()
            .find(needs_store)
            .filter(|_| project.paths.is_managed)
        {
            return Err(failure(
                format!("{} cannot be installed in managed scope", pack.name()),
                "managed scope takes only built-in packs that add no files; other packs are stored separately for each user",
            ));
        }
        install::add_agents(&project, &mut manifest, &self.agents)?;
        let is_on_edit =
            |it: &Argument| matches!(it, Argument::Named(spec) if spec.name.as_str() == "on-edit");
        if !self.locked && self.packs.iter().any(is_on_edit) {
            install::offer_edit_rules(&project, &mut manifest, options)?;
        }
        let layout = Layout::keeping(&project, &packs);
        let plan = install::plan_exactly(&app.home, &project, &manifest, &packs, &program, layout)?;
        self.check_agreement(&project, &plan, &packs)?;
        install::apply(&app.home, &plan, &packs, options, || {
            install::announce(&project, &sources, &plan, &packs);
        })?;
        if !self.dry_run {
            advice::after_install(app, &project, &packs)?;
        }
        Ok(ExitCode::SUCCESS)
    }

    /// Resolves the named packs along with the manifest's, and writes them into it.
    fn choose(
        &self,
        app: &App,
        project: &Project,
        sources: &Sources,
    ) -> anyhow::Result<(ManifestEdit, Vec<Chosen>)> {
        let specs = self.specs(project)?;
        let mut manifest = project.edit_manifest()?;
        let fetcher = Unsigned {
            home: &app.home,
            paths: &project.paths,
            offline: self.offline,
        };
        let mut unsigned = self.located(app, project, &fetcher, &mut manifest)?;
        let named = specs
            .iter()
            .map(|spec| &spec.name)
            .chain(unsigned.iter().map(Chosen::name));
        let named: BTreeSet<_> = named.cloned().collect();
        unsigned.extend(install::manifest_unsigned(
            project,
            &fetcher,
            |name| named.contains(name),
            |_| false,
        )?);
        let mut wants = install::manifest_wants(project, sources, |name| named.contains(name))?;
        let mut open_ended = BTreeSet::new();
        for Spec { name, version } in specs {
            let source = self.source_for(&name, project, sources)?;
            let version = version.or_else(|| standing_requirement(project, sources, &name, source));
            open_ended.extend(version.is_none().then(|| name.clone()));
            wants.push(Want {
                name,
                version: version.unwrap_or(VersionReq::STAR),
                source,
                by: None,
            });
        }
        let recheck = if self.locked || self.offline {
            BTreeSet::new()
        } else {
            named
        };
        let policy = Policy {
            frozen: self.locked,
            recheck,
            ..Policy::default()
        };
        let packs = resolve(wants.clone(), unsigned, sources, &project.lock, &policy)?;

        for mut want in wants {
            let chosen = packs.iter().find(|chosen| *chosen.name() == want.name);
            if let Some(chosen) = chosen.filter(|_| open_ended.contains(&want.name)) {
                want.version = install::caret(&chosen.pack.manifest().version);
            }
            install::record(project, &mut manifest, &want)?;
        }
        Ok((manifest, packs))
    }

    /// Fetches the folders and repositories on the command line, and writes them into the manifest.
    fn located(
        &self,
        app: &App,
        project: &Project,
        fetcher: &Unsigned,
        manifest: &mut ManifestEdit,
    ) -> anyhow::Result<Vec<Chosen>> {
        let mut packs = Vec::new();
        for argument in &self.packs {
            let location = match argument {
                Argument::Named(_) => continue,
                Argument::Located(Location::Folder { path }) => {
                    as_stored(&app.cwd.join(path), project)?
                }
                Argument::Located(location) => location.clone(),
            };
            let locked = project
                .lock
                .packs
                .iter()
                .find(|(_, it)| it.origin.location() == Some(&location));
            let chosen = fetcher.fetch(&location, locked)?;
            let request = Request {
                version: VersionReq::STAR,
                registry: None,
                location: Some(location),
            };
            if project.manifest.request(chosen.name().as_str()) != Some(&request) {
                manifest.set_request(chosen.name().as_str(), &request)?;
            }
            packs.push(chosen);
        }
        Ok(packs)
    }

    fn specs(&self, project: &Project) -> anyhow::Result<Vec<Spec>> {
        match (self.packs.is_empty(), project.manifest.has_chosen_packs()) {
            (true, false) => GATES.into_iter().map(str::parse).collect(),
            (true, true) if self.registry.is_some() => Err(failure(
                "--registry applies to packs named on the command line",
                "name the packs to take from it",
            )),
            _ => {
                // An unsigned pack that is named again stays where the manifest has it.
                let is_located = |spec: &Spec| {
                    let request = project.manifest.request(spec.name.as_str());
                    request.is_some_and(|it| it.location.is_some())
                        && spec.version.is_none()
                        && self.registry.is_none()
                };
                let named = self.packs.iter().filter_map(|argument| match argument {
                    Argument::Named(spec) if !is_located(spec) => Some(spec.clone()),
                    _ => None,
                });
                Ok(named.collect())
            }
        }
    }

    fn source_for<'a>(
        &self,
        name: &PackName,
        project: &Project,
        sources: &'a Sources,
    ) -> anyhow::Result<Source<'a>> {
        if let Some(registry) = &self.registry {
            return sources
                .named(registry)
                .or_else(|_| sources.named_in(&project.manifest, registry));
        }
        if let Some(request) = project.manifest.request(name.as_str()) {
            return install::source_of(project, sources, request);
        }
        let as_dependency = project
            .lock
            .packs
            .get(name)
            .and_then(|locked| sources.with_key(locked.origin.key()));
        Ok(as_dependency.unwrap_or_else(|| sources.usual_for(name)))
    }

    fn check_agreement(
        &self,
        project: &Project,
        plan: &Plan,
        packs: &[Chosen],
    ) -> anyhow::Result<()> {
        let is_known = |pack: &str| {
            project.lock.packs.contains_key(pack)
                || packs.iter().any(|chosen| chosen.name().as_str() == pack)
        };
        let stray = project
            .settings()?
            .entries()
            .into_iter()
            .flat_map(|entry| entry.command.packs)
            .find(|pack| !is_known(pack));
        if let Some(pack) = stray {
            let message = format!(
                "{} runs {pack}, which is not in the manifest",
                project.settings_file.name
            );
            let hint = format!(
                "keep it with `hookpack install {pack}{0}`, or drop it with `hookpack uninstall {pack}{0}`",
                project.paths.flag()
            );
            if self.locked {
                return Err(failure(message, hint));
            }
            output::warning(format!("{message}; {hint}"));
        }
        let changed: Vec<_> = plan
            .core_changes()
            .map(|change| change.file.name.as_str())
            .collect();
        if self.locked && !changed.is_empty() {
            return Err(failure(
                format!(
                    "the manifest, the lock and the settings disagree, and --locked forbids changing {}",
                    changed.join(" and ")
                ),
                "see how with `hookpack install --dry-run`; run `hookpack install`, and commit the result",
            ));
        }
        Ok(())
    }
}

/// A folder as the manifest names it. The team's manifest can only name one that the team has.
fn as_stored(folder: &Path, project: &Project) -> anyhow::Result<Location> {
    let (folder, scope) = (real(folder), project.paths.scope);
    let path = match folder.strip_prefix(real(project.paths.base())) {
        Ok(inside) if inside.as_os_str().is_empty() => ".".to_owned(),
        Ok(inside) => slashed(inside),
        Err(_) if scope != Scope::Project => slashed(&folder),
        Err(_) => {
            return Err(failure(
                format!(
                    "{} is outside the project, so your teammates would not have it",
                    folder.display()
                ),
                "move it into the project, or pass --scope local",
            ));
        }
    };
    Ok(Location::Folder { path })
}

/// The manifest's requirement, which holds for as long as the pack stays with its source.
fn standing_requirement(
    project: &Project,
    sources: &Sources,
    name: &PackName,
    source: Source,
) -> Option<VersionReq> {
    let request = project.manifest.request(name.as_str())?;
    let old = install::source_of(project, sources, request).ok()?;
    (old.key() == source.key()).then(|| request.version.clone())
}
