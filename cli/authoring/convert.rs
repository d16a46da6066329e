//! Making a pack of hooks that already exist: in a settings file, or in a plugin.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, ensure};
use hookpack_packs::internal::agent::Agent;
use hookpack_packs::internal::agent::settings::{Handler, Settings};
use hookpack_packs::internal::agent::vocabulary::{PLUGIN_HOOKS, PLUGIN_VARIABLE};
use hookpack_packs::internal::fs::{MAX_DOCUMENT, read, slashed};
use serde::Serialize;

use super::check::SCRIPT_ENDINGS;
use crate::app::App;
use crate::output::failure;

const PACK_VARIABLE: &str = "HOOKPACK_PACK_DIR";

#[derive(Serialize)]
struct Manifest<'a> {
    format: u32,
    name: &'a str,
    version: &'a str,
    description: String,
    hooks: Vec<Hook>,
}

#[derive(Serialize)]
struct Hook {
    event: String,
    matcher: Option<String>,
    timeout: Option<u64>,
    command: [String; 3],
}

pub struct Converted {
    pub manifest: String,
    pub hooks: usize,
    /// Each file of the new pack, with the file that it is a copy of.
    pub files: BTreeMap<String, PathBuf>,
}

/// `from` is a plugin's folder, a settings file, or text in the commands of this project's or user's hooks.
pub fn convert(app: &App, name: &str, from: &str) -> anyhow::Result<Converted> {
    let (path, root) = (app.cwd.join(from), app.hook_root());
    let mut files = BTreeMap::new();
    let (sources, wanted) = if path.is_dir() {
        files = files_in(&path)?;
        (vec![path.join(PLUGIN_HOOKS)], "")
    } else if path
        .extension()
        .is_some_and(|it| it.eq_ignore_ascii_case("json"))
    {
        (vec![path], "")
    } else {
        (
            app.all_paths()
                .iter()
                .map(crate::project::ScopePaths::settings_path)
                .collect(),
            from.trim_start_matches("./"),
        )
    };
    let mut hooks = Vec::new();
    for source in &sources {
        let bytes = read(source, MAX_DOCUMENT)
            .with_context(|| format!("cannot read {}", source.display()))?;
        let settings = Settings::parse(bytes.as_deref().unwrap_or_default());
        let settings = settings
            .map_err(|fault| failure(format!("{}, {fault}", source.display()), fault.fix))?;
        let is_wanted =
            |handler: &Handler| handler.entry().is_none() && handler.command.contains(wanted);
        for handler in settings.handlers().into_iter().filter(is_wanted) {
            if let Some(key) = handler.muting_key() {
                return Err(failure(
                    format!(
                        "in {}, the hook `{}` has `{key}`, which a pack cannot express",
                        source.display(),
                        handler.command
                    ),
                    "remove that key, or name the other hooks by a part of their command",
                ));
            }
            let command = with_own_files(&handler.command, &root, app.home.user_dir(), &mut files)?;
            hooks.push(Hook {
                event: handler.event.to_string(),
                matcher: handler.matcher.as_deref().map(String::from),
                timeout: handler.timeout(),
                command: [
                    "sh".into(),
                    "-c".into(),
                    command.replace(PLUGIN_VARIABLE, PACK_VARIABLE),
                ],
            });
        }
    }
    if hooks.is_empty() {
        return Err(failure(
            format!("{from} leads to no command hook"),
            "give a settings file, a plugin's folder, or a part of a hook's command such as its script's name",
        ));
    }
    let count = hooks.len();
    let description = format!(
        "Hooks taken from {}",
        from.rsplit('/').find(|it| !it.is_empty()).unwrap_or(from)
    );
    let manifest = toml::to_string(&Manifest {
        format: 2,
        name,
        version: "0.1.0",
        description,
        hooks,
    })?;
    Ok(Converted {
        manifest,
        hooks: count,
        files,
    })
}

fn files_in(folder: &Path) -> anyhow::Result<BTreeMap<String, PathBuf>> {
    let mut files = BTreeMap::new();
    for entry in walkdir::WalkDir::new(folder)
        .into_iter()
        .filter_entry(|it| it.file_name() != ".git")
    {
        let entry = entry?;
        if entry.file_type().is_file() {
            files.insert(
                slashed(entry.path().strip_prefix(folder)?),
                entry.into_path(),
            );
        }
    }
    Ok(files)
}

/// The command with each script that it names moved into the pack.
fn with_own_files(
    command: &str,
    root: &Path,
    home: &Path,
    files: &mut BTreeMap<String, PathBuf>,
) -> anyhow::Result<String> {
    let mut words = Vec::new();
    for word in command.split(' ') {
        let script = named_file(word, root, home).filter(|path| {
            let is_hook = path.parent().is_some_and(|it| it.ends_with("hooks"));
            is_hook
                || path
                    .extension()
                    .is_some_and(|end| SCRIPT_ENDINGS.iter().any(|known| end == *known))
        });
        let Some(script) = script else {
            words.push(word.to_owned());
            continue;
        };
        let name = script
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned();
        let known = files.entry(name.clone()).or_insert(script.clone());
        ensure!(
            *known == script,
            "two of the scripts are named {name}; make a pack of each"
        );
        words.push(format!("\"${PACK_VARIABLE}\"/{}", shlex::try_quote(&name)?));
    }
    Ok(words.join(" "))
}

/// The file that a word of a hook's command names, through the usual variables.
pub fn named_file(word: &str, root: &Path, home: &Path) -> Option<PathBuf> {
    let word = word.replace(['{', '}', '"', '\''], "");
    let start = format!("${}/", Agent::Claude.profile().start_variable);
    let bases = [
        (start.as_str(), root),
        ("$HOME/", home),
        ("~/", home),
        ("", root),
    ];
    let path = bases
        .iter()
        .find_map(|(prefix, base)| Some(base.join(word.strip_prefix(prefix)?)));
    path.filter(|path| path.is_file())
}
