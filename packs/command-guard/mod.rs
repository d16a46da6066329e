//! Stops commands that would lose work, leak a secret or switch the gates off

use crate::builtin::Pack;
use crate::context::Context;
use crate::protocol::{Event, Reply};

pub(crate) struct CommandGuard;

#[derive(serde::Deserialize)]
pub(crate) struct Config {}

impl Pack for CommandGuard {
    type Config = Config;

    fn react(_: &Event, _: &Context, _: &Config) -> anyhow::Result<Reply> {
        anyhow::bail!("this pack is not built yet")
    }
}
