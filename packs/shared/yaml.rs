//! YAML as a tree that knows its line numbers. Every scalar stays text.

use std::collections::HashMap;
use std::rc::Rc;

use saphyr_parser::{Event, Parser};

const MAX_DEPTH: usize = 64;

/// An alias shares its anchor's value, so a small file cannot grow into a large tree.
#[derive(Debug, Clone, Default)]
pub(crate) struct Node {
    pub line: usize,
    depth: usize,
    value: Value,
}

#[derive(Debug, Clone, Default)]
enum Value {
    #[default]
    Missing,
    Text(Rc<str>),
    List(Rc<[Node]>),
    /// Keys and values in turn.
    Map(Rc<[Node]>),
}

/// The first document, or `None` if the text is not YAML or nests too deeply.
pub(crate) fn parse(text: &str) -> Option<Node> {
    let mut anchors: HashMap<usize, Node> = HashMap::new();
    let mut open: Vec<(usize, usize, Vec<Node>)> = Vec::new();
    for event in Parser::new_from_str(text) {
        let (event, span) = event.ok()?;
        let line = span.start.line();
        let (anchor, node) = match event {
            Event::SequenceStart(anchor, _) | Event::MappingStart(anchor, _) => {
                open.push((anchor, line, Vec::new()));
                continue;
            }
            Event::SequenceEnd | Event::MappingEnd => {
                let (anchor, line, items) = open.pop()?;
                let depth = 1 + items.iter().map(|item| item.depth).max().unwrap_or(0);
                let value = match event {
                    Event::SequenceEnd => Value::List(items.into()),
                    _ => Value::Map(items.into()),
                };
                (anchor, Node { line, depth, value })
            }
            Event::Scalar(text, _, anchor, _) => {
                let (depth, value) = (0, Value::Text(text.into()));
                (anchor, Node { line, depth, value })
            }
            Event::Alias(anchor) => (0, anchors.get(&anchor)?.clone()),
            _ => continue,
        };
        if node.depth > MAX_DEPTH {
            return None;
        }
        if anchor > 0 {
            anchors.insert(anchor, node.clone());
        }
        match open.last_mut() {
            Some((_, _, items)) => items.push(node),
            None => return Some(node),
        }
    }
    None
}

impl Node {
    pub(crate) fn text(&self) -> Option<&str> {
        match &self.value {
            Value::Text(text) => Some(text),
            _ => None,
        }
    }

    pub(crate) fn exists(&self) -> bool {
        !matches!(self.value, Value::Missing)
    }

    pub(crate) fn is_true(&self) -> bool {
        self.text() == Some("true")
    }

    /// A list's items. Any other value counts as a list of one.
    pub(crate) fn items(&self) -> &[Self] {
        match &self.value {
            Value::Missing => &[],
            Value::List(items) => items,
            _ => std::slice::from_ref(self),
        }
    }

    /// A map's keys and values, in the order written.
    pub(crate) fn entries(&self) -> impl Iterator<Item = (&str, &Self)> {
        let pairs = match &self.value {
            Value::Map(items) => items.as_chunks::<2>().0,
            _ => &[],
        };
        let pairs = pairs.iter();
        pairs.filter_map(|[key, value]| Some((key.text()?, value)))
    }

    /// The value of a key, in this map or in one that it merges with `<<`. It may be missing.
    pub(crate) fn get(&self, key: &str) -> Self {
        let own = |map: &Self, key: &str| {
            let found = map.entries().find(|(name, _)| *name == key);
            found.map(|(_, value)| value.clone())
        };
        let merged = || own(self, "<<")?.items().iter().find_map(|it| own(it, key));
        own(self, key).or_else(merged).unwrap_or_default()
    }
}
