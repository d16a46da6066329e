//! What a git command does to the work tree, the branches and the remote.

mod branches;
mod output;

use std::path::{Path, PathBuf};

use self::branches::{discard_all, fetch, kept, reset, update_ref};

use crate::command_guard::effect::{Change, Clean, Discard, Effect, GitAction, Target};
use crate::command_guard::options::{Flag, Options, or_here};
use crate::command_guard::paths;
use crate::command_guard::trace::{Call, Outcome, Tracer};
use crate::shared::git::checkout_top;

fn valued(subcommand: &str) -> &'static str {
    match subcommand {
        "checkout" | "switch" => "-b -B -c -C --create --force-create --orphan",
        "worktree" => "-b -B",
        "restore" => "-s --source",
        "clean" => "-e --exclude",
        "push" => "-o --push-option --repo",
        "commit" | "merge" | "stash" | "tag" | "update-ref" => "-m --message -F --file -C",
        "branch" | "for-each-ref" => "--format",
        _ => "",
    }
}

pub(super) fn git(tracer: &mut Tracer<'_>, call: Call<'_>) -> Outcome {
    let mut global = Options::default();
    let [subcommand, args @ ..] = global.read_flags(call.args, "-C -c --git-dir --work-tree")
    else {
        return Outcome::unknown();
    };
    let mut options = Options::parse(args, valued(subcommand));
    if options.value("--pathspec-from-file") == Some("-") {
        options.dashes.get_or_insert(options.operands.len());
        options.operands.extend(call.input.lines());
    }
    let needs_no_force = |setting: &&str| setting.eq_ignore_ascii_case("clean.requireForce=false");
    if subcommand == "clean" && global.values("-c").iter().any(needs_no_force) {
        let (name, value) = ("-f".into(), None);
        options.flags.push(Flag { name, value });
    }
    if options.only_describes() || options.has("-h") {
        return Outcome::unknown();
    }
    let cwd = tracer.state().cwd().to_owned();
    let by_variable = tracer.state().variables().get("GIT_WORK_TREE");
    let by_variable = by_variable.map(|value| value.concat());
    let by_flag = global.values("-C --work-tree");
    for folder in by_flag.into_iter().chain(by_variable.as_deref()) {
        let folder = paths::join(tracer.state().cwd(), folder);
        tracer.state_mut().set_cwd(folder);
    }
    // A repository on another machine is known by its name alone.
    let dir = tracer.on_disk(".").unwrap_or_default();
    for action in git_actions(tracer, subcommand, &options, call.input) {
        let dir = dir.clone();
        tracer.note(Effect::Git { dir, action });
    }
    let output = output::git_output(tracer, subcommand, args, &options, dir);
    tracer.state_mut().set_cwd(cwd);
    Outcome::printing(output)
}

fn git_actions(
    tracer: &mut Tracer<'_>,
    subcommand: &str,
    options: &Options<'_>,
    input: &str,
) -> Vec<GitAction> {
    let forced = options.has("-f --force");
    match subcommand {
        "add" if !options.has("-n") => add(tracer, options),
        "commit" => {
            let paths = pathspecs(tracer, options.from(0));
            let stages = options.has("-a --all") || !paths.is_empty();
            let untracked = false;
            let stage = stages.then_some(GitAction::Stage { paths, untracked });
            stage.into_iter().chain([GitAction::Commit]).collect()
        }
        "stash" => stash(tracer, options).into_iter().collect(),
        "reset" => reset(options),
        "checkout" | "switch" => checkout(tracer, subcommand, options),
        "restore" if !options.has("-p --patch") => {
            if options.has("-S --staged") && !options.has("-W --worktree") {
                return vec![GitAction::Unstage];
            }
            let staged = options.has("-S --staged -s --source");
            discard(tracer, options.from(0), staged)
        }
        "checkout-index" if forced && options.has("-a --all") => discard(tracer, &["."], false),
        "checkout-index" if forced => discard(tracer, options.from(0), false),
        "apply"
            if options.has("--check --stat --numstat --summary --cached")
                && !options.has("--apply") =>
        {
            Vec::new()
        }
        "apply" if options.has("-R --reverse") && tracer.as_listing(input).is_some() => {
            discard(tracer, &[input], false)
        }
        "read-tree" if options.has("--reset") && options.has("-u") => vec![discard_all()],
        "clean" if forced && !options.has("-n -i") => vec![clean(tracer, options)],
        "rm" if !options.has("--cached -n") => {
            // Without -f, git refuses to lose uncommitted work, but it still removes committed settings.
            let is_gate = |path: &&&str| paths::gate_folders().any(|name| path.contains(name));
            let settings = options.operands.iter().filter(is_gate);
            settings.for_each(|path| tracer.delete(path, true));
            if forced {
                discard(tracer, options.from(0), true)
            } else {
                Vec::new()
            }
        }
        "mv" => {
            if let (true, [_, replaced]) = (forced, options.from(0)) {
                tracer.change(replaced, Change::Replace(None));
            }
            let ends = tracer.targets(&options.operands);
            if let Ok([from, to]) = <[Target; 2]>::try_from(ends) {
                tracer.note(Effect::Move { from, to });
            }
            Vec::new()
        }
        "worktree" if forced && options.operands.first() == Some(&"remove") => {
            for path in options.from(1) {
                tracer.delete(path, true);
            }
            Vec::new()
        }
        "worktree" if let Some(branch) = options.value("-B") => {
            let to = options.operands.get(2).unwrap_or(&"HEAD");
            vec![GitAction::move_branch(Some(branch), to)]
        }
        "filter-branch" | "filter-repo" if !options.has("--analyze --version") => {
            vec![GitAction::RewriteHistory]
        }
        "branch" => Vec::from_iter(branches::branch_action(tracer, options)),
        "fetch" => fetch(options),
        "tag" if !options.has("-d -l") && !options.operands.is_empty() => {
            kept(options.operands.get(1).copied())
        }
        "merge" if !options.operands.is_empty() => kept(options.operands.first().copied()),
        "update-ref" => update_ref(options).into_iter().collect(),
        "push" if !options.has("-n") => branches::push(tracer, options),
        _ => Vec::new(),
    }
}

