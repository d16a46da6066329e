//! What a command's words give away: that it never ends, or cannot fail.

use crate::shared::shell::{
    self, Command, CommandKind, Joint, List, Pipeline, Script, Simple, Word,
};

/// Whether a shell goes on after a command fails.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum OnError {
    /// `set -e`, as for a step of a check.
    Stop,
    CarryOn,
}

/// A command's words. One that depends on an expansion reads as `$`.
fn words(simple: &Simple) -> Vec<String> {
    let text = |word: &Word| word.literal().unwrap_or_else(|| "$".to_owned());
    simple.words.iter().map(text).collect()
}

/// The words of each simple command in the text.
pub(super) fn commands(text: &str) -> Vec<Vec<String>> {
    let script = shell::parse(text).unwrap_or_default();
    script.simple_commands().into_iter().map(words).collect()
}

fn borrowed(words: &[String]) -> Vec<&str> {
    words.iter().map(String::as_str).collect()
}

fn does_nothing(words: &[&str]) -> bool {
    match words {
        [] | ["exit", "0"] => true,
        [
            "node" | "python" | "python3" | "sh" | "bash",
            "-e" | "-c",
            code,
        ] => ["", "0", "pass", "true", "exit 0", "process.exit(0)"].contains(code),
        [program, ..] => matches!(
            program.rsplit('/').next(),
            Some("true" | ":" | "echo" | "printf" | "set" | "cd" | "sleep")
        ),
    }
}

fn pipeline_succeeds(pipeline: &Pipeline, on_error: OnError) -> bool {
    let succeeds = |command: &Command| match &command.kind {
        CommandKind::Simple(simple) => does_nothing(&borrowed(&words(simple))),
        CommandKind::Group(body) | CommandKind::Subshell(body) => script_succeeds(body, on_error),
        CommandKind::If {
            branches,
            otherwise,
        } => {
            let mut bodies = branches.iter().map(|(_, body)| body).chain([otherwise]);
            bodies.all(|body| script_succeeds(body, on_error))
        }
        _ => false,
    };
    !pipeline.negated && pipeline.commands.iter().all(succeeds)
}

fn list_succeeds(list: &List, on_error: OnError) -> bool {
    let joined = |so_far: bool, pipeline: &Pipeline| match pipeline.joint {
        Joint::Or => so_far || pipeline_succeeds(pipeline, on_error),
        Joint::First | Joint::And => so_far && pipeline_succeeds(pipeline, on_error),
    };
    list.background || list.pipelines.iter().fold(true, joined)
}

fn script_succeeds(script: &Script, mut on_error: OnError) -> bool {
    let mut last_succeeds = true;
    for list in &script.lists {
        let alone = Script {
            lists: vec![list.clone()],
        };
        let commands: Vec<_> = alone.simple_commands().into_iter().map(words).collect();
        let is_unconditional = matches!(
            list.pipelines
                .first()
                .and_then(|first| first.commands.first()),
            Some(Command {
                kind: CommandKind::Simple(_),
                ..
            })
        );
        for (at, command) in commands.iter().enumerate() {
            match borrowed(command)[..] {
                ["exit", "0"] if at == 0 && is_unconditional => return true,
                ["exit", "0"] => {}
                ["exit" | "exec", ..] => return false,
                ["set", flags, ..] if flags.starts_with('-') && flags.contains('e') => {
                    on_error = OnError::Stop;
                }
                ["set", "+e", ..] => on_error = OnError::CarryOn,
                _ => {}
            }
        }
        last_succeeds = list_succeeds(list, on_error);
        if !last_succeeds && on_error == OnError::Stop {
            return false;
        }
    }
    last_succeeds
}

/// Whether a script succeeds whatever the state of the code.
pub(super) fn cannot_fail(text: &str, on_error: OnError) -> bool {
    shell::parse(text).is_ok_and(|script| script_succeeds(&script, on_error))
}

/// Whether a line does real work, and then succeeds all the same, as with `|| true`.
pub(super) fn hides_failure(line: &str) -> bool {
    line.contains("||") && cannot_fail(line, OnError::Stop)
}

/// Whether a line starts something that waits for changes instead of ending.
pub(super) fn watches(line: &str) -> bool {
    commands(line).iter().any(|words| {
        let has = |wanted: &[&str]| words.iter().any(|word| wanted.contains(&word.as_str()));
        let named_for_it = |word: &String| word.ends_with(":watch") || word.starts_with("watch:");
        has(&[
            "--watch",
            "--watchAll",
            "--watch=true",
            "--watchAll=true",
            "--looponfail",
        ]) || has(&[
            "watch",
            "nodemon",
            "ptw",
            "pytest-watch",
            "watchexec",
            "entr",
        ]) || words.iter().any(named_for_it)
            || (has(&["tsc", "mocha", "vitest"]) && has(&["-w"]))
            || (has(&["vitest"]) && !has(&["run", "--run", "--watch=false", "--no-watch"]))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scripts_that_cannot_fail() {
        for text in [
            "true",
            "echo 'a && b'",
            "make || true",
            "make || echo no",
            "exit 0; make",
            "make &",
        ] {
            assert!(cannot_fail(text, OnError::Stop), "{text}");
        }
        for text in [
            "make; true",
            "echo a && make",
            "make || exit 1",
            "a || true; make",
            "a || { echo; false; }",
        ] {
            assert!(!cannot_fail(text, OnError::Stop), "{text}");
        }
        assert!(cannot_fail("jest; exit 0", OnError::CarryOn));
        for text in [
            "jest && echo ok",
            "set -eu\njest\necho ok",
            "if a; then exit 1; fi\necho ok",
        ] {
            assert!(!cannot_fail(text, OnError::CarryOn), "{text}");
        }
    }

    #[test]
    fn watch_modes() {
        for line in [
            "jest --watch",
            "npx vitest",
            "cargo watch -x test",
            "npm run test:watch",
        ] {
            assert!(watches(line), "{line}");
        }
        for line in [
            "vitest run",
            "jest --watchAll=false",
            "pytest tests/watch.py",
        ] {
            assert!(!watches(line), "{line}");
        }
    }
}
