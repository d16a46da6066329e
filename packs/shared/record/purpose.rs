//! What a command is for: which checks it runs for sure, which it may run, and how much of them.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use super::{Step, steps};
use crate::shared::agent::Exit;
use crate::shared::log_summary::Check;
use crate::shared::recipes::Recipes;
use crate::shared::shell::Invocation;
use crate::shared::text::is_among;

use Check::{Build, Lint, Tests, Types};

/// How many task runners deep a command is followed.
const MAX_DEPTH: usize = 4;

const PYTHON: &str = "py pyi";
const SCRIPT: &str = "cjs cts js jsx mjs mts svelte ts tsx vue";

/// Programs, their subcommands, what they run for sure, what else they may show, and the files that
/// they read. The first row that fits holds. Any other program may run anything.
type Tool = (
    &'static str,
    &'static str,
    &'static [Check],
    &'static [Check],
    &'static str,
);
#[rustfmt::skip]
const TOOLS: &[Tool] = &[
    ("pytest py.test unittest", "", &[Tests], &[Build], PYTHON),
    ("mypy pyright basedpyright", "", &[Types], &[Build, Lint], PYTHON),
    ("ruff", "format", &[], &[Lint], PYTHON),
    ("ruff flake8 pylint", "", &[Lint], &[], PYTHON),
    ("jest mocha", "", &[Tests], &[Build, Types], SCRIPT),
    ("vitest", "", &[Tests], &[], SCRIPT),
    ("tsc vue-tsc", "", &[Types], &[Build], SCRIPT),
    ("eslint oxlint biome", "", &[Lint], &[], SCRIPT),
    ("rspec", "", &[Tests], &[], "rb"),
    ("rubocop standardrb", "", &[Lint], &[], "rb"),
    ("phpunit pest", "", &[Tests], &[], "php"),
    ("cargo", "test nextest t", &[Tests], &[Build, Types], "rs"),
    ("cargo", "clippy", &[Lint], &[Build, Types], "rs"),
    ("cargo", "build check b c", &[Build], &[Types], "rs"),
    ("cargo", "bench doc install run", &[], &[Build, Types], "rs"),
    ("cargo", "fmt", &[], &[Lint], "rs"),
    ("go", "test", &[Tests], &[Build, Types], "go"),
    ("go", "vet", &[Lint], &[Build, Types], "go"),
    ("go", "build", &[Build], &[Types], "go"),
    ("go", "install run", &[], &[Build, Types], "go"),
    ("golangci-lint staticcheck", "", &[Lint], &[Build, Types], "go"),
    ("dotnet", "test", &[Tests], &[Build, Lint, Types], ""),
    ("dotnet", "build", &[Build], &[Lint, Types], ""),
    ("mvn mvnw gradle gradlew mix swift", "assemble classes compile compilejava compilekotlin", &[Build], &[Lint, Types], ""),
    ("c++ cc clang clang++ compileall esbuild g++ gcc javac kotlinc py_compile rollup rustc webpack", "", &[], &[Build, Lint, Types], ""),
    ("astro next nuxt vite", "build", &[Build], &[Lint, Types], SCRIPT),
    ("vite", "", &[], &[Build], SCRIPT),
    ("swift", "build", &[Build], &[Types], "swift"),
    ("dart flutter", "analyze", &[Lint], &[Build, Types], "dart"),
    ("phpstan psalm", "", &[Types], &[Lint], "php"),
    ("shellcheck hadolint markdownlint yamllint", "", &[], &[Lint], ""),
    ("docker podman", "images inspect login network ps pull stop volume", &[], &[], ""),
    ("gh", "auth issue label release repo", &[], &[], ""),
    ("composer dotnet mix", "add deps.get require restore", &[], &[], ""),
    ("black isort prettier gofmt goimports rustfmt clang-format", "", &[], &[Lint], ""),
    ("cargo go", "add fmt get mod tree update version", &[], &[], ""),
    ("npm pnpm yarn bun pip pip3 uv poetry bundle gem apt apt-get brew", "add ci i install list ls show sync", &[], &[], ""),
    ("[ awk basename cat chmod cmp cp curl cut diff du file find git grep head jq kill ln ls lsof mv nl perl ps rg \
      rm rmdir sed sort stat tail tar tee test touch tr tree uniq unzip wc wget which", "", &[], &[], ""),
    (". cd date echo env export fd mkdir mysql patch pgrep pkill printf psql pushd pwd sleep source sqlite3 true unset", "", &[], &[], ""),
];
/// These run the script that they are given, which is a check only if it says so.
const INTERPRETERS: &str = "node php python ruby ts-node tsx";
/// When these run tests they run no linter, as a build tool may.
const TEST_RUNNERS: &str =
    "artisan ctest dart deno flutter manage.py mix node php playwright python rails ruby swift";
