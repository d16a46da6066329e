//! Applying a program's rule file to a call.

use std::path::PathBuf;

use super::file_tools;
use crate::command_guard::effect::{Change, Effect, Target};
use crate::command_guard::lists::List;
use crate::command_guard::options::Options;
use crate::command_guard::paths;
use crate::command_guard::rulebook::{Action, Facts, OPT_IN, Patterns, ToolFile, Use, any_of};
use crate::command_guard::trace::symbolic::{self, DOWNLOAD};
use crate::command_guard::trace::{Call, Outcome, Traced, Tracer};

use crate::shared::fs::slashed;

/// The arguments that `on` selects, less `stdin`.
fn select<'a>(on: &str, options: &Options<'a>) -> Vec<&'a str> {
    let operands = || options.operands.iter().copied();
    let selected = on.split_ascii_whitespace().flat_map(|selector| {
        match (selector.trim_end_matches('.').parse::<usize>(), selector) {
            (Ok(first), _) => {
                let count = if selector.ends_with("..") {
                    usize::MAX
                } else {
                    1
                };
                operands()
                    .skip(first.saturating_sub(1))
                    .take(count)
                    .collect()
            }
            (_, "last") => operands().last().into_iter().collect(),
            (_, key) if key.ends_with('=') => {
                operands().filter_map(|arg| arg.strip_prefix(key)).collect()
            }
            (_, flag) => options.values(flag),
        }
    });
    selected.collect()
}

pub(super) fn fits(
    tracer: &Tracer<'_>,
    patterns: &Patterns,
    options: &Options<'_>,
    input: &str,
) -> bool {
    patterns.matches(&Facts {
        options,
        variables: tracer.state().variables(),
        has_literal_input: !input.is_empty() && symbolic::is_known(input),
    })
}

/// Notes the effects that the file describes, and returns what it says of the output.
pub(super) fn to_call(tracer: &mut Tracer<'_>, tool: &ToolFile, call: Call<'_>) -> Traced<String> {
    let mut output = String::new();
    if tool.rules.is_empty() && tool.uses.is_empty() {
        return Ok(output);
    }
    let options = Options::parse(call.args, &tool.valued);
    if options.only_describes() || fits(tracer, &tool.harmless, &options, call.input) {
        return Ok(output);
    }
    for rule in &tool.rules {
        if matches!(&rule.after, Some(after) if fits(tracer, after, &options, call.input)) {
            tracer.effects().arm(&rule.name);
        }
        if !fits(tracer, &rule.when, &options, call.input)
            || (rule.after.is_some() && !tracer.effects().is_armed(&rule.name))
            || fits(tracer, &rule.unless, &options, call.input)
            || (rule.unless_scratch && is_scratch(tracer, call.args.iter())?)
        {
            continue;
        }
        let effect = Effect::Matched(rule.clone());
        if rule.only_if_shown {
            output += &tracer.sensitive(effect);
        } else {
            tracer.note(effect);
        }
    }
    for usage in &tool.uses {
        let holds = |patterns| fits(tracer, patterns, &options, call.input);
        if usage.when.as_ref().is_none_or(holds) && !holds(&usage.unless) {
            output += &apply(tracer, usage, &options, call)?;
        }
    }
    Ok(output)
}

/// Applies the rules that are off by default, as far as the user has asked for them.
pub(super) fn opted_into(tracer: &mut Tracer<'_>, tool: &ToolFile, call: Call<'_>) -> Traced<()> {
    let guard = tracer.guard();
    if !guard.config.opts_in() {
        return Ok(());
    }
    let mut file = ToolFile::clone(&*guard.rulebook.tool(OPT_IN)?);
    file.rules.retain(|rule| guard.config.opts_into(&rule.name));
    file.valued.extend([" ", &tool.valued]);
    let args = &[&[call.program.to_owned()], call.args].concat();
    to_call(tracer, &file, Call { args, ..call }).map(drop)
}

