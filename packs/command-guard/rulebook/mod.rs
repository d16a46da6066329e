//! The files in `rules/`, each read when its program first appears in a command.

mod format;
mod pattern;

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use anyhow::{Context as _, ensure};
pub use format::Verdict;
pub(super) use format::{Action, Place, Rule, ToolFile, Use, Wrapper};
pub(super) use pattern::{Facts, Patterns, any_of, finds, wildcard};

use crate::shared::pack::Context;

const FORMAT: u32 = 2;
/// The file of the rules that are off by default. In its patterns, the program is the first operand.
pub(super) const OPT_IN: &str = "opt-in";

pub(super) struct Rulebook<'a> {
    context: &'a Context,
    users_own: &'a BTreeMap<String, ToolFile>,
    loaded: RefCell<BTreeMap<String, Rc<ToolFile>>>,
}

impl<'a> Rulebook<'a> {
    pub fn new(context: &'a Context, users_own: &'a BTreeMap<String, ToolFile>) -> Self {
        Self {
            context,
            users_own,
            loaded: RefCell::default(),
        }
    }

    /// What the pack and the user say about a program; nothing, for most programs.
    pub fn tool(&self, program: &str) -> anyhow::Result<Rc<ToolFile>> {
        if let Some(tool) = self.loaded.borrow().get(program) {
            return Ok(Rc::clone(tool));
        }
        let mut tool = match self.text(program)? {
            Some(text) => {
                parse(&text).with_context(|| format!("the rules for {program} are faulty"))?
            }
            None => ToolFile::default(),
        };
        if let Some(own) = self.users_own.get(program) {
            tool.extend(own.clone());
        }
        let tool = Rc::new(tool);
        self.loaded
            .borrow_mut()
            .insert(program.to_owned(), Rc::clone(&tool));
        Ok(tool)
    }

    /// The name of each rule file, the user's own included.
    pub fn names(&self) -> anyhow::Result<BTreeSet<String>> {
        let files = self.context.file_names("rules")?;
        let names = files.iter().filter_map(|name| name.strip_suffix(".toml"));
        let own = self.users_own.keys().cloned();
        Ok(names.map(String::from).chain(own).collect())
    }

    fn text(&self, program: &str) -> anyhow::Result<Option<Cow<'static, str>>> {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
        if program.len() > 64 || !program.chars().all(is_plain) {
            return Ok(None);
        }
        if let Some(text) = self.context.file(&format!("rules/{program}.toml"))? {
            return Ok(Some(text));
        }
        let aliases = self.context.file("rules/aliases.txt")?.unwrap_or_default();
        match file_for(&aliases, program) {
            Some(file) => self.context.file(&format!("rules/{file}.toml")),
            None => Ok(None),
        }
    }
}

/// Finds `program` in lines of the form `FILE: PROGRAM...`.
fn file_for<'t>(aliases: &'t str, program: &str) -> Option<&'t str> {
    let sought = format!(" {program}");
    aliases.match_indices(&sought).find_map(|(at, _)| {
        let whole = aliases[at + sought.len()..]
            .chars()
            .next()
            .is_none_or(char::is_whitespace);
        let (file, _) = aliases[..at].rsplit('\n').next()?.split_once(':')?;
        (whole && !file.starts_with('#')).then_some(file)
    })
}

fn parse(text: &str) -> anyhow::Result<ToolFile> {
    // Only tests need the examples, which come last and are half of the file.
    let rules = text.split("\n[examples]").next().unwrap_or(text);
    let tool: ToolFile = toml::from_str(rules)?;
    ensure!(
        tool.format <= Some(FORMAT),
        "they need a newer hookpack; upgrade it"
    );
    Ok(tool)
}
