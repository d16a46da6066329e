//! Ruby, Perl and PHP files, and Rakefiles. Their blocks are told by indentation, and only the lines
//! that are sure to run are followed.

use std::path::Path;

use super::follow;
use crate::command_guard::options::among;
use crate::command_guard::trace::{Outcome, Traced, Tracer};

use crate::shared::fs::slashed;

const BRANCHES: &str = "if unless elsif else elseif case when switch while until def sub function class module task namespace rescue catch";

fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

/// The lines that are indented beneath the first.
fn body<'t, 'a>(lines: &'t [&'a str]) -> &'t [&'a str] {
    let inside = lines[1..]
        .iter()
        .take_while(|line| line.trim().is_empty() || indent(line) > indent(lines[0]));
    &lines[1..=inside.count()]
}

fn has_word(line: &str, words: &str) -> bool {
    line.split(|c: char| !c.is_alphanumeric() && c != '_')
        .any(|word| among(words, word))
}

/// `["a", "b"]` for Ruby's `%w[a b]`.
fn with_plain_list(line: &str) -> String {
    let spelled = line.split_once("%w").and_then(|(before, rest)| {
        let (words, after) = rest.strip_prefix(['[', '('])?.split_once([']', ')'])?;
        Some(format!(
            "{before}{:?}{after}",
            words.split_whitespace().collect::<Vec<_>>()
        ))
    });
    spelled.unwrap_or_else(|| line.to_owned())
}

/// The tasks of `rake/clean` delete what the Rakefile has put on their lists.
fn follow_clean(tracer: &mut Tracer<'_>, lines: &[&str], task: &str) -> Traced<()> {
    let lists = match task {
        "clean" => "CLEAN",
        "clobber" => "CLEAN CLOBBER",
        _ => return Ok(()),
    };
    let lines = || {
        lines
            .iter()
            .filter(|line| line.starts_with('C') && has_word(line, lists))
    };
    if lines().any(|line| has_word(line, "exclude")) {
        return Ok(());
    }
    for line in lines().map(|line| with_plain_list(line)) {
        for pattern in line.split(['"', '\'']).skip(1).step_by(2) {
            for path in tracer.glob(pattern)? {
                tracer.delete(&path, true);
            }
        }
    }
    Ok(())
}

fn follow_lines(tracer: &mut Tracer<'_>, file: &Path, mut lines: &[&str]) -> Traced {
    let mut code = String::new();
    while let [line, ..] = lines {
        let skipped = if line.trim_start().starts_with(['#', '/', '*']) {
            1
        } else if has_word(line, BRANCHES) {
            1 + body(lines).len()
        } else {
            code.extend([&with_plain_list(line), "\n"]);
            1
        };
        // What follows a way out may never run.
        if !line.trim_start().starts_with('#')
            && lines[..skipped].iter().any(|it| {
                has_word(it, "exit abort")
                    || (has_word(it, "next") && !has_word(it, "exist directory"))
            })
        {
            break;
        }
        lines = &lines[skipped..];
    }
    // A file prints little of what it reads, so its output is left out.
    let folder = format!("{:?}", slashed(file.parent().unwrap_or(file)));
    let code = code.replace("__dir__", &folder).replace("__DIR__", &folder);
    tracer
        .behind(file, None, |it| follow(it, &code))
        .map(|_| Outcome::unknown())
}

pub(super) fn follow_file(tracer: &mut Tracer<'_>, file: &Path) -> Traced {
    let text = tracer.read_script(file).unwrap_or_default();
    follow_lines(tracer, file, &text.lines().collect::<Vec<_>>())
}

/// The bodies of the tasks that `rake` is asked for.
pub(in crate::command_guard) fn follow_rake(tracer: &mut Tracer<'_>, args: &[String]) -> Traced {
    let Some(file) = tracer
        .on_disk("Rakefile")
        .filter(|_| !args.iter().any(|it| it.starts_with('-')))
    else {
        return Ok(Outcome::default());
    };
    let text = tracer.read_script(&file).unwrap_or_default();
    let lines: Vec<_> = text.lines().collect();
    for task in args {
        follow_clean(tracer, &lines, task)?;
        let mut scope = &lines[..];
        let is_found = task.split(':').all(|name| {
            let level = scope
                .iter()
                .filter(|it| !it.trim().is_empty())
                .map(|it| indent(it))
                .min();
            let declares = |line: &&str| {
                let mut words = line
                    .split([' ', ':', '"', '\'', ','])
                    .filter(|it| !it.is_empty());
                Some(indent(line)) == level
                    && matches!(words.next(), Some("task" | "namespace"))
                    && words.next() == Some(name)
            };
            scope
                .iter()
                .position(declares)
                .map(|at| scope = body(&scope[at..]))
                .is_some()
        });
        if is_found {
            follow_lines(tracer, &file, scope)?;
        }
    }
    Ok(Outcome::default())
}
