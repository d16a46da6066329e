//! The rules of `docs/architecture.md` on what may know of what, held against the source.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use regex_lite::Regex;

/// Each Rust file under `folder` by its path from the workspace, less its comments and unit tests.
fn sources(folder: &str) -> Vec<(String, String)> {
    let top = Path::new(env!("CARGO_MANIFEST_DIR"));
    let files = walkdir::WalkDir::new(top.join(folder))
        .into_iter()
        .map(Result::unwrap);
    let source = |file: walkdir::DirEntry| {
        let name = file
            .path()
            .strip_prefix(top)
            .ok()?
            .to_str()?
            .replace('\\', "/");
        name.strip_suffix(".rs")
            .filter(|it| !it.ends_with("tests"))?;
        let text = fs::read_to_string(file.path()).unwrap();
        let code = text.split("#[cfg(test)]\nmod tests {").next()?.lines();
        let code: Vec<_> = code
            .filter(|line| !line.trim_start().starts_with("//"))
            .collect();
        Some((name, code.join("\n")))
    };
    let all: Vec<_> = files.filter_map(source).collect();
    assert!(!all.is_empty(), "{folder} has no source");
    all
}

/// Which of the modules directly in `folder` import which. `module` is the folder's own path in its crate.
fn imports(folder: &str, module: &str) -> BTreeMap<String, BTreeSet<String>> {
    let mut graph: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    let leading_word = Regex::new(r"(?:^|[{,]\s*)(\w+)").unwrap();
    for (path, code) in sources(folder) {
        let inside = &path[folder.len() + 1..];
        let own = inside.split(['/', '.']).next().unwrap().replace('-', "_");
        let depth = inside.matches('/').count() + usize::from(!inside.ends_with("mod.rs"));
        let prefixes = format!(
            r"(?:\b{module}::|[^:]{})(\w+|\{{[^}}]*)",
            "super::".repeat(depth.max(1))
        );
        let targets = graph.entry(own.clone()).or_default();
        for found in Regex::new(&prefixes).unwrap().captures_iter(&code) {
            targets.extend(
                leading_word
                    .captures_iter(&found[1])
                    .map(|it| it[1].to_owned()),
            );
        }
        targets.remove(&own);
    }
    graph
}

#[test]
fn no_pack_imports_another_and_the_shared_code_imports_none() {
    let graph = imports("packs", "crate");
    assert!(graph["verify_gate"].contains("shared"));
    for (from, targets) in graph.iter().filter(|(from, _)| *from != "lib") {
        let packs: Vec<_> = targets
            .iter()
            .filter(|it| *it != "shared" && graph.contains_key(*it))
            .collect();
        assert!(packs.is_empty(), "{from} imports {packs:?}");
    }
}

#[test]
fn no_circle_of_imports_crosses_folders() {
    for (folder, module) in [
        ("cli", "crate"),
        ("packs/shared", "crate::shared"),
        ("packs/command-guard", "crate::command_guard"),
    ] {
        let mut graph = imports(folder, module);
        let is_leaf = |graph: &BTreeMap<_, BTreeSet<String>>, name: &String| {
            graph[name].iter().all(|target| !graph.contains_key(target))
        };
        while let Some(leaf) = graph.keys().find(|name| is_leaf(&graph, name)).cloned() {
            graph.remove(&leaf);
        }
        assert!(
            graph.is_empty(),
            "in {folder}, these lead into a circle: {graph:#?}"
        );
    }
}

#[test]
fn each_job_is_done_in_one_place() {
    let jobs = [
        (
            r"Command::new\(",
            "packs/shared/process/",
            "start a program with `process::command`",
        ),
        (
            r#"command\("git"\)"#,
            "packs/shared/git/",
            "run git with `git::Git`",
        ),
        (
            r#"join\("\.git"\)\.exists"#,
            "packs/shared/git/",
            "find a checkout with `git::Checkout`",
        ),
        (
            r"fs::read_to_string\(",
            "packs/shared/fs/",
            "read a file with `fs::read_text`",
        ),
        (
            r#"CLAUDE_[A-Z]|ANTHROPIC_|"\.claude"|"settings\.json""#,
            "packs/shared/agent/",
            "ask the `Agent`",
        ),
        (
            r#""(Pre|Post)ToolUse|"UserPromptSubmit"|hookSpecificOutput"#,
            "packs/shared/agent/",
            "use `vocabulary`",
        ),
    ];
    let mut faults = Vec::new();
    for (path, code) in [sources("cli"), sources("packs")].concat() {
        for (pattern, home, instead) in jobs {
            if !path.starts_with(home) && Regex::new(pattern).unwrap().is_match(&code) {
                faults.push(format!("{path}: {instead}"));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}
