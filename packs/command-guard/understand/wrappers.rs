//! Programs that run another: those that a rule file describes, and `xargs`.

use super::opaque::UNKNOWN;
use super::state::{Language, Machine, State};
use super::{Call, Outcome, Traced, Tracer};
use crate::command_guard::effect::Target;
use crate::command_guard::options::{Options, among};
use crate::command_guard::paths;
use crate::command_guard::rulebook::{Place, ToolFile, Wrapper, any_of};

/// The wrapper's own options, and the command after them; `None` for another subcommand.
fn split<'a>(
    wrapper: &Wrapper,
    valued: &str,
    args: &'a [String],
) -> Option<(Options<'a>, &'a [String])> {
    let mut options = Options::default();
    let mut rest = options.read_flags(args, valued);
    // To `su` and `env`, a lone dash is a flag.
    if let [dash, after @ ..] = rest
        && dash == "-"
    {
        rest = options.read_flags(after, valued);
    }
    let own = wrapper
        .after
        .split_whitespace()
        .chain(std::iter::repeat_n("*", wrapper.skip));
    for expected in own {
        let (word, after) = rest
            .split_first()
            .filter(|(word, _)| any_of(expected, word))?;
        options.operands.push(word);
        // The flags after an image go to the program in it.
        let is_image = wrapper.place == Place::NewContainer && expected == "*";
        rest = if is_image {
            after
        } else {
            options.read_flags(after, valued)
        };
    }
    while wrapper.only_script && !rest.is_empty() {
        rest = options.read_flags(&rest[1..], valued);
    }
    if wrapper.dashes && options.dashes.is_none() {
        rest = &rest[rest.iter().position(|arg| arg == "--")? + 1..];
    }
    Some((options, rest))
}

/// The program to which a new container hands its arguments, if they are no command themselves.
fn entry_point<'a>(wrapper: &Wrapper, options: &Options<'a>) -> Option<&'a str> {
    let of_image = || {
        let name = paths::file_name(options.operands.last()?)
            .split([':', '@'])
            .next();
        name.filter(|name| among(&wrapper.images, name))
    };
    options
        .value("--entrypoint")
        .or_else(of_image)
        .filter(|program| !program.is_empty())
}

fn as_assignment(word: &str) -> Option<(&str, &str)> {
    let is_name = |name: &str| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    word.split_once('=').filter(|(name, _)| is_name(name))
}

