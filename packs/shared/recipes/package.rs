//! The scripts of a `package.json`, as npm, pnpm, yarn and bun run them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::value::RawValue;

use super::files::{fits, folder_of};
use super::walk::{Arguments, LineNumbers, Walk, with_arguments};
use super::{Line, Recipes, Runner, Target};
use crate::shared::fs::tidy;
use crate::shared::yaml;

/// A manager's own commands, which a script of the same name does not replace.
const BUILT_IN: &str = "add audit bin cache config create dedupe dlx exec import info init install i \
    link list ls outdated pack patch prune publish rebuild remove rm store uninstall unlink update up \
    upgrade why x";

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Manifest<'a> {
    #[serde(deserialize_with = "text_or_nothing")]
    name: String,
    #[serde(deserialize_with = "text_or_nothing")]
    package_manager: String,
    workspaces: serde_json::Value,
    #[serde(borrow)]
    scripts: BTreeMap<String, &'a RawValue>,
}

/// The managers run a package's scripts whatever its other fields hold.
fn text_or_nothing<'de, D: serde::Deserializer<'de>>(field: D) -> Result<String, D::Error> {
    let value = serde_json::Value::deserialize(field)?;
    Ok(value.as_str().unwrap_or_default().to_owned())
}

struct Package {
    file: PathBuf,
    name: String,
    /// Each script's text and line.
    scripts: BTreeMap<String, (String, usize)>,
}

/// What a command asks of each package.
#[derive(Default)]
struct Request<'a> {
    script: &'a str,
    arguments: &'a [&'a str],
    with_pre_and_post: bool,
}

impl Package {
    fn read(walk: &Walk, file: &Path) -> Option<Self> {
        let text = walk.read(file)?;
        let manifest: Manifest = walk.need(serde_json::from_str(&text).ok())?;
        let lines = LineNumbers::new(&text);
        let script = |(name, raw): (String, &RawValue)| {
            let line = lines.at(raw.get().as_ptr().addr() - text.as_ptr().addr());
            Some((name, (serde_json::from_str(raw.get()).ok()?, line)))
        };
        Some(Self {
            file: file.to_owned(),
            name: manifest.name,
            scripts: manifest.scripts.into_iter().filter_map(script).collect(),
        })
    }

    /// `None` if there is no such script.
    fn run(&self, walk: &Walk, request: &Request) -> Option<()> {
        self.scripts.get(request.script)?;
        for prefix in ["pre", "", "post"] {
            let name = format!("{prefix}{}", request.script);
            let is_main = prefix.is_empty();
            if let Some((text, line)) = self.scripts.get(&name)
                && (is_main || request.with_pre_and_post)
            {
                walk.push(Line {
                    text: with_arguments(text, if is_main { request.arguments } else { &[] }),
                    file: self.file.clone(),
                    line: *line,
                    dir: folder_of(&self.file).to_owned(),
                    target: name,
                    ..Line::default()
                });
            }
        }
        Some(())
    }

    /// Whether a workspace filter names this package, by its name or by its folder.
    fn is_chosen_by(&self, filter: &str, dir: &Path) -> bool {
        let filter = filter.trim_start_matches("...").trim_end_matches("...");
        let (folder, unscoped) = (folder_of(&self.file), self.name.rsplit('/').next());
        let path = tidy(&dir.join(filter.trim_matches(['{', '}'])));
        fits(filter, &self.name)
            || unscoped.is_some_and(|name| fits(filter, name))
            || folder.starts_with(&path)
            || fits(&path.to_string_lossy(), &*folder.to_string_lossy())
    }
}

