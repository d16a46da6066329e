//! Programs whose effect is written in a project's files: Terraform, Compose and Python's own commands.

use std::path::Path;

use serde::Deserialize;

use super::code;
use crate::command_guard::effect::Effect;
use crate::command_guard::options::Options;
use crate::command_guard::paths::head;
use crate::command_guard::rulebook::wildcard;
use crate::command_guard::trace::{Call, Outcome, Traced, Tracer};
use crate::shared::fs::read_hint;

const HOLDS_DATA: &str =
    "*{_db_,database,rds_,sql,volume,disk,bucket,dynamodb,efs_,storage_account}*";
const COMPOSE_FILES: [&str; 4] = [
    "compose.yaml",
    "compose.yml",
    "docker-compose.yml",
    "docker-compose.yaml",
];

#[derive(Default, Deserialize)]
struct State {
    resources: Vec<Resource>,
}

#[derive(Deserialize)]
struct Resource {
    module: Option<String>,
    mode: String,
    r#type: String,
    name: String,
}

/// An `apply` destroys what the state on the disk has and the configuration lacks.
pub(super) fn terraform(tracer: &mut Tracer<'_>, call: Call<'_>) -> Outcome {
    let options = Options::parse(call.args, "-var -var-file");
    let dir = tracer.on_disk(options.value("-chdir").unwrap_or("."));
    if let Some(dir) =
        dir.filter(|_| options.operands == ["apply"] && !options.has("-target -refresh-only"))
    {
        tracer.note_if_closed(&dir.join("terraform.tfstate"));
        // State that is kept elsewhere, or in another form, says nothing.
        let state: State =
            serde_json::from_str(&read_hint(&dir.join("terraform.tfstate"))).unwrap_or_default();
        let is_doubtful = |it: &Resource| {
            it.module.is_none() && it.mode == "managed" && wildcard(HOLDS_DATA, &it.r#type)
        };
        let names = state.resources.into_iter().filter(is_doubtful);
        let mut names: Vec<_> = names
            .map(|it| format!("{}.{}", it.r#type, it.name))
            .collect();
        if !names.is_empty() {
            let configuration = configuration(&dir);
            names.retain(|name| {
                !configuration.contains(&format!("resource.{name}."))
                    && !configuration.contains(&format!("from.=.{name}."))
            });
        }
        if !names.is_empty() {
            tracer.note(Effect::Orphans(names));
        }
    }
    Outcome::default()
}

/// The words of every `.tf` file, each followed by a dot.
fn configuration(dir: &Path) -> String {
    let files = dir
        .read_dir()
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path());
    let files = files.filter(|path| {
        path.extension()
            .is_some_and(|it| it == "tf" || it == "tofu")
    });
    let text: String = files.map(|path| head(&path) + "\n").collect();
    let lines = text
        .lines()
        .filter(|line| !line.trim_start().starts_with(['#', '/']));
    let words = lines
        .flat_map(|line| line.split([' ', '\t', '"', '{']))
        .filter(|word| !word.is_empty());
    words.flat_map(|word| [word, "."]).collect()
}

/// `compose config` prints the settings with the variables of `.env` filled in.
pub(super) fn compose(tracer: &mut Tracer<'_>, call: Call<'_>) -> Outcome {
    let options = Options::parse(call.args, "-f --file -p --project-name --profile --format");
    let prints_all = matches!(options.operands[..], ["compose", "config", ..] | ["config"])
        && !options.has("-q --quiet --services --volumes --images --profiles --networks --hash --no-interpolate -o --output");
    let names = options.values("-f --file").into_iter().chain(COMPOSE_FILES);
    let mut texts = names.filter_map(|name| Some(head(&tracer.on_disk(name)?)));
    if prints_all
        && tracer.is_file(".env")
        && texts.any(|text| {
            text.contains("env_file") || wildcard("*$[{]*{key,token,secret,password}*", &text)
        })
    {
        return Outcome::printing(tracer.contents(".env", None));
    }
    Outcome::default()
}

/// A command that `pyproject.toml` declares, as `NAME = "MODULE:FUNCTION"`.
pub(super) fn python_command(tracer: &mut Tracer<'_>, call: Call<'_>) -> Traced {
    let is_in_project = tracer
        .state()
        .surroundings()
        .iter()
        .any(|word| word == "run");
    let file = tracer.on_disk("pyproject.toml").filter(|_| is_in_project);
    let text = file.as_deref().map(head).unwrap_or_default();
    let entry = text.lines().find_map(|line| {
        let (name, value) = line.split_once('=')?;
        let [name, value] = [name, value].map(|it| it.trim_matches([' ', '"', '\'']));
        value.split_once(':').filter(|_| name == call.program)
    });
    match entry {
        Some((module, function)) => code::follow_module(tracer, module, Some(function), call.args),
        None => Ok(Outcome::default()),
    }
}
