//! A payload on its way to Claude Code's form.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::{Dialect, Object, patch};
use crate::shared::agent::Agent;
use crate::shared::agent::vocabulary::{AFTER_TOOL, TOOL_FAILED};
use crate::shared::fs::tidy;

/// The field that says which agent a translated payload came from.
pub(in crate::shared::agent) const AGENT_FIELD: &str = "hookpack_agent";
/// The field with a `tool_name` and a `tool_input` for each file of a patch but the first.
pub(in crate::shared::agent) const FURTHER_CALLS: &str = "hookpack_further_calls";

pub(in crate::shared::agent) struct Canonical(Value);

/// What an agent has said of how a call ended.
#[derive(Clone, Copy)]
pub(in crate::shared::agent) enum Ending {
    Passed,
    Failed(Option<i64>),
    StillRunning,
    Unknown,
}

impl Ending {
    pub fn of_status(status: Option<i64>) -> Self {
        match status {
            Some(0) => Self::Passed,
            Some(_) => Self::Failed(status),
            None => Self::Unknown,
        }
    }
}

impl Canonical {
    /// The agent's payload, with all the names changed that its dialect lists.
    pub(super) fn new(agent: Agent, dialect: &Dialect, native: &Value) -> Self {
        let mut payload = Self(native.clone());
        payload.set(AGENT_FIELD, agent.name());
        let mut events = dialect.events.iter();
        if let Some((name, _)) = events.find(|(_, own)| native["hook_event_name"] == *own) {
            payload.set("hook_event_name", *name);
        }
        if let Some(patch) = patch::in_call(native) {
            let mut calls = patch::calls(patch).into_iter();
            let (name, input) = calls.next().unwrap_or(("Edit", json!({})));
            payload.set_call(name, input);
            let further =
                calls.map(|(name, input)| json!({"tool_name": name, "tool_input": input}));
            let further = Some(further.collect::<Vec<_>>());
            payload.set(FURTHER_CALLS, further.filter(|calls| !calls.is_empty()));
        } else if let Some((_, name, keys)) = dialect.tool(native) {
            payload.set("tool_name", *name);
            if let Some(input) = payload.0["tool_input"].as_object_mut() {
                for (own, canonical) in *keys {
                    if let Some(value) = input.remove(*own) {
                        input.insert((*canonical).to_owned(), value);
                    }
                }
            }
        }
        payload
    }

    pub fn get(&self, field: &str) -> &Value {
        &self.0[field]
    }

    pub fn text(&self, field: &str) -> &str {
        self.0[field].as_str().unwrap_or_default()
    }

    pub fn set(&mut self, field: &str, value: impl Into<Value>) {
        self.0[field] = value.into();
    }

    pub fn event(&self) -> &str {
        self.text("hook_event_name")
    }

    pub fn tool(&self) -> &str {
        self.text("tool_name")
    }

    pub fn input(&self) -> &Value {
        &self.0["tool_input"]
    }

    pub fn set_call(&mut self, tool: &str, input: Value) {
        self.set("tool_name", tool);
        self.set("tool_input", input);
    }

    pub fn set_input(&mut self, key: &str, value: impl Into<Value>) {
        if let Some(input) = self.0["tool_input"].as_object_mut() {
            input.insert(key.to_owned(), value.into());
        }
    }

    /// Makes a search cover several paths or globs. Claude Code's takes one path and one glob.
    pub fn search_in(&mut self, places: &[String]) {
        if let [only] = places
            && !only.contains(['*', '?', '{'])
        {
            return self.set_input("path", only.as_str());
        }
        let names = places.iter().filter_map(|it| it.rsplit(['/', '\\']).next());
        let names = names.chain(self.input()["glob"].as_str());
        let glob = format!("{{{}}}", names.collect::<Vec<_>>().join(","));
        self.set_input("glob", glob);
        self.set_input("path", ".");
    }

    /// A command runs in a folder of its own, which may be relative.
    pub fn enter(&mut self, folder: &Value) {
        if let Some(folder) = folder.as_str().filter(|it| !it.is_empty()) {
            let folder = tidy(&Path::new(self.text("cwd")).join(folder));
            self.set("cwd", folder.to_string_lossy());
        }
    }

    /// Claude Code has one event for a call that failed, and another for the rest.
    pub fn ended(&mut self, ending: Ending, output: &str) {
        let mut response = json!({"stdout": output, "stderr": "", "interrupted": false});
        match ending {
            Ending::Passed => {}
            Ending::StillRunning => response["backgroundTaskId"] = json!("unknown"),
            Ending::Unknown => response["exitMeaning"] = json!("the agent gave no exit status"),
            Ending::Failed(status) => {
                let status = status.map(|status| format!("Exit code {status}\n"));
                self.set("hook_event_name", TOOL_FAILED);
                return self.set("error", status.unwrap_or_default() + output);
            }
        }
        self.set("hook_event_name", AFTER_TOOL);
        self.set("tool_response", response);
    }

    /// Says where the agent kept output that was too long to pass.
    pub fn output_is_in(&mut self, file: &str) {
        if let Some(response) = self.0["tool_response"].as_object_mut() {
            response.insert("persistedOutputPath".into(), file.into());
        }
    }

    /// Scripts count on that, since Claude Code's always are.
    pub(super) fn make_paths_absolute(&mut self) {
        let cwd = self.text("cwd").to_owned();
        let fix = |call: &mut Value| {
            if let Some(Value::String(path)) = call.pointer_mut("/tool_input/file_path") {
                *path = inside(&cwd, path);
            }
        };
        if ["Read", "Write", "Edit"].contains(&self.tool()) {
            fix(&mut self.0);
        }
        if let Some(Value::Array(calls)) = self.0.get_mut(FURTHER_CALLS) {
            calls.iter_mut().for_each(fix);
        }
    }

    pub(super) fn into_bytes(mut self) -> Vec<u8> {
        // The entries of two scopes know one event by its bytes.
        if let Some(fields) = self.0.as_object_mut() {
            fields.retain(|name, value| name != "timestamp" && !value.is_null());
        }
        self.0.to_string().into_bytes()
    }
}

fn inside(folder: &str, path: &str) -> String {
    if path.starts_with('~') || Path::new(path).is_absolute() {
        return path.to_owned();
    }
    let joined: PathBuf = Path::new(folder).join(path).components().collect();
    joined.to_string_lossy().into_owned()
}

/// A payload for each file of a patch, as a script expects. `None` for any other payload.
pub fn payloads_by_file(payload: &[u8]) -> Option<Vec<Vec<u8>>> {
    str::from_utf8(payload).ok()?.find(FURTHER_CALLS)?;
    let mut rest: Object = serde_json::from_slice(payload).ok()?;
    let further: Vec<Object> = serde_json::from_value(rest.remove(FURTHER_CALLS)?).ok()?;
    let each = [Object::new()].into_iter().chain(further).map(|call| {
        let mut payload = rest.clone();
        payload.extend(call);
        Value::Object(payload).to_string().into_bytes()
    });
    Some(each.collect())
}
