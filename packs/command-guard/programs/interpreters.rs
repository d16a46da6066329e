//! Programs that run source text: from an argument, from their input, or from a file.

use super::code::{self, Syntax};
use super::windows::declared;
use super::{apply_rules, editors};
use crate::command_guard::options::{Options, among};
use crate::command_guard::paths;
use crate::command_guard::rulebook::any_of;
use crate::command_guard::trace::symbolic::DOWNLOAD;
use crate::command_guard::trace::{Call, Language, Outcome, Traced, Tracer};

pub(super) fn shell(tracer: &mut Tracer<'_>, call: Call<'_>) -> Traced {
    let mut options = Options::default();
    let rest = options.read_flags(call.args, "-o -O --rcfile");
    let after = |skipped: usize| rest.get(skipped..).unwrap_or_default();
    let (text, name, args, input) = match rest.first() {
        _ if options.has("-n --version --help") => return Ok(Outcome::unknown()),
        Some(text) if options.has("-c") => {
            (text.clone(), rest.get(1).cloned(), after(2), call.input)
        }
        Some(path) if !options.has("-s") => (
            tracer.script_text(path, call.input),
            Some(tracer.state().absolute(path)),
            after(1),
            "",
        ),
        _ => (call.input.to_owned(), None, rest, ""),
    };
    tracer.in_child(|child| {
        child.state_mut().start_shell(Language::Bash, &[]);
        child.set_options(&call.args[..call.args.len() - rest.len()]);
        child.state_mut().set_arguments(name.as_ref(), args);
        child.source(&text, input)
    })
}

/// Runs a file by its path, in the language that its first line or else its name gives.
pub(super) fn executable(tracer: &mut Tracer<'_>, call: Call<'_>) -> Traced<Option<Outcome>> {
    let path = call.program.replace('\\', "/");
    let text = tracer.contents(&path, None);
    let absolute = tracer.state().absolute(&path);
    let written = tracer.files().written(&absolute).cloned();
    let on_disk = tracer.whole_file(&text);
    let known = on_disk
        .as_ref()
        .map_or(written, |file| tracer.read_script(file));
    let Some(known) = known else {
        return Ok(None);
    };
    let first_line = known.lines().next().unwrap_or_default().strip_prefix("#!");
    let mut words = first_line
        .unwrap_or_default()
        .split_whitespace()
        .map(paths::file_name);
    let runner = words.find(|word| *word != "env" && !word.starts_with('-'));
    let ending = paths::file_name(&path)
        .rsplit_once('.')
        .map(|(_, ending)| ending);
    let kind = runner.or(ending).unwrap_or("sh");
    let outcome = match kind {
        _ if any_of("ps1|pwsh", kind) => {
            windows_script(tracer, Language::PowerShell, &path, &text, call.args)?
        }
        _ if any_of("bat|cmd", kind) => windows_script(tracer, Language::Cmd, &path, &text, &[])?,
        _ if any_of("*sh|*sh[0-9.-]*", kind) || (runner.is_none() && on_disk.is_none()) => {
            let flags = words.filter(|word| word.starts_with('-')).map(String::from);
            let args = &flags
                .chain([path])
                .chain(call.args.to_vec())
                .collect::<Vec<_>>();
            shell(tracer, Call { args, ..call })?
        }
        _ if on_disk.is_some()
            && Syntax::of(kind) == Syntax::Other
            && !any_of("ruby|perl|php", kind) =>
        {
            return Ok(None);
        }
        _ => code::follow_text(tracer, Syntax::of(kind), &text, call.args)?,
    };
    Ok(Some(outcome))
}

