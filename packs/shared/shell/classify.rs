//! Telling whether a command can write. A wrong "no" loses work, so any doubt is a "yes".

use super::{Command, CommandKind, Part, Redirect, RedirectKind, Word};

/// Programs that write nothing, whatever their arguments.
const READERS: [&str; 32] = [
    "[", "basename", "cat", "cd", "cmp", "comm", "cut", "df", "diff", "dirname", "du", "echo",
    "egrep", "false", "grep", "head", "id", "jq", "ls", "nl", "od", "printf", "pwd", "readlink",
    "realpath", "stat", "tail", "test", "tr", "true", "wc", "which",
];
const GIT_READERS: [&str; 10] = [
    "blame",
    "cat-file",
    "diff",
    "grep",
    "log",
    "ls-files",
    "ls-tree",
    "rev-parse",
    "show",
    "status",
];

/// Whether a bash command is sure to leave every file as it is.
pub(crate) fn only_reads(text: &str) -> bool {
    super::parse(text).is_ok_and(|script| {
        let pipelines = script.lists.iter().flat_map(|list| &list.pipelines);
        pipelines.flat_map(|pipeline| &pipeline.commands).all(reads)
    })
}

fn reads(command: &Command) -> bool {
    let CommandKind::Simple(simple) = &command.kind else {
        return false;
    };
    let words: Vec<Option<String>> = simple.words.iter().map(Word::literal).collect();
    simple.assignments.is_empty()
        && simple.words.iter().all(runs_nothing)
        && command.redirects.iter().all(is_harmless)
        && match words.split_first() {
            Some((Some(program), _)) if READERS.contains(&program.as_str()) => true,
            // An unknown word could be an option that writes.
            Some((Some(program), arguments)) => {
                let arguments: Option<Vec<&str>> = arguments.iter().map(Option::as_deref).collect();
                arguments.is_some_and(|arguments| reads_with(program, &arguments))
            }
            _ => false,
        }
}

fn runs_nothing(word: &Word) -> bool {
    let is_plain = |part: &Part| {
        matches!(
            part,
            Part::Text { .. } | Part::Parameter { modifier: None, .. }
        )
    };
    word.parts.iter().all(is_plain)
}

fn is_harmless(redirect: &Redirect) -> bool {
    let target = redirect.target.bare();
    runs_nothing(&redirect.target)
        && match redirect.kind {
            RedirectKind::Write | RedirectKind::Append => target == Some("/dev/null"),
            RedirectKind::Duplicate => matches!(target, Some("1" | "2" | "-")),
            // `1<>FILE` opens it for writing.
            RedirectKind::Read | RedirectKind::Text => redirect.descriptor.is_none(),
        }
}

/// For programs that write only when an argument says so.
fn reads_with(program: &str, arguments: &[&str]) -> bool {
    let lacks = |starts: &[&str]| {
        let has = |start: &&str| arguments.iter().any(|word| word.starts_with(start));
        !starts.iter().any(has)
    };
    let lacks_letter = |letter: char| {
        let mut bundles = arguments
            .iter()
            .filter(|it| it.starts_with('-') && !it.starts_with("--"));
        !bundles.any(|bundle| bundle.contains(letter))
    };
    match (program, arguments) {
        ("git", ["--no-pager", rest @ ..] | ["-C", _, rest @ ..]) => reads_with(program, rest),
        ("git", [verb, ..]) => {
            GIT_READERS.contains(verb) && lacks(&["--ou", "--op"]) && lacks_letter('O')
        }
        ("find", _) => lacks(&["-delete", "-exec", "-ok", "-fprint", "-fls"]),
        ("rg", _) => lacks(&["--pre", "--hostname-bin"]),
        ("sort", _) => lacks(&["--o", "--co"]) && lacks_letter('o'),
        // Only a script that prints lines by number, since `w` and `e` write and run.
        ("sed", ["-n", script, files @ ..]) => {
            script
                .chars()
                .all(|c| c.is_ascii_digit() || ",;$p".contains(c))
                && !files.iter().any(|file| file.starts_with('-'))
        }
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::only_reads;

    #[test]
    fn looking_around_is_no_write() {
        for text in [
            "git -C web status --short",
            "grep -r $A src 2>/dev/null | head",
            "sed -n 1,5p a",
            "ls 2>&1 | sort -u",
        ] {
            assert!(only_reads(text), "{text}");
        }
    }

    #[test]
    fn whatever_might_write_does() {
        for text in [
            "echo a > b",
            "echo a >&b",
            "echo a 1<>b",
            "git stash",
            "git diff --output=a",
            "cat $(make)",
            "ls; make",
            "sed -n -i p a",
            "sed -n -Ei p a",
            "sed -n 'w b' a",
            "sed -n p a -i",
            "sort -uo f f",
            "sort $FLAGS f",
            "X=$(sed -i 1d f) echo",
            "echo ${A:-$(make)}",
            "cat <$(make)",
            "cat <<E\n$(make)\nE",
            "rg --pre ./fix a",
        ] {
            assert!(!only_reads(text), "{text}");
        }
    }
}
