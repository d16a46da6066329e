//! The settings entries that a scope's packs should have.

use hookpack_packs::internal::agent::settings::{EVERY_PACK, Entry, HookCommand};
use hookpack_packs::internal::agent::vocabulary::{
    AFTER_TOOL, BEFORE_SKILL_COMMAND, BEFORE_TOOL, PROMPT, SESSION_START, STOP, SUBAGENT_START,
    SUBAGENT_STOP, TOOL_FAILED,
};
use hookpack_packs::internal::agent::{Agent, matcher};
use hookpack_packs::internal::pack::Hook;
use hookpack_packs::protocol::Scope;

use crate::project::Project;
use crate::project::lock::Origin;
use crate::sources::{Chosen, code_of};
use crate::subscription::{Subscription, hooks_in, naming_order};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    EntryPerEvent,
    /// What lock format 1 stands for. It is kept until a pack is added or upgraded.
    EntryPerPack,
}

impl Layout {
    /// The layout that a scope has, unless `packs` brings it a new pack or release.
    pub fn keeping(project: &Project, packs: &[Chosen]) -> Self {
        let is_unchanged = |chosen: &Chosen| {
            let locked = project.lock.packs.get(chosen.name());
            locked.is_some_and(|locked| locked.origin == chosen.origin)
        };
        let lock = &project.lock;
        if lock.format.0 == 1 && !lock.packs.is_empty() && packs.iter().all(is_unchanged) {
            Self::EntryPerPack
        } else {
            Self::EntryPerEvent
        }
    }
}

/// The hooks that the built-in packs have in [`Layout::EntryPerPack`]: pack, event, matcher, timeout.
#[rustfmt::skip]
const FORMAT_1_HOOKS: [(&str, &str, Option<&str>, Option<u64>); 22] = [
    ("command-guard", BEFORE_TOOL, Some("Bash|PowerShell|Monitor|Read|Grep|Edit|Write|NotebookEdit"), Some(30)),
    ("command-guard", BEFORE_SKILL_COMMAND, None, Some(30)),
    ("evidence-gate", SESSION_START, None, None),
    ("evidence-gate", PROMPT, None, None),
    ("evidence-gate", AFTER_TOOL, Some("Bash|PowerShell|Monitor|Write|Edit|NotebookEdit"), None),
    ("evidence-gate", TOOL_FAILED, Some("Bash|PowerShell|Monitor"), None),
    ("evidence-gate", STOP, None, None),
    ("file-notes", SESSION_START, Some("compact"), None),
    ("file-notes", AFTER_TOOL, Some("Read|Edit|Write|NotebookEdit|Bash"), None),
    ("output-trim", AFTER_TOOL, Some("Bash|PowerShell"), None),
    ("output-trim", TOOL_FAILED, Some("Bash|PowerShell"), None),
    ("session-memory", SESSION_START, None, None),
    ("session-memory", PROMPT, None, None),
    ("session-memory", AFTER_TOOL, Some("Bash|PowerShell"), None),
    ("session-memory", TOOL_FAILED, Some("Bash|PowerShell"), None),
    ("session-memory", STOP, None, None),
    ("tool-rewrite", BEFORE_TOOL, Some("Bash|Monitor|Write|Edit|NotebookEdit"), Some(30)),
    ("verify-gate", PROMPT, None, None),
    ("verify-gate", SUBAGENT_START, None, None),
    ("verify-gate", BEFORE_TOOL, Some("^(Edit|Write|NotebookEdit|Bash|PowerShell|Monitor|mcp__.*)$"), None),
    ("verify-gate", STOP, None, Some(330)),
    ("verify-gate", SUBAGENT_STOP, None, Some(330)),
];

fn hooks(chosen: &Chosen, layout: Layout) -> Vec<Hook> {
    if layout == Layout::EntryPerEvent || chosen.origin != Origin::BuiltIn {
        return hooks_in(chosen.pack.manifest());
    }
    let own = FORMAT_1_HOOKS
        .iter()
        .filter(|(pack, ..)| *pack == chosen.name().as_str());
    let hook = |&(_, event, matcher, timeout): &(&str, &str, Option<&str>, _)| Hook {
        event: event.to_owned(),
        matcher: matcher.map(String::from),
        timeout,
    };
    own.map(hook).collect()
}

/// An entry that must not change has whole hours, in seconds. Each pack keeps its own deadline.
const STABLE_TIME: u64 = 3600;

