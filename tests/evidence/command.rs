//! `hookpack evidence`.

use super::{PROVEN, UNPROVEN, agent, citing, project};

#[test]
fn it_prints_each_criterion_and_fails_on_an_unproven_claim() {
    let sandbox = project("");
    let more = "- [ ] Backfill\n  waived: no data yet\n- [x] Docs \u{1b}[2J\n";
    sandbox.write("TODO.md", citing("`make test` passes") + more);
    sandbox.write("ISA.md", "- [ ] Later\n");
    insta::assert_snapshot!(sandbox.run("evidence"), @"
    exit 1
    ISA.md: no criterion is claimed as done
      line 1: open — Later
    TODO.md: 3 claimed as done, 1 unproven
      line 3: proven — Refunds work
          evidence: `make test` passes
      line 5: waived — Backfill
          reason: no data yet
      line 7: NO EVIDENCE — Docs �[2J
    ");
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
    sandbox
        .run("evidence nope.md")
        .fails("nope.md: there is no such file");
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
        insta::assert_snapshot!(sandbox.run("evidence --json"), @r#"
    exit 1
    {
      "format": 1,
      "ok": false,
      "session": "[SESSION]",
      "files": [
        {
          "path": "TODO.md",
          "criteria": [
            {
              "line": 3,
              "text": "Refunds work",
              "claimed": true,
              "proof": "evidence",
              "detail": "`sh check.sh` passes",
              "receipts": [
                {
                  "command": "sh check.sh",
                  "outcome": "failed",
                  "exit_status": 3,
                  "at": "[TIME]",
                  "by": "agent",
                  "edited_since": null
                }
              ],
              "problem": "CONTRADICTED"
            }
          ]
        }
      ]
    }
    "#);
    });
}

#[test]
fn a_citation_that_never_ran_is_not_called_proven() {
    let sandbox = project("");
    agent(&sandbox).write("TODO.md", &citing("`sh check.sh` passes"));
    let ran = sandbox.run("evidence").ok();
    ran.says("1 in doubt").says("line 3: NOT RUN");
    assert!(!ran.stdout.contains("proven"), "{}", ran.stdout);
    let json = sandbox.run("evidence --json").json();
    assert_eq!(json["files"][0]["criteria"][0]["doubt"], "NOT RUN");
}

#[test]
fn a_bad_setting_is_an_error() {
    let sandbox = project("files = [\"../*.md\"]");
    sandbox
        .run("evidence")
        .fails("must name files inside the project");
}
