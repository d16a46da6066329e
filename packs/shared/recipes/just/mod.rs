//! The recipes of a justfile.

mod syntax;

use std::collections::BTreeMap;
use std::env::consts::{FAMILY, OS};
use std::path::Path;

use self::syntax::Token::{self, Mark, Name, Text};
use self::syntax::{Justfile, Recipe, tokens};
use super::walk::{Arguments, Walk, is_for_a_shell, quote, with_arguments};
use super::{Line, Runner, Target, UNKNOWN};
use crate::shared::fs::{slashed, tidy};

type Variables = BTreeMap<String, String>;

struct Just<'a> {
    walk: &'a Walk<'a>,
    file: Justfile,
    /// Where the command was given.
    from: &'a Path,
    /// Variables that the command sets.
    overrides: &'a Variables,
}

/// Takes a mark off the front of the tokens, if it is there.
fn take(tokens: &mut &[Token], mark: char) -> bool {
    let rest = tokens.strip_prefix(&[Mark(mark)]);
    *tokens = rest.unwrap_or(tokens);
    rest.is_some()
}

impl Recipe {
    fn has(&self, attribute: &str) -> bool {
        self.attributes.iter().any(|token| token.is(attribute))
    }

    fn is_for_this_system(&self) -> bool {
        let systems = ["linux", "macos", "unix", "windows"];
        self.has(OS) || self.has(FAMILY) || !systems.iter().any(|it| self.has(it))
    }
}

