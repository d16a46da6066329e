//! From nothing to an installed pack, in the order that works.

use maud::{Markup, html};

use super::{Catalogue, command};

impl Catalogue<'_> {
    /// `licence` is the sentence that says when a key is needed, if one ever is.
    pub(super) fn steps(&self, install: &Markup, licence: Option<&str>) -> Markup {
        let registry = &self.index.name;
        let url = html! { span.url { "URL" } };
        let add =
            command(&html! { "hookpack registry add " (registry) " " (url) " --key " (self.key) });
        let file = |name| html! { span.url data-file=(name) { "URL/" (name) } };
        html! {
            ol.steps {
                @if self.folder.join("install.sh").exists() {
                    li {
                        "Install hookpack. This also adds this registry. On macOS or Linux:"
                        (command(&html! { "curl -fsSL " (file("install.sh")) " | sh" }))
                        @if self.folder.join("install.ps1").exists() {
                            "On Windows, in PowerShell:"
                            (command(&html! { "irm " (file("install.ps1")) " | iex" }))
                        }
                        details { summary { "Have hookpack already? Add this registry" } (add) }
                    }
                } @else {
                    li {
                        "Install hookpack. This registry does not serve it: ask whoever runs the registry \
                        for a release, or build it with Rust in a copy of its source:"
                        (command(&html! { "cargo install --locked --path ." }))
                    }
                    li { "Tell hookpack to trust this registry." (add) }
                }
                @if let Some(licence) = licence {
                    li {
                        (licence) " "
                        @match self.index.shop_url() {
                            Some(shop) => { "Buy one at " a href=(shop) { (shop) } }
                            None => { "Ask whoever runs this registry for one" }
                        }
                        ", then log in with it."
                        (command(&html! { "hookpack login --registry " (registry) }))
                    }
                }
                li { "In your project's folder, install the pack." (command(install)) }
            }
        }
    }
}
