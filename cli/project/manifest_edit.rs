//! Changing the manifest while keeping its comments, order, line ends and BOM.

use std::collections::BTreeSet;

use anyhow::Context as _;
use hookpack_packs::internal::agent::Agent;
use toml_edit::{DocumentMut, InlineTable, Item, Table, TableLike, Value};

use super::change::FileSnapshot;
use super::manifest::{Manifest, RegistryRef, Request};
use crate::output::failure;

pub struct ManifestEdit {
    document: DocumentMut,
    original: Option<String>,
    edited: bool,
}

fn blank() -> String {
    "format = 1\n".to_owned()
}

impl ManifestEdit {
    pub(super) fn open(file: &FileSnapshot) -> anyhow::Result<Self> {
        let original = file.bytes.is_some().then_some(file.text()?.to_owned());
        let document = original.clone().unwrap_or_else(blank).parse();
        Ok(Self {
            document: document.with_context(|| format!("cannot edit {}", file.name))?,
            original,
            edited: false,
        })
    }

    pub fn set_request(&mut self, pack: &str, request: &Request) -> anyhow::Result<()> {
        let version = Value::from(request.version.to_string());
        let is_table = self
            .document
            .get("packs")
            .and_then(|packs| packs.get(pack))
            .is_some_and(|old| old.get("version").is_some());
        if let Some(location) = &request.location {
            self.set(&["format"], 2.into())?;
            return self.set(
                &["packs", pack],
                InlineTable::from_iter(location.fields()).into(),
            );
        }
        match &request.registry {
            None => self.set(&["packs", pack], version),
            Some(registry) if is_table => {
                self.set(&["packs", pack, "version"], version)?;
                self.set(&["packs", pack, "registry"], registry.into())
            }
            Some(registry) => {
                let table =
                    InlineTable::from_iter([("version", version), ("registry", registry.into())]);
                self.set(&["packs", pack], table.into())
            }
        }
    }

    pub fn agents(&self) -> BTreeSet<Agent> {
        let manifest = Manifest::parse("", &self.document.to_string());
        manifest.unwrap_or_default().agents()
    }

    /// A hookpack that reads only format 1 knows no `agents`, so Claude Code alone goes without.
    pub fn set_agents(&mut self, agents: &BTreeSet<Agent>) -> anyhow::Result<()> {
        if *agents == self.agents() {
            return Ok(());
        }
        if agents.iter().any(|agent| *agent != Agent::Claude) {
            self.set(&["format"], 2.into())?;
            return self.set(&["agents"], agents.iter().map(|it| it.name()).collect());
        }
        self.remove(&["agents"]);
        let rest = Manifest::parse("", &self.document.to_string())?;
        if rest.packs().any(|(_, request)| request.location.is_some()) {
            return Ok(());
        }
        self.set(&["format"], 1.into())
    }

    pub fn add_registry(&mut self, name: &str, registry: &RegistryRef) -> anyhow::Result<()> {
        let table = InlineTable::from_iter([
            ("url", registry.url.clone()),
            ("key", registry.key.to_string()),
        ]);
        self.set(&["registries", name], table.into())
    }

    /// Sets the value at a path of keys, keeping any comment beside the old one.
    pub fn set(&mut self, path: &[&str], mut value: Value) -> anyhow::Result<()> {
        let (key, parents) = path.split_last().context("the key is empty")?;
        let mut table: &mut dyn TableLike = self.document.as_table_mut();
        for parent in parents {
            let mut section = Table::new();
            section.set_implicit(true);
            if !table.contains_key(parent) {
                table.insert(parent, Item::Table(section));
            }
            let inner = table.get_mut(parent).and_then(Item::as_table_like_mut);
            table = inner.ok_or_else(|| {
                failure(format!("`{parent}` is not a table"), "set it as a whole")
            })?;
        }
        if let Some(old) = table.get_mut(key).and_then(Item::as_value_mut) {
            *value.decor_mut() = old.decor().clone();
            *old = value;
        } else {
            // In a sorted list, what two branches add seldom lands on the same line.
            let sorts = parents.len() == 1 && table.iter().map(|(name, _)| name).is_sorted();
            table.insert(key, Item::Value(value));
            if sorts {
                table.sort_values();
            }
        }
        self.edited = true;
        Ok(())
    }

    /// Removes the value at a path of keys, and says whether there was one.
    pub fn remove(&mut self, path: &[&str]) -> bool {
        let mut orphaned = String::new();
        let removed = remove_from(self.document.as_table_mut(), path, &mut orphaned);
        if !orphaned.is_empty() {
            let trailing = self
                .document
                .trailing()
                .as_str()
                .unwrap_or_default()
                .to_owned();
            self.document.set_trailing(trailing + &orphaned);
        }
        self.edited |= removed;
        removed
    }

    /// The file's new text; `None` when nothing of the user's is left in it.
    pub fn text(&self) -> Option<String> {
        if !self.edited {
            return self.original.clone();
        }
        let text = self.document.to_string().replace("\r\n", "\n");
        let original = self.original.as_deref().unwrap_or_default();
        let bom = if original.starts_with('\u{feff}') {
            "\u{feff}"
        } else {
            ""
        };
        let line_end = if original.contains("\r\n") {
            "\r\n"
        } else {
            "\n"
        };
        (text != blank() && text != "format = 2\n")
            .then(|| format!("{bom}{}", text.replace('\n', line_end)))
    }
}

/// Comment lines above a removed key move to the next key, or else into `orphaned`.
fn remove_from(table: &mut dyn TableLike, path: &[&str], orphaned: &mut String) -> bool {
    let Some((&key, rest)) = path.split_first() else {
        return false;
    };
    if !rest.is_empty() {
        let Some(inner) = table.get_mut(key).and_then(Item::as_table_like_mut) else {
            return false;
        };
        let removed = remove_from(inner, rest, orphaned);
        if !removed || !inner.is_empty() {
            return removed;
        }
    }
    let header = table
        .get(key)
        .and_then(Item::as_table)
        .and_then(|section| section.decor().prefix());
    let above = header
        .and_then(toml_edit::RawString::as_str)
        .or_else(|| table.key(key)?.leaf_decor().prefix()?.as_str());
    if let Some(comments) = above.filter(|text| text.contains('#')).map(str::to_owned) {
        let next = table
            .iter()
            .skip_while(|(name, _)| *name != key)
            .skip(1)
            .find(|(_, item)| item.is_value());
        match next
            .map(|(name, _)| name.to_owned())
            .and_then(|name| table.key_mut(&name))
        {
            Some(mut next) => {
                let own = next
                    .leaf_decor()
                    .prefix()
                    .and_then(toml_edit::RawString::as_str)
                    .unwrap_or_default()
                    .to_owned();
                next.leaf_decor_mut().set_prefix(comments + &own);
            }
            None => orphaned.push_str(&comments),
        }
    }
    table.remove(key).is_some()
}
