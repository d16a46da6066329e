//! Removing entries, with the containers that install made for them.

use std::collections::BTreeSet;

use super::entries::{Entry, Handler, Settings};
use super::footprint::{Container, Footprint};
use super::json::{Item, Node};
use super::splice::{self, Splice};

pub const VERSION: &str = "version";

/// The splices that take out the `managed` packs' entries, other than one of each that is `wanted`.
pub fn sweep(
    settings: &Settings,
    wanted: &[Entry],
    managed: impl Fn(&str) -> bool,
    footprint: &Footprint,
) -> Vec<Splice> {
    let sweep = Sweep {
        unwanted: unwanted(settings, wanted, managed),
        footprint,
    };
    sweep.document(settings)
}

/// Where the managed packs' handlers start that are not wanted, or are there twice.
fn unwanted(
    settings: &Settings,
    wanted: &[Entry],
    managed: impl Fn(&str) -> bool,
) -> BTreeSet<usize> {
    let mut missing: Vec<&Entry> = wanted.iter().collect();
    let mut unwanted = BTreeSet::new();
    for handler in settings.likely_own_handlers() {
        let Some(found) = handler.entry() else {
            continue;
        };
        if missing.iter().any(|entry| entry.same_place(&found)) {
            missing.retain(|entry| !entry.same_place(&found));
        } else if found.command.packs.iter().any(|pack| managed(pack)) {
            unwanted.insert(handler.node.start);
        }
    }
    unwanted
}

/// One pass that removes handlers, and the containers of ours that are then empty.
struct Sweep<'a> {
    unwanted: BTreeSet<usize>,
    footprint: &'a Footprint,
}

/// What becomes of a value.
enum Fate {
    Goes,
    Stays(Vec<Splice>),
}

impl Sweep<'_> {
    fn document(&self, settings: &Settings) -> Vec<Splice> {
        let Some(root) = settings.root else {
            return Vec::new();
        };
        let fate_of =
            |hooks: Node| self.container(hooks, Some(&Container::Hooks), |it| self.event(it));
        // The user's own hooks in a file of our making need its version too.
        let made = |what| self.footprint.created.contains(&what);
        let version_goes = || {
            let is_left =
                |it: &Handler| it.entry().is_some() && !self.unwanted.contains(&it.node.start);
            let hooks_go = || {
                settings
                    .hooks
                    .is_none_or(|it| matches!(fate_of(it), Fate::Goes))
            };
            !settings.handlers().iter().any(is_left) && (!made(Container::Hooks) || hooks_go())
        };
        let hooks = |member: &Item| match member.name.as_str() {
            "hooks" => fate_of(member.value),
            VERSION if made(Container::Version) && version_goes() => Fate::Goes,
            _ => Fate::Stays(Vec::new()),
        };
        match self.container(root, Some(&Container::Root), hooks) {
            Fate::Stays(splices) => splices,
            Fate::Goes => {
                let line_end = splice::line_end(settings.text);
                let ends_line = settings.text[root.end..].starts_with(line_end);
                vec![Splice::delete(
                    root.start..root.end + if ends_line { line_end.len() } else { 0 },
                )]
            }
        }
    }

    fn event(&self, event: &Item) -> Fate {
        if !event.value.is_array() {
            return Fate::Stays(Vec::new());
        }
        let container = Container::Event(event.name.clone());
        self.container(event.value, Some(&container), |group| {
            self.group(group.value)
        })
    }

    /// Install never joins a user's group, so one that holds only our handlers is ours.
    fn group(&self, group: Node) -> Fate {
        // In a flat file, it is a handler itself.
        if self.unwanted.contains(&group.start) {
            return Fate::Goes;
        }
        let holds_unwanted = self.unwanted.range(group.start..group.end).next().is_some();
        match group.get("hooks").filter(|_| holds_unwanted) {
            Some(handlers) => self.container(handlers, None, |handler| {
                if self.unwanted.contains(&handler.start) {
                    Fate::Goes
                } else {
                    Fate::Stays(Vec::new())
                }
            }),
            None => Fate::Stays(Vec::new()),
        }
    }

    /// A container that the footprint does not track goes with its last item.
    fn container(
        &self,
        node: Node,
        tracked: Option<&Container>,
        fate: impl Fn(&Item) -> Fate,
    ) -> Fate {
        let mut splices = Vec::new();
        let mut items = Vec::new();
        for item in node.items() {
            let fate = fate(&item);
            items.push((item, matches!(fate, Fate::Goes)));
            if let Fate::Stays(inner) = fate {
                splices.extend(inner);
            }
        }
        let is_ours = tracked.is_none_or(|container| self.footprint.created.contains(container));
        if is_ours && items.iter().all(|(_, goes)| *goes) {
            return Fate::Goes;
        }
        let was_open = tracked.is_some_and(|container| self.footprint.open.contains(container));
        splices.extend(splice::remove(node, &items, was_open));
        Fate::Stays(splices)
    }
}
