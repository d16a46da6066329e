//! The hook's command line, read by hand: an argument parser costs time, and exits 2 on a mistake.

use std::ffi::OsString;

use hookpack_packs::protocol::Scope;

use crate::subscription::running_order;

pub struct Invocation {
    pub packs: Vec<String>,
    scope: Scope,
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
            stray: Vec::new(),
            fault: None,
        }
    }

    pub fn sort_packs(&mut self) {
        self.packs
            .sort_by(|a, b| running_order(a).cmp(&running_order(b)));
        self.packs.dedup();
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
                "--scope" => match attached
                    .map(String::from)
                    .or_else(|| args.next())
                    .unwrap_or_default()
                    .parse()
                {
                    Ok(scope) => invocation.scope = scope,
                    Err(fault) => invocation.fault = Some(fault),
                },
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
