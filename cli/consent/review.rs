//! What a person is shown before agreeing to a pack.

use std::collections::BTreeSet;

use hookpack_packs::internal::state::OWN_FOLDER;
use hookpack_packs::text::count;
use hookpack_registry::{Pack, StoredPack};

use crate::output;

/// More than this of one file is left for the user's own editor.
const LINES_SHOWN: usize = 200;

/// Prints what a pack runs, when, and what it places.
pub fn describe(pack: &Pack) {
    for command in pack.manifest().commands() {
        output::detail(
            "runs",
            shlex::try_join(command.iter().map(String::as_str)).unwrap_or_default(),
        );
    }
    for hook in &pack.manifest().hooks {
        let matcher = hook.matcher.as_ref().map(|matcher| format!(" ({matcher})"));
        output::detail(
            "on",
            format!("{}{}", hook.event, matcher.unwrap_or_default()),
        );
    }
    for (path, _) in pack.placed_files() {
        output::detail("places", format!("{OWN_FOLDER}/{path}"));
    }
}

/// Prints a pack's code, or how it differs from the release that the user agreed to `before`.
pub(super) fn show_code(stored: &StoredPack, before: Option<&Pack>) {
    let pack = stored.pack();
    let paths: BTreeSet<&String> = before
        .into_iter()
        .chain([pack])
        .flat_map(|it| it.files().keys())
        .collect();
    for path in paths.into_iter().filter(|path| super::is_code(pack, path)) {
        let [old, new] =
            [before, Some(pack)].map(|it| Some(it?.files().get(path)?.bytes.as_slice()));
        if old == new {
            continue;
        }
        let texts = [old, new].map(|bytes| str::from_utf8(bytes.unwrap_or_default()));
        let shown = match texts {
            [Ok(old), Ok(new)] if before.is_some() => {
                output::unified_diff(old, new, "before", "after")
            }
            [_, Ok(new)] => new.to_owned(),
            _ => "(not text)".to_owned(),
        };
        output::detail("file", path);
        // The bar keeps a publisher's lines from posing as ours.
        for line in shown.lines().take(LINES_SHOWN) {
            output::line(format_args!("    | {line}"));
        }
        if let more @ 1.. = shown.lines().count().saturating_sub(LINES_SHOWN) {
            let file = stored.folder().join(path);
            output::line(format_args!(
                "    and {} in {}",
                count(more, "more line"),
                file.display()
            ));
        }
    }
}
