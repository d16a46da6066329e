//! Making a settings file hold the wanted entries, and no others, of some packs.

use super::comments;
use super::entries::{Entry, Settings, SettingsText};
use super::footprint::{Container, Footprint};
use super::json::{self, BOM, Fault, Node};
use super::splice::{self, Fragment, Layout, Splice};
use super::sweep::{VERSION, sweep};
use crate::shared::agent::Agent;

/// An entry takes four steps at most: the root, `version`, `hooks` and its group, or else its matcher and three keys.
const MOST_STEPS: usize = 4;

/// [`merge_for`] Claude Code.
pub fn merge(
    file: Option<&[u8]>,
    wanted: &[Entry],
    managed: impl Fn(&str) -> bool,
    footprint: &mut Footprint,
) -> Result<Option<String>, Fault> {
    merge_for(Agent::Claude, file, wanted, managed, footprint)
}

/// The file with exactly the `wanted` entries for the packs that are `managed`. `None` is no file.
pub fn merge_for(
    agent: Agent,
    file: Option<&[u8]>,
    wanted: &[Entry],
    managed: impl Fn(&str) -> bool,
    footprint: &mut Footprint,
) -> Result<Option<String>, Fault> {
    let mut text = json::decode(file.unwrap_or_default())?.to_owned();
    if file.is_none() {
        footprint.created.insert(Container::File);
    }
    let apply = |text: &str, mut splices: Vec<Splice>| {
        if agent.profile().shape.has_comments {
            comments::keep(text, &mut splices);
        }
        splice::apply(text, splices)
    };
    // Parsing is the cost of a large file, so it is done once for each edit.
    let (mut pending, mut steps, mut is_checked) = (wanted, 0, false);
    let sweeping = 'edit: loop {
        let now = SettingsText::new(agent, text.as_bytes())?;
        let settings = now.parse()?;
        if !std::mem::replace(&mut is_checked, true) {
            // Before any edit, so that a position refers to the user's own text.
            wanted
                .iter()
                .try_for_each(|entry| settings.event(&entry.event).map(drop))?;
        }
        while let [entry, rest @ ..] = pending {
            if steps < MOST_STEPS
                && let Some(splices) = next_step(&settings, entry, wanted, footprint)?
            {
                steps += 1;
                text = apply(&text, splices);
                continue 'edit;
            }
            (pending, steps) = (rest, 0);
        }
        break sweep(&settings, wanted, managed, footprint);
    };
    let text = apply(&text, sweeping);
    let result = SettingsText::new(agent, text.as_bytes())?;
    let result = result.parse()?;
    let is_blank = text.trim_start_matches(BOM).trim().is_empty();
    let is_gone = is_blank && footprint.created.contains(&Container::File);
    footprint.keep_only_around(&result.entries_and_relays());
    Ok((!is_gone).then_some(text))
}

