//! The commands that a project's CI runs on every change: GitHub Actions, GitLab and CircleCI.

use std::fs;
use std::path::{Path, PathBuf};

use super::candidate::{Candidate, within};
use super::purpose::{is_special, mentions};
use crate::shared::fs::read_hint;
use crate::shared::recipes::UNKNOWN;
use crate::shared::yaml::{self, Node};

const WORKFLOWS: &str = ".github/workflows";
const GITLAB: &str = ".gitlab-ci.yml";
const CIRCLE: &str = ".circleci/config.yml";
const MAX_CANDIDATES: usize = 500;
/// Words in the name of a job that repeats the usual one under other conditions.
const VARIANTS: &str = "android beta compat compatibility coverage cross legacy mac macos minimal msrv native \
    nightly sanitizer subset wasm win windows";
const USUAL: &str = "build check checks ci lint main test tests testing unit";
/// Actions that stand for one command.
const ACTIONS: [(&str, &str); 5] = [
    ("golangci/golangci-lint-action", "golangci-lint run"),
    ("dominikh/staticcheck-action", "staticcheck ./..."),
    ("astral-sh/ruff-action", "ruff check"),
    ("pre-commit/action", "pre-commit run --all-files"),
    ("j178/prek-action", "prek run --all-files"),
];

/// `path` is from the project's root.
pub(in crate::verify_gate) fn is_ci_file(path: &str) -> bool {
    Path::new(path).starts_with(WORKFLOWS) || [GITLAB, CIRCLE].contains(&path)
}

pub(super) fn candidates(root: &Path) -> Vec<Candidate> {
    let read = |name: &str| yaml::parse(&read_hint(&root.join(name))).unwrap_or_default();
    let listing = fs::read_dir(root.join(WORKFLOWS))
        .into_iter()
        .flatten()
        .flatten();
    let mut names: Vec<_> = listing
        .filter_map(|it| it.file_name().into_string().ok())
        .collect();
    names.retain(|name| mentions(name.rsplit('.').next().unwrap_or_default(), "yml yaml"));
    names.sort();
    let mut found = Vec::new();
    for name in names.iter().filter(|name| !is_special(name)) {
        let file = format!("{WORKFLOWS}/{name}");
        github(&file, &read(&file), &mut found);
    }
    gitlab(GITLAB, &read(GITLAB), &mut found);
    circle(CIRCLE, &read(CIRCLE), &mut found);
    found
}

/// What the steps of one job have in common. `None` for a job that is no everyday check.
fn job_of(file: &str, id: &str, job: &Node) -> Option<Candidate> {
    let stem = file.rsplit('/').next().unwrap_or(file);
    let may_fail = job.get("continue-on-error").is_true() || job.get("allow_failure").is_true();
    let doubts = [
        (4, mentions(id, VARIANTS) || mentions(stem, VARIANTS)),
        (4, job.get("services").exists()),
        (1, !mentions(id, USUAL)),
        (1, !mentions(stem, USUAL)),
        (1, job.get("if").exists()),
    ];
    (!is_special(id) && !may_fail).then(|| Candidate {
        source: file.to_owned(),
        job: format!("{file} {id}"),
        doubt: doubts.iter().filter(|it| it.1).map(|it| it.0).sum(),
        ..Candidate::default()
    })
}

fn add(job: &Candidate, line: usize, script: &str, found: &mut Vec<Candidate>) {
    let step = Candidate {
        source: format!("{}:{line}", job.source),
        ..job.clone()
    };
    let room = MAX_CANDIDATES - found.len();
    if room > 0 {
        found.extend(step.each_in(script).into_iter().take(room));
    }
}

fn github(file: &str, workflow: &Node, found: &mut Vec<Candidate>) {
    let on = workflow.get("on");
    let is_on =
        |event| on.get(event).exists() || on.items().iter().any(|it| it.text() == Some(event));
    let only_tags = on.get("push").get("tags").exists() && !on.get("push").get("branches").exists();
    let trigger_doubt = match () {
        () if is_on("pull_request") || is_on("merge_group") => 0,
        () if is_on("push") && !only_tags => 1,
        () if is_on("workflow_call") => 2,
        () => return,
    };
    for (id, job) in workflow.get("jobs").entries() {
        let Some(base) = job_of(file, id, job) else {
            continue;
        };
        let is_elsewhere = |node: Node| node.text().is_some_and(|it| mentions(it, "windows macos"));
        for step in job.get("steps").items() {
            let levels = [step, job, workflow];
            let text_of = |node: &Node| node.text().map(|text| fill(text, &levels));
            let run = |scope: &Node| scope.get("defaults").get("run").get("working-directory");
            let named = [step.get("working-directory"), run(job), run(workflow)];
            let folder = named.iter().find_map(text_of).unwrap_or_default();
            let dir = within(&PathBuf::new(), &folder).filter(|_| !folder.contains(UNKNOWN));
            let (Some(dir), Some(script)) =
                (dir, text_of(&step.get("run")).or_else(|| action(step)))
            else {
                continue;
            };
            let doubt = base.doubt
                + trigger_doubt
                + usize::from(step.get("if").exists())
                + 4 * usize::from(is_elsewhere(job.get("runs-on")));
            if !step.get("continue-on-error").is_true() {
                add(
                    &Candidate {
                        dir,
                        doubt,
                        ..base.clone()
                    },
                    step.line,
                    &script,
                    found,
                );
            }
        }
    }
}

