use std::fmt::Write;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::citation::citations;
use super::{Checklist, Proof};

fn unproven(text: &str) -> Vec<usize> {
    let criteria = Checklist::parse(text).criteria.into_iter();
    let unproven = criteria.filter(|it| it.claim.is_some() && !it.proof.holds());
    unproven.map(|it| it.line).collect()
}

/// In each document, the lines that end in `←` are claimed and unproven, and no others.
#[track_caller]
fn assert_marked(opening: &str, documents: &[&str]) {
    let misread = documents.iter().filter_map(|document| {
        let text = format!("{opening}{document}");
        let marked = text
            .lines()
            .zip(1..)
            .filter(|(line, _)| line.ends_with('←'));
        let marked: Vec<usize> = marked.map(|(_, number)| number).collect();
        let found = unproven(&text.replace(" ←", ""));
        (found != marked).then(|| format!("{document:?} gave {found:?}"))
    });
    let misread: Vec<String> = misread.collect();
    assert!(misread.is_empty(), "{}", misread.join("\n"));
}

/// Each of the `;;`-separated values, put in place of `{}` in `template`.
#[track_caller]
fn assert_each(template: &str, values: &str) {
    let values = values.split(";;").map(str::trim);
    let documents: Vec<String> = values.map(|it| template.replace("{}", it)).collect();
    assert_marked(
        "",
        &documents.iter().map(String::as_str).collect::<Vec<_>>(),
    );
}

const CLAIM: &str = "status: done\n\n";

#[test]
fn a_first_or_last_word_governs_the_document() {
    assert_marked(
        "# Plan\n\n",
        &[
            "## Work\n- [ ] a ←\n\n## Notes\n\nNone.\n\n---\n\nOwner: Ops\nStatus: done",
            "## Work\n- [ ] a ←\n\n## Wrap-up\n### Project status\n\nComplete",
            "## In short\n\nCurrent status: done\n\n## Work\n- [ ] a ←",
            "## Work\n- [ ] a\n\n---\n\n## Docs\n\nStatus: done",
            "## Work\n- [ ] a\n\n---\n\n- [ ] b\n\n## Docs\n\nStatus: done",
            "## Phase 0\n\nStatus: done\n\n## Work\n- [ ] a",
            "## Design ✅ DONE\n\n## Work\n- [ ] a",
            "## Design\n\nStatus: done\n\n## Work\n\nStatus: open\n\n- [ ] a",
        ],
    );
}

#[test]
fn a_heading_may_end_in_a_claim() {
    assert_each(
        "## {}\n- [ ] a ←\n\n## Other\n- [ ] b",
        "Storage (complete) ;; Storage ✅ Done ;; Storage — COMPLETED ;; Phase 2: DONE ;; Step 1 Complete ✅",
    );
    assert_each(
        "## {}\n- [ ] a",
        "Definition of Done ;; ✅ Done ;; Storage (not done) ;; Storage (80% complete) ;; Step 3: Complete ;;
        Storage - done? ;; Todo → Done ;; Auto-complete",
    );
}

#[test]
fn open_boxes_for_another_time_are_no_criteria() {
    assert_each(
        "status: done\n\n## {}\n- [ ] a\n- [x] b ←\n\n### Web\n- [ ] c\n\n## Optional fields\n- [ ] d ←",
        "Future work ;; 5. Out of scope ;; 🔮 Nice-to-have ;; Phase 4 (optional) ;; Follow-ups for Q3",
    );
    assert_marked(CLAIM, &["## Next steps\n\nStatus: done\n\n- [ ] a ←"]);
}

