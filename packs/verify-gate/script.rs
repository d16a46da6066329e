//! Splitting a check into the steps that must each pass.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::shared::shell::{self, CommandKind, List, Word};

/// How many lines one `if`, loop, quote or here-document may span.
const MAX_STEP_LINES: usize = 100;
/// Looking for the end of a line that has none is slow. After this many, the rest is one step.
const MAX_UNFINISHED: usize = 4;
const PROBE: &str = "end-of-step";

/// One line of a check, with the lines that continue it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Step {
    /// From 1.
    pub line: usize,
    pub command: String,
    /// It only prepares the shell (`cd`, `export`, `source`), and so holds for the steps after it.
    pub is_setup: bool,
}

pub(super) fn normalise(text: &str) -> String {
    let text = text.trim_start_matches('\u{feff}');
    text.replace("\r\n", "\n").replace('\r', "\n")
}

pub(super) fn is_command(line: &str) -> bool {
    !line.trim().is_empty() && !line.trim_start().starts_with('#')
}

pub(super) fn steps(script: &str) -> Vec<Step> {
    let lines: Vec<&str> = script.lines().collect();
    let mut steps = Vec::new();
    let (mut at, mut unfinished) = (0, 0);
    while at < lines.len() {
        if !is_command(lines[at]) {
            at += 1;
            continue;
        }
        let ends = at + 1..=lines.len().min(at + MAX_STEP_LINES);
        let whole = ends.into_iter().find_map(|end| {
            let is_setup = parse_whole(&lines[at..end].join("\n"))?;
            Some((end, is_setup))
        });
        // A line that nothing completes goes to bash as it is, which says what is wrong with it.
        let (end, is_setup) = whole.unwrap_or_else(|| {
            unfinished += 1;
            let gives_up = unfinished > MAX_UNFINISHED;
            (if gives_up { lines.len() } else { at + 1 }, false)
        });
        steps.push(Step {
            line: at + 1,
            command: lines[at..end].join("\n").trim().to_owned(),
            is_setup,
        });
        at = end;
    }
    steps
}

/// `None` if the text needs more lines, and otherwise whether it is mere setup.
fn parse_whole(text: &str) -> Option<bool> {
    // A command put after the text stands alone only if nothing in the text is left open.
    let mut lists = shell::parse(&format!("{text}\n{PROBE}")).ok()?.lists;
    let probe = lists.pop()?;
    let [pipeline] = &probe.pipelines[..] else {
        return None;
    };
    let CommandKind::Simple(last) = &pipeline.commands.first()?.kind else {
        return None;
    };
    let stands_alone = last.assignments.is_empty() && last.words.first()?.bare() == Some(PROBE);
    stands_alone.then(|| lists.iter().all(is_setup))
}

fn is_setup(list: &List) -> bool {
    let mut commands = list
        .pipelines
        .iter()
        .flat_map(|pipeline| &pipeline.commands);
    commands.all(|command| match &command.kind {
        CommandKind::Function { .. } => true,
        CommandKind::Simple(simple) => match simple.words.first().map(Word::bare) {
            None => true,
            Some(program) => matches!(
                program,
                Some("cd" | "export" | "unset" | "source" | "." | "set" | "shopt")
            ),
        },
        _ => false,
    })
}

/// Adds `|| false` to each `[[ ]]` or `(( ))` that stands alone, since `set -e` ignores those in
/// bash 3.2, which macOS has.
pub(super) fn with_failing_tests(command: &str) -> String {
    let script = shell::parse(command).unwrap_or_default();
    let commands = script.pipelines().into_iter().flat_map(|it| &it.commands);
    let scripts = commands.flat_map(|it| it.kind.scripts()).chain([&script]);
    let lists = scripts.flat_map(|it| &it.lists);
    let ends: BTreeSet<usize> = lists.filter_map(|it| end_of_test(it, command)).collect();
    let mut strict = command.to_owned();
    for end in ends.into_iter().rev() {
        strict.insert_str(end, " || false");
    }
    strict
}

fn end_of_test(list: &List, text: &str) -> Option<usize> {
    let [pipeline] = &list.pipelines[..] else {
        return None;
    };
    let [command] = &pipeline.commands[..] else {
        return None;
    };
    let is_plain = !pipeline.negated && command.redirects.is_empty();
    let word = match &command.kind {
        CommandKind::Test(words) if is_plain => words.last()?.range.clone(),
        _ => return None,
    };
    if text.get(word.clone())?.starts_with("((") {
        return Some(word.end);
    }
    Some(word.end + text.get(word.end..)?.find("]]")? + 2)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn outline(script: &str) -> Vec<(usize, bool)> {
        let steps = steps(&normalise(script));
        steps.iter().map(|s| (s.line, s.is_setup)).collect()
    }

    #[test]
    fn a_step_spans_the_lines_that_continue_it() {
        let script =
            "\u{feff}# c\r\na \\\r\n b\r\nif x; then\n y\nfi\nc &&\n d\ncat <<E\n# t\nE\nz";
        let lines: Vec<_> = outline(script).iter().map(|step| step.0).collect();
        assert_eq!(lines, [2, 4, 7, 9, 12]);
    }

    #[test]
    fn only_a_line_that_does_nothing_else_is_setup() {
        let script = "cd web\nexport A=1 # why\ncd api && make\nA=1 make\n. env.sh";
        let setup: Vec<_> = outline(script).iter().map(|step| step.1).collect();
        assert_eq!(setup, [true, true, false, false, true]);
    }

    #[test]
    fn a_broken_line_does_not_swallow_the_rest() {
        assert_eq!(outline("echo 'open\nmake"), [(1, false), (2, false)]);
    }

    #[test]
    fn many_unclosed_lines_are_not_each_searched_from() {
        assert_eq!(steps(&"if a; then\n".repeat(700)).len(), MAX_UNFINISHED + 1);
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(4), failure_persistence: None, cases: 200, ..Default::default()
        })]

        #[test]
        fn no_command_is_lost(script in "[a-cé '\"#&|(){}\\\\\n]{0,40}") {
            let steps = steps(&script);
            for line in script.lines().filter(|line| is_command(line)) {
                prop_assert!(steps.iter().any(|step| step.command.contains(line.trim())));
            }
        }
    }
}
