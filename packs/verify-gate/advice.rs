//! What `install` and `doctor` say about a project's check. Nothing here runs or writes anything.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use serde::Deserialize;

use super::check::{Check, VERIFY_FILE};
use super::check_lints::{self, OnError};
use super::config::Config;
use super::trust;
use crate::shared::fs::read_hint;
use crate::shared::pack::Context;

#[derive(Debug, Default, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Advice {
    /// A `verify.txt` or a named check exists.
    pub has_check: bool,
    /// The gate is in user scope, and will not run the check before `hookpack trust`.
    pub untrusted: bool,
    /// Lines for a `verify.txt`, from the project's own files, when there is no check.
    pub proposal: Vec<String>,
    /// What would keep the check, or the proposed one, from doing its job.
    pub warnings: Vec<String>,
}

/// The part of `package.json` that matters here.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Package {
    pub scripts: BTreeMap<String, String>,
    package_manager: String,
}

impl Package {
    pub fn parse(text: &str) -> Self {
        serde_json::from_str(text).unwrap_or_default()
    }
}

pub fn advice(context: &Context) -> Advice {
    let root = &context.root;
    let (config, _) = context.builtin.config::<Config>(&context.config);
    let package = Package::parse(&read(root, "package.json"));
    let mut advice = Advice {
        has_check: Check::any(root, &config),
        ..Advice::default()
    };
    if !advice.has_check {
        advice.proposal = propose(root, &package);
        let lines = advice.proposal.iter();
        advice.warnings = lines
            .flat_map(|line| script_warnings(line, &package))
            .collect();
        return advice;
    }
    advice.warnings = match Check::all(root, &config) {
        Ok(checks) if checks.is_empty() => {
            vec![format!("{VERIFY_FILE} holds no command, so it cannot fail")]
        }
        Ok(checks) => {
            advice.untrusted = !trust::allows(context, &checks).unwrap_or(false);
            checks
                .iter()
                .flat_map(|check| warnings(check, &package))
                .collect()
        }
        Err(error) => vec![format!("{error:#}")],
    };
    advice
}

fn read(root: &Path, name: &str) -> String {
    read_hint(&root.join(name))
}

fn warnings(check: &Check, package: &Package) -> Vec<String> {
    let steps = check.steps();
    let toothless = steps
        .iter()
        .all(|step| step.is_setup || check_lints::cannot_fail(&step.command, OnError::Stop));
    let mut warnings = Vec::new();
    for step in steps.iter().filter(|step| !step.is_setup) {
        let (place, command) = (check.place(step), &step.command);
        if toothless || check_lints::hides_failure(command) {
            warnings.push(format!(
                "{place}: `{command}` cannot fail, so it checks nothing"
            ));
        } else if check_lints::watches(command) {
            warnings.push(format!("{place}: `{command}` {NEVER_ENDS}"));
        }
        warnings.extend(script_warnings(command, package));
    }
    warnings
}

const NEVER_ENDS: &str = "looks like a watch mode, which never ends; make it run once";

fn script_warnings(line: &str, package: &Package) -> Vec<String> {
    let warning = |name: String| {
        let body = package.scripts.get(&name)?;
        let runs_once = line.contains("--run") || line.contains("=false");
        let fault = if check_lints::cannot_fail(body, OnError::CarryOn) {
            "cannot fail, so it checks nothing"
        } else if check_lints::watches(body) && !runs_once {
            NEVER_ENDS
        } else {
            return None;
        };
        Some(format!(
            "package.json: the script `{name}` (`{body}`) {fault}"
        ))
    };
    let names = check_lints::package_scripts(line).into_iter();
    names.filter_map(warning).collect()
}

fn propose(root: &Path, package: &Package) -> Vec<String> {
    let has = |name: &str| root.join(name).exists();
    let mut lines = Vec::new();
    if has("Cargo.toml") {
        let is_workspace = read(root, "Cargo.toml").contains("[workspace]");
        let all = if is_workspace { " --workspace" } else { "" };
        lines.push(format!("cargo test{all}"));
    }
    lines.extend(javascript(root, package));
    if uses_pytest(root) {
        let runners = [
            ("uv.lock", "uv run "),
            ("poetry.lock", "poetry run "),
            (".venv/bin/pytest", ".venv/bin/"),
        ];
        let runner = runners.into_iter().find(|(file, _)| has(file));
        lines.push(format!("{}pytest", runner.map_or("", |(_, prefix)| prefix)));
    }
    if has("go.mod") {
        lines.push("go test ./...".to_owned());
    }
    // A Makefile beside another build file usually wraps the same tests.
    if lines.is_empty() {
        let makefile = ["GNUmakefile", "Makefile", "makefile"]
            .map(|name| read(root, name))
            .join("\n");
        let defines = |target: &&str| {
            let mut rules = makefile.lines().filter_map(|line| line.split_once(':'));
            rules.any(|(name, rest)| name.trim_end() == *target && !rest.starts_with('='))
        };
        let target = ["test", "check"].into_iter().find(defines);
        lines.extend(target.map(|target| format!("make {target}")));
    }
    lines
}

fn javascript(root: &Path, package: &Package) -> Vec<String> {
    let locks = [
        ("pnpm", "pnpm-lock.yaml"),
        ("bun", "bun.lock"),
        ("bun", "bun.lockb"),
        ("yarn", "yarn.lock"),
    ];
    let in_use = |(name, lock): &(&str, &str)| {
        package.package_manager.starts_with(name) || root.join(lock).exists()
    };
    let manager = locks
        .into_iter()
        .find(in_use)
        .map_or("npm", |(name, _)| name);
    let mut lines = Vec::new();
    let mut type_checks = ["typecheck", "type-check"].into_iter();
    if let Some(name) = type_checks.find(|name| package.scripts.contains_key(*name)) {
        lines.push(format!("{manager} run {name}"));
    }
    // `npm init` writes a placeholder, and `bun test` is bun's own runner rather than the script.
    let test = package.scripts.get("test");
    match (
        test.filter(|body| !body.contains("no test specified")),
        manager,
    ) {
        (None, "bun") => lines.push("bun test".to_owned()),
        (None, _) => {}
        (Some(body), "bun") if body == "bun test" => lines.push(body.clone()),
        (Some(_), "bun") => lines.push("bun run test".to_owned()),
        (Some(body), "npm") if body == "vitest" => lines.push("npm test -- --run".to_owned()),
        (Some(body), _) if body == "vitest" => lines.push(format!("{manager} test --run")),
        (Some(_), _) => lines.push(format!("{manager} test")),
    }
    lines
}

fn uses_pytest(root: &Path) -> bool {
    let own_files = [
        "pytest.ini",
        "pytest.toml",
        "conftest.py",
        "tests/conftest.py",
    ];
    let shared_files = [
        "pyproject.toml",
        "setup.cfg",
        "tox.ini",
        "requirements.txt",
        "requirements-dev.txt",
    ];
    let mut tests = fs::read_dir(root.join("tests"))
        .into_iter()
        .flatten()
        .flatten();
    own_files.iter().any(|name| root.join(name).exists())
        || shared_files
            .iter()
            .any(|name| read(root, name).contains("pytest"))
        || tests.any(|test| fast_glob::glob_match("test_*.py", test.file_name().as_encoded_bytes()))
}