fn pathspecs(tracer: &Tracer<'_>, operands: &[&str]) -> Vec<PathBuf> {
    let located = operands.iter().filter_map(|&operand| match operand {
        // A list of files that git printed, and `:/`, are taken as the whole tree.
        _ if operand == ":/" || tracer.as_listing(operand).is_some() => {
            checkout_top(&tracer.on_disk(".")?).map(Path::to_owned)
        }
        _ => tracer.on_disk(operand),
    });
    located.collect()
}

fn discard(tracer: &Tracer<'_>, operands: &[&str], staged: bool) -> Vec<GitAction> {
    let mut discard = Discard {
        staged,
        ..Discard::default()
    };
    for operand in operands {
        let excluded = [":!", ":^", ":(exclude)"]
            .iter()
            .find_map(|mark| operand.strip_prefix(mark));
        match (excluded, tracer.as_listing(operand)) {
            (Some(path), _) => discard.spared.extend(tracer.on_disk(path)),
            (_, Some(listing)) => discard.paths.push(Target::Listed(listing)),
            _ => discard
                .paths
                .extend(pathspecs(tracer, &[operand]).into_iter().map(Target::Local)),
        }
    }
    let names_any = !discard.paths.is_empty() || !discard.spared.is_empty();
    Vec::from_iter(names_any.then_some(GitAction::Discard(discard)))
}

fn add(tracer: &mut Tracer<'_>, options: &Options<'_>) -> Vec<GitAction> {
    if options.has("-f --force") {
        for target in tracer.targets(or_here(&options.operands)) {
            tracer.note(Effect::Send(target));
        }
    }
    let paths = pathspecs(tracer, options.from(0));
    let untracked = !options.has("-u --update");
    vec![GitAction::Stage { paths, untracked }]
}

fn stash(tracer: &Tracer<'_>, options: &Options<'_>) -> Option<GitAction> {
    let verb = options
        .operands
        .first()
        .filter(|_| options.dashes != Some(0));
    let untracked = options.has("-u --include-untracked -a --all");
    let stash = |paths| GitAction::Stash { paths, untracked };
    Some(match verb.copied() {
        None => stash(pathspecs(tracer, options.from(0))),
        Some("push") => stash(pathspecs(tracer, options.from(1))),
        Some("save") => stash(Vec::new()),
        Some(verb @ ("pop" | "apply")) => GitAction::Unstash {
            drops: verb == "pop",
        },
        Some("clear") => GitAction::DropStash(None),
        Some("drop") => {
            let digits = options
                .from(1)
                .concat()
                .replace(|c: char| !c.is_ascii_digit(), "");
            GitAction::DropStash(Some(digits.parse().unwrap_or(0)))
        }
        Some(_) => return None,
    })
}

fn checkout(tracer: &Tracer<'_>, subcommand: &str, options: &Options<'_>) -> Vec<GitAction> {
    let is_path = |operand: &&str| {
        paths::has_wildcard(operand)
            || *operand == ":/"
            || tracer.as_listing(operand).is_some()
            || tracer.exists(operand)
    };
    let revisions = options
        .dashes
        .unwrap_or_else(|| usize::from(!options.operands.first().is_some_and(is_path)));
    if subcommand == "checkout" && !options.from(revisions).is_empty() {
        return if options.has("-p --patch") {
            Vec::new()
        } else {
            discard(tracer, options.from(revisions), revisions > 0)
        };
    }
    let start = options.operands.first().copied();
    let forced = options.has("-f --force --discard-changes");
    let mut actions = Vec::from_iter(forced.then(discard_all));
    if let Some(branch) = options.value("-B -C --force-create") {
        let to = start.unwrap_or("HEAD");
        actions.push(GitAction::move_branch(Some(branch), to));
    }
    let created = options.value("-b -B -c -C --create --force-create --orphan");
    actions.extend((created.is_some() && start.is_none()).then_some(GitAction::Keep));
    if let Some(branch) = created.or(start).filter(|branch| *branch != "HEAD") {
        let is_named = branch != "-" && !options.has("--detach");
        actions.push(GitAction::Switch(is_named.then(|| branch.to_owned())));
    }
    actions
}

fn clean(tracer: &Tracer<'_>, options: &Options<'_>) -> GitAction {
    let named = !options.operands.is_empty();
    GitAction::Clean(Clean {
        paths: pathspecs(tracer, or_here(&options.operands)),
        folders: named || options.has("-d"),
        untracked: !options.has("-X"),
        ignored: options.has("-x -X"),
        spared: options
            .values("-e --exclude")
            .into_iter()
            .map(String::from)
            .collect(),
    })
}
