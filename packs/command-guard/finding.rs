//! Why a call is stopped, and the words for it.

use std::fmt;

use super::effect::Origin;
use super::rulebook::Verdict;
use crate::shared::agent::Reply;
use crate::shared::secrets::mask;
use crate::shared::text::{clip, count, printable};

/// A reply gives this many findings, and a finding names this many things.
const SHOWN: usize = 5;

/// One reason to stop a call. It displays as the agent and the user read it.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Finding {
    pub rule: String,
    pub verdict: Verdict,
    /// Completes "it would ...".
    pub(super) would: String,
    pub(super) instead: String,
    pub(super) origin: Origin,
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Origin {
            command,
            unset,
            place,
        } = &self.origin;
        write!(f, "[{}] ", self.rule)?;
        match place {
            None => write!(f, "`{command}`")?,
            // The agent has not seen this text, and a script may have a password in it.
            Some(place) => {
                write!(
                    f,
                    "`{}` ({}",
                    printable(&mask(command)),
                    printable(&place.file)
                )?;
                if let Some(line) = place.line {
                    write!(f, ":{line}")?;
                }
                if place.through != *command {
                    write!(f, ", through `{}`", place.through)?;
                }
                f.write_str(")")?;
            }
        }
        write!(f, " would {}.", printable(&clip(&self.would, 600)))?;
        if let Some(name) = unset.as_ref().filter(|_| self.rule.starts_with("files.")) {
            write!(f, " ${name} is not set, so it expands to nothing.")?;
        }
        write!(f, "\nInstead: {}.", self.instead)
    }
}

/// `3 modified files: a, b, c`.
pub(super) fn listed(noun: &str, names: &[String]) -> String {
    let more = if names.len() > SHOWN { ", …" } else { "" };
    let first = &names[..names.len().min(SHOWN)];
    format!("{}: {}{more}", count(names.len(), noun), first.join(", "))
}

/// `findings` has the gravest first.
pub(super) fn reply(findings: &[Finding], can_ask: bool) -> Reply {
    let Some(gravest) = findings.first() else {
        return Reply::silent();
    };
    let reasons: Vec<_> = findings
        .iter()
        .take(SHOWN)
        .map(Finding::to_string)
        .collect();
    let reason = format!("command-guard: {}", reasons.join("\n"));
    if gravest.verdict == Verdict::Ask && can_ask {
        return Reply::ask(reason);
    }
    Reply::deny(format!(
        "{reason}\nNothing was run. Don't look for another way to do the same; \
         if it is really needed, ask the user to do it."
    ))
}
