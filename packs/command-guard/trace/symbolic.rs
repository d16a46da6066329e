//! Text whose value is not known without running something, such as a program's output.
//!
//! In `files=$(find . -name '*.ts'); rm $files` the guard cannot know what `files` holds, but it must
//! know where the value came from. So such text is written as a *placeholder*: one character that
//! numbers a [`SymbolicValue`] in the table of [`Symbols`]. Being ordinary text, it travels through
//! variables, pipes, files and a nested `bash -c` with no special handling. Whoever finally uses it
//! looks it up: `rm` finds a search, and deletes what that lists; the agent's screen finds a file's
//! contents, and reveals that file.
//!
//! Placeholders come from the planes that Unicode leaves unassigned. The private-use planes will not
//! do, as icon fonts put them in real file names. Text from outside must pass [`literal`].

use std::path::PathBuf;
use std::rc::Rc;

use crate::command_guard::effect::{Effect, Listing, Search, Source, Step, Target};
use crate::command_guard::rulebook::finds;

/// Text of which nothing at all is known.
pub const UNKNOWN: &str = "\u{40000}";
/// Text from the network.
pub const DOWNLOAD: &str = "\u{40001}";
const MOST_FILTERS: usize = 4;
const FIRST_ENTRY: u32 = 0x40002;

#[derive(Debug, thiserror::Error)]
#[error("it has a character that Unicode has not assigned")]
pub(super) struct ReservedCharacter;

#[derive(Default)]
pub struct Symbols(Vec<SymbolicValue>);

/// Refuses real text that would be mistaken for a placeholder, which would hide a path.
pub fn literal(text: &str) -> anyhow::Result<()> {
    anyhow::ensure!(is_known(text), ReservedCharacter);
    Ok(())
}

enum SymbolicValue {
    /// Text that has this effect if it reaches the agent.
    Sensitive(Box<Step>),
    Listing(Rc<Listing>),
}

pub fn is_placeholder(c: char) -> bool {
    ('\u{40000}'..='\u{dffff}').contains(&c)
}

pub fn is_known(text: &str) -> bool {
    !text.contains(is_placeholder)
}

pub fn known(text: &str) -> Option<&str> {
    is_known(text).then_some(text)
}

pub fn readable(text: &str) -> String {
    text.replace(is_placeholder, "…")
}

/// Text after a filter that is not understood. Only its placeholders, which say where it came from, are kept.
pub fn filtered(text: &str) -> String {
    text.matches(is_placeholder).chain([UNKNOWN]).collect()
}

impl Symbols {
    fn placeholder(&mut self, value: SymbolicValue) -> String {
        let number = u32::try_from(self.0.len()).ok();
        self.0.push(value);
        let free = number.and_then(|number| char::from_u32(FIRST_ENTRY + number));
        let free = free.filter(|c| is_placeholder(*c));
        free.map_or(UNKNOWN.into(), String::from)
    }

    fn entry(&self, placeholder: char) -> Option<&SymbolicValue> {
        let number = u32::from(placeholder).checked_sub(FIRST_ENTRY)?;
        self.0.get(number as usize)
    }

    pub(super) fn sensitive(&mut self, step: Step) -> String {
        self.placeholder(SymbolicValue::Sensitive(Box::new(step)))
    }

    pub(super) fn listing(&mut self, source: Source, filters: Vec<(String, bool)>) -> String {
        self.placeholder(SymbolicValue::Listing(Rc::new(Listing { source, filters })))
    }

    /// The listing that is the whole of `text`.
    pub fn as_listing(&self, text: &str) -> Option<Rc<Listing>> {
        match self.entry(text.trim_end_matches(['\n', '/']).parse().ok()?)? {
            SymbolicValue::Listing(listing) => Some(Rc::clone(listing)),
            SymbolicValue::Sensitive(_) => None,
        }
    }

    pub(super) fn whole_file(&self, text: &str) -> Option<PathBuf> {
        let SymbolicValue::Sensitive(step) = self.entry(text.trim().parse().ok()?)? else {
            return None;
        };
        match &step.effect {
            Effect::Reveal {
                target: Target::Local(path),
                search: None,
            } => Some(path.clone()),
            _ => None,
        }
    }

    /// The file of which `text` is all the lines, or those that a search finds.
    pub(super) fn lines_of(&self, text: &str) -> Option<(PathBuf, Search)> {
        let SymbolicValue::Sensitive(step) = self.entry(text.trim().parse().ok()?)? else {
            return None;
        };
        match &step.effect {
            Effect::Reveal {
                target: Target::Local(path),
                search,
            } if !search.as_ref().is_some_and(|it| it.has_context) => {
                Some((path.clone(), search.clone().unwrap_or_default()))
            }
            _ => None,
        }
    }

    pub(super) fn steps_in(&self, text: &str) -> impl Iterator<Item = &Step> {
        text.chars().filter_map(|c| match self.entry(c)? {
            SymbolicValue::Sensitive(step) => Some(&**step),
            SymbolicValue::Listing(_) => None,
        })
    }

    /// The files that `text` was read from.
    pub fn files_in(&self, text: &str) -> Vec<Target> {
        let files = self.steps_in(text).filter_map(|step| match &step.effect {
            Effect::Reveal { target, .. } => Some(target.clone()),
            _ => None,
        });
        files.collect()
    }

    /// If `c` stands for a file's text, a placeholder for only some of its lines.
    fn narrowed(&mut self, c: char, pattern: &str, wanted: bool) -> char {
        let Some(SymbolicValue::Sensitive(step)) = self.entry(c) else {
            return c;
        };
        let mut step = Step::clone(step);
        match &mut step.effect {
            Effect::Reveal { search, .. } if !pattern.is_empty() => {
                let filters = &mut search.get_or_insert_default().filters;
                filters.truncate(MOST_FILTERS);
                filters.push((pattern.to_owned(), wanted));
                self.sensitive(step).parse().unwrap_or(c)
            }
            _ => c,
        }
    }

    /// The lines of `input` that match, or that do not. A listing keeps the pattern for later.
    pub(super) fn lines_matching(&mut self, input: &str, pattern: &str, wanted: bool) -> String {
        if let Some(listing) = self.as_listing(input) {
            let filters = [listing.filters.clone(), vec![(pattern.to_owned(), wanted)]].concat();
            return self.listing(listing.source.clone(), filters);
        }
        let kept = input.lines().filter(|line| {
            // In `NAME=<unknown>`, only the name can be matched.
            let known = line.split(is_placeholder).next().unwrap_or_default();
            (known.is_empty() && !line.is_empty()) || finds(pattern, known) == wanted
        });
        let kept = kept.flat_map(|line| line.chars().chain(['\n']));
        let output: String = kept.map(|c| self.narrowed(c, pattern, wanted)).collect();
        if output.is_empty() {
            UNKNOWN.into()
        } else {
            output
        }
    }
}
