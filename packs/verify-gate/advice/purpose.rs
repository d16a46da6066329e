//! What a command is for, judged by the tools that it reaches through tasks and scripts.

use std::collections::BTreeSet;
use std::path::Path;

use crate::shared::fs::read_hint;
use crate::shared::recipes::Recipes;
use crate::shared::shell::{self, Invocation, Part, Word};
use crate::verify_gate::check_lints;

/// How many scripts deep a command is followed.
const MAX_DEPTH: usize = 2;

/// Test runners, by language. Each is a program, then words that must follow it somewhere.
#[rustfmt::skip]
const TESTS: &[(&str, &str)] = &[
    ("rust", "cargo test, cargo nextest run, cargo llvm-cov, cargo tarpaulin"),
    ("go", "go test, gotestsum, richgo test, ginkgo"),
    ("python", "pytest, py.test, unittest, coverage run, manage.py test, hatch test, trial"),
    ("javascript", "jest, vitest, mocha, ava, tap, borp, uvu, jasmine, node --test, bun test, deno test, \
        ng test, react-scripts test"),
    ("ruby", "rspec, rake test, rake spec, rails test"),
    ("jvm", "mvn test, mvn verify, mvn package, gradle test, gradle check, gradle build, sbt test"),
    (".net", "dotnet test"),
    ("php", "phpunit, pest, artisan test"),
    ("elixir", "mix test, mix coveralls"),
    ("bazel", "bazel test, bazelisk test"),
    ("other", "swift test, dart test, flutter test, zig test, cabal test, stack test, bats, ctest --test-dir"),
];
const LINTERS: &str = "cargo clippy, go vet, golangci-lint run, staticcheck, ruff check, flake8, pylint, mypy, \
    pyright, basedpyright, ty check, eslint, oxlint, biome check, biome lint, biome ci, xo, standard, stylelint, \
    tsc --noEmit, vue-tsc, svelte-check, deno lint, deno check, rubocop, standardrb, srb tc, phpstan, psalm, phpcs, \
    mix credo, shellcheck, swiftlint, ktlint, dart analyze, flutter analyze, pre-commit run, prek run";
/// These rewrite files unless they are told only to look.
const FORMATTERS: &str = "cargo fmt, ruff format, black, isort, prettier, biome format, mix format, dotnet format, \
    deno fmt, dprint, oxfmt, go fmt, php-cs-fixer";
const ONLY_LOOKS: &str = "--check --check-only --check-formatted --diff --dry-run --verify-no-changes \
    --list-different -c -l check";
const REWRITES: &str =
    "--fix --write --apply --autocorrect --auto-correct --update --updateSnapshot";
/// What installs, publishes, deploys or reaches beyond the project.
const UNFIT_PROGRAMS: &str = "ansible-playbook apt apt-get aws az brew curl docker docker-compose flyctl gcloud gh \
    goreleaser helm kubectl podman rsync scp ssh terraform twine vercel wget";
const UNFIT_COMMANDS: &str = "npm ci, npm i, pnpm i, pnpm add, yarn add, bun add, bun ci, uv sync, go get, \
    git push, git commit, git reset, git checkout, git clean, git stash, git tag, \
    playwright test, cypress run";
const UNFIT_VERBS: &str = "install publish deploy release upload push";
/// Words in the name of something that is too slow, or needs too much, to run at every stop.
const SPECIAL: &str = "bench benchmark benchmarks browser cypress deploy docker docs documentation e2e example \
    examples external fix fuzz fuzzing install integration miri perf playwright publish release shard smoke update \
    upload valgrind watch website";

#[derive(Debug, Default, Clone)]
pub(super) struct Purpose {
    /// The languages whose tests it runs. `ANY_LANGUAGE` stands for tests known only by their name.
    pub tests: BTreeSet<&'static str>,
    /// The linters, type checkers and format checks that it runs.
    pub lints: BTreeSet<String>,
    /// It installs, publishes, deploys or rewrites something, or its name marks it as special.
    pub is_unfit: bool,
}

