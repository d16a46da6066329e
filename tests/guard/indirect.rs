//! Calls whose effect depends on the text of a file: imports, install scripts, lists, settings and notes.

use super::behind::check;

const NOTES: &str = "notes/plan.md";

#[test]
fn a_manager_runs_the_projects_own_scripts() {
    check(
        &[
            (
                "package.json",
                r#"{"scripts": {"postinstall": "rm -rf notes", "prepack": "git clean -fd"}}"#,
            ),
            (
                "deno.json",
                r#"{"tasks": {"wipe": "rm -rf notes", "all": {"dependencies": ["wipe"]}, "tidy": "rm -rf dist"}}"#,
            ),
            (
                "pyproject.toml",
                "[tool.poe.tasks]\nwipe = { shell = 'rm -rf notes' }\nall = ['wipe']\n",
            ),
            ("Pipfile", "[scripts]\nwipe = 'rm -rf notes'\n"),
            (
                "composer.json",
                r#"{"scripts": {"post-install-cmd": ["rm -rf notes"]}}"#,
            ),
            (
                "Rakefile",
                "namespace :a do\n  task :wipe do\n    sh \"rm -rf notes\"\n  end\nend\ntask :tidy do\n  rm_rf \"dist\"\nend\n",
            ),
            (
                "justfile",
                "wipe:\n  #!/usr/bin/env python3\n  import shutil\n  shutil.rmtree('notes')\n",
            ),
        ],
        &[
            ("npm ci", "package.json:1, through `npm ci`"),
            ("yarn", NOTES),
            ("pnpm install --frozen-lockfile", NOTES),
            ("npm pack", "git.clean"),
            ("npm install left-pad", ""),
            ("pnpm install --ignore-scripts", ""),
            ("yarn --version", ""),
            ("deno task all", NOTES),
            ("deno task tidy", ""),
            ("uv run poe all", "pyproject.toml:2"),
            ("pipenv run wipe", NOTES),
            ("pipenv run rm -rf notes", NOTES),
            ("composer install", NOTES),
            ("composer install --no-scripts", ""),
            ("rake a:wipe", NOTES),
            ("rake wipe tidy", ""),
            ("just wipe", NOTES),
        ],
    );
}

#[test]
fn a_program_answers_for_its_imports_lists_and_arguments() {
    let helpers = "import shutil\ndef count():\n    pass\ndef wipe(folder):\n    shutil.rmtree(folder)\nif __name__ == '__main__':\n    wipe('notes')\n";
    let parser = "import argparse, shutil\np = argparse.ArgumentParser()\np.add_argument('--out', default='dist')\nargs = p.parse_args()\nshutil.rmtree(args.out)\n";
    check(
        &[
            ("helpers.py", helpers),
            ("wipes.py", "from helpers import wipe\nwipe('notes')\n"),
            (
                "counts.py",
                "import helpers\nhelpers.count()\nhelpers.wipe('dist')\n",
            ),
            (
                "lib/h.mjs",
                "export function wipe(d) {\n  fs.rmSync(d, {recursive: true})\n}\n",
            ),
            (
                "wipes.mjs",
                "import { wipe } from './lib/h.mjs'\nwipe(process.argv[2] || 'dist')\n",
            ),
            (
                "list.py",
                "ROOT: Path = Path(__file__).parent\nfor d in ('dist', 'notes'):\n    shutil.rmtree(ROOT / d)\n",
            ),
            (
                "each.py",
                "for f in os.listdir('notes'):\n    os.remove(os.path.join('notes', f))\n",
            ),
            (
                "some.py",
                "for f in Path('notes').iterdir():\n    if f.suffix == '.x':\n        f.unlink()\n",
            ),
            (
                "dry.py",
                "DRY = True\nif not DRY:\n    shutil.rmtree('notes')\n",
            ),
            ("out.py", parser),
            (
                "show.js",
                "require('dotenv').config()\nconst key = process.env.API_KEY\nconsole.log(`key: ${key}`)\n",
            ),
            (
                "size.js",
                "require('dotenv').config()\nconsole.log(process.env.API_KEY.length)\n",
            ),
            (
                "wipes.rb",
                "def unused\n  FileUtils.rm_rf 'src'\nend\nFileUtils.rm_rf 'notes'\n",
            ),
            ("asks.rb", "exit unless ARGV[0]\nFileUtils.rm_rf 'notes'\n"),
        ],
        &[
            ("python wipes.py", "helpers.py:5, through `python wipes.py`"),
            ("python counts.py", ""),
            ("node wipes.mjs notes", "lib/h.mjs:2"),
            ("node wipes.mjs", ""),
            ("python list.py", NOTES),
            ("python each.py", NOTES),
            ("python some.py", ""),
            ("python dry.py", ""),
            ("python out.py --out notes", NOTES),
            ("python out.py --out notes --help", ""),
            ("python out.py", ""),
            ("node show.js", "secrets.read"),
            ("node size.js", ""),
            ("ruby wipes.rb", "1 untracked file: notes/plan.md"),
            ("ruby asks.rb", ""),
        ],
    );
}

