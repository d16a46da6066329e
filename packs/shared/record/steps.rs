//! What a command line's one exit status says about each command in it.

use std::path::Path;

use super::Call;
use crate::shared::agent::Exit;
use crate::shared::log_summary::{Verdict, Verdicts};
use crate::shared::shell::Invocation;
use crate::shared::shell::{
    self, Command, CommandKind, Joint, List, Part, Pipeline, Script, Simple, Word,
};

/// Commands that nobody would blame for a failure.
const INFALLIBLE: [&str; 14] = [
    "", ":", "clear", "date", "echo", "export", "mkdir", "popd", "printf", "pwd", "set", "sleep",
    "true", "unset",
];
const PAGERS: [&str; 4] = ["cat", "head", "tail", "tee"];
const MAX_NESTED_SHELLS: usize = 4;

/// One command of a command line.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Step {
    pub invocation: Invocation,
    /// The name of the folder that an earlier `cd` on the line entered.
    pub folder: Option<String>,
    pub exit: Exit,
    /// It is there for its own sake, and neither prepares nor filters another command.
    pub matters: bool,
}

/// The commands of `source`, which ended with `exit`. `exists` says whether a path that it names does.
pub(crate) fn steps(source: &str, exit: Exit, exists: &dyn Fn(&Path) -> bool) -> Vec<Step> {
    let mut walk = Walk {
        source,
        exists,
        shell: ShellState::default(),
        steps: Vec::new(),
    };
    match shell::parse(source) {
        Ok(script) => walk.script(&script, exit),
        // Perhaps PowerShell. It can still be cited word for word.
        Err(_) => walk.steps.push(Step {
            invocation: Invocation::new(source.split_whitespace().map(String::from).collect()),
            folder: None,
            exit,
            matters: true,
        }),
    }
    walk.steps
}

impl Call {
    /// The commands of a line that ran in the project at `root`, and ended with `exit`.
    pub(crate) fn steps(&self, exit: Exit, root: &Path) -> Vec<Step> {
        // The folder on record is the one that the line ended in, so a `cd` may lie behind it.
        let exists = |path: &Path| {
            let from = |dir: &Path| dir.join(path).exists();
            from(&self.dir) || self.dir.ends_with(path) || from(root)
        };
        steps(self.command().unwrap_or_default(), exit, &exists)
    }
}

/// Gives a line's only command the outcome that its output shows, if its exit status was hidden.
pub(super) fn settle(steps: &mut [Step], verdicts: &Verdicts) {
    // Any other filter may have left out the bad news.
    let shows_end = |it: &Step| {
        it.matters
            || prepares(&it.invocation)
            || ["cat", "tail", "tee"].contains(&it.invocation.program())
    };
    let exit = match verdicts.overall() {
        Some(Verdict::Failed) => Exit::Failed(None),
        Some(Verdict::Passed) if steps.iter().all(shows_end) => Exit::Passed,
        _ => return,
    };
    let mut main = steps
        .iter_mut()
        .filter(|it| it.matters && !PAGERS.contains(&it.invocation.program()));
    if let (Some(step), None) = (main.next(), main.next())
        && step.exit == Exit::Unknown
    {
        step.exit = exit;
    }
}

#[derive(Default, Clone)]
struct ShellState {
    errexit: bool,
    pipefail: bool,
    folder: Option<String>,
    nesting: usize,
}

struct Walk<'a> {
    source: &'a str,
    exists: &'a dyn Fn(&Path) -> bool,
    shell: ShellState,
    steps: Vec<Step>,
}

/// The outcome of one of several commands that all had to pass, of which `suspects` can fail.
fn share(exit: Exit, can_fail: bool, suspects: usize) -> Exit {
    match exit {
        Exit::Failed(_) if !can_fail || suspects > 1 => Exit::Unknown,
        exit => exit,
    }
}

