//! The static site that shows a registry to people. The templates escape all that they are given.

mod pack_page;
mod readme;

use std::path::Path;

use maud::{DOCTYPE, Markup, html};

use crate::disk::{self, Access};
use crate::pack::archive::{self, MAX_PACKED};
use crate::{Index, PackName, PublicKey, Release, Result, layout};

/// What it writes at the top of a registry's folder.
pub(crate) const TOP_NAMES: [&str; 2] = ["index.html", "catalogue"];

const ASSETS: [(&str, &str); 2] = [
    ("catalogue/site.css", include_str!("site.css")),
    ("catalogue/site.js", include_str!("site.js")),
];

/// A second line of defence, on hosts that send no such header.
const POLICY: &str = "default-src 'none'; style-src 'self'; script-src 'self'; img-src data:; base-uri 'none'; form-action 'none'";

pub(crate) struct Catalogue<'a> {
    pub(crate) folder: &'a Path,
    pub(crate) index: &'a Index,
    pub(crate) key: &'a PublicKey,
}

/// The release that a plain `install` would choose, or failing that the nearest to it.
fn featured(releases: &[Release]) -> Option<&Release> {
    releases
        .iter()
        .max_by_key(|release| (!release.yanked, release.version.pre.is_empty()))
}

fn page_path(name: &PackName) -> String {
    format!("catalogue/{name}.html")
}

impl Catalogue<'_> {
    /// Writes the list, and the pages of the packs that changed.
    pub(crate) fn write<'n>(&self, changed: impl IntoIterator<Item = &'n PackName>) -> Result<()> {
        let write =
            |path: &str, text: &str| Access::Public.write(&self.folder.join(path), text.as_bytes());
        for (path, text) in ASSETS {
            write(path, text)?;
        }
        for name in changed {
            let Some(release) = featured(self.index.releases(name)) else {
                continue;
            };
            let path = self
                .folder
                .join(layout::archive_path(name, &release.version));
            let pack = archive::decode(&disk::read_required(&path, MAX_PACKED)?)
                .map_err(|error| error.within(path.display()))?;
            write(
                &page_path(name),
                &self.pack_page(&pack, release).into_string(),
            )?;
        }
        write("index.html", &self.list_page().into_string())
    }

    /// `root` leads from the page to the top of the registry.
    fn page(&self, root: &str, title: &str, content: &Markup) -> Markup {
        html! {
            (DOCTYPE)
            html lang="en" data-root=(root) {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    meta http-equiv="Content-Security-Policy" content=(POLICY);
                    title { (title) }
                    link rel="icon" href="data:,";
                    link rel="stylesheet" href={ (root) "catalogue/site.css" };
                    script defer src={ (root) "catalogue/site.js" } {}
                }
                body {
                    header {
                        a href={ (root) "index.html" } { (self.index.name) }
                        span { "hook packs for Claude Code" }
                    }
                    main { (content) }
                    footer { "Every release is signed with the key " code { (self.key) } }
                }
            }
        }
    }

    fn add_command(&self) -> Markup {
        command(&html! {
            "hookpack registry add " (self.index.name) " " span.url { "URL" } " --key " (self.key)
        })
    }

    fn list_page(&self) -> Markup {
        let packs = self.index.packs.iter();
        let packs: Vec<_> = packs
            .filter_map(|(name, releases)| Some((name, featured(releases)?)))
            .collect();
        let content = html! {
            h1 { "Catalogue" }
            p.lead { "Add this registry once. Each pack's page has the command that installs it." }
            (self.add_command())
            @if packs.is_empty() {
                p.empty { "Nothing is published here yet." }
            } @else {
                div.search hidden {
                    input #search type="search" placeholder="Search packs" aria-label="Search packs" autocomplete="off";
                    span #count role="status" {}
                }
                ul.packs {
                    @for (name, release) in packs {
                        li {
                            h2 { a href=(page_path(name)) { (name) } " " (badges(release)) }
                            " "
                            p { (release.description) }
                        }
                    }
                }
            }
        };
        self.page("./", &format!("{} · hook packs", self.index.name), &content)
    }
}

fn command(line: &Markup) -> Markup {
    html! {
        div.command { code { (line) } button type="button" hidden { "Copy" } }
    }
}

fn badges(release: &Release) -> Markup {
    html! {
        span.version { (release.version) }
        @if release.licensed { " " span.badge { "licensed" } }
        @if release.yanked { " " span.badge.warn { "yanked" } }
    }
}
