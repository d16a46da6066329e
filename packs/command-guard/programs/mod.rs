//! What each program does, as plain functions over the engine in `trace/`.
//!
//! Most programs need no code, only a file in `rules/`, which `apply_rules` reads. One whose
//! arguments are a language of their own gets a module here, and a line in `with_own_grammar`.

mod apply_rules;
mod code;
mod editors;
mod file_tools;
mod filters;
mod find;
mod generators;
mod git;
mod interpreters;
mod lines;
mod names;
mod projects;
mod servers;
mod tasks;
mod transfer;
mod windows;
mod wrappers;

use windows::{cmd, cmdlets};

use super::effect::Step;
use super::guard::Guard;
use super::rulebook::ToolFile;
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
        } => Tracer::steps(guard, PROGRAMS, tool, |tracer| {
            servers::server_tool(tracer, server, tool, arguments)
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
    if let Some(text) = names::filtered(call).or_else(|| lines::column_of_paths(tracer, call)) {
        return Ok(Outcome::printing(text));
    }
    if let Some(text) = lines::picked(tracer, call) {
        return Ok(Outcome::printing(text));
    }
    let tool = tracer.guard().rulebook.tool(call.program)?;
    apply_rules::opted_into(tracer, &tool, call)?;
    let known = tracer.effects().known();
    if let Some(mut outcome) = tasks::follow(tracer, call)? {
        // A task's name is evidence only where its lines say nothing.
        let mut tool = ToolFile::clone(&tool);
        let is_understood = tracer.effects().known() > known;
        tool.rules
            .retain(|rule| !(is_understood && rule.name.starts_with("scripts.")));
        outcome.output += &apply_rules::to_call(tracer, &tool, call)?;
        return Ok(outcome);
    }
    if let Some(outcome) = wrappers::unwrap(tracer, &tool, call)? {
        return Ok(outcome);
    }
    let edits = editors::scripts_after(tracer, call);
    let from_rules = apply_rules::to_call(tracer, &tool, call)?;
    let mut outcome = with_own_grammar(tracer, &tool, call)?;
    outcome.output += &from_rules;
    for (path, text) in edits {
        tracer.edited_to(path, text);
    }
    if outcome.output.is_empty() && outcome.succeeds.is_none() {
        outcome = Outcome::unknown();
    }
    Ok(outcome)
}

/// The programs whose arguments say more than a rule file can describe.
fn with_own_grammar(tracer: &mut Tracer<'_>, tool: &ToolFile, call: Call<'_>) -> Traced {
    Ok(match call.program {
        "sh" | "bash" | "zsh" | "dash" | "ksh" | "ash" | "fish" => {
            interpreters::shell(tracer, call)?
        }
        "pwsh" | "powershell" => interpreters::powershell(tracer, call)?,
        "cmd" => interpreters::cmd(tracer, call)?,
        "python" | "py" | "node" | "bun" | "deno" | "tsx" | "ts-node" | "zx" | "ruby" | "perl"
        | "php" => interpreters::interpreter(tracer, call)?,
        "rake" => code::follow_rake(tracer, call.args)?,
        "git" => git::git(tracer, call)?,
        "sed" => editors::sed(tracer, call),
        "awk" | "gawk" => editors::awk(tracer, call),
        "terraform" | "tofu" => projects::terraform(tracer, call),
        "docker" | "docker-compose" | "podman" => projects::compose(tracer, call),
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
        _ => {
            if tool.uses.is_empty() {
                generators::note_output(tracer, call);
            }
            projects::python_command(tracer, call)?
        }
    })
}
