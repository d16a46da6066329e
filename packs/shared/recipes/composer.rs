//! The scripts of a `composer.json`.

use std::path::Path;

use serde_json::Value;

use super::Line;
use super::walk::{Arguments, LineNumbers, Walk, with_arguments};
use crate::shared::fs::tidy;

pub(super) fn run(walk: &Walk, dir: &Path, words: &[&str]) -> Option<()> {
    let given = Arguments::new(words, "-d --working-dir --timeout", |_| false);
    let (["run" | "run-script", name, ..] | [name, ..]) = given.plain[..] else {
        return None;
    };
    let name = match name {
        "install" | "update" if given.has("--no-scripts --dry-run") => return None,
        "install" => "post-install-cmd",
        "update" => "post-update-cmd",
        name => name,
    };
    let dir = tidy(&dir.join(given.value("-d --working-dir").unwrap_or("")));
    let file = dir.join("composer.json");
    let text = walk.files.read(&file)?;
    let manifest: Value = serde_json::from_str(&text).ok()?;
    let script = manifest["scripts"].get(name)?;
    let start = text.find("\"scripts\"")?;
    let line = LineNumbers::new(&text)
        .at(start + text[start..].find(&format!("\"{name}\":")).unwrap_or(0));
    let steps = script
        .as_array()
        .map_or(std::slice::from_ref(script), Vec::as_slice);
    for step in steps.iter().filter_map(Value::as_str) {
        // `@` names PHP, Composer itself, or another script.
        let command = match step.strip_prefix('@') {
            Some(own) if own.starts_with("php ") || own.starts_with("composer ") => own.to_owned(),
            Some(other) => format!("composer run {other}"),
            None => step.to_owned(),
        };
        walk.push(Line {
            text: with_arguments(&command, &given.passed_on),
            file: file.clone(),
            line,
            dir: dir.clone(),
            target: name.to_owned(),
            ..Line::default()
        });
    }
    Some(())
}
