//! What an operator or a shop says about a licence.

use std::fmt;
use std::str::FromStr;

use anyhow::{Context as _, ensure};
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::Offset;
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Terms {
    pub expires: Expiry,
    #[serde(default)]
    pub label: Label,
}

/// The last second of a licence, if it has one.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
pub struct Expiry(pub Option<Timestamp>);

impl FromStr for Expiry {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> anyhow::Result<Self> {
        let text = text.trim();
        if text.eq_ignore_ascii_case("never") {
            return Ok(Self(None));
        }
        // Only the very last day of the calendar is out of range.
        let end_of = |day: Date| {
            Offset::UTC
                .to_timestamp(day.at(23, 59, 59, 0))
                .unwrap_or(Timestamp::MAX)
        };
        let moment = Date::strptime("%Y-%m-%d", text)
            .ok()
            .filter(|day| day.year() >= 1000)
            .map(end_of)
            .or_else(|| text.parse().ok())
            .context("a date is written as 2030-01-31, 2030-01-31T12:00:00Z or never")?;
        Ok(Self(Some(moment)))
    }
}

impl TryFrom<String> for Expiry {
    type Error = anyhow::Error;

    fn try_from(text: String) -> anyhow::Result<Self> {
        text.parse()
    }
}

impl fmt::Display for Expiry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Some(moment) => write!(f, "{moment:.0}"),
            None => f.write_str("never"),
        }
    }
}

/// One line of text. A buyer may have typed it, and it is shown in a terminal.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(try_from = "String")]
pub struct Label(String);

impl Label {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for Label {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> anyhow::Result<Self> {
        ensure!(
            text.chars().count() <= 500,
            "a label has at most 500 characters"
        );
        let acts = |c: char| {
            c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
        };
        Ok(Self(text.replace(acts, " ")))
    }
}

impl TryFrom<String> for Label {
    type Error = anyhow::Error;

    fn try_from(text: String) -> anyhow::Result<Self> {
        text.parse()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_day_lasts_to_its_end_and_an_ambiguous_date_is_refused() {
        let read = |text: &str| text.parse::<Expiry>().ok().map(|expiry| expiry.to_string());
        assert_eq!(read("2030-01-31").unwrap(), "2030-01-31T23:59:59Z");
        assert_eq!(
            read("2030-01-31T12:00:00+02:00").unwrap(),
            "2030-01-31T10:00:00Z"
        );
        assert_eq!(read("Never").unwrap(), "never");
        assert!(read("9999-12-31").unwrap().starts_with("9999-12-"));
        for text in [
            "01/02/2030",
            "01-02-30",
            "2030-02-30",
            "2030-01-31T12:00",
            "",
        ] {
            assert_eq!(read(text), None, "{text}");
        }
    }

    #[test]
    fn a_label_cannot_drive_a_terminal() {
        assert_eq!("a\x1b[2J\nb".parse::<Label>().unwrap().as_str(), "a [2J b");
    }
}
