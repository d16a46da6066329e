//! Each way that a registry can lie has its own message, and changes nothing.

use std::fs;

use tar::EntryType::{Directory, Fifo, Link, Regular, Symlink};

use super::fixture::TestRegistry;
use super::forgery::{ARCHIVE, INSTALL, archive_with, assert_refused, with_lint};
use crate::support::Sandbox;

const SIGNATURE: &str = "packs/lint/1.0.0.tar.gz.minisig";

#[test]
fn an_altered_truncated_padded_or_missing_archive() {
    let sandbox = Sandbox::new();
    let registry = with_lint(&sandbox);
    let good = registry.read(ARCHIVE);
    let mut altered = good.clone();
    altered[40] ^= 1;
    for (bytes, words) in [
        (altered, "the archive was altered: its SHA-256 is"),
        (good[..40].to_vec(), "the archive is truncated"),
        (good.repeat(2), "is larger than"),
    ] {
        registry.write(ARCHIVE, &bytes);
        assert_refused(&sandbox, words);
    }
    fs::remove_file(registry.dir.join(ARCHIVE)).unwrap();
    assert_refused(&sandbox, "the archive is missing");
    registry.write(ARCHIVE, &good);
    sandbox.run(INSTALL).ok();
}

#[test]
fn a_missing_or_garbled_signature() {
    let sandbox = Sandbox::new();
    let registry = with_lint(&sandbox);
    for path in [SIGNATURE, "index.minisig", "keys.minisig"] {
        registry.write(path, b"<html>");
        assert_refused(&sandbox, &format!("{path} is not a minisign signature"));
        fs::remove_file(registry.dir.join(path)).unwrap();
        assert_refused(&sandbox, &format!("the signature {path} is missing"));
    }
}

#[test]
fn another_key() {
    let sandbox = Sandbox::new();
    let (registry, other) = (with_lint(&sandbox), TestRegistry::new(&sandbox, "other"));
    for (signature, role, path) in [
        (SIGNATURE, "root", ARCHIVE),
        ("index.minisig", "index", "index/2.json"),
        ("keys.minisig", "root", "keys/1.json"),
    ] {
        registry.write(
            signature,
            &other.signature(role, path, &registry.read(path)),
        );
        assert_refused(&sandbox, &format!("{path} is signed by another key"));
    }
}

#[test]
fn the_index_key_cannot_forge_a_pack() {
    let sandbox = Sandbox::new();
    let (registry, forged) = (with_lint(&sandbox), archive_with(&[]));
    registry.list_archive(&forged);
    assert_refused(&sandbox, "does not match its signature");
    registry.write(SIGNATURE, &registry.signature("index", ARCHIVE, &forged));
    assert_refused(&sandbox, "is signed by another key");
}

#[test]
fn one_release_under_the_name_of_another() {
    for (name, version) in [("other", "1.0.0"), ("lint", "0.9.0")] {
        let sandbox = Sandbox::new();
        let registry = with_lint(&sandbox);
        registry.publish_script(name, version, "true");
        let other = format!("packs/{name}/{version}.tar.gz");
        let bytes = registry.read(&other);
        registry.sign_archive(&bytes);
        assert_refused(&sandbox, &format!("the archive holds {name} {version}"));
        registry.write(SIGNATURE, &registry.read(&format!("{other}.minisig")));
        assert_refused(
            &sandbox,
            &format!("was made for another file (hookpack {other})"),
        );
    }
}

#[test]
fn an_altered_index_or_key_list() {
    let sandbox = Sandbox::new();
    let registry = with_lint(&sandbox);
    for path in ["keys/1.json", "index/2.json"] {
        let good = registry.read(path);
        registry.write(path, &[&good[..], b" "].concat());
        assert_refused(&sandbox, &format!("{path} was altered"));
        registry.write(path, &good);
    }
}

#[test]
fn an_index_of_a_later_format() {
    let sandbox = Sandbox::new();
    let registry = with_lint(&sandbox);
    registry.edit_index(|index| index["format"] = 2.into());
    assert_refused(&sandbox, "upgrade hookpack");
}

