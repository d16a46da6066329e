//! Strict JSON, read one level at a time, with the position of every value.

use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use crate::shared::agent::Agent;

const MAX_BYTES: usize = 8 << 20;
const MAX_DEPTH: usize = 128;
pub const BOM: char = '\u{feff}';
pub const WHITESPACE: [char; 4] = [' ', '\t', '\r', '\n'];

/// Something wrong in a settings file, with its place and its cure.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Fault {
    line: usize,
    column: usize,
    cause: String,
    pub fix: String,
}

impl Fault {
    pub(super) fn at(
        text: &str,
        offset: usize,
        cause: impl Into<String>,
        fix: impl Into<String>,
    ) -> Self {
        let before = text[..text.floor_char_boundary(offset)].trim_start_matches(BOM);
        let line = before.rsplit('\n').next().unwrap_or_default();
        Self {
            line: before.matches('\n').count() + 1,
            column: line.chars().count() + 1,
            cause: cause.into(),
            fix: fix.into(),
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "line {}, column {}: {}",
            self.line, self.column, self.cause
        )
    }
}

/// A value in a document that is known to be valid.
#[derive(Debug, Clone, Copy)]
pub struct Node<'a> {
    pub text: &'a str,
    pub start: usize,
    pub end: usize,
}

/// A member of an object or an element of an array.
#[derive(Debug, Clone)]
pub struct Item<'a> {
    /// Empty in an array.
    pub name: String,
    /// Where the member's name begins.
    pub start: usize,
    pub value: Node<'a>,
}

pub fn decode(bytes: &[u8]) -> Result<&str, Fault> {
    if bytes.len() > MAX_BYTES {
        let cause = format!("the file is over the limit of {} MiB", MAX_BYTES >> 20);
        return Err(Fault::at(
            "",
            0,
            cause,
            "move what is not settings out of it",
        ));
    }
    let valid = bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid());
    match valid
        .find('\0')
        .or((valid.len() < bytes.len()).then_some(valid.len()))
    {
        Some(offset) => Err(Fault::at(
            valid,
            offset,
            "this is not UTF-8 text",
            "save the file as UTF-8",
        )),
        None => Ok(valid),
    }
}

/// The top-level value, or `None` for a blank file.
pub fn parse(text: &str, agent: Agent) -> Result<Option<Node<'_>>, Fault> {
    let body = text.strip_prefix(BOM).unwrap_or(text);
    if body.trim_matches(WHITESPACE).is_empty() {
        return Ok(None);
    }
    let raw = serde_json::from_str(body).map_err(|error| explain(text, body, &error, agent))?;
    check_depth(text)?;
    Ok(Some(Node::within(text, raw)))
}

fn explain(text: &str, body: &str, error: &serde_json::Error, agent: Agent) -> Fault {
    let lines_before = body.split_inclusive('\n').take(error.line() - 1);
    let line_start = text.len() - body.len() + lines_before.map(str::len).sum::<usize>();
    let offset = text.floor_char_boundary(line_start + error.column().saturating_sub(1));
    let (before, rest) = (text[..offset].trim_end_matches(WHITESPACE), &text[offset..]);
    let fix = |action| format!("{action}; {agent} silently ignores every hook in a file like this");
    if rest.starts_with("//") || rest.starts_with("/*") {
        Fault::at(
            text,
            offset,
            "a comment is not strict JSON",
            fix("remove the comment"),
        )
    } else if before.ends_with(',') && rest.starts_with(['}', ']']) {
        Fault::at(
            text,
            before.len() - 1,
            "a trailing comma is not strict JSON",
            fix("remove the comma"),
        )
    } else {
        let message = error.to_string();
        let cause = message.split(" at line ").next().unwrap_or_default();
        Fault::at(
            text,
            offset,
            format!("not valid JSON: {cause}"),
            fix("fix the JSON"),
        )
    }
}

fn check_depth(text: &str) -> Result<(), Fault> {
    let (mut depth, mut in_string) = (0, false);
    let mut bytes = text.bytes().enumerate();
    while let Some((offset, byte)) = bytes.next() {
        match byte {
            b'\\' => drop(bytes.next()),
            b'"' => in_string = !in_string,
            b'{' | b'[' if !in_string => depth += 1,
            b'}' | b']' if !in_string => depth -= 1,
            _ => {}
        }
        if depth > MAX_DEPTH {
            let cause = format!("nesting is over the limit of {MAX_DEPTH} levels");
            return Err(Fault::at(text, offset, cause, "flatten this value"));
        }
    }
    Ok(())
}

/// An object's members in order, duplicates included.
struct Members<'a>(Vec<(&'a RawValue, &'a RawValue)>);

impl<'de> Visitor<'de> for Members<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(member) = map.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}

impl<'a> Node<'a> {
    fn within(text: &'a str, raw: &'a RawValue) -> Self {
        let start = raw.get().as_ptr().addr() - text.as_ptr().addr();
        Self {
            text,
            start,
            end: start + raw.get().len(),
        }
    }

    pub fn raw(self) -> &'a str {
        &self.text[self.start..self.end]
    }

    pub fn is_object(self) -> bool {
        self.raw().starts_with('{')
    }

    pub fn is_array(self) -> bool {
        self.raw().starts_with('[')
    }

    pub fn read<T: Deserialize<'a>>(self) -> Option<T> {
        serde_json::from_str(self.raw()).ok()
    }

    /// An object's members; none for any other value.
    pub fn members(self) -> Vec<Item<'a>> {
        let members =
            serde_json::Deserializer::from_str(self.raw()).deserialize_map(Members(Vec::new()));
        let item = |(name, value)| {
            let name = Node::within(self.text, name);
            Item {
                name: name.read().unwrap_or_default(),
                start: name.start,
                value: Node::within(self.text, value),
            }
        };
        members.map_or(Vec::new(), |members| {
            members.0.into_iter().map(item).collect()
        })
    }

    /// An array's elements; none for any other value.
    pub fn elements(self) -> Vec<Item<'a>> {
        let values = self
            .read::<Vec<&RawValue>>()
            .unwrap_or_default()
            .into_iter();
        let nodes = values.map(|value| Node::within(self.text, value));
        nodes
            .map(|value| Item {
                name: String::new(),
                start: value.start,
                value,
            })
            .collect()
    }

    pub fn items(self) -> Vec<Item<'a>> {
        if self.is_array() {
            self.elements()
        } else {
            self.members()
        }
    }

    /// The last member of this name, which is the one that the client reads.
    pub fn get(self, name: &str) -> Option<Self> {
        self.members()
            .into_iter()
            .rfind(|member| member.name == name)
            .map(|member| member.value)
    }

    pub fn fault(self, cause: impl Into<String>, fix: impl Into<String>) -> Fault {
        Fault::at(self.text, self.start, cause, fix)
    }
}
