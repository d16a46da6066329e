//! Programs that copy, move, mirror or pack files, and those that change who may use them.

use crate::command_guard::effect::{Access, Change, Effect, Find, Source, Target, Test};
use crate::command_guard::options::Options;
use crate::command_guard::paths;
use crate::command_guard::rulebook::any_of;
use crate::command_guard::trace::symbolic::{self, UNKNOWN};
use crate::command_guard::trace::{Call, Outcome, Tracer};

const RSYNC_VALUED: &str = "-e -f -B -M -T --rsh --exclude --include --filter --exclude-from \
    --include-from --files-from --log-file --log-file-format --out-format --password-file --port \
    --rsync-path --bwlimit --timeout --contimeout --chmod --chown --usermap --groupmap --suffix \
    --backup-dir --partial-dir --temp-dir --link-dest --copy-dest --compare-dest --max-size \
    --min-size --max-delete --block-size --modify-window --compress-level --info --debug --iconv";

/// The path in `host:path`.
fn remote_path(operand: &str) -> Option<&str> {
    let (host, path) = operand.split_once(':')?;
    (host.len() > 1 && !host.contains('/')).then_some(path)
}

fn access(mode: &str) -> Access {
    if let Ok(bits) = u32::from_str_radix(mode, 8) {
        return Access {
            everyone_reads: bits & 0o004 != 0,
            owner_cannot_read: bits & 0o400 == 0,
            owner_cannot_run: bits & 0o100 == 0,
        };
    }
    let (who, what) = mode.split_once(['+', '-', '=']).unwrap_or_default();
    let concerns = |class| who.is_empty() || who.contains(['a', class]);
    let takes = |right| mode.contains('-') && concerns('u') && what.contains(right);
    Access {
        everyone_reads: !mode.contains('-') && concerns('o') && what.contains('r'),
        owner_cannot_read: takes('r'),
        owner_cannot_run: takes('x'),
    }
}

/// As [`Tracer::target`], where `host:path` is on another machine.
fn endpoint(tracer: &Tracer<'_>, operand: &str) -> Option<Target> {
    match remote_path(operand).map(|path| path.trim_start_matches("~/")) {
        Some(path) => Some(Target::Remote(paths::join("/home/user", path))),
        None => tracer.target(operand),
    }
}

pub(super) fn copy(tracer: &mut Tracer<'_>, call: Call<'_>) -> Outcome {
    let valued = if call.program == "scp" {
        "-i -P -o -F -J"
    } else {
        "-t --target-directory -m -o -g -S"
    };
    let options = Options::parse(call.args, valued);
    let folder = options.value("-t --target-directory");
    let (destination, sources) = match (folder, options.operands.split_last()) {
        _ if options.only_describes() => return Outcome::default(),
        (Some(folder), _) => (folder, options.from(0)),
        (None, Some((last, before))) => (*last, before),
        (None, None) => return Outcome::default(),
    };
    let into_folder =
        !options.has("-T") && (destination.ends_with('/') || tracer.is_dir(destination));
    let may_replace = match call.program {
        "ln" => options.has("-f --force"),
        _ => !options.has("-n"),
    };
    let replaces = may_replace
        && !options.has("-i -b --no-clobber --backup --interactive")
        && !matches!(options.value("--update"), Some("none" | "none-fail"));
    for source in sources {
        let path = if into_folder {
            paths::join(destination, paths::file_name(source))
        } else {
            destination.to_owned()
        };
        if replaces {
            replace_with(tracer, &path, source);
        }
        if let (Some(from), Some(into)) = (tracer.as_listing(source), tracer.on_disk(destination))
            && replaces
            && into_folder
            && call.program == "mv"
        {
            tracer.note(Effect::Gather {
                from: Target::Listed(from),
                into,
            });
        } else if call.program == "ln" && options.has("-s --symbolic") {
            let link = tracer.state().absolute(&path);
            let leads_to = tracer
                .state()
                .absolute(&paths::join(&format!("{link}/.."), source));
            tracer.files().link(link, leads_to);
        }
        let to = endpoint(tracer, &path).or_else(|| endpoint(tracer, destination));
        match (endpoint(tracer, source).zip(to), call.program) {
            (None, _) | (_, "ln") => {}
            (Some((from, to)), "mv") => tracer.note(Effect::Move { from, to }),
            (Some((from, to)), _) => tracer.note(Effect::Copy { from, to }),
        }
    }
    Outcome::default()
}

