//! `before = ["push"]`.

use serde_json::json;

use super::*;
use crate::support::Answer;

fn proposes(agent: &Agent, command: &str) -> Answer {
    agent.proposes("Bash", &json!({"command": command}))
}

#[test]
fn a_push_waits_for_green_and_the_stop_reuses_it() {
    let sandbox = configured("before = ['push']");
    let mut agent = having_written(&sandbox, "BUG");
    proposes(&agent, "git commit -am fee").assert_silent();
    proposes(&agent, "git push origin main").assert_blocks(FAILURE);
    agent.write(SOURCE, "fixed");
    proposes(&agent, "echo BUG > src/a && git push").assert_blocks("a call of its own");
    proposes(&agent, "git commit -am fee && git push").assert_silent();
    agent.stop().assert_silent();
    assert_eq!(runs(&sandbox), 2);
}

#[test]
fn the_entry_before_a_call_has_the_time_for_the_check() {
    let sandbox = configured("before = ['push']");
    sandbox.run("install verify-gate").ok();
    let settings: serde_json::Value =
        serde_json::from_str(&sandbox.read(".claude/settings.json")).unwrap();
    assert_eq!(
        settings["hooks"]["PreToolUse"][0]["hooks"][0]["timeout"],
        330
    );
}

#[test]
fn only_what_the_setting_names_waits() {
    for (setting, waits) in [("", false), ("before = ['commit']", true)] {
        let sandbox = configured(setting);
        let agent = having_written(&sandbox, "BUG");
        proposes(&agent, "git push").assert_silent();
        let heredoc = "git add . && git commit -m \"$(cat <<'E'\nFee\nE\n)\"";
        assert_eq!(proposes(&agent, heredoc).reason.contains(FAILURE), waits);
    }
}

#[test]
fn a_check_that_cannot_run_lets_no_push_through() {
    let sandbox = configured("before = ['push']\nchecks.api = { rnu = 'true' }");
    let answer = proposes(&agent(&sandbox), "git push");
    answer.assert_blocks("could not run");
    answer.assert_tells("check `api`");
}
