//! Which of a project's checks the gate can run. A fault in one never costs another.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::check::{Check, VERIFY_FILE};
use super::config::Config;
use super::{sandbox, trust};
use crate::shared::pack::Context;
use crate::shared::text::printable;

pub(super) struct Runnable {
    pub checks: Vec<Check>,
    /// Why each of the others cannot run.
    pub faults: Vec<String>,
}

/// The named checks as written, valid or not.
#[derive(Deserialize)]
struct Names {
    #[expect(clippy::zero_sized_map_values, reason = "a set is no TOML table")]
    checks: BTreeMap<String, IgnoredAny>,
}

impl Runnable {
    /// The checks that can be read, whoever wrote them.
    pub fn read(context: &Context, config: &Config) -> Self {
        let mut faults = Vec::new();
        let checks = Check::all(&context.root, config).unwrap_or_else(|error| {
            faults.push(format!("{error:#}"));
            Check::named(config).collect()
        });
        let (Names { checks: written }, _) = context.builtin.config(&context.config);
        let broken = written.keys().filter(|it| !config.checks.contains_key(*it));
        faults.extend(broken.map(|name| {
            let name = printable(name);
            format!("check `{name}` has a fault in its settings; `hookpack verify` shows it")
        }));
        Self { checks, faults }
    }

    /// Whether the gate may run anything at all in this project.
    pub fn is_trusted(&self, context: &Context) -> anyhow::Result<bool> {
        Ok(self.checks.is_empty() || trust::allows(context, &self.checks)?)
    }

    /// Leaves out those that may not run in this session.
    pub fn in_session(mut self, context: &Context, session: &str) -> anyhow::Result<Self> {
        let held = sandbox::hold_back(context, session, &mut self.checks)?;
        self.faults.extend(held.iter().map(|check| {
            let (label, file) = (check.label(), check.file());
            let what = if file == VERIFY_FILE { "it" } else { &file };
            format!(
                "{label} may be an agent's work, and would run outside the agent's sandbox. Read {what}, then run `hookpack trust`."
            )
        }));
        Ok(self)
    }
}