impl Just<'_> {
    /// Takes values joined by `+` and `/` off the front of the tokens.
    fn expression(&self, tokens: &mut &[Token], locals: &Variables) -> String {
        let mut value = if take(tokens, '/') {
            "/".to_owned()
        } else {
            String::new()
        };
        loop {
            value += &self.term(tokens, locals);
            if take(tokens, '/') {
                value.push('/');
            } else if !take(tokens, '+') {
                return value;
            }
        }
    }

    /// The value of all the tokens. A condition, or anything else left over, makes it unknown.
    fn whole(&self, mut tokens: &[Token], locals: &Variables) -> Option<String> {
        Some(self.expression(&mut tokens, locals)).filter(|_| tokens.is_empty())
    }

    /// Takes values up to a closing bracket.
    fn list(&self, tokens: &mut &[Token], locals: &Variables) -> Vec<String> {
        let mut values = Vec::new();
        while !tokens.is_empty() && !take(tokens, ')') {
            values.push(self.expression(tokens, locals));
            take(tokens, ',');
        }
        values
    }

    fn term(&self, tokens: &mut &[Token], locals: &Variables) -> String {
        let first = tokens.split_off_first();
        self.walk.value(|| match first? {
            Text(text) => Some(text.clone()),
            Mark('(') => <[String; 1]>::try_from(self.list(tokens, locals))
                .ok()
                .map(|[it]| it),
            Name(name) if take(tokens, '(') => self.call(name, &self.list(tokens, locals)),
            Name(name) => locals.get(name).cloned().or_else(|| self.variable(name)),
            _ => None,
        })
    }

    fn variable(&self, name: &str) -> Option<String> {
        let written = || self.whole(self.file.variables.get(name)?, &Variables::new());
        self.overrides.get(name).cloned().or_else(written)
    }

    fn call(&self, function: &str, arguments: &[String]) -> Option<String> {
        match (function, arguments) {
            ("justfile_directory" | "justfile_dir", []) => Some(slashed(&self.file.dir)),
            ("invocation_directory" | "invocation_dir", []) => Some(slashed(self.from)),
            ("home_directory" | "home_dir", []) => Some("${HOME}".to_owned()),
            ("just_executable", []) => Some("just".to_owned()),
            ("quote", [text]) => Some(quote(text)),
            ("env" | "env_var" | "env_var_or_default", [name, default @ ..]) => {
                self.walk.files.variable(name).or(default.first().cloned())
            }
            _ => None,
        }
    }

    fn setting(&self, name: &str) -> Option<&[Token]> {
        let value = self.file.settings.get(name).map(Vec::as_slice);
        value.filter(|value| !value.iter().any(|token| token.is("false")))
    }

    /// Runs the recipe that the first word names, and takes its arguments off the words.
    fn run(&self, words: &mut &[String]) -> Option<()> {
        let name = words
            .split_off_first()
            .or(self.file.recipes.first().map(|it| &it.name))?;
        let (module, inner) = name.split_once("::").unwrap_or((name, ""));
        if let Some(path) = self.file.modules.get(module) {
            let inner = Some(inner.to_owned()).filter(|name| !name.is_empty());
            let all: Vec<_> = inner.into_iter().chain(words.iter().cloned()).collect();
            let (module, mut rest) = (self.module(module, path.as_deref())?, &all[..]);
            self.walk.nested(|| module.run(&mut rest))?;
            *words = &words[words.len().saturating_sub(rest.len())..];
            return Some(());
        }
        let name = self.file.aliases.get(name).unwrap_or(name);
        self.walk.spend(self.file.recipes.len())?;
        let mut recipes = self.file.recipes.iter();
        let recipe = recipes.rfind(|it| it.name == *name && it.is_for_this_system())?;
        let (given, mut locals, mut exported) = (*words, Variables::new(), Vec::new());
        let mut tokens = &recipe.parameters[..];
        while !tokens.is_empty() {
            let is_optional = take(&mut tokens, '*');
            let takes_all = is_optional || take(&mut tokens, '+');
            let is_exported = take(&mut tokens, '$') || self.setting("export").is_some();
            let Name(name) = tokens.split_off_first()? else {
                return None;
            };
            let default = take(&mut tokens, '=').then(|| self.term(&mut tokens, &locals));
            let taken = words.split_off(..if takes_all { words.len() } else { 1 });
            let value = taken.filter(|it| !it.is_empty()).map(|it| it.join(" "));
            let value = value.or(default).or(is_optional.then(String::new))?;
            exported.extend(is_exported.then(|| (name.clone(), value.clone())));
            locals.insert(name.clone(), value);
        }
        let arguments = &given[..given.len() - words.len()];
        let key = format!("{} {name} {arguments:?}", recipe.file.display());
        self.walk.once(key, || {
            let mut parts = recipe.dependencies.splitn(2, |token| *token == Mark('&'));
            self.depend(parts.next()?, &locals);
            self.walk
                .need(self.body(recipe, &locals, exported, arguments));
            self.depend(parts.next().unwrap_or_default(), &locals);
            Some(())
        });
        Some(())
    }

    fn module(&self, name: &str, path: Option<&str>) -> Option<Self> {
        let (files, base) = (
            self.walk.files,
            tidy(&self.file.dir.join(path.unwrap_or(name))),
        );
        let mut own = [base.with_extension("just"), base.join("mod.just")].into_iter();
        let file = own
            .find(|file| files.exists(file))
            .or_else(|| files.find(&base, Runner::Just));
        let file = Justfile::read(self.walk, &file.unwrap_or(base))?;
        Some(Self { file, ..*self })
    }

    fn depend(&self, mut tokens: &[Token], locals: &Variables) {
        while !tokens.is_empty() {
            let has_arguments = take(&mut tokens, '(');
            if let Some(Name(name)) = tokens.split_off_first() {
                let mut words = vec![name.clone()];
                while let [Mark(':'), Mark(':'), Name(inner), rest @ ..] = tokens {
                    words.push(inner.clone());
                    tokens = rest;
                }
                if has_arguments {
                    words.extend(self.list(&mut tokens, locals));
                }
                self.walk.need(self.run(&mut &words[..]));
            }
        }
    }

    fn body(
        &self,
        recipe: &Recipe,
        locals: &Variables,
        mut env: Vec<(String, String)>,
        arguments: &[String],
    ) -> Option<()> {
        for name in &self.file.exported {
            env.push((name.clone(), self.walk.value(|| self.variable(name))));
        }
        let mut own = recipe
            .attributes
            .iter()
            .skip_while(|it| !it.is("working-directory"));
        let folders = self.setting("working-directory").into_iter().flatten();
        let folders = folders.chain(own.find(|token| matches!(token, Text(_))));
        let dir = folders.fold(self.file.dir.clone(), |dir, folder| match folder {
            Text(folder) => tidy(&dir.join(folder)),
            _ => dir,
        });
        let Some((_, first)) = recipe.body.first() else {
            return Some(());
        };
        let indent = &first[..first.len() - first.trim_start().len()];
        let is_script = first.trim_start().starts_with("#!") || recipe.has("script");
        let interpreter = (!is_for_a_shell(first))
            .then(|| first.rsplit(['/', ' ']).next())
            .flatten();
        let is_positional =
            recipe.has("positional-arguments") || self.setting("positional-arguments").is_some();
        let mut lines = recipe
            .body
            .iter()
            .map(|(at, it)| (*at, it.strip_prefix(indent).unwrap_or(it)));
        while let Some((line, first)) = lines.next() {
            let command = if is_script {
                first
            } else {
                first.trim_start_matches(['@', '-'])
            };
            let mut text = command.to_owned();
            while (is_script || text.ends_with('\\'))
                && let Some((_, next)) = lines.next()
            {
                text.extend(["\n", next]);
            }
            self.walk.spend(text.len() + env.len() * 32)?;
            text = self
                .walk
                .template(&text, |inside| self.whole(&tokens(inside).0, locals));
            if let Some(interpreter) = interpreter {
                self.walk.lose_track();
                text = format!(
                    "{} - <<'END_OF_RECIPE'\n{text}\nEND_OF_RECIPE",
                    quote(interpreter)
                );
            } else if is_positional && text.contains('$') {
                text = format!("{}; {text}", with_arguments("set --", arguments));
            }
            self.walk.push(Line {
                text,
                file: recipe.file.clone(),
                line,
                dir: if recipe.has("no-cd") {
                    self.from.to_owned()
                } else {
                    dir.clone()
                },
                target: recipe.name.clone(),
                env: env.clone(),
                ignores_failure: first[..first.len() - command.len()].contains('-'),
                errexit: recipe.has("script"),
                maybe: false,
            });
        }
        Some(())
    }
}

