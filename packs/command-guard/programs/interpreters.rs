//! Programs that run source text: from an argument, from their input, or from a file just written.

use super::{apply_rules, code};
use crate::command_guard::effect::Change;
use crate::command_guard::options::Options;
use crate::command_guard::paths;
use crate::command_guard::rulebook::any_of;
use crate::command_guard::trace::symbolic::DOWNLOAD;
use crate::command_guard::trace::{Call, Language, Outcome, Traced, Tracer};

pub(super) fn shell(tracer: &mut Tracer<'_>, call: Call<'_>) -> Traced {
    let mut options = Options::default();
    let rest = options.read_flags(call.args, "-o -O --rcfile");
    let after = |skipped: usize| rest.get(skipped..).unwrap_or_default();
    let (text, args, input) = match rest.first() {
        _ if options.has("-n --version --help") => return Ok(Outcome::unknown()),
        Some(text) if options.has("-c") => (text.clone(), after(2), call.input),
        Some(path) if !options.has("-s") => (tracer.script_text(path, call.input), after(1), ""),
        _ => (call.input.to_owned(), rest, ""),
    };
    let strict = [("-e", "set -e\n"), ("-u", "set -u\n")].into_iter();
    let settings: String = strict
        .filter_map(|(flag, set)| options.has(flag).then_some(set))
        .collect();
    tracer.in_new_shell(Language::Bash, &(settings + &text), args, input)
}

/// Runs a file that this call has written.
pub(super) fn executable(tracer: &mut Tracer<'_>, call: Call<'_>) -> Traced {
    let text = tracer.contents(call.program, None);
    let first_line = text.lines().next().unwrap_or_default();
    let is_shell = |word| any_of("*sh|*sh[0-9.-]*", paths::file_name(word));
    if first_line.starts_with("#!") && !first_line.split_whitespace().any(is_shell) {
        return code::follow(tracer, &text);
    }
    tracer.in_new_shell(Language::Bash, &text, call.args, call.input)
}

pub(super) fn powershell(tracer: &mut Tracer<'_>, call: Call<'_>) -> Traced {
    let after = |flags| {
        call.args
            .iter()
            .position(|arg| any_of(flags, arg))
            .map(|at| &call.args[at + 1..])
    };
    let text = match (after("-c|-command"), after("-f|-file")) {
        (Some(words), _) if words != ["-"] => words.join(" "),
        (_, Some([path, ..])) => tracer.script_text(path, call.input),
        _ => match call.args.last().filter(|arg| arg.contains(' ')) {
            Some(command) => command.clone(),
            None => call.input.to_owned(),
        },
    };
    tracer.in_new_shell(Language::PowerShell, &text, &[], "")
}

pub(super) fn cmd(tracer: &mut Tracer<'_>, call: Call<'_>) -> Traced {
    let flag = call
        .args
        .iter()
        .position(|arg| any_of("/c|//c|/k|//k", arg));
    let text = match flag.map(|at| &call.args[at + 1..]).unwrap_or_default() {
        [whole] => whole.clone(),
        words => {
            let quoted = |word: &String| {
                if word.contains(' ') {
                    format!("\"{word}\"")
                } else {
                    word.clone()
                }
            };
            words.iter().map(quoted).collect::<Vec<_>>().join(" ")
        }
    };
    tracer.in_new_shell(Language::Cmd, &text, &[], "")
}

/// Python, Node and their like.
pub(super) fn interpreter(tracer: &mut Tracer<'_>, call: Call<'_>) -> Traced {
    let (inline, others) = match call.program {
        "python" | "py" => ("-c", "-m -W -X"),
        "perl" | "ruby" => ("-e -E", "-I -M -r"),
        "php" => ("-r", "-d"),
        _ => ("-e --eval -p --print", "-r --require --import --loader"),
    };
    // Whatever follows a module's name belongs to the module.
    if call.args.first().is_some_and(|flag| flag == "-m") {
        return tracer.run(&call.args[1..], call.input);
    }
    let mut options = Options::default();
    let rest = options.read_flags(call.args, &format!("{inline} {others}"));
    let filters_lines = matches!(call.program, "perl" | "ruby") && options.has("-p -n");
    match (options.value(inline), rest) {
        (_, files) if filters_lines && options.has("-i") => {
            tracer.change_all(files, &Change::Amend(None));
            Ok(Outcome::default())
        }
        (_, files) if filters_lines => Ok(Outcome::printing(tracer.all_contents(files, None))),
        (Some(code), _) if options.has("-p --print") => {
            code::follow(tracer, &format!("print({code})"))
        }
        (Some(code), _) => code::follow(tracer, code),
        (None, [verb, code, ..]) if verb == "eval" => code::follow(tracer, code),
        (None, [verb, .., address]) if verb == "run" && address.starts_with("http") => {
            code::follow(tracer, DOWNLOAD)
        }
        (None, []) if options.has("-m -v -V --version") => Ok(Outcome::unknown()),
        (None, []) => code::follow(tracer, call.input),
        // To PHP, what follows `--` are the arguments of the program on its input.
        (None, _) if call.program == "php" && options.dashes.is_some() => {
            code::follow(tracer, call.input)
        }
        (None, [path, args @ ..]) => {
            let text = tracer.script_text(path, call.input);
            let mut outcome = code::follow(tracer, &text)?;
            // `manage.py` and `artisan` have rules of their own.
            let tool = tracer.guard().rulebook.tool(paths::file_name(path))?;
            outcome.output += &apply_rules::to_call(tracer, &tool, Call { args, ..call })?;
            Ok(outcome)
        }
    }
}
