//! A free pack's files, so that a visitor can read its code before installing it.

use maud::{Markup, html};

use crate::{Pack, Release};

/// Of all the files on one page.
const MAX_SHOWN: usize = 1024 * 1024;

/// The id of a file's place on its pack's page.
pub(super) fn anchor(path: &str) -> String {
    format!(
        "file-{}",
        url::form_urlencoded::byte_serialize(path.as_bytes()).collect::<String>()
    )
}

/// A licensed pack's files are what is sold, so none is listed.
pub(super) fn listed<'a>(pack: &'a Pack, release: &Release) -> Vec<&'a str> {
    let paths = pack.files().keys().map(String::as_str);
    paths.filter(|_| !release.licensed).collect()
}

pub(super) fn render(pack: &Pack, paths: &[&str]) -> Markup {
    let is_run = |path: &str| {
        pack.manifest()
            .commands()
            .flatten()
            .any(|word| word.ends_with(path))
    };
    let mut paths = paths.to_vec();
    paths.sort_by_key(|path| !is_run(path));
    let mut room = MAX_SHOWN;
    let mut text_of = |path: &str| {
        let text = str::from_utf8(&pack.files()[path].bytes).ok()?;
        room = room.checked_sub(text.len())?;
        Some(text)
    };
    html! {
        @if !paths.is_empty() { h2 { "Files" } }
        @for path in paths {
            details open[is_run(path)] {
                summary { code { (path) } }
                @match text_of(path) {
                    Some(text) => pre id=(anchor(path)) { code { (text) } },
                    None => p.empty id=(anchor(path)) { "It is not text, or is too long to show here." },
                }
            }
        }
    }
}
