use std::collections::BTreeMap;

use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{Pack, PackFile, archive};
use crate::Result;

const HEAD: &str = "name = 'lint'\nversion = '1.0.0'\ndescription = 'Lints'\n";

fn file(bytes: impl Into<Vec<u8>>) -> PackFile {
    PackFile {
        bytes: bytes.into(),
        executable: false,
    }
}

fn pack(rest: &str, paths: &[&str]) -> Result<Pack> {
    let mut files: BTreeMap<_, _> = paths
        .iter()
        .map(|&path| (path.to_owned(), file(path)))
        .collect();
    files.insert("pack.toml".to_owned(), file(format!("{HEAD}{rest}")));
    Pack::from_files(files)
}

#[track_caller]
fn assert_refused(rest: &str, paths: &[&str], words: &str) {
    let error = pack(rest, paths).expect_err(rest).to_string();
    assert!(error.contains(words), "{rest} {paths:?}: {error}");
}

#[test]
fn a_manifest_may_have_a_bom_and_crlf() {
    let text = format!("\u{feff}format = 1\n{HEAD}").replace('\n', "\r\n");
    let pack = Pack::from_files([("pack.toml".to_owned(), file(text))].into()).unwrap();
    assert_eq!(pack.manifest().description, "Lints");
}

#[test]
fn a_faulty_manifest_is_refused_with_its_cause() {
    for (rest, words) in [
        ("a-later-key = 1\nformat = 3", "format 3 is unknown"),
        ("exclud = []", "line 4"),
        ("[[hooks]]\nevent = 'Stop'", "no [run]"),
        ("[run]\ncommand = []", "is empty"),
        ("[dependencies]\nlint = '1'", "depends on itself"),
        ("[files]\n'a.md' = 'b.md'", "\"b.md\" is not in the pack"),
        ("[files]\n'agents/' = 'pack.toml'", "whole path"),
    ] {
        assert_refused(rest, &[], words);
    }
}

#[test]
fn paths_mean_the_same_on_every_platform() {
    for (paths, words) in [
        (&["a//b"][..], "empty"),
        (&["C:/a"], "Windows forbids"),
        (&["a/NUL.txt"], "device"),
        (&["a."], "ends in a dot"),
        (&["a\nb"], "control"),
        (&[".GIT/config"], "inside .git"),
        (&["Lib/a", "lib/b"], "letter case"),
        (&["a", "a/b"], "used twice"),
    ] {
        assert_refused("", paths, words);
    }
    pack("", &[".gitignore", "console.sh", "é ü/日本語.md", "notes~"]).unwrap();
}

#[test]
fn a_pack_places_nothing_that_decides_what_runs() {
    for target in [
        "../a",
        "/a",
        "skills/../settings.json",
        "./settings.json",
        ".claude/settings.json",
        "worktrees/a/.claude/settings.json",
        "settings.json",
        "SETTINGS.local.JSON",
        "ſettings.json",
        "sett\u{200c}ings.json",
        "settings.json.",
        "settings.json::$DATA",
        "settings.json/a",
        "SETTIN~1.JSO",
        "Verify.txt",
        "hookpack.toml",
        "hoo\u{212a}pack.local.lock",
        ".gitignore",
    ] {
        assert_refused(&format!("[files]\n'{target}' = 'a'"), &["a"], "[files]");
    }
    assert_refused("[files]\n'' = 'd'", &["d/settings.json"], "[files]");
    assert_refused("[files]\n'x' = 'd'\n'x/a' = 'd/a'", &["d/a"], "used twice");
}

#[test]
fn a_folder_is_placed_file_by_file() {
    let rest = "[files]\n'skills/lint/' = 'skill/'\n'agents/a.md' = 'skill.md'";
    let pack = pack(
        rest,
        &[
            "skill.md",
            "skill/SKILL.md",
            "skill/x/settings.json",
            "skills/no",
        ],
    )
    .unwrap();
    let placed = pack
        .placed_files()
        .map(|(target, file)| format!("{target} < {}", file.bytes.escape_ascii()));
    assert!(placed.eq([
        "agents/a.md < skill.md",
        "skills/lint/SKILL.md < skill/SKILL.md",
        "skills/lint/x/settings.json < skill/x/settings.json",
    ]));
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 200,
        rng_seed: RngSeed::Fixed(2),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn an_archive_gives_back_its_files_and_a_damaged_one_no_others(
        entries in btree_map("(d[xyé ]{0,30}_/){0,3}f[a-zé]{0,20}", (vec(any::<u8>(), 0..700), any::<bool>()), 0..6),
        place in any::<prop::sample::Index>(),
    ) {
        let entries = entries.into_iter().map(|(path, (bytes, executable))| (path, PackFile { bytes, executable }));
        let files = entries.chain([("pack.toml".to_owned(), file(HEAD))]).collect();
        let pack = Pack::from_files(files).unwrap();
        let mut bytes = archive::encode(&pack).unwrap();
        prop_assert_eq!(&archive::decode(&bytes).unwrap().files, &pack.files);

        let place = place.index(bytes.len());
        prop_assert!(archive::decode(&bytes[..place]).is_err());
        bytes[place] ^= 0x10;
        if let Ok(decoded) = archive::decode(&bytes) {
            prop_assert_eq!(decoded.files, pack.files);
        }
    }
}
