//! Scripts, tasks and other files that a command runs. The guard reads them, and none is ever run.

use super::world::World;

/// Each case is a command, and a part of the answer; nothing, if it passes.
#[track_caller]
pub fn check(files: &[(&str, &str)], cases: &[(&str, &str)]) {
    let world = World::new();
    for line_end in ["\n", "\r\n"] {
        for (name, text) in files {
            world
                .sandbox
                .write(format!("../shop/{name}"), text.replace('\n', line_end));
        }
        let faults = cases.iter().filter_map(|(call, expected)| {
            let reason = world.judge("dirty", call).reason;
            let is_right = reason.contains(expected) && reason.is_empty() == expected.is_empty();
            (!is_right).then(|| format!("{call}\n  wanted {expected:?}, got {reason:?}"))
        });
        let faults: Vec<_> = faults.collect();
        assert!(faults.is_empty(), "{}", faults.join("\n"));
    }
}

const DEV: &str = r#"#!/usr/bin/env bash
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
. scripts/lib.sh
hard=0
while [ $# -gt 0 ]; do
  case "$1" in
    --hard|-H) hard=1; shift ;;
    -*) exit 2 ;;
    *) break ;;
  esac
done
case "${1:-test}" in
  test) npm test ;;
  clean) wipe "${2:-dist}" ;;
  *) echo "no such command"; exit 1 ;;
esac
if (( hard )); then git reset --hard; fi
"#;

#[test]
fn a_shell_script_answers_for_what_its_arguments_choose() {
    let flags = "while getopts vd:f o; do case $o in d) dir=$OPTARG;; f) force=1;; esac; done\n\
        shift $((OPTIND-1))\n[ -n \"$force\" ] || exit\nrm -rf \"$dir\" \"$1\"\n";
    check(
        &[
            ("scripts/dev.sh", DEV),
            (
                "scripts/lib.sh",
                "wipe() {\n  local dir=$1\n  rm -rf \"$dir\"\n}\n",
            ),
            ("flags.sh", flags),
            (
                "trap.sh",
                "trap 'rm -rf \"$box\"/*' EXIT\nbox=${1:-$(mktemp -d)}\n",
            ),
            (
                "make.sh",
                "echo 1.2 > src/app.ts\ngenerate > src/billing.ts\n[ -f .env ] || cp .env.example .env\n",
            ),
            ("tidy.ps1", "Remove-Item $PSScriptRoot/notes -Recurse\n"),
            ("tidy.bat", "@echo off\nset OUT=dist\ndel /s /q %OUT%\\*\n"),
        ],
        &[
            ("scripts/dev.sh", ""),
            ("bash scripts/dev.sh clean", ""),
            ("scripts/dev.sh --hard other", ""),
            ("cd src && ../scripts/dev.sh clean notes", "notes/plan.md"),
            (
                "scripts/dev.sh clean notes",
                "(scripts/lib.sh:3, through `scripts/dev.sh clean notes`) would delete",
            ),
            (
                "scripts/dev.sh -H test",
                "`git reset --hard` (scripts/dev.sh:18,",
            ),
            ("sed -i 18d scripts/dev.sh; scripts/dev.sh -H", ""),
            ("cat scripts/dev.sh; bash -n scripts/dev.sh -H", ""),
            ("sh flags.sh -d notes", ""),
            ("sh flags.sh -vf -d dist coverage", ""),
            ("sh flags.sh -vf -d dist notes", "notes/plan.md"),
            ("cat flags.sh | sh -s -- -f -dnotes", "flags.sh:4"),
            ("sh trap.sh", ""),
            ("sh trap.sh notes", "trap.sh:1"),
            ("sh make.sh", ""),
            ("PowerShell ./tidy.ps1", "(tidy.ps1, through"),
            ("cmd /c tidy.bat", ""),
        ],
    );
}

#[test]
fn a_script_that_cannot_be_understood_passes_and_hides_nothing_else() {
    let long = format!("{}rm -rf notes\n", "# made by a program\n".repeat(4000));
    let growing = format!("x=ab; {}", "x=$x$x; ".repeat(64));
    check(
        &[
            ("broken.sh", "if then 'fi\n"),
            ("configure", &long),
            ("growing.sh", &growing),
            ("loop.sh", "sh loop.sh; sh loop.sh\n"),
            (
                "package.json",
                r#"{"scripts": {"a": "npm run a; npm run a"}}"#,
            ),
            ("node_modules/.bin/tool", "rm -rf notes\n"),
        ],
        &[
            (
                "sh broken.sh; ./configure; sh growing.sh; sh loop.sh; npm run a",
                "",
            ),
            ("node_modules/.bin/tool; sh missing.sh", ""),
            (". ./broken.sh; rm -rf \"$OUT\"/*", ""),
            (
                "sh growing.sh; sh loop.sh; rm -rf notes",
                "[files.delete] `rm -rf notes` would",
            ),
        ],
    );
}

