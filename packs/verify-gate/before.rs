//! `before = ["push"]`: the checks have to pass before a push or a commit, too.

use std::time::Duration;

use super::config::{Act, Config};
use super::runnable::Runnable;
use super::runner::{CheckRunner, Verdict};
use super::trees::{self, Trees};
use super::{NAME, messages, trust};
use crate::shared::agent::{Event, Outcome, Reply, Tool};
use crate::shared::pack::Context;
use crate::shared::shell::{self, Call, Command, CommandKind};

/// Commands that write to the repository, and leave the files as they are.
const KEEP_THE_FILES: [&str; 10] = [
    "git add",
    "git branch",
    "git checkout -b",
    "git commit",
    "git config",
    "git fetch",
    "git push",
    "git remote",
    "git switch -c",
    "git tag",
];

pub(super) fn judge(event: &Event, context: &Context, config: &Config, tool: &Tool) -> Reply {
    let Tool::Shell { command, .. } = tool else {
        return Reply::silent();
    };
    let mut found = config.before.iter().filter_map(|act| find(*act, command));
    let Some(first) = found.next() else {
        return Reply::silent();
    };
    let name = first.act.command();
    if let Some(late) = [first]
        .into_iter()
        .chain(found)
        .find(|it| it.follows_a_write)
    {
        return Reply::deny(messages::on_its_own(late.act.command())).with_outcome(Outcome::Noted);
    }
    let elsewhere = trees::named_by(tool, event, context).pop_first();
    let elsewhere = elsewhere.map(|root| trees::context_at(context, &root));
    let allowance = config.allowance_within(context.time_limit);
    match objection(event, elsewhere.as_ref().unwrap_or(context), allowance) {
        Ok(None) => Reply::silent(),
        Ok(Some(red)) => Reply::deny(format!(
            "{NAME}: the check has to pass before `{name}`, but {red}"
        )),
        Err(error) => {
            let cause = format!("{error:#}");
            let reason = format!(
                "{NAME}: the check has to pass before `{name}`, but it could not run: {cause}\n\nTell the user."
            );
            Reply::deny(reason).with_notice(format!("{NAME} could not run: {cause}"))
        }
    }
}

/// What the first check that does not pass has to say.
fn objection(
    event: &Event,
    context: &Context,
    allowance: Duration,
) -> anyhow::Result<Option<String>> {
    let (config, _) = context.builtin.config(&context.config);
    let runnable = Runnable::read(context, &config);
    anyhow::ensure!(runnable.is_trusted(context)?, trust::refusal(context)?);
    let Runnable { checks, faults } = runnable.in_session(context, &event.session_id)?;
    anyhow::ensure!(faults.is_empty(), faults.join("\n"));
    let mut runner = CheckRunner::new(context, Some(&event.session_id), allowance);
    for check in &checks {
        let words = match runner.judge(check)? {
            Verdict::Green | Verdict::Flaky(_) => continue,
            Verdict::NoTime => format!("{}. Try again.", messages::no_time(check)),
            Verdict::Red(failure) => format!(
                "{}.\n\n{}\n\n{}",
                messages::headline(check, &failure),
                messages::output(&failure),
                messages::next_step(&failure)
            ),
        };
        Trees::update(context, event, |it| it.owed.extend([check.definition()]))?;
        return Ok(Some(words));
    }
    Ok(None)
}

struct Found {
    act: Act,
    /// An earlier part of the same call may change the files, after the check has seen them.
    follows_a_write: bool,
}

fn find(act: Act, text: &str) -> Option<Found> {
    let name = act.command();
    if !name.split(' ').all(|word| text.contains(word)) {
        return None;
    }
    let found = |follows_a_write| Found {
        act,
        follows_a_write,
    };
    let Ok(script) = shell::parse(text) else {
        // What else such a call does cannot be told, so it is asked for on its own.
        let has = |word| {
            text.split(|c: char| !c.is_alphanumeric())
                .any(|it| it == word)
        };
        return name.split(' ').all(has).then(|| found(true));
    };
    let pipelines = script.pipelines();
    let commands: Vec<_> = pipelines.iter().flat_map(|it| &it.commands).collect();
    let last = commands.iter().rposition(|it| is_any(it, &[name]))?;
    let writes = |it: &&Command| !is_any(it, &KEEP_THE_FILES) && !only_reads(it, text);
    Some(found(commands[..last].iter().any(writes)))
}

fn is_any(command: &Command, names: &[&str]) -> bool {
    matches!(&command.kind, CommandKind::Simple(simple)
        if names.iter().any(|name| Call::of(simple).is(name)))
}

/// Of a compound command this judges only its own redirections, since its parts are listed too.
fn only_reads(command: &Command, text: &str) -> bool {
    let CommandKind::Simple(simple) = &command.kind else {
        return command.redirects.is_empty();
    };
    let targets = command.redirects.iter().map(|it| &it.target);
    let end = simple.words.iter().chain(targets).map(|it| it.range.end);
    let range = simple.words.first().zip(end.max());
    let own = range.and_then(|(first, end)| text.get(first.range.start..end));
    own.map_or(command.redirects.is_empty(), shell::only_reads)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_push_is_found_with_whatever_may_write_before_it() {
        for (text, wanted) in [
            ("git push", Some(false)),
            (
                "cd web && git -C . push -u origin x 2>&1 | tail",
                Some(false),
            ),
            ("git add -A && git commit -m 'a' && git push", Some(false)),
            (
                "git checkout -b x; git status 2>&1; git push; make",
                Some(false),
            ),
            ("if true; then timeout 9 git push; fi", Some(false)),
            ("echo a > b && git push", Some(true)),
            ("git pull --rebase && git push", Some(true)),
            ("git -C . push\necho 'unclosed", Some(true)),
            ("git stash push", None),
            ("git commit -m 'git push'", None),
        ] {
            let found = find(Act::Push, text).map(|it| it.follows_a_write);
            assert_eq!(found, wanted, "{text}");
        }
    }
}
