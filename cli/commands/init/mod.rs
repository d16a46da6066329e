//! `hookpack init`.

mod draft;
mod trial;

use std::process::ExitCode;

use hookpack_packs::internal::agent::Agent;
use hookpack_packs::internal::git::Checkout;
use hookpack_packs::internal::state::VERIFY_FILE;
use hookpack_packs::protocol::Scope;
use hookpack_packs::verify_gate::{self, Status};

use self::draft::Draft;
use self::trial::try_check;
use super::{ScopeFlag, config, doctor, install};
use crate::app::App;
use crate::output::{self, DOUBTFUL, GOOD, QUIET, failure};
use crate::project::subfolders;
use crate::project::{self, FileSnapshot, Project};
use crate::subscription::GATES;
use crate::{advice, prompt};

const VERIFY_GATE: &str = "verify-gate";

/// Set up this project: install the gates and undo, find your tests, and try the hooks
///
/// The "check" is the commands that must pass before the agent may finish. init looks for them in CI
/// workflows, AGENTS.md, CLAUDE.md and task files, and runs them once. Running init again is safe.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hookpack init
  hookpack init --yes
  hookpack init --check 'npm run lint' --check 'npm test'")]
pub struct Args {
    /// Set up this agent: claude, codex, copilot, gemini or cursor; repeat it for several
    #[arg(long = "agent", value_name = "NAME")]
    agents: Vec<Agent>,
    /// Use this command as the check, instead of looking for one; repeat it for several
    #[arg(long = "check", value_name = "COMMAND", value_parser = command)]
    checks: Vec<String>,
    #[command(flatten)]
    scope: ScopeFlag,
    /// Print what would change, and write and run nothing
    #[arg(long)]
    dry_run: bool,
    /// Accept the check that is found, without asking
    #[arg(long, short)]
    yes: bool,
}

fn command(text: &str) -> Result<String, &'static str> {
    let is_blank = text.trim().is_empty() || text.trim_start().starts_with('#');
    if is_blank {
        return Err("give a command, such as 'make test'");
    }
    Ok(text.to_owned())
}

/// Another command as if it had been typed, so that `init` does nothing that a person could not.
fn typed<T: clap::Args>(words: &[&str]) -> anyhow::Result<T> {
    let parser = T::augment_args(clap::Command::default().no_binary_name(true));
    Ok(T::from_arg_matches(&parser.try_get_matches_from(words)?)?)
}

impl Args {
    pub fn run(self, app: &App) -> anyhow::Result<ExitCode> {
        if app.home.is_managed() {
            return Err(output::failure(
                "init sets up one project or one user",
                "run `hookpack install --scope managed`",
            ));
        }
        let (scope, team) = (self.scope.scope.get(), app.paths(Scope::Project));
        // Whatever would refuse the install does so before any question.
        drop(app.paths(scope).lock(&app.home)?);
        let before = Project::load(app.paths(scope))?;
        before.settings()?;
        let file = FileSnapshot::read(&team, &team.root.join(VERIFY_FILE))?;
        let is_project = !team.is_misplaced(&app.home);
        let draft = if is_project {
            self.settle(app, &file)?
        } else {
            Draft::default()
        };

        let agents = self.choose_agents(&before)?;
        self.install(app, &agents)?;
        if let Some(change) = draft.text().and_then(|text| file.change_to(Some(text))) {
            if self.dry_run {
                output::line(change.diff().trim_end());
            } else {
                project::apply(&[&change])?;
                output::status(GOOD, "Wrote", &file.name);
            }
        }
        if self.dry_run {
            return Ok(ExitCode::SUCCESS);
        }
        for (key, value) in draft.settings() {
            self.set(app, &key, &value)?;
        }
        if scope == Scope::Project && Checkout::at(&team.root).is_some() {
            let _lock = team.lock(&app.home)?;
            if let Some(name) = subfolders::cover(&team)? {
                output::status(
                    GOOD,
                    "Wrote",
                    format_args!("{name}, for sessions that start in a subfolder"),
                );
            }
        }
        let check_works = !is_project || self.prove(app)?;
        let is_healthy = typed::<doctor::Args>(&[])?.run(app)? == ExitCode::SUCCESS;
        if scope == Scope::Project && before.lock.packs.is_empty() {
            let files = advice::files_to_commit(Project::load(team)?.manifest.agents());
            output::status(
                DOUBTFUL,
                "Next:",
                format_args!("commit {files} to share the gates with your team"),
            );
        }
        Ok(if check_works && is_healthy {
            ExitCode::SUCCESS
        } else {
            ExitCode::FAILURE
        })
    }