#[test]
fn tasks_are_followed_to_their_lines() {
    let package = r#"{"scripts": {
        "pretest": "make wipe",
        "test": "jest",
        "build": "rimraf dist && tsc",
        "db:reset": "dropdb shop_test",
        "db:drop": "some-tool"
    }}"#;
    check(
        &[
            (
                "Makefile",
                "DIR = dist\nNOW = $(shell date)\nclean:\n\trm -rf $(DIR) ./$(NOW)*\nwipe:\n\t$(MAKE) clean DIR=notes\n",
            ),
            ("package.json", package),
            (
                "composer.json",
                r#"{"scripts": {"a": ["@b"], "b": "@php artisan db:wipe"}}"#,
            ),
            ("justfile", "wipe dir:\n    rm -rf {{dir}}\n"),
            ("mise.toml", "[tasks.undo]\nrun = 'git checkout .'\n"),
            (
                "Taskfile.yml",
                "version: '3'\ntasks:\n  down:\n    cmds:\n      - terraform destroy\n",
            ),
        ],
        &[
            (
                "make clean; make -n wipe; npm run build; just wipe dist; npm run db:reset",
                "",
            ),
            (
                "make clean DIR=src",
                "(Makefile:4, through `make clean DIR=src`)",
            ),
            ("npm test", "(Makefile:4, through `npm test`)"),
            ("concurrently npm:build 'npm:te*'", "Makefile:4"),
            ("npm run db:drop", "scripts.reset-database"),
            ("composer a", "laravel.reset"),
            ("just wipe notes", "justfile:2"),
            ("mise run undo", "mise.toml:2"),
            ("task down", "Taskfile.yml:5"),
        ],
    );
}

const PYTHON: &str = r#"import argparse, os, shutil
from pathlib import Path
ROOT = Path(__file__).resolve().parent.parent

def wipe(name):
    shutil.rmtree(ROOT / name)

def unused():
    shutil.rmtree("src")

def main():
    args = parser.parse_args()
    if not os.path.exists(".env"):
        shutil.copy(".env.example", ".env")
    if args.dry_run:
        return
    if args.command == "reset":
        wipe("notes")
    else:
        wipe("dist")

if __name__ == "__main__":
    main()
"#;

