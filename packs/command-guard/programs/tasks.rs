//! make, just, mise, Task and package scripts: following the lines that their runner would run.

use std::path::Path;

use crate::command_guard::options::among;
use crate::command_guard::trace::symbolic::{self, UNKNOWN};
use crate::command_guard::trace::{Call, Language, Outcome, Traced, Tracer};
use crate::shared::fs::slashed;
use crate::shared::recipes::{self, Line, Recipes};

const RUNNERS: &str = "make gmake just mise task go-task npm pnpm yarn bun turbo run-s run-p \
    npm-run-all npm-run-all2 node composer deno lerna poe pdm";
/// What reading a runner's files costs, so that tasks which call each other come to an end.
const WORK_PER_RUNNER: usize = 16 << 10;
/// Runners set these, and many more that begin with `npm_`.
const SET_BY_RUNNERS: &str =
    "INIT_CWD PROJECT_CWD MAKE MISE_PROJECT_ROOT MISE_CONFIG_ROOT MISE_ORIGINAL_CWD";

/// `None` if the call runs no task.
pub(super) fn follow(tracer: &mut Tracer<'_>, call: Call<'_>) -> Traced<Option<Outcome>> {
    let Some(dir) = among(RUNNERS, call.program)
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
    let words = [call.program]
        .into_iter()
        .chain(call.args.iter().map(String::as_str));
    let Some(run) = recipes.resolve(&dir, &words.map(plain).collect::<Vec<_>>()) else {
        return Ok(None);
    };
    tracer.spend(WORK_PER_RUNNER)?;
    let mut outcome = Outcome::unknown();
    for line in run
        .lines
        .iter()
        .filter(|line| symbolic::is_known(&line.text))
    {
        let text = line.text.replace(recipes::UNKNOWN, UNKNOWN);
        let follow = |child: &mut Tracer<'_>| {
            enter(child, line);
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
