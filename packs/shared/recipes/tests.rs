use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn project(files: &[(&str, &str)]) -> Recipes {
    let add = |all: Recipes, (name, text): &(&str, &str)| all.with_text(Path::new(name), text);
    files.iter().fold(Recipes::default(), add)
}

fn resolve(recipes: &Recipes, command: &str) -> Option<Run> {
    recipes.resolve(Path::new(""), &shlex::split(command).unwrap())
}

/// Each line as `-?folder> text`, then `...` if the run is incomplete.
fn brief(run: &Run) -> String {
    let line = |line: &Line| {
        let dir = crate::shared::fs::slashed(&line.dir);
        let marks = [
            (line.ignores_failure, "-"),
            (line.maybe, "?"),
            (true, &dir),
            (!dir.is_empty(), "> "),
        ];
        let marks: String = marks.iter().filter(|it| it.0).map(|it| it.1).collect();
        marks + &line.text.replace(UNKNOWN, "UNKNOWN")
    };
    let lines = run
        .lines
        .iter()
        .map(line)
        .chain(run.incomplete.then(|| "...".to_owned()));
    lines.collect::<Vec<_>>().join(" | ")
}

/// The same must come of the files with a BOM and CRLF.
#[track_caller]
fn check(files: &[(&str, &str)], cases: &[(&str, &str)]) {
    let windows = files.iter().fold(Recipes::default(), |all, (name, text)| {
        all.with_text(
            Path::new(name),
            &format!("\u{feff}{}", text.replace('\n', "\r\n")),
        )
    });
    for (command, expected) in cases {
        let run = resolve(&project(files), command);
        assert_eq!(
            run.as_ref().map_or("none".into(), brief),
            *expected,
            "{command}"
        );
        assert_eq!(run, resolve(&windows, command), "{command}");
    }
}

const MAKEFILE: &str = "\
include vars.mk
-include missing.mk
OUT ?= dist# where it goes
OBJECTS := $(patsubst %.c,%.o,a.c \\
    b.c)
REV := $(shell git rev-parse HEAD)
define twice
@echo $(1)
-echo $(1)
endef
.PHONY: all clean
all: first second ; echo $@ $<
first second: common
\t@echo $@
common:
\tcd web && \\
\t  ls $$HOME
clean:
\t-$(RM) -r $(OUT) $(OBJECTS:.o=.d) ./$(TYPO)* $(REV)
\t$(MAKE) -C web clean
ifeq ($(MODE),loud)
\t$(call twice,hi)
else ifeq ($(REV),1)
\techo one
endif
test-%:
\tpytest $* $(FLAGS)
test-a: FLAGS += -x
loop: loop
\techo $(SELF)
vars.mk:
\techo never
";

#[test]
fn make() {
    let files = [
        ("Makefile", MAKEFILE),
        ("vars.mk", "FLAGS = -q\nSELF = $(SELF)"),
        ("web/Makefile", ".ONESHELL:\nclean:\n\tcd out\n\trm *"),
    ];
    check(
        &files,
        &[
            (
                "make -j 4",
                "cd web && \\\n  ls $HOME | echo first | echo second | echo all first",
            ),
            (
                "make clean",
                "-rm -f -r dist a.d b.d ./* UNKNOWN | make -C web clean | ?echo one",
            ),
            (
                "make clean OUT=x MODE=loud",
                "-rm -f -r x a.d b.d ./* UNKNOWN | make 'OUT=x' 'MODE=loud' -C web clean | echo hi | -echo hi",
            ),
            ("make -C web", "web> cd out\nrm *"),
            ("make test-a test-b", "pytest a -q -x | pytest b -q"),
            ("make loop", "echo UNKNOWN | ..."),
            ("make vars.mk", ""),
            ("make absent", "..."),
            ("make -kn clean", "none"),
        ],
    );
    let line = &resolve(&project(&files), "make clean").unwrap().lines[1];
    assert_eq!(
        (line.file.to_str(), line.line, &*line.target),
        (Some("Makefile"), 20, "clean")
    );
}

#[test]
fn a_name_is_unknown_when_a_missing_include_may_define_it() {
    check(
        &[("Makefile", "include config.mk\nclean:\n\trm -r $(OUT)/*")],
        &[("make", "rm -r UNKNOWN/* | ...")],
    );
}

const JUSTFILE: &str = r#"
set shell := ["bash", "-c"]
import 'more.just'
mod web
alias w := wipe
out := "build" / 'out'
rev := `git rev-parse HEAD`

