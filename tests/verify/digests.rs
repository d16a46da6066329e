//! The digest, on logs of real runners that were made to fail in small projects.

use super::*;

/// What a reader needs from each log in `logs/`: the test, the place, and the values. Model-labelled.
const NEEDED: &[(&str, &[&str])] = &[
    (
        "ava",
        &["weighs the hamper", "4417", "4471", "a.test.mjs:42"],
    ),
    (
        "bats",
        &["prints the waybill", "t.bats, line 1", "# waybill 5531"],
    ),
    (
        "cargo",
        &[
            "pallet_weight_adds_up",
            "src/lib.rs:6",
            "[310, 95]",
            "[310, 59]",
            "bin 7 is full",
        ],
    ),
    ("doctest", &["d.hamper", "4417", "4471", "line 203"]),
    ("eslint", &["loader.js", "7:1", "'weigh' is not defined"]),
    ("gcc", &["crate.c:2:35", "no member named"]),
    (
        "go",
        &[
            "TestTare",
            "88, want 92",
            "TestShelf",
            "index out of range",
            "depot_test.go:49",
        ],
    ),
    ("gtest", &["Depot.TareIsSubtracted", "t.cc:2", "918", "981"]),
    (
        "jest",
        &[
            "labels a parcel",
            "\"south\"",
            "\"north\"",
            "reading 'rows'",
            "depot.test.js:3",
        ],
    ),
    (
        "minitest",
        &[
            "test_freight_total",
            "5120",
            "5102",
            "'upcase' for nil",
            "depot_test.rb:3",
        ],
    ),
    (
        "mocha",
        &[
            "counts the crates",
            "317 !== 371",
            "depot.js:3",
            "gate 12 is out of range",
        ],
    ),
    ("mypy", &["a.py:2", "got \"int\", expected \"str\""]),
    (
        "node",
        &["sorts the docks", "'d9'", "'d4'", "depot.test.js:3"],
    ),
    (
        "phpunit",
        &["Customs code", "HS-8471", "HS-8417", "DepotTest.php:1"],
    ),
    (
        "prove",
        &["weighs the hamper", "4417", "4471", "p.t line 42"],
    ),
    (
        "pytest",
        &[
            "test_route_order",
            "'Bergen'",
            "'Bodo'",
            "KeyError: 'carrier'",
            "test_routes.py:5",
        ],
    ),
    (
        "rspec",
        &[
            "charges demurrage",
            "expected: 460",
            "got: 640",
            "depot_spec.rb:2",
        ],
    ),
    (
        "ruff",
        &["Undefined name `tare`", "a.py:2:7", "imported but unused"],
    ),
    ("tsc", &["crate.ts:1:46", "TS2322", "crate.ts:1:73"]),
    (
        "vitest",
        &["rounds the freight", "1849 to be 1850", "depot.test.js:3"],
    ),
];

#[test]
fn the_reason_keeps_what_matters_even_amid_chatter() {
    let chatter = "seq -f 'worker: job %g done, 0 errors' 200";
    let sandbox = project(&[(VERIFY, &format!("{chatter}; cat ~/log; {chatter}; false"))]);
    for (runner, needed) in NEEDED {
        let log = format!(
            "{}/tests/verify/logs/{runner}.txt",
            env!("CARGO_MANIFEST_DIR")
        );
        fs::copy(log, sandbox.home.join("log")).unwrap();
        let answer = having_written(&sandbox, runner).stop();
        for words in *needed {
            answer.assert_blocks(words);
        }
        assert!(answer.reason.chars().count() < 2_700, "{runner}");
    }
}
