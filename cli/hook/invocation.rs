//! The hook's command line, read by hand: an argument parser costs time, and exits 2 on a mistake.

use std::ffi::OsString;
use std::path::Path;

use hookpack_packs::internal::agent::Agent;
use hookpack_packs::internal::agent::settings::EVERY_PACK;
use hookpack_packs::protocol::{Home, Scope, hook_root};

use crate::installed::Installed;
use crate::project::MANAGED;
use crate::subscription::{GATES, running_order};

pub struct Invocation {
    pub packs: Vec<String>,
    scope: Scope,
    pub is_managed: bool,
    /// Whose settings hold the entry. `None` is Claude Code's, which other agents may read too.
    pub agent: Option<Agent>,
    /// Arguments that mean nothing to this release. They do not stop the pack.
    pub stray: Vec<String>,
    /// What keeps any pack from running.
    fault: Option<String>,
}

impl Invocation {
    pub fn new(packs: Vec<String>, scope: Scope) -> Self {
        Self {
            packs,
            scope,
            is_managed: false,
            agent: None,
            stray: Vec::new(),
            fault: None,
        }
    }

    pub fn sort_packs(&mut self) {
        self.packs
            .sort_by(|a, b| running_order(a).cmp(&running_order(b)));
        self.packs.dedup();
    }

    /// Puts the scope's packs in place of [`EVERY_PACK`]. A damaged file switches no gate off.
    pub fn name_every_pack(&mut self, home: &Home, cwd: &Path) {
        if self.packs != [EVERY_PACK] {
            return;
        }
        let installed = Installed::read(home, self.scope, &hook_root(cwd, self.scope, home));
        let locked = installed.lock.packs.keys().map(ToString::to_string);
        let listed = installed.manifest.packs().map(|(name, _)| name.to_string());
        let mut lists = [locked.collect(), listed.collect::<Vec<_>>()].into_iter();
        let known = lists.find(|packs| !packs.is_empty());
        self.packs = known.unwrap_or_else(|| GATES.map(String::from).into());
        self.sort_packs();
    }

    /// The scope, or what is wrong with the command line.
    pub fn checked_scope(&self) -> Result<Scope, &str> {
        self.fault.as_deref().map_or(Ok(self.scope), Err)
    }

    /// `None` for any other command, and for a person asking for help.
    pub fn recognise(args: impl Iterator<Item = OsString>) -> Option<Self> {
        let mut args = args.map(|arg| arg.to_string_lossy().into_owned());
        let mut invocation = Self::new(Vec::new(), Scope::Project);
        let mut is_hook = false;
        while let Some(arg) = args.next() {
            let (flag, attached) = arg
                .split_once('=')
                .map_or((arg.as_str(), None), |(flag, value)| (flag, Some(value)));
            match flag {
                // The event says where the agent is.
                "-C" if attached.is_none() => drop(args.next()),
                _ if arg.starts_with("-C") => {}
                "hook" if !is_hook => is_hook = true,
                _ if !is_hook => return None,
                "-h" | "--help" if invocation.packs.is_empty() => return None,
                "--scope" | "--agent" => {
                    let value = attached.map(String::from).or_else(|| args.next());
                    let value = value.unwrap_or_default();
                    let set = match flag {
                        "--scope" if value == MANAGED => {
                            (invocation.scope, invocation.is_managed) = (Scope::User, true);
                            Ok(())
                        }
                        "--scope" => value.parse().map(|scope| invocation.scope = scope),
                        _ => value.parse().map(|agent| invocation.agent = Some(agent)),
                    };
                    invocation.fault = set.err().or(invocation.fault);
                }
                _ if !arg.starts_with('-') => invocation.packs.push(arg),
                _ => invocation.stray.push(arg),
            }
        }
        if invocation.packs.is_empty() {
            invocation.packs.push("hookpack".into());
            invocation.fault = Some("`hookpack hook` needs the name of a pack".into());
        }
        is_hook.then_some(invocation)
    }
}
