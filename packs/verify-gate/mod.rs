//! Keeps the agent working until the project's check passes

use crate::builtin::Pack;
use crate::context::Context;
use crate::protocol::{Event, Reply};

pub(crate) struct VerifyGate;

#[derive(serde::Deserialize)]
pub(crate) struct Config {}

impl Pack for VerifyGate {
    type Config = Config;

    fn react(_: &Event, _: &Context, _: &Config) -> anyhow::Result<Reply> {
        anyhow::bail!("this pack is not built yet")
    }
}
