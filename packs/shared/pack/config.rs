//! A pack's settings: its section of the user's manifest, laid over the defaults in `pack.toml`.

use std::fmt;
use std::ops::Range;
use std::path::PathBuf;

use serde::de::DeserializeOwned;
use toml::Spanned;
use toml::de::{DeTable, DeValue, Deserializer};

/// A manifest's text, and the pack whose `[config.PACK]` is wanted from it.
#[derive(Debug, Default, Clone)]
pub struct ConfigFile {
    pack: String,
    path: PathBuf,
    text: String,
    faults: Vec<ConfigProblem>,
}

/// A fault in the manifest. The setting that it concerns keeps its default.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ConfigProblem(String);

impl fmt::Display for ConfigProblem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl ConfigFile {
    pub fn new(pack: &str, path: PathBuf, text: String) -> Self {
        let pack = pack.to_owned();
        Self {
            pack,
            path,
            text,
            faults: Vec::new(),
        }
    }

    /// Adds what is wrong outside the pack's own section, syntax included, for the user to be told.
    #[must_use]
    pub fn with_faults(mut self, faults: Vec<String>) -> Self {
        self.faults = faults.into_iter().map(ConfigProblem).collect();
        self
    }

    /// Another pack's view of the same manifest.
    pub(super) fn for_pack(&self, pack: &str) -> Self {
        Self::new(pack, self.path.clone(), self.text.clone())
    }

    /// Whether the manifest gives a pack's setting this text.
    pub(super) fn says(&self, pack: &str, key: &str, text: &str) -> bool {
        self.text.contains(key) && {
            let file = self.for_pack(pack);
            let section = file.section(&mut Vec::new());
            section
                .get(key)
                .is_some_and(|value| value.get_ref().as_str() == Some(text))
        }
    }

    fn problem(&self, span: Option<Range<usize>>, cause: &str) -> ConfigProblem {
        let line = crate::shared::text::line_of(&self.text, span.map_or(0, |span| span.start));
        ConfigProblem(format!("{}, line {line}: {cause}", self.path.display()))
    }

    /// The pack's own table, with as much of it as a damaged file still yields.
    fn section(&self, problems: &mut Vec<ConfigProblem>) -> DeTable<'_> {
        // Most packs have no settings, and parsing is much of what a hook costs.
        let settings = self.text.split_once("config");
        if !settings.is_some_and(|(_, rest)| rest.contains(&self.pack)) {
            return DeTable::new();
        }
        let mut table = DeTable::parse_recoverable(&self.text).0.into_inner();
        for key in ["config", &self.pack] {
            let Some(value) = table.remove(key) else {
                return DeTable::new();
            };
            let span = value.span();
            let DeValue::Table(inner) = value.into_inner() else {
                problems.push(self.problem(Some(span), &format!("`{key}` must be a table")));
                return DeTable::new();
            };
            table = inner;
        }
        table
    }
}

/// Reads a pack's settings. One bad key costs only that key, so a typo never switches a gate off.
pub(crate) fn read<T: DeserializeOwned>(
    defaults: &str,
    file: &ConfigFile,
) -> (T, Vec<ConfigProblem>) {
    let mut problems = file.faults.clone();
    let defaults = DeTable::parse(defaults).expect("a built-in pack.toml is valid");
    let mut table = defaults.into_inner();
    let mut config = None;
    for (key, value) in file.section(&mut problems) {
        let name = key.get_ref().as_ref();
        let Some(default) = table.get(name) else {
            let cause = unknown_key(&file.pack, name, &table);
            problems.push(file.problem(Some(key.span()), &cause));
            continue;
        };
        let is_open_table = default.get_ref().as_table().is_some_and(DeTable::is_empty);
        let mut offer = |value| {
            let mut tried = table.clone();
            tried.insert(key.clone(), value);
            let accepted = deserialize(tried.clone()).map_err(|error| {
                let message = error
                    .message()
                    .replace("a nonzero u32", "a whole number above 0");
                let cause = format!(
                    "{}.{name}: {}",
                    file.pack,
                    message.replace("expected u32", "expected a whole number")
                );
                problems.push(file.problem(error.span().or(Some(key.span())), &cause));
            });
            accepted
                .map(|it| (config, table) = (Some(it), tried))
                .is_ok()
        };
        match value.get_ref() {
            // A table of things that the user names, of which a bad one costs only itself.
            DeValue::Table(entries) if is_open_table => {
                let mut good = DeTable::new();
                for (name, entry) in entries {
                    let mut more = good.clone();
                    more.insert(name.clone(), entry.clone());
                    if offer(Spanned::new(value.span(), DeValue::Table(more.clone()))) {
                        good = more;
                    }
                }
            }
            _ => drop(offer(value)),
        }
    }
    let config = config.unwrap_or_else(|| deserialize(table).expect("pack.toml has every default"));
    (config, problems)
}

fn deserialize<T: DeserializeOwned>(table: DeTable<'_>) -> Result<T, toml::de::Error> {
    T::deserialize(Deserializer::from(Spanned::new(0..0, table)))
}

fn unknown_key(pack: &str, key: &str, known: &DeTable<'_>) -> String {
    let known: Vec<&str> = known.keys().map(|key| key.get_ref().as_ref()).collect();
    let advice = match crate::shared::text::closest(key, known.iter().copied()) {
        Some(near) => format!("did you mean `{near}`?"),
        None => format!("its settings are: {}", known.join(", ")),
    };
    format!("{pack} has no setting `{key}`; {advice}")
}