    /// The agents that were named, or else those in use that the user wants served as well.
    fn choose_agents(&self, project: &Project) -> anyhow::Result<Vec<Agent>> {
        if !self.agents.is_empty() {
            return Ok(self.agents.clone());
        }
        let (served, mut chosen) = (project.manifest.agents(), Vec::new());
        let is_found = |it: &Agent| it.is_used_in(&project.paths.root) || it.is_on_path();
        let found = Agent::ALL
            .into_iter()
            .filter(|it| !served.contains(it))
            .filter(is_found);
        for agent in found.filter(|_| project.paths.scope != Scope::Local) {
            if self.yes || self.dry_run || !prompt::has_terminal() {
                let name = agent.name();
                output::status(
                    QUIET,
                    "Found",
                    format_args!("{agent}; `hookpack init --agent {name}` sets it up too"),
                );
            } else if prompt::agrees(&format!("Found {agent}. Set it up too?"))? {
                chosen.extend(served.iter().copied().chain([agent]));
            }
        }
        Ok(chosen)
    }

    fn install(&self, app: &App, agents: &[Agent]) -> anyhow::Result<()> {
        let mut words = vec!["--scope", self.scope.scope.get().as_str()];
        words.extend(agents.iter().flat_map(|it| ["--agent", it.name()]));
        words.extend(GATES);
        words.push("undo");
        words.extend(self.yes.then_some("--yes"));
        words.extend(self.dry_run.then_some("--dry-run"));
        advice::without_next_steps(|| typed::<install::Args>(&words)?.run(app)).map(drop)
    }

    fn set(&self, app: &App, key: &str, value: &str) -> anyhow::Result<()> {
        let words = [
            "--scope",
            self.scope.scope.get().as_str(),
            "set",
            key,
            value,
        ];
        typed::<config::Args>(&words)?.run(app).map(drop)
    }

    /// The check to write, with the user's consent. It is empty if the project keeps the one it has.
    fn settle(&self, app: &App, file: &FileSnapshot) -> anyhow::Result<Draft> {
        let scope = self.scope.scope.get();
        let may_go_on = self.yes || self.dry_run;
        if !self.checks.is_empty() {
            let draft = Draft::of_commands(&self.checks);
            if draft.is_written_in(file.text()?) {
                return Ok(Draft::default());
            }
            if file.bytes.is_some() && !may_go_on {
                let need = format!(
                    "{} holds another check, which --check would replace",
                    file.name
                );
                prompt::confirm(&format!("Replace the check in {}?", file.name), &need)?;
            }
            return Ok(draft);
        }
        let context = app.scoped_context(VERIFY_GATE, scope)?;
        let advice = verify_gate::advice(&context);
        if advice.has_check {
            output::status(QUIET, "Keeping", "the check that this project has");
            if advice.untrusted && !may_go_on {
                output::line(file.text()?.trim_end());
                prompt::confirm(
                    "Let verify-gate run it?",
                    "you have not trusted this repository's check",
                )?;
            }
            return Ok(Draft::default());
        }
        // The user's own manifest holds for every project, so it is no place for this one's checks.
        let draft = Draft::of_proposal(context.root(), &advice, scope != Scope::User);
        if draft.is_empty() {
            output::status(
                DOUBTFUL,
                "Found no check",
                "in this project's CI, notes, task files or build files",
            );
        } else {
            output::status(
                GOOD,
                "Found",
                "this check, which has to pass before the agent may stop:",
            );
            draft.show();
            advice.warnings.iter().for_each(output::warning);
        }
        if may_go_on || (draft.is_empty() && !prompt::has_terminal()) {
            return Ok(draft);
        }
        if !prompt::has_terminal() {
            return Err(failure(
                "there is no terminal to ask on, so nothing was changed",
                "accept this check with --yes, or give your own with --check COMMAND",
            ));
        }
        if !draft.is_empty() && prompt::agrees("Use it, and run it once now?")? {
            return Ok(draft);
        }
        output::line("Type the commands that must pass, one a line. An empty line ends the list.");
        let mut commands = Vec::new();
        while let Ok(given) = command(&prompt::line(">")?) {
            commands.push(given);
        }
        Ok(Draft::of_commands(&commands))
    }

    /// Runs the check, if there is one, and fits its timeout. Says whether it could run to its end.
    fn prove(&self, app: &App) -> anyhow::Result<bool> {
        let scope = self.scope.scope.get();
        let context = app.scoped_context(VERIFY_GATE, scope)?;
        if !verify_gate::advice(&context).has_check {
            return Ok(true);
        }
        if scope == Scope::User {
            verify_gate::trust(&context)?;
        }
        let trial = try_check(app, scope)?;
        if let Some(seconds) = trial.longer_timeout {
            output::status(
                GOOD,
                "Raising",
                format_args!("the check's timeout to {seconds} s"),
            );
            self.set(app, "verify-gate.timeout", &seconds.to_string())?;
        }
        let is_broken = trial.statuses.contains(&Status::Inconclusive);
        if is_broken || trial.statuses.contains(&Status::Failed) {
            output::warning(format_args!(
                "the check does not pass yet; fix that, or edit {VERIFY_FILE}, and try it with `hookpack verify`"
            ));
        }
        Ok(!is_broken)
    }
}
