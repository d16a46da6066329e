//! The static site that shows a registry to people. The templates escape all that they are given.

mod files;
mod pack_page;
mod readme;
mod steps;

use std::path::Path;

use maud::{DOCTYPE, Markup, html};

use crate::disk::Access;
use crate::document::KeyList;
use crate::pack::archive;
use crate::{Index, PackName, PublicKey, Release, Result};

/// What it writes at the top of a registry's folder.
pub(crate) const TOP_NAMES: [&str; 2] = ["index.html", "catalogue"];

const ASSETS: [(&str, &str); 2] = [
    ("catalogue/site.css", include_str!("site.css")),
    ("catalogue/site.js", include_str!("site.js")),
];

const WHAT_IT_IS: &str = "hookpack is a command-line tool that installs hooks for coding agents \
    such as Claude Code. A hook runs at set moments, for example before a shell command or when the \
    agent says that it is done, and can stop the agent. A pack is a set of hooks for one job.";

/// A second line of defence, on hosts that send no such header.
const POLICY: &str = "default-src 'none'; style-src 'self'; script-src 'self'; img-src data:; base-uri 'none'; form-action 'none'";

pub(crate) struct Catalogue<'a> {
    pub(crate) folder: &'a Path,
    pub(crate) index: &'a Index,
    pub(crate) key: &'a PublicKey,
}

/// Writes every page of a registry's folder again. It needs no key, since pages are not signed.
pub fn write_all(folder: &Path) -> Result<()> {
    let key = &KeyList::from_folder(folder, None)?.root_key;
    let index = &Index::from_folder(folder, Some(key))?;
    Catalogue { folder, index, key }.write(index.names())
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
            let Some(release) = self.index.featured(name) else {
                continue;
            };
            let pack = archive::read(self.folder, name, &release.version)?;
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
                        span { "hook packs for coding agents" }
                    }
                    main { (content) }
                    footer { "Every release is signed with the key " code { (self.key) } }
                }
            }
        }
    }

    fn list_page(&self) -> Markup {
        let packs = self.index.names();
        let packs: Vec<_> = packs
            .filter_map(|name| Some((name, self.index.featured(name)?)))
            .collect();
        let content = html! {
            h1 { "Catalogue" }
            p.lead { (WHAT_IT_IS) }
            (self.steps(
                &html! { "hookpack install PACK --registry " (self.index.name) },
                packs.iter().any(|(_, release)| release.licensed).then_some("For a pack marked licensed, you need a licence key."),
            ))
            @if packs.is_empty() {
                p.empty { "Nothing is published here yet." }
            } @else {
                div.search hidden {
                    input #search type="search" placeholder="Search packs" aria-label="Search packs" autocomplete="off";
                    span #count role="status" {}
                }
                ul.packs {
                    @for (name, release) in packs {
                        @let terms = self.index.terms(name);
                        li data-keywords=(terms.keywords) data-readme=(terms.readme) {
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
