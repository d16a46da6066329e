//! Programs that run another: those that a rule file describes, and `xargs`.

use super::apply_rules;
use crate::command_guard::effect::Target;
use crate::command_guard::options::{Options, among};
use crate::command_guard::paths;
use crate::command_guard::rulebook::{Place, ToolFile, Wrapper, any_of};
use crate::command_guard::trace::symbolic::UNKNOWN;
use crate::command_guard::trace::{Call, Language, Machine, Outcome, Traced, Tracer};

/// Long flags that take no value, whichever program has them.
const SWITCHES: &str = "--{yes,rm,quiet,silent,verbose,frozen,locked,offline,isolated,interactive,tty,detach,no-*,all-*}";
const MOST_UNLISTED: usize = 4;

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

pub(super) fn unwrap(
    tracer: &mut Tracer<'_>,
    tool: &ToolFile,
    call: Call<'_>,
) -> Traced<Option<Outcome>> {
    for wrapper in &tool.wrappers {
        let first = follow(tracer, wrapper, &tool.valued, call)?;
        // A flag that the file does not list may take the next word, so that reading is followed too.
        let mut second = None;
        if let Some(valued) = with_unlisted(wrapper, &tool.valued, call.args) {
            second = follow(tracer, wrapper, &valued, call)?;
        }
        if let Some(outcome) = first.or(second) {
            return Ok(Some(outcome));
        }
    }
    Ok(None)
}

/// `valued`, and those of the wrapper's own long flags that may take a value; `None` if there are none.
fn with_unlisted(wrapper: &Wrapper, valued: &str, args: &[String]) -> Option<String> {
    let mut all = valued.to_owned();
    for _ in 0..MOST_UNLISTED {
        let own = split(wrapper, &all, args).map_or(1, |(_, command)| args.len() - command.len());
        let unlisted = args.windows(2).take(own).find(|pair| {
            let flag = &pair[0];
            flag.len() > 2
                && flag.starts_with("--")
                && !flag.contains('=')
                && !pair[1].starts_with('-')
                && !among(&all, flag)
                && !any_of(SWITCHES, flag)
        });
        let Some(pair) = unlisted else { break };
        all.extend([" ", &pair[0]]);
    }
    (all.len() > valued.len()).then_some(all)
}

fn follow(
    tracer: &mut Tracer<'_>,
    wrapper: &Wrapper,
    valued: &str,
    call: Call<'_>,
) -> Traced<Option<Outcome>> {
    let Some((options, command)) = split(wrapper, valued, call.args) else {
        return Ok(None);
    };
    let own = &call.args[..call.args.len() - command.len()];
    // The flags after the program's name are that program's: `sudo rm -v` is no `sudo -v`.
    let up_to_program = call.args.get(..=own.len()).unwrap_or(own);
    let said = Options::parse(up_to_program, valued);
    if options.has("--help")
        || (wrapper.only_script && !options.has(&wrapper.script))
        || apply_rules::fits(tracer, &wrapper.unless, &said, call.input)
    {
        return Ok(None);
    }
    // A container that this call has started, with no volume, holds nothing of the user's.
    let started = |name: &str| format!("container {name}");
    if let Some(name) = options.value("--name").filter(|_| {
        wrapper.place == Place::NewContainer
            && !options.has("-v --volume --mount --volumes-from --network")
    }) {
        tracer.effects().arm(&started(name));
    }
    let is_new = options
        .operands
        .iter()
        .any(|name| tracer.effects().is_armed(&started(name)));
    let outcome = tracer.in_child(|child| {
        enter(child, wrapper, &options);
        if is_new && wrapper.place == Place::Remote {
            child.state_mut().surround(&["scratch".to_owned()]);
        }
        let around = own.iter().filter(|word| !word.contains(' '));
        child
            .state_mut()
            .surround(&around.cloned().collect::<Vec<_>>());
        wrapped(child, wrapper, &options, command, call.input)
    });
    outcome.map(Some)
}

fn wrapped(
    tracer: &mut Tracer<'_>,
    wrapper: &Wrapper,
    options: &Options<'_>,
    command: &[String],
    input: &str,
) -> Traced {
    let scripts = options.values(&wrapper.script);
    if !scripts.is_empty() {
        let mut outcome = Outcome::default();
        for script in scripts {
            outcome.then(&tracer.in_child(|child| child.source(script, input))?);
        }
        return Ok(outcome);
    }
    if let Some(program) = entry_point(wrapper, options) {
        return tracer.run_as(&[program], command, input);
    }
    if wrapper.each {
        for script in command {
            // concurrently's short form of `npm run NAME`, which takes wildcards as `run-s` does.
            match script.split_once(':') {
                Some((manager, name)) if among("npm pnpm yarn bun", manager) => {
                    tracer.run_as(&["run-s", name], &[], "")?
                }
                _ => tracer.bash(script)?,
            };
        }
        return Ok(Outcome::unknown());
    }
    let settings: Vec<_> = command
        .iter()
        .map_while(|word| as_assignment(word))
        .collect();
    for (name, value) in &settings {
        tracer.state_mut().set(name, *value);
    }
    match &command[settings.len()..] {
        // `ssh host` and `sudo -s` read their commands from the input.
        [] if wrapper.joined || options.has("-s -i") => tracer.source(input, ""),
        [] => Ok(Outcome::unknown()),
        _ if wrapper.joined => tracer.source(&command.join(" "), input),
        words => tracer.run(words, input),
    }
}

fn enter(tracer: &mut Tracer<'_>, wrapper: &Wrapper, options: &Options<'_>) {
    let elsewhere = match wrapper.place {
        Place::Here => None,
        Place::Remote => Some(Machine::Remote),
        Place::NewContainer => Some(Machine::NewContainer(mounts(tracer, options))),
    };
    if let Some(machine) = elsewhere {
        tracer.state_mut().move_to(machine);
    }
    tracer.state_mut().set_language(Language::Bash);
    if !wrapper.loads.is_empty() {
        let file = options.value(&wrapper.loads).unwrap_or(".env");
        let text = tracer.contents(file, None);
        tracer.state_mut().load(text);
    }
    if let Some(folder) = options.value(&wrapper.folder) {
        tracer.change_folder(folder);
    }
}

fn mounts(tracer: &Tracer<'_>, options: &Options<'_>) -> Vec<(String, Target)> {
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
        let target = if outside.starts_with(['/', '.', '~']) {
            tracer.target(&tracer.with_home(outside))?
        } else {
            Target::Remote(outside.to_owned())
        };
        Some((inside.to_owned(), target))
    });
    resolved.collect()
}

pub(super) fn xargs(tracer: &mut Tracer<'_>, call: Call<'_>) -> Traced {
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
    let listed = options.value("-a").map(|path| tracer.contents(path, None));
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
        Some(placeholder) => tracer.for_each(items, |tracer, item| {
            tracer.run_with(command, placeholder, &item)
        }),
        None => tracer.in_child(|child| child.run(&[command, &items].concat(), "")),
    }
}