pub(super) const ANY_LANGUAGE: &str = "any";

pub(super) fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|it| it == word)
}

/// Whether a name such as `test:e2e` has one of the listed words in it.
pub(super) fn mentions(name: &str, list: &str) -> bool {
    let name = name.to_lowercase();
    let mut words = name.split(|c: char| !c.is_alphanumeric());
    words.any(|word| is_among(word, list))
}

pub(super) fn is_special(name: &str) -> bool {
    mentions(name, SPECIAL)
}

/// The entry of a list of tools that these words run.
fn tool_in<'l>(list: &'l str, words: &[&str]) -> Option<&'l str> {
    list.split(", ").find(|tool| {
        let mut wanted = tool.split(' ');
        wanted.next() == words.first().copied() && wanted.all(|it| words[1..].contains(&it))
    })
}

/// A command's words from the tool's own name on.
fn from_tool(words: &[String]) -> Vec<&str> {
    let launchers = "c8 composer cross-env dotenv exec nyc php pnpm python uvx x xvfb-run yarn";
    let mut words: Vec<&str> = words.iter().map(String::as_str).collect();
    while let [first, rest @ ..] = &words[..]
        && is_among(first, launchers)
        && let Some(next) = rest
            .iter()
            .position(|it| !it.starts_with('-') && !it.contains('='))
        && !is_among(rest[next], "add i")
    {
        words.drain(..=next);
    }
    if let Some(program) = words.first_mut() {
        *program = match program.rsplit('/').next().unwrap_or_default() {
            "mvnw" => "mvn",
            "gradlew" => "gradle",
            name => name,
        };
    }
    words
}

impl Purpose {
    pub fn of(recipes: &Recipes, dir: &Path, command: &str) -> Self {
        let mut purpose = Self::default();
        purpose.add_script(recipes, dir, command, 0);
        for words in check_lints::commands(command) {
            purpose.add_names(recipes, dir, &Invocation::new(words).0);
        }
        purpose
    }

    fn add_script(&mut self, recipes: &Recipes, dir: &Path, script: &str, depth: usize) {
        let reached = recipes.follow(dir, script).lines;
        // A rule that runs only when its file is stale is the project's own way to keep itself ready.
        let reached = reached
            .iter()
            .filter(|line| !line.maybe || !line.text.contains("install"));
        for (dir, text) in reached
            .map(|it| (&*it.dir, &*it.text))
            .chain([(dir, script)])
        {
            let script = shell::parse(text).unwrap_or_default();
            for simple in script.simple_commands() {
                let words = simple.words.iter().map(written_part);
                let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
                self.is_unfit |= words.first().is_some_and(|it| it == "sudo");
                let Invocation(words) = Invocation::new(words);
                self.add_tool(&from_tool(&words));
                if let Some(inner) = shell_script(dir, &words).filter(|_| depth < MAX_DEPTH) {
                    self.add_script(recipes, dir, &inner, depth + 1);
                }
            }
        }
    }

    fn add_tool(&mut self, words: &[&str]) {
        let Some((program, arguments)) = words.split_first() else {
            return;
        };
        if is_among(program, "echo printf test [ command type which") {
            return;
        }
        let has = |list| arguments.iter().any(|it| is_among(it, list));
        let is_plain = |word: &&&str| {
            word.chars()
                .all(|c| c.is_alphanumeric() || ":_".contains(c))
        };
        let mut verbs = arguments.iter().filter(is_plain).chain([program]);
        let formatter = tool_in(FORMATTERS, words);
        self.is_unfit |= is_among(program, UNFIT_PROGRAMS)
            || tool_in(UNFIT_COMMANDS, &words[..words.len().min(2)]).is_some()
            || verbs.any(|verb| is_unfit_verb(verb))
            || has(REWRITES)
            || (formatter.is_some() && !has(ONLY_LOOKS))
            || (program.starts_with("go") && has("-w"));
        let runs_no_test =
            has("--no-run -DskipTests -Dmaven.test.skip -x -c -bench --collect-only")
                && !is_among(program, "pytest phpunit vitest jest");
        let runners = TESTS
            .iter()
            .filter(|(_, tools)| !runs_no_test && tool_in(tools, words).is_some());
        self.tests.extend(runners.map(|(language, _)| *language));
        self.lints
            .extend(tool_in(LINTERS, words).or(formatter).map(str::to_owned));
    }

