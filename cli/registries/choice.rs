//! The `--registry` flag of the licence commands.

use hookpack_packs::protocol::Home;

use super::{HOW_TO_ADD, Registries, Registry};
use crate::output::failure;

#[derive(clap::Args)]
pub struct Choice {
    /// The registry, if it is not your default or your only one
    #[arg(long, value_name = "NAME")]
    registry: Option<String>,
}

impl Choice {
    pub fn resolve(&self, home: &Home) -> anyhow::Result<Registry> {
        let all = Registries::load(home)?;
        match (&self.registry, all.default_registry(), all.0.as_slice()) {
            (Some(name), ..) => all.named(name).cloned(),
            (None, Some(registry), _) | (None, None, [registry]) => Ok(registry.clone()),
            (None, None, []) => Err(failure("you have added no registry", HOW_TO_ADD)),
            (None, None, _) => Err(failure(
                "you have several registries, and none is the default",
                "name one with --registry",
            )),
        }
    }
}
