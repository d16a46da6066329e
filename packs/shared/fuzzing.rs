//! What the targets in `fuzz/` cannot reach from outside, each with the laws that its callers rely on.

use crate::shared::text::printable;

/// Every word's range can be cut from the source, and the words of a command come in order.
pub fn shell(source: &str) {
    let Ok(script) = crate::shared::shell::parse(source) else {
        return;
    };
    for command in script.simple_commands() {
        let mut end = 0;
        for word in &command.words {
            assert!(source.get(word.range.clone()).is_some(), "{word:?}");
            assert!(word.range.start >= end, "{command:?}");
            end = word.range.end;
        }
    }
}

/// A digest fits its budget and is safe to print.
pub fn digest(log: &[u8], budget: usize) {
    let digest = crate::shared::log_summary::summarise(log, budget).unwrap();
    assert!(digest.chars().count() <= budget, "{digest:?}");
    assert_eq!(printable(&digest), digest);
}
