//! What a git command prints, where a later command may act on it.

use std::path::{Path, PathBuf};

use crate::command_guard::effect::{PATCH, Search, Source};
use crate::command_guard::options::{Options, among};
use crate::command_guard::trace::Tracer;
use crate::command_guard::trace::symbolic::{self, UNKNOWN};
use crate::shared::fs::{slashed, tidy};
use crate::shared::git::{Checkout, checkout_top};

/// The flags of `git branch` and `git ls-files` that only choose what is listed.
const LISTING_FLAGS: &str = "--merged --no-merged --list -l --format -o --others -m --modified \
    -i --ignored -c --cached --exclude-standard --directory -z --name-only --staged --porcelain --short -s \
    --diff-filter --relative --no-renames --deleted --full-name --untracked-files --sort --no-color";

/// An archive of a commit stands for the files that unpacking it here would change.
const ARCHIVE: [&str; 4] = ["diff", "--relative", "--diff-filter=M", "--name-only"];

/// The guard runs these itself, so each letter of a bundle such as `-oi` has to be known.
fn is_listing_flag(name: &str) -> bool {
    let is_listed = |letter| among(LISTING_FLAGS, &format!("-{letter}"));
    among(LISTING_FLAGS, name) || name.chars().skip(1).all(is_listed)
}

fn top(dir: &Path) -> String {
    checkout_top(&tidy(dir)).map_or(UNKNOWN.into(), slashed)
}

/// Whether this is `git diff --quiet` or its like, and sure to fail.
pub(super) fn finds_changes(
    tracer: &mut Tracer<'_>,
    subcommand: &str,
    options: &Options<'_>,
    dir: &Path,
) -> bool {
    let is_plain = options
        .flags
        .iter()
        .all(|flag| among("--quiet --exit-code --cached --staged", &flag.name));
    if !among("diff diff-index diff-files", subcommand)
        || !options.has("--quiet --exit-code")
        || !is_plain
        || !matches!(options.operands[..], [] | ["HEAD"])
    {
        return false;
    }
    let staged = options.has("--cached --staged").then_some("--cached");
    let words = ["diff", "--name-only"]
        .into_iter()
        .chain(staged)
        .chain(options.operands.iter().copied());
    let (dir, args) = (dir.to_owned(), words.map(String::from).collect());
    let changed = tracer.listing(Source::Git { dir, args });
    tracer.is_sure_to_list(&changed)
}

/// The names that `git clean -n` prints. `ls-files` gives the same, and cannot delete.
fn would_clean(tracer: &mut Tracer<'_>, options: &Options<'_>, dir: PathBuf) -> String {
    let which: &[_] = match (options.has("-X"), options.has("-x")) {
        (true, _) => &["--ignored", "--exclude-standard"],
        (_, true) => &[],
        _ => &["--exclude-standard"],
    };
    let words = [
        &["ls-files", "--others", "--directory"],
        which,
        &["--"],
        &options.operands,
    ]
    .concat();
    let args = words.into_iter().map(String::from).collect();
    let names = tracer.listing(Source::Git { dir, args });
    if options.has("-d") {
        names
    } else {
        tracer.lines_matching(&names, "/$", false)
    }
}

pub(super) fn git_output(
    tracer: &mut Tracer<'_>,
    subcommand: &str,
    args: &[String],
    options: &Options<'_>,
    dir: PathBuf,
) -> String {
    let only_lists = options.flags.iter().all(|flag| is_listing_flag(&flag.name))
        && args.iter().all(|arg| symbolic::is_known(arg));
    match subcommand {
        "rev-parse" if options.has("--show-toplevel") => top(&dir),
        "rev-parse" if options.has("--git-dir --git-common-dir --absolute-git-dir --git-path") => {
            let inside = options.value("--git-path").unwrap_or_default();
            format!("{}/.git/{inside}", top(&dir))
        }
        // The address of a remote may have a password in it.
        "remote" | "config"
            if options.has("-v --verbose -l --list")
                || args
                    .iter()
                    .any(|it| it == "get-url" || it.rsplit('.').next() == Some("url")) =>
        {
            let search = Search {
                pattern: "://".into(),
                ..Search::default()
            };
            symbolic::filtered(
                &tracer.contents(&format!("{}/.git/config", top(&dir)), Some(&search)),
            )
        }
        "clean"
            if options.has("-n")
                && !options.has("-e --exclude")
                && symbolic::is_known(&args.concat()) =>
        {
            would_clean(tracer, options, dir)
        }
        "symbolic-ref" if options.operands == ["HEAD"] => "HEAD".into(),
        "archive"
            if options
                .operands
                .first()
                .is_some_and(|commit| !commit.starts_with('-'))
                && !options.has("-o --output --prefix --remote") =>
        {
            let (commit, paths) = (options.operands[0], options.from(1));
            let words = ARCHIVE
                .into_iter()
                .chain([commit, "--"])
                .chain(paths.iter().copied());
            let args = words.map(String::from).collect();
            tracer.listing(Source::Git { dir, args })
        }
        "rev-parse" | "branch" if options.has("--abbrev-ref --show-current") => {
            let is_current =
                matches!(options.operands[..], [] | ["HEAD"]) && !tracer.effects().has_switched();
            let top = checkout_top(&dir).filter(|_| is_current);
            top.and_then(|top| Checkout { top }.branch_on_file())
                .filter(|it| symbolic::is_known(it))
                .unwrap_or("HEAD".into())
        }
        "branch"
            if !options.operands.is_empty() && !options.has("--merged --no-merged --list -l") =>
        {
            UNKNOWN.into()
        }
        "diff" if options.has("--no-index") => tracer.all_contents(&options.operands, None),
        "diff" if args.iter().all(|arg| among("HEAD --binary", arg)) => {
            let args = PATCH
                .iter()
                .chain(&options.operands)
                .map(|arg| (*arg).to_owned())
                .collect();
            tracer.listing(Source::Git { dir, args })
        }
        "diff" | "status" if !options.has("--name-only --porcelain --short -s") => UNKNOWN.into(),
        "branch" | "ls-files" | "for-each-ref" | "diff" | "status" if only_lists => {
            let args = args.iter().filter(|arg| *arg != "-z").cloned();
            let args = [subcommand.to_owned()].into_iter().chain(args).collect();
            tracer.listing(Source::Git { dir, args })
        }
        "show" => {
            let files = options
                .operands
                .iter()
                .filter_map(|object| object.split_once(':'));
            // The commit goes in the path, so that writing this text over the file is not taken for an edit.
            files
                .map(|(commit, path)| tracer.contents(&format!("{commit}/{path}"), None))
                .collect()
        }
        _ => UNKNOWN.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::is_listing_flag;

    #[test]
    fn a_bundle_lists_only_if_each_of_its_letters_does() {
        for name in ["-o", "-oi", "--others"] {
            assert!(is_listing_flag(name), "{name}");
        }
        for name in ["-D", "-lD", "-uorigin", "--delete", "--omic"] {
            assert!(!is_listing_flag(name), "{name}");
        }
    }
}