pub(super) fn run(walk: &Walk, dir: &Path, program: &str, words: &[&str]) -> Option<()> {
    let valued = match program {
        "run-s" | "run-p" | "npm-run-all" | "npm-run-all2" => return run_all(walk, dir, words),
        "npm" => "--prefix -C -w --workspace --loglevel",
        "lerna" => "--scope --concurrency",
        "pnpm" | "yarn" | "bun" | "turbo" => {
            "-C --dir --cwd -F --filter --reporter --concurrency --workspace-concurrency"
        }
        "node" if words.first() == Some(&"--run") => "",
        _ => return None,
    };
    let is_lead = |word: &str| matches!(word, "run" | "run-script" | "workspaces" | "foreach");
    let script_at = |plain: &[&str]| {
        let skip = if plain.first() == Some(&"workspace") {
            2
        } else {
            0
        };
        (skip..plain.len()).find(|at| !is_lead(plain[*at]))
    };
    // npm and turbo read options after the script's name too; the others pass them on.
    let passes_options = !matches!(program, "npm" | "turbo" | "lerna");
    let given = Arguments::new(words, valued, |it| {
        passes_options && script_at(it).is_some()
    });
    let dir = tidy(&dir.join(given.value("--prefix -C --dir --cwd").unwrap_or("")));
    if let Some(names) = lifecycle(program, &given) {
        let package = Package::read(walk, &walk.files.find_above(&dir, Runner::Package)?)?;
        let ran = names.split(' ').filter_map(|script| {
            package.run(
                walk,
                &Request {
                    script,
                    ..Request::default()
                },
            )
        });
        return (ran.count() > 0).then_some(());
    }
    let at = script_at(&given.plain)?;
    let (lead, rest) = given.plain.split_at(at);
    let is_explicit = lead.iter().any(|word| word.starts_with("run"));
    let script = match (program, rest[0]) {
        (_, script) if is_explicit => script,
        ("npm" | "pnpm", "t" | "tst") => "test",
        ("npm", script @ ("test" | "start" | "stop" | "restart")) => script,
        ("npm", _) | ("bun", "test" | "build") => return None,
        (_, name) if BUILT_IN.split(' ').any(|own| own == name) => return None,
        (_, script) => script,
    };
    let mut arguments = [&rest[1..], &given.passed_on].concat();
    if arguments.first() == Some(&"--") {
        arguments.remove(0);
    }
    let is_modern_yarn = || {
        dir.ancestors()
            .any(|it| walk.files.exists(&it.join(".yarnrc.yml")))
    };
    let request = Request {
        script,
        arguments: &arguments,
        with_pre_and_post: !(given.has("--ignore-scripts --run")
            || (program == "yarn" && is_modern_yarn())),
    };
    let mut filters = given.values("--workspace -F --filter --scope");
    filters.extend(given.value("-w").filter(|_| program == "npm"));
    filters.extend(lead.get(1).filter(|_| lead[0] == "workspace"));
    let in_all = matches!(program, "turbo" | "lerna")
        || lead.first() == Some(&"workspaces")
        || given.has("-r --recursive -ws --ws --workspaces");
    let ran = if in_all || !filters.is_empty() {
        run_in_members(walk, &dir, &filters, &request)
    } else {
        let at_root = program == "pnpm" && given.has("-w --workspace-root");
        let root = at_root.then(|| workspace_root(walk.files, &dir)).flatten();
        let file = walk.files.find_above(root.unwrap_or(&dir), Runner::Package);
        file.and_then(|file| Package::read(walk, &file)?.run(walk, &request))
    };
    // Without such a script, all but npm go on to look for a program or a file of that name.
    if program == "npm" && !given.has("--if-present") {
        walk.need(ran);
    }
    ran.or((program == "npm").then_some(()))
}

/// The project's own scripts that one of a manager's commands runs unasked, in order.
fn lifecycle(program: &str, given: &Arguments) -> Option<&'static str> {
    const INSTALL: &str = "preinstall install postinstall preprepare prepare postprepare";
    let skips = |word: &str| {
        let name = word.split('=').next().unwrap_or(word);
        "--ignore-scripts --dry-run -g --global --package-lock-only --lockfile-only -v --version -h --help".split(' ').any(|it| it == name)
    };
    if !matches!(program, "npm" | "pnpm" | "yarn" | "bun")
        || given
            .names()
            .chain(given.passed_on.iter().copied())
            .any(skips)
    {
        return None;
    }
    // With the name of a package to add, the project's own scripts do not run.
    let adds = given.passed_on.iter().any(|word| !word.starts_with('-'));
    Some(match given.plain[..] {
        [] if program == "yarn" => INSTALL,
        ["install" | "i" | "ci" | "clean-install"] if !adds => INSTALL,
        ["pack"] => "prepack prepare postpack",
        ["publish"] => "prepublishOnly prepack prepare postpack publish postpublish",
        ["version", _] if program == "npm" => "preversion version postversion",
        _ => return None,
    })
}