pub(super) fn run(walk: &Walk, dir: &Path, words: &[&str]) -> Option<()> {
    let valued =
        "-f --justfile -d --working-directory --shell --shell-arg --color -E --dotenv-path";
    let given = Arguments::new(words, valued, |plain| {
        plain.iter().any(|it| !it.contains('='))
    });
    let only_tell = "-n --dry-run -l --list -s --show --summary --dump --evaluate --variables --fmt \
        --init --choose -e --edit -h --help -V --version --completions --groups";
    if given.has(only_tell) {
        return None;
    }
    let settings = given.plain.iter().filter_map(|word| word.split_once('='));
    let overrides = settings
        .map(|(k, v)| (k.to_owned(), v.to_owned()))
        .collect();
    // `just web/test` runs the recipe `test` of the justfile in `web`.
    let first = given
        .plain
        .last()
        .filter(|it| !it.contains('='))
        .unwrap_or(&"");
    let (folder, first) = first.rsplit_once('/').unwrap_or(("", first));
    let words = Some(&first)
        .filter(|it| !it.is_empty())
        .into_iter()
        .chain(&given.passed_on);
    let words: Vec<_> = words.map(|word| (*word).to_owned()).collect();
    let named = given
        .value("-f --justfile")
        .map(|file| tidy(&dir.join(file)));
    let path = named.or_else(|| walk.files.find_above(&dir.join(folder), Runner::Just));
    let file = path.and_then(|path| Justfile::read(walk, &path));
    if let Some(mut file) =
        walk.need(file.filter(|_| !first.contains(UNKNOWN) && !given.has("--set")))
    {
        if let Some(folder) = given.value("-d --working-directory") {
            file.dir = tidy(&dir.join(folder));
        }
        let just = Just {
            walk,
            file,
            from: dir,
            overrides: &overrides,
        };
        let mut words = &words[..];
        while walk.need(just.run(&mut words)).is_some() && !words.is_empty() {}
    }
    Some(())
}

pub(super) fn targets(walk: &Walk, file: &Path) -> Option<Vec<Target>> {
    let recipes = Justfile::read(walk, file)?.recipes.into_iter();
    let target = |recipe: Recipe| Target {
        runner: Runner::Just,
        name: recipe.name,
        file: recipe.file,
        line: recipe.line,
    };
    Some(
        recipes
            .filter(Recipe::is_for_this_system)
            .map(target)
            .collect(),
    )
}
