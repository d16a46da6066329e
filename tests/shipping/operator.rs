//! Putting a release into a registry's folder.

use std::fs;

use super::fixture::{add_to_registry, archive_stem, serve, small_release};
use crate::registry::fixture::TestRegistry;
use crate::support::Sandbox;

#[test]
fn a_mistake_is_refused_before_the_registry_changes() {
    let operator = Sandbox::new();
    let release = small_release(&operator);
    let registry = TestRegistry::new(&operator, "acme");
    let (url, key) = (&*registry.host.url(), &*registry.key);
    let other_key = TestRegistry::new(&operator, "other").key;
    let listing = || operator.sh("ls -AR ../acme");
    let before = listing();
    let refused = |how, words| {
        add_to_registry(&operator, &release, &registry.dir, how).fails(words);
        assert_eq!(listing(), before);
    };
    refused(["a b", url, key], "not a registry name");
    refused(["acme", "http://packs.example.com", key], "plain http");
    refused(["acme", url, &other_key], "not the root key");
    let unquotable = ["'", "\u{2019}", "\nb"].map(|end| format!("{url}/a{end}"));
    for url in &unquotable {
        refused(["acme", url, key], "percent-encode");
    }
    add_to_registry(&operator, &release, &operator.home, ["acme", url, key])
        .fails("is not a registry");

    operator.write(format!("release/{}.tar.gz", archive_stem()), "cut short");
    refused(["acme", url, key], "does not match SHA256SUMS");
    operator.sh("rm release/*.tar.gz");
    refused(["acme", url, key], "has no hookpack archive");
}

#[test]
fn only_the_archives_at_hand_are_offered_and_publishing_keeps_them() {
    let operator = Sandbox::new();
    let release = small_release(&operator);
    operator.sh("rm release/*-other.tar.gz");
    let sums = operator.read("release/SHA256SUMS").replace('\n', "\r\n");
    operator.write("release/SHA256SUMS", sums.trim_end());
    let registry = serve(&operator, &release);
    registry.publish_script("lint", "1.0.0", "true");
    let served = fs::read_dir(registry.dir.join("bin")).unwrap();
    let served: Vec<_> = served.map(|entry| entry.unwrap().file_name()).collect();
    assert_eq!(served, [&*format!("{}.tar.gz", archive_stem())]);
    let script = operator.read(registry.dir.join("install.sh"));
    assert!(script.contains(&archive_stem()) && !script.contains("aarch64-other"));
}
