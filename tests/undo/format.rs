//! What a released undo stored still opens. The fixture is never edited or made again.

use hookpack_packs::internal::fs::fingerprint;

use super::*;

const FIXTURE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/formats/undo-1");

/// The fixture's project as its last step left it, and the folder of its history.
fn restored() -> (Sandbox, PathBuf) {
    let sandbox = Sandbox::new();
    sandbox.write("fee.py", "FEE = 2\n");
    sandbox.sh("chmod 644 fee.py");
    let key = fingerprint(sandbox.project.to_str().unwrap());
    let folder = sandbox.hookpack_home().join("undo").join(key);
    fs::create_dir_all(&folder).unwrap();
    sandbox.sh(&format!("cp -R '{FIXTURE}/.' '{}'", folder.display()));
    (sandbox, folder)
}

#[test]
#[cfg_attr(target_os = "macos", ignore = "one of its names is not UTF-8")]
fn the_first_format_is_shown_and_taken_back() {
    let (sandbox, _) = restored();
    let shown = sandbox.run("history --patch").ok();
    shown
        .says("-FEE = 1\n+FEE = 2")
        .says("deleted  notes/plan.md  (lost work");
    sandbox
        .run(&format!("undo {} --onward", first_step(&sandbox)))
        .ok();
    assert_eq!(
        sandbox.sh("./run.sh && cat notes/plan.md link caf*"),
        "Ring the bank.\nFEE = 1\n1"
    );
}

#[test]
fn a_newer_or_damaged_step_is_named_and_hides_no_other() {
    let (sandbox, folder) = restored();
    sandbox.write(
        folder.join("steps/0000000003-bbbb.json"),
        r#"{"format": 2}"#,
    );
    sandbox.write(folder.join("steps/0000000004-cccc.json"), "");
    let shown = sandbox.run("history");
    shown
        .fails("upgrade hookpack")
        .says("cccc.json: it is damaged")
        .says("sh reset.sh");
    sandbox.run("undo last").fails("damaged");
}
