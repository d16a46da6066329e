//! Where each file lies in a registry.

use semver::Version;

use crate::PackName;

/// A numbered run of documents, of which one top signature names the current one.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Series {
    Keys,
    Index,
}

impl Series {
    pub(crate) fn folder(self) -> &'static str {
        match self {
            Self::Keys => "keys",
            Self::Index => "index",
        }
    }

    pub(crate) fn noun(self) -> &'static str {
        match self {
            Self::Keys => "key list",
            Self::Index => "index",
        }
    }

    pub(crate) fn signature_path(self) -> String {
        signature_path(self.folder())
    }

    pub(crate) fn path(self, serial: u64) -> String {
        format!("{}/{serial}.json", self.folder())
    }

    pub(crate) fn serial_in(self, path: &str) -> Option<u64> {
        let file = path.strip_prefix(self.folder())?.strip_prefix('/')?;
        file.strip_suffix(".json")?.parse().ok()
    }
}

pub(crate) fn archive_path(name: &PackName, version: &Version) -> String {
    format!("packs/{name}/{version}.tar.gz")
}

pub(crate) fn signature_path(path: &str) -> String {
    format!("{path}.minisig")
}
