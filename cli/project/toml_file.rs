//! Reading hookpack's own TOML files, with faults reported by line.

use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::output::failure;

pub const FORMAT: u32 = 1;

/// A stored format's number, which refuses any that this release does not know.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Deserialize, serde::Serialize)]
#[serde(try_from = "u32", into = "u32")]
pub struct Format;

impl TryFrom<u32> for Format {
    type Error = String;

    fn try_from(number: u32) -> Result<Self, String> {
        (number == FORMAT)
            .then_some(Self)
            .ok_or_else(|| format!("format {number} needs a newer hookpack"))
    }
}

impl From<Format> for u32 {
    fn from(Format: Format) -> Self {
        FORMAT
    }
}

#[derive(Deserialize)]
struct Versioned {
    #[serde(default, rename = "format")]
    _format: Format,
}

/// Parses the file called `name`. `fix` is the hint for a fault in its content.
pub fn parse<T: DeserializeOwned>(name: &str, text: &str, fix: &str) -> anyhow::Result<T> {
    toml::from_str(text).map_err(|error: toml::de::Error| {
        // A newer format explains whatever else is wrong, so it is the fault to report.
        let newer = toml::from_str::<Versioned>(text)
            .err()
            .filter(|error| error.message().contains("newer"));
        let fix = if newer.is_some() {
            "upgrade hookpack"
        } else {
            fix
        };
        let error = newer.unwrap_or(error);
        if let Some(marker) = text.lines().position(|line| line.starts_with("<<<<<<< ")) {
            return failure(
                format!(
                    "{name}, line {}: a merge conflict is not resolved",
                    marker + 1
                ),
                fix,
            );
        }
        let line = line_of(text, error.span().map_or(0, |span| span.start));
        failure(format!("{name}, line {line}: {}", error.message()), fix)
    })
}

pub fn line_of(text: &str, offset: usize) -> usize {
    1 + text
        .bytes()
        .take(offset)
        .filter(|&byte| byte == b'\n')
        .count()
}