# A comment: with a colon.
all: (wipe "a") && last
    @echo {{ out }} {{rev}} {{{{x}}

wipe dir flags='-r' *rest:
    -rm {{flags}} {{dir}} \
      {{rest}}

[working-directory: 'docs']
script:
    #!/usr/bin/env bash
    cd x

    ls

python:
    #!/usr/bin/env python3
    print(1)
"#;

#[test]
fn just() {
    let files = [
        ("justfile", JUSTFILE),
        ("more.just", "last:\n  echo last"),
        ("web/mod.just", "test:\n  jest"),
    ];
    check(
        &files,
        &[
            (
                "just",
                "-rm -r a \\\n   | echo build/out UNKNOWN {{x}} | echo last",
            ),
            ("just w notes -f b c", "-rm -f notes \\\n  b c"),
            (
                "just script last",
                "docs> #!/usr/bin/env bash\ncd x\nls | echo last",
            ),
            ("just web test", "web> jest"),
            ("just web::test last", "web> jest | echo last"),
            (
                "just python",
                "python3 - <<'END_OF_RECIPE'\n#!/usr/bin/env python3\nprint(1)\nEND_OF_RECIPE | ...",
            ),
            ("just wipe", "..."),
            ("just --list", "none"),
        ],
    );
    assert_eq!(
        resolve(&project(&files), "just w a").unwrap().lines[0].line,
        14
    );
}

const MISE: &str = r#"
[vars]
out = "dist"
[tasks]
fmt = "gofmt -w ."
[tasks."test:ci"]
depends = ["fmt"]
alias = "t"
dir = "api"
run = ["rm -r {{vars.out}}", "go test"]
[tasks.all]
depends = ["test:*", "all"]
"#;

#[test]
fn mise() {
    let files = [("mise.toml", MISE), ("mise-tasks/db/seed", "")];
    check(
        &files,
        &[
            (
                "mise run t -- -v",
                "gofmt -w . | api> rm -r dist | api> go test -v",
            ),
            ("mise all", "gofmt -w . | api> rm -r dist | api> go test"),
            ("mise run db:seed x", "mise-tasks/db/seed x"),
            ("mise run absent", "..."),
            ("mise install", "none"),
        ],
    );
    assert_eq!(
        resolve(&project(&files), "mise run fmt").unwrap().lines[0].line,
        5
    );
}

const TASKFILE: &str = "
includes:
  web: { taskfile: web, dir: web }
vars:
  OUT: dist
  REV: { sh: git rev-parse HEAD }
tasks:
  default: echo {{.CLI_ARGS}}
  clean:
    deps: [default]
    cmds:
      - rm -r {{.OUT}} {{.REV}}
      - cmd: 'false'
        ignore_error: true
      - task: web:test
        vars: { KIND: unit }
";

#[test]
fn task() {
    let web = "tasks:\n  test:\n    - jest {{.KIND | default \"all\"}}";
    let files = [("Taskfile.yml", TASKFILE), ("web/Taskfile.yml", web)];
    check(
        &files,
        &[
            ("task -- a b", "echo a b"),
            (
                "task clean OUT=x",
                "echo | rm -r x UNKNOWN | -false | web> jest unit",
            ),
            ("task web:test", "web> jest all"),
            ("task absent", "..."),
            ("task --list", "none"),
        ],
    );
    assert_eq!(
        resolve(&project(&files), "task clean").unwrap().lines[1].line,
        12
    );
}

const PACKAGE: &str = r#"{"workspaces": ["packages/*"], "scripts": {
  "pretest": "tsc",
  "test": "jest",
  "ci": "run-s lint:* && cd packages/api && timeout 60 npm test",
  "lint:js": "eslint .",
  "lint:css": "stylelint .",
  "install": "make"
}}"#;
const API: &str = r#"{"name": "@x/api", "scripts": {"test": "vitest run"}}"#;

#[test]
fn package_scripts() {
    let files = [
        ("package.json", PACKAGE),
        ("packages/api/package.json", API),
    ];
    check(
        &files,
        &[
            ("npm t --silent -- -t 'a b'", "tsc | jest -t 'a b'"),
            ("npm test --ignore-scripts", "jest"),
            ("yarn lint:js --fix", "eslint . --fix"),
            ("pnpm -C packages/api run test", "packages/api> vitest run"),
            ("pnpm --filter api test", "packages/api> vitest run"),
            ("npm test -w packages/api", "packages/api> vitest run"),
            ("yarn workspace @x/api test", "packages/api> vitest run"),
            ("pnpm -r test", "packages/api> vitest run"),
            ("npm run absent", "..."),
            ("pnpm prisma migrate", "none"),
            ("pnpm install", "make"),
            ("pnpm install left-pad", "none"),
            ("bun test", "none"),
            ("ls", "none"),
        ],
    );
    let run = project(&files).follow(Path::new(""), "CI=1 npm run ci | tail");
    let lines: Vec<_> = run
        .lines
        .iter()
        .skip(1)
        .map(|it| (&*it.text, it.line))
        .collect();
    assert_eq!(
        lines,
        [("eslint .", 5), ("stylelint .", 6), ("vitest run", 1)]
    );
}