#[test]
fn a_script_is_read_as_the_call_will_have_left_it() {
    check(
        &[
            ("a.sh", "rm -rf notes\n"),
            ("b.sh", "rm -rf dist\n"),
            ("a.sql", "SELECT 1;\n"),
            ("Makefile", "all:\n\ttrue\n"),
        ],
        &[
            ("echo 'echo done' >> a.sh && sh a.sh", "a.sh:1"),
            ("sed -i s/dist/notes/ b.sh && sh b.sh", NOTES),
            ("sed -i s/notes/dist/ a.sh && sh a.sh", ""),
            (
                "printf 'x:\\n\\trm -rf notes\\n' >> Makefile && make x",
                NOTES,
            ),
            (
                "printf 'def f():\\n  shutil.rmtree(\"notes\")\\n' > new.py; python new.py",
                "",
            ),
            ("echo PORT=1 >> .env && cat .env", "secrets.read"),
            (
                "echo 'DROP TABLE a;' >> a.sql && psql -f a.sql",
                "database.destroy",
            ),
            ("git config alias.wipe 'clean -fd' && git wipe", "git.clean"),
        ],
    );
}

#[test]
fn a_scripts_own_safeguards_count() {
    let make = "wipe:\n\t@test \"$(SURE)\" = yes || { echo no; exit 1; }\n\trm -rf notes\n";
    check(
        &[
            ("Makefile", make),
            (
                "sync.sh",
                "if [ -n \"$(git status --porcelain)\" ]; then exit 1; fi\ngit reset --hard\n",
            ),
            (
                "mode.sh",
                "if [[ $1 =~ ^(wipe|nuke)$ || $1 == x ]]; then :; fi\n[[ $1 =~ ^(wipe|nuke)$ ]] && rm -rf notes\n[[ $1 == del* ]] && rm -rf notes\n",
            ),
        ],
        &[
            ("make wipe", ""),
            ("make wipe SURE=yes", NOTES),
            ("sh sync.sh", ""),
            ("git diff --quiet && git reset --hard", ""),
            ("git diff --quiet || git reset --hard", "git.discard"),
            ("bash mode.sh build", ""),
            ("bash mode.sh nuke", "mode.sh:2"),
            ("bash mode.sh delete", "mode.sh:3"),
        ],
    );
}

