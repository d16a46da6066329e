//! The tasks of a `mise.toml`.

use std::path::Path;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::files::{fits, folder_of};
use super::walk::{Arguments, LineNumbers, Walk, is_for_a_shell, quote, with_arguments};
use super::{Line, Runner, Target, UNKNOWN};
use crate::shared::fs::{slashed, tidy};

/// Folders in which each script is a task.
const SCRIPT_FOLDERS: [&str; 5] = [
    "mise-tasks",
    ".mise-tasks",
    "mise/tasks",
    ".mise/tasks",
    ".config/mise/tasks",
];
/// Commands of mise that a task of the same name does not replace.
const BUILT_IN: &str = "cache config doctor env exec fmt generate install link lock ls prune set \
    settings sync tasks trust uninstall upgrade use version watch x";

type Value<'a> = Spanned<DeValue<'a>>;

struct Config<'a> {
    walk: &'a Walk<'a>,
    file: &'a Path,
    root: &'a Path,
    top: DeValue<'a>,
    lines: LineNumbers,
}

fn get<'v, 'a>(value: &'v Value<'a>, key: &str) -> Option<&'v Value<'a>> {
    value.get_ref().get(key)
}

/// An array's items. Any other value counts as an array of one.
fn items<'v, 'a>(value: Option<&'v Value<'a>>) -> Vec<&'v Value<'a>> {
    match value.map(Spanned::get_ref) {
        Some(DeValue::Array(items)) => items.iter().collect(),
        _ => value.into_iter().collect(),
    }
}

fn entries<'v, 'a>(value: Option<&'v Value<'a>>) -> Vec<(&'v str, &'v Value<'a>)> {
    let table = value
        .and_then(|it| it.get_ref().as_table())
        .into_iter()
        .flatten();
    table
        .map(|(key, value)| (&**key.get_ref(), value))
        .collect()
}

impl<'a> Config<'a> {
    fn parse(walk: &'a Walk, file: &'a Path, text: &'a str) -> Option<Self> {
        let names = Runner::Mise
            .files()
            .iter()
            .filter(|name| file.ends_with(name));
        let depth = names.map(|name| name.split('/').count()).max()?;
        Some(Self {
            walk,
            file,
            root: file.ancestors().nth(depth)?,
            top: DeValue::Table(DeTable::parse(text).ok()?.into_inner()),
            lines: LineNumbers::new(text),
        })
    }

    fn fill(&self, value: &Value) -> String {
        let text = value.get_ref().as_str().filter(|text| !text.contains("{%"));
        self.walk
            .template(text.unwrap_or(UNKNOWN), |name| match name.split_once('.') {
                None if name == "config_root" => Some(slashed(self.root)),
                Some(("env", name)) => Some(format!("${{{name}}}")),
                Some(("vars", name)) => Some(self.fill(get(self.top.get("vars")?, name)?)),
                _ => None,
            })
    }

    /// Runs each task that has this name or alias, or fits this pattern.
    fn run(&self, wanted: &str, arguments: &[&str]) -> Option<()> {
        let mut tasks = entries(self.top.get("tasks"));
        self.walk.spend(tasks.len() * 16)?;
        tasks.retain(|(name, task)| {
            let is_alias = |alias: &&Value| alias.get_ref().as_str() == Some(wanted);
            fits(wanted, name) || items(get(task, "alias")).iter().any(is_alias)
        });
        for (name, task) in &tasks {
            let key = format!("{name} {arguments:?}");
            self.walk.once(key, || self.task(name, task, arguments));
        }
        if !tasks.is_empty() {
            return Some(());
        }
        let path = |folder| self.root.join(folder).join(wanted.replace(':', "/"));
        let mut scripts = SCRIPT_FOLDERS.into_iter().map(path);
        let script = scripts.find(|script| self.walk.files.exists(script))?;
        self.walk.push(Line {
            text: with_arguments(&quote(&slashed(&script)), arguments),
            file: script,
            line: 1,
            dir: self.root.to_owned(),
            target: wanted.to_owned(),
            ..Line::default()
        });
        Some(())
    }