fn apply(
    tracer: &mut Tracer<'_>,
    usage: &Use,
    options: &Options<'_>,
    call: Call<'_>,
) -> Traced<String> {
    let selected = select(&usage.on, options);
    let input = if usage.on.contains("stdin") {
        call.input
    } else {
        ""
    };
    match usage.action {
        Action::Delete | Action::DeleteTree => {
            let recursive = usage.action == Action::DeleteTree;
            for path in selected {
                tracer.delete(path, recursive);
            }
        }
        Action::Overwrite => tracer.change_all(&selected, &Change::Replace(None)),
        Action::Edit => tracer.change_all(&selected, &Change::Amend(None)),
        Action::DeleteMatching => {
            for pattern in selected {
                for path in tracer.glob(pattern)? {
                    tracer.delete(&path, true);
                }
            }
        }
        Action::List => return Ok(selected.join("\n")),
        Action::Select if selected.is_empty() && symbolic::is_known(input) => {
            return Ok(input.to_owned());
        }
        Action::Print | Action::Select => {
            let texts = tracer.all_contents(&selected, None);
            let reads_input = selected.is_empty() || selected.contains(&"-");
            let input = if reads_input { input } else { "" };
            return Ok(passed_on(tracer, &texts, input));
        }
        Action::Send => send(tracer, &selected, input),
        Action::Download => return Ok(download(tracer, &selected, options)),
        Action::Query | Action::QueryFile => {
            // `-init` names a file of statements, to the clients that have it.
            let first = tracer.all_contents(&options.values("-init"), None);
            let text = [first, selected.join(";\n"), input.to_owned()].join(";\n");
            query(tracer, &text, usage.action, options, call)?;
        }
        Action::QueryScript => {
            let text = tracer.all_contents(&selected, None);
            query(tracer, &text, usage.action, options, call)?;
        }
        Action::Echo => tracer.show(&selected.concat()),
        Action::Write => {
            if let [path, .., text] = selected[..] {
                file_tools::write(tracer, path, text);
            }
        }
        Action::Run => {
            let words = usage
                .on
                .split(' ')
                .flat_map(|word| match word.strip_prefix('{') {
                    Some(flags) if let Some(flags) = flags.strip_suffix("}...") => {
                        let lines = select(&flags.replace('|', " "), options);
                        lines
                            .into_iter()
                            .flat_map(|line| shlex::split(line).unwrap_or_default())
                            .collect()
                    }
                    Some(flags) => select(&flags.replace(['|', '}'], " "), options)
                        .into_iter()
                        .map(String::from)
                        .collect(),
                    None => vec![word.to_owned()],
                });
            return Ok(tracer.run(&words.collect::<Vec<_>>(), "")?.output);
        }
        Action::Repeat => {
            for line in input.lines() {
                let words = line.split_whitespace().map(String::from);
                let args: Vec<_> = call.args.iter().cloned().chain(words).collect();
                tracer.run_as(&[call.program], &args, "")?;
            }
        }
    }
    Ok(String::new())
}

/// The output of a filter. A list of names is taken to come through whole.
fn passed_on(tracer: &Tracer<'_>, files: &str, input: &str) -> String {
    match tracer.as_listing(input) {
        Some(_) => input.to_owned(),
        None => symbolic::filtered(&[files, input].concat()),
    }
}

/// A value is a path, `@path`, `field=@path`, or text that was read from a file.
fn send(tracer: &mut Tracer<'_>, values: &[&str], input: &str) {
    let mut sent = tracer.files_in(input);
    for value in values {
        sent.extend(tracer.files_in(value));
        let path = value.split_once('@').map_or(*value, |(_, path)| path);
        sent.extend(tracer.target(&tracer.with_home(path.split(';').next().unwrap_or(path))));
    }
    for target in sent {
        tracer.note(Effect::Send(target));
    }
}

fn download(tracer: &mut Tracer<'_>, files: &[&str], options: &Options<'_>) -> String {
    // Without a name of its own, the file may be saved under the last part of the address.
    let addresses = options
        .operands
        .iter()
        .filter(|operand| operand.contains("://"));
    for address in addresses.filter(|_| files.is_empty()) {
        let path = tracer.state().absolute(paths::file_name(address));
        tracer.files().remember(path, DOWNLOAD.into());
    }
    for path in files {
        tracer.write(path, DOWNLOAD, false);
    }
    DOWNLOAD.into()
}