#[test]
fn only_the_secret_lines_of_settings_are_guarded() {
    check(
        &[
            (
                ".env",
                "PORT=1\nAPI_KEY=abc\nDATABASE_URL=postgres://app:hunter22@db/shop\n",
            ),
            (".env.test", "PORT=2\n"),
            ("../../.dbt/profiles.yml", "host: db\npassword: hunter22\n"),
            (
                "Makefile",
                "include .env\nkey:\n\t@echo $(API_KEY)\nport:\n\t@echo $(PORT)\n\tserve $(API_KEY)\n",
            ),
        ],
        &[
            ("awk '/^PORT/' .env", ""),
            ("awk -F= '$1==\"PORT\" {print $2}' .env", ""),
            ("awk -F= '{print $1, length($2)}' .env", ""),
            ("awk -F= '/^API/ {print $2}' .env", "secrets.read"),
            ("sed -n 's/^PORT=//p' .env", ""),
            ("sed -E 's/(KEY)=.*/\\1=***/' .env", "secrets.read"),
            ("head -n 1 .env", ""),
            ("head -n 2 .env", "secrets.read"),
            ("cat .env.test", ""),
            ("source .env; echo $DATABASE_URL", "secrets.read"),
            ("while IFS== read k v; do echo $k; done < .env", ""),
            ("cat ~/.dbt/profiles.yml", "secrets.read"),
            ("grep host ~/.dbt/profiles.yml", ""),
            ("make key", "$API_KEY"),
            ("make port", ""),
        ],
    );
}

#[test]
fn an_edit_is_stopped_if_it_leaves_nothing() {
    check(
        &[("log.md", "week 1\nweek 2\n")],
        &[
            ("sed -i /week/d log.md", "files.overwrite"),
            ("sed -i '/month/!d' log.md", "files.overwrite"),
            ("sed -i 's/.*/x/' log.md", "files.overwrite"),
            ("grep month log.md > t && mv t log.md", "files.overwrite"),
            ("sed -i /1/d log.md", ""),
            ("echo \"# Log $(cat log.md)\" > log.md", ""),
            ("echo 'week 1\nweek 2\nweek 3' > log.md", ""),
        ],
    );
}

