//! Reading the answer of a program that speaks Claude Code's protocol itself, such as a script pack.

use std::process::Output;

use serde_json::{Map, Value, json};

use super::render::{SPECIFIC, WORKTREE_PATH};
use super::vocabulary::{self, Refusal, WORKTREE_CREATE};
use crate::shared::agent::{Event, Reply};

impl Reply {
    /// What a finished hook program meant by its output and its exit status.
    pub fn from_program(pack: &str, event: &Event, output: &Output) -> Self {
        let stdout = String::from_utf8_lossy(&output.stdout);
        let stdout = stdout.trim_start_matches('\u{feff}').trim();
        let stderr = String::from_utf8_lossy(&output.stderr);
        let stderr = stderr.trim();
        match (output.status.code(), serde_json::from_str(stdout).map(read)) {
            (Some(2), stated) => {
                let stated = stated.ok().and_then(|reply| reply.verdict);
                let unexplained = format!("{pack} exited with status 2 and gave no reason");
                let reasons = [stated.as_ref().map_or("", |(_, why)| why), stderr];
                let reason = reasons.into_iter().find(|it| !it.is_empty());
                refusal(event, reason.unwrap_or(&unexplained))
            }
            // A script that fails may still refuse, but it can grant nothing.
            (Some(code), Ok(reply)) if code == 0 || refuses(&reply) => reply,
            (Some(0), Err(error)) if stdout.starts_with('{') => {
                Self::could_not_run(pack, &format!("its reply is not one JSON object: {error}"))
            }
            (Some(0), Err(_))
                if !stdout.is_empty() && vocabulary::takes_plain_context(&event.name) =>
            {
                Self::silent().with_context(stdout)
            }
            (Some(0), Err(_))
                if event.name == WORKTREE_CREATE
                    && let Some(path) = stdout.lines().next_back() =>
            {
                let path = json!({WORKTREE_PATH: path.trim()});
                read(Map::from_iter([(SPECIFIC.to_owned(), path)]))
            }
            (Some(0), Err(_)) => Self::silent(),
            _ => Self::could_not_run(
                pack,
                format!("it failed ({})\n{stderr}", output.status).trim_end(),
            ),
        }
    }
}

fn refuses(reply: &Reply) -> bool {
    let denies = |specific: &Value| specific["decision"]["behavior"] == "deny";
    reply.stops_agent()
        || reply.extra.get("continue").is_some_and(|it| it == false)
        || reply.extra.get(SPECIFIC).is_some_and(denies)
}

/// Takes what has to be merged out of a script's JSON, and keeps the rest to be passed on.
fn read(mut top: Map<String, Value>) -> Reply {
    let mut specific = match top.remove(SPECIFIC) {
        Some(Value::Object(specific)) => specific,
        _ => Map::new(),
    };
    specific.remove("hookEventName");
    let take =
        |object: &mut Map<String, Value>, key: &str| object.remove(key)?.as_str().map(String::from);
    let mut reply = Reply::silent();
    if top.get("decision").is_some_and(|it| it == "block") {
        top.remove("decision");
        reply = Reply::block(take(&mut top, "reason").unwrap_or_default());
    }
    if let Some(refuses @ ("deny" | "ask")) =
        specific.get("permissionDecision").and_then(Value::as_str)
    {
        let refuse = if refuses == "ask" {
            Reply::ask
        } else {
            Reply::deny
        };
        specific.remove("permissionDecision");
        reply = refuse(take(&mut specific, "permissionDecisionReason").unwrap_or_default());
    }
    reply.notice = take(&mut top, "systemMessage");
    reply.context = take(&mut specific, "additionalContext");
    reply.new_input = specific
        .remove("updatedInput")
        .map(|input| input.to_string());
    if !specific.is_empty() {
        top.insert(SPECIFIC.into(), specific.into());
    }
    Reply {
        extra: top,
        ..reply
    }
}

/// What exit status 2 means at this event.
fn refusal(event: &Event, reason: &str) -> Reply {
    match vocabulary::refusal_at(&event.name) {
        Refusal::Deny | Refusal::Permission => Reply::deny(reason),
        Refusal::Block => Reply::block(reason),
        Refusal::Feedback => Reply::silent().with_context(reason),
        Refusal::Notice => Reply::silent().with_notice(reason),
    }
}
