//! Keeping git from running the programs that a repository names in its own config.
//!
//! A clone can hold a bare repository in a folder, and an archive a whole `.git`, so any config
//! but that of a project which the user trusts may be a stranger's.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::ensure;

use super::{Checkout, Git, Refused, checkout, checkout_top, path_of};
use crate::shared::fs::{MAX_DOCUMENT, read, real};

const NO_HOOKS: &str = if cfg!(windows) {
    r"core.hooksPath=\\.\NUL"
} else {
    "core.hooksPath=/dev/null"
};
/// The settings that name a program under a fixed key.
const NO_PROGRAMS: [&str; 5] = [
    NO_HOOKS,
    "core.fsmonitor=",
    "gpg.program=",
    "gpg.ssh.program=",
    "gpg.x509.program=",
];
/// A config with none of these words defines no filter or hook, not even through Git LFS.
const TELLING_WORDS: [&str; 4] = ["filter", "include", "clean", "command"];

type Projects = dyn Fn() -> Vec<PathBuf> + Send + Sync;
static TRUSTED: OnceLock<Box<Projects>> = OnceLock::new();

/// Names, once for this process, the projects whose git config may run programs. Until then, none may.
pub fn trust(projects: impl Fn() -> Vec<PathBuf> + Send + Sync + 'static) {
    TRUSTED.get_or_init(|| Box::new(projects));
}

/// Whether git could take the folder itself for a repository.
fn may_be_bare(dir: &Path) -> bool {
    dir.join("HEAD").symlink_metadata().is_ok()
}

fn is_trusted(dir: &Path) -> bool {
    let main_of = |top: &Path| Checkout { top }.main_checkout().unwrap_or(top.into());
    let nearest = dir
        .ancestors()
        .find(|dir| Checkout::at(dir).is_some() || may_be_bare(dir));
    let Some(Checkout { top }) = nearest.and_then(Checkout::at) else {
        return false;
    };
    let (main, projects) = (main_of(top), TRUSTED.get().map(|find| find()));
    let is_it =
        |project: PathBuf| checkout_top(&real(&project)).map(main_of).as_ref() == Some(&main);
    projects.into_iter().flatten().any(is_it)
}

/// Whether any config that git could find from `dir` might define a filter or a hook.
fn may_name_programs(dir: &Path) -> bool {
    let git_dirs = dir.ancestors().flat_map(|dir| {
        let bare = may_be_bare(dir).then(|| dir.to_owned());
        Checkout::at(dir)
            .map(Checkout::git_dir)
            .into_iter()
            .chain(bare)
    });
    let mut configs = git_dirs.flat_map(|own| {
        let shared = checkout::common_dir_of(&own).join("config");
        [shared, own.join("config.worktree")]
    });
    configs.any(|config| match read(&config, MAX_DOCUMENT) {
        Ok(Some(bytes)) => {
            let text = String::from_utf8_lossy(&bytes).to_ascii_lowercase();
            TELLING_WORDS.iter().any(|word| text.contains(word))
        }
        Ok(None) => false,
        Err(_) => true,
    })
}

impl Git<'_> {
    /// The whole command line for `args`, with what keeps the repository's programs from running.
    pub(super) fn disarmed(self, mut args: Vec<OsString>) -> anyhow::Result<Vec<OsString>> {
        if let Some(at) = subcommand(&args) {
            // Git would look into each submodule with that one's config. `Git::status` does it safely.
            let flags: &[&str] = match args[at].to_str().unwrap_or_default() {
                "status" => &["--ignore-submodules=dirty"],
                "diff" | "diff-index" | "diff-files" => &[
                    "--ignore-submodules=dirty",
                    "--no-ext-diff",
                    "--no-textconv",
                ],
                "log" | "show" => &["--no-ext-diff", "--no-textconv"],
                _ => &[],
            };
            args.retain(|arg| flags.is_empty() || arg != "--ignore-submodules=none");
            let name_and_flags = [args[at].clone()]
                .into_iter()
                .chain(flags.iter().map(OsString::from));
            args.splice(at..=at, name_and_flags);
        }
        let mut settings = vec!["diff.submodule=short".into(), "log.showSignature=".into()];
        let dir = real(self.dir);
        if !is_trusted(&dir) {
            settings.extend(NO_PROGRAMS.map(OsString::from));
            if may_name_programs(&dir) {
                settings.extend(self.emptied_programs()?);
            }
        }
        let flags = settings.into_iter().flat_map(|it| ["-c".into(), it]);
        Ok(flags.chain(args).collect())
    }

    /// An empty value for each key of a filter or a hook. No one setting switches them all off.
    fn emptied_programs(self) -> anyhow::Result<Vec<OsString>> {
        let args = ["config", "--list", "--name-only", "-z"].map(OsString::from);
        let keys = Git { input: b"", ..self }.run(&args)?;
        let keys = keys.ok_or_else(|| Refused::new(self.dir, "its config cannot be listed"))?;
        keys.split(|&byte| byte == 0)
            .filter(|key| key.starts_with(b"filter.") || key.starts_with(b"hook."))
            .map(|key| {
                let cause = "its config has a filter or hook with `=` in its name; rename that";
                ensure!(!key.contains(&b'='), Refused::new(self.dir, cause));
                Ok(path_of(&[key, b"="].concat()).into())
            })
            .collect()
    }
}

/// Where the subcommand is, after git's own options.
pub(super) fn subcommand(args: &[OsString]) -> Option<usize> {
    let is_option = |arg: &OsStr| arg.as_encoded_bytes().starts_with(b"-");
    let is_value = |at: usize| at > 0 && (args[at - 1] == "-c" || args[at - 1] == "-C");
    (0..args.len()).find(|&at| !is_option(&args[at]) && !is_value(at))
}
