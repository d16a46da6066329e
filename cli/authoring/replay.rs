//! A pack's tests: each a payload, and the reply that the client should get.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context as _, ensure};
use hookpack_packs::protocol::{Event, sample};
use hookpack_registry::Pack;
use serde::Deserialize;
use serde_json::{Map, Value};

use hookpack_packs::internal::fs::{MAX_DOCUMENT, list, read_text};

use crate::hook::script;

/// One file in the pack's `tests` folder. Payload and reply are the client's, so they stay JSON.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    payload: Map<String, Value>,
    /// Fields that the reply must have, or `null` for silence.
    expect: Value,
    /// Settings over the pack's defaults.
    #[serde(default)]
    config: toml::Table,
    /// Files for the scratch project in which the pack runs.
    #[serde(default)]
    files: BTreeMap<PathBuf, String>,
    /// What files must hold afterwards; `null` for no such file.
    #[serde(default, rename = "expect-files", alias = "expect_files")]
    expect_files: BTreeMap<PathBuf, Option<String>>,
}

/// The case files, in order of name.
pub fn cases(folder: &Path) -> anyhow::Result<Vec<PathBuf>> {
    let entries = list(&folder.join("tests"))?.into_iter();
    let is_case = |path: &PathBuf| {
        path.extension()
            .is_some_and(|end| end.eq_ignore_ascii_case("json"))
    };
    let mut paths: Vec<_> = entries.map(|entry| entry.path()).filter(is_case).collect();
    paths.sort();
    Ok(paths)
}

pub fn replay(pack: &Pack, folder: &Path, case: &Path) -> anyhow::Result<()> {
    let scratch = tempfile::tempdir()?;
    let project = dunce::canonicalize(scratch.path())?;
    let spelt = Value::from(project.to_string_lossy()).to_string();
    let text = read_text(case, MAX_DOCUMENT)?
        .unwrap_or_default()
        .replace("{project}", spelt.trim_matches('"'));
    let case: Case = serde_json::from_str(&text).context("it is not a test case")?;
    for (path, content) in &case.files {
        ensure!(
            path.components()
                .all(|part| matches!(part, Component::Normal(_))),
            "{} is not a path inside the project",
            path.display()
        );
        fs::create_dir_all(project.join(path).parent().unwrap_or(&project))?;
        fs::write(project.join(path), content)?;
    }
    let payload = sample::complete(case.payload, &project);
    let event = Event::parse(&payload)
        .ok()
        .context("its payload needs a `hook_event_name`")?;
    ensure!(
        pack.manifest()
            .hooks
            .iter()
            .any(|hook| hook.event == event.name),
        "the pack does not hook {}",
        event.name
    );
    let mut config = pack.manifest().config.clone();
    config.extend(case.config);
    let reply = script::run(pack, folder, &config, &event, &payload)?.to_json(Some(&event));
    let reply = reply
        .as_deref()
        .map_or(Ok(Value::Null), serde_json::from_str)?;
    ensure!(
        holds(&reply, &case.expect),
        "another reply\n  expected {}\n  got      {reply}",
        case.expect
    );
    for (path, expected) in &case.expect_files {
        let found = read_text(&project.join(path), MAX_DOCUMENT)?;
        let shown = |text: &Option<String>| {
            text.as_ref()
                .map_or("no such file".into(), |text| format!("{text:?}"))
        };
        ensure!(
            found == *expected,
            "another {}\n  expected {}\n  got      {}",
            path.display(),
            shown(expected),
            shown(&found)
        );
    }
    Ok(())
}

/// Whether `reply` has everything that is `expected`. It may have other fields too.
fn holds(reply: &Value, expected: &Value) -> bool {
    match expected {
        Value::Object(fields) => {
            reply.is_object() && fields.iter().all(|(key, value)| holds(&reply[key], value))
        }
        _ => reply == expected,
    }
}
