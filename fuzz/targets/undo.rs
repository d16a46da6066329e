//! Any bytes as a file of undo's store, which is shown and planned from, and nothing is restored.
#![no_main]

mod project;

use std::fs;

use hookpack_packs::internal::history::History;
use hookpack_packs::internal::undo::{self, Request};
use hookpack_packs::protocol::Home;

const GOOD_STEP: &str = include_str!("../seeds/undo/step");

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let context = project::context(undo::NAME);
    let history = History::of(&Home::from_env().unwrap(), context.root());
    let (folder, step) = (history.folder(), "steps/0000000002-cccc.json");
    let request = Request {
        step: "bbbb".into(),
        names: Vec::new(),
        onward: true,
        force: false,
        dry_run: true,
    };
    // A key says which file the bytes could be.
    let has = |key: &str| bytes.windows(key.len()).any(|it| it == key.as_bytes());
    let name = [
        ("running", "state.json"),
        ("heads", "inventory.json"),
        ("stands", "losses.json"),
    ]
    .into_iter()
    .find_map(|(key, name)| has(key).then_some(name));
    undo::clear(&context).unwrap();
    fs::create_dir_all(folder.join("steps")).unwrap();
    fs::write(folder.join("steps/0000000001-bbbb.json"), GOOD_STEP).unwrap();
    fs::write(folder.join(name.unwrap_or(step)), bytes).unwrap();

    let steps: Vec<_> = history.steps().flatten().collect();
    assert_eq!(steps.last().unwrap().id, "bbbb", "a step was hidden");
    for change in steps.iter().flat_map(|step| &step.changes) {
        history.patch(change);
    }
    // Planning starts git, which is slow.
    if serde_json::from_slice::<serde::de::IgnoredAny>(bytes).is_ok() {
        let _ = undo::take_back(&context, &request);
    }
    let work = fs::read(context.root().join("src/main.rs")).unwrap();
    assert_eq!(work, b"unsaved\n", "a dry run changed the project");
});
