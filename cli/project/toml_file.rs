//! Reading hookpack's own TOML files, with faults reported by line.

use hookpack_packs::internal::text::line_of;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::output::failure;

/// A stored format's number, which refuses any after `NEWEST`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, serde::Serialize)]
#[serde(try_from = "u32")]
pub struct Format<const NEWEST: u32>(pub u32);

impl<const NEWEST: u32> Default for Format<NEWEST> {
    fn default() -> Self {
        Self(1)
    }
}

impl<const NEWEST: u32> TryFrom<u32> for Format<NEWEST> {
    type Error = String;

    fn try_from(number: u32) -> Result<Self, String> {
        let known = (1..=NEWEST).contains(&number).then_some(Self(number));
        known.ok_or_else(|| format!("format {number} needs a newer hookpack"))
    }
}

#[derive(Deserialize)]
struct Versioned {
    format: toml::Spanned<u32>,
}

/// Parses the file called `name`, whose format is an `F`. `fix` is the hint for a fault in its content.
pub fn parse<T: DeserializeOwned, F: TryFrom<u32, Error = String>>(
    name: &str,
    text: &str,
    fix: &str,
) -> anyhow::Result<T> {
    toml::from_str(text).map_err(|error: toml::de::Error| {
        // A newer format explains whatever else is wrong, so it is the fault to report.
        if let Ok(Versioned { format }) = toml::from_str(text)
            && let Err(cause) = F::try_from(*format.get_ref())
        {
            let line = line_of(text, format.span().start);
            return failure(format!("{name}, line {line}: {cause}"), "upgrade hookpack");
        }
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
