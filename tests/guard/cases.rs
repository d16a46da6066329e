//! The model-labelled calls in `cases/`, and the examples in the rule files. None is ever run.
//!
//! A case is a line `pass STATE CALL` or `ask|deny:RULE STATE CALL`, and any lines after it that
//! start with two spaces. The rule is the first that the answer names.

use std::collections::BTreeMap;

use hookpack_packs::Builtin;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::world::World;
use crate::support::Answer;

fn first_rule(answer: &Answer) -> Option<&str> {
    let named = answer.reason.strip_prefix("command-guard: [")?;
    Some(named.split_once(']')?.0)
}

/// An answer as a case spells it.
fn verdict_of(answer: &Answer) -> String {
    match &*answer.decision {
        "" => "pass".into(),
        decision => format!("{decision}:{}", first_rule(answer).unwrap_or_default()),
    }
}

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
            let answer = world.judge(state, &call.replace('\r', "\n"));
            let given = verdict_of(&answer);
            (given != verdict).then(|| format!("got {given} for {line:?}\n  {}", answer.reason))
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
    #[serde(default)]
    rule: Vec<Rule>,
    does: Option<IgnoredAny>,
    wraps: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct Rule {
    name: String,
}

impl RuleFile {
    /// What a program does or wraps is stopped by rules that its file does not name.
    fn accounts_for(&self, answer: &Answer) -> bool {
        let is_own = |rule: &Rule| first_rule(answer) == Some(&rule.name);
        self.does.is_some() || self.wraps.is_some() || self.rule.iter().any(is_own)
    }
}

fn pack_files() -> impl Iterator<Item = (&'static str, &'static str)> {
    Builtin::named("command-guard").unwrap().files()
}

#[test]
fn every_rule_file_keeps_to_its_examples() {
    let (world, mut faults) = (World::new(), Vec::new());
    let manifest = "[packs]\ncommand-guard = '*'\n[config.command-guard]\n";
    for (path, text) in
        pack_files().filter(|(path, _)| path.starts_with("rules/") && *path != "rules/aliases.txt")
    {
        let file: RuleFile = toml::from_str(text).unwrap_or_else(|error| panic!("{path}: {error}"));
        let on = if path == "rules/opt-in.toml" {
            "on = ['*']"
        } else {
            ""
        };
        world
            .sandbox
            .write(".claude/hookpack.toml", [manifest, on].concat());
        for verdict in ["stop", "pass"] {
            let examples = &file.examples[verdict];
            assert!(!examples.is_empty(), "{path} has no example to {verdict}");
            faults.extend(
                examples
                    .iter()
                    .filter_map(|call| world.fault(verdict == "stop", "dirty", call)),
            );
        }
        for call in &file.examples["stop"] {
            let answer = world.judge("dirty", call);
            // Most of git's rules are decided by looking at the repository, so no file names them.
            let is_gits = path == "rules/git.toml" && answer.reason.contains("[git.");
            if !is_gits && !file.accounts_for(&answer) {
                faults.push(format!(
                    "{path} has no rule {}: {call}",
                    verdict_of(&answer)
                ));
            }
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
