//! The model-labelled calls in `cases/`, and the examples in the rule files. None is ever run.
//!
//! A case is a line `stop|pass STATE CALL`, and any lines after it that start with two spaces.

use std::collections::BTreeMap;

use hookpack_packs::Builtin;
use serde::Deserialize;

use super::world::World;

#[track_caller]
fn check(cases: &str) {
    let world = World::new();
    let cases = cases.replace("\n  ", "\r");
    let faults: Vec<_> = cases
        .lines()
        .filter_map(|line| {
            let [verdict, state, call] = line.splitn(3, ' ').collect::<Vec<_>>()[..] else {
                panic!("not a case: {line}");
            };
            assert!(matches!(verdict, "stop" | "pass"), "not a case: {line}");
            world.fault(verdict == "stop", state, &call.replace('\r', "\n"))
        })
        .collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

macro_rules! cases {
    ($($name:ident)*) => {$(
        #[test]
        fn $name() {
            check(include_str!(concat!("cases/", stringify!($name), ".txt")));
        }
    )*};
}

cases!(delete edges gates git indirect overwrite secrets services windows wrappers);

#[derive(Deserialize)]
struct RuleFile {
    examples: BTreeMap<String, Vec<String>>,
}

fn pack_files() -> impl Iterator<Item = (&'static str, &'static str)> {
    Builtin::named("command-guard").unwrap().files()
}

#[test]
fn every_rule_file_keeps_to_its_examples() {
    let (world, mut faults) = (World::new(), Vec::new());
    for (path, text) in
        pack_files().filter(|(path, _)| path.starts_with("rules/") && *path != "rules/aliases.txt")
    {
        let file: RuleFile = toml::from_str(text).unwrap_or_else(|error| panic!("{path}: {error}"));
        for verdict in ["stop", "pass"] {
            let examples = &file.examples[verdict];
            assert!(!examples.is_empty(), "{path} has no example to {verdict}");
            faults.extend(
                examples
                    .iter()
                    .filter_map(|call| world.fault(verdict == "stop", "dirty", call)),
            );
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn every_alias_leads_to_a_rule_file() {
    let files: BTreeMap<_, _> = pack_files().collect();
    let has_file = |program: &str| files.contains_key(&*format!("rules/{program}.toml"));
    for line in files["rules/aliases.txt"]
        .lines()
        .filter(|line| !line.starts_with('#'))
    {
        let (file, programs) = line.split_once(':').unwrap();
        assert!(
            has_file(file) && !programs.split_whitespace().any(has_file),
            "{line}"
        );
    }
}
