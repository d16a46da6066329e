//! Git's aliases, and its submodules: what a command stands for, where git's own files say so.

use crate::command_guard::options::{Options, among};
use crate::command_guard::paths::head;
use crate::command_guard::trace::{Call, Language, Outcome, Traced, Tracer, symbolic};
use crate::shared::fs::slashed;
use crate::shared::git::{self, checkout_top};

/// No alias can take these names, so git is not asked about them.
const OWN: &str = "add am apply archive bisect blame branch bundle cat-file check-attr check-ignore \
    checkout checkout-index cherry cherry-pick clean clone commit config count-objects credential describe \
    diff diff-files diff-index diff-tree fetch filter-branch filter-repo for-each-ref format-patch fsck gc \
    grep hash-object help init lfs log ls-files ls-remote ls-tree merge merge-base merge-tree mv name-rev notes \
    prune pull push range-diff read-tree rebase reflog remote repack reset restore rev-list rev-parse revert \
    rm shortlog show show-ref sparse-checkout stash status submodule subtree switch symbolic-ref tag \
    update-index update-ref version worktree";

/// Each costs a process, and aliases may call each other.
const WORK_PER_ALIAS: usize = 256 << 10;

/// Follows the alias that `rest` begins with; `None` if it is none. `global` are the flags before it.
pub(super) fn follow(
    tracer: &mut Tracer<'_>,
    call: Call<'_>,
    global: &Options<'_>,
    rest: &[String],
) -> Traced<Option<Outcome>> {
    let is_name = |name: &str| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
    let Some((name, args)) = rest
        .split_first()
        .filter(|it| !among(OWN, it.0) && is_name(it.0))
    else {
        return Ok(None);
    };
    let Some(dir) = tracer
        .on_disk(global.value("-C").unwrap_or("."))
        .filter(|it| it.is_dir())
    else {
        return Ok(None);
    };
    let key = format!("alias.{name}");
    let given = global
        .values("-c")
        .into_iter()
        .find_map(|it| it.strip_prefix(&key)?.strip_prefix('='));
    let text = match given {
        Some(text) => Some(text.to_owned()),
        None if let Some(text) = tracer.state().variables().get(&key) => Some(text.concat()),
        None => git::text(&dir, ["config", "--get", &key])?,
    };
    let Some(text) = text.filter(|text| symbolic::is_known(text)) else {
        return Ok(None);
    };
    tracer.spend(WORK_PER_ALIAS)?;
    let follow = |child: &mut Tracer<'_>| {
        let Some(script) = text.strip_prefix('!') else {
            let own = &call.args[..call.args.len() - rest.len()];
            let words = [
                &["git".into()],
                own,
                &shlex::split(&text).unwrap_or_default(),
                args,
            ]
            .concat();
            child.begin(&words);
            return child.run(&words, call.input);
        };
        child
            .state_mut()
            .set_cwd(slashed(checkout_top(&dir).unwrap_or(&dir)));
        let passed_on = if args.is_empty() { "" } else { " \"$@\"" };
        child.in_new_shell(
            Language::Bash,
            &[script, passed_on].concat(),
            args,
            call.input,
        )
    };
    let place = format!("git's {key}");
    tracer
        .behind(place.as_ref(), None, |it| it.in_child(follow))
        .map(Some)
}

/// Remembers an alias that `git config` sets, under a name that no shell variable can have.
pub(super) fn remember(tracer: &mut Tracer<'_>, options: &Options<'_>) {
    if let [.., key, text] = options.operands[..]
        && key.starts_with("alias.")
    {
        tracer.state_mut().set(key, text);
    }
}

/// `submodule foreach`, and the forced forms of `update` and `deinit`, as a command in each submodule.
pub(super) fn in_submodules(tracer: &mut Tracer<'_>, args: &[String]) -> Traced<()> {
    let mut options = Options::default();
    let (script, named) = match options.read_flags(args, "") {
        [verb, rest @ ..] if verb == "foreach" => {
            (options.read_flags(rest, "").join(" "), Vec::new())
        }
        [verb, rest @ ..]
            if among("update deinit", verb) && Options::parse(rest, "").has("-f --force") =>
        {
            (
                "git reset --hard".to_owned(),
                Options::parse(rest, "--depth --jobs -j").operands,
            )
        }
        _ => return Ok(()),
    };
    let Some(top) = tracer
        .on_disk(".")
        .and_then(|dir| Some(checkout_top(&dir)?.to_owned()))
    else {
        return Ok(());
    };
    let listed = head(&top.join(".gitmodules"));
    let settings = listed.lines().filter_map(|line| line.split_once('='));
    for (_, path) in settings.filter(|(key, _)| key.trim() == "path") {
        let folder = top.join(path.trim());
        let is_named = |name: &&str| folder.starts_with(tracer.state().absolute(name));
        if checkout_top(&folder) == Some(&folder)
            && (named.is_empty() || named.iter().any(is_named))
        {
            tracer.in_child(|child| {
                child.state_mut().set_cwd(slashed(&folder));
                child.source(&script, "")
            })?;
        }
    }
    Ok(())
}
