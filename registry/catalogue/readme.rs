//! A publisher's Markdown as HTML that runs nothing and loads nothing.

use maud::{Markup, PreEscaped, html};
use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, LinkType, Options, Parser, Tag, TagEnd};

use crate::Pack;

const MAX_SHOWN: usize = 512 * 1024;

pub(super) fn render(pack: &Pack) -> Markup {
    let mut files = pack.files().iter();
    match files.find(|(path, _)| path.eq_ignore_ascii_case("README.md")) {
        None => html! { p.empty { "This pack has no README." } },
        Some((_, file)) if file.bytes.len() > MAX_SHOWN => {
            html! { p.empty { "This pack's README is too long to show here." } }
        }
        Some((_, file)) => {
            let text = String::from_utf8_lossy(&file.bytes);
            PreEscaped(to_html(text.trim_start_matches('\u{feff}')))
        }
    }
}

fn is_web_address(target: &str) -> bool {
    url::Url::parse(target).is_ok_and(|url| matches!(url.scheme(), "http" | "https" | "mailto"))
}

/// The page has its own `h1`.
fn demoted(level: HeadingLevel) -> HeadingLevel {
    HeadingLevel::try_from(level as usize + 1).unwrap_or(HeadingLevel::H6)
}

fn to_html(markdown: &str) -> String {
    let options =
        Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    let mut links_kept = Vec::new();
    let events = Parser::new_ext(markdown, options).filter_map(|mut event| {
        match &mut event {
            Event::Html(text) | Event::InlineHtml(text) => return Some(Event::Text(text.clone())),
            Event::Start(tag @ Tag::HtmlBlock) => *tag = Tag::CodeBlock(CodeBlockKind::Indented),
            Event::End(tag @ TagEnd::HtmlBlock) => *tag = TagEnd::CodeBlock,
            Event::Start(Tag::CodeBlock(kind)) => *kind = CodeBlockKind::Indented,
            Event::Start(Tag::Heading { level, .. }) | Event::End(TagEnd::Heading(level)) => {
                *level = demoted(*level);
            }
            // An image would tell its host who is reading, so only its description is kept.
            Event::Start(Tag::Image { .. }) | Event::End(TagEnd::Image) => return None,
            Event::Start(Tag::Link {
                link_type,
                dest_url,
                ..
            }) => {
                let keep = *link_type == LinkType::Email || is_web_address(dest_url);
                links_kept.push(keep);
                return keep.then_some(event);
            }
            Event::End(TagEnd::Link) => return links_kept.pop()?.then_some(event),
            _ => {}
        }
        Some(event)
    });
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events);
    html
}

#[cfg(test)]
mod tests {
    use super::to_html;

    #[test]
    fn markup_in_a_readme_is_shown_as_text() {
        assert_eq!(
            to_html("<script>a()</script>\n\nx <img src=y onerror=z>"),
            "<pre><code>&lt;script&gt;a()&lt;/script&gt;\n</code></pre>\n<p>x &lt;img src=y onerror=z&gt;</p>\n"
        );
    }

    #[test]
    fn only_web_links_are_kept_and_no_images() {
        for target in [
            "javascript:a",
            "JaVa&#9;Script:a",
            "data:text/html,a",
            "//host",
            "other.md",
        ] {
            assert_eq!(to_html(&format!("[a]({target})")), "<p>a</p>\n");
        }
        assert_eq!(
            to_html("[![badge](https://example.com/b.svg)](https://example.com)"),
            "<p><a href=\"https://example.com\">badge</a></p>\n"
        );
    }
}
