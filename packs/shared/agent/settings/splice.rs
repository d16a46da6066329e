//! Adding items to a JSON container in the file's own layout, and taking exactly those bytes out.

use std::ops::Range;

use super::json::{Item, Node, WHITESPACE};

const LINE_ENDS: [char; 2] = ['\r', '\n'];

/// New JSON, not yet laid out.
pub enum Fragment {
    Literal(String),
    Array(Vec<Fragment>),
    Object(Vec<(&'static str, Fragment)>),
}

impl Fragment {
    pub fn string(text: &str) -> Self {
        Self::Literal(serde_json::Value::from(text).to_string())
    }
}

pub struct Splice {
    pub range: Range<usize>,
    pub text: String,
}

impl Splice {
    pub fn insert(at: usize, text: String) -> Self {
        Self {
            range: at..at,
            text,
        }
    }

    pub fn delete(range: Range<usize>) -> Self {
        Self {
            range,
            text: String::new(),
        }
    }
}

/// Applies splices that do not overlap.
pub fn apply(text: &str, mut splices: Vec<Splice>) -> String {
    splices.sort_by_key(|splice| splice.range.start);
    let (mut result, mut done) = (String::with_capacity(text.len()), 0);
    for splice in splices {
        result.extend([&text[done..splice.range.start], &splice.text]);
        done = splice.range.end;
    }
    result + &text[done..]
}

pub fn line_end(text: &str) -> &'static str {
    match text.find(LINE_ENDS).map(|at| &text[at..]) {
        Some(rest) if rest.starts_with("\r\n") => "\r\n",
        Some(rest) if rest.starts_with('\r') => "\r",
        _ => "\n",
    }
}

fn gap_before(text: &str, offset: usize) -> &str {
    &text[text[..offset].trim_end_matches(WHITESPACE).len()..offset]
}

fn indent_at(text: &str, offset: usize) -> &str {
    let line = &text[text[..offset].rfind(LINE_ENDS).map_or(0, |at| at + 1)..offset];
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

/// Whether an empty container has its brackets on different lines.
pub fn is_open(container: Node) -> bool {
    let inside = &container.raw()[1..container.raw().len() - 1];
    inside.trim_matches(WHITESPACE).is_empty() && inside.contains(LINE_ENDS)
}

/// How a document is laid out.
pub struct Layout<'a> {
    line_end: &'static str,
    step: &'a str,
    /// What follows a colon, and a comma within a line.
    space: &'static str,
    one_line: bool,
}

impl<'a> Layout<'a> {
    pub fn of(root: Node<'a>) -> Self {
        let (text, members) = (root.text, root.members());
        let on_own_line = members
            .iter()
            .find(|member| gap_before(text, member.start).contains(LINE_ENDS));
        let step = on_own_line.map(|member| indent_at(text, member.start));
        let tight = members
            .first()
            .is_some_and(|member| gap_before(text, member.value.start).is_empty());
        Self {
            line_end: line_end(text),
            step: step.map_or("  ", |step| {
                step.strip_prefix(indent_at(text, root.start))
                    .unwrap_or(step)
            }),
            space: if tight { "" } else { " " },
            one_line: !members.is_empty() && !root.raw().contains(LINE_ENDS),
        }
    }

    /// Adds a last item: a member if it has a name, or else an element.
    pub fn append(&self, container: Node, name: Option<&str>, value: &Fragment) -> Splice {
        let text = container.text;
        let item = |line_start: Option<&str>| self.item(name, value, line_start);
        if let Some(last) = container.items().last() {
            let gap = gap_before(text, last.start);
            let added = if gap.contains(LINE_ENDS) {
                let line_start = format!("{}{}", line_end(gap), indent_at(text, last.start));
                format!(",{line_start}{}", item(Some(&line_start)))
            } else {
                format!(",{}{}", self.space, item(None))
            };
            return Splice::insert(last.value.end, added);
        }
        let outer = format!("{}{}", self.line_end, indent_at(text, container.start));
        let inner = format!("{outer}{}", self.step);
        if self.one_line {
            Splice::insert(container.end - 1, item(None))
        } else if is_open(container) {
            Splice::insert(
                container.start + 1,
                format!("{inner}{}", item(Some(&inner))),
            )
        } else {
            Splice::insert(
                container.end - 1,
                format!("{inner}{}{outer}", item(Some(&inner))),
            )
        }
    }

    /// `line_start` is the line end and indent before the item, or `None` to keep to one line.
    fn item(&self, name: Option<&str>, value: &Fragment, line_start: Option<&str>) -> String {
        let label = name.map(|name| format!("{}:{}", serde_json::Value::from(name), self.space));
        let (open, items, close): (_, Vec<_>, _) = match value {
            Fragment::Literal(text) => return label.unwrap_or_default() + text,
            Fragment::Array(values) => {
                ('[', values.iter().map(|value| (None, value)).collect(), ']')
            }
            Fragment::Object(members) => (
                '{',
                members
                    .iter()
                    .map(|(name, value)| (Some(*name), value))
                    .collect(),
                '}',
            ),
        };
        let inner = line_start.map(|outer| format!("{outer}{}", self.step));
        let items: Vec<_> = items
            .into_iter()
            .map(|(name, value)| self.item(name, value, inner.as_deref()))
            .collect();
        let body = match inner.zip(line_start) {
            _ if items.is_empty() => String::new(),
            Some((inner, outer)) => format!("{inner}{}{outer}", items.join(&format!(",{inner}"))),
            None => items.join(&format!(",{}", self.space)),
        };
        format!("{}{open}{body}{close}", label.unwrap_or_default())
    }
}

/// Removes the items that are marked, each with the comma and spacing that [`Layout::append`] gave it.
/// `was_open` is what [`is_open`] said of the container before anything was added.
pub fn remove(container: Node, items: &[(Item, bool)], was_open: bool) -> Vec<Splice> {
    let (Some((first, _)), Some((last, _))) = (items.first(), items.last()) else {
        return Vec::new();
    };
    let Some(kept) = items.iter().position(|(_, marked)| !marked) else {
        let inside = container.start + 1;
        return vec![Splice::delete(
            match container.text[inside..first.start].find(LINE_ENDS) {
                Some(_) if was_open => inside..last.value.end,
                Some(line_end) => inside + line_end..container.end - 1,
                None => first.start..last.value.end,
            },
        )];
    };
    let later = items[kept..].windows(2).filter(|pair| pair[1].1);
    let later = later.map(|pair| pair[0].0.value.end..pair[1].0.value.end);
    later
        .chain((kept > 0).then_some(first.start..items[kept].0.start))
        .map(Splice::delete)
        .collect()
}
