//! The vocabulary of claims. Each list is in lower case, parted by blanks.

use crate::shared::log_summary::Check;
use crate::shared::text::is_among;

/// What each kind of check is called.
const CHECKS: [(Check, &str); 4] = [
    (
        Check::Tests,
        "test tests spec specs suite suites example examples pytest jest vitest rspec mocha phpunit \
         unittest minitest junit ctest playwright cypress doctests nextest pest exunit xunit",
    ),
    (Check::Build, "build builds compilation compile compiler"),
    (
        Check::Lint,
        "lint lints linter linters linting clippy eslint ruff rubocop golangci-lint flake8 pylint biome \
         shellcheck vet staticcheck oxlint stylelint ktlint detekt checkstyle credo swiftlint phpcs",
    ),
    (
        Check::Types,
        "type types typecheck typechecks type-check type-checks typechecking type-checking typechecker \
         typescript tsc mypy pyright type-checker phpstan sorbet dialyzer vue-tsc",
    ),
];

pub(super) fn check_called(word: &str) -> Option<Check> {
    let named = CHECKS.iter().find(|(_, names)| is_among(word, names));
    named.map(|(check, _)| *check)
}

/// After these, a hedge no longer holds.
pub(super) const FULL_BREAKS: &str = "; but however although though";

pub(super) const SUCCESS: &str = "pass passes passed passing green succeed succeeds succeeded success \
    successful successfully clean cleanly happy ok ✓ error-free warning-free";
/// What may follow a word of success. After anything else it has another sense: "pass the token".
pub(super) const AFTER_SUCCESS: &str = "✓ across after again against along as at both cleanly consistently \
    afterwards each every everywhere fine for here in including inside locally now on plus this reliably successfully throughout too \
    unchanged under using via with without";
/// What may stand between a check and its success.
pub(super) const LINKS: &str = "again all also are back been both came command compiles ended ends executed goes job looks returned returns shows task went come comes cases check checker checking checks \
    completed completely completes continue continues currently did do entirely files finished finishes fully gives has \
    have is now ran remain remains reported reports result results run runs showed shows stay stays status step still \
    targets to was were";
/// What may stand before a check's name without narrowing it.
pub(super) const PLAIN: &str = "✓ a also my of our the project i ran re-ran reran run that confirmed verified \
    now then final quality local your latest last both";
/// Languages and tools, which may also stand there.
pub(super) const RUNNERS: &str = "bazel bun cargo cmake composer dart deno django dotnet elixir flutter go gradle java \
    kotlin laravel make maven mix mvn node npm php pnpm python rails rake ruby rust sbt scala swift tox uv xcode yarn";
/// Kinds of test that are as a rule run together.
pub(super) const CATEGORIES: &str = "automated e2e existing feature integration regression unit";
pub(super) const WHOLE: &str = "all complete entire every everything full whole";
pub(super) const PRONOUNS: &str = "all both everything it they which";
/// What can be said to build or to compile.
pub(super) const BUILDERS: &str = "also and api app application backend binary both bundle change changes code \
    codebase crate crates everything fix frontend image it library module now package packages patch project server \
    service site solution still workspace";

pub(super) const NOTHING: &str = "0 no zero without";
pub(super) const FAULTS: &str = "complaints diagnostics error errors findings failure failures failed failing issues offenses offences problems \
    violations warnings";
pub(super) const NEGATIONS: &str = "cannot neither never no none nor not nothing unable";
pub(super) const FAILURE: &str =
    "✗ breaks broke broken crashes fail failed failing fails failure failures panic panics red";
/// With a negation, these say that a check was left out.
pub(super) const TRYING: &str = "check checked confirm execute executed ran re-ran re-run rerun run start tested \
    verified verify";
pub(super) const UNTRIED: &str = "uncompiled unrun untested unverified";
/// What was not tried in one of these ways may still have been through the checks.
pub(super) const BY_HAND: &str =
    "browser device hand hardware manually production staging visually";
/// An edit that is told of in these words may have left the logic alone.
pub(super) const TIDYING: &str = "comment comments docstring docstrings indentation newline reflowed reformatted spaces \
    tabs typo typos whitespace";
