//! The settings that a hook goes by. A manifest that breaks in mid-session must not drop them.

use hookpack_packs::internal::fs::{MAX_DOCUMENT, fingerprint, read_hint, read_text};

use crate::project::ScopePaths;
use crate::project::manifest::Manifest;

/// A scope's manifest and its text, with the fault if they are not those of the file as it stands.
pub fn read(paths: &ScopePaths) -> (Manifest, String, Option<String>) {
    let path = paths.manifest_path();
    let name = path.to_string_lossy();
    let parse = |text: String| anyhow::Ok((Manifest::parse(&name, &text)?, text));
    let copies = paths.state.child("manifests");
    let copy = fingerprint(&*name);
    let last_good = || read_hint(&copies.path().join(&copy));
    let now = read_text(&path, MAX_DOCUMENT).and_then(|text| parse(text.unwrap_or_default()));
    let fault = match now {
        Ok((manifest, text)) => {
            if text != last_good() {
                // Without a copy there is still what can be saved of the file itself.
                let _ = copies.write(&copy, text.as_bytes());
                copies.keep_newest(500);
            }
            return (manifest, text, None);
        }
        Err(error) => format!("{error:#}"),
    };
    let legible = our_side(&read_hint(&path));
    let mut candidates = [legible.clone(), last_good()].into_iter();
    let usable = candidates.find_map(|text| parse(text).ok().filter(|(_, text)| !text.is_empty()));
    // Each pack takes what it can from a text that does not parse.
    let (manifest, text) = usable.unwrap_or((Manifest::default(), legible));
    (manifest, text, Some(fault))
}

/// The text as it was before a merge left conflicts in it. Each line keeps its number.
fn our_side(text: &str) -> String {
    let mut is_theirs = false;
    let lines = text.lines().map(|line| {
        match line.get(..7) {
            Some("|||||||" | "=======") => is_theirs = true,
            Some("<<<<<<<" | ">>>>>>>") => is_theirs = false,
            _ if !is_theirs => return line,
            _ => {}
        }
        ""
    });
    lines.collect::<Vec<_>>().join("\n")
}
