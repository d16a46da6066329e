//! An agent's final message. Each claim found has a sentence to quote.
#![no_main]

use hookpack_packs::internal::message::Message;

libfuzzer_sys::fuzz_target!(|message: &str| {
    for claim in Message::read(message).claims {
        assert!(!claim.quote.is_empty());
    }
});