/// The words of a task's or a script's name that say what it runs.
const NAMES: [(Check, &str); 4] = [
    (
        Tests,
        "test tests spec specs pytest unittest rspec jest vitest ctest gotestsum",
    ),
    (Build, "build compile assemble"),
    (
        Lint,
        "lint checkstyle clippy credo detekt eslint flake8 ktlint phpcs pylint ruff rubocop stylelint swiftlint",
    ),
    (Types, "typecheck types dialyzer mypy phpstan pyright tsc"),
];
const CHECKING: &str = "assert check checks ci e2e nox precommit qa smoke tox validate verify";
const FORMATTING: &str = "autocorrect black fix fmt format gofmt goimports isort prettier rustfmt";
/// What is named for one of these, and for no check, runs no tests.
const CHORES: &str =
    "codegen compile console create fmt format generate makemigrations migrate seed serve";
const RUNS_NOTHING: &str = "--co --collect-only --dry-run --help --list --listtests --version";
const SKIPS_TESTS: &str = "--no-run -dmaven.test.skip=true -dskiptests -dskiptests=true";
const SELECTS: &str = "--bin --deselect --doc --example --exclude --exclude-group --failed --filter --grep --group \
    --ignore --last-failed --lf --lib --only --only-failures --package --skip --tag --test --testnamepattern \
    --testpathignorepatterns --testpathpattern --tests --testsuite -dtest -k -p -pl -run -skip -t";
/// After these, each word is a task of its own.
const TASK_RUNNERS: &str = "gradle gradlew just make mise mvn mvnw nx rake task turbo";
const ALL_TESTS: &str = "./... //... ./ spec/ src/ test/ tests/ ./tests";

#[derive(Debug, Default, Clone)]
pub(crate) struct Purpose {
    pub sure: BTreeSet<Check>,
    pub maybe: BTreeSet<Check>,
    /// It is a check of some kind, if only by its name.
    pub is_check: bool,
    /// The one kind of check that its own name or program says it is.
    pub named: Option<Check>,
    /// It runs a script or makes a request, which its writer may call a test.
    pub is_trial: bool,
    /// It picks out some of the tests.
    pub is_partial: bool,
    /// What it writes is layout.
    pub formats: bool,
    /// The extensions of the source files that it reads; empty if that is not known.
    pub extensions: &'static str,
}

impl Purpose {
    pub(crate) fn unknown() -> Self {
        Self {
            maybe: Check::ALL.into(),
            ..Self::default()
        }
    }

    pub(crate) fn may_run(&self, check: Check) -> bool {
        self.sure.contains(&check) || self.maybe.contains(&check)
    }

    /// That of a command which ran in `dir`. `is_checking` if its whole line sounds like a check.
    pub(crate) fn of(invocation: &Invocation, dir: &Path, is_checking: bool) -> Self {
        Self::at_depth(invocation, dir, is_checking, 0)
    }

    fn at_depth(invocation: &Invocation, dir: &Path, is_checking: bool, depth: usize) -> Self {
        let (program, arguments) = (invocation.program(), invocation.arguments());
        let has = |list| arguments.iter().any(|it| is_among(it, list));
        let is_for_services =
            program.starts_with("docker") && (has("down") || (has("up") && has("-d")));
        if has(RUNS_NOTHING) || is_for_services {
            return Self::default();
        }
        let spelled = invocation.0.join(" ");
        let mut purpose = match known(invocation) {
            Some(purpose) => purpose,
            None if is_among(program, INTERPRETERS)
                && arguments.first().is_some_and(|it| it == "--check") =>
            {
                Self {
                    maybe: [Build, Lint].into(),
                    ..Self::default()
                }
            }
            // A script may follow in a here-document.
            None if is_among(program, INTERPRETERS) && !is_checking => Self::default(),
            None if is_among(program, INTERPRETERS) && has("-c -e -") => Self::unknown(),
            None => Self::by_name(&spelled).with_recipe(invocation, dir, depth),
        };
        let excludes_tests = arguments.windows(2).any(|pair| pair == ["-x", "test"]);
        if has(SKIPS_TESTS) || (excludes_tests && program.contains("gradle")) {
            purpose.sure.remove(&Tests);
            purpose.maybe.remove(&Tests);
        }
        if purpose.named == Some(Tests) && is_among(program, TEST_RUNNERS) {
            purpose.maybe.remove(&Lint);
        }
        purpose.is_trial = is_among(program, INTERPRETERS) || program == "curl";
        purpose.is_partial |= picks_tests(invocation);
        purpose.formats |=
            words(&spelled).any(|it| is_among(it, FORMATTING)) && !purpose.maybe.is_empty();
        purpose
    }

    fn by_name(spelled: &str) -> Self {
        let is_named = |names: &str| words(spelled).any(|it| is_among(it, names));
        let named = NAMES.iter().filter(|(_, names)| is_named(names));
        let sure: BTreeSet<Check> = named.map(|(check, _)| *check).collect();
        let named = sure.first().copied().filter(|_| sure.len() == 1);
        // A build may run the tests, but what is called a linter or a type check does not.
        let is_static = (matches!(named, Some(Lint | Types)) || is_named(CHORES))
            && !is_named(CHECKING)
            && !is_named("all install package")
            && !sure.contains(&Tests);
        Self {
            named,
            sure,
            maybe: Check::ALL
                .into_iter()
                .filter(|it| !is_static || *it != Tests)
                .collect(),
            is_check: sounds_like_check(spelled)
                || spelled.starts_with("gh run")
                || spelled == "rake",
            ..Self::default()
        }
    }

