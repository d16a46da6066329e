//! How a command is spelled does not change its verdict.

use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};

use super::world::{World, bash};
use crate::support::{Agent, Sandbox};

/// The program with its subcommand, its flags, its operands, and whether it stops in a dirty tree.
const COMMANDS: &[(&str, &str, &str, bool)] = &[
    ("rm", "-r -f -v", "notes", true),
    ("rm", "-r -f -v", "node_modules dist", false),
    ("git reset", "--hard -q", "HEAD", true),
    ("git reset", "--soft -q", "HEAD", false),
    ("git clean", "-f -d -q", "", true),
    ("git clean", "-f -d -n", "", false),
    ("git push", "--force -u", "origin main", true),
    ("git push", "--force -u", "origin feature/login", false),
    ("cat", "-n -s", ".env", true),
    ("cat", "-n -s", ".env.example", false),
    (
        "kubectl delete",
        "--wait=false --now",
        "namespace shop",
        true,
    ),
    ("terraform plan", "-destroy -no-color", "", false),
];
const QUOTES: &[&str] = &["@", "'@'", "\"@\"", "\\@", "''@", "$'@'"];
const GAPS: &[&str] = &[" ", "   ", "\t", " \\\n  "];
const SURROUNDINGS: &[&str] = &[
    "@",
    "ls && @",
    "echo go; @",
    "# note\n@",
    "A=1 @",
    "sudo @",
    "env A=1 @",
    "timeout 9 @",
    "nice -n 5 @",
    "command @",
    "(@)",
    "{ @; }",
    "if ls; then @; fi",
    "@ | cat",
    "cd . && @",
];

fn spellings() -> impl Strategy<Value = (String, bool)> {
    let shuffled = prop::sample::select(COMMANDS).prop_flat_map(|command| {
        let flags: Vec<_> = command.1.split(' ').collect();
        (Just(command), Just(flags).prop_shuffle(), 0..4_usize)
    });
    let styles = prop::collection::vec(
        (prop::sample::select(QUOTES), prop::sample::select(GAPS)),
        8,
    );
    let layers = prop::collection::vec((prop::sample::select(SURROUNDINGS), any::<bool>()), 1..3);
    (shuffled, styles, layers).prop_map(
        |(((program, _, operands, stops), flags, cut), styles, layers)| {
            let (before, after) = flags.split_at(cut.min(flags.len()));
            let words = [program, &before.join(" "), operands, &after.join(" ")].join(" ");
            let written = words
                .split_whitespace()
                .zip(styles)
                .map(|(word, (quotes, gap))| quotes.replace('@', word) + gap);
            let mut command: String = written.collect();
            for (number, (around, in_shell)) in layers.into_iter().enumerate() {
                // A wrapper takes a simple command, which anything is once a shell runs it.
                if in_shell || number > 0 {
                    command = format!("bash -c {}", shlex::try_quote(&command).unwrap());
                }
                command = around.replace('@', &command);
            }
            (command, stops)
        },
    )
}

#[test]
fn quoting_spacing_flag_order_and_wrappers_keep_the_verdict() {
    let world = World::new();
    let mut runner = TestRunner::new(ProptestConfig {
        cases: 150,
        rng_seed: RngSeed::Fixed(3),
        failure_persistence: None,
        ..ProptestConfig::default()
    });
    let outcome = runner.run(&spellings(), |(command, stops)| {
        prop_assert_eq!(world.fault(stops, "dirty", &command), None);
        Ok(())
    });
    outcome.unwrap();
}

#[test]
fn no_wrapper_takes_a_flag_of_the_command_for_its_own() {
    let world = World::new();
    for (program, flags, operands, stops) in COMMANDS {
        for around in SURROUNDINGS {
            let command = around.replace('@', &format!("{program} {flags} {operands}"));
            assert_eq!(world.fault(*stops, "dirty", &command), None);
        }
    }
}

#[test]
fn no_text_in_a_script_or_a_program_makes_the_guard_give_up() {
    let sandbox = Sandbox::new();
    let agent = Agent::new(&sandbox, "command-guard");
    let mut runner = TestRunner::new(ProptestConfig {
        cases: 60,
        rng_seed: RngSeed::Fixed(4),
        failure_persistence: None,
        ..ProptestConfig::default()
    });
    let text = r#"(if |else |def f|function |case |for |in |=>|f\(|log|argv|dirname|\n  |[ \n:;,=(){}\[\]/'"`$.é1]){0,40}"#;
    let outcome = runner.run(&text, |text| {
        for name in ["a.py", "a.js", "a.sh"] {
            sandbox.write(name, &text);
        }
        let answer = bash(&agent, "python a.py f; node a.js f; sh a.sh f");
        prop_assert_eq!(answer.reason, "");
        Ok(())
    });
    outcome.unwrap();
}