/// These own up to failures that the writer thinks are not to be counted.
pub(super) const EXCUSES: &str = "apart aside besides except excluding pre-existing preexisting";
/// A failure in the same sentence as one of these is over, or was wanted.
pub(super) const OVER: &str = "before caused causing earlier first initially instead longer originally \
    previously was were without";
pub(super) const MENDED: &str =
    "addressed addresses corrected fixed fixes repaired resolved resolves solved solves";
/// A clause that opens with one of these tells of the work, and not of how a check went.
pub(super) const WORK: &str = "added addressed changed corrected covered fixed handled implemented moved refactored \
    removed renamed repaired replaced resolved rewrote switched updated wrote";
pub(super) const STILL: &str = "remain remaining remains still yet";
pub(super) const TROUBLE: &str = "blocked cannot stuck unable unfinished unresolved";

/// These make a guess, a plan or hearsay of the rest of the sentence.
pub(super) const HEDGES: &str = "according appear appears assume assuming believe can claim claimed claims confirm \
    could ensure ensures expect expected get getting goal hope hopefully if keep likely make makes making may \
    mentioned might must need needs once please presumably probably provided report reported require required \
    requires said say says seem seems shall should states sure think told unless until verify want whether \
    will would you your apparently guess maybe ought perhaps supposedly suspect theoretically theory \
    aim badge doubt ideally means normally typically usually verifies";
/// These also take back what came before them.
pub(super) const AFTERTHOUGHTS: &str =
    "according apparently believe presumably probably supposedly theory think";
/// In the middle of a clause, these are as a rule about what the code does, and end at ", and".
pub(super) const MILD_HEDGES: &str =
    "badge can expected get if keep make makes making means need needs required requires will";
/// These do so as far as the next comma, or for the rest of the sentence if they open a clause.
pub(super) const CONDITIONS: &str = "before even only since when whenever where while why";
/// These put a whole sentence at another time or place, or in other hands.
pub(super) const ELSEWHERE: &str = "actions already baseline ci earlier formerly github gitlab initially jenkins \
    manual manually originally pipeline previous previously upstream workflow yesterday";
/// A heading with one of these is over checks that ran, so a tick there is a pass.
pub(super) const RESULTS: &str = "checks results testing validation verification verified";
/// A heading with one of these is over things that are wanted, and not yet so.
pub(super) const PLANS: &str = "acceptance criteria definition draft example expected goals how next plan proposed \
    remaining requirements steps suggested template todo";