fn query(
    tracer: &mut Tracer<'_>,
    text: &str,
    action: Action,
    options: &Options<'_>,
    call: Call<'_>,
) -> Traced<()> {
    // The name of a file of statements says nothing about the database that gets them.
    let is_plain = |arg: &&String| !arg.contains([' ', '(', '\n']) && !any_of("*.sql", arg);
    let mut database = None;
    if action == Action::QueryFile {
        database = options
            .operands
            .first()
            .and_then(|path| tracer.target(path));
        if database.is_none() {
            return Ok(());
        }
    } else if is_scratch(tracer, call.args.iter().filter(is_plain))? {
        return Ok(());
    }
    statements(tracer, text, database.as_ref())
}

fn statements(tracer: &mut Tracer<'_>, text: &str, database: Option<&Target>) -> Traced<()> {
    let lines = text.split([';', '\n']);
    let files: Vec<_> = lines.flat_map(|line| included(tracer, line)).collect();
    for file in files {
        let follow = |child: &mut Tracer<'_>| {
            child.note_if_closed(&file);
            // `\ir` takes its path from the folder of the file that it stands in.
            let beside = format!("\\i {}/", slashed(file.parent().unwrap_or(&file)));
            let text = child
                .read_script(&file)
                .unwrap_or_else(|| paths::head(&file));
            let text = symbolic::readable(&text).replace("\\ir ", &beside);
            child.spend(text.len())?;
            statements(child, &text, database).map(|()| Outcome::default())
        };
        tracer.behind(&file, Some(1), |it| it.in_child(follow))?;
    }
    let (text, database) = (symbolic::readable(text), database.cloned());
    tracer.note(Effect::Query { text, database });
    Ok(())
}

/// The files of statements that a line stands for, or tells the client to read.
fn included(tracer: &Tracer<'_>, line: &str) -> Vec<PathBuf> {
    match line.trim().split_once(' ') {
        Some((verb, path)) if any_of(r".read|source|\\i|\\ir|\\include|\\.", verb) => {
            Vec::from_iter(tracer.on_disk(path.trim_matches([' ', '\'', '"'])))
        }
        // A file that has been through a filter may have lost its dangerous lines.
        _ if line.contains(symbolic::UNKNOWN) => Vec::new(),
        _ => {
            let placeholders = line.matches(symbolic::is_placeholder);
            placeholders
                .filter_map(|it| tracer.whole_file(it))
                .collect()
        }
    }
}

/// Whether the call's own words, or the settings around it, name a target made for tests.
pub(super) fn is_scratch<'w>(
    tracer: &mut Tracer<'_>,
    args: impl Iterator<Item = &'w String>,
) -> Traced<bool> {
    let unset = tracer.effects().origin().unset.clone();
    let state = tracer.state();
    let variables = state.variables().iter();
    let settings = variables.filter(|(name, _)| names_a_target(name));
    let around = settings.flat_map(|it| it.1).chain(state.surroundings());
    let own: Vec<_> = args.collect();
    let texts = own.into_iter().chain(around).map(String::as_str);
    let texts = texts.chain(unset.as_deref());
    let texts = texts.filter(|text| !text.starts_with('/'));
    let words: Vec<_> = texts
        .flat_map(|text| text.split(|c: char| !c.is_ascii_alphanumeric()))
        .map(|word| word.trim_matches(|c: char| c.is_ascii_digit()))
        .collect();
    let scratch = List::load(tracer.guard().context, "scratch")?;
    let is_real = |word: &&str| matches!(&*word.to_lowercase(), "prod" | "production" | "live");
    let is_scratch = words.iter().any(|word| scratch.names(word)) && !words.iter().any(is_real);
    if is_scratch {
        tracer.effects().spare();
    }
    Ok(is_scratch)
}

fn names_a_target(variable: &str) -> bool {
    let words = "ENV URL DATABASE DB HOST WORKSPACE SETTINGS PROJECT";
    words.split(' ').any(|word| variable.contains(word))
}
