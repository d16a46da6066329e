//! Markdown as a run of lines: what a reader would see, and where each line stands in the file.

use pulldown_cmark::{CodeBlockKind, Event, LinkType, Options, Parser, Tag, TagEnd};

use super::checkbox;
use crate::shared::text::is_among;

/// Tags that only style text. Any other is kept, since `<paste output>` and `Vec<u8>` are text.
const STYLING_TAGS: &str =
    "b big br center code details div em font i kbd mark p small span strong sub summary sup u";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Heading(usize),
    Bullet,
    Paragraph,
    /// A later line of a paragraph or bullet.
    Wrapped,
    /// A whole code block.
    Code,
    TableHead,
    TableRow,
}

/// Emphasis and comments are gone from `text`. Code spans keep their backticks, struck text its
/// `~~`, and cells are joined by ` | `.
#[derive(Debug)]
pub(crate) struct Line {
    pub number: usize,
    pub indent: usize,
    pub kind: Kind,
    pub text: String,
    /// A horizontal rule lies between it and the line before.
    pub follows_rule: bool,
}

/// The lines of `source` from byte `start` on.
pub(crate) fn lines(source: &str, start: usize) -> Vec<Line> {
    let mut lines = Lines {
        source,
        ..Lines::default()
    };
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH;
    for (event, range) in Parser::new_ext(&source[start..], options).into_offset_iter() {
        lines.take(event, start + range.start);
    }
    lines.close();
    lines.done
}

/// A position that only moves forwards, so that finding every line's place is linear.
#[derive(Default)]
struct Cursor {
    offset: usize,
    row: usize,
    column: usize,
}

impl Cursor {
    /// Moves to the first visible character at or after `offset`.
    fn advance(&mut self, source: &str, offset: usize) {
        for &byte in &source.as_bytes()[self.offset..] {
            match byte {
                b'\n' => (self.row, self.column) = (self.row + 1, 0),
                b'\t' => self.column += 4 - self.column % 4,
                _ if byte != b' ' && self.offset >= offset => break,
                _ => self.column += 1,
            }
            self.offset += 1;
        }
    }
}

#[derive(Default)]
struct Lines<'a> {
    source: &'a str,
    cursor: Cursor,
    done: Vec<Line>,
    open: Option<Line>,
    wrapped: bool,
    lists: usize,
    /// Quotes around a list shift it to the right without nesting it in anything.
    outer_quotes: usize,
    struck: bool,
    in_comment: bool,
    after_rule: bool,
    /// Inside an indented block that is more likely a slip than code.
    over_indented: bool,
    link_targets: Vec<String>,
}

