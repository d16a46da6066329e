//! The tasks of a `Taskfile.yml`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::files::folder_of;
use super::walk::{Arguments, Walk, with_arguments};
use super::{Line, Runner, Target, UNKNOWN};
use crate::shared::fs::{slashed, tidy};
use crate::shared::yaml::{self, Node};

type Variables = BTreeMap<String, String>;

struct Taskfile<'a> {
    walk: &'a Walk<'a>,
    file: PathBuf,
    /// Where its tasks run.
    dir: PathBuf,
    top: Node,
    /// The file that includes it, to which `:name` refers.
    parent: Option<&'a Taskfile<'a>>,
}

impl<'a> Taskfile<'a> {
    fn read(walk: &'a Walk, file: &Path, dir: &Path) -> Option<Self> {
        Some(Self {
            walk,
            file: file.to_owned(),
            dir: dir.to_owned(),
            top: yaml::parse(&walk.read(file)?)?,
            parent: None,
        })
    }

    /// Fills in `{{.NAME}}` and `{{.NAME | default "x"}}`.
    fn fill(&self, node: &Node, variables: &Variables) -> String {
        self.walk
            .template(node.text().unwrap_or(UNKNOWN), |inside| {
                let (name, default) = inside.split_once("| default").unwrap_or((inside, "\"\""));
                let name = name.trim().strip_prefix('.')?;
                if !name.chars().all(|c| c.is_alphanumeric() || c == '_') {
                    return None;
                }
                let set = variables
                    .get(name)
                    .cloned()
                    .or_else(|| self.walk.files.variable(name));
                // A name that is not here may come from a `dotenv` file, or be one of Task's own.
                let default = default.trim().strip_prefix('"')?.strip_suffix('"')?;
                set.or((!default.is_empty()).then(|| default.to_owned()))
            })
    }

    fn define(&self, definitions: &Node, variables: &mut Variables) {
        for (name, value) in definitions.entries() {
            variables.insert(name.to_owned(), self.fill(value, variables));
        }
    }