    /// Goes by the name of the task or script, which says what its tools may not.
    fn add_names(&mut self, recipes: &Recipes, dir: &Path, words: &[String]) {
        let Some((program, arguments)) = words.split_first() else {
            return;
        };
        let plain = arguments.iter().map(String::as_str);
        let plain = plain.filter(|it| !it.starts_with('-') && !it.contains('=') && *it != "run");
        // `Invocation` leaves out the `run` that npm needs.
        let run = match program.as_str() {
            "npm" => recipes.resolve(dir, &[&["npm".into(), "run".into()], arguments].concat()),
            _ => recipes.resolve(dir, words),
        };
        let (names, language): (Vec<&str>, _) = match (program.as_str(), &run) {
            (_, Some(run))
                if run
                    .lines
                    .iter()
                    .any(|it| it.text.contains("no test specified")) =>
            {
                return;
            }
            (_, Some(run)) if run.lines.is_empty() && !run.incomplete => return,
            ("npm" | "pnpm" | "yarn" | "bun" | "turbo", Some(run)) if !run.lines.is_empty() => {
                (plain.collect(), "javascript")
            }
            ("make" | "just" | "task" | "mise", Some(_)) => (plain.collect(), ANY_LANGUAGE),
            ("tox" | "nox" | "hatch" | "pdm" | "poe", _) => (plain.collect(), "python"),
            ("rake", _) => (plain.collect(), "ruby"),
            ("composer", _) => (plain.collect(), "php"),
            ("gradlew" | "gradle", _) => (plain.collect(), "jvm"),
            _ if shell_script(dir, words).is_some() => {
                (program.rsplit('/').take(1).collect(), ANY_LANGUAGE)
            }
            _ => return,
        };
        let name = names.join(" ");
        self.is_unfit |= is_special(&name);
        let is_lint = mentions(
            &name,
            "lint linting clippy vet typecheck types type typing mypy tsc style",
        ) || (mentions(&name, "check") && mentions(&name, "fmt format"));
        let is_default =
            is_among(program, "tox nox rake") && (name.is_empty() || name.starts_with("py"));
        let is_bare_check = name == "check" && self.lints.is_empty() && program == "make";
        let is_test =
            mentions(&name, "test tests spec unit unittest") || is_default || is_bare_check;
        if is_lint && self.lints.is_empty() && self.tests.is_empty() {
            self.lints.insert(name);
        } else if is_test && !is_lint && self.tests.is_empty() {
            self.tests.insert(language);
        }
    }
}

/// `publish`, `deploy:prod` and `publishToMavenLocal`, but not `published`.
fn is_unfit_verb(word: &str) -> bool {
    let mut rests = UNFIT_VERBS
        .split(' ')
        .filter_map(|verb| word.strip_prefix(verb));
    rests.any(|rest| !rest.starts_with(char::is_lowercase))
}

/// The text of the project's shell script that these words run.
fn shell_script(dir: &Path, words: &[String]) -> Option<String> {
    let program = words.first()?;
    // The wrappers of Maven and Gradle download the tool, and stand for it.
    if program.starts_with('/') || is_among(program, "mvnw gradlew") {
        return None;
    }
    let text = read_hint(&dir.join(program));
    let first = text.lines().next()?;
    let is_shell = first.starts_with("#!") && mentions(first, "sh bash zsh");
    (is_shell || Path::new(program).extension().is_some_and(|it| it == "sh")).then_some(text)
}

/// A word less its variables, since `${PREFIX}pytest` is pytest wherever it is kept.
fn written_part(word: &Word) -> String {
    let texts = word.parts.iter().filter_map(|part| match part {
        Part::Text { text, .. } => Some(text.as_str()),
        _ => None,
    });
    texts.collect()
}
