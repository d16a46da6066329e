use std::fs;

use super::propose;

/// The proposal for a project of these files, one command a line. CRLF and a BOM must not change it.
#[track_caller]
fn proposal(files: &[(&str, &str)]) -> String {
    let of = |spell: fn(&str) -> String| {
        let root = tempfile::tempdir().unwrap();
        for (name, text) in files {
            let path = root.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, spell(text)).unwrap();
        }
        let mut lines = Vec::new();
        for part in propose(root.path()) {
            lines.extend(part.commands.iter().map(|it| part.line(&it.command)));
            lines.extend((!part.paths.is_empty()).then(|| format!("for {}", part.paths.join(" "))));
        }
        lines.join("\n")
    };
    let plain = of(str::to_owned);
    assert_eq!(
        plain,
        of(|text| format!("\u{feff}{}", text.replace('\n', "\r\n")))
    );
    plain
}

const CI: &str = ".github/workflows/ci.yml";

fn workflow(steps: &[&str]) -> String {
    let steps = steps.iter().map(|step| format!("      - run: {step}\n"));
    String::from("on: [pull_request]\njobs:\n  test:\n    steps:\n")
        + &steps.collect::<Vec<_>>().concat()
}

#[test]
fn ci_gives_its_everyday_tests_and_lints() {
    let ci = "
on: { pull_request: }
env: { FLAGS: --all-features }
jobs:
  msrv:
    steps: [{ run: cargo test --lib }]
  test:
    strategy: { matrix: { rust: [stable, beta], include: [{ rust: beta, extra: --ignored }] } }
    steps:
      - run: |
          sudo apt-get install libfoo
          cargo +${{ matrix.rust }} test ${{ env.FLAGS }} ${{ matrix.extra }} | tee log
      - run: cargo fmt --check && cargo clippy -- -D warnings
      - run: mypy ${{ steps.changed.outputs.files }}
      - run: shellcheck x.sh
        continue-on-error: true
      - uses: golangci/golangci-lint-action@v8
";
    assert_eq!(
        proposal(&[(CI, ci), ("Makefile", "test:\n\tcargo test")]),
        "cargo fmt --check\ncargo clippy -- -D warnings\ngolangci-lint run\ncargo test --all-features"
    );
}

#[test]
fn nothing_that_installs_publishes_deploys_or_rewrites_is_proposed() {
    let scripts =
        r#"{"scripts": {"test": "jest", "posttest": "npm publish", "lint": "eslint --fix ."}}"#;
    for step in [
        "npm test",
        "npm run lint",
        "make test",
        "sh ci/test.sh",
        "./gradlew check publishToSonatype",
        "mvn verify deploy",
        "sudo pytest",
        "docker compose run app pytest",
        "cargo fmt",
        "cd .. && pytest",
        "pytest $TESTS",
        "pytest || true",
    ] {
        let files = [
            (CI, &*workflow(&[step])),
            ("package.json", scripts),
            ("Makefile", "test: deps\n\tpytest\ndeps:\n\tpip install ."),
            ("ci/test.sh", "pytest\ngit push"),
        ];
        assert_eq!(proposal(&files), "", "{step}");
    }
    assert_eq!(
        proposal(&[(CI, &workflow(&["mvn -B install"]))]),
        "mvn -B verify"
    );
    let on_tags = workflow(&["pytest"]).replace("[pull_request]", "{ push: { tags: [v1] } }");
    assert_eq!(proposal(&[(CI, &on_tags)]), "");
}

#[test]
fn sources_are_taken_in_order() {
    let ci = workflow(&["go test -race ./..."]);
    let files = [
        (CI, &*ci),
        (
            ".gitlab-ci.yml",
            "unit:\n  script: [go mod download, go test -short ./...]",
        ),
        (
            "AGENTS.md",
            "Never run `go test ./...`.\n`make test-gone`\n```sh\n$ make quick # tests\n```",
        ),
        ("justfile", "test:\n  go test"),
        ("Makefile", "test quick:\n\tgo test"),
        ("go.mod", ""),
    ];
    let expected = [
        "go test -race ./...",
        "go test -short ./...",
        "make quick",
        "just test",
        "make test",
        "go test ./...",
    ];
    for (at, expected) in expected.into_iter().enumerate() {
        assert_eq!(proposal(&files[at..]), expected);
    }
}

#[test]
fn a_task_is_known_by_its_name_where_its_tool_is_not() {
    let scripts = r#"{"scripts": {"test": "x", "test-ci": "x --all", "test:e2e": "x"}}"#;
    let ci = workflow(&["npm run test:e2e", "npm run test-ci"]);
    assert_eq!(
        proposal(&[(CI, &ci), ("package.json", scripts)]),
        "npm run test-ci"
    );
}

#[test]
fn a_part_of_the_suite_is_proposed_only_if_nothing_else_is_found() {
    let ci = workflow(&["go test ./store/..."]);
    assert_eq!(proposal(&[(CI, &ci), ("go.mod", "")]), "go test ./...");
    assert_eq!(proposal(&[(CI, &ci)]), "go test ./store/...");
    let ci = workflow(&["pytest tests/core", "pytest tests/"]);
    assert_eq!(proposal(&[(CI, &ci)]), "pytest tests/");
}

#[test]
fn a_matrix_takes_values_from_the_include_that_fits_its_first_run() {
    let matrix = "    strategy: { matrix: { os: [a, b], include: [{ os: b, tags: slow }, { os: a, tags: full }] } }\n";
    let ci = workflow(&["go test -tags ${{ matrix.tags }}"]) + matrix;
    assert_eq!(proposal(&[(CI, &ci)]), "go test -tags full");
}

#[test]
fn each_language_has_a_default() {
    for (file, expected) in [
        (".rspec", "bundle exec rspec"),
        ("Rakefile", "bundle exec rake test"),
        ("pom.xml", "mvn -B verify"),
        ("gradlew", "./gradlew check"),
        ("App.sln", "dotnet test"),
        ("MODULE.bazel", "bazel test //..."),
        ("tests/test_a.py", "pytest"),
        ("README.md", ""),
    ] {
        assert_eq!(proposal(&[(file, "")]), expected);
    }
    assert_eq!(
        proposal(&[("conftest.py", ""), ("uv.lock", "")]),
        "uv run pytest"
    );
    let placeholder = r#"{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}"#;
    assert_eq!(proposal(&[("package.json", placeholder)]), "");
}

#[test]
fn a_workspace_gets_a_check_for_each_package_that_watches_what_it_depends_on() {
    let files = [
        ("package.json", r#"{"workspaces": ["packages/*"]}"#),
        ("packages/core/package.json", r#"{"name": "@x/core"}"#),
        (
            "packages/web/package.json",
            r#"{"scripts": {"test": "vitest"}, "dependencies": {"@x/core": "*"}}"#,
        ),
        ("api/go.mod", ""),
        ("examples/go.mod", ""),
    ];
    assert_eq!(
        proposal(&files),
        "cd api && go test ./...\nfor api package.json\n\
         cd packages/web && npm test -- --run\nfor packages/web packages/core package.json"
    );
}
