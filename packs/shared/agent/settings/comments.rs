//! JSON with comments. They are blanked out, so that every position stays what it was.

use std::borrow::Cow;
use std::ops::Range;
use std::path::Path;

use anyhow::Context as _;
use serde_json::Value;

use super::splice::{Splice, line_end};
use crate::shared::fs::{MAX_DOCUMENT, read_text};

/// Where the comments are. One that is never closed is left for the parser to object to.
fn comments(text: &str) -> Vec<Range<usize>> {
    let (mut found, mut in_string, mut at) = (Vec::new(), false, 0);
    while at < text.len() {
        at += match &text.as_bytes()[at..] {
            [b'\\', ..] if in_string => 2,
            [b'"', ..] => {
                in_string = !in_string;
                1
            }
            [b'/', kind @ (b'/' | b'*'), ..] if !in_string => {
                let rest = &text[at + 2..];
                let length = match kind {
                    b'/' => rest.find(['\r', '\n']).unwrap_or(rest.len()) + 2,
                    _ if let Some(end) = rest.find("*/") => end + 4,
                    _ => break,
                };
                found.push(at..at + length);
                length
            }
            _ => 1,
        };
    }
    found
}

pub(crate) fn blanked(text: &str) -> Cow<'_, str> {
    let mut blanked = Cow::Borrowed(text);
    for comment in comments(text) {
        let spaces = " ".repeat(comment.len());
        blanked.to_mut().replace_range(comment, &spaces);
    }
    blanked
}

/// Puts back any comment that the splices would take out: the user wrote it.
pub(super) fn keep(text: &str, splices: &mut [Splice]) {
    let comments = comments(text);
    for splice in splices {
        let first = comments.partition_point(|it| it.start < splice.range.start);
        let inside = comments[first..]
            .iter()
            .take_while(|it| it.end <= splice.range.end);
        for comment in inside {
            splice
                .text
                .extend([" ", &text[comment.clone()], line_end(text)]);
        }
    }
}

/// An agent's own JSON file, which may have comments. `Null` if there is none.
pub(in crate::shared::agent) fn read_commented(file: &Path) -> anyhow::Result<Value> {
    let text = read_text(file, MAX_DOCUMENT)?.unwrap_or_default();
    match blanked(&text).trim() {
        "" => Ok(Value::Null),
        json => {
            serde_json::from_str(json).with_context(|| format!("cannot read {}", file.display()))
        }
    }
}
