//! Rules for the formatters and linters that a project has configured.

use std::fs;
use std::path::Path;

use crate::shared::fs::read_hint;

const RUFF: &str =
    "{python}ruff format --force-exclude {files} && {python}ruff check --force-exclude {files}";
const PRETTIER: &str = "npx --no-install prettier --write {files}";
const WEB_FILES: &str = "*.{js,jsx,mjs,cjs,ts,tsx,css,scss,vue}";

/// A file at the project's root, text that it must hold, the files that the tool takes, and its command.
/// Formatters come before linters.
#[rustfmt::skip]
const TOOLS: &[(&str, &str, &str, &str)] = &[
    ("pyproject.toml", "[tool.black", "*.py", "{python}black --quiet {files}"),
    ("{ruff,.ruff}.toml", "", "*.py", RUFF),
    ("pyproject.toml", "[tool.ruff", "*.py", RUFF),
    ("biome.{json,jsonc}", "", "*.{js,jsx,mjs,cjs,ts,tsx,json,css}", "npx --no-install biome check --write --no-errors-on-unmatched {files}"),
    ("{.prettierrc*,prettier.config.*}", "", WEB_FILES, PRETTIER),
    ("package.json", "\"prettier\":", WEB_FILES, PRETTIER),
    ("{.eslintrc*,eslint.config.*}", "", "*.{js,jsx,mjs,cjs,ts,tsx}", "npx --no-install eslint {files}"),
    // rustfmt alone does not know the crate's edition.
    ("Cargo.toml", "", "*.rs", "rustfmt --edition {edition} {files}"),
    ("go.mod", "", "*.go", "gofmt -w {files}"),
    (".rubocop.yml", "", "*.rb", "bundle exec rubocop --autocorrect --force-exclusion {files}"),
    (".clang-format", "", "*.{c,cc,cpp,h,hpp}", "clang-format -i {files}"),
    (".formatter.exs", "", "*.{ex,exs}", "mix format {files}"),
    (".shellcheckrc", "", "*.sh", "shellcheck {files}"),
];

/// Each rule's glob and command, for the project at `root`.
pub fn proposed_rules(root: &Path) -> Vec<(&'static str, String)> {
    let listing = fs::read_dir(root).into_iter().flatten().flatten();
    let names: Vec<_> = listing
        .filter_map(|it| it.file_name().into_string().ok())
        .collect();
    let runners = [
        ("uv.lock", "uv run "),
        ("poetry.lock", "poetry run "),
        (".venv/bin", ".venv/bin/"),
    ];
    let python = runners
        .iter()
        .find(|it| root.join(it.0).exists())
        .map_or("", |it| it.1);
    let cargo = read_hint(&root.join("Cargo.toml"));
    let is_named = |year: &&str| {
        cargo
            .lines()
            .any(|it| it.starts_with("edition") && it.contains(year))
    };
    let edition = ["2024", "2018"]
        .into_iter()
        .find(is_named)
        .unwrap_or("2021");
    let mut rules: Vec<(_, String)> = Vec::new();
    for (file, text, glob, run) in TOOLS {
        let configures = |name: &String| {
            fast_glob::glob_match(file, name) && read_hint(&root.join(name)).contains(text)
        };
        let mut run = run
            .replace("{python}", python)
            .replace("{edition}", edition);
        // Where black formats, ruff only lints.
        if let Some(formatter) = run
            .find(" && ")
            .filter(|_| rules.iter().any(|it| it.1.contains("black")))
        {
            run.drain(..formatter + " && ".len());
        }
        if names.iter().any(configures) && rules.iter().all(|it| it.1 != run) {
            rules.push((*glob, run));
        }
    }
    rules
}
