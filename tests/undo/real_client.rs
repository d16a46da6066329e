//! Undo in the real client.

use super::*;
use crate::support::{Client, say, tool};

#[test]
#[ignore = "run with .ci/client"]
fn real_client_hears_of_wiped_work_and_restores_it() {
    let sandbox = project();
    sandbox.write("reset.sh", "rm -r notes\n");
    let script = vec![
        tool("Bash", json!({"command": "sh reset.sh"})),
        tool("Bash", json!({"command": "hookpack undo last"})),
        say("The script wiped your notes, and I restored them."),
    ];
    let client = Client::run(&sandbox, script);
    client.assert_shown(
        1,
        &format!("hookpack undo {} notes/plan.md", first_step(&sandbox)),
    );
    client.assert_shown(2, "Restored notes/plan.md");
    assert_eq!(sandbox.read("notes/plan.md"), PLAN);
    assert_eq!(client.told, "");
}
