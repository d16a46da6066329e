//! Which agents a scope serves, and what the user has to know about each.

use std::collections::{BTreeMap, BTreeSet};

use hookpack_packs::internal::agent::{Agent, Obstacle, Setup};
use hookpack_packs::protocol::Scope;
use hookpack_registry::PackManifest;

use crate::output::{self, failure};
use crate::project::{FileSnapshot, ManifestEdit, Project, ScopePaths};
use crate::sources::Chosen;

/// Has the scope serve these agents too. Claude Code is only the default of a scope with no packs.
pub fn add_agents(
    project: &Project,
    manifest: &mut ManifestEdit,
    named: &[Agent],
) -> anyhow::Result<()> {
    if named.is_empty() {
        return Ok(());
    }
    let mut agents: BTreeSet<_> = named.iter().copied().collect();
    if project.manifest.has_chosen_packs() || project.manifest.agents.is_some() {
        agents.extend(project.manifest.agents());
    }
    manifest.set_agents(&agents)
}

pub fn remove_agents(
    project: &Project,
    manifest: &mut ManifestEdit,
    named: &[Agent],
) -> anyhow::Result<()> {
    let (mut agents, flag) = (project.manifest.agents(), project.paths.flag());
    for agent in BTreeSet::from_iter(named) {
        if !agents.remove(agent) {
            return Err(failure(
                format!(
                    "nothing is installed for {agent} in {} scope",
                    project.paths.scope
                ),
                format!(
                    "`agents` in {} lists the agents that are set up",
                    project.manifest_file.name
                ),
            ));
        }
    }
    if agents.is_empty() {
        return Err(failure(
            "that would leave the packs with no agent",
            format!("remove them with `hookpack uninstall --all{flag}`"),
        ));
    }
    manifest.set_agents(&agents)
}

/// The ways in which packs are weakened in an agent, each with the packs that it concerns.
pub fn limits<'a>(
    agent: Agent,
    packs: impl IntoIterator<Item = &'a PackManifest>,
) -> BTreeMap<String, Vec<&'a str>> {
    let mut found: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for pack in packs {
        let events: Vec<_> = pack.hooks.iter().map(|it| it.event.as_str()).collect();
        for limit in agent.limits_of(pack.name.as_str(), &events) {
            found.entry(limit).or_default().push(pack.name.as_str());
        }
    }
    found
}

/// What would keep an agent from running the hooks in `file`, if that held `bytes`.
pub fn obstacles(agent: Agent, paths: &ScopePaths, bytes: &[u8]) -> anyhow::Result<Vec<Obstacle>> {
    (agent.profile().obstacles)(&Setup {
        user_folder: &agent.user_folder(&paths.user_dir),
        project: &paths.root,
        file: &paths.settings_path_of(agent).unwrap_or_default(),
        bytes,
        is_users: paths.scope == Scope::User,
    })
}

/// Whether this user seems to use the agent. A teammate may have added it to the project.
pub fn is_in_use(agent: Agent, paths: &ScopePaths) -> bool {
    agent.user_folder(&paths.user_dir).exists() || agent.is_on_path()
}

/// What to say of one agent after a plan: how new packs are weakened in it, and the trust step.
pub(super) struct Briefing {
    agent: Agent,
    limits: Vec<String>,
    switches: Vec<String>,
    trust_step: Option<&'static str>,
}

impl Briefing {
    pub fn new(agent: Agent, project: &Project, packs: &[Chosen], after: &FileSnapshot) -> Self {
        let (paths, lock) = (&project.paths, &project.lock);
        let is_new = lock.packs.is_empty() || !lock.serves(agent);
        let packs = packs.iter().map(|chosen| chosen.pack.manifest());
        let packs = packs.filter(|pack| is_new || !lock.packs.contains_key(&pack.name));
        let limits = limits(agent, packs).into_iter();
        let mut limits: Vec<_> = limits
            .map(|(way, packs)| format!("{}: {way}", packs.join(", ")))
            .collect();
        limits.sort();
        let mut needs_trust = false;
        let mut switches = Vec::new();
        if is_new || is_in_use(agent, paths) {
            let found = obstacles(agent, paths, after.bytes.as_deref().unwrap_or_default());
            for obstacle in found.unwrap_or_else(|_| vec![Obstacle::Unknown]) {
                match obstacle {
                    Obstacle::Untrusted(_) => needs_trust = true,
                    Obstacle::Unknown => needs_trust |= is_new,
                    Obstacle::SwitchedOff(setting) => switches.push(setting),
                }
            }
        }
        Self {
            agent,
            limits,
            switches,
            trust_step: agent.profile().trust_step.filter(|_| needs_trust),
        }
    }

    pub fn print(&self) {
        let agent = self.agent;
        if !self.limits.is_empty() {
            output::status(output::DOUBTFUL, "Weakened", format!("in {agent}:"));
        }
        for limit in &self.limits {
            output::line(format!("  {limit}"));
        }
        for setting in &self.switches {
            output::warning(format!("{setting} keeps {agent} from running these hooks"));
        }
        if let Some(step) = self.trust_step {
            let next = format!("{agent} skips these hooks until you {step}");
            output::status(output::DOUBTFUL, "Next:", next);
        }
    }
}
