//! The answer of a program that speaks the client's protocol itself: a script pack, or a hook on trial.

use std::process::Output;

use serde_json::{Map, Value, json};

use super::event::Event;
use super::reply::Reply;
use super::vocabulary::{self, Refusal};

/// A JSON object that is passed on as it came.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Foreign(Map<String, Value>);

impl Foreign {
    fn text(&self, key: &str) -> Option<&str> {
        let specific = self
            .0
            .get("hookSpecificOutput")
            .and_then(|specific| specific.get(key));
        specific.or_else(|| self.0.get(key))?.as_str()
    }

    /// The object, with hookpack's own notice added to the program's.
    pub(super) fn to_json(&self, notice: Option<&str>) -> String {
        let mut object = self.0.clone();
        if let Some(notice) = notice {
            let both: Vec<_> = self
                .text("systemMessage")
                .into_iter()
                .chain([notice])
                .collect();
            object.insert("systemMessage".into(), both.join("\n").into());
        }
        Value::Object(object).to_string()
    }

    /// The same reply in hookpack's terms, as far as the log and tests need it.
    fn meaning(&self) -> Reply {
        let reason = self
            .text("permissionDecisionReason")
            .or(self.text("reason"))
            .unwrap_or_default();
        match self.text("permissionDecision").or(self.text("decision")) {
            Some("block") => Reply::block(reason),
            Some("deny") => Reply::deny(reason),
            Some("ask") => Reply::ask(reason),
            _ => Reply::silent(),
        }
    }

    pub(super) fn words(&self) -> Option<&str> {
        self.text("systemMessage")
            .or(self.text("additionalContext"))
    }
}

impl Reply {
    /// What the client would make of a finished hook program, as a reply that needs no exit status.
    pub fn from_program(pack: &str, event: &Event, output: &Output) -> Self {
        let stdout = String::from_utf8_lossy(&output.stdout);
        let stdout = stdout.trim_start_matches('\u{feff}').trim();
        let stderr = String::from_utf8_lossy(&output.stderr);
        let stderr = stderr.trim();
        let object = serde_json::from_str(stdout);
        match (output.status.code(), object) {
            (Some(2), object) => {
                let stated = object
                    .ok()
                    .map(|object| Foreign(object).meaning())
                    .filter(Reply::stops_agent);
                let reason = stated
                    .as_ref()
                    .and_then(Reply::explanation)
                    .filter(|reason| !reason.is_empty());
                let unexplained = format!("{pack} exited with status 2 and gave no reason");
                refusal(
                    event,
                    reason.unwrap_or(if stderr.is_empty() {
                        &unexplained
                    } else {
                        stderr
                    }),
                )
            }
            (Some(0), Ok(object)) => passed_on(object),
            (Some(0), Err(error)) if stdout.starts_with('{') => {
                Self::could_not_run(pack, &format!("its reply is not one JSON object: {error}"))
            }
            (Some(0), Err(_))
                if !stdout.is_empty() && vocabulary::takes_plain_context(&event.name) =>
            {
                Self::silent().with_context(stdout)
            }
            (Some(0), Err(_)) => Self::silent(),
            _ => Self::could_not_run(
                pack,
                format!("it failed ({})\n{stderr}", output.status).trim_end(),
            ),
        }
    }
}

fn passed_on(object: Map<String, Value>) -> Reply {
    if object.is_empty() {
        return Reply::silent();
    }
    let foreign = Foreign(object);
    let mut reply = foreign.meaning();
    reply.foreign = Some(foreign);
    reply
}

/// What exit status 2 means at this event.
fn refusal(event: &Event, reason: &str) -> Reply {
    match vocabulary::refusal_at(&event.name) {
        Refusal::Deny => Reply::deny(reason),
        Refusal::Block => Reply::block(reason),
        Refusal::Feedback => Reply::silent().with_context(reason),
        Refusal::Notice => Reply::silent().with_notice(reason),
        Refusal::Permission => {
            let decision = json!({"hookEventName": event.name, "decision": {"behavior": "deny", "message": reason}});
            let mut reply = Reply::deny(reason);
            reply.foreign = Some(Foreign(Map::from_iter([(
                "hookSpecificOutput".into(),
                decision,
            )])));
            reply
        }
    }
}