    fn included(&self, include: &Node) -> Option<Taskfile<'_>> {
        let (here, named) = (folder_of(&self.file), include.get("taskfile"));
        let path = tidy(&here.join(named.text().or(include.text())?));
        let file = self.walk.files.find(&path, Runner::Task).unwrap_or(path);
        let dir = include.get("dir").text().map(|dir| tidy(&here.join(dir)));
        let mut included = Taskfile::read(self.walk, &file, dir.as_ref().unwrap_or(&self.dir))?;
        included.parent = Some(self);
        Some(included)
    }

    fn run(&self, name: &str, given: &Variables) {
        let key = format!("{} {name} {given:?}", self.file.display());
        self.walk.once(key, || {
            if let Some(name) = name.strip_prefix(':') {
                self.parent.unwrap_or(self).run(name, given);
                return Some(());
            }
            let tasks = self.top.get("tasks");
            self.walk.spend(tasks.entries().count() * 16)?;
            let is_alias = |task: &Node| {
                task.get("aliases")
                    .items()
                    .iter()
                    .any(|it| it.text() == Some(name))
            };
            if let Some((name, task)) = tasks.entries().find(|it| it.0 == name || is_alias(it.1)) {
                return self.task(name, task, given);
            }
            let (space, name) = name.split_once(':').unwrap_or((name, "default"));
            let (include, mut given) = (self.top.get("includes").get(space), given.clone());
            self.define(&include.get("vars"), &mut given);
            self.included(&include)?.run(name, &given);
            Some(())
        });
    }

    /// Runs what `name` or `{ task: name, vars: ... }` refers to.
    fn refer(&self, call: &Node, variables: &Variables, given: &Variables) {
        let (name, mut given) = (call.get("task"), given.clone());
        for (key, value) in call.get("vars").entries() {
            given.insert(key.to_owned(), self.fill(value, variables));
        }
        self.run(
            &self.fill(if name.exists() { &name } else { call }, variables),
            &given,
        );
    }

    fn task(&self, name: &str, task: &Node, given: &Variables) -> Option<()> {
        let mut variables = given.clone();
        variables.insert("TASK".to_owned(), name.to_owned());
        variables.insert("TASKFILE_DIR".to_owned(), slashed(folder_of(&self.file)));
        self.define(&self.top.get("vars"), &mut variables);
        variables.extend(given.clone());
        self.define(&task.get("vars"), &mut variables);
        for dependency in task.get("deps").items() {
            self.refer(dependency, &variables, given);
        }
        let dir = Some(task.get("dir")).filter(Node::exists);
        let dir = dir
            .map(|dir| self.fill(&dir, &variables))
            .unwrap_or_default();
        self.walk.need((!dir.contains("${")).then_some(()))?;
        let envs = [self.top.get("env"), task.get("env")];
        let env = envs.iter().flat_map(Node::entries);
        let env: Vec<_> = env
            .map(|(name, it)| (name.to_owned(), self.fill(it, &variables)))
            .collect();
        let has = |node: &Node, keys: &[&str]| keys.iter().any(|key| node.get(key).exists());
        let is_short_form = task.entries().next().is_none();
        let steps = [task.get("cmds"), task.get("cmd")]
            .into_iter()
            .find(Node::exists);
        let steps = steps
            .or(is_short_form.then(|| task.clone()))
            .unwrap_or_default();
        for step in steps.items() {
            self.walk.spend(env.len() * 32)?;
            let inner = [step.get("cmd"), step.get("defer")]
                .into_iter()
                .find(Node::exists);
            let command = inner.as_ref().unwrap_or(step);
            if command.text().is_none() {
                self.refer(command, &variables, given);
                continue;
            }
            self.walk.push(Line {
                text: self.fill(command, &variables).trim_end().to_owned(),
                file: self.file.clone(),
                line: command.line,
                dir: tidy(&self.dir.join(&dir)),
                target: name.to_owned(),
                env: env.clone(),
                ignores_failure: [task, step]
                    .iter()
                    .any(|it| it.get("ignore_error").is_true()),
                errexit: true,
                maybe: has(task, &["status", "sources", "platforms", "if"])
                    || has(step, &["platforms", "if"])
                    || command
                        .text()
                        .is_some_and(|it| it.contains("{{if") || it.contains("{{ if")),
            });
        }
        Some(())
    }

    fn targets(&self, prefix: &str) -> Vec<Target> {
        let (tasks, includes) = (self.top.get("tasks"), self.top.get("includes"));
        let public = tasks
            .entries()
            .filter(|(_, task)| !task.get("internal").is_true());
        let own = public.map(|(name, task)| Target {
            runner: Runner::Task,
            name: format!("{prefix}{name}"),
            file: self.file.clone(),
            line: task.line,
        });
        let inner = includes.entries().filter_map(|(space, include)| {
            let prefix = format!("{prefix}{space}:");
            self.walk
                .nested(|| Some(self.included(include)?.targets(&prefix)))
        });
        own.chain(inner.flatten()).collect()
    }
}

pub(super) fn run(walk: &Walk, dir: &Path, words: &[&str]) -> Option<()> {
    let valued = "-d --dir -t --taskfile -o --output -C --concurrency";
    let given = Arguments::new(words, valued, |_| false);
    if given
        .has("-n --dry -l --list -a --list-all --summary --status -i --init -h --help --version")
    {
        return None;
    }
    let dir = tidy(&dir.join(given.value("-d --dir").unwrap_or("")));
    let chosen = given
        .value("-t --taskfile")
        .map(|file| tidy(&dir.join(file)));
    // Without a Taskfile, `task` is some other program.
    let file = chosen.or_else(|| walk.files.find_above(&dir, Runner::Task))?;
    let settings = given.plain.iter().filter_map(|word| word.split_once('='));
    let mut variables: Variables = settings
        .map(|(k, v)| (k.to_owned(), v.to_owned()))
        .collect();
    let passed_on = with_arguments("", &given.passed_on).trim_start().to_owned();
    variables.insert("CLI_ARGS".to_owned(), passed_on);
    variables.insert("ROOT_DIR".to_owned(), slashed(folder_of(&file)));
    variables.insert("USER_WORKING_DIR".to_owned(), slashed(&dir));
    let mut goals: Vec<_> = given
        .plain
        .iter()
        .filter(|word| !word.contains('='))
        .collect();
    if goals.is_empty() {
        goals.push(&"default");
    }
    if let Some(taskfile) = walk.need(Taskfile::read(walk, &file, folder_of(&file))) {
        for name in goals {
            taskfile.run(name, &variables);
        }
    }
    Some(())
}

pub(super) fn targets(walk: &Walk, file: &Path) -> Option<Vec<Target>> {
    Some(Taskfile::read(walk, file, folder_of(file))?.targets(""))
}