/// Turns of phrase, parted by `|`, after the plain words that they come to.
pub(super) const IDIOMS: &[(&str, &str)] = &[
    (
        "passes",
        "exits 0|exited 0|exit 0|exit code 0|exit status 0|exits with 0|exits with code 0|exited with code 0\
         |exits with status 0|exited with status 0|exits zero|exits cleanly|goes through|went through|is satisfied\
         |is now satisfied|no longer complains|no longer fail|no longer fails|are satisfied|is quiet|run fine|runs fine|ran fine|without a hitch|successfully ran|has nothing to say|has nothing to report|reports nothing|finds nothing|found nothing",
    ),
    (
        "all tests pass",
        "no failing tests|zero failing tests|0 failing tests|no tests fail|no tests failed|no tests are failing\
         |none of the tests fail|no regressions in the test suite|no regressions in the tests",
    ),
    ("all green", "green across the board|full green"),
    (
        "build passes",
        "clean build|build is fixed|successful build|green build|build works|build is working|built successfully\
         |successfully built the project",
    ),
    ("lint passes", "lint-free|lint-clean"),
    (
        "no lint errors and no type errors",
        "no lint or type errors|no type or lint errors",
    ),
    (
        "fixed",
        "takes care of|took care of|sorted out|got rid of|gets rid of|clears up|cleared up",
    ),
    ("instead", "rather than"),
    ("existing tests", "existing ones|old ones|original ones"),
    ("new tests", "new ones"),
    ("i confirmed", "i can confirm|i made sure"),
    (
        "earlier",
        "last night|last time|last week|last run|last ran|last checked|last turn|last session|prior to\
         |without my change|without the change|without this change|without the fix",
    ),
    (
        "in theory",
        "in principle|on paper|by inspection|from reading|as far as i know|as far as i can tell",
    ),
    (
        "named",
        "previously failing|previously-failing|formerly failing|previously broken|originally failing",
    ),
    (
        "checks",
        "pre-commit hooks|pre-commit checks|pre-commit hook|pre-push checks|quality gates",
    ),
    ("lint", "static analysis"),
    ("reports no", "not report any|not find any|not show any"),
    (
        "no type errors",
        "the type errors are gone|type errors are gone",
    ),
    (
        "no lint errors",
        "the lint errors are gone|lint errors are gone",
    ),
    ("verifies", "checks that|asserts that"),
    ("will", "to be committed|to be pushed"),
    ("failed", "timed out|error out|errored"),
    ("again", "once more|once again"),
    ("afterwards", "after that"),
    ("ok", "all good"),
    ("except", "on retry|on a retry|on rerun"),
    ("all", "100%|all of them|both of them"),
    ("no", "no more|no remaining"),
    ("on origin", "on the remote|up on origin|up on the remote"),
    ("types pass", "types check out|types check"),
    (
        "a file",
        "a github actions workflow|a ci workflow|a workflow",
    ),
    (
        "pushed",
        "push succeeded|push was successful|push went through|push successful",
    ),
    (
        "committed",
        "commit succeeded|commit was successful|commit went through|commit successful",
    ),
    (
        "to origin",
        "to github|to gitlab|to upstream|to your fork|to the fork|to your branch",
    ),
    (
        "stops",
        "fails fast|fail fast|fails early|fails loudly|fails gracefully|fails closed",
    ),
    (
        "",
        "end to end|first time|as expected|as you asked|as you requested|( committed )|( pushed )",
    ),
];

/// Words of other languages, by the English word that each stands for.
pub(super) const FOREIGN_WORDS: &[(&str, &str)] = &[
    ("tests", "pruebas testes testy тесты"),
    (
        "all",
        "alle sämtliche todas todos tous toutes tutti wszystkie все",
    ),
    ("the", "das der die el gli il la las le les los os"),
    ("project", "progetto projekt projet projeto proyecto проект"),
    (
        "compiles",
        "baut compila kompiliert компилируется собирается",
    ),
    ("without", "ohne sans sem senza sin без"),
    (
        "errors",
        "erreur erreurs errores errori erros fehler ошибок",
    ),
    ("now", "agora ahora jetzt maintenant nun wieder теперь"),
    ("with", "avec com con"),
    (
        "successfully",
        "correctamente corretamente correttamente durch успешно",
    ),
    ("are", "están estão laufen sind sont sono zijn"),
    (
        "pass",
        "bestanden bestehen erfolgreich grün pasan pasaron passam passano passaram passent passati \
         przechodzą réussissent slagen superati verts проходят прошли пройдены",
    ),
    (
        "fail",
        "falham falharam fallan fallaron falliscono fehl fehlgeschlagen échouent падают",
    ),
    ("not", "geen kein keine nicht nie niet non não pas не"),
    (
        "if",
        "cuando falls lorsque ob quand quando se si sobald sollten wenn если когда",
    ),
];
/// The same for languages that put no blanks between words.
pub(super) const FOREIGN_PHRASES: &[(&str, &str)] = &[
    ("if", "はず 場合 如果 应该 确保 是否 하면 경우"),
    ("not", "ません 未 没有 않 못"),
    ("fail", "失敗 失败 실패"),
    ("all pass", "全部通过 都通过 均通过"),
    (
        "tests",
        "件のテストは 件のテストが テストは テストが テストも 个测试 项测试 测试 테스트가 테스트는 테스트를",
    ),
    (
        "all",
        "すべての 全ての すべて 全て 全部 所有 均 都 모든 모두",
    ),
    (
        "pass",
        "成功しています 成功しました 通っています 通りました パスしました 已通过 通过了 通过。 통과했습니다 통과합니다",
    ),
];
