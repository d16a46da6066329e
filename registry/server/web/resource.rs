//! Which file a URL names. Only the shapes listed here are served, so an archive has no second
//! spelling, and whatever else lies in the folder stays private.

use axum::http::{HeaderMap, HeaderValue, header};
use hookpack_registry::PackName;
use percent_encoding::percent_decode_str;
use semver::Version;

const TEXT: &str = "text/plain; charset=utf-8";
const HTML: &str = "text/html; charset=utf-8";

#[derive(Debug, Clone, Copy)]
pub(super) enum Caching {
    Forever,
    Revalidate,
    Never,
}

impl Caching {
    pub(super) fn header(self) -> HeaderValue {
        HeaderValue::from_static(match self {
            Self::Forever => "public, max-age=31536000, immutable",
            Self::Revalidate => "no-cache",
            Self::Never => "private, no-store",
        })
    }
}

#[derive(Debug)]
pub(super) struct Resource {
    /// From the registry's folder.
    pub(super) path: String,
    pub(super) content_type: &'static str,
    pub(super) caching: Caching,
    /// Present if the file is a pack's archive.
    pub(super) release: Option<(PackName, Version)>,
}

fn is_plain_name(part: &str) -> bool {
    let plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.+".contains(&byte);
    (1..=255).contains(&part.len()) && !part.starts_with('.') && part.bytes().all(plain)
}

impl Resource {
    pub(super) fn at(url_path: &str) -> Option<Self> {
        use Caching::{Forever, Revalidate};

        let decoded = percent_decode_str(url_path).decode_utf8().ok()?;
        let path = match decoded.strip_prefix('/')? {
            "" => "index.html",
            "install" => "install.sh",
            path => path,
        };
        let parts: Vec<&str> = path.split('/').collect();
        if !parts.iter().all(|part| is_plain_name(part)) {
            return None;
        }
        let extension = path.rsplit('.').next()?;
        let mut release = None;
        let (content_type, caching) = match (parts.as_slice(), extension) {
            (["packs", _, _], "minisig") => (TEXT, Forever),
            (["packs", name, file], "gz") => {
                release = Some((
                    name.parse().ok()?,
                    file.strip_suffix(".tar.gz")?.parse().ok()?,
                ));
                ("application/gzip", Forever)
            }
            (["keys" | "index", _], "json") => ("application/json", Forever),
            (["keys.minisig" | "index.minisig" | "install.sh" | "install.ps1"], _) => {
                (TEXT, Revalidate)
            }
            (["index.html"] | ["catalogue", _], "html") => (HTML, Revalidate),
            (["catalogue", _], "css") => ("text/css", Revalidate),
            (["catalogue", _], "js") => ("text/javascript", Revalidate),
            (["bin", _, ..], _) => ("application/octet-stream", Revalidate),
            _ => return None,
        };
        Some(Self {
            path: path.to_owned(),
            content_type,
            caching,
            release,
        })
    }

    pub(super) fn describe(&self, headers: &mut HeaderMap) {
        headers.insert(
            header::CONTENT_TYPE,
            HeaderValue::from_static(self.content_type),
        );
        headers.insert(header::CACHE_CONTROL, self.caching.header());
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::Resource;

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 4000,
            rng_seed: RngSeed::Fixed(7),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn no_spelling_reaches_an_archive_unnoticed(
            path in r"/(/|\./|bin/\.\./|bin/%2e%2e/)?(packs|PACKS|%70acks)(/|%2f|\\|//)(a|A)/1\.0\.0(\.|%2E)tar\.(gz|GZ)(|/|\.|%20|%00|::\$DATA)"
        ) {
            if let Some(resource) = Resource::at(&path) {
                prop_assert_eq!(resource.path, "packs/a/1.0.0.tar.gz");
                prop_assert!(resource.release.is_some());
            }
        }
    }
}