    /// Runs what `"name argument"` or `{ task = "name" }` refers to.
    fn refer(&self, value: &Value) {
        let text = self.fill(get(value, "task").unwrap_or(value));
        let words: Vec<_> = text.split_whitespace().collect();
        let ran = words
            .split_first()
            .and_then(|(name, rest)| self.run(name, rest));
        self.walk.need(ran);
    }

    fn task(&self, name: &str, task: &Value, arguments: &[&str]) -> Option<()> {
        let refer_all = |list| items(list).into_iter().for_each(|it| self.refer(it));
        refer_all(get(task, "depends"));
        let dir = get(task, "dir")
            .map(|dir| self.fill(dir))
            .unwrap_or_default();
        self.walk.need((!dir.contains("${")).then_some(()))?;
        let env = [entries(self.top.get("env")), entries(get(task, "env"))].concat();
        let env = env.into_iter().filter(|(name, _)| *name != "_");
        let env: Vec<_> = env
            .map(|(name, it)| (name.to_owned(), self.fill(it)))
            .collect();
        let steps = match task.get_ref() {
            DeValue::Table(_) => items(get(task, "run").or(get(task, "file"))),
            _ => items(Some(task)),
        };
        for (at, step) in steps.iter().enumerate() {
            if step.get_ref().as_table().is_some() {
                refer_all(get(step, "tasks").or(Some(step)));
                continue;
            }
            let text = self.fill(step);
            if !is_for_a_shell(&text) {
                self.walk.lose_track();
                continue;
            }
            let is_last = at + 1 == steps.len();
            self.walk.spend(env.len() * 32)?;
            self.walk.push(Line {
                errexit: !text.starts_with("#!"),
                text: with_arguments(&text, if is_last { arguments } else { &[] }),
                file: self.file.to_owned(),
                line: self.lines.at(step.span().start),
                dir: tidy(&self.root.join(&dir)),
                target: name.to_owned(),
                env: env.clone(),
                ignores_failure: false,
                maybe: get(task, "sources").is_some(),
            });
        }
        refer_all(get(task, "depends_post"));
        Some(())
    }
}

pub(super) fn run(walk: &Walk, dir: &Path, words: &[&str]) -> Option<()> {
    let is_run = |word: &&str| matches!(*word, "run" | "r");
    let valued = "-C --cd -E --env -j --jobs -o --output -t --tool";
    let given = Arguments::new(words, valued, |plain| !plain.iter().all(is_run));
    let is_explicit = is_run(given.plain.first()?);
    let name = given
        .plain
        .last()
        .filter(|it| !is_run(it))
        .unwrap_or(&"default");
    if given.has("-n --dry-run -h --help")
        || (!is_explicit && BUILT_IN.split(' ').any(|it| it == *name))
    {
        return None;
    }
    let dir = dir.join(given.value("-C --cd").unwrap_or(""));
    let words = [&[*name], &given.passed_on[..]].concat();
    let ran = walk.files.find_above(&dir, Runner::Mise).and_then(|file| {
        let text = walk.read(&file)?;
        let config = Config::parse(walk, &file, &text)?;
        words.split(|word| *word == ":::").try_for_each(|call| {
            let (name, rest) = call.split_first()?;
            config.run(name, rest.strip_prefix(&["--"]).unwrap_or(rest))
        })
    });
    walk.need(ran).or(is_explicit.then_some(()))
}

pub(super) fn targets(walk: &Walk, file: &Path) -> Option<Vec<Target>> {
    let text = walk.read(file)?;
    let config = Config::parse(walk, file, &text)?;
    let target = |name: &str, file: &Path, line| Target {
        runner: Runner::Mise,
        name: name.to_owned(),
        file: file.to_owned(),
        line,
    };
    let listed = entries(config.top.get("tasks")).into_iter();
    let listed = listed.map(|(name, task)| target(name, file, config.lines.at(task.span().start)));
    let scripts = SCRIPT_FOLDERS
        .iter()
        .flat_map(|it| walk.files.glob(config.root, &format!("{it}/*")));
    let scripts = scripts
        .filter(|script| !script.is_dir())
        .filter_map(|script| {
            let name = script.strip_prefix(folder_of(&script)).ok()?;
            Some(target(&slashed(name), &script, 1))
        });
    Some(listed.chain(scripts).collect())
}
