//! Where a pack is that comes from no registry.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Location {
    /// From the project's root, or in user scope from the home folder.
    Folder { path: String },
    Git {
        git: String,
        /// A branch, tag or commit; without one, the repository's HEAD.
        #[serde(default, rename = "ref", skip_serializing_if = "Option::is_none")]
        reference: Option<String>,
    },
}

impl Location {
    /// `None` for an argument that is a pack's name.
    pub fn from_argument(text: &str) -> Option<Self> {
        if let Some(rest) = text.strip_prefix("git+") {
            let (git, reference) = rest
                .rsplit_once('#')
                .map_or((rest, None), |(url, it)| (url, Some(it.into())));
            return Some(Self::Git {
                git: git.into(),
                reference,
            });
        }
        let is_path = text.starts_with('.') || std::path::Path::new(text).has_root();
        is_path.then(|| Self::Folder { path: text.into() })
    }

    /// Its keys and values in the manifest.
    pub fn fields(&self) -> Vec<(&str, &str)> {
        match self {
            Self::Folder { path } => vec![("path", path)],
            Self::Git {
                git,
                reference: None,
            } => vec![("git", git)],
            Self::Git {
                git,
                reference: Some(reference),
            } => vec![("git", git), ("ref", reference)],
        }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let values: Vec<&str> = self.fields().into_iter().map(|(_, value)| value).collect();
        write!(f, "{}, unsigned", values.join("#"))
    }
}
