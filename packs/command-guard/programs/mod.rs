//! What each program does, as plain functions over the engine in `trace/`.
//!
//! Most programs need no code, only a file in `rules/`, which `apply_rules` reads. One whose
//! arguments are a language of their own gets a module here, and a line in `with_own_grammar`.

mod apply_rules;
mod code;
mod file_tools;
mod filters;
mod find;
mod git;
mod interpreters;
mod transfer;
mod windows;
mod wrappers;

use windows::{cmd, cmdlets};

use super::effect::Step;
use super::guard::Guard;
use super::trace::{Call, Language, Outcome, Programs, Traced, Tracer, symbolic};
use crate::shared::agent::{ShellKind, Tool};

const PROGRAMS: Programs = Programs {
    by_name: dispatch,
    script: interpreters::executable,
};

/// The effects that a tool call would have, in order.
pub(super) fn steps(guard: &Guard<'_>, tool: &Tool) -> Traced<Vec<Step>> {
    match tool {
        Tool::Shell { command, .. } if guard.config.allows_line(command) => Ok(Vec::new()),
        Tool::Shell {
            dialect, command, ..
        } => Tracer::steps(guard, PROGRAMS, command, |tracer| {
            symbolic::literal(command)?;
            tracer.state_mut().set_language(match dialect {
                ShellKind::Bash => Language::Bash,
                ShellKind::PowerShell => Language::PowerShell,
            });
            tracer.source(command, "")
        }),
        Tool::Server {
            server,
            tool,
            arguments,
        } => Tracer::steps(guard, PROGRAMS, &format!("{server} {tool}"), |tracer| {
            let arguments: serde_json::Value = serde_json::from_str(arguments)?;
            let command = arguments["command"]
                .as_str()
                .filter(|_| tool == "run_command");
            tracer.bash(command.unwrap_or_default())
        }),
        _ => Tracer::steps(guard, PROGRAMS, "this call", |tracer| {
            file_tools::file_tool(tracer, tool)
        }),
    }
}

fn dispatch(tracer: &mut Tracer<'_>, call: Call<'_>) -> Traced {
    let in_dialect = match tracer.state().language() {
        Language::Bash => None,
        Language::PowerShell => cmdlets::cmdlet(tracer, call)?,
        Language::Cmd => cmd::cmd_builtin(tracer, call)?,
    };
    if let Some(outcome) = in_dialect {
        return Ok(outcome);
    }
    if !symbolic::is_known(call.program) {
        return Ok(Outcome::unknown());
    }
    if let Some(outcome) = tracer.builtin(call)? {
        return Ok(outcome);
    }
    let tool = tracer.guard().rulebook.tool(call.program)?;
    apply_rules::opted_into(tracer, &tool, call)?;
    if let Some(outcome) = wrappers::unwrap(tracer, &tool, call)? {
        return Ok(outcome);
    }
    let from_rules = apply_rules::to_call(tracer, &tool, call)?;
    let mut outcome = with_own_grammar(tracer, call)?;
    outcome.output += &from_rules;
    if outcome.output.is_empty() && outcome.succeeds.is_none() {
        outcome = Outcome::unknown();
    }
    Ok(outcome)
}

/// The programs whose arguments say more than a rule file can describe.
fn with_own_grammar(tracer: &mut Tracer<'_>, call: Call<'_>) -> Traced {
    Ok(match call.program {
        "sh" | "bash" | "zsh" | "dash" | "ksh" | "ash" | "fish" => {
            interpreters::shell(tracer, call)?
        }
        "pwsh" | "powershell" => interpreters::powershell(tracer, call)?,
        "cmd" => interpreters::cmd(tracer, call)?,
        "python" | "py" | "node" | "bun" | "deno" | "tsx" | "ruby" | "perl" | "php" => {
            interpreters::interpreter(tracer, call)?
        }
        "git" => git::git(tracer, call),
        "find" => find::find(tracer, call)?,
        "fd" | "fdfind" => find::fd(tracer, call)?,
        "xargs" | "parallel" => wrappers::xargs(tracer, call)?,
        "ls" => filters::ls(tracer, call)?,
        "cat" => filters::cat(tracer, call),
        "tee" => filters::tee(tracer, call),
        "grep" | "egrep" | "fgrep" | "zgrep" | "rg" | "ag" | "ack" => filters::grep(tracer, call),
        "cp" | "mv" | "install" | "ln" | "scp" => transfer::copy(tracer, call),
        "rsync" => transfer::rsync(tracer, call),
        "robocopy" => transfer::robocopy(tracer, call),
        "tar" | "zip" => transfer::archive(tracer, call),
        "chmod" | "chown" | "chgrp" => transfer::permissions(tracer, call),
        _ => Outcome::default(),
    })
}
