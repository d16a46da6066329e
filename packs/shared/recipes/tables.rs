//! Tasks that are one table of commands: Deno's, cargo-make's, and those of Python's project tools.

use std::path::Path;

use serde_json::Value;

use super::files::folder_of;
use super::walk::{Arguments, LineNumbers, Walk, with_arguments};
use super::{Line, package};

pub(super) fn run(walk: &Walk, dir: &Path, program: &str, words: &[&str]) -> Option<()> {
    let (lead, names, table): (_, &[_], _) = match program {
        "deno" => ("task", &["deno.json", "deno.jsonc"], "/tasks"),
        "pdm" => ("run", &["pyproject.toml"], "/tool/pdm/scripts"),
        "rye" => ("run", &["pyproject.toml"], "/tool/rye/scripts"),
        "hatch" => (
            "run",
            &["pyproject.toml"],
            "/tool/hatch/envs/default/scripts",
        ),
        "pipenv" => ("run", &["Pipfile"], "/scripts"),
        "cargo" => ("make", &["Makefile.toml"], "/tasks"),
        "pixi" => ("run", &["pixi.toml"], "/tasks"),
        _ => ("", &["pyproject.toml"], "/tool/poe/tasks"),
    };
    let given = Arguments::new(words, "", |plain| {
        plain.last().is_some_and(|it| *it != lead)
    });
    let name = match given.plain[..] {
        [_, name] => name,
        [name] if matches!(program, "poe" | "pdm") => name,
        _ => return None,
    };
    let mut files = dir
        .ancestors()
        .flat_map(|dir| names.iter().map(move |name| dir.join(name)));
    let found = files.find(|file| walk.files.exists(file)).and_then(|file| {
        let text = walk.files.read(&file)?;
        let task = parse(&text, program)?.pointer(table)?.get(name)?.clone();
        Some((file, text, task))
    });
    let Some((file, text, task)) = found else {
        // Deno falls back on the scripts of `package.json`.
        return (program == "deno").then(|| package::run(walk, dir, "npm", &["run", name]))?;
    };
    let strings = |value: &Value| -> Vec<String> {
        let items = value
            .as_array()
            .map_or(std::slice::from_ref(value), Vec::as_slice);
        items
            .iter()
            .filter_map(|it| Some(it.as_str()?.to_owned()))
            .collect()
    };
    let others = [
        &task["dependencies"],
        &task["deps"],
        &task["depends-on"],
        &task["chain"],
        &task["sequence"],
        &task["composite"],
    ];
    let others = others
        .into_iter()
        .chain(task.is_array().then_some(&task))
        .flat_map(strings);
    let own = [&task, &task["command"], &task["cmd"], &task["shell"]]
        .into_iter()
        .filter_map(Value::as_str);
    // cargo-make keeps a command's arguments apart, and a script as one text or a list of lines.
    let args = if program == "cargo" {
        strings(&task["args"])
    } else {
        Vec::new()
    };
    let args: Vec<_> = args
        .iter()
        .map(String::as_str)
        .chain(given.passed_on.iter().copied())
        .collect();
    let script =
        (program == "cargo" && task["script_runner"].is_null() && !task["script"].is_null())
            .then(|| strings(&task["script"]).join("\n"));
    let others = others.map(|other| format!("{program} {lead} {other}"));
    let start = text
        .find(&format!("\"{name}\":"))
        .or_else(|| Some(text.find(&format!("\n{name} ="))? + 1));
    let line = LineNumbers::new(&text).at(start.unwrap_or(0));
    for command in others
        .chain(own.map(|it| with_arguments(it, &args)))
        .chain(script)
    {
        walk.push(Line {
            text: command,
            file: file.clone(),
            line,
            dir: folder_of(&file).to_owned(),
            target: name.to_owned(),
            ..Line::default()
        });
    }
    Some(())
}

fn parse(text: &str, program: &str) -> Option<Value> {
    if program != "deno" {
        return toml::from_str(text).ok();
    }
    serde_json::from_str(&crate::shared::agent::settings::blanked(text)).ok()
}