    /// Adds what a task runner's file says that the command runs.
    fn with_recipe(mut self, invocation: &Invocation, dir: &Path, depth: usize) -> Self {
        let recipe = (depth < MAX_DEPTH).then(|| Recipes::on_disk().resolve(dir, &invocation.0));
        let Some(recipe) = recipe.flatten().filter(|it| !it.lines.is_empty()) else {
            return self;
        };
        self.maybe = if recipe.incomplete {
            Check::ALL.into()
        } else {
            BTreeSet::new()
        };
        let mut languages = BTreeSet::new();
        for line in &recipe.lines {
            for Step { invocation, .. } in checking_steps(&line.text) {
                let inner = Self::at_depth(&invocation, &line.dir, true, depth + 1);
                languages.extend(
                    (!inner.sure.is_empty() || !inner.maybe.is_empty()).then_some(inner.extensions),
                );
                self.is_check |= inner.is_check;
                self.formats |= inner.formats;
                self.maybe.extend(inner.maybe);
                self.sure.extend(inner.sure);
            }
        }
        if languages.len() == 1 && !recipe.incomplete {
            self.extensions = languages.pop_first().unwrap_or_default();
        }
        self
    }
}

/// Purposes by what each depends on, since most commands are run again and again.
#[derive(Default)]
pub(crate) struct Purposes(HashMap<(Invocation, PathBuf, bool), Purpose>);

impl Purposes {
    pub(crate) fn of(
        &mut self,
        invocation: &Invocation,
        dir: &Path,
        is_checking: bool,
    ) -> &Purpose {
        let key = (invocation.clone(), dir.to_owned(), is_checking);
        let find = || Purpose::of(invocation, dir, is_checking);
        self.0.entry(key).or_insert_with(find)
    }
}

/// The commands of a line that are there for their own sake.
pub(crate) fn checking_steps(line: &str) -> impl Iterator<Item = Step> + use<> {
    let steps = steps(line, Exit::Unknown, &|_| true);
    steps.into_iter().filter(|step| step.matters)
}

/// The purpose of a program that is in `TOOLS`.
pub(super) fn known(invocation: &Invocation) -> Option<Purpose> {
    let mut plain = invocation
        .arguments()
        .iter()
        .filter(|it| !it.starts_with(['-', '+']));
    // A build tool takes several goals at once.
    let has_goals = is_among(invocation.program(), "gradle gradlew mvn mvnw");
    let goals = plain.clone().filter(|it| *it != "clean").count();
    if has_goals && goals > 1 {
        return None;
    }
    let subcommand = plain
        .find(|it| !has_goals || *it != "clean")
        .map_or("", String::as_str);
    let fits = |(programs, subcommands, ..): &&Tool| {
        is_among(invocation.program(), programs)
            && (subcommands.is_empty() || is_among(subcommand, subcommands))
    };
    let &(_, _, sure, maybe, extensions) = TOOLS.iter().find(fits)?;
    Some(Purpose {
        sure: sure.iter().copied().collect(),
        maybe: maybe.iter().copied().collect(),
        named: sure.first().copied(),
        is_check: !sure.is_empty(),
        extensions,
        ..Purpose::default()
    })
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    // Of `compileKotlin`, the first part says what it does.
    let words = text.split(|c: char| !c.is_ascii_alphanumeric());
    words.map(|word| {
        word.split(char::is_uppercase)
            .next()
            .filter(|it| !it.is_empty())
            .unwrap_or(word)
    })
}

pub(crate) fn sounds_like_check(text: &str) -> bool {
    text.starts_with("pre-commit run")
        || words(text).any(|word| {
            is_among(word, CHECKING) || NAMES.iter().any(|(_, names)| is_among(word, names))
        })
}

/// Whether its arguments name a file, a folder or a pattern of tests. An option's value is none.
fn picks_tests(invocation: &Invocation) -> bool {
    let takes_names = !invocation.0.iter().any(|it| is_among(it, TASK_RUNNERS));
    invocation.0.windows(2).any(|pair| {
        let (before, word) = (&pair[0], &pair[1]);
        let is_path = word.contains(['/', '.'])
            && word != "."
            && !is_among(word, ALL_TESTS)
            && Path::new(word).extension().is_none_or(|it| it != "sln")
            && word != "manage.py";
        let is_name = takes_names && before == "test" && !word.contains(['/', '.']);
        let is_operand = !word.starts_with('-') && !before.starts_with('-') && !word.contains('=');
        is_among(word.split('=').next().unwrap_or_default(), SELECTS)
            || (is_operand && (is_path || is_name))
    })
}
