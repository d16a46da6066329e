//! Reading `git status`.

use std::ffi::OsStr;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Git;

const STATUS: &str =
    "--literal-pathspecs status --porcelain=v2 -z --branch --no-ahead-behind --no-renames";

/// A file's content, as git would name it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Blob {
    pub id: String,
    pub executable: bool,
}

impl Blob {
    /// From the two fields that git prints. `None` is no file.
    pub(crate) fn listed(mode: &[u8], id: &[u8]) -> Option<Self> {
        (mode != b"000000").then(|| Self {
            id: String::from_utf8_lossy(id).into_owned(),
            executable: cfg!(unix) && mode == b"100755",
        })
    }
}

#[derive(Default)]
pub(crate) struct Status {
    /// `None` before the first commit.
    pub head: Option<String>,
    pub files: Vec<Uncommitted>,
}

/// A file that differs from HEAD, in the index or on the disk.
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
    /// `None` if git refuses the repository. `options` may end with `--` and paths.
    pub(crate) fn status(self, options: &[&str]) -> anyhow::Result<Option<Status>> {
        let args = STATUS.split(' ').chain(options.iter().copied());
        let listing = self.output(args.map(OsStr::new))?;
        Ok(listing.as_deref().map(parse))
    }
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
