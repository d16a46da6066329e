//! Committed content, which is not copied: a repository of hard links to the project's git objects.
//!
//! It also names the project's own objects as alternates, so it can be asked for any of them whether
//! or not they are linked yet.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::Context as _;
use serde::{Deserialize, Serialize};

use super::stamp;
use crate::shared::fs::{list, read_hint, slashed};
use crate::shared::git::{Checkout, Git};
use crate::shared::state::{StateDir, Stored};
use crate::shared::worktree::{self, Change, is_settled};

pub(crate) struct Commits(pub(super) StateDir);

/// Each folder of objects whose files are all linked, with its stamp at the time.
#[derive(Default, Serialize, Deserialize)]
struct Linked(BTreeMap<String, String>);

impl Stored for Linked {
    const NAME: &'static str = "linked";
}

impl Commits {
    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn objects(&self) -> StateDir {
        self.0.child(".git").child("objects")
    }

    /// Makes a checkout's objects readable here. The first commit given settles the kind of id.
    pub fn borrow(&self, checkout: Checkout, head: &str) -> anyhow::Result<()> {
        let git = self.0.child(".git");
        if !git.path().join("HEAD").exists() {
            git.child("refs").create()?;
            if head.len() == 64 {
                let config =
                    "[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = sha256\n";
                git.write("config", config.as_bytes())?;
            }
            git.write("HEAD", b"ref: refs/heads/main\n")?;
        }
        let info = self.objects().child("info");
        let known = read_hint(&info.path().join("alternates"));
        let source = slashed(&checkout.common_dir().join("objects"));
        let present = known.lines().filter(|line| Path::new(line).is_dir());
        let sources: BTreeSet<&str> = present.chain([source.as_str()]).collect();
        let text = Vec::from_iter(sources).join("\n") + "\n";
        if text != known {
            info.write("alternates", text.as_bytes())?;
        }
        Ok(())
    }

    /// Links the objects that are new. Returns whether that was done by the deadline.
    pub fn link(&self, checkout: Checkout, deadline: Instant) -> anyhow::Result<bool> {
        let source = checkout.common_dir().join("objects");
        let folders = list(&source)?.into_iter();
        let holds_objects =
            |it: &fs::DirEntry| it.file_name().len() == 2 || it.file_name() == "pack";
        let mut folders: Vec<_> = folders.filter(holds_objects).collect();
        folders.sort_by_key(|folder| folder.file_name() != "pack");
        self.0.update(|Linked(linked)| {
            for folder in folders {
                let (path, Ok(found)) = (folder.path(), folder.metadata()) else {
                    continue;
                };
                if linked.get(&slashed(&path)) == Some(&stamp(&found)) {
                    continue;
                }
                if Instant::now() > deadline {
                    return Ok(false);
                }
                let target = self.objects().child(&folder.file_name().to_string_lossy());
                // Where links are impossible, `doctor` says so.
                if link_all(&path, target.create()?).is_err() {
                    break;
                } else if is_settled(&found) {
                    linked.insert(slashed(&path), stamp(&found));
                }
            }
            Ok(true)
        })?
    }

    /// Tries one link from the checkout's git folder.
    pub fn try_link(&self, checkout: Checkout) -> anyhow::Result<()> {
        let trial = tempfile::tempdir_in(self.0.create()?)?;
        let head = checkout.common_dir().join("HEAD");
        Ok(fs::hard_link(head, trial.path().join("HEAD"))?)
    }

    /// What differs between two commits, where `None` is the empty tree.
    pub fn changes(
        &self,
        old: Option<&str>,
        new: Option<&str>,
    ) -> anyhow::Result<Vec<(PathBuf, Change)>> {
        worktree::changes_by_path(self.path(), old, new)
    }

    /// The size of each blob that is here.
    pub fn sizes(&self, ids: &[&str]) -> anyhow::Result<Vec<Option<u64>>> {
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        let input = ids.join("\n") + "\n";
        let git = Git {
            input: input.as_bytes(),
            ..Git::new(self.path())
        };
        let listing = git.output(["cat-file", "--batch-check=%(objectsize)"])?;
        let listing = String::from_utf8(listing.context("git refused")?)?;
        Ok(listing.lines().map(|size| size.parse().ok()).collect())
    }

    /// Each blob, unless it is missing or over `limit` bytes.
    pub fn blobs(&self, ids: &[&str], limit: u64) -> anyhow::Result<Vec<Option<Vec<u8>>>> {
        let fits = self.sizes(ids)?.into_iter();
        let fits: Vec<bool> = fits.map(|it| it.is_some_and(|it| it <= limit)).collect();
        let wanted = ids.iter().zip(&fits).filter(|(_, fits)| **fits);
        let wanted: Vec<&str> = wanted.map(|(id, _)| *id).collect();
        let mut blobs = worktree::blobs(self.path(), &wanted)?.into_iter();
        let blob = |fits: bool| fits.then(|| blobs.next()?)?;
        Ok(fits.into_iter().map(blob).collect())
    }

    /// The links that the project has let go of, and that now take up room.
    pub fn orphans(&self) -> Vec<(PathBuf, fs::Metadata)> {
        let files = walkdir::WalkDir::new(self.objects().path()).min_depth(2);
        let files = files.into_iter().flatten();
        let objects = files.filter(|file| file.file_name() != "alternates");
        let found = objects.filter_map(|file| Some((file.metadata().ok()?, file.into_path())));
        let orphans = found.filter(|(file, _)| has_one_name(file));
        orphans.map(|(file, path)| (path, file)).collect()
    }
}

fn has_one_name(file: &fs::Metadata) -> bool {
    #[cfg(unix)]
    return std::os::unix::fs::MetadataExt::nlink(file) == 1;
    // Windows does not say, so there the links stay until the history is cleared.
    #[cfg(not(unix))]
    return file.is_dir();
}

fn link_all(source: &Path, target: &Path) -> io::Result<()> {
    for file in fs::read_dir(source)? {
        let file = file?;
        let (name, path) = (file.file_name(), file.path());
        let is_object = match path.extension() {
            Some(end) => end == "pack" || end == "idx",
            None => name.as_encoded_bytes().iter().all(u8::is_ascii_hexdigit),
        };
        if is_object
            && let Err(error) = fs::hard_link(path, target.join(name))
            && !matches!(error.kind(), ErrorKind::AlreadyExists | ErrorKind::NotFound)
        {
            return Err(error);
        }
    }
    Ok(())
}
