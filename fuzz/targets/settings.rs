//! The settings merge: install only inserts, repeats as a no-op, and is undone exactly.
#![no_main]

use hookpack_packs::internal::agent::settings::{
    Entry, Fault, Footprint, HookCommand, Settings, merge,
};

const PACK: &str = "a";

fn wanted() -> [Entry; 2] {
    [("Stop", None), ("PreToolUse", Some("Bash"))].map(|(event, matcher)| Entry {
        event: event.into(),
        matcher: matcher.map(Into::into),
        command: HookCommand::parse(&format!("hookpack hook {PACK}")).unwrap(),
        timeout: Some(30),
        fail_closed: matcher.is_some(),
    })
}

fn set(file: &[u8], entries: &[Entry], footprint: &mut Footprint) -> Result<Vec<u8>, Fault> {
    let merged = merge(Some(file), entries, |pack| pack == PACK, footprint)?;
    Ok(merged.expect("the user's file stays").into_bytes())
}

fn ours_and_others(file: &[u8]) -> (Vec<Entry>, Vec<Entry>) {
    let entries = Settings::parse(file).unwrap().entries().into_iter();
    entries.partition(|entry| entry.command.names(PACK))
}

fn is_subsequence(short: &[u8], long: &[u8]) -> bool {
    let mut rest = long.iter();
    short.iter().all(|byte| rest.any(|other| other == byte))
}

libfuzzer_sys::fuzz_target!(|original: &[u8]| {
    let (wanted, mut footprint) = (wanted(), Footprint::default());
    let Ok(installed) = set(original, &wanted, &mut footprint) else {
        return;
    };
    Settings::parse(original).unwrap().reasons_to_be_ignored();
    let (ours_before, others) = ours_and_others(original);
    let (ours, others_now) = ours_and_others(&installed);
    assert!(ours.len() == wanted.len() && wanted.iter().all(|entry| ours.contains(entry)));
    assert_eq!(others_now, others);
    assert_eq!(set(&installed, &wanted, &mut footprint).unwrap(), installed);

    let removed = set(&installed, &[], &mut footprint).unwrap();
    assert_eq!(ours_and_others(&removed), (Vec::new(), others));
    assert!(footprint.is_empty() || !others_now.is_empty());
    // Entries of ours that were already there are corrected, and removed with the rest.
    if ours_before.is_empty() {
        assert!(is_subsequence(original, &installed));
        assert_eq!(removed, original);
    }
});
