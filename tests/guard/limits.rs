//! Large, deep and broken commands each get an answer.

use super::world::bash;
use crate::support::{Agent, Sandbox};

#[test]
fn a_large_heredoc_is_only_data() {
    let sandbox = Sandbox::new();
    let agent = Agent::new(&sandbox, "command-guard");
    let command = format!(
        "cat > big.txt <<EOF\n{}EOF\n",
        "rm -rf ~ $x 'text'\n".repeat(16_000)
    );
    bash(&agent, &command).assert_silent();
    bash(&agent, &(command + "rm -rf ~")).assert_blocks("files.vital");
}

#[test]
fn what_cannot_be_followed_is_asked_about() {
    let sandbox = Sandbox::new();
    let agent = Agent::new(&sandbox, "command-guard");
    let nest =
        |open: &str, close: &str| format!("{}ls{}", open.repeat(10_000), close.repeat(10_000));
    let commands = [
        ("echo 'open".to_owned(), "quote is never closed"),
        (nest("$(", ")"), "nests deeper"),
        (nest("( ", " )"), "nests deeper"),
        (nest("sudo ", ""), "nests deeper"),
        (format!("pwsh -c '{}'", nest("(", ")")), "nests deeper"),
        (format!("find {}", nest("! ", "")), "nests deeper"),
        ("#".repeat((1 << 20) + 1), "over the limit of 1 MiB"),
        (
            format!("x=ab; {}", "x=$x$x; ".repeat(64)),
            "more commands than",
        ),
    ];
    for (command, cause) in commands {
        let answer = bash(&agent, &command);
        answer.assert_blocks(cause);
        assert_eq!(answer.decision, "ask");
    }
}

#[test]
fn recursion_ends() {
    let sandbox = Sandbox::new();
    bash(&Agent::new(&sandbox, "command-guard"), "f() { f; f; }; f").assert_silent();
}