/// Claude Code's entries for `packs`, if the project serves it. See [`Wanted::entries`].
pub fn wanted_entries(
    project: &Project,
    manifest: &str,
    packs: &[&Chosen],
    others: Vec<Subscription>,
    program: &str,
    layout: Layout,
) -> Vec<Entry> {
    let agent = Agent::Claude;
    if !project.manifest.agents().contains(&agent) {
        return Vec::new();
    }
    Wanted {
        agent,
        project,
        manifest,
        program,
        layout,
    }
    .entries(packs, others)
}

/// All that an agent's entries depend on, besides the packs.
pub struct Wanted<'a> {
    pub agent: Agent,
    pub project: &'a Project,
    /// The manifest's text.
    pub manifest: &'a str,
    /// How to name the binary.
    pub program: &'a str,
    pub layout: Layout,
}

impl Wanted<'_> {
    /// `others` are packs that share an entry with these, and of which only that entry is known.
    pub fn entries(&self, packs: &[&Chosen], others: Vec<Subscription>) -> Vec<Entry> {
        let mut all = others;
        for chosen in packs {
            let (name, code) = (chosen.name().as_str(), code_of(chosen.pack.manifest()));
            let config = self.project.config_file(name, self.manifest);
            for hook in hooks(chosen, self.layout) {
                let wanted = Subscription::new(name, hook, code.map(|code| (code, &config)));
                all.extend(self.in_own_terms(wanted));
            }
        }
        all.sort_by(|a, b| naming_order(&a.pack).cmp(&naming_order(&b.pack)));
        let mut groups: Vec<Vec<Subscription>> = Vec::new();
        for next in all {
            let belongs = |group: &&mut Vec<Subscription>| {
                let first = &group[0];
                let is_same = (&first.pack, &first.matcher) == (&next.pack, &next.matcher);
                first.event == next.event && (self.layout == Layout::EntryPerEvent || is_same)
            };
            match groups.iter_mut().find(belongs) {
                Some(group) => group.push(next),
                None => groups.push(vec![next]),
            }
        }
        groups.iter().map(|group| self.entry(group)).collect()
    }

    /// Each agent has its own tool names, rules for matchers and default timeouts. So its entries
    /// have no matcher, which leaves the matching to hookpack, and they always state their time.
    fn in_own_terms(&self, wanted: Subscription) -> Vec<Subscription> {
        if self.agent == Agent::Claude {
            return vec![wanted];
        }
        let own = |event: &str| Subscription {
            pack: wanted.pack.clone(),
            event: event.to_owned(),
            matcher: None,
            timeout: Some(wanted.seconds()),
            fail_closed: wanted.fail_closed,
        };
        self.agent
            .events_for(&wanted.event)
            .into_iter()
            .map(own)
            .collect()
    }

    fn entry(&self, group: &[Subscription]) -> Entry {
        let (agent, scope, event) = (self.agent, self.project.paths.scope, &group[0].event);
        let by_pack = || group.chunk_by(|a, b| a.pack == b.pack);
        // The packs run one after another, so the entry needs the time of all.
        let seconds = by_pack().filter_map(|hooks| hooks.iter().map(Subscription::seconds).max());
        let mut seconds = seconds.fold(0, u64::saturating_add);
        let mut packs = by_pack().map(|hooks| hooks[0].pack.clone()).collect();
        if agent.profile().reviews_entries {
            packs = vec![EVERY_PACK.to_owned()];
            seconds = seconds.div_ceil(STABLE_TIME).saturating_mul(STABLE_TIME);
        }
        let is_default = by_pack().count() == 1 && group.iter().all(|it| it.timeout.is_none());
        let fail_closed = group.iter().any(|it| it.fail_closed);
        let fallback = agent.fallback_at(event, fail_closed);
        Entry {
            event: event.as_str().into(),
            matcher: matcher::union(group.iter().map(|it| it.matcher.as_deref())).map(Into::into),
            command: HookCommand {
                program: self.program.to_owned(),
                packs,
                scope: (scope != Scope::Project).then(|| self.project.paths.name().to_owned()),
                agent: (agent != Agent::Claude).then_some(agent),
                flags: Vec::new(),
                fallback: fallback.filter(|_| self.layout == Layout::EntryPerEvent),
            },
            timeout: (!is_default)
                .then(|| seconds.saturating_mul(agent.profile().shape.ticks_per_second)),
            fail_closed: fail_closed && agent == Agent::Claude,
        }
    }
}
