//! The store shows any change to a pack, and an install fixes it.

use std::fs;

use hookpack_registry::{Digest, Store};

use super::fixture::TestRegistry;
use super::forgery::{ARCHIVE, INSTALL, with_lint};
use crate::support::Sandbox;

#[test]
fn damage_is_named_and_then_repaired_without_the_network() {
    let sandbox = Sandbox::new();
    let registry = with_lint(&sandbox);
    let (store, sha256) = (
        Store::new(sandbox.hookpack_home().join("store")),
        Digest::of(&registry.read(ARCHIVE)),
    );
    assert!(store.open(sha256).unwrap().is_none());
    sandbox.run(INSTALL).ok();
    let folder = store.open(sha256).unwrap().unwrap().folder().to_owned();
    for (damage, words) in [
        ("printf TRUE > run.sh", "run.sh was altered"),
        ("chmod +x run.sh", "run.sh was altered"),
        (
            "mv run.sh ../moved && ln -s ../moved run.sh",
            "run.sh was altered",
        ),
        ("rm run.sh", "run.sh is missing"),
        ("mkdir lib && touch lib/extra", "extra was added"),
        ("mv ../files ../gone", "pack.toml is missing"),
    ] {
        sandbox.sh(&format!("cd '{}' && {damage}", folder.display()));
        let error = store.open(sha256).unwrap_err().to_string();
        assert!(error.contains(words), "{damage}: {error}");
        sandbox.run("install --offline").ok();
        assert!(store.open(sha256).unwrap().is_some());
    }

    fs::write(folder.with_file_name("pack.tar.gz"), "other").unwrap();
    assert!(
        store
            .open(sha256)
            .unwrap_err()
            .to_string()
            .contains("pack.tar.gz was altered")
    );
    sandbox.run("install").ok();
    assert!(store.open(sha256).unwrap().is_some());
}

#[test]
fn a_pack_stored_from_one_registry_is_not_vouched_for_by_another() {
    let sandbox = Sandbox::new();
    let (first, second) = (with_lint(&sandbox), TestRegistry::new(&sandbox, "second"));
    sandbox.run(INSTALL).ok();
    sandbox.run("uninstall lint").ok();
    second.publish_script("lint", "1.0.0", "true");
    assert_eq!(first.read(ARCHIVE), second.read(ARCHIVE));
    fs::remove_file(second.dir.join(format!("{ARCHIVE}.minisig"))).unwrap();
    sandbox
        .run("install lint --registry second --yes")
        .fails("is missing");
}

#[cfg(unix)]
#[test]
fn the_store_the_cache_and_the_keys_are_private() {
    use std::os::unix::fs::PermissionsExt;
    use std::path::Path;

    let sandbox = Sandbox::new();
    let registry = TestRegistry::new(&sandbox, "acme");
    let folder = registry.author("lint", "1.0.0", "", &[("bin/tool", "#!/bin/sh")]);
    fs::set_permissions(folder.join("bin/tool"), PermissionsExt::from_mode(0o755)).unwrap();
    registry.publish(folder);
    sandbox.run(INSTALL).ok();
    let walk = |folder: &Path| {
        walkdir::WalkDir::new(folder)
            .into_iter()
            .map(Result::unwrap)
    };
    for entry in walk(&sandbox.hookpack_home()).chain(walk(&registry.keys)) {
        let runs = entry.file_type().is_dir() || entry.file_name() == "tool";
        let mode = entry.metadata().unwrap().permissions().mode() & 0o777;
        assert_eq!(mode, if runs { 0o700 } else { 0o600 }, "{entry:?}");
    }
}
