//! What the targets in `fuzz/` cannot reach from outside, with the laws that its callers rely on.

use std::path::{Component, Path};

use crate::pack::archive::{decode, encode};

/// An accepted archive names only paths inside its folder, and packs again to the same files.
pub fn archive(bytes: &[u8]) {
    let Ok(pack) = decode(bytes) else {
        return;
    };
    let placed = pack.placed_files().map(|(path, _)| path);
    for path in pack.files().keys().cloned().chain(placed) {
        let mut parts = Path::new(&path).components();
        assert!(
            parts.all(|part| matches!(part, Component::Normal(_))),
            "{path:?}"
        );
    }
    let again = decode(&encode(&pack).unwrap()).unwrap();
    assert_eq!(again.files(), pack.files());
}
