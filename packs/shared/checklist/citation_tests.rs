use super::citation::citations;
use super::programs::{Installed, looks_like_command};

#[test]
fn evidence_claims_success_unless_it_reports_failure() {
    let success = "`make test` ;; `make test` gives 6 pass, 0 fail ;; `make test`: no errors ;;
        `make test` exited 0 ;; `make test` failed before, and now passes ;; `make test` → `ok` ;;
        `make test` passes, and bad input is rejected ;; `make test`: failures: 0 ;;
        `make test` covers the error paths ;; `make test` returns 401 ;; `make fail` is fine ;;
        `make test` → `6 passed; 0 failed` ;; fixed the error, `make test` ;;
        `make test` ran without any errors ;; `make test` passes while `make old` fails ;;
        `make test`: none failed ;; `make test`, nothing failed ;; `make test`: 0 tests failed ;;
        `make test` passes 3 error tests ;; `make test` passes, and a bad flag exits 2 ;;
        error path covered by `make test` ;; the failing test is fixed: `make test` ;;
        `tsc` prints nothing ;; `diff a b` shows no differences ;; `grep -q x a` finds it ;;
        `grep -q x a` passes with no errors";
    let failure = "`make test` fails as expected ;; `make test`: 5 passed, 1 failed ;;
        `make test` exits with status 2 ;; `make test` does not pass ;; `make test` → `exit 1` ;;
        `make test` and `make lint` both fail ;; `grep -r x src` finds no matches ;;
        fails before the fix: `make test` ;; `make test` is rejected ;; `make test` exits non-zero ;;
        `make test` reproduces the bug ;; `make test` panics ;; `make test` → rc=101 ;;
        `grep -r x src` is empty ;; `git grep -c x` gives 0 ;; `ls old.py`: No such file ;;
        no stubs remain: `rg stub` ;; `cat log | grep x` prints nothing";
    for (texts, expected) in [(success, true), (failure, false)] {
        let texts = texts.split(";;").map(str::trim);
        let misread = texts.filter(|text| citations(text)[0].claims_success != expected);
        assert_eq!(misread.collect::<Vec<_>>(), [""; 0]);
    }
}

#[test]
fn names_and_output_are_not_commands() {
    let commands = "cargo test ;; pytest ;; ./check.sh ;; ./gradlew test ;; CI=1 npm test ;;
        cd api && make ;; acme-cli sync --dry-run ;; timeout 60 make ;; scripts/check.sh all ;;
        bin/rails test";
    let others = "src/main.rs ;; ./src/main.rs ;; parse_args ;; parse(a, b) ;; Cargo.toml ;; git ;;
        retries = 3 ;; 6 passed ;; test result: ok ;; file not found ;; go 1.22 ;; GET /health ;;
        --verbose ;; DEBUG=1 ;; fn main ;; ./out/ ;; make: done ;; let x ;; true ;;
        npm ERR! code ;; cargo test: 6 passed ;; diff is empty";
    for (texts, expected) in [(commands, true), (others, false)] {
        let texts = texts.split(";;").map(str::trim);
        let misread =
            texts.filter(|text| looks_like_command(text, &Installed::default()) != expected);
        assert_eq!(misread.collect::<Vec<_>>(), [""; 0]);
    }
}

#[test]
fn a_program_that_is_only_spoken_of_is_not_cited() {
    for text in ["added `pytest` to CI", "`./check.sh` now has a shebang"] {
        assert_eq!(citations(text), [], "{text}");
    }
    assert_eq!(citations("the added `./check.sh` passes").len(), 1);
}

#[test]
#[cfg(unix)]
fn an_installed_program_is_known_after_many_unknown_ones() {
    let installed = Installed::default();
    assert!(!(0..200).any(|it| looks_like_command(&format!("absent{it} run"), &installed)));
    assert!(looks_like_command("ls dist", &installed));
}
