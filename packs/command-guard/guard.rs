//! What every stage needs to know about the call's surroundings.

use std::path::Path;

use super::config::Config;
use super::rulebook::Rulebook;
use crate::shared::pack::Context;

pub(super) struct Guard<'a> {
    pub context: &'a Context,
    pub config: &'a Config,
    pub rulebook: Rulebook<'a>,
    pub cwd: &'a Path,
    /// `None` where a person asks about a command.
    pub session: Option<&'a str>,
    /// The text of the call, if it is a shell's.
    pub command: Option<&'a str>,
}

impl<'a> Guard<'a> {
    pub fn new(context: &'a Context, config: &'a Config, cwd: &'a Path) -> Self {
        Self {
            context,
            config,
            rulebook: Rulebook::new(context, &config.tools),
            cwd,
            session: None,
            command: None,
        }
    }
}
