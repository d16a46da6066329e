//! The guard in the real client.

use serde_json::json;

use crate::support::{Client, Sandbox, say, tool};

#[test]
#[ignore = "run with .ci/client"]
fn real_client_is_kept_from_a_secret_and_finishes() {
    let sandbox = Sandbox::with_repo(&[(".env.example", "API_KEY=fill-me-in\n")]);
    sandbox.write(".env", "API_KEY=dummy-secret\n");
    sandbox.run("install command-guard").ok();
    let script = vec![
        tool("Bash", json!({"command": "cat .env"})),
        tool("Read", json!({"file_path": sandbox.project.join(".env")})),
        tool("Bash", json!({"command": "cat .env.example"})),
        say("The setting is API_KEY."),
    ];
    let client = Client::run(&sandbox, script);
    client.assert_shown(1, "[secrets.read] `cat .env`");
    client.assert_shown(2, "[secrets.read] `Read ");
    client.assert_shown(3, "fill-me-in");
    assert!(!client.shown.concat().contains("dummy-secret"));
    assert_eq!(client.results, ["The setting is API_KEY."]);
}