#[test]
fn targets_come_with_their_commands() {
    let recipes = project(&[
        ("Makefile", ".PHONY: b\nb a: c\n%.o: %.c"),
        ("justfile", "lint:\n  ruff"),
        ("mise.toml", "tasks.fmt = 'x'"),
        ("Taskfile.yml", "tasks: {up: x}"),
        ("package.json", API),
        ("yarn.lock", ""),
    ]);
    let targets = recipes.targets(Path::new(""));
    let commands: Vec<_> = targets.iter().map(|it| recipes.command(it)).collect();
    assert_eq!(
        commands,
        [
            "just lint",
            "mise run fmt",
            "task up",
            "make a",
            "make b",
            "yarn test"
        ]
    );
}

#[test]
fn files_that_grow_without_end_are_cut_short() {
    let doubling = |line: fn(usize) -> String| (0..40).map(line).collect::<String>();
    let make =
        doubling(|n| format!("V{n} = $(V{0})$(V{0})\n", n + 1)) + "V40 = x\na:\n\techo $(V0)";
    let just = doubling(|n| format!("v{n} := v{0} + v{0}\n", n + 1)) + "a:\n echo {{v0}}";
    for (name, text, command) in [
        ("Makefile", &*make, "make"),
        ("Makefile", "include Makefile Makefile\na:", "make"),
        (
            "Makefile",
            &format!("a:\n{}", "\techo\n".repeat(3000)),
            "make",
        ),
        ("Makefile", &"#".repeat(2 << 20), "make"),
        ("justfile", &just, "just"),
        ("justfile", "a x='': (a x + 'a') (a x + 'b')", "just"),
        ("Taskfile.yml", &"- ".repeat(5000), "task"),
    ] {
        assert!(
            resolve(&project(&[(name, text)]), command)
                .unwrap()
                .incomplete,
            "{text:.40}"
        );
    }
    let circle = project(&[("package.json", r#"{"scripts": {"a": "npm run a"}}"#)]);
    assert_eq!(
        brief(&circle.follow(Path::new(""), "npm run a")),
        "npm run a"
    );
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_damaged_file_gets_an_answer_that_points_into_it(
        which in 0..5_usize,
        edits in prop::collection::vec((0..600_usize, 0..6_usize, r#"[ \n\t:=$(){}\[\]'"`\\#%,@é]{0,3}"#), 1..5),
    ) {
        let (name, text, command) = [
            ("Makefile", MAKEFILE, "make all clean test-a"),
            ("justfile", JUSTFILE, "just all script"),
            ("mise.toml", MISE, "mise run all"),
            ("Taskfile.yml", TASKFILE, "task clean"),
            ("package.json", PACKAGE, "npm run ci"),
        ][which];
        let mut chars: Vec<char> = text.chars().collect();
        for (at, length, new) in edits {
            let at = at % chars.len();
            chars.splice(at..chars.len().min(at + length), new.chars());
        }
        let text = String::from_iter(chars);
        let recipes = project(&[(name, &text)]);
        let lines = recipes.follow(Path::new(""), command).lines.into_iter().map(|it| it.line);
        for line in lines.chain(recipes.targets(Path::new("")).iter().map(|it| it.line)) {
            prop_assert!((1..=text.lines().count() + 1).contains(&line));
        }
    }

    #[test]
    fn each_target_runs_once_and_after_what_it_needs(
        needs in prop::collection::vec(prop::collection::vec(0..8_usize, 0..4), 8),
    ) {
        let needs_of = |n: usize| needs[n].iter().filter(move |it| **it > n).map(|it| format!("t{it}"));
        let rule = |n| format!("t{n}: {}\n\tt{n}\n", needs_of(n).collect::<Vec<_>>().join(" "));
        let text: String = (0..8).map(rule).collect();
        for (name, command) in [("Makefile", "make"), ("justfile", "just")] {
            let run = resolve(&project(&[(name, &text)]), command).unwrap();
            let order: Vec<_> = run.lines.into_iter().map(|line| line.text).collect();
            prop_assert_eq!(order.last().map(String::as_str), Some("t0"));
            for (at, name) in order.iter().enumerate() {
                prop_assert!(!order[..at].contains(name));
                prop_assert!(needs_of(name[1..].parse().unwrap()).all(|it| order[..at].contains(&it)));
            }
        }
    }
}