impl Tracer<'_> {
    pub(super) fn unwrap(&mut self, tool: &ToolFile, call: Call<'_>) -> Traced<Option<Outcome>> {
        for wrapper in &tool.wrappers {
            let Some((options, command)) = split(wrapper, &tool.valued, call.args) else {
                continue;
            };
            let own = &call.args[..call.args.len() - command.len()];
            // The flags after the program's name are that program's: `sudo rm -v` is no `sudo -v`.
            let up_to_program = call.args.get(..=own.len()).unwrap_or(own);
            let said = Options::parse(up_to_program, &tool.valued);
            if options.has("--help") || self.fits(&wrapper.unless, &said, call.input) {
                continue;
            }
            let outcome = self.in_child(|child| {
                child.enter(wrapper, &options);
                child.state.surroundings.extend_from_slice(own);
                child.wrapped(wrapper, &options, command, call.input)
            });
            return outcome.map(Some);
        }
        Ok(None)
    }

    fn wrapped(
        &mut self,
        wrapper: &Wrapper,
        options: &Options<'_>,
        command: &[String],
        input: &str,
    ) -> Traced {
        if let Some(script) = options.value(&wrapper.script) {
            return self.source(script, input);
        }
        if let Some(program) = entry_point(wrapper, options) {
            return self.run_as(&[program], command, input);
        }
        if wrapper.each {
            for script in command {
                self.bash(script)?;
            }
            return Ok(Outcome::unknown());
        }
        let settings: Vec<_> = command
            .iter()
            .map_while(|word| as_assignment(word))
            .collect();
        for (name, value) in &settings {
            self.state.set(name, *value);
        }
        match &command[settings.len()..] {
            // `ssh host` and `sudo -s` read their commands from the input.
            [] if wrapper.joined || options.has("-s -i") => self.source(input, ""),
            [] => Ok(Outcome::unknown()),
            _ if wrapper.joined => self.source(&command.join(" "), input),
            words => self.run(words, input),
        }
    }

    fn enter(&mut self, wrapper: &Wrapper, options: &Options<'_>) {
        let elsewhere = match wrapper.place {
            Place::Here => None,
            Place::Remote => Some(Machine::Remote),
            Place::NewContainer => Some(Machine::NewContainer(self.mounts(options))),
        };
        if let Some(machine) = elsewhere {
            self.state = State::in_folder("/home/user".into());
            self.state.machine = machine;
        }
        self.state.language = Language::Bash;
        if !wrapper.loads.is_empty() {
            let file = options.value(&wrapper.loads).unwrap_or(".env");
            self.state.sourced = Some(self.contents(file, None));
        }
        if let Some(folder) = options.value(&wrapper.folder) {
            self.change_folder(folder);
        }
    }

    fn mounts(&self, options: &Options<'_>) -> Vec<(String, Target)> {
        let volumes = options
            .values("-v --volume")
            .into_iter()
            .filter_map(|volume| {
                let mut fields = volume.split(':');
                let pair = (fields.next()?, fields.next()?);
                (fields.next() != Some("ro")).then_some(pair)
            });
        let mounts = options.values("--mount").into_iter().filter_map(|mount| {
            let fields = || mount.split(',').filter_map(|field| field.split_once('='));
            let field = |keys| {
                fields()
                    .find(|(key, _)| any_of(keys, key))
                    .map(|(_, value)| value)
            };
            field("source|src").zip(field("target|dst|destination"))
        });
        let resolved = volumes.chain(mounts).filter_map(|(outside, inside)| {
            let is_path = outside.starts_with(['/', '.', '~']);
            let named_volume = || Some(Target::Remote(outside.to_owned()));
            let target = if is_path {
                self.target(&self.with_home(outside))
            } else {
                named_volume()
            };
            Some((inside.to_owned(), target?))
        });
        resolved.collect()
    }

    pub(super) fn xargs(&mut self, call: Call<'_>) -> Traced {
        let mut options = Options::default();
        let command = options.read_flags(
            call.args,
            "-I -n -P -L -d -a -s -E -J -j --max-args --max-procs",
        );
        if options.only_describes() {
            return Ok(Outcome::unknown());
        }
        let mut parts = command.splitn(2, |word| word == ":::");
        let command = parts.next().unwrap_or_default();
        let listed = options.value("-a").map(|path| self.contents(path, None));
        let input = listed.as_deref().unwrap_or(call.input);
        let items: Vec<String> = match parts.next() {
            Some(listed) => listed.to_vec(),
            None if input.is_empty() => vec![UNKNOWN.into()],
            None if options.has("-I -0 -d") => input.lines().map(String::from).collect(),
            None => input.split_whitespace().map(String::from).collect(),
        };
        if command.is_empty() {
            return Ok(Outcome::printing(items.join(" ")));
        }
        // `parallel` hands its command to a shell, so it may be a single string.
        let in_shell = match command {
            [line] if call.program == "parallel" && line.contains("{}") => {
                Some(["sh".into(), "-c".into(), line.clone()])
            }
            _ => None,
        };
        let command = in_shell.as_ref().map_or(command, |words| words);
        let braces = command
            .iter()
            .any(|word| word.contains("{}"))
            .then_some("{}");
        match options.value("-I -J").or(braces) {
            Some(placeholder) => self.for_each(items, |tracer, item| {
                tracer.run_with(command, placeholder, &item)
            }),
            None => self.in_child(|child| child.run(&[command, &items].concat(), "")),
        }
    }

    /// Runs a command with `item` in place of each `placeholder`.
    pub(super) fn run_with(&mut self, command: &[String], placeholder: &str, item: &str) -> Traced {
        let words: Vec<_> = command
            .iter()
            .map(|word| word.replace(placeholder, item))
            .collect();
        self.in_child(|child| child.run(&words, ""))
    }
}