fn windows_script(
    tracer: &mut Tracer<'_>,
    language: Language,
    path: &str,
    text: &str,
    args: &[String],
) -> Traced {
    let script = tracer
        .whole_file(text)
        .and_then(|file| tracer.read_script(&file))
        .unwrap_or_default();
    if script.contains("SupportsShouldProcess") && args.iter().any(|it| any_of("-whatif", it)) {
        return Ok(Outcome::unknown());
    }
    tracer.in_child(|child| {
        for (name, value) in declared::parameters(&script, args) {
            child.state_mut().set(&name, value);
        }
        let folder = child.state().absolute(&format!("{path}/.."));
        child.state_mut().set("PSSCRIPTROOT", folder);
        child.in_new_shell(language, text, &[], "")
    })
}

pub(super) fn powershell(tracer: &mut Tracer<'_>, call: Call<'_>) -> Traced {
    let after = |flags| {
        call.args
            .iter()
            .position(|arg| any_of(flags, arg))
            .map(|at| &call.args[at + 1..])
    };
    let script = |tracer: &mut Tracer<'_>, path: &str| {
        let path = path.replace('\\', "/");
        let text = tracer.script_text(&path, call.input);
        windows_script(
            tracer,
            Language::PowerShell,
            &path,
            &text,
            after("*.ps1").unwrap_or_default(),
        )
    };
    let text = match (after("-c|-command"), after("-f|-file")) {
        (Some(words), _) if words != ["-"] => words.join(" "),
        (_, Some([path, ..])) => return script(tracer, path),
        _ if let Some(path) = call.args.iter().find(|arg| any_of("*.ps1", arg)) => {
            return script(tracer, path);
        }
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
        // Whatever quotes stand around the first word, cmd takes them off.
        words @ [first, ..]
            if words.len() == 1 || (first.contains(' ') && !any_of("*.{exe,bat,cmd}", first)) =>
        {
            words.join(" ")
        }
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
        _ => (
            "-e --eval -p --print",
            "-r --require --import --loader --env-file --tsconfig",
        ),
    };
    // Whatever follows a module's name belongs to the module.
    if let [flag, module, args @ ..] = call.args
        && flag == "-m"
    {
        code::follow_module(tracer, module, None, args)?;
        return tracer.run(&call.args[1..], call.input);
    }
    let mut options = Options::default();
    let rest = options.read_flags(call.args, &format!("{inline} {others}"));
    let syntax = Syntax::of(call.program);
    let by_dotenv = options.values("-r --require").contains(&"dotenv/config");
    if let Some(file) = options.value("--env-file").or(by_dotenv.then_some(".env")) {
        let text = tracer.contents(file, None);
        let mut args = call.args.to_vec();
        args.retain(|arg| {
            !arg.starts_with("--env-file")
                && !among("-r --require dotenv/config", arg)
                && arg != file
        });
        return tracer.in_child(|child| {
            child.state_mut().load(text);
            interpreter(
                child,
                Call {
                    args: &args,
                    ..call
                },
            )
        });
    }
    let filters_lines = matches!(call.program, "perl" | "ruby") && options.has("-p -n");
    match (options.value(inline), rest) {
        (code, files) if filters_lines && options.has("-i") => {
            tracer.change_all(files, &editors::by_perl(code, &options));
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
        (None, _) if syntax == Syntax::JavaScript && options.has("-c --check") => {
            Ok(Outcome::unknown())
        }
        (None, []) => code::follow_text(tracer, syntax, call.input, &[]),
        (None, [verb, args @ ..]) if syntax == Syntax::JavaScript && among("run watch", verb) => {
            tracer.in_child(|child| interpreter(child, Call { args, ..call }))
        }
        // To PHP, what follows `--` are the arguments of the program on its input.
        (None, _) if call.program == "php" && options.dashes.is_some() => {
            code::follow(tracer, call.input)
        }
        (None, [path, args @ ..]) => {
            let text = tracer.script_text(path, call.input);
            let mut outcome = code::follow_path(tracer, syntax, path, &text, args)?;
            // `manage.py` and `artisan` have rules of their own.
            let tool = tracer.guard().rulebook.tool(paths::file_name(path))?;
            outcome.output += &apply_rules::to_call(tracer, &tool, Call { args, ..call })?;
            Ok(outcome)
        }
    }
}