#[test]
fn an_older_index() {
    let sandbox = Sandbox::new();
    let registry = with_lint(&sandbox);
    let old = registry.read("index.minisig");
    registry.operate("registry refresh").ok();
    sandbox.run("search lint").ok();
    registry.write("index.minisig", &old);
    assert_refused(
        &sandbox,
        "the index is older than one already seen (serial 2, after 3)",
    );

    sandbox.run("registry remove acme").ok();
    registry.add_to(&sandbox, "");
    assert_refused(&sandbox, "the index is older");
}

#[test]
fn a_revoked_index_key_or_an_older_key_list() {
    let sandbox = Sandbox::new();
    let registry = with_lint(&sandbox);
    let old = ["index.minisig", "keys.minisig"].map(|path| registry.read(path));
    fs::remove_file(registry.key_file("index")).unwrap();
    registry.operate("registry rotate --no-password").ok();
    registry.write("index.minisig", &old[0]);
    assert_refused(&sandbox, "the index is signed by a revoked key");
    registry.write("keys.minisig", &old[1]);
    assert_refused(&sandbox, "the key list is older than one already seen");
}

#[test]
fn an_expired_index_but_not_a_locked_install() {
    let sandbox = Sandbox::new();
    let registry = with_lint(&sandbox);
    sandbox.run(INSTALL).ok();
    registry.edit_index(|index| index["expires"] = "2001-01-01T00:00:00Z".into());

    let teammate = Sandbox::new();
    registry.add_to(&teammate, "");
    assert_refused(&teammate, "the index expired at 2001-01-01");
    teammate.sh(&format!("cp -R '{}/.claude' .", sandbox.project.display()));
    teammate.run("install --locked --yes").ok();

    registry.operate("registry refresh").ok();
    teammate.run("upgrade lint").ok();
}

#[test]
fn a_signed_archive_with_unsafe_entries() {
    let sandbox = Sandbox::new();
    let registry = with_lint(&sandbox);
    let absolute = sandbox.project.join("escaped").display().to_string();
    for (entry, words) in [
        (("../escaped", Regular, 0), "leaves its folder"),
        (("a/../../escaped/", Directory, 0), "leaves its folder"),
        (("..\\escaped", Regular, 0), "Windows forbids"),
        ((&absolute, Regular, 0), "is absolute"),
        (("soft", Symlink, 0), "is a link"),
        (("hard", Link, 0), "is a link"),
        (("pipe", Fifo, 0), "is a special file"),
        (("pack.toml", Regular, 0), "is in the archive twice"),
        (("PACK.toml", Regular, 0), "differ only in letter case"),
        (("cut-short", Regular, 9000), "the archive is damaged"),
    ] {
        registry.sign_archive(&archive_with(&[entry]));
        registry.operate("registry refresh").ok();
        assert_refused(&sandbox, words);
    }
    registry.sign_archive(&archive_with(&[("a/", Directory, 0), ("a/b", Regular, 0)]));
    sandbox.run(INSTALL).ok();
}

#[test]
fn anything_past_the_limits() {
    let sandbox = Sandbox::new();
    let registry = with_lint(&sandbox);
    registry.sign_archive(&archive_with(&[("huge", Regular, 64 << 20)]));
    assert_refused(&sandbox, "past the limit of 64 MiB unpacked");

    let names: Vec<String> = (0..2000).map(|number| number.to_string()).collect();
    let entries: Vec<_> = names
        .iter()
        .map(|name| (name.as_str(), Regular, 0))
        .collect();
    registry.sign_archive(&archive_with(&entries));
    assert_refused(&sandbox, "past the limit of 2000 files");

    registry.edit_index(|index| index["packs"]["lint"][0]["size"] = ((16 << 20) + 1).into());
    assert_refused(&sandbox, "past the limit of 16 MiB packed");

    registry.operate("registry refresh").ok();
    registry.write(&registry.index_path(), &vec![b' '; (32 << 20) + 1]);
    assert_refused(&sandbox, "larger than 32 MiB");
}
