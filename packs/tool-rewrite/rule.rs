//! The rules in `[config.tool-rewrite]`.

use std::path::PathBuf;

use serde::Deserialize;

use super::flags::FlagRule;
use super::redirect::WriteRule;
use crate::shared::fs::Glob;
use crate::shared::shell::CommandName;

#[derive(Deserialize)]
#[serde(try_from = "Written")]
pub(super) enum Rule {
    Flags(FlagRule),
    Write(WriteRule),
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
struct Written {
    command: Option<CommandName>,
    #[serde(default)]
    add: Vec<String>,
    #[serde(default)]
    strip: Vec<String>,
    write: Option<Glob>,
    redirect_to: Option<PathBuf>,
}

impl TryFrom<Written> for Rule {
    type Error = String;

    fn try_from(rule: Written) -> Result<Self, String> {
        let has_flags = !(rule.add.is_empty() && rule.strip.is_empty());
        match (rule.command, rule.write, rule.redirect_to) {
            (Some(command), None, None) if has_flags => {
                FlagRule::new(command, rule.add, rule.strip).map(Self::Flags)
            }
            (None, Some(from), Some(to)) if !has_flags => WriteRule::new(from, to).map(Self::Write),
            _ => Err(
                "a rule has `command` with `add` or `strip`, or else `write` with `redirect-to`"
                    .to_owned(),
            ),
        }
    }
}
