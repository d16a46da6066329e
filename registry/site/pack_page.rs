//! One pack's page.

use maud::{Markup, html};

use super::{Catalogue, badges, files, readme};
use crate::{Pack, Release, Run};

impl Catalogue<'_> {
    pub(super) fn pack_page(&self, pack: &Pack, release: &Release) -> Markup {
        let name = &pack.manifest().name;
        let listed = files::listed(pack, release);
        let content = html! {
            h1 { (name) " " (badges(release)) }
            p.lead { (release.description) }
            (self.installing(pack, release))
            div.columns {
                aside {
                    (behaviour(pack))
                    (self.needs(release))
                    h2 { "Versions" }
                    ul { @for release in self.index.releases(name).iter().rev() { li { (badges(release)) } } }
                }
                article {
                    (readme::render(pack, &|path| self.place_of(path, &listed)))
                    (files::render(pack, &listed))
                }
            }
        };
        self.page("../", &format!("{name} · {}", self.index.name), &content)
    }

    /// Where a README's relative link leads here: to one of the pack's files, or to a pack beside it.
    fn place_of(&self, path: &str, listed: &[&str]) -> Option<String> {
        let path = path.trim_start_matches("./");
        if let Some(beside) = path.strip_prefix("../") {
            let name = beside.split('/').next()?.parse().ok()?;
            return self.index.featured(&name).map(|_| format!("{name}.html"));
        }
        let folder = format!("{}/", path.trim_end_matches('/'));
        let file = listed
            .iter()
            .find(|file| **file == path || file.starts_with(&folder))?;
        Some(format!("#{}", files::anchor(file)))
    }

    fn installing(&self, pack: &Pack, release: &Release) -> Markup {
        if release.yanked {
            return html! {
                p.empty { "Every release has been withdrawn. Projects that locked one can still install it." }
            };
        }
        let install = html! {
            "hookpack install " (pack.manifest().name)
            @if !release.version.pre.is_empty() { "@" (release.version) }
            " --registry " (self.index.name)
        };
        self.steps(
            &install,
            release.licensed.then_some("This pack needs a licence key."),
        )
    }

    fn needs(&self, release: &Release) -> Markup {
        html! {
            @if release.requires.is_some() || !release.dependencies.is_empty() {
                h2 { "Needs" }
                ul {
                    @if let Some(versions) = &release.requires { li { "hookpack " code { (versions) } } }
                    @for (name, versions) in &release.dependencies {
                        li {
                            @if self.index.releases(name).is_empty() { (name) }
                            @else { a href={ (name) ".html" } { (name) } }
                            " " code { (versions) }
                        }
                    }
                }
            }
        }
    }
}

/// What installing the pack lets it do.
fn behaviour(pack: &Pack) -> Markup {
    let manifest = pack.manifest();
    html! {
        h2 { "Code" }
        @match &manifest.run {
            _ if manifest.commands().next().is_some() => p {
                strong.warn { "Runs its own code" }
                @for words in manifest.commands() { br; code { (words.join(" ")) } }
            },
            Some(Run::Builtin(name)) => p { "Runs no code of its own: it uses hookpack's built-in " code { (name) } "." },
            _ => p { "Runs no code of its own." },
        }
        h2 { "Events" }
        ul {
            @for hook in &manifest.hooks {
                li { (hook.event) @if let Some(matcher) = &hook.matcher { " " (alternatives(matcher)) } }
            }
            @if manifest.hooks.is_empty() { li { "None" } }
        }
        @if !manifest.files.is_empty() {
            h2 { "Places in .claude/" }
            ul { @for target in manifest.files.keys() { li { code { (target) } } } }
        }
    }
}

/// A long matcher wraps between its alternatives.
fn alternatives(matcher: &str) -> Markup {
    html! {
        code.matcher { @for part in matcher.split_inclusive('|') { span { (part) } } }
    }
}
