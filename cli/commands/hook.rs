//! The help of `hookpack hook`. The hook itself never comes through the argument parser.

use super::ScopeFlag;

/// Answer one event from Claude Code; this is what the settings entries run
///
/// Reads the event on stdin, prints nothing or one JSON object, and always exits 0.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  hookpack hook command-guard verify-gate < payload.json")]
pub struct Args {
    /// The packs, which run in a fixed order and give one answer
    #[arg(value_name = "PACK", required = true)]
    packs: Vec<String>,
    #[command(flatten)]
    scope: ScopeFlag,
}

impl Args {
    pub fn run(self) -> std::process::ExitCode {
        crate::hook::run(crate::hook::Invocation::new(self.packs, self.scope.scope))
    }
}
