//! The bash parser alone, which runs far faster than the guard around it.
#![no_main]

libfuzzer_sys::fuzz_target!(|source: &str| hookpack_packs::internal::fuzzing::shell(source));
