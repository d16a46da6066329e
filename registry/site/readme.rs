//! A publisher's Markdown as HTML that runs nothing and loads nothing.

use maud::{Markup, PreEscaped, html};
use percent_encoding::percent_decode_str;
use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, LinkType, Options, Parser, Tag, TagEnd};

use crate::Pack;

const MAX_SHOWN: usize = 512 * 1024;

/// Gives the address on this site for a path that a README links to, if there is one.
type Places<'a> = &'a dyn Fn(&str) -> Option<String>;

pub(super) fn render(pack: &Pack, places: Places) -> Markup {
    match pack.readme() {
        None => html! { p.empty { "This pack has no README." } },
        Some(bytes) if bytes.len() > MAX_SHOWN => {
            html! { p.empty { "This pack's README is too long to show here." } }
        }
        Some(bytes) => {
            let text = String::from_utf8_lossy(bytes);
            let markdown = text.trim_start_matches('\u{feff}');
            PreEscaped(to_html(
                without_title(markdown, pack.manifest().name.as_str()),
                places,
            ))
        }
    }
}

fn is_web_address(target: &str) -> bool {
    url::Url::parse(target).is_ok_and(|url| matches!(url.scheme(), "http" | "https" | "mailto"))
}

/// The page has the pack's name as its title already.
fn without_title<'a>(markdown: &'a str, name: &str) -> &'a str {
    match markdown.split_once('\n') {
        Some((first, rest)) if first.trim().strip_prefix("# ") == Some(name) => rest,
        _ => markdown,
    }
}

/// A heading's anchor as GitHub makes it, with a prefix that keeps it from the page's own ids.
fn anchor(heading: &str) -> String {
    let slug = heading.to_lowercase().replace(' ', "-");
    let kept = |c: char| c.is_alphanumeric() || matches!(c, '-' | '_');
    format!("readme-{}", slug.replace(|c| !kept(c), ""))
}

fn add_anchors(events: &mut [Event]) {
    // From the end, so that a heading's words are known when its start is reached.
    let mut words = Vec::new();
    for event in events.iter_mut().rev() {
        match event {
            Event::End(TagEnd::Heading(_)) => words.clear(),
            Event::Text(text) | Event::Code(text) => words.push(text.to_string()),
            Event::Start(Tag::Heading { id, .. }) => {
                *id = Some(anchor(&words.drain(..).rev().collect::<String>()).into());
            }
            _ => {}
        }
    }
}

fn to_html(markdown: &str, places: Places) -> String {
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
                // The page has its own `h1`.
                *level = HeadingLevel::H2.max(*level);
            }
            // An image would tell its host who is reading, so only its description is kept.
            Event::Start(Tag::Image { .. }) | Event::End(TagEnd::Image) => return None,
            Event::Start(Tag::Link {
                link_type,
                dest_url,
                ..
            }) => {
                let within = match dest_url.split_once('#').unwrap_or((dest_url, "")) {
                    ("", heading) => Some(format!("#{}", anchor(heading))),
                    (path, _) => places(&percent_decode_str(path).decode_utf8_lossy()),
                };
                let keep =
                    within.is_some() || *link_type == LinkType::Email || is_web_address(dest_url);
                if let Some(address) = within {
                    *dest_url = address.into();
                }
                links_kept.push(keep);
                return keep.then_some(event);
            }
            Event::End(TagEnd::Link) => return links_kept.pop()?.then_some(event),
            _ => {}
        }
        Some(event)
    });
    let mut events: Vec<_> = events.collect();
    add_anchors(&mut events);
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events.into_iter());
    html
}

#[cfg(test)]
mod tests {
    use super::without_title;

    fn to_html(markdown: &str) -> String {
        super::to_html(markdown, &|_| None)
    }

    #[test]
    fn a_link_to_a_heading_finds_it() {
        assert_eq!(
            to_html("[a](#what-rm-cant-do)\n## What `rm` can't \"do\""),
            "<p><a href=\"#readme-what-rm-cant-do\">a</a></p>\n\
             <h2 id=\"readme-what-rm-cant-do\">What <code>rm</code> can't \"do\"</h2>\n"
        );
    }

    #[test]
    fn a_title_is_dropped_only_if_it_repeats_the_name() {
        assert_eq!(without_title("# lint\r\nText", "lint"), "Text");
        assert_eq!(without_title("# lint it\nText", "lint"), "# lint it\nText");
    }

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
