//! The Windows command interpreter's commands for files.

use crate::command_guard::effect::Test;
use crate::command_guard::trace::symbolic::UNKNOWN;
use crate::command_guard::trace::{Call, Outcome, Traced, Tracer};

fn is_switch(arg: &str) -> bool {
    arg.starts_with('/')
        && arg
            .split('/')
            .all(|name| name.len() <= 1 || name.contains(':'))
}

pub fn cmd_builtin(tracer: &mut Tracer<'_>, call: Call<'_>) -> Traced<Option<Outcome>> {
    let (switches, operands): (Vec<_>, Vec<_>) = call.args.iter().partition(|arg| is_switch(arg));
    let descends = switches
        .iter()
        .any(|switch| switch.to_lowercase().contains("/s"));
    let equivalent: &[&str] = match call.program {
        "call" => return tracer.run(call.args, call.input).map(Some),
        "set" if let Some((name, value)) = call.args.join(" ").split_once('=') => {
            let is_plain = !name.starts_with('/') && !value.contains('%');
            let name = name.rsplit(' ').next().unwrap_or(name).to_uppercase();
            tracer
                .state_mut()
                .set(&name, if is_plain { value } else { UNKNOWN });
            return Ok(Some(Outcome::default()));
        }
        "del" | "erase" if descends => {
            for path in operands {
                delete_beneath(tracer, &path.replace('\\', "/"));
            }
            return Ok(Some(Outcome::default()));
        }
        "if" => {
            let tested = call
                .args
                .iter()
                .position(|arg| arg.eq_ignore_ascii_case("exist"));
            // Such a test is most often about a variable, which it then sets or does without.
            if tested.is_none() {
                tracer.state_mut().load(UNKNOWN.into());
            }
            let command = tested
                .and_then(|at| call.args.get(at + 2..))
                .unwrap_or_default();
            return tracer.run(command, call.input).map(Some);
        }
        "rd" | "rmdir" if descends => &["rm", "-r", "--"],
        "del" | "erase" => &["rm", "--"],
        "type" | "more" => &["cat"],
        "copy" | "xcopy" => &["cp", "--"],
        "move" | "ren" => &["mv", "--"],
        "cd" | "chdir" => &["cd"],
        _ => return Ok(None),
    };
    let paths = operands.into_iter().map(|path| tracer.windows_glob(path));
    let paths = paths.collect::<Traced<Vec<_>>>()?.concat();
    tracer.run_as(equivalent, &paths, call.input).map(Some)
}

/// `del /s` looks for the last name in every folder beneath the rest.
fn delete_beneath(tracer: &mut Tracer<'_>, path: &str) {
    let (folder, name) = path.rsplit_once('/').unwrap_or((".", path));
    if tracer.is_dir(path) {
        return tracer.delete(path, true);
    }
    let test = Test::All(vec![Test::Name(name.replace("*.*", "*")), Test::Acts]);
    let found = tracer.found(&[&format!("{folder}/")], 1..usize::MAX, test);
    tracer.delete(&found, true);
}
