//! The help of `hookpack hook`. The hook itself never comes through the argument parser.

use hookpack_packs::internal::agent::Agent;

use super::ScopeFlag;

/// Handle one hook event; the agent runs this, and you do not need to
///
/// Reads the event on stdin, prints nothing or one JSON object, and always exits 0.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  hookpack hook command-guard verify-gate < payload.json")]
pub struct Args {
    /// The packs, which run in a fixed order and give one answer. `@all` is every pack in the lock
    #[arg(value_name = "PACK", required = true)]
    packs: Vec<String>,
    #[command(flatten)]
    scope: ScopeFlag,
    /// The agent whose settings hold this entry, if not Claude Code
    #[arg(long, value_name = "NAME")]
    agent: Option<Agent>,
}

impl Args {
    pub fn run(self) -> std::process::ExitCode {
        let mut invocation = crate::hook::Invocation::new(self.packs, self.scope.scope.get());
        invocation.agent = self.agent;
        crate::hook::run(invocation)
    }
}