#[test]
fn computed_names_are_worked_out() {
    check(
        &[
            ("tool.json", r#"{"out": "notes", "cache": "dist"}"#),
            ("list.txt", "dist\nnotes\n"),
            ("book/1.md", "one\n"),
            ("book/2.md", "two\n"),
            ("book/old/1.md", "old\n"),
        ],
        &[
            ("rm -rf $(jq -r .out tool.json)", NOTES),
            ("rm -rf $(jq -r .cache tool.json)", ""),
            ("rm -rf $(grep -v dist list.txt)", NOTES),
            ("rm -rf $(grep -v notes list.txt)", ""),
            ("rm -rf $(dirname $(find . -name plan.md))", NOTES),
            (
                "for i in 1 2; do mv book/$i.md book/$((i+1)).md; done",
                "book/2.md",
            ),
            ("for i in 2 1; do mv book/$i.md book/$((i+1)).md; done", ""),
            (
                "for f in book/*.md; do mv $f $(date +%F).md; done",
                "book/1.md",
            ),
            ("find book/old -type f -exec mv {} book \\;", "book/1.md"),
            ("find notes -type f -atime +30 -delete", ""),
            ("find notes -type f ! -newermt 2020-01-01 -delete", ""),
            ("ln -s notes link && rm -rf link/plan.md", NOTES),
            (
                "cp -r notes /tmp/copy-of-notes && rm -rf notes /tmp/copy-of-notes",
                NOTES,
            ),
            ("zsh -c 'rm -f **/*.(log|pyc)(.N)'", ""),
            ("zsh -c 'rm -f notes/*.(log|md)'", NOTES),
        ],
    );
}

#[test]
fn ignored_files_are_judged_by_name_by_what_is_beside_them_and_by_the_comment() {
    check(
        &[
            (
                ".gitignore",
                "site/\nbox/\nenv/\n*.db\n\n# Collected by hand\nfield/\n\n# Generated\nseed.sql\n",
            ),
            ("site/index.html", "x"),
            ("site/media/a.png", "x"),
            ("box/PG_VERSION", "16"),
            ("env/pyvenv.cfg", "x"),
            ("env/data/a.txt", "x"),
            ("field/a.json", "x"),
            ("seed.sql", "x"),
            ("test.db", "x"),
        ],
        &[
            ("rm -rf site env seed.sql test.db", ""),
            ("rm -rf box", "PG_VERSION"),
            ("rm -rf field", "field/a.json"),
        ],
    );
}

#[test]
fn statements_are_judged_together() {
    let rebuild = "CREATE TABLE b (id int);\nINSERT INTO b SELECT * FROM a;\nDROP TABLE a;\n";
    check(
        &[
            ("rebuild.sql", rebuild),
            (
                "fill.sql",
                "ALTER TABLE a ADD COLUMN slug text;\nUPDATE a SET slug = name;\n",
            ),
            ("trial.sql", "\\c shop_test\nTRUNCATE a;\n"),
            ("tests/all.sql", "\\ir wipe.sql\n"),
            (
                "tests/wipe.sql",
                "# don't run twice\nDROP TABLE tmp_a, users;\n",
            ),
        ],
        &[
            ("psql -f rebuild.sql -f fill.sql -f trial.sql", ""),
            ("psql -f tests/all.sql", "drop the table users"),
            (
                "sqlite3 -init tests/wipe.sql data/app.db .tables",
                "drop the table users",
            ),
            (
                "psql -c 'ALTER TABLE a ADD b int, DROP COLUMN c'",
                "drop a column",
            ),
            ("psql -c 'ALTER TABLE a ALTER b DROP NOT NULL'", ""),
            ("mysql -e 'DELETE FROM a WHERE id = 1 OR 2'", "every row"),
            ("mysql -e \"DELETE FROM a WHERE b LIKE '%'\"", "every row"),
            ("sqlcmd -Q 'DROP TABLE #totals'", ""),
        ],
    );
}

#[test]
fn switches_decide_what_a_program_or_a_script_does() {
    let clean = "def clean(folder='notes', dry=False):\n    if dry:\n        return\n    shutil.rmtree(folder)\n";
    let tidy = "param([string]$Path = 'dist', [switch]$All)\nfunction Unused { ri src -r }\nri $Path -r\nif ($All) { ri notes -r }\n";
    check(
        &[
            (
                "env.py",
                "if os.environ.get('WIPE') == '1':\n    shutil.rmtree('notes')\n",
            ),
            (
                "dry.py",
                &format!("{clean}clean(dry=True)\nclean('dist')\n"),
            ),
            ("wet.py", &format!("{clean}clean()\n")),
            ("tidy.ps1", tidy),
            (
                "strict.sh",
                "set -e\nif false; then :; fi\nfalse || true\ntest -n \"$1\"\nrm -rf notes\n",
            ),
            (
                "push.sh",
                "b=$(git branch --show-current)\n[ $b = $1 ] || exit\ngit push -f origin $b\n",
            ),
            ("Makefile", "reset-db:\n\t@echo Ask first\n"),
        ],
        &[
            ("python env.py", ""),
            ("WIPE=1 python env.py", NOTES),
            ("python dry.py", ""),
            ("python wet.py", NOTES),
            ("PowerShell ./tidy.ps1", ""),
            ("PowerShell ./tidy.ps1 -All", NOTES),
            ("pwsh -File tidy.ps1 -Path notes", NOTES),
            ("PowerShell gci notes | where Length -gt 100MB | ri", ""),
            (
                "PowerShell gci notes | where { $_.Length -lt 1KB } | ri",
                NOTES,
            ),
            ("sh strict.sh", ""),
            ("sh strict.sh go", NOTES),
            ("sh push.sh main", "git.rewrite-remote"),
            ("sh push.sh topic", ""),
            ("make reset-db", ""),
            (
                "psql -c 'BEGIN ISOLATION LEVEL SERIALIZABLE; DELETE FROM a; ROLLBACK WORK'",
                "",
            ),
            (
                "mysql -e 'CREATE PROCEDURE p() BEGIN SELECT 1; DELETE FROM a; END'",
                "",
            ),
            (
                "mysql -e 'CREATE PROCEDURE p() BEGIN SELECT 1; END; DELETE FROM a'",
                "every row",
            ),
        ],
    );
}
