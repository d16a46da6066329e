//! Keeping the local scope's files out of git, by the clone's own exclude file.

use hookpack_packs::internal::fs::slashed;
use hookpack_packs::internal::git::{Checkout, checkout_top};
use hookpack_packs::protocol::Scope;

use crate::project::lock::{Lock, PlacedPath};
use crate::project::{Change, FileSnapshot, ScopePaths};
use hookpack_packs::internal::state::OWN_FOLDER;

const END: &str = "# end of hookpack's local files\n";

/// The change that lists this place's files in `info/exclude`, or unlists them once no pack is left
/// and the manifest, which may hold private settings, is gone.
pub fn change(
    paths: &ScopePaths,
    lock: &Lock,
    has_manifest: bool,
) -> anyhow::Result<Option<Change>> {
    if paths.scope != Scope::Local {
        return Ok(None);
    }
    let Some(top) = checkout_top(&paths.root) else {
        return Ok(None);
    };
    let below = slashed(&paths.root.strip_prefix(top)?.join(OWN_FOLDER));
    let file = FileSnapshot::read(paths, &Checkout { top }.common_dir().join("info/exclude"))?;
    // Worktrees share the file, so each has its own block.
    let start = format!(
        "# hookpack's local files in {}\n",
        paths.root.display().to_string().escape_debug()
    );
    let text = file.text()?;
    let (before, rest) = text.split_once(&start).unwrap_or((text, ""));
    let after = rest.split_once(END).map_or(rest, |(_, after)| after);
    if lock.packs.is_empty() && !has_manifest {
        return Ok(file.change_to(file.bytes.is_some().then(|| format!("{before}{after}"))));
    }
    let own = [
        paths.scope.settings_name(),
        paths.scope.manifest_name(),
        paths.scope.lock_name(),
    ];
    let team = paths.neighbours_lock()?;
    let is_own = |path: &&PlacedPath| {
        !team
            .packs
            .values()
            .any(|pack| pack.files.contains_key(path))
    };
    let placed = lock
        .packs
        .values()
        .flat_map(|pack| pack.files.keys())
        .filter(is_own)
        .map(PlacedPath::as_str);
    let patterns = own
        .into_iter()
        .chain(placed)
        .map(|name| pattern(&format!("/{below}/{name}")));
    let line_end = if before.is_empty() || before.ends_with('\n') {
        ""
    } else {
        "\n"
    };
    Ok(file.change_to(Some(format!(
        "{before}{line_end}{start}{}{END}{after}",
        patterns.collect::<String>()
    ))))
}

/// A line that matches this path and no other.
fn pattern(path: &str) -> String {
    let escaped = path
        .chars()
        .flat_map(|c| "*?[\\ ".contains(c).then_some('\\').into_iter().chain([c]));
    escaped.chain(['\n']).collect()
}