impl Lines<'_> {
    fn take(&mut self, event: Event, at: usize) {
        match event {
            Event::Start(tag) => self.start(tag, at),
            Event::End(tag) => self.end(tag, at),
            Event::Text(text) | Event::Html(text) if self.is_in(Kind::Code) => self.push(&text, at),
            Event::Text(text) if self.over_indented => self.raw_lines(&text, at),
            // An escaped bracket opens no box.
            Event::Text(text) if text.starts_with('[') && self.source[..at].ends_with('\\') => {
                self.push(&format!("\\{text}"), at);
            }
            Event::Text(text) if text.contains('`') => self.push(&text.replace('`', "'"), at),
            Event::Text(text) => self.push(&text, at),
            Event::Code(code) => self.push(&format!("`{}`", code.replace('`', "'")), at),
            Event::Html(html) => self.raw_lines(&html, at),
            Event::InlineHtml(html) => self.html(&html, at),
            Event::Rule => self.after_rule = true,
            Event::SoftBreak | Event::HardBreak => self.wrap(),
            _ => {}
        }
    }

    fn start(&mut self, tag: Tag, at: usize) {
        match tag {
            Tag::Item => self.begin(Kind::Bullet, at),
            Tag::Heading { level, .. } if self.lists == 0 => {
                self.begin(Kind::Heading(level as usize), at);
            }
            Tag::TableHead => self.begin(Kind::TableHead, at),
            Tag::TableRow => self.begin(Kind::TableRow, at),
            Tag::CodeBlock(CodeBlockKind::Indented) if self.is_slip(at) => {
                self.close();
                self.over_indented = true;
            }
            Tag::CodeBlock(_) => self.begin(Kind::Code, at),
            Tag::HtmlBlock if self.source[at..].trim_start().starts_with("<pre") => {
                self.begin(Kind::Code, at);
            }
            // A bullet that is still empty takes the block's first line as its own.
            Tag::Paragraph | Tag::Heading { .. } | Tag::HtmlBlock
                if self.open.as_ref().is_none_or(|line| !line.text.is_empty()) =>
            {
                self.close();
            }
            Tag::List(_) => self.lists += 1,
            Tag::BlockQuote(_) if self.lists == 0 => self.outer_quotes += 1,
            Tag::Strikethrough => {
                self.push("~~", at);
                self.struck = true;
            }
            Tag::Link {
                link_type,
                dest_url,
                ..
            }
            | Tag::Image {
                link_type,
                dest_url,
                ..
            } => {
                let adds_nothing = matches!(link_type, LinkType::Autolink | LinkType::Email)
                    || dest_url.starts_with('#');
                let target = if adds_nothing { "" } else { &dest_url };
                self.link_targets.push(target.to_owned());
            }
            Tag::Emphasis | Tag::Strong => self.push("", at),
            _ => {}
        }
    }

    fn end(&mut self, tag: TagEnd, at: usize) {
        match tag {
            TagEnd::Emphasis | TagEnd::Strong => {}
            TagEnd::Strikethrough => {
                self.push("~~", at);
                self.struck = false;
            }
            TagEnd::Link | TagEnd::Image => {
                if let Some(target) = self.link_targets.pop().filter(|url| !url.is_empty()) {
                    self.push(&format!(" ({target})"), at);
                }
            }
            TagEnd::TableCell => self.push(" | ", at),
            TagEnd::List(_) => self.lists -= 1,
            TagEnd::BlockQuote(_) if self.lists == 0 => self.outer_quotes -= 1,
            _ => {
                self.close();
                (self.over_indented, self.in_comment) = (false, false);
            }
        }
    }

    fn is_in(&self, kind: Kind) -> bool {
        self.open.as_ref().is_some_and(|line| line.kind == kind)
    }

    /// Whether the indented block at `at` lies in a list, or is a list of boxes under a heading.
    fn is_slip(&self, at: usize) -> bool {
        let last = self.done.last();
        let under_heading = last.is_some_and(|line| matches!(line.kind, Kind::Heading(_)));
        let first_line = self.source[at..].trim_start().lines().next();
        self.lists > 0 || (under_heading && first_line.and_then(checkbox::after_bullet).is_some())
    }

    fn begin(&mut self, kind: Kind, at: usize) {
        self.close();
        self.cursor.advance(self.source, at);
        self.open = Some(Line {
            number: self.cursor.row + 1,
            indent: self.cursor.column.saturating_sub(2 * self.outer_quotes),
            kind,
            text: String::from(if self.struck { "~~" } else { "" }),
            follows_rule: std::mem::take(&mut self.after_rule),
        });
    }

    fn push(&mut self, text: &str, at: usize) {
        if self.open.is_none() {
            let kind = if self.wrapped {
                Kind::Wrapped
            } else {
                Kind::Paragraph
            };
            self.begin(kind, at);
        }
        if let Some(line) = &mut self.open {
            line.text.push_str(text);
        }
    }

    fn wrap(&mut self) {
        if let Some(line) = &mut self.open {
            if self.struck {
                line.text.push_str("~~");
            }
            // Several lines above a rule are a paragraph and a rule, whatever CommonMark says.
            if matches!(line.kind, Kind::Heading(_)) {
                line.kind = Kind::Paragraph;
            }
        }
        self.close();
        self.wrapped = true;
    }

    fn close(&mut self) {
        self.wrapped = false;
        let Some(mut line) = self.open.take() else {
            return;
        };
        let mut text = line.text.trim();
        match line.kind {
            Kind::TableHead | Kind::TableRow => text = text.strip_suffix(" |").unwrap_or(text),
            // CommonMark sees no list in `2. [ ] x` under a paragraph, or in one indented too far.
            Kind::Paragraph | Kind::Wrapped => {
                if let Some(item) = checkbox::after_bullet(text) {
                    (line.kind, text) = (Kind::Bullet, item);
                }
            }
            _ => {}
        }
        if text.len() != line.text.len() {
            line.text = String::from(text);
        }
        if !line.text.is_empty() || line.kind == Kind::Bullet {
            self.done.push(line);
        }
    }

    /// Lines that the parser passes on unread, which people still mean as text.
    fn raw_lines(&mut self, text: &str, mut at: usize) {
        for line in text.split_inclusive('\n') {
            if !line.trim().is_empty() {
                self.html(line, at);
                self.close();
            }
            at += line.len();
        }
    }

    fn html(&mut self, mut html: &str, at: usize) {
        while !html.is_empty() {
            if self.in_comment {
                let after = html.split_once("-->");
                self.in_comment = after.is_none();
                html = after.map_or("", |(_, rest)| rest);
            } else if let Some(comment) = html.strip_prefix("<!--") {
                (self.in_comment, html) = (true, comment);
            } else {
                let (piece, rest) = html.split_at(piece_length(html));
                self.push(shown(piece), at);
                html = rest;
            }
        }
    }
}

/// The length of the tag, or of the text before the next tag, at the start of `html`.
fn piece_length(html: &str) -> usize {
    let mut brackets = html.match_indices(['<', '>']).filter(|(at, _)| *at > 0);
    brackets
        .next()
        .map_or(html.len(), |(at, bracket)| at + usize::from(bracket == ">"))
}

fn shown(piece: &str) -> &str {
    let Some(tag) = piece.strip_prefix('<') else {
        return piece;
    };
    let mut names = tag.trim_start_matches('/').split([' ', '/', '>']);
    match names.next().unwrap_or_default() {
        "del" | "s" | "strike" => "~~",
        "br" => " ",
        name if is_among(name, STYLING_TAGS) => "",
        _ => piece,
    }
}