fn run_in_members(walk: &Walk, dir: &Path, filters: &[&str], request: &Request) -> Option<()> {
    let folders = members(walk.files, workspace_root(walk.files, dir)?);
    let read = |folder: &PathBuf| Package::read(walk, &folder.join("package.json"));
    let (refused, wanted): (Vec<&str>, Vec<&str>) =
        filters.iter().partition(|it| it.starts_with('!'));
    let is_chosen = |package: &Package| {
        (wanted.is_empty() || wanted.iter().any(|it| package.is_chosen_by(it, dir)))
            && !refused.iter().any(|it| package.is_chosen_by(&it[1..], dir))
    };
    let chosen = folders.iter().filter_map(read).filter(is_chosen);
    let ran = chosen.filter_map(|package| package.run(walk, request));
    (ran.count() > 0).then_some(())
}

/// `run-s a b:*`, where `*` stops at a colon and `**` does not.
fn run_all(walk: &Walk, dir: &Path, words: &[&str]) -> Option<()> {
    let package = Package::read(walk, &walk.files.find_above(dir, Runner::Package)?)?;
    let mut names: Vec<_> = package.scripts.iter().collect();
    names.sort_by_key(|(_, (_, line))| *line);
    for task in Arguments::new(words, "--max-parallel --npm-path", |_| false).plain {
        let mut words = task.split_whitespace().filter(|word| *word != "--");
        let pattern = words.next()?.replace(':', "/");
        let arguments: Vec<_> = words.collect();
        let fitting = names
            .iter()
            .filter(|it| fits(&pattern, it.0.replace(':', "/")));
        let ran = fitting.filter_map(|(script, _)| {
            let request = Request {
                script,
                arguments: &arguments,
                with_pre_and_post: true,
            };
            package.run(walk, &request)
        });
        if ran.count() == 0 {
            walk.lose_track();
        }
    }
    Some(())
}

pub(super) fn targets(walk: &Walk, file: &Path) -> Option<Vec<Target>> {
    let scripts = Package::read(walk, file)?.scripts.into_iter();
    let target = |(name, (_, line))| Target {
        runner: Runner::Package,
        name,
        file: file.to_owned(),
        line,
    };
    Some(scripts.map(target).collect())
}

fn workspace_root<'a>(files: &Recipes, dir: &'a Path) -> Option<&'a Path> {
    dir.ancestors().find(|dir| !patterns(files, dir).is_empty())
}

fn patterns(files: &Recipes, root: &Path) -> Vec<String> {
    let read = |name: &str| files.read(&root.join(name)).unwrap_or_default();
    if let Some(pnpm) = yaml::parse(&read("pnpm-workspace.yaml")) {
        let packages = pnpm.get("packages");
        let items = packages.items().iter();
        return items.filter_map(|it| Some(it.text()?.to_owned())).collect();
    }
    let text = read("package.json");
    let listed = serde_json::from_str::<Manifest>(&text)
        .unwrap_or_default()
        .workspaces;
    Vec::deserialize(listed.get("packages").unwrap_or(&listed)).unwrap_or_default()
}

/// The folders of the packages in the workspace at `root`.
pub fn members(files: &Recipes, root: &Path) -> Vec<PathBuf> {
    let mut found: Vec<PathBuf> = Vec::new();
    for pattern in patterns(files, root) {
        let depths = ["*", "*/*"].map(|deep| pattern.trim_start_matches('!').replace("**", deep));
        let manifests = depths
            .iter()
            .flat_map(|it| files.glob(root, &format!("{it}/package.json")));
        let folders: Vec<_> = manifests.map(|file| folder_of(&file).to_owned()).collect();
        if pattern.starts_with('!') {
            found.retain(|folder| !folders.contains(folder));
        } else {
            found.extend(folders);
        }
    }
    found.retain(|folder| folder != root);
    found.sort();
    found.dedup();
    found
}

/// The program that runs the scripts of the package in `dir`.
pub fn manager(files: &Recipes, dir: &Path) -> &'static str {
    let locks = [
        ("pnpm", "pnpm-lock.yaml"),
        ("bun", "bun.lock"),
        ("bun", "bun.lockb"),
        ("yarn", "yarn.lock"),
        ("npm", "package-lock.json"),
    ];
    let used_in = |dir: &Path| {
        let text = files.read(&dir.join("package.json")).unwrap_or_default();
        let named = serde_json::from_str::<Manifest>(&text)
            .unwrap_or_default()
            .package_manager;
        let by_name = locks.iter().find(|(name, _)| named.starts_with(name));
        by_name.or_else(|| locks.iter().find(|(_, lock)| files.exists(&dir.join(lock))))
    };
    let found = used_in(dir).or_else(|| used_in(workspace_root(files, dir)?));
    found.map_or("npm", |(name, _)| name)
}