/// The next edit towards having `entry` in the file, or `None` once it is there.
fn next_step(
    settings: &Settings,
    entry: &Entry,
    wanted: &[Entry],
    footprint: &mut Footprint,
) -> Result<Option<Vec<Splice>>, Fault> {
    let Some(root) = settings.root else {
        footprint.created.insert(Container::Root);
        let after_bom = settings.text.len() - settings.text.trim_start_matches(BOM).len();
        return Ok(Some(vec![Splice::insert(
            after_bom,
            format!("{{}}{}", splice::line_end(settings.text)),
        )]));
    };
    let layout = Layout::of(root);
    if settings.agent.profile().shape.is_flat && root.get(VERSION).is_none() {
        footprint.created.insert(Container::Version);
        footprint
            .open
            .extend(splice::is_open(root).then_some(Container::Root));
        let one = Fragment::Literal("1".into());
        return Ok(Some(vec![layout.append(root, Some(VERSION), &one)]));
    }
    let handlers = settings.likely_own_handlers();
    let present = handlers
        .iter()
        .filter_map(|handler| Some((handler, handler.entry()?)));
    if let Some((handler, found)) = present.clone().find(|(_, found)| found.same_place(entry)) {
        return Ok(correction(handler.node, &found, entry, &layout));
    }
    // An entry keeps its place and the user's own keys when a pack joins or leaves it.
    let is_spare = |found: &Entry| !wanted.iter().any(|other| other.same_place(found));
    let mut spare = present.filter(|(_, found)| found.overlaps(entry) && is_spare(found));
    if let Some(group) = spare.find_map(|(handler, _)| handler.own_group) {
        let matcher = entry.matcher.as_deref().map(Fragment::string);
        return Ok(Some(set_member(group, "matcher", matcher, &layout)));
    }
    let event = Container::Event(entry.event.to_string());
    let (parent, node, name, value) = match (settings.hooks, settings.event(&entry.event)?) {
        (_, Some(groups)) => (event, groups, None, group(entry)),
        (Some(hooks), None) => {
            footprint.created.insert(event);
            (
                Container::Hooks,
                hooks,
                Some(&*entry.event),
                Fragment::Array(vec![group(entry)]),
            )
        }
        (None, None) => {
            footprint.created.insert(Container::Hooks);
            (
                Container::Root,
                root,
                Some("hooks"),
                Fragment::Object(Vec::new()),
            )
        }
    };
    if splice::is_open(node) {
        footprint.open.insert(parent);
    }
    Ok(Some(vec![layout.append(node, name, &value)]))
}

/// The keys of a handler that are hookpack's to set.
fn fields(entry: &Entry) -> [(&'static str, Option<Fragment>); 3] {
    [
        (
            "command",
            Some(Fragment::string(&entry.command.to_string())),
        ),
        (
            entry.agent().profile().shape.timeout_key,
            entry
                .timeout
                .map(|time| Fragment::Literal(time.to_string())),
        ),
        (
            "onFailure",
            entry.fail_closed.then(|| Fragment::string("block")),
        ),
    ]
}

fn group(entry: &Entry) -> Fragment {
    let set = fields(entry)
        .into_iter()
        .filter_map(|(key, value)| Some((key, value?)));
    let shape = &entry.agent().profile().shape;
    let extra = shape
        .extra_key
        .filter(|(event, ..)| **event == *entry.event);
    let handler = Fragment::Object(
        [("type", Fragment::string("command"))]
            .into_iter()
            .chain(set)
            .chain(extra.map(|(_, key, value)| (key, Fragment::Literal(value.into()))))
            .collect(),
    );
    if shape.is_flat {
        return handler;
    }
    let matcher = entry
        .matcher
        .as_deref()
        .map(|matcher| ("matcher", Fragment::string(matcher)));
    Fragment::Object(
        matcher
            .into_iter()
            .chain([("hooks", Fragment::Array(vec![handler]))])
            .collect(),
    )
}

/// Corrects one key in place, so that any that the user added, such as `statusMessage`, stay.
fn correction(
    handler: Node,
    found: &Entry,
    wanted: &Entry,
    layout: &Layout,
) -> Option<Vec<Splice>> {
    let set = |(key, value)| set_member(handler, key, value, layout);
    let [command, timeout, on_failure] = fields(wanted);
    if found.command != wanted.command {
        Some(
            [command, ("args", None)]
                .into_iter()
                .flat_map(set)
                .collect(),
        )
    } else if found.timeout != wanted.timeout {
        Some(set(timeout))
    } else {
        (found.fail_closed != wanted.fail_closed).then(|| set(on_failure))
    }
}

/// Gives an object's member this value, or removes it.
fn set_member(object: Node, key: &str, value: Option<Fragment>, layout: &Layout) -> Vec<Splice> {
    match (object.get(key), value) {
        (Some(old), Some(Fragment::Literal(text))) => vec![Splice {
            range: old.start..old.end,
            text,
        }],
        (_, Some(value)) => vec![layout.append(object, Some(key), &value)],
        (_, None) => {
            let members = object.members().into_iter();
            let marked = members.map(|member| (member.clone(), member.name == key));
            splice::remove(object, &marked.collect::<Vec<_>>(), false)
        }
    }
}
