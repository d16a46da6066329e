//! One pack's page.

use maud::{Markup, html};

use super::{Catalogue, badges, command, readme};
use crate::{Pack, Release, Run};

impl Catalogue<'_> {
    pub(super) fn pack_page(&self, pack: &Pack, release: &Release) -> Markup {
        let name = &pack.manifest().name;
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
                article { (readme::render(pack)) }
            }
        };
        self.page("../", &format!("{name} · {}", self.index.name), &content)
    }

    fn installing(&self, pack: &Pack, release: &Release) -> Markup {
        let registry = &self.index.name;
        html! {
            @if release.yanked {
                p.empty { "Every release has been withdrawn. Projects that locked one can still install it." }
            } @else {
                (command(&html! {
                    "hookpack install " (pack.manifest().name)
                    @if !release.version.pre.is_empty() { "@" (release.version) }
                    " --registry " (registry)
                }))
                details {
                    summary {
                        "First time here? Add the registry" @if release.licensed { " and log in" }
                    }
                    (self.add_command())
                    @if release.licensed { (command(&html! { "hookpack login --registry " (registry) })) }
                }
            }
        }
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
