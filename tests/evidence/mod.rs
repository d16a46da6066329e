//! evidence-gate and `hookpack evidence`.

mod claims;
mod command;
mod messages;
mod real_client;
mod receipts;

use crate::support::{Agent, Sandbox};

const UNPROVEN: &str =
    "status: complete\n\n- [x] Export keeps the header\n- [ ] Import skips blanks\n";
const PROVEN: &str = "status: complete\n\n- [x] Export keeps the header\n  evidence: opened out.csv\n\
    - [x] Import skips blanks\n  evidence: 3 of 5 rows loaded\n";
/// Passes once the file `fixed` exists.
const CHECK: &str = "test -e fixed || exit 3\n";

fn agent(sandbox: &Sandbox) -> Agent<'_> {
    Agent::in_turn(sandbox, "evidence-gate")
}

fn project(settings: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let manifest =
        format!("[packs]\nevidence-gate = \"^1\"\n\n[config.evidence-gate]\n{settings}\n");
    sandbox.write(".claude/hookpack.toml", manifest);
    sandbox.write("check.sh", CHECK);
    sandbox
}

fn citing(evidence: &str) -> String {
    format!("status: complete\n\n- [x] Refunds work\n  evidence: {evidence}\n")
}
