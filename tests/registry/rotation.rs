//! Replacing the index key.

use std::sync::Mutex;

use super::fixture::respond;
use super::forgery::{INSTALL, with_lint};
use crate::support::Sandbox;

const ROTATE: &str = "registry rotate --no-password";

#[test]
fn a_new_index_key_resets_the_floor_that_a_thief_raised() {
    let sandbox = Sandbox::new();
    let registry = with_lint(&sandbox);
    let honest = registry.read("index.minisig");
    sandbox.write("stolen/index.key", sandbox.read(registry.key_file("index")));
    registry.write("index/9000.json", b"");
    sandbox.run("registry refresh ../acme --keys stolen").ok();
    sandbox.run("search lint").ok();
    registry.write("index.minisig", &honest);
    sandbox.sh("rm ../acme/index/900?.json");
    sandbox.run(INSTALL).fails("older");

    registry.operate("registry rotate --no-password").ok();
    sandbox.run(INSTALL).ok();
    sandbox
        .run("registry refresh ../acme --keys stolen")
        .fails("is revoked");
}

#[test]
fn a_rotation_cut_short_at_any_step_leaves_a_valid_registry_and_another_finishes_it() {
    for steps_done in 0..3 {
        let sandbox = Sandbox::new();
        let registry = with_lint(&sandbox);
        sandbox.write("old/index.key", sandbox.read(registry.key_file("index")));
        let [old_keys, old_index] =
            ["keys.minisig", "index.minisig"].map(|path| registry.read(path));
        registry.operate(ROTATE).ok();
        sandbox.write("unused/index.key", sandbox.read(registry.key_file("index")));

        let both_keys = registry.signature("root", "keys/2.json", &registry.read("keys/2.json"));
        registry.write(
            "keys.minisig",
            if steps_done < 1 {
                &old_keys
            } else {
                &both_keys
            },
        );
        if steps_done < 2 {
            registry.write("index.minisig", &old_index);
        }
        sandbox.run(&format!("{INSTALL} --dry-run")).ok();
        registry
            .operate("registry refresh")
            .fails("registry rotate");

        registry.operate(ROTATE).ok();
        sandbox.run(INSTALL).ok();
        registry.operate("registry refresh").ok();
        sandbox
            .run("registry refresh ../acme --keys old")
            .fails("is revoked");
        let fault = if steps_done < 1 {
            "is not this registry's"
        } else {
            "is revoked"
        };
        sandbox
            .run("registry refresh ../acme --keys unused")
            .fails(fault);
    }
}

#[test]
fn a_client_that_reads_during_a_rotation_succeeds() {
    let sandbox = Sandbox::new();
    let registry = with_lint(&sandbox);
    let before = Mutex::new(Some(registry.read("keys.minisig")));
    registry.operate(ROTATE).ok();
    // The whole rotation falls between the client's first request and its next.
    registry.host.intercept(move |_, stream| {
        let first = before.lock().unwrap().take();
        first.map(|body| respond(stream, 200, "", &body)).is_some()
    });
    sandbox.run(INSTALL).ok();
}
