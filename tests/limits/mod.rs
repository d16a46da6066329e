//! Each stated limit from both sides, under a cap on memory and on processor time.
//!
//! The caps are far above what linear work needs and far below what quadratic work would, so the
//! tests measure no speed. Processor time, unlike the clock, is the same on a busy machine.

mod checklist;
mod command;
mod payload;
mod registry;
mod settings;

use serde_json::Value;

use crate::support::{Agent, Answer, Ran, Sandbox};

const MIB: usize = 1 << 20;

struct Cap {
    mebibytes: u32,
    seconds: u32,
}

/// For an input at its limit, in a debug build.
const WORK: Cap = Cap {
    mebibytes: 1024,
    seconds: 120,
};
/// For an input past its limit.
const REFUSAL: Cap = Cap {
    mebibytes: 384,
    seconds: 10,
};

impl Cap {
    fn run(&self, sandbox: &Sandbox, args: &str) -> Ran {
        self.feed(sandbox, args, b"")
    }

    fn feed(&self, sandbox: &Sandbox, args: &str, stdin: &[u8]) -> Ran {
        let (kibibytes, seconds) = (self.mebibytes << 10, self.seconds);
        let script = format!(
            "ulimit -c 0 && ulimit -v {kibibytes} && ulimit -t {seconds} && exec hookpack {args}"
        );
        let mut shell = sandbox.command("sh");
        // glibc would reserve address space for each thread, which the cap counts as used.
        shell.args(["-c", &script]).env("MALLOC_ARENA_MAX", "1");
        sandbox.finish(&mut shell, stdin)
    }

    #[track_caller]
    fn fire(&self, sandbox: &Sandbox, pack: &str, event: &str, fields: Value) -> Answer {
        let payload = Agent::new(sandbox, pack).payload(event, fields);
        let ran = self.feed(sandbox, &format!("hook {pack}"), &payload);
        Answer::read(event, &ran.ok().stdout)
    }
}

/// Exactly `size` bytes: `head`, as many of `unit` as fit, line ends to make up the rest, and `tail`.
fn filled(size: usize, head: &str, unit: &str, tail: &str) -> String {
    let room = size - head.len() - tail.len();
    let (units, rest) = (room / unit.len(), room % unit.len());
    [head, &unit.repeat(units), &"\n".repeat(rest), tail].concat()
}
