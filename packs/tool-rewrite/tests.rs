use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::Config;
use super::rule::Rule;

const RULES: &str = r#"rules = [
  { command = "pytest", add = ["-q"] },
  { command = "git commit", strip = ["--no-verify", "--author"] },
  { command = "git clone", strip = ["--depth", "1"] },
  { command = "go test", add = ["-v", "-count", "1"] },
  { command = "cargo test", add = ["--locked", "--", "--nocapture"] },
  { command = "jest", add = ["--ci=true", "-t", "a b; $c"] },
]"#;

fn rewritten(line: &str) -> String {
    let config: Config = toml::from_str(RULES).unwrap();
    config.rules.iter().fold(line.to_owned(), |line, rule| {
        let Rule::Flags(rule) = rule else {
            unreachable!()
        };
        rule.apply(&line, &mut BTreeSet::new()).unwrap_or(line)
    })
}

#[test]
fn only_the_matching_command_changes() {
    for (line, expected) in [
        ("pytest", "pytest -q"),
        (
            "cd é  &&pytest\ta|tail  # pytest",
            "cd é  &&pytest -q\ta|tail  # pytest",
        ),
        (
            "CI=1 timeout 9 uv run pytest",
            "CI=1 timeout 9 uv run pytest -q",
        ),
        (
            ".venv/bin/python3 -m pytest -- -q",
            ".venv/bin/python3 -m pytest -q -- -q",
        ),
        (
            "if pytest; then (pytest a); fi",
            "if pytest -q; then (pytest -q a); fi",
        ),
        (
            "out=$(pytest) diff <(pytest) b",
            "out=$(pytest -q) diff <(pytest -q) b",
        ),
        (
            "pytest <<E\npytest\nE\npytest",
            "pytest -q <<E\npytest\nE\npytest -q",
        ),
        ("git -C a commit --no-verify -m x", "git -C a commit -m x"),
        ("git commit --no-verify --no-verify;ls", "git commit;ls"),
        (
            "git commit -m 'a --no-verify' --no-verify",
            "git commit -m 'a --no-verify'",
        ),
        ("git commit --author=\"A B\" -a", "git commit -a"),
        ("git commit \\\n  --no-verify\nls", "git commit \\\n\nls"),
        ("git commit -m 2 --no-verify>log", "git commit -m 2 >log"),
        ("git commit -m a\\  --no-verify", "git commit -m a\\  "),
        ("git clone --depth 1 a", "git clone a"),
        ("go test -cover ./...", "go test -v -count 1 -cover ./..."),
        ("go test>log", "go test -v -count 1 >log"),
        ("go test -count=3", "go test -v -count=3"),
        ("cargo test", "cargo test --locked -- --nocapture"),
        (
            "cargo +beta test a -- -x",
            "cargo +beta test --locked a -- -x --nocapture",
        ),
        ("npx jest", "npx jest --ci=true -t 'a b; $c'"),
    ] {
        assert_eq!(rewritten(line), expected);
        assert_eq!(rewritten(expected), expected);
    }
}

#[test]
fn data_and_other_commands_are_left_alone() {
    for line in [
        "pytest -xq",
        "pytest '-q'",
        "pytest-watch; pip install pytest; which pytest; command -v pytest",
        "echo 'a; pytest' \"b && $(pytest)\"",
        "bash -c 'pytest'",
        "cat <<E\n$(pytest)\npytest\nE",
        "git commit -m \"--no-verify\"",
        "git commit -m --no-verify",
        "git commit -- --no-verify",
        "git commit --no-verify-more",
        "git push --no-verify",
        "git log commit --no-verify",
        "git clone --depth 10 a",
        "pytest 'never closed",
    ] {
        assert_eq!(rewritten(line), line);
    }
}

#[test]
fn a_rule_that_makes_no_sense_is_refused() {
    for (rule, cause) in [
        (r#"command = "a""#, "`add` or `strip`"),
        (r#"command = " ", add = ["-q"]"#, "is empty"),
        (r#"command = "a", ad = ["-q"]"#, "unknown field"),
        (r#"command = "a", add = ["-q"], strip = ["-q"]"#, "both"),
        (r#"write = "a/**""#, "`redirect-to`"),
        (r#"write = "a/**", redirect-to = """#, "is empty"),
    ] {
        let parsed = toml::from_str::<Config>(&format!("rules = [{{ {rule} }}]"));
        assert!(
            parsed.is_err_and(|it| it.message().contains(cause)),
            "{rule}"
        );
    }
}

const COMMANDS: [(&str, &str); 6] = [
    ("pytest  -x", "pytest -q  -x"),
    ("pytest -q", "pytest -q"),
    (
        "git commit --no-verify -m \"pytest\"",
        "git commit -m \"pytest\"",
    ),
    (
        "echo 'ü; git commit --no-verify'",
        "echo 'ü; git commit --no-verify'",
    ),
    ("{ pytest; } 2>&1", "{ pytest -q; } 2>&1"),
    ("(git commit --no-verify)", "(git commit)"),
];
const JOINTS: [&str; 6] = [";", " && ", "||", " |\n", "\n\n", " # pytest\n"];

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 200,
        rng_seed: RngSeed::Fixed(8),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_list_is_rewritten_command_by_command(
        picks in prop::collection::vec((0..COMMANDS.len(), 0..JOINTS.len()), 1..6),
    ) {
        let (mut line, mut expected) = (String::new(), String::new());
        for (command, joint) in picks {
            line.extend([COMMANDS[command].0, JOINTS[joint]]);
            expected.extend([COMMANDS[command].1, JOINTS[joint]]);
        }
        prop_assert_eq!(rewritten(&(line + "true")), expected + "true");
    }

    #[test]
    fn a_second_rewrite_changes_nothing(
        line in r#"(pytest|git commit|cargo test|--no-verify|-q|--| | |\\|\n|;|'|"|\$\(|\)|`|>|2|é){0,12}"#,
    ) {
        let once = rewritten(&line);
        prop_assert_eq!(crate::shared::shell::parse(&once).is_ok(), crate::shared::shell::parse(&line).is_ok());
        prop_assert_eq!(rewritten(&once), once);
    }
}
