//! A log cut down to a budget, which its first byte sets.
#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    if let Some((&budget, log)) = input.split_first() {
        hookpack_packs::internal::fuzzing::digest(log, 4 * usize::from(budget));
    }
});
