//! Reading a settings file: its shape, and the hook entries in it.

use std::rc::Rc;

use super::command::HookCommand;
use super::json::{self, Fault, Node};
use crate::shared::agent::matcher;

/// One of hookpack's handlers, with the event and matcher that lead to it. Those two are shared,
/// since a long one may lead to any number of handlers.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Entry {
    pub event: Rc<str>,
    /// `None` matches everything.
    pub matcher: Option<Rc<str>>,
    pub command: HookCommand,
    pub timeout: Option<u64>,
    pub fail_closed: bool,
}

/// A command handler, whoever wrote it.
pub struct Handler<'a> {
    pub event: Rc<str>,
    pub matcher: Option<Rc<str>>,
    pub command: String,
    pub(super) node: Node<'a>,
    /// Its matcher group, if no other handler is in it.
    pub(super) own_group: Option<Node<'a>>,
}

/// A settings file that is strict JSON, with at most one `hooks` object.
pub struct Settings<'a> {
    pub(super) text: &'a str,
    /// `None` in a blank file.
    pub(crate) root: Option<Node<'a>>,
    pub(crate) hooks: Option<Node<'a>>,
}

impl<'a> Settings<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Self, Fault> {
        let text = json::decode(bytes)?;
        let Some(root) = json::parse(text)? else {
            return Ok(Self {
                text,
                root: None,
                hooks: None,
            });
        };
        if !root.is_object() {
            return Err(root.fault(
                "the top level is not an object",
                "settings go between { and }",
            ));
        }
        let hooks = sole_member(root, "hooks")?;
        if let Some(hooks) = hooks.filter(|hooks| !hooks.is_object()) {
            return Err(hooks.fault(
                "`hooks` is not an object",
                "make it an object of events, or remove it",
            ));
        }
        Ok(Self {
            text,
            root: Some(root),
            hooks,
        })
    }

    /// An event's array, for adding to.
    pub(super) fn event(&self, name: &str) -> Result<Option<Node<'a>>, Fault> {
        match self
            .hooks
            .map_or(Ok(None), |hooks| sole_member(hooks, name))?
        {
            Some(event) if !event.is_array() => Err(event.fault(
                format!("`hooks.{name}` is not an array"),
                "put its matcher groups between [ and ]",
            )),
            event => Ok(event),
        }
    }

    pub fn handlers(&self) -> Vec<Handler<'a>> {
        let mut handlers = Vec::new();
        for event in self.hooks.map(Node::members).unwrap_or_default() {
            let name = Rc::<str>::from(event.name);
            for group in event.value.elements() {
                let matcher: Option<String> = group.value.get("matcher").and_then(Node::read);
                let matcher = matcher::normalised(matcher.as_deref()).map(Rc::<str>::from);
                let nodes = group.value.get("hooks").map(Node::elements);
                let nodes = nodes.unwrap_or_default();
                for node in &nodes {
                    handlers.extend(command_of(node.value).map(|command| Handler {
                        event: name.clone(),
                        matcher: matcher.clone(),
                        command,
                        node: node.value,
                        own_group: (nodes.len() == 1).then_some(group.value),
                    }));
                }
            }
        }
        handlers
    }

    /// The entries that are hookpack's.
    pub fn entries(&self) -> Vec<Entry> {
        self.handlers().iter().filter_map(Handler::entry).collect()
    }

    /// The value of a top-level boolean setting.
    pub fn switch(&self, name: &str) -> Option<bool> {
        self.root?.get(name)?.read()
    }
}

fn sole_member<'a>(object: Node<'a>, name: &str) -> Result<Option<Node<'a>>, Fault> {
    let mut found = object
        .members()
        .into_iter()
        .filter(|member| member.name == name);
    let first = found.next().map(|member| member.value);
    found.next().map_or(Ok(first), |second| {
        let fix = "merge the two; Claude Code reads only the last";
        Err(Fault::at(
            object.text,
            second.start,
            format!("`{name}` appears twice"),
            fix,
        ))
    })
}

fn command_of(handler: Node) -> Option<String> {
    handler
        .get("type")?
        .read::<String>()
        .filter(|kind| kind == "command")?;
    let command: String = handler.get("command")?.read()?;
    let Some(args) = handler.get("args").and_then(Node::read::<Vec<String>>) else {
        return Some(command);
    };
    shlex::try_join([&command].into_iter().chain(&args).map(String::as_str)).ok()
}

impl Handler<'_> {
    pub fn entry(&self) -> Option<Entry> {
        Some(Entry {
            command: HookCommand::parse(&self.command)?,
            event: self.event.clone(),
            matcher: self.matcher.clone(),
            timeout: self.timeout(),
            fail_closed: self
                .node
                .get("onFailure")
                .and_then(Node::read::<String>)
                .is_some_and(|mode| mode == "block"),
        })
    }

    pub fn timeout(&self) -> Option<u64> {
        self.node.get("timeout")?.read()
    }

    /// A key that keeps the client from running this handler, or from waiting for its answer.
    pub fn muting_key(&self) -> Option<&'static str> {
        let is_set = |key: &&str| {
            self.node
                .get(key)
                .is_some_and(|value| value.raw() != "false")
        };
        ["async", "asyncRewake", "if"].into_iter().find(is_set)
    }
}

impl Entry {
    /// Whether the two are for the same event, and have a pack in common.
    pub(super) fn overlaps(&self, other: &Self) -> bool {
        self.event == other.event && self.command.packs.iter().any(|it| other.command.names(it))
    }

    /// Whether they also have the same matcher.
    pub fn same_place(&self, other: &Self) -> bool {
        self.overlaps(other) && self.matcher == other.matcher
    }
}