fn action(step: &Node) -> Option<String> {
    let (uses, with) = (step.get("uses"), step.get("with"));
    let name = uses.text()?.split('@').next()?;
    if name == "actions-rs/cargo" {
        let arguments = with.get("args");
        return Some(format!(
            "cargo {} {}",
            with.get("command").text()?,
            arguments.text().unwrap_or("")
        ));
    }
    let known = ACTIONS.iter().find(|(action, _)| *action == name)?;
    let folder = with.get("working-directory");
    Some(format!(
        "cd {} && {}",
        folder.text().unwrap_or("."),
        known.1
    ))
}

/// Fills in each `${{ ... }}` as for the first run of the job's matrix.
fn fill(text: &str, scopes: &[&Node; 3]) -> String {
    let matrix = scopes[1].get("strategy").get("matrix");
    let value = |term: &str| match term.trim().split_once('.') {
        Some(("matrix", _)) if matrix.text().is_some() => None,
        Some(("matrix", key)) => {
            let (axis, inner) = key.split_once('.').unwrap_or((key, ""));
            let value = first_run(&matrix, axis);
            let value = if inner.is_empty() {
                value
            } else {
                value.get(inner)
            };
            Some(value.text().unwrap_or_default().to_owned())
        }
        Some(("env", key)) => scopes
            .iter()
            .find_map(|it| it.get("env").get(key).text().map(str::to_owned)),
        Some(("github", "workspace")) => Some(".".to_owned()),
        _ => Some(
            term.trim()
                .strip_prefix('\'')?
                .strip_suffix('\'')?
                .to_owned(),
        ),
    };
    let mut parts = text.split("${{");
    let mut filled = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let (inside, after) = part.split_once("}}").unwrap_or((part, ""));
        let mut choices = inside.split("||").map(value);
        let chosen = choices
            .find(|it| it.as_deref() != Some(""))
            .unwrap_or(Some(String::new()));
        let is_known = |it: &String| !it.contains("${{") && !inside.contains(['=', '&', '(']);
        filled.extend([chosen.filter(is_known).as_deref().unwrap_or(UNKNOWN), after]);
    }
    filled
}

/// A matrix's value in its first run: the first of an axis, or else from an `include` that fits that run.
fn first_run(matrix: &Node, key: &str) -> Node {
    let first_of = |axis: &str| matrix.get(axis).items().first().cloned();
    let fits = |extra: &&Node| {
        let mut values = extra.entries();
        values.all(|(axis, value)| first_of(axis).is_none_or(|it| it.text() == value.text()))
    };
    let included = || Some(matrix.get("include").items().iter().find(fits)?.get(key));
    first_of(key).or_else(included).unwrap_or_default()
}

fn gitlab(file: &str, pipeline: &Node, found: &mut Vec<Candidate>) {
    for (id, job) in pipeline.entries().filter(|(id, _)| !id.starts_with('.')) {
        let is_occasional = job.get("when").text() == Some("manual")
            || job.get("stage").text().is_some_and(is_special);
        if let Some(base) = job_of(file, id, job).filter(|_| !is_occasional) {
            let script = job.get("script");
            let lines: Vec<_> = script.items().iter().filter_map(Node::text).collect();
            add(&base, script.line, &lines.join("\n"), found);
        }
    }
}

fn circle(file: &str, config: &Node, found: &mut Vec<Candidate>) {
    for (id, job) in config.get("jobs").entries() {
        let Some(base) = job_of(file, id, job) else {
            continue;
        };
        for run in job.get("steps").items().iter().map(|step| step.get("run")) {
            let command = run.get("command");
            let script = run.text().or(command.text()).unwrap_or_default();
            add(&base, run.line, script, found);
        }
    }
}
