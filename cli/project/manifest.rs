//! `hookpack.toml`: the packs that people asked for, their registries and their settings.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use hookpack_packs::Builtin;
use hookpack_packs::internal::agent::Agent;
use hookpack_packs::text::closest;
use hookpack_registry::{PackName, PublicKey};
use semver::VersionReq;
use serde::de::{self, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use toml::Spanned;
use toml::de::DeTable;

use super::location::Location;
use super::toml_file::{self, Format};

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Manifest {
    #[serde(rename = "format")]
    _format: Format<2>,
    /// `None` means Claude Code alone.
    pub agents: Option<BTreeSet<Agent>>,
    /// `None` until a first pack is chosen.
    packs: Option<BTreeMap<PackName, Request>>,
    pub registries: BTreeMap<String, RegistryRef>,
    config: BTreeMap<Spanned<String>, BTreeMap<Spanned<String>, toml::Value>>,
    /// Mistakes that leave the rest of the file usable, each with its line.
    #[serde(skip)]
    pub warnings: Vec<String>,
    #[serde(skip)]
    name: String,
    #[serde(skip)]
    text: String,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Request {
    pub version: VersionReq,
    /// With neither this nor a location, the pack is built in.
    pub registry: Option<String>,
    pub location: Option<Location>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RequestTable {
    version: Option<VersionReq>,
    registry: Option<String>,
    path: Option<String>,
    git: Option<String>,
    #[serde(rename = "ref")]
    reference: Option<String>,
}

/// Which registry a name means. It grants no trust.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RegistryRef {
    pub url: String,
    pub key: PublicKey,
}

impl Manifest {
    pub fn parse(name: &str, text: &str) -> anyhow::Result<Self> {
        let fix = "fix that line; the sections are [packs], [registries] and [config.PACK]";
        let mut manifest: Self = toml_file::parse::<_, Format<2>>(name, text, fix)?;
        (manifest.name, manifest.text) = (name.to_owned(), text.to_owned());
        let warnings = manifest.config.keys().filter_map(|section| {
            let meant = manifest.misspelling_of(section.get_ref())?;
            Some(format!(
                "{}: no pack is named `{section}`; did you mean `{meant}`?",
                manifest.at(section.span().start)
            ))
        });
        manifest.warnings = warnings.collect();
        Ok(manifest)
    }

    fn at(&self, offset: usize) -> String {
        format!(
            "{}, line {}",
            self.name,
            hookpack_packs::internal::text::line_of(&self.text, offset)
        )
    }

    /// The file and line that ask for a pack.
    pub fn position_of(&self, pack: &str) -> String {
        let document = DeTable::parse(&self.text).ok();
        let request = document
            .as_ref()
            .and_then(|document| document.get_ref().get("packs")?.get_ref().get(pack));
        self.at(request.map_or(0, |request| request.span().start))
    }

    /// A script may read any key, so only a value of another type or a near miss for a key is a fault.
    pub fn script_config_problems(&self, pack: &str, defaults: &toml::Table) -> Vec<String> {
        let problem = |(key, value): (&Spanned<String>, &toml::Value)| {
            let cause = match defaults.get(key.get_ref()) {
                Some(default)
                    if default.same_type(value) || (default.is_float() && value.is_integer()) =>
                {
                    return None;
                }
                Some(default) => format!(
                    "{pack}.{key}: must be of type {}, like its default {default}",
                    default.type_str()
                ),
                None => {
                    let near = closest(key.get_ref(), defaults.keys().map(String::as_str))?;
                    format!("{pack} has no setting `{key}`; did you mean `{near}`?")
                }
            };
            Some(format!("{}: {cause}", self.at(key.span().start)))
        };
        self.config
            .get(pack)
            .into_iter()
            .flatten()
            .filter_map(problem)
            .collect()
    }

    /// The pack that a `[config.NAME]` section was meant for, if `name` is a slip of the finger.
    fn misspelling_of(&self, name: &str) -> Option<&str> {
        let builtin = Builtin::all().iter().map(|pack| -> &str { pack.name() });
        let known = self.packs().map(|(pack, _)| pack.as_str()).chain(builtin);
        // Every hook call comes this way, and the distances cost more than reading the file.
        if known.clone().any(|pack| pack == name) {
            return None;
        }
        let nearest = known
            .map(|pack| (strsim::damerau_levenshtein(pack, name), pack))
            .min()?;
        (nearest.0 <= 2).then_some(nearest.1)
    }

    pub fn agents(&self) -> BTreeSet<Agent> {
        let listed = self.agents.clone().filter(|agents| !agents.is_empty());
        listed.unwrap_or([Agent::Claude].into())
    }

    pub fn has_chosen_packs(&self) -> bool {
        self.packs.is_some()
    }

    pub fn packs(&self) -> impl Iterator<Item = (&PackName, &Request)> + Clone {
        self.packs.iter().flatten()
    }

    pub fn request(&self, pack: &str) -> Option<&Request> {
        self.packs.as_ref()?.get(pack)
    }

    /// A pack's `defaults`, with the user's settings over them.
    pub fn config(&self, pack: &str, defaults: &toml::Table) -> toml::Table {
        let mut config = defaults.clone();
        config.extend(self.own_config(pack));
        config
    }

    pub fn own_config(&self, pack: &str) -> toml::Table {
        let own = self.config.get(pack).into_iter().flatten();
        own.map(|(key, value)| (key.get_ref().clone(), value.clone()))
            .collect()
    }
}

/// A request is a bare requirement or a table. By hand, since `untagged` would hide the cause of a fault.
impl<'de> Deserialize<'de> for Request {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(RequestVisitor)
    }
}

struct RequestVisitor;

impl<'de> Visitor<'de> for RequestVisitor {
    type Value = Request;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(r#"a requirement such as "^1", or { version = "^1", registry = "NAME" }"#)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Request, E> {
        let version = text.parse().map_err(|error| {
            E::custom(format!("{text:?} is not a version requirement: {error}"))
        })?;
        Ok(Request {
            version,
            registry: None,
            location: None,
        })
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Request, A::Error> {
        let table = RequestTable::deserialize(de::value::MapAccessDeserializer::new(map))?;
        let location = match (
            &table.version,
            &table.registry,
            table.path,
            table.git,
            table.reference,
        ) {
            (Some(_), _, None, None, None) => None,
            (None, None, Some(path), None, None) => Some(Location::Folder { path }),
            (None, None, None, Some(git), reference) => Some(Location::Git { git, reference }),
            _ => {
                return Err(de::Error::custom(
                    "give a `version` with its `registry`, or a `path`, or a `git` with its `ref`",
                ));
            }
        };
        Ok(Request {
            version: table.version.unwrap_or(VersionReq::STAR),
            registry: table.registry,
            location,
        })
    }
}
