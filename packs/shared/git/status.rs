//! Reading `git status`.

use std::ffi::OsStr;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{Checkout, Git, checkout_top};
use crate::shared::fs::{read, real};

const STATUS: &str =
    "--literal-pathspecs status --porcelain=v2 -z --branch --no-ahead-behind --no-renames";

/// The mode of a submodule, as the index stores it.
const SUBMODULE_MODE: [u8; 4] = 0o160_000_u32.to_be_bytes();

/// A file's content, as git would name it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Blob {
    pub id: String,
    pub executable: bool,
    #[serde(default, skip_serializing_if = "BlobKind::is_file")]
    pub kind: BlobKind,
}

#[derive(Debug, Default, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum BlobKind {
    #[default]
    File,
    Link,
    /// A submodule, or another checkout inside this one.
    Checkout,
}

impl BlobKind {
    fn is_file(&self) -> bool {
        *self == Self::File
    }
}

impl Blob {
    /// From the two fields that git prints. `None` is no file.
    pub(crate) fn listed(mode: &[u8], id: &[u8]) -> Option<Self> {
        (mode != b"000000").then(|| Self {
            id: String::from_utf8_lossy(id).into_owned(),
            executable: cfg!(unix) && mode == b"100755",
            kind: match mode {
                b"120000" => BlobKind::Link,
                b"160000" => BlobKind::Checkout,
                _ => BlobKind::File,
            },
        })
    }
}

#[derive(Debug, Default)]
pub(crate) struct Status {
    /// `None` before the first commit.
    pub head: Option<String>,
    pub files: Vec<Uncommitted>,
}

/// A file that differs from HEAD, in the index or on the disk.
#[derive(Debug)]
pub(crate) struct Uncommitted {
    /// From the top of the checkout.
    pub path: PathBuf,
    pub in_head: Option<Blob>,
    /// Git's letters for the index and the disk, with `.` for unchanged; `??` is untracked, `!!` ignored.
    pub marks: [u8; 2],
}

pub(crate) fn path_of(bytes: &[u8]) -> PathBuf {
    #[cfg(unix)]
    return <OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into();
    #[cfg(not(unix))]
    return String::from_utf8_lossy(bytes).into_owned().into();
}

impl Git<'_> {
    /// `None` outside a repository. `options` may end with `--` and paths.
    pub(crate) fn status(self, options: &[&str]) -> anyhow::Result<Option<Status>> {
        let args = STATUS.split(' ').chain(options.iter().copied());
        let listing = self.output(args.map(OsStr::new))?;
        let Some(mut status) = listing.as_deref().map(parse) else {
            return Ok(None);
        };
        self.add_dirty_submodules(options, &mut status)?;
        Ok(Some(status))
    }

    /// Asks each submodule itself, since git would do so with that one's filters switched on.
    fn add_dirty_submodules(self, options: &[&str], status: &mut Status) -> anyhow::Result<()> {
        let here = real(self.dir);
        let Some(top) = checkout_top(&here).filter(|top| may_have_submodules(Checkout { top }))
        else {
            return Ok(());
        };
        let (flags, paths) = options.split_at(options.iter().take_while(|it| **it != "--").count());
        let dir = if paths.is_empty() { top } else { self.dir };
        let list = [
            "--literal-pathspecs",
            "ls-files",
            "--stage",
            "--full-name",
            "-z",
        ];
        let listing = Git { dir, ..self }.output(list.iter().chain(paths))?;
        let untracked = flags.iter().find(|it| **it == "--untracked-files=no");
        let untracked = *untracked.unwrap_or(&"--untracked-files=normal");
        for line in listing.iter().flat_map(|it| it.split(|&byte| byte == 0)) {
            let mut fields = line.splitn(4, |byte| b" \t".contains(byte));
            let [Some(mode @ b"160000"), Some(id), _, Some(path)] = [(); 4].map(|()| fields.next())
            else {
                continue;
            };
            let (path, dir) = (path_of(path), &top.join(path_of(path)));
            let is_inside = dir != top && real(dir) == *dir && Checkout::at(dir).is_some();
            let inner = is_inside.then(|| Git { dir, ..self }.status(&[untracked]));
            if inner
                .transpose()?
                .flatten()
                .is_none_or(|it| it.files.is_empty())
            {
                continue;
            }
            match status.files.iter_mut().find(|file| file.path == path) {
                Some(listed) if listed.marks[1] == b'.' => listed.marks[1] = b'M',
                Some(_) => {}
                None => status.files.push(Uncommitted {
                    path,
                    in_head: Blob::listed(mode, id),
                    marks: *b".M",
                }),
            }
        }
        Ok(())
    }
}

/// Saves a process in a repository with none. One that was added by hand has no `.gitmodules`.
fn may_have_submodules(checkout: Checkout) -> bool {
    let has_mode = |index: Vec<u8>| memchr::memmem::find(&index, &SUBMODULE_MODE).is_some();
    checkout.top.join(".gitmodules").exists()
        || read(&checkout.git_dir().join("index"), 64 << 20)
            .map_or(true, |it| it.is_some_and(has_mode))
}

fn parse(listing: &[u8]) -> Status {
    let mut status = Status::default();
    for line in listing.split(|&byte| byte == 0) {
        let fields = |count| line.splitn(count, |&byte| byte == b' ').collect::<Vec<_>>();
        let (path, in_head) = match line.first() {
            Some(b'#') if let [_, b"branch.oid", id] = fields(3)[..] => {
                status.head = (id != b"(initial)").then(|| String::from_utf8_lossy(id).into());
                continue;
            }
            Some(b'1') if let [_, _, _, mode, _, _, id, _, path] = fields(9)[..] => {
                (path, Blob::listed(mode, id))
            }
            Some(b'u') if let [_, _, _, _, mode, _, _, _, id, _, path] = fields(11)[..] => {
                (path, Blob::listed(mode, id))
            }
            Some(b'?' | b'!') if let [_, path] = fields(2)[..] => (path, None),
            _ => continue,
        };
        let marks = match *line {
            [b'1' | b'u', _, index, disk, ..] => [index, disk],
            _ => [line[0]; 2],
        };
        let path = path_of(path);
        status.files.push(Uncommitted {
            path,
            in_head,
            marks,
        });
    }
    status
}
