//! make, just, mise, Task and package scripts: following the lines that their runner would run.

use std::path::Path;

use crate::command_guard::credentials::{is_dotenv, is_secret_name, setting};
use crate::command_guard::effect::Effect;
use crate::command_guard::options::among;
use crate::command_guard::paths::head;
use crate::command_guard::rulebook::any_of;
use crate::command_guard::trace::symbolic::{self, UNKNOWN};
use crate::command_guard::trace::{Call, Language, Outcome, Traced, Tracer};
use crate::shared::fs::slashed;
use crate::shared::recipes::{self, Line, Recipes};
use crate::shared::shell::{self, Word};

const RUNNERS: &str = "make gmake just mise task go-task npm pnpm yarn bun turbo run-s run-p \
    npm-run-all npm-run-all2 node composer deno lerna poe pdm pipenv pixi hatch rye";
/// What reading a runner's files costs, so that tasks which call each other come to an end.
const WORK_PER_RUNNER: usize = 16 << 10;
/// Runners set these, and many more that begin with `npm_`.
const SET_BY_RUNNERS: &str =
    "INIT_CWD PROJECT_CWD MAKE MISE_PROJECT_ROOT MISE_CONFIG_ROOT MISE_ORIGINAL_CWD";

const STAND_IN: &str = "HOOKPACK_SECRET_";

/// `None` if the call runs no task.
pub(super) fn follow(tracer: &mut Tracer<'_>, call: Call<'_>) -> Traced<Option<Outcome>> {
    let is_cargo_make = call.program == "cargo" && call.args.first().is_some_and(|it| it == "make");
    let Some(dir) = (is_cargo_make || among(RUNNERS, call.program))
        .then(|| tracer.on_disk("."))
        .flatten()
    else {
        return Ok(None);
    };
    let plain = |text: &str| text.replace(symbolic::is_placeholder, recipes::UNKNOWN);
    let mut recipes = Recipes::on_disk();
    for (name, values) in tracer.state().variables() {
        recipes = recipes.with_env(name, &plain(&values.join(" ")));
    }
    for (path, text) in tracer.files().changed() {
        recipes = recipes.with_text(Path::new(path), text.unwrap_or_default());
    }
    let mut secrets = Vec::new();
    if call.program.ends_with("make") {
        let files = dir.read_dir().into_iter().flatten().flatten();
        for file in files.filter(|it| is_settings(&it.file_name().to_string_lossy())) {
            let file = file.path();
            recipes = recipes.with_text(&file, &with_stand_ins(&head(&file), &mut secrets));
        }
    }
    let words = [call.program]
        .into_iter()
        .chain(call.args.iter().map(String::as_str));
    let run = recipes.resolve(&dir, &words.map(plain).collect::<Vec<_>>());
    if let Some(file) = recipes.unread() {
        tracer.note_if_closed(file);
    }
    let Some(run) = run else {
        return Ok(None);
    };
    tracer.spend(WORK_PER_RUNNER)?;
    if !run.incomplete && !run.lines.is_empty() && run.lines.iter().all(only_prints) {
        tracer.effects().spare();
    }
    let mut outcome = Outcome::unknown();
    for line in run
        .lines
        .iter()
        .filter(|line| symbolic::is_known(&line.text))
    {
        let text = line.text.replace(recipes::UNKNOWN, UNKNOWN);
        let follow = |child: &mut Tracer<'_>| {
            if !child.state_mut().enter_task(&format!(
                "{} {:?} {text}",
                line.dir.display(),
                line.env
            )) {
                return Ok(Outcome::unknown());
            }
            enter(child, line);
            for name in secrets.iter().filter(|name| text.contains(*name)) {
                child.begin(&[&line.target]);
                let secret = child.sensitive(Effect::RevealVariable(name.clone()));
                child.state_mut().set(&format!("{STAND_IN}{name}"), secret);
            }
            child.source_at(&line.file, line.line, &text, "")
        };
        let ran = tracer.behind(&line.file, None, |it| it.in_child(follow))?;
        outcome.output += &ran.output;
        // make and its like stop at a line that fails, such as a test for `CONFIRM=yes`.
        let goes_on =
            line.ignores_failure || line.maybe || call.args.iter().any(|it| among("-k -i", it));
        if ran.succeeds == Some(false) && !goes_on && among("make gmake just", call.program) {
            break;
        }
    }
    Ok(Some(outcome))
}

/// Whether a line does nothing but give a message and an exit status.
fn only_prints(line: &Line) -> bool {
    shell::parse(&line.text).is_ok_and(|script| {
        script.simple_commands().into_iter().all(|command| {
            let program = command.words.first().and_then(Word::bare);
            program.is_some_and(|it| among("echo printf exit false true", it))
        })
    })
}

fn is_settings(name: &str) -> bool {
    (is_dotenv(name) || any_of("{,.}secrets.mk", name))
        && !any_of("*{example,sample,template,dist,test}*", name)
}

/// A `.env` for a Makefile to include, with a shell variable in place of each secret, whose name is noted.
fn with_stand_ins(settings: &str, names: &mut Vec<String>) -> String {
    let lines = settings.lines().map(|line| match setting(line) {
        Some((name, value)) if is_secret_name(name) && !value.is_empty() => {
            names.push(name.to_owned());
            format!("{name}=$${{{STAND_IN}{name}}}\n")
        }
        _ => format!("{line}\n"),
    });
    lines.collect()
}

fn enter(tracer: &mut Tracer<'_>, line: &Line) {
    tracer.state_mut().start_shell(Language::Bash, &[]);
    if line.errexit {
        tracer.set_options(&["-e".into()]);
    }
    let state = tracer.state_mut();
    state.set_cwd(slashed(&line.dir));
    for name in SET_BY_RUNNERS.split(' ') {
        state.set(name, UNKNOWN);
    }
    for (name, value) in &line.env {
        state.set(name, if value.contains('$') { UNKNOWN } else { value });
    }
}
