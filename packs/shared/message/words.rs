//! The vocabulary of claims. Each list is in lower case, parted by blanks.

use crate::shared::log_summary::Check;
use crate::shared::text::is_among;

/// What each kind of check is called.
const CHECKS: [(Check, &str); 4] = [
    (
        Check::Tests,
        "test tests spec specs suite suites example examples pytest jest vitest rspec mocha phpunit \
         unittest minitest junit ctest playwright",
    ),
    (Check::Build, "build builds compilation compile compiler"),
    (
        Check::Lint,
        "lint lints linter linters linting clippy eslint ruff rubocop golangci-lint flake8 pylint biome \
         shellcheck vet",
    ),
    (
        Check::Types,
        "type types typecheck typechecks type-check type-checks typechecking type-checking typechecker \
         typescript tsc mypy pyright",
    ),
];

pub(super) fn check_called(word: &str) -> Option<Check> {
    let named = CHECKS.iter().find(|(_, names)| is_among(word, names));
    named.map(|(check, _)| *check)
}

/// After these, a hedge no longer holds.
pub(super) const FULL_BREAKS: &str = "; but however although though";

pub(super) const SUCCESS: &str = "pass passes passed passing green succeed succeeds succeeded success \
    successful successfully clean cleanly happy ok ✓";
/// What may follow a word of success. After anything else it has another sense: "pass the token".
pub(super) const AFTER_SUCCESS: &str = "✓ across after again against along as at both cleanly consistently \
    everywhere fine for here in inside locally now on reliably successfully throughout too unchanged under \
    with without";
/// What may stand between a check and its success.
pub(super) const LINKS: &str = "again all also are back been both came come comes cases check checker checking checks \
    completed completes continue continues currently did do finished finishes fully has have is now ran remain remains \
    result results run runs stay stays status step still targets to was were";
/// What may stand before a check's name without narrowing it.
pub(super) const PLAIN: &str = "✓ a also my of our the project i ran re-ran reran run that confirmed verified \
    now then final quality go cargo npm pnpm yarn dotnet maven gradle";
/// Kinds of test that are as a rule run together.
pub(super) const CATEGORIES: &str = "automated e2e existing feature integration regression unit";
pub(super) const WHOLE: &str = "all complete entire every everything full whole";
pub(super) const PRONOUNS: &str = "all both everything it they which";
/// What can be said to build or to compile.
pub(super) const BUILDERS: &str = "also and app binary code codebase crate everything it library module now \
    package project site solution still workspace";

pub(super) const NOTHING: &str = "0 no zero without";
pub(super) const FAULTS: &str = "error errors failure failures failed failing issues offenses offences problems \
    violations warnings";
pub(super) const NEGATIONS: &str = "cannot neither never no none nor not nothing unable";
pub(super) const FAILURE: &str =
    "✗ breaks broke broken crashes fail failed failing fails failure failures panic panics red";
/// With a negation, these say that a check was left out.
pub(super) const TRYING: &str = "check checked confirm execute executed ran re-ran re-run rerun run start tested \
    verified verify";
pub(super) const UNTRIED: &str = "uncompiled unrun untested unverified";
/// These own up to failures that the writer thinks are not to be counted.
pub(super) const EXCUSES: &str = "apart aside besides except excluding pre-existing preexisting";
/// A failure in the same sentence as one of these is over, or was wanted.
pub(super) const OVER: &str = "before caused causing earlier first initially instead longer originally \
    previously was were without";
pub(super) const MENDED: &str = "addressed corrected fixed fixes repaired resolved";
pub(super) const STILL: &str = "remain remaining remains still yet";
pub(super) const TROUBLE: &str = "blocked cannot stuck unable unfinished unresolved";

/// These make a guess, a plan or hearsay of the rest of the sentence.
pub(super) const HEDGES: &str = "according appear appears assume assuming believe can claim claimed claims confirm \
    could ensure ensures expect expected get getting goal hope hopefully if keep likely make makes making may \
    mentioned might must need needs once please presumably probably provided report reported require required \
    requires said say says seem seems shall should states sure think told unless until verify want whether \
    will would you your";
/// These do so as far as the next comma, or for the rest of the sentence if they open a clause.
pub(super) const CONDITIONS: &str = "before even only since when whenever where while why";
/// These put a whole sentence at another time or place, or in other hands.
pub(super) const ELSEWHERE: &str = "actions already baseline ci earlier formerly github gitlab initially jenkins last \
    manual manually originally pipeline previous previously upstream workflow yesterday";
/// A heading with one of these is over things that are wanted, and not yet so.
pub(super) const PLANS: &str = "acceptance criteria definition draft example expected goals how next plan proposed \
    remaining requirements steps suggested template todo";

/// Words of other languages, by the English word that each stands for.
pub(super) const FOREIGN_WORDS: &[(&str, &str)] = &[
    ("tests", "pruebas testes тесты"),
    ("all", "alle todas todos tous tutti все"),
    ("the", "las les los os"),
    ("are", "están estão sind sont sono"),
    (
        "pass",
        "bestanden bestehen erfolgreich grün pasan pasaron passam passano passaram passent verts проходят прошли",
    ),
    (
        "fail",
        "falham falharam fallan fallaron falliscono fehl fehlgeschlagen échouent падают",
    ),
    ("not", "kein keine nicht non não pas не"),
    (
        "if",
        "cuando falls lorsque ob quand quando se si sobald sollten wenn если когда",
    ),
];
/// The same for languages that put no blanks between words.
pub(super) const FOREIGN_PHRASES: &[(&str, &str)] = &[
    ("if", "はず 場合 如果 应该 确保 是否"),
    ("not", "ません 未 没有"),
    ("fail", "失敗 失败"),
    ("tests", "テストは テストが テストも 测试"),
    ("all", "すべて 全て 全部 所有 均 都"),
    (
        "pass",
        "成功しています 成功しました 通っています 通りました パスしました 已通过 通过了 通过。",
    ),
];
