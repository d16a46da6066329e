//! Reading a settings file: its shape, and the hook entries in it.

use std::borrow::Cow;
use std::rc::Rc;

use super::command::{HookCommand, RELAY};
use super::comments;
use super::json::{self, Fault, Node};
use crate::shared::agent::{Agent, matcher};

/// One of hookpack's handlers, with the event and matcher that lead to it. Those two are shared,
/// since a long one may lead to any number of handlers.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Entry {
    pub event: Rc<str>,
    /// `None` matches everything.
    pub matcher: Option<Rc<str>>,
    pub command: HookCommand,
    /// In the agent's own unit.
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
    agent: Agent,
}

/// A settings file that is strict JSON, with at most one `hooks` object.
pub struct Settings<'a> {
    pub(super) text: &'a str,
    pub(super) agent: Agent,
    /// `None` in a blank file.
    pub(crate) root: Option<Node<'a>>,
    pub(crate) hooks: Option<Node<'a>>,
}

/// The text of an agent's settings file, less any comments that the agent allows.
pub struct SettingsText<'a>(Cow<'a, str>, Agent);

impl<'a> SettingsText<'a> {
    pub fn new(agent: Agent, bytes: &'a [u8]) -> Result<Self, Fault> {
        let text = json::decode(bytes)?;
        let has_comments = agent.profile().shape.has_comments;
        Ok(Self(
            if has_comments {
                comments::blanked(text)
            } else {
                text.into()
            },
            agent,
        ))
    }

    pub fn parse(&self) -> Result<Settings<'_>, Fault> {
        Settings::of(self.1, &self.0)
    }
}

impl<'a> Settings<'a> {
    /// Reads a file of Claude Code's.
    pub fn parse(bytes: &'a [u8]) -> Result<Self, Fault> {
        Self::of(Agent::Claude, json::decode(bytes)?)
    }

    fn of(agent: Agent, text: &'a str) -> Result<Self, Fault> {
        let Some(root) = json::parse(text, agent)? else {
            return Ok(Self {
                text,
                agent,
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
        let hooks = sole_member(root, "hooks", agent)?;
        if let Some(hooks) = hooks.filter(|hooks| !hooks.is_object()) {
            return Err(hooks.fault(
                "`hooks` is not an object",
                "make it an object of events, or remove it",
            ));
        }
        Ok(Self {
            text,
            agent,
            root: Some(root),
            hooks,
        })
    }

    /// An event's array, for adding to.
    pub(super) fn event(&self, name: &str) -> Result<Option<Node<'a>>, Fault> {
        match self
            .hooks
            .map_or(Ok(None), |hooks| sole_member(hooks, name, self.agent))?
        {
            Some(event) if !event.is_array() => Err(event.fault(
                format!("`hooks.{name}` is not an array"),
                "put its matcher groups between [ and ]",
            )),
            event => Ok(event),
        }
    }

    pub fn handlers(&self) -> Vec<Handler<'a>> {
        self.handlers_in(|_| true)
    }

    /// Leaves out, unread, the groups that cannot name hookpack even through an escape.
    pub(super) fn likely_own_handlers(&self) -> Vec<Handler<'a>> {
        self.handlers_in(|group| group.contains("hookpack") || group.contains("\\u"))
    }

    fn handlers_in(&self, is_wanted: impl Fn(&str) -> bool) -> Vec<Handler<'a>> {
        let mut handlers = Vec::new();
        for event in self.hooks.map(Node::members).unwrap_or_default() {
            let name = Rc::<str>::from(event.name);
            for group in event
                .value
                .elements()
                .into_iter()
                .filter(|it| is_wanted(it.value.raw()))
            {
                let matcher: Option<String> = group.value.get("matcher").and_then(Node::read);
                let matcher = matcher::normalised(matcher.as_deref()).map(Rc::<str>::from);
                let nodes = group.value.get("hooks").map(Node::elements);
                let is_flat = nodes.is_none() && self.agent.profile().shape.is_flat;
                let nodes = nodes.unwrap_or_else(|| Vec::from_iter(is_flat.then(|| group.clone())));
                for node in &nodes {
                    handlers.extend(command_of(node.value, is_flat).map(|command| Handler {
                        event: name.clone(),
                        matcher: matcher.clone(),
                        command,
                        node: node.value,
                        own_group: (nodes.len() == 1).then_some(group.value),
                        agent: self.agent,
                    }));
                }
            }
        }
        handlers
    }

    /// The scope's own entries. A relay is the project's, though it stands in the local settings.
    pub fn entries(&self) -> Vec<Entry> {
        let mut entries = self.entries_and_relays();
        entries.retain(|entry| !entry.command.names(RELAY));
        entries
    }

    pub fn entries_and_relays(&self) -> Vec<Entry> {
        self.likely_own_handlers()
            .iter()
            .filter_map(Handler::entry)
            .collect()
    }

    /// The value of a top-level boolean setting.
    pub fn switch(&self, name: &str) -> Option<bool> {
        self.root?.get(name)?.read()
    }
}

fn sole_member<'a>(object: Node<'a>, name: &str, agent: Agent) -> Result<Option<Node<'a>>, Fault> {
    let mut found = object
        .members()
        .into_iter()
        .filter(|member| member.name == name);
    let first = found.next().map(|member| member.value);
    found.next().map_or(Ok(first), |second| {
        let fix = format!("merge the two; {agent} reads only the last");
        Err(Fault::at(
            object.text,
            second.start,
            format!("`{name}` appears twice"),
            fix,
        ))
    })
}

fn command_of(handler: Node, type_is_optional: bool) -> Option<String> {
    let is_command = |kind: Node| kind.read::<String>().is_some_and(|kind| kind == "command");
    handler
        .get("type")
        .map_or(type_is_optional, is_command)
        .then_some(())?;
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
        self.node
            .get(self.agent.profile().shape.timeout_key)?
            .read()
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
    /// The agent whose file it was written for.
    pub fn agent(&self) -> Agent {
        self.command.agent.unwrap_or_default()
    }

    /// Whether the two are for the same event, and have a pack in common.
    pub(super) fn overlaps(&self, other: &Self) -> bool {
        self.event == other.event && self.command.packs.iter().any(|it| other.command.names(it))
    }

    /// Whether they also have the same matcher.
    pub fn same_place(&self, other: &Self) -> bool {
        self.overlaps(other) && self.matcher == other.matcher
    }
}
