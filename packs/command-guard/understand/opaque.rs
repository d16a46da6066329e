//! Text that is not known, such as a program's output.
//!
//! It is held as one private-use character that numbers an entry in a table. So it travels through
//! variables, pipes, files and a nested `bash -c` as any other text does.

use std::rc::Rc;

use super::Tracer;
use crate::command_guard::effect::{Effect, Listing, Search, Source, Step, Target};

/// Text of which nothing at all is known.
pub(super) const UNKNOWN: &str = "\u{f0000}";
/// Text from the network.
pub(super) const DOWNLOAD: &str = "\u{f0001}";
const FIRST_ENTRY: u32 = 0xf0002;

pub(super) enum Opaque {
    /// Text that has this effect if it reaches the agent.
    Sensitive(Step),
    Listing(Rc<Listing>),
}

pub(super) fn is_mark(c: char) -> bool {
    c >= '\u{f0000}'
}

pub(super) fn is_known(text: &str) -> bool {
    !text.contains(is_mark)
}

pub(super) fn known(text: &str) -> Option<&str> {
    is_known(text).then_some(text)
}

pub(super) fn readable(text: &str) -> String {
    text.replace(is_mark, "…")
}

/// What is left of text after a filter that is not understood: where it came from.
pub(super) fn filtered(text: &str) -> String {
    text.matches(is_mark).chain([UNKNOWN]).collect()
}

impl Tracer<'_> {
    fn mark(&mut self, opaque: Opaque) -> String {
        let number = u32::try_from(self.opaque.len()).ok();
        self.opaque.push(opaque);
        let mark = number.and_then(|number| char::from_u32(FIRST_ENTRY + number));
        mark.map_or(UNKNOWN.into(), String::from)
    }

    fn entry(&self, mark: char) -> Option<&Opaque> {
        self.opaque
            .get(u32::from(mark).checked_sub(FIRST_ENTRY)? as usize)
    }

    pub(super) fn sensitive(&mut self, effect: Effect) -> String {
        self.mark(Opaque::Sensitive(self.step(effect)))
    }

    pub(super) fn listing(&mut self, source: Source, filters: Vec<(String, bool)>) -> String {
        self.mark(Opaque::Listing(Rc::new(Listing { source, filters })))
    }

    /// The listing that is the whole of `text`.
    pub(super) fn as_listing(&self, text: &str) -> Option<Rc<Listing>> {
        match self.entry(text.trim_end_matches(['\n', '/']).parse().ok()?)? {
            Opaque::Listing(listing) => Some(Rc::clone(listing)),
            Opaque::Sensitive(_) => None,
        }
    }

    /// The text of the file at `path`, or what a search finds in it.
    pub(super) fn contents(&mut self, path: &str, search: Option<&Search>) -> String {
        // `<(command)` expands to a line end and then the command's output.
        if let Some(output) = path.strip_prefix('\n') {
            return output.to_owned();
        }
        if let Some(text) = self.written.get(&self.state.absolute(path)) {
            return text.clone();
        }
        let search = search.cloned();
        match self.target(path) {
            Some(target) => self.sensitive(Effect::Reveal { target, search }),
            None => UNKNOWN.into(),
        }
    }

    fn steps_in(&self, text: &str) -> impl Iterator<Item = &Step> {
        text.chars().filter_map(|c| match self.entry(c)? {
            Opaque::Sensitive(step) => Some(step),
            Opaque::Listing(_) => None,
        })
    }

    /// The files that `text` was read from.
    pub(super) fn files_in(&self, text: &str) -> Vec<Target> {
        let files = self.steps_in(text).filter_map(|step| match &step.effect {
            Effect::Reveal { target, .. } => Some(target.clone()),
            _ => None,
        });
        files.collect()
    }

    /// Notes that `text` reaches the agent.
    pub(super) fn show(&mut self, text: &str) {
        let steps: Vec<_> = self.steps_in(text).cloned().collect();
        self.steps.extend(steps);
    }
}
