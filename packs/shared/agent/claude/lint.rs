//! What makes the client drop a whole settings file without a word, as measured on 2.1.358.

use crate::shared::agent::settings::{Fault, Node, Settings};

/// One bad entry under these events voids the file. Under the others, only that entry is lost.
const STRICT_EVENTS: [&str; 3] = ["PreToolUse", "PermissionRequest", "PreSkillShellCommand"];

#[derive(Clone, Copy)]
enum Kind {
    Text,
    Switch,
    Number,
    List,
    Object,
}

const SETTINGS: [(&str, Kind); 12] = [
    ("apiKeyHelper", Kind::Text),
    ("cleanupPeriodDays", Kind::Number),
    ("disableAllHooks", Kind::Switch),
    ("enableAllProjectMcpServers", Kind::Switch),
    ("enabledPlugins", Kind::Object),
    ("env", Kind::Object),
    ("includeCoAuthoredBy", Kind::Switch),
    ("model", Kind::Text),
    ("outputStyle", Kind::Text),
    ("permissions", Kind::Object),
    ("sandbox", Kind::Object),
    ("statusLine", Kind::Object),
];
const PERMISSIONS: [(&str, Kind); 4] = [
    ("allow", Kind::List),
    ("ask", Kind::List),
    ("deny", Kind::List),
    ("defaultMode", Kind::Text),
];
const GROUP: [(&str, Kind); 2] = [("matcher", Kind::Text), ("hooks", Kind::List)];
const HANDLER: [(&str, Kind); 4] = [
    ("timeout", Kind::Number),
    ("async", Kind::Switch),
    ("args", Kind::List),
    ("statusMessage", Kind::Text),
];

/// Each type of handler, with the key that it cannot do without.
const HANDLER_TYPES: [(&str, &str); 5] = [
    ("command", "command"),
    ("prompt", "prompt"),
    ("agent", "prompt"),
    ("http", "url"),
    ("mcp_tool", "tool"),
];

impl Kind {
    fn fits(self, value: Node) -> bool {
        match self {
            Self::Text => value.raw().starts_with('"'),
            Self::Switch => value.read::<bool>().is_some(),
            Self::Number => value.read::<f64>().is_some(),
            Self::List => value.is_array(),
            Self::Object => value.is_object(),
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Text => "a string",
            Self::Switch => "true or false",
            Self::Number => "a number",
            Self::List => "an array",
            Self::Object => "an object",
        }
    }
}

fn fault(node: Node, cause: &str) -> Fault {
    node.fault(
        format!("{cause}, so Claude Code will ignore this whole file, with every hook in it"),
        "fix or remove it",
    )
}

fn wrong_type(object: Node, kinds: &[(&str, Kind)]) -> Option<Fault> {
    object.members().iter().find_map(|member| {
        let (key, kind) = kinds
            .iter()
            .find(|(key, kind)| *key == member.name && !kind.fits(member.value))?;
        Some(fault(
            member.value,
            &format!("`{key}` is not {}", kind.name()),
        ))
    })
}

fn bad_event(name: &str, groups: Node) -> Option<Fault> {
    if !groups.is_array() {
        return Some(fault(groups, &format!("`hooks.{name}` is not an array")));
    }
    groups.elements().iter().find_map(|group| {
        let Some(handlers) = group.value.get("hooks") else {
            return Some(fault(
                group.value,
                &format!("an entry under {name} has no `hooks` array"),
            ));
        };
        wrong_type(group.value, &GROUP).or_else(|| {
            handlers
                .elements()
                .iter()
                .find_map(|handler| bad_handler(name, handler.value))
        })
    })
}

fn bad_handler(event: &str, handler: Node) -> Option<Fault> {
    let kind = handler
        .get("type")
        .and_then(Node::read::<String>)
        .unwrap_or_default();
    let lacks = |what: &str| {
        Some(fault(
            handler,
            &format!("a hook under {event} has no {what}"),
        ))
    };
    match HANDLER_TYPES.iter().find(|(name, _)| *name == kind) {
        None => lacks("known `type`"),
        Some((_, key)) if !handler.get(key).is_some_and(|value| Kind::Text.fits(value)) => {
            lacks(&format!("`{key}` string"))
        }
        _ if handler
            .get("timeout")
            .and_then(Node::read::<f64>)
            .is_some_and(|seconds| seconds <= 0.0) =>
        {
            lacks("`timeout` above zero")
        }
        _ => wrong_type(handler, &HANDLER),
    }
}

impl Settings<'_> {
    /// Why the client would ignore this file though it is JSON: the first fault in each part of it.
    pub(in crate::shared::agent) fn reasons_for_claude_to_ignore(&self) -> Vec<Fault> {
        let Some(root) = self.root else {
            return Vec::new();
        };
        let permissions = root
            .get("permissions")
            .and_then(|rules| wrong_type(rules, &PERMISSIONS));
        let events = STRICT_EVENTS.map(|name| bad_event(name, self.hooks?.get(name)?));
        [wrong_type(root, &SETTINGS), permissions]
            .into_iter()
            .chain(events)
            .flatten()
            .collect()
    }
}