const NODE: &str = r#"import fs from 'node:fs';
const quotes = /['"]/g;
app.post('/reset', async () => { await db.query('DELETE FROM users'); });
const wipe = async (name: string): Promise<void> => {
  fs.rmSync(path.join(__dirname, '..', name), { recursive: true });
};
(async () => {
  const all = process.argv.includes('--all');
  await wipe('dist');
  if (all) await wipe('notes');
  switch (process.argv[2]) {
    case 'seed': await prisma.user.deleteMany(); break;
    default: await prisma.user.deleteMany({ where: { id: 1 } });
  }
})();
"#;

#[test]
fn a_program_answers_for_the_calls_that_it_reaches() {
    check(
        &[
            ("tools/job.py", PYTHON),
            ("tools/job.ts", NODE),
            (
                "pyproject.toml",
                "[project.scripts]\njob = \"tools.job:main\"\n",
            ),
        ],
        &[
            (
                "python tools/job.py; python tools/job.py reset --dry-run; npx tsx tools/job.ts",
                "",
            ),
            (
                "python tools/job.py reset",
                "`shutil.rmtree(ROOT / name)` (tools/job.py:6,",
            ),
            ("python -m tools.job reset", "tools/job.py:6"),
            ("uv run job reset", "tools/job.py:6"),
            ("bun run tools/job.ts --all", "tools/job.ts:5"),
            ("node tools/job.ts seed", "delete every row of user"),
            ("NODE_ENV=test node tools/job.ts seed", ""),
        ],
    );
}

#[test]
fn statements_aliases_lists_and_state_are_read() {
    let state =
        r#"{"resources": [{"mode": "managed", "type": "aws_db_instance", "name": "shop"}]}"#;
    check(
        &[
            ("down.sql", "-- Undo.\nDROP TABLE users;\n"),
            ("all.sql", "\\i down.sql\n"),
            ("unused.txt", "src/legacy.ts\nsrc/billing.ts\n"),
            ("infra/terraform.tfstate", state),
            ("live/terraform.tfstate", state),
            (
                "live/main.tf",
                "resource \"aws_db_instance\" \"shop\" {\n}\n",
            ),
            (
                "../../.gitconfig",
                "[alias]\nco = checkout\nwipe = !git co .\nst = status\nloop = loop\n",
            ),
        ],
        &[
            (
                "psql -f down.sql",
                "`psql -f down.sql` (down.sql:2) would drop the table users",
            ),
            ("psql -f all.sql", "down.sql:2"),
            ("mysql shop < down.sql", "down.sql:2"),
            ("sqlite3 data/app.db '.read down.sql'", "down.sql:2"),
            (
                "psql shop_test -f down.sql; grep -v DROP down.sql | psql",
                "",
            ),
            ("xargs rm < unused.txt", "src/billing.ts"),
            ("terraform -chdir=infra apply", "aws_db_instance.shop"),
            ("terraform -chdir=live apply", ""),
            ("git st; git co -b new; git loop; git unheard-of", ""),
            (
                "git wipe",
                "`git checkout .` (git's alias.co, through `git wipe`)",
            ),
        ],
    );
}

#[test]
fn text_is_rewritten_but_not_wiped_and_keys_stay_out_of_it() {
    let lines = |line: &str| {
        (1..9)
            .map(|n| line.replace('#', &n.to_string()))
            .collect::<Vec<_>>()
    };
    let write = |line: &str| format!("cat > notes/long.md <<E\n{}\nE", lines(line).join("\n"));
    let key = ["ghp", "_", &"aB3x".repeat(9)].concat();
    check(
        &[
            ("notes/long.md", &lines("Visit v# wants refunds").join("\n")),
            (
                ".env",
                "PORT=3000\n# The shop's.\nAPI_KEY=k7Qm2xPz9LwR\nDB=postgres://a:b@db/shop\n",
            ),
            ("runs/best.pt", "weights"),
            (".git/info/exclude", "runs/\n"),
        ],
        &[
            (&write("To be written"), "files.overwrite"),
            (&write("- Visit v#: wants refunds."), ""),
            ("grep PORT .env; cat .env | grep -v KEY | grep -v ^DB", ""),
            ("grep -A2 PORT .env", "secrets.read"),
            ("grep ^DB .env", "secrets.read"),
            ("cat .env | grep -v '^#'", "secrets.read"),
            (
                "echo 'key = \"k7Qm2xPz9LwR\"' >> src/app.ts",
                "the value of API_KEY",
            ),
            (
                &format!("echo {key} >> README.md"),
                "a key that begins with ghp_",
            ),
            (
                &format!("echo {key} >> .env; echo {key} >> tests/app.test.ts"),
                "",
            ),
            ("rm -rf runs", "runs/best.pt"),
        ],
    );
}

#[test]
fn commits_and_changes_in_other_work_trees_count() {
    let world = World::new();
    world.sandbox.sh(
        "git worktree add -q --detach ../loose && git -C ../loose commit -q --allow-empty -m Loose
        git worktree add -q ../side && echo x > ../side/new.txt && git worktree add -q ../idle",
    );
    world
        .judge("clean", "git worktree remove ../loose")
        .assert_blocks("Loose");
    world
        .judge("clean", "git worktree remove ../idle")
        .assert_silent();
    let leave = |name: &str| {
        let mut agent = world.agent("clean");
        agent.cwd.set_file_name(name);
        agent.proposes(
            "ExitWorktree",
            &serde_json::json!({"action": "remove", "discard_changes": true}),
        )
    };
    leave("side").assert_blocks("new.txt");
    leave("idle").assert_silent();
    world.sandbox.sh("git clone -q . part && printf '[submodule \"part\"]\\npath = part\\n' > .gitmodules && echo x >> part/README.md");
    world
        .judge("clean", "git submodule update --force")
        .assert_blocks("part/README.md");
    world
        .judge("clean", "git submodule update --init")
        .assert_silent();
    world.sandbox.write("café.txt", "mine\n");
    world
        .judge("clean", "git ls-files -oz '*.txt' | xargs -0 rm")
        .assert_blocks("café.txt");
}
