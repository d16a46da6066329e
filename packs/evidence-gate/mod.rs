//! Holds a checklist's claim of done against its evidence

use crate::builtin::Pack;
use crate::context::Context;
use crate::protocol::{Event, Reply};

pub(crate) struct EvidenceGate;

#[derive(serde::Deserialize)]
pub(crate) struct Config {}

impl Pack for EvidenceGate {
    type Config = Config;

    fn react(_: &Event, _: &Context, _: &Config) -> anyhow::Result<Reply> {
        anyhow::bail!("this pack is not built yet")
    }
}