#[test]
fn a_claim_may_be_decorated() {
    assert_each(
        "# Plan\n\n{}\n\n## Work\n\n- [ ] Ship ←\n",
        "STATUS: COMPLETED ;; __Status__: _done_ ;; **Status: Complete** ;; `status: complete` ;;
        Status: `done` ;; status:done ;; Status : Done. ;; Status: 'complete' ;; Status: “Done” ;;
        > **Status:** Done ;; > - Status: done ;; 1. Status: done ;; * 🟢 Status: Done 🎉 ;;
        Overall Status: Complete ;; overall_status: done ;; Phase: DONE ;; Status — Done ;;
        Status：Done ;; Status: ✔️ Done ;; Status: :white_check_mark: Done ;; ℹ️ Status: Done ;;
        Status: Done on 3 March ;; Status: completed 2026-02-11 ;; Status: 2026-02-11 done ;;
        Status: Done (02/11/2026) ;; Status: Done (2/11/26) ;; Status: Done, 11 Feb 2026 ;;
        Status: Complete - ready for review ;; Status: Complete (12/12) ;; Status: Done! ;;
        Status: Complete — 95% coverage ;; Status: ~~in progress~~ done ;; Status: [x] Done ;;
        Status: Done (was: blocked) ;; Status: done <!-- draft | done --> ;; Status: [Done](#a) ;;
        Status: done # or draft ;; Status: Done | Owner: QA ;; Owner: QA · Status: Done ;;
        <b>Status:</b> Done ;; <p>Status: Done</p> ;; **Status** ✅ Done ;; Status: all done ;;
        **Status:**\nDone ;; Owner: QA  \nStatus: Done ;; Status: Done\n--- ;;
        Owner: QA\nStatus: Done\n--- ;; | Status | Done |\n|-|-|\n| Owner | QA | ;;
        | | |\n|-|-|\n| **Status:** | ✅ `done` | ;; Key | Value\n-|-\nPhase | complete ;;
        ## Status\n\n- Done ;; ## 1. Status\n> Complete (2026-01-02) ;; ## Status:\nDone ;;
        ## Overall status\n\nDone. All shipped. ;; ## Status\n\nStatus: done ;; Status\n---\nDone ;;
        | Owner | Status |\n|-|-|\n| QA | ✅ Done | ;; | Status | Date |\n|-|-|\n| Done | today | ;;
        ## Metadata\n\n- Status: done ;; ## Result\n\nOverall status: done ;; # Status: done",
    );
}

#[test]
fn much_that_says_done_is_no_claim() {
    assert_each(
        "# Plan\n\n{}\n\n## Work\n\n- [ ] Ship\n",
        "Status: not complete ;; Status: not yet done ;; Status: almost done ;; Status: undone ;;
        Status: 80% complete ;; Status: complete (80%) ;; Status: done 3/5 ;; Status: done? ;;
        Status: Completed: 3 of 5 tasks ;; Status: done-ish ;; Status: done if CI agrees ;;
        Status: complete (after review) ;; Status: done, except the docs ;; Status: done by Friday ;;
        Status: complete rewrite needed ;; Status: completely broken ;; Status: Phase 1 complete ;;
        Status: done / blocked ;; Status: done/wip ;; Status: done or blocked ;;
        Status: done, in progress, blocked ;; Status: [complete|draft] ;; Status: [ ] Done ;;
        Status: ✅ = done ;; Status: ✅ Done 🚧 In progress ;; Status: ❌ Complete ;;
        Status: ~~done~~ reopened ;; ~~Status: done~~ ;; Status: draft → done ;; Status: ;;
        Status: done, blocked or pending ;; ## Example\n\n    overall status: done ;;
        | Task | Status |\n|-|-|\n| API | Done | ;; | Owner | Status |\n|-|-|\n| A | Done |\n| B | No | ;;
        Use one of\n- status: done\n- status: blocked ;;
        Build status: done ;; Statuses: done ;; Status legend: done ;; Phase 1: complete ;;
        The status is complete. ;; Phase complete ;; Status done means that it shipped. ;;
        Example: a | status: done ;; Set the line to\n`status: done`\nat the end. ;;
        `status: done` ends the work. ;; ~~~\nstatus: done\n~~~ ;; <pre>\nstatus: done\n</pre> ;;
        <!-- a\n\nstatus: done\n--> ;; Like this:\n\n    status: done ;;
        | Phase | Done |\n|-|-|\n| API | no | ;; | Status | Meaning |\n|-|-|\n| Done | shipped | ;;
        | Status | Done | Blocked |\n|-|-|-| ;; ## Status\n\n- ✅ Done\n- 🚧 In progress ;;
        ## Status\n\nDone:\n- the parser ;; ## Status\n\n## Notes\n\nDone ;; ## Done ;;
        ## Status\n\n- [x] Done ;; - [x] Status: done ;; - [x] Parser\n  status: done ;;
        - [x] Parser\n  - Status: done ;; - Parser\n  - Status: done ;; ## Setup\nStatus: done",
    );
}

#[test]
fn front_matter_speaks_by_its_own_keys() {
    assert_marked(
        "",
        &[
            "+++\nstatus = \"done\"\n+++\n- [ ] a ←",
            "\n---\n\"status\": done # or draft\n...\n- [ ] a ←",
            "---\nbuild:\n  status: done\nstatus: draft\n---\n- [ ] a",
            "---\nnotes: |\n  status: done\n# status: done\n---\n- [ ] a",
            "---\nstatus: done\n\n- [ ] a ←\n\n---\n",
        ],
    );
}

#[test]
fn a_claim_governs_its_section() {
    assert_marked(
        "",
        &[
            "## A\nStatus: done\n### A.1\nStatus: open\n- [ ] a ←\n## B\n- [ ] b",
            "## A\n- [ ] a\n### A.1\nStatus: done\n- [ ] a1 ←\n### A.2\n- [ ] a2",
            "## A\n- [ ] a ←\n### Status\nDone\n## B\n- [ ] b",
            "## A (status: done)\n- [ ] a ←\n## B\n- [ ] b",
            "# A\nStatus: done\n- [ ] a ←\n# B\n- [ ] b",
            "# Plan\nStatus: done\n# Work\n- [ ] a ←",
            "# Phase 0\nStatus: done\n# Phase 1\n- [ ] a",
            "# Design\nStatus: done\n# Build\nStatus: pending\n- [ ] a",
            "## Status: done\n- [ ] a ←\n## Status: blocked\n- [ ] b",
            "A\n-\nStatus: done\n- [ ] a ←\n\nB\n-\n- [ ] b",
            "- [ ] a ←\nStatus: done",
            "- [ ] a ←\n\n> Status: done",
            "- Parser\n  - Status: done\n  - [ ] a ←\n- Printer\n  - [ ] b",
            "**Phase 1**\nStatus: done\n- [ ] a ←\n\n**Phase 2**\nStatus: pending\n- [ ] b",
            "## Status\n\nDone\n\n- [ ] Review ←",
        ],
    );
}

#[test]
fn boxes_are_found_as_people_write_them() {
    assert_marked(
        CLAIM,
        &[
            "* [X] a ←\n+ [~] b ←\n- [] c ←\n- [/] d ←\n-   [ ] e ←\n- [ ] ←",
            "Steps:\n2. [ ] a ←\n3. [x] b\n   evidence: run 4",
            "> - [ ] a ←\n> - [x] b\n>   evidence: run 4",
            "## Work\n\n\t- [ ] a ←\n\t- [x] b\n\t  evidence: run 4",
            "<details>\n<summary>More</summary>\n- [ ] a ←\n</details>",
            "- [x](https://example.com)\n- [1] A source\n- `[ ]` is a box\n\n[ ] and so is this",
            "- [x] a\n  evidence:\n  ```\n  - [ ] b\n  ```",
            "Like this:\n\n    - [ ] a",
            "<!-- - [ ] a -->\n- [ ] b ←\n\n<!--\n\n- [ ] c",
            "```\n- [ ] a",
            "- \\[ \\] a",
        ],
    );
}

#[test]
fn evidence_belongs_to_its_own_item() {
    assert_marked(
        CLAIM,
        &[
            "- [x] a\n  - **Evidence**: run 4\n- [x] b\n  > EVIDENCE: run 5\n- [x] c ←",
            "- [x] a\n  evidence:\n  - run 4\n- [x] b\n  - Evidence:\n    1. run 5",
            "- [x] a\n  evidence:\n    run 4\n- [x] b\n  evidence (manual): it opens",
            "- [x] a\n  `evidence:` run 4\n- [x] b\n  `evidence: run 5`\n- [x] c ←\n  `evidence: TBD`",
            "- [x] `evidence:` lines are read ←",
            "- [x] a\n  evidence:\n```\n4 passed\n```",
            "- [x] a\n  evidence: see below\n  ```\n  4 passed\n  ```",
            "- [x] a\n  evidence:\n\n      4 passed",
            "- [x] a\n  **Evidence**\n  ```\n  4 passed\n  ```",
            "1. [x] a\n  - evidence: run 4\n2. [x] b ←",
            "- [x] a ←\n  ```\n  evidence: run 4\n  ```",
            "- [x] a ←\n  evidence:\n  - TBD\n- [x] b ←\n  evidence: TBD\n  - ask QA",
            "- [x] a ←\n  - evidence:\n  - took an hour\n- [x] b ←\n  evidence:\n  note: slow",
            "- [x] a ←\n  evidence:\n\nSome prose.",
            "- [x] a ←\n\nEvidence: run 4",
            "- [x] a ←\n  evidence:\n## Next",
            "- [x] Accept `evidence: x` lines ←\n- [x] Collect evidence: logs ←",
            "- [x] a (evidence: TBD) ←\n- [x] b (evidence: ) ←",
            "- [x] a\n  evidence: run 4\n  - [x] b ←",
            "- [x] a ←\n  - [x] b\n    evidence: run 4\n  - [ ] c ←",
            "- [x] a\n  - [x] b ←\n  - evidence: run 4",
            "- [x] a ←\n  evidence:\n  - [x] b ←",
            "- [x] a\n  - Group\n    - [x] b\n      evidence: run 4",
        ],
    );
}

#[test]
fn placeholders_prove_nothing() {
    assert_each(
        "status: done\n\n- [x] a ←\n  evidence: {}\n",
        "todo ;; T.B.D. ;; **TBD** ;; `TODO` ;; _n/a_ ;; (none) ;; [TODO] ;; pending ;; ??? ;; … ;;
        — ;; ✅ ;; \"\" ;; xxx ;; <command and result> ;; `<output>` ;; <link> ;; {{proof}} ;;
        [paste output here] ;; (add link here) ;; TODO: add the log ;; TBD after the release ;;
        to be added ;; will add later ;; pending CI ;; N/A - docs only ;; see below ;; not yet ;;
        <!-- output --> ;; <paste the output of step 2> ;; none yet ;; [link]() ;; to do",
    );
    assert_each(
        "status: done\n\n- [x] a\n  evidence: {}\n",
        "<https://example.com/4> ;; [TODO list](https://example.com) ;; ![](shot.png) ;; #412 ;;
        <img src=\"shot.png\"> ;; `{\"ok\":true}` ;; <200 ms ;; none of the 40 requests failed ;;
        pending queue drained to 0 ;; TODO count is 0 ;; 200 ;; a1b2c3d ;; n/a rows are skipped ;;
        [screenshot](#figure) ;; `[]` is returned ;; `Vec<u8>` is returned ;; 通過",
    );
}

#[test]
fn waivers_need_a_reason_and_strikes_the_whole_item() {
    assert_marked(
        CLAIM,
        &[
            "- [ ] a — waived: out of scope\n- [-] b (WAIVED: n/a on Linux)",
            "- [ ] a\n  waived:\n  - the vendor is gone",
            "- [ ] a ←\n  waived: TBD\n- [ ] b ←\n  waived: <reason>\n- [ ] Fees are waived ←",
            "- [x] a\n  - [ ] b\n    waived: out of scope",
            "- [ ] a\n  waived: out of scope\n  - [ ] b ←",
            "- [ ] ~~a~~\n- ~~[ ] b~~\n- [ ] ~~c~~ (dropped)\n- [ ] <del>d</del>",
            "- [ ] T004 [P] ~~a~~ moved to v2\n- [ ] ~~b\n  c~~",
            "- [ ] Use ~~MySQL~~ Postgres ←\n- [ ] ~~MySQL~~ Postgres is set up ←\n- [ ] Drop ~~it~~ ←",
        ],
    );
}

#[test]
fn a_verification_section_proves_by_id() {
    let items = "status: done\n\n- [x] ISC-1: a\n- [x] **ISC-2** b\n- [x] ISC-12: c ←\n\n";
    assert_marked(
        items,
        &[
            "## Verification\n- ISC-1: run 4\n- **ISC-2** — run 5\n- ISC-12: TBD",
            "## Evidence\nisc-1: run 4\n`ISC-2`: run 5\nISC-12:",
            "## Verification\n- ISC-1/2: run 4\n- ISC-120: run 5",
            "## Verification\n- ISC-1, ISC-2: run 4\n## Notes\n- ISC-12: run 5",
            "## Verification\n- ISC-1..3: run 4",
            "## Verification\n- ISC-1 through ISC-11 - 12 tests pass",
            "## Verification\n- ISC-2: run 4\n- ISC-1 - 12 tests pass",
            "## Verification\n- [x] ISC-1: run 4\n- [x] ISC-2: run 5",
            "## Verification\n### ISC-1: a\nrun 4\n### ISC-2\n```\nok\n```\n### ISC-12: c\nTBD",
            "## Evidence\n- ISC-1\n  - run 4\n- ISC-2: b\n  evidence: run 5\n- ISC-12: c\n  evidence:",
            "## Evidence\n| Id | Proof | By |\n|-|-|-|\n| ISC-1 | run 4 | |\n| ISC-2 | run 5 | QA |\n| ISC-12 | | QA |",
            "**Verification**\n\n- ISC-1-2: run 4",
            "## Verification plan\n- ISC-12: try it\n## Verification\n- ISC-1 and ISC-2: run 4",
            "## Verification\n- ISC-1: run 4\n- ISC-2: run 5\n- ISC-12:\n\nThat is all.",
        ],
    );
    assert_marked(
        "",
        &[
            "status: done\n- [x] T012 a\n- [ ] T013 b ←\n## Verification\n- T012–T013: run 4",
            "## Verification\n- T012: run 4\n## Status\nDone\n## Work\n- [x] T012 a",
            "- [x] T1 a\n- [x] T2 b ←\n## Verification\nT1: run 4\n\nOverall status: done",
            "status: done\n## Verification\n- [x] T1 a ←\n- [ ] T2 b ←",
        ],
    );
}

#[test]
fn a_range_over_many_criteria_shares_one_passage() {
    let mut text = String::from(CLAIM);
    (1..=2000).for_each(|id| writeln!(text, "- [x] T{id} a").unwrap());
    text.push_str("## Verification\n- T1..4000000000: run 4\n");
    let criteria = Checklist::parse(&text).criteria;
    let passage = criteria[0].evidence().unwrap();
    assert_eq!(std::rc::Rc::strong_count(&passage.text), 2000);
}

#[test]
fn a_waiver_keeps_its_reason() {
    let criteria = Checklist::parse("- [ ] Ship (waived: no *budget*)").criteria;
    assert_eq!(criteria[0].text, "Ship");
    assert_eq!(criteria[0].proof, Proof::Waived("no budget".into()));
}

fn scraps() -> impl Strategy<Value = String> {
    let scraps = "\n¦\n¦\n\n¦  ¦\t¦- ¦1. ¦> ¦# ¦[x] ¦[ ] ¦- [x] ¦status: ¦done¦evidence:¦waived: ¦\
        ```¦`¦~~¦**¦<!--¦-->¦<b>¦<pre>¦<¦|¦|-|¦---¦T1¦..¦/2¦## Verification¦é¦✅¦(¦)¦[¦](a)¦:";
    let scrap = prop::sample::select(scraps.split('¦').collect::<Vec<_>>());
    prop::collection::vec(scrap, 0..60).prop_map(|scraps| scraps.concat())
}

proptest! {
    #![proptest_config(Config {
        cases: 1500,
        rng_seed: RngSeed::Fixed(5),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn every_criterion_is_on_a_line_of_the_file(text in scraps()) {
        let criteria = Checklist::parse(&text).criteria;
        prop_assert!(criteria.is_sorted_by_key(|it| it.line));
        prop_assert!(criteria.iter().all(|it| (1..=text.lines().count()).contains(&it.line)));
        prop_assert!(citations(&text).iter().all(|it| text.contains(it.text)));
    }

    #[test]
    fn a_bom_and_crlf_change_nothing(text in scraps()) {
        let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        prop_assert_eq!(Checklist::parse(&windows), Checklist::parse(&text));
    }

    #[test]
    fn nothing_in_a_fence_counts(text in scraps()) {
        let fenced = format!("{0}\n{text}\n{0}\n- [ ] a\n", "`".repeat(200));
        let criteria = Checklist::parse(&fenced).criteria;
        prop_assert_eq!(criteria.len(), 1);
        prop_assert_eq!(criteria[0].claim, None);
    }
}
