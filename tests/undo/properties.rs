//! Any sequence of file operations, then `undo --onward`, gives the first tree back.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

/// Committed, modified, untracked, ignored and new; files and folders.
const PATHS: [&str; 11] = [
    "src",
    "src/app.py",
    "src/lib.py",
    "src/lib.py/x",
    "notes",
    "notes/plan.md",
    "data",
    "data/app.db",
    ".env",
    "new",
    "new/a b",
];

fn operation() -> impl Strategy<Value = String> {
    let path = || proptest::sample::select(&PATHS[..]);
    (0..13, path(), path(), 0..3).prop_map(|(kind, a, b, number)| match kind {
        0 | 1 => format!("mkdir -p \"$(dirname '{a}')\"; echo {number} >'{a}'"),
        2 => format!("echo {number} >>'{a}'"),
        3 | 4 => format!("rm -rf '{a}'"),
        5 | 6 => format!("mv '{a}' '{b}'"),
        7 => format!("cp -R '{a}' '{b}'"),
        // Git itself misses the files beneath a link that leads in a circle.
        8 => format!("rm -rf '{a}'; ln -s \"$TMPDIR\" '{a}'"),
        9 => format!("test -f '{a}' && chmod +x '{a}'"),
        10 => "git add -A; git commit -qm work".into(),
        11 => "git stash -qu".into(),
        _ => "git reset -q --hard; git clean -qfdx".into(),
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: std::env::var("UNDO_CASES").map_or(12, |cases| cases.parse().unwrap()),
        rng_seed: RngSeed::Fixed(14),
        max_shrink_iters: 40,
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn onward_gives_the_first_tree_back(calls in prop::collection::vec(prop::collection::vec(operation(), 1..4), 1..6)) {
        let sandbox = project();
        let (before, agent) = (files(&sandbox), agent(&sandbox));
        agent.bash("echo 1 >first");
        for call in calls {
            agent.bash(&script(&sandbox, &call.join("\n")));
        }
        sandbox.run(&format!("undo {} --onward", first_step(&sandbox))).ok();
        prop_assert_eq!(files(&sandbox), before);
    }
}