fn replace_with(tracer: &mut Tracer<'_>, path: &str, source: &str) {
    let [from, to] = [source, path].map(|path| tracer.state().absolute(path));
    let text = tracer.files().written(&from).cloned();
    // `sed ... file > new && mv new file` is an edit, and `mv file.bak file` undoes one.
    let was_named = text.is_some() && tracer.files().mentioned().split(' ').any(|it| it == path);
    let is_backup = matches!(
        from.strip_prefix(&to),
        Some(".bak" | ".orig" | ".tmp" | ".new")
    );
    let change = match text.as_deref() {
        Some(text) if tracer.came_from(text, path) && tracer.finds_nothing(text) => {
            Change::Replace(None)
        }
        _ if was_named || is_backup => Change::Amend(None),
        Some(text) if tracer.came_from(text, path) => Change::Amend(None),
        text => Change::Replace(text.and_then(symbolic::known).map(String::from)),
    };
    merge_into(tracer, path, source);
    if remote_path(path).is_none() {
        tracer.change(path, change);
    }
    let text = text.unwrap_or_else(|| tracer.contents(source, None));
    tracer.files().remember(to, text);
}

/// Copying one folder onto another replaces the files that both have.
fn merge_into(tracer: &mut Tracer<'_>, destination: &str, source: &str) {
    if let Some(source) = tracer.on_disk(source).filter(|source| source.is_dir()) {
        let in_both = Test::Any(vec![
            Test::All(vec![Test::MissingFrom(source), Test::Prune]),
            Test::Acts,
        ]);
        let replaced = tracer.found(&[destination], 1..usize::MAX, in_both);
        tracer.change(&replaced, Change::Generate);
    }
}

pub(super) fn rsync(tracer: &mut Tracer<'_>, call: Call<'_>) -> Outcome {
    let options = Options::parse(call.args, RSYNC_VALUED);
    let Some((destination, sources)) = options.operands.split_last() else {
        return Outcome::default();
    };
    if options.only_describes() || options.has("-n --list-only") {
        return Outcome::default();
    }
    let mirrors = options
        .flags
        .iter()
        .any(|flag| flag.name.starts_with("--del"));
    for source in sources {
        let name = if source.ends_with('/') {
            ""
        } else {
            paths::file_name(source)
        };
        let path = format!("{}/{name}", destination.trim_end_matches('/'));
        if let Some((from, to)) = endpoint(tracer, source).zip(endpoint(tracer, &path)) {
            tracer.note(Effect::Copy { from, to });
        }
        if !options.has("-u -b --update --backup --ignore-existing --exclude") {
            merge_into(tracer, &path, source);
        }
        if mirrors {
            mirror(tracer, source, &path, &options.values("--exclude"));
        }
    }
    Outcome::default()
}

pub(super) fn robocopy(tracer: &mut Tracer<'_>, call: Call<'_>) -> Outcome {
    let has = |flag: &str| {
        call.args
            .iter()
            .any(|arg| arg.trim_start_matches('/').eq_ignore_ascii_case(flag))
    };
    if let [source, destination, ..] = call.args
        && (has("mir") || has("purge"))
        && !has("l")
    {
        let [source, destination] = [source, destination].map(|path| path.replace('\\', "/"));
        mirror(tracer, &source, &destination, &[]);
    }
    Outcome::default()
}

