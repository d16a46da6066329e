//! What a git command prints, where a later command may act on it.

use std::path::{Path, PathBuf};

use super::Tracer;
use super::opaque::{self, UNKNOWN};
use crate::command_guard::effect::{Effect, GitAction, Source};
use crate::command_guard::options::{Options, among};
use crate::command_guard::paths;

/// The flags of `git branch` and `git ls-files` that only choose what is listed.
const LISTING_FLAGS: &str = "--merged --no-merged --list -l --format -o --others -m --modified \
    -i --ignored -c --cached --exclude-standard --directory -z --name-only --staged --porcelain --short -s \
    --diff-filter --relative --no-renames --deleted --full-name --untracked-files --sort --no-color";

/// A patch stands for the files in it. This lists them, and `--patch` tells it from a mere list.
const PATCH: [&str; 3] = ["diff", "--patch", "--name-only"];

/// An archive of a commit stands for the files that unpacking it here would change.
const ARCHIVE: [&str; 4] = ["diff", "--relative", "--diff-filter=M", "--name-only"];

/// The guard runs these itself, so each letter of a bundle such as `-oi` has to be known.
fn is_listing_flag(name: &str) -> bool {
    let is_listed = |letter| among(LISTING_FLAGS, &format!("-{letter}"));
    among(LISTING_FLAGS, name) || name.chars().skip(1).all(is_listed)
}

fn top(dir: &Path) -> String {
    paths::work_tree(&paths::tidy(dir)).map_or(UNKNOWN.into(), paths::text)
}

impl Tracer<'_> {
    pub(super) fn git_output(
        &mut self,
        subcommand: &str,
        args: &[String],
        options: &Options<'_>,
        dir: PathBuf,
    ) -> String {
        let only_lists = options.flags.iter().all(|flag| is_listing_flag(&flag.name))
            && args.iter().all(|arg| opaque::is_known(arg));
        match subcommand {
            "rev-parse" if options.has("--show-toplevel") => top(&dir),
            "rev-parse"
                if options.has("--git-dir --git-common-dir --absolute-git-dir --git-path") =>
            {
                let inside = options.value("--git-path").unwrap_or_default();
                format!("{}/.git/{inside}", top(&dir))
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
                self.listing(Source::Git { dir, args }, Vec::new())
            }
            "rev-parse" | "branch" if options.has("--abbrev-ref --show-current") => "HEAD".into(),
            "branch"
                if !options.operands.is_empty()
                    && !options.has("--merged --no-merged --list -l") =>
            {
                UNKNOWN.into()
            }
            "diff" if options.has("--no-index") => options
                .operands
                .iter()
                .map(|path| self.contents(path, None))
                .collect(),
            "diff" if args.iter().all(|arg| among("HEAD --binary", arg)) => {
                let args = PATCH
                    .iter()
                    .chain(&options.operands)
                    .map(|arg| (*arg).to_owned())
                    .collect();
                self.listing(Source::Git { dir, args }, Vec::new())
            }
            "diff" | "status" if !options.has("--name-only --porcelain --short -s") => {
                UNKNOWN.into()
            }
            "branch" | "ls-files" | "for-each-ref" | "diff" | "status" if only_lists => {
                let args = args.iter().filter(|arg| *arg != "-z").cloned();
                let args = [subcommand.to_owned()].into_iter().chain(args).collect();
                self.listing(Source::Git { dir, args }, Vec::new())
            }
            "show" => {
                let files = options
                    .operands
                    .iter()
                    .filter_map(|object| object.split_once(':'));
                // An older text is no edit of the file, so it must not count as read from it.
                files
                    .map(|(commit, path)| self.contents(&format!("{commit}/{path}"), None))
                    .collect()
            }
            _ => UNKNOWN.into(),
        }
    }

    /// Notes that changes are kept, if `text` is a patch of them on its way into a file.
    pub(super) fn note_if_patch(&mut self, text: &str) {
        if let Some(listing) = self.as_listing(text)
            && let Source::Git { dir, args } = &listing.source
            && args.iter().take(PATCH.len()).eq(PATCH)
            && listing.filters.is_empty()
        {
            let action = GitAction::SavePatch {
                staged: args.len() > PATCH.len(),
            };
            self.note(Effect::Git {
                dir: dir.clone(),
                action,
            });
        }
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
