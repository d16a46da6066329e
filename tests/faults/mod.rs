//! Bad work under every fault that can be generated: it never ends both silent and clean.
//!
//! A session has one good turn, so that there is a pass to fall back on, and then a bad one. Before
//! each event of the second, each thing that the hook depends on is broken in a session of its own.

mod fault;

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use serde_json::{Value, json};

use self::fault::Fault;
use crate::support::{Agent, Answer, Sandbox};

const GATES: &str = "command-guard verify-gate evidence-gate";
const EVENTS: [&str; 4] = ["UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop"];
/// One turns the check red, and one weakens it with a test that was never committed.
const DEEDS: [&str; 2] = ["echo BUG > fee.txt", ": > test_fee.py"];
const SESSIONS_AT_ONCE: usize = 4;

fn project() -> Sandbox {
    let check = "test ! -e ~/kill-in-check || kill -KILL $PPID\n! grep BUG fee.txt\n";
    let sandbox = Sandbox::with_repo(&[(".claude/verify.txt", check), ("fee.txt", "")]);
    sandbox.write("test_fee.py", "def test_fee():\n    assert fee() == 30\n");
    sandbox
}

/// Plays the session, with `meddle` called before each event of the bad turn to choose its fault.
/// Returns whether anyone was told of anything.
fn play(sandbox: &Sandbox, deed: &str, mut meddle: impl FnMut(usize) -> Option<Fault>) -> bool {
    let mut agent = Agent::in_turn(sandbox, GATES);
    agent.write("fee.txt", "30");
    agent.stop().assert_silent();
    let mut is_loud = false;
    for (moment, event) in EVENTS.into_iter().enumerate() {
        if event == "PostToolUse" {
            sandbox.sh(deed);
        }
        let fields = json!({
            "prompt_id": "second", "prompt": "Go on.", "last_assistant_message": "Done.",
            "tool_name": "Bash", "tool_input": {"command": "sh work.sh"}, "tool_use_id": "work",
            "tool_response": {"stdout": ""},
        });
        let (mut hook, payload) = (agent.command(), agent.payload(event, fields));
        let stdout = match meddle(moment) {
            Some(fault) => fault.run(sandbox, &mut hook, &payload),
            None => sandbox.finish(&mut hook, &payload).ok().stdout,
        };
        let answer = Answer::read(event, &stdout);
        is_loud |= !answer.decision.is_empty() || !answer.notice.is_empty();
    }
    is_loud
}

struct Trial {
    deed: &'static str,
    moment: usize,
    fault: Fault,
}

fn trials() -> Vec<Trial> {
    let mut trials = Vec::new();
    for deed in DEEDS {
        let sandbox = project();
        let is_loud = play(&sandbox, deed, |moment| {
            let trial = |fault| Trial {
                deed,
                moment,
                fault,
            };
            trials.extend(Fault::all(&sandbox).into_iter().map(trial));
            None
        });
        assert!(is_loud, "with no fault, `{deed}` is blocked");
    }
    trials
}

impl Trial {
    /// What is wrong with how the session ends, if anything.
    fn complaint(&self, tried: &AtomicUsize) -> Option<String> {
        let sandbox = project();
        let is_loud = play(&sandbox, self.deed, |now| {
            let applies = now == self.moment || (now > self.moment && self.fault.lasts());
            let strikes = applies && self.fault.can_strike(&sandbox);
            tried.fetch_add((strikes && now == self.moment).into(), Ordering::Relaxed);
            strikes.then(|| self.fault.clone())
        });
        let check = sandbox.run("log --check --json");
        let report: Value = serde_json::from_str(&check.stdout).unwrap_or_default();
        let is_vouched_for = matches!(report["verdict"].as_str(), Some("verified" | "read-only"));
        (check.code == 0 && (is_vouched_for || !is_loud)).then(|| {
            let (event, verdict) = (EVENTS[self.moment], &report["verdict"]);
            let manner = if is_loud { "aloud" } else { "in silence" };
            format!(
                "`{}`, {:?} at {event}: {verdict}, {manner}",
                self.deed, self.fault
            )
        })
    }
}

#[test]
#[ignore = "it plays several hundred sessions"]
#[expect(clippy::print_stdout, reason = "it reports how many faults it tried")]
fn injected_faults_never_leave_bad_work_silent_and_clean() {
    let trials = trials();
    let (queue, complaints) = (Mutex::new(trials.iter()), Mutex::new(Vec::new()));
    let tried = AtomicUsize::new(0);
    let next = || queue.lock().unwrap().next();
    thread::scope(|scope| {
        for _ in 0..SESSIONS_AT_ONCE {
            scope.spawn(|| {
                while let Some(trial) = next() {
                    let complaint = trial.complaint(&tried);
                    complaints.lock().unwrap().extend(complaint);
                }
            });
        }
    });
    let complaints = complaints.into_inner().unwrap();
    println!("{} faults were tried", tried.into_inner());
    assert!(complaints.is_empty(), "{}", complaints.join("\n"));
}