/// Deletes whatever `destination` has and `source` lacks.
fn mirror(tracer: &mut Tracer<'_>, source: &str, destination: &str, spared: &[&str]) {
    match endpoint(tracer, destination) {
        Some(Target::Local(folder)) => {
            let spared = spared
                .iter()
                .map(|name| Test::Name(name.trim_matches('/').to_owned()));
            let skipped = Test::All(vec![Test::Any(spared.collect()), Test::Prune]);
            let missing = tracer
                .on_disk(source)
                .map_or(Test::Maybe, Test::MissingFrom);
            let find = Find {
                roots: vec![(".".into(), folder)],
                min_depth: 1,
                max_depth: usize::MAX,
                test: Test::Any(vec![
                    skipped,
                    Test::All(vec![missing, Test::Acts, Test::Prune]),
                ]),
            };
            let extra = tracer.listing(Source::Find(find));
            tracer.delete(&extra, true);
        }
        // Mirroring into a folder of a server is how sites are deployed; its top is another matter.
        Some(Target::Remote(path))
            if (path.trim_matches('/').matches('/').count() < 2 && !path.contains("/srv/"))
                || any_of("*/{uploads,backups,backup,data}{,/}", &path) =>
        {
            let (target, recursive) = (Target::Remote(path), true);
            tracer.note(Effect::Delete { target, recursive });
        }
        _ => {}
    }
}

pub(super) fn archive(tracer: &mut Tracer<'_>, call: Call<'_>) -> Outcome {
    let mut args = call.args.to_vec();
    if let Some(first) = args
        .first_mut()
        .filter(|first| call.program == "tar" && !first.starts_with('-'))
    {
        first.insert(0, '-');
    }
    let options = Options::parse(&args, "-f -C -X -T --file --exclude --directory");
    let (archive, members) = match call.program {
        "zip" => {
            let excluded = args.iter().skip_while(|arg| *arg != "-x").skip(1).count();
            let members = options.from(1);
            (
                options.operands.first().copied(),
                &members[..members.len().saturating_sub(excluded)],
            )
        }
        _ if options.has("-c --create") => (options.value("-f --file"), options.from(0)),
        _ => {
            unpack(tracer, &options, call.input);
            return Outcome::default();
        }
    };
    let folder = options.value("-C --directory").unwrap_or(".");
    let folder = paths::join(tracer.state().cwd(), folder);
    let members: Vec<_> = members.iter().map(|it| paths::join(&folder, it)).collect();
    for from in tracer.targets(&members) {
        let to = archive.and_then(|path| tracer.target(path));
        tracer.note(match to {
            Some(to) => Effect::Copy { from, to },
            None => Effect::Send(from),
        });
    }
    if let Some(path) = archive {
        tracer.change(path, Change::Generate);
    }
    Outcome::printing(UNKNOWN)
}

/// What an archive overwrites is only known if `git archive` has just made it.
fn unpack(tracer: &mut Tracer<'_>, options: &Options<'_>, input: &str) {
    let unpacks_here = options.has("-x --extract")
        && matches!(options.value("-C --directory"), None | Some("."))
        && !options.has("-k -O --keep-old-files --skip-old-files --to-stdout");
    if unpacks_here
        && let Some(listing) = tracer.as_listing(input)
        && matches!(&listing.source, Source::Git { dir, .. } if tracer.on_disk(".").as_ref() == Some(dir))
    {
        tracer.change(input, Change::Replace(None));
    }
}

pub(super) fn permissions(tracer: &mut Tracer<'_>, call: Call<'_>) -> Outcome {
    let is_option = |arg: &&String| {
        arg.starts_with("--")
            || arg
                .strip_prefix('-')
                .is_some_and(|it| it.chars().all(|c| "RvfhcHLP".contains(c)))
    };
    let (flags, operands): (Vec<_>, Vec<_>) = call.args.iter().partition(is_option);
    let recursive = flags
        .iter()
        .any(|flag| flag.contains('R') || *flag == "--recursive");
    if let Some((mode, files)) = operands.split_first() {
        let access = if call.program == "chmod" {
            access(mode)
        } else {
            Access::default()
        };
        for target in tracer.targets(files) {
            tracer.note(Effect::Permissions {
                target,
                recursive,
                access,
            });
        }
    }
    Outcome::default()
}
