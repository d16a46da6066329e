//! `hookpack evidence`.

use super::{PROVEN, UNPROVEN, agent, citing, project};

#[test]
fn it_prints_each_criterion_and_fails_on_an_unproven_claim() {
    let sandbox = project("");
    let more = "- [ ] Backfill\n  waived: no data yet\n- [x] Docs \u{1b}[2J\n";
    sandbox.write("TODO.md", citing("`make test` passes") + more);
    sandbox.write("ISA.md", "- [ ] Later\n");
    insta::assert_snapshot!(sandbox.run("evidence"), @"");
}

#[test]
fn it_judges_the_files_that_it_is_given() {
    let sandbox = project("");
    sandbox.run("evidence").ok().says("No checklist found");
    sandbox.write("TODO.md", UNPROVEN);
    sandbox.write("docs/plan.md", PROVEN);
    sandbox
        .run("-C docs evidence plan.md")
        .ok()
        .says("docs/plan.md: 2 claimed");
    sandbox.run("evidence nope.md").fails("cannot read nope.md");
}

#[test]
fn it_shows_receipts_from_the_projects_latest_session() {
    let sandbox = project("");
    agent(&sandbox).bash("touch fixed && sh check.sh && rm fixed");
    let latest = agent(&sandbox);
    latest.bash("sh check.sh");
    latest.write("TODO.md", &citing("`sh check.sh` passes"));
    sandbox
        .run("evidence")
        .fails("receipt: `sh check.sh` last failed with exit status 3");
    let filters = vec![
        (r"\d{4}-[\d:.T-]+Z", "[TIME]"),
        (r"session-\d+", "[SESSION]"),
    ];
    insta::with_settings!({filters => filters}, {
        insta::assert_snapshot!(sandbox.run("evidence --json"), @"");
    });
}

#[test]
fn a_bad_setting_is_an_error() {
    let sandbox = project("files = [\"../*.md\"]");
    sandbox
        .run("evidence")
        .fails("must be a path inside the project");
}
