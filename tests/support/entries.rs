//! Which settings entries the client would fire. It shares no code with the product, on purpose.

use std::collections::BTreeMap;
use std::fs;
use std::sync::Mutex;

use serde_json::Value;

use super::Sandbox;

pub struct Entry {
    /// What follows `hookpack hook`.
    pub arguments: String,
}

/// The entries that fire for a payload.
///
/// With no `hook`, those of every scope, as they stand. Otherwise one for the packs and flags in
/// `hook`, if the entries that `install` writes for those packs would fire.
pub fn firing(sandbox: &Sandbox, hook: &str, payload: &[u8]) -> Vec<Entry> {
    let payload: Value = serde_json::from_slice(payload).unwrap();
    let settings = settings_in(sandbox);
    if hook.is_empty() {
        return settings
            .iter()
            .flat_map(|it| matching(it, &payload))
            .collect();
    }
    let packs = hook.split(" --").next().unwrap();
    let is_for_them = |entry: &Entry| {
        entry
            .arguments
            .split(' ')
            .any(|it| packs.split(' ').any(|pack| pack == it))
    };
    let is_builtin = packs
        .split(' ')
        .all(|pack| hookpack_packs::Builtin::named(pack).is_some());
    let settings = if is_builtin {
        vec![as_installed(packs)]
    } else {
        settings
    };
    let fires = settings
        .iter()
        .flat_map(|it| matching(it, &payload))
        .any(|it| is_for_them(&it));
    Vec::from_iter(fires.then(|| Entry {
        arguments: hook.to_owned(),
    }))
}

fn settings_in(sandbox: &Sandbox) -> Vec<Value> {
    let files = [
        sandbox.project.join(".claude/settings.local.json"),
        sandbox.project.join(".claude/settings.json"),
        sandbox.home.join(".claude/settings.json"),
    ];
    let read = |path| serde_json::from_slice(&fs::read(path).ok()?).ok();
    files.into_iter().filter_map(read).collect()
}

/// The settings that installing these built-in packs gives, so that a test's own project need not have them.
fn as_installed(packs: &str) -> Value {
    static KNOWN: Mutex<BTreeMap<String, Value>> = Mutex::new(BTreeMap::new());
    let install = || {
        let scratch = Sandbox::new();
        scratch.run(&format!("install {packs}")).ok();
        settings_in(&scratch).remove(0)
    };
    KNOWN
        .lock()
        .unwrap()
        .entry(packs.to_owned())
        .or_insert_with(install)
        .clone()
}

fn matching(settings: &Value, payload: &Value) -> Vec<Entry> {
    let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
    let subject = ["tool_name", "source", "agent_type"]
        .iter()
        .find_map(|field| payload[field].as_str());
    let groups = list(&settings["hooks"][payload["hook_event_name"].as_str().unwrap()]);
    let groups = groups
        .iter()
        .filter(|group| matches(group["matcher"].as_str(), subject));
    let entry = |handler: Value| {
        let (_, arguments) = handler["command"].as_str()?.split_once(" hook ")?;
        Some(Entry {
            arguments: arguments.split(" || ").next()?.to_owned(),
        })
    };
    groups
        .flat_map(|group| list(&group["hooks"]))
        .filter_map(entry)
        .collect()
}

fn matches(matcher: Option<&str>, subject: Option<&str>) -> bool {
    let (Some(matcher), Some(subject)) = (matcher.filter(|it| !["", "*"].contains(it)), subject)
    else {
        return true;
    };
    if matcher
        .chars()
        .all(|c| c.is_alphanumeric() || "_|, -".contains(c))
    {
        let mut names = matcher.split(['|', ',']).map(str::trim);
        return names.any(|name| name == subject || (name, subject) == ("Bash", "Monitor"));
    }
    regex_lite::Regex::new(matcher).is_ok_and(|regex| regex.is_match(subject))
}
