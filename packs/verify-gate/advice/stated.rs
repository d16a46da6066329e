//! The commands that a project gives outside CI: in its notes for agents, in its task files, and by
//! the language that it is written in.

use std::fs;
use std::path::Path;

use super::candidate::Candidate;
use super::purpose::mentions;
use crate::shared::fs::{read_hint, slashed};
use crate::shared::recipes::{Recipes, Runner};
use crate::shared::state::OWN_FOLDER;

const MAX_NOTE_LINES: usize = 2000;
/// The names of a task that runs the tests, the likeliest first.
const TEST_TASKS: [&str; 6] = ["test", "tests", "test:unit", "test-unit", "check", "ci"];
const TYPE_TASKS: [&str; 3] = ["typecheck", "type-check", "check-types"];

/// The commands in code spans and code blocks of `AGENTS.md` and `CLAUDE.md`.
pub(super) fn in_notes(root: &Path) -> Vec<Candidate> {
    let mut found = Vec::new();
    for file in ["AGENTS.md", "CLAUDE.md", &format!("{OWN_FOLDER}/CLAUDE.md")] {
        let (text, mut in_block) = (read_hint(&root.join(file)), false);
        for (number, line) in (1..=MAX_NOTE_LINES).zip(text.lines().map(str::trim)) {
            if line.starts_with("```") {
                in_block = !in_block;
                continue;
            }
            let spans = line.split('`').skip(1).step_by(2);
            let scripts = if in_block {
                vec![line.trim_start_matches("$ ")]
            } else {
                spans.collect()
            };
            let is_example = mentions(line, "avoid don never not one single specific");
            let place = Candidate {
                source: format!("{file}:{number}"),
                // A tool's bare name is more often spoken of than meant as a command.
                doubt: usize::from(scripts.iter().any(|it| !it.contains(' '))),
                ..Candidate::default()
            };
            let scripts = scripts
                .iter()
                .filter(|it| !is_example && !it.contains(['<', '[']));
            found.extend(scripts.flat_map(|script| place.each_in(script)));
        }
    }
    found
}

/// The tasks in `dir` that are named for testing or for checking types.
pub(super) fn in_task_files(recipes: &Recipes, root: &Path, dir: &Path) -> Vec<Candidate> {
    let targets = recipes.targets(&root.join(dir));
    let named = |name| targets.iter().filter(move |target| target.name == name);
    let wanted = TEST_TASKS.into_iter().chain(TYPE_TASKS).flat_map(named);
    let candidates = wanted.map(|target| {
        let mut command = recipes.command(target);
        let lines = recipes.follow(&root.join(dir), &command).lines;
        if target.runner == Runner::Package && lines.iter().any(|it| it.text == "vitest") {
            command += if command.starts_with("npm") {
                " -- --run"
            } else {
                " --run"
            };
        }
        let file = slashed(target.file.strip_prefix(root).unwrap_or(&target.file));
        Candidate {
            command,
            dir: dir.to_owned(),
            source: format!("{file}:{}", target.line),
            ..Candidate::default()
        }
    });
    candidates.collect()
}

/// A file in a folder, text that it must hold, and the command that tests such a project.
/// For each language, the first that fits is taken.
#[rustfmt::skip]
const DEFAULTS: &[(&str, &str, &str)] = &[
    ("Cargo.toml", "[workspace]", "cargo test --workspace"),
    ("Cargo.toml", "", "cargo test"),
    ("go.mod", "", "go test ./..."),
    ("{pytest.ini,pytest.toml,conftest.py}", "", "pytest"),
    ("{pyproject.toml,setup.cfg,tox.ini,requirements*.txt}", "pytest", "pytest"),
    ("manage.py", "", "python manage.py test"),
    ("tests/{conftest,test_*}.py", "", "pytest"),
    ("package.json", "@types/bun", "bun test"),
    ("deno.{json,jsonc}", "", "deno test"),
    ("{.rspec,spec/spec_helper.rb}", "", "bundle exec rspec"),
    ("bin/rails", "", "bin/rails test"),
    ("Rakefile", "", "bundle exec rake test"),
    ("mvnw", "", "./mvnw -B verify"),
    ("pom.xml", "", "mvn -B verify"),
    ("gradlew", "", "./gradlew check"),
    ("build.{gradle,gradle.kts}", "", "gradle check"),
    ("build.sbt", "", "sbt test"),
    ("*.{sln,slnx,csproj,fsproj}", "", "dotnet test"),
    ("composer.json", "phpunit", "vendor/bin/phpunit"),
    ("mix.exs", "", "mix test"),
    ("Package.swift", "", "swift test"),
    ("pubspec.yaml", "flutter:", "flutter test"),
    ("pubspec.yaml", "", "dart test"),
    ("build.zig", "", "zig build test"),
];
/// These build any language, so they are proposed only where nothing above fits.
#[rustfmt::skip]
const LAST_RESORTS: &[(&str, &str, &str)] = &[
    ("{MODULE.bazel,WORKSPACE,WORKSPACE.bazel}", "", "bazel test //..."),
    ("CMakeLists.txt", "", "cmake -B build && cmake --build build && ctest --test-dir build --output-on-failure"),
];

/// The usual way to test each language that `dir` is written in.
pub(super) fn by_language(root: &Path, dir: &Path) -> Vec<Candidate> {
    let here = root.join(dir);
    let names_in = |folder: &str| {
        let listing = fs::read_dir(here.join(folder))
            .into_iter()
            .flatten()
            .flatten();
        let names = listing.map(|it| slashed(&Path::new(folder).join(it.file_name())));
        names.collect::<Vec<_>>()
    };
    let mut names = ["", "bin", "spec", "tests"].map(names_in).concat();
    names.sort();
    let fitting = |(pattern, text, command): &(&str, &str, &str)| {
        let holds = |name: &str| text.is_empty() || read_hint(&here.join(name)).contains(text);
        let file = names
            .iter()
            .find(|it| fast_glob::glob_match(pattern, it) && holds(it))?;
        Some(Candidate {
            command: (*command).to_owned(),
            dir: dir.to_owned(),
            source: slashed(&dir.join(file)),
            ..Candidate::default()
        })
    };
    let mut found: Vec<_> = DEFAULTS.iter().filter_map(fitting).collect();
    if found.is_empty() {
        found.extend(LAST_RESORTS.iter().find_map(fitting));
    }
    found
}
