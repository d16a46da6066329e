//! What a command's words give away: that it never ends, or that it cannot fail.

use super::script;

/// The simple commands of a line, each with the operator before it.
fn commands(line: &str) -> Vec<(&str, Vec<String>)> {
    let mut found = Vec::new();
    let (mut start, mut operator, mut quote) = (0, "", None);
    let mut push = |operator, text: &str| {
        let plain = || text.split_whitespace().map(String::from).collect();
        let words: Vec<String> = shlex::split(text).unwrap_or_else(plain);
        if !words.is_empty() {
            found.push((operator, words));
        }
    };
    for (at, c) in line.char_indices() {
        match (quote, c) {
            _ if at < start => {}
            (Some(open), _) if c == open => quote = None,
            (Some(_), _) => {}
            (None, '\'' | '"') => quote = Some(c),
            (None, '#') if at == 0 || line[..at].ends_with(' ') => break,
            (None, _) => {
                let mut operators = ["&&", "||", ";", "|", "\n"].into_iter();
                if let Some(next) = operators.find(|next| line[at..].starts_with(next)) {
                    push(operator, &line[start..at]);
                    (start, operator) = (at + next.len(), next);
                }
            }
        }
    }
    push(operator, &line[start..]);
    found
}

fn always_succeeds(words: &[String]) -> bool {
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    match words[..] {
        ["exit"] | ["exit", "0"] => true,
        [
            "node" | "python" | "python3" | "sh" | "bash",
            "-e" | "-c",
            code,
        ] => ["", "0", "pass", "true", "exit 0", "process.exit(0)"].contains(&code),
        [program, ..] => {
            let program = program.trim_start_matches('@').rsplit('/').next();
            matches!(
                program,
                Some("true" | ":" | "echo" | "printf" | "set" | "cd")
            )
        }
        [] => true,
    }
}

/// Whether the line ends in `|| true` or its like.
pub(super) fn hides_failure(line: &str) -> bool {
    let commands = commands(line);
    let fallback = commands.iter().rposition(|(operator, _)| *operator == "||");
    fallback.is_some_and(|at| {
        commands[at..]
            .iter()
            .all(|(_, words)| always_succeeds(words))
    })
}

/// Whether a line succeeds whatever the state of the code.
pub(super) fn cannot_fail(line: &str) -> bool {
    let commands = commands(line);
    let reached = commands.iter().position(|(_, words)| words[0] == "exit");
    let reached = &commands[..reached.map_or(commands.len(), |at| at + 1)];
    reached.iter().all(|(_, words)| always_succeeds(words))
        || hides_failure(line)
        || line.trim_end().ends_with(" &")
}

/// As [`cannot_fail`], for a shell without `set -e`, where the last command alone decides.
pub(super) fn ends_in_success(line: &str) -> bool {
    let last = commands(line).pop();
    cannot_fail(line)
        || last.is_some_and(|(before, words)| before == ";" && always_succeeds(&words))
}

/// Whether a whole script succeeds whatever the state of the code.
pub(super) fn script_cannot_fail(text: &str) -> bool {
    for line in text.lines().filter(|line| script::is_command(line)) {
        if !cannot_fail(line) {
            return false;
        }
        if line.starts_with("exit") {
            break;
        }
    }
    true
}

/// Whether a line starts something that waits for changes instead of ending.
pub(super) fn watches(line: &str) -> bool {
    commands(line).iter().any(|(_, words)| {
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

/// The `package.json` scripts that a line runs.
pub(super) fn package_scripts(line: &str) -> Vec<String> {
    let script = |words: Vec<String>| {
        let managers = ["npm", "pnpm", "yarn", "bun"];
        let at = words
            .iter()
            .position(|word| managers.contains(&word.as_str()))?;
        let mut rest = words[at + 1..].iter().filter(|word| !word.starts_with('-'));
        match rest.next()?.as_str() {
            "run" | "run-script" => rest.next().cloned(),
            "test" if words[at] == "bun" => None,
            "t" => Some("test".to_owned()),
            name => Some(name.to_owned()),
        }
    };
    let commands = commands(line).into_iter();
    commands.filter_map(|(_, words)| script(words)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_that_cannot_fail() {
        for line in [
            "true",
            "echo 'a && b'",
            "make || true",
            "make || echo no",
            "exit 0; make",
        ] {
            assert!(cannot_fail(line), "{line}");
        }
        for line in [
            "make",
            "echo a && make",
            "make || exit 1",
            "a || true; make",
            "a 2>&1",
        ] {
            assert!(!cannot_fail(line), "{line}");
        }
        assert!(ends_in_success("jest; exit 0") && !ends_in_success("jest && echo ok"));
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