impl Walk<'_> {
    fn script(&mut self, script: &Script, exit: Exit) {
        let can_fail = |list: &List| list.pipelines.iter().any(|each| self.can_fail(each));
        let fallible: Vec<bool> = script.lists.iter().map(can_fail).collect();
        let suspects = fallible.iter().filter(|&&can| can).count();
        let exits = |simple: &&Simple| simple.words.first().and_then(Word::bare) == Some("exit");
        let may_exit = script.simple_commands().iter().any(exits);
        for (index, list) in script.lists.iter().enumerate() {
            let is_last = index + 1 == script.lists.len();
            // `set -e` overlooks a failure before `&&`.
            let decides = is_last || (self.shell.errexit && list.pipelines.len() == 1);
            let exit = if list.background || !decides {
                Exit::Unknown
            } else if self.shell.errexit || may_exit {
                share(exit, fallible[index], suspects)
            } else {
                exit
            };
            self.list(list, exit);
        }
    }

    fn list(&mut self, list: &List, exit: Exit) {
        let mut reached = list.pipelines.as_slice();
        let has = |joint| reached.iter().any(|pipeline| pipeline.joint == joint);
        if has(Joint::Or) {
            let all_failed = matches!(exit, Exit::Failed(_)) && !has(Joint::And);
            let exit = if all_failed {
                Exit::Failed(None)
            } else {
                Exit::Unknown
            };
            return reached.iter().for_each(|each| self.pipeline(each, exit));
        }
        // After one `cd`, a later path is no longer from a folder on record.
        let enters = |each| {
            self.lone_invocation(each)
                .is_some_and(|it| needed_path(&it).is_some())
        };
        if matches!(exit, Exit::Failed(_))
            && self.shell.folder.is_none()
            && let Some(first) = reached.iter().position(enters)
            && self.lacks_path(&reached[first])
        {
            reached = &reached[..=first];
        }
        let suspects = reached.iter().filter(|each| self.can_fail(each)).count();
        for pipeline in reached {
            self.pipeline(pipeline, share(exit, self.can_fail(pipeline), suspects));
        }
    }

    fn pipeline(&mut self, pipeline: &Pipeline, exit: Exit) {
        let pages = |command| {
            let invocation = self.invocation_of(command);
            invocation.is_some_and(|it| PAGERS.contains(&it.program()))
        };
        let fallible: Vec<bool> = pipeline.commands.iter().map(|it| !pages(it)).collect();
        let suspects = fallible.iter().filter(|&&can| can).count();
        let mut filters = false;
        for (index, command) in pipeline.commands.iter().enumerate() {
            let exit = match exit {
                _ if pipeline.negated => Exit::Unknown,
                exit if self.shell.pipefail => share(exit, fallible[index], suspects),
                exit if index + 1 == pipeline.commands.len() => exit,
                _ => Exit::Unknown,
            };
            let before = self.steps.len();
            self.command(command, exit);
            for step in &mut self.steps[before..] {
                step.matters &= !filters;
            }
            filters |= self.steps[before..].iter().any(|step| step.matters);
        }
    }

    fn command(&mut self, command: &Command, exit: Exit) {
        match &command.kind {
            CommandKind::Simple(simple) => self.simple(simple, exit),
            CommandKind::Group(script) => self.script(script, exit),
            CommandKind::Subshell(script) => {
                let outer = self.shell.clone();
                self.script(script, exit);
                self.shell = outer;
            }
            CommandKind::Function { .. } => {}
            _ => {
                for perhaps_run in command.kind.scripts() {
                    self.script(perhaps_run, Exit::Unknown);
                }
            }
        }
    }

    fn simple(&mut self, simple: &Simple, exit: Exit) {
        let values = simple.assignments.iter().map(|it| &it.value);
        for part in values.chain(&simple.words).flat_map(|word| &word.parts) {
            if let Part::Substitution { script, .. } | Part::Process(script) = part {
                self.script(script, Exit::Unknown);
            }
        }
        let invocation = self.invocation(simple);
        if let Some(source) = invocation.inline_script()
            && self.shell.nesting < MAX_NESTED_SHELLS
            && let Ok(script) = shell::parse(source)
        {
            let mut inner = Walk {
                source,
                exists: self.exists,
                shell: ShellState {
                    folder: self.shell.folder.clone(),
                    nesting: self.shell.nesting + 1,
                    ..ShellState::default()
                },
                steps: Vec::new(),
            };
            inner.shell.set_options(invocation.arguments());
            inner.script(&script, exit);
            return self.steps.append(&mut inner.steps);
        }
        self.shell.follow(&invocation);
        self.steps.push(Step {
            matters: !prepares(&invocation),
            invocation,
            folder: self.shell.folder.clone(),
            exit,
        });
    }

    fn invocation(&self, simple: &Simple) -> Invocation {
        let as_written = |word: &Word| self.source.get(word.range.clone()).unwrap_or_default();
        let text = |word: &Word| word.literal().unwrap_or_else(|| as_written(word).into());
        Invocation::new(simple.words.iter().map(text).collect())
    }

    fn invocation_of(&self, command: &Command) -> Option<Invocation> {
        match &command.kind {
            CommandKind::Simple(simple) => Some(self.invocation(simple)),
            _ => None,
        }
    }

    fn lone_invocation(&self, pipeline: &Pipeline) -> Option<Invocation> {
        match pipeline.commands.as_slice() {
            [command] if !pipeline.negated => self.invocation_of(command),
            _ => None,
        }
    }

    fn can_fail(&self, pipeline: &Pipeline) -> bool {
        self.lone_invocation(pipeline).is_none_or(|it| {
            let is_missing = |path: &str| !(self.exists)(Path::new(path));
            !prepares(&it) || needed_path(&it).is_some_and(is_missing)
        })
    }

    /// Whether it is a `cd` or the like that is sure to have failed.
    fn lacks_path(&self, pipeline: &Pipeline) -> bool {
        let invocation = self.lone_invocation(pipeline);
        let path = invocation.as_ref().and_then(needed_path);
        let is_plain = |path: &&str| !path.contains(['$', '`', '~', '*']) && *path != "-";
        path.filter(is_plain)
            .is_some_and(|path| !(self.exists)(Path::new(path)))
    }
}

fn prepares(invocation: &Invocation) -> bool {
    INFALLIBLE.contains(&invocation.program()) || needed_path(invocation).is_some()
}

fn needed_path(invocation: &Invocation) -> Option<&str> {
    let needs_one = matches!(invocation.program(), "cd" | "pushd" | "source" | ".");
    let path = invocation.arguments().first().filter(|_| needs_one);
    path.map(String::as_str)
}

impl ShellState {
    fn follow(&mut self, invocation: &Invocation) {
        match invocation.program() {
            "set" => self.set_options(invocation.arguments()),
            "cd" | "pushd" | "popd" => {
                let name = needed_path(invocation).and_then(|path| Path::new(path).file_name());
                self.folder = name.map(|name| name.to_string_lossy().into_owned());
            }
            _ => {}
        }
    }

    fn set_options(&mut self, options: &[String]) {
        let mut on = true;
        for option in options {
            let is_flags = option.starts_with(['-', '+']) && !option.starts_with("--");
            if is_flags {
                on = option.starts_with('-');
            }
            if option == "errexit" || (is_flags && option.contains('e')) {
                self.errexit = on;
            } else if option == "pipefail" {
                self.pipefail = on;
            }
        }
    }
}
