//! Work that a call destroyed, and that existed nowhere else.

use serde::{Deserialize, Serialize};

use super::{Held, History, Version};
use crate::shared::state::Stored;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Losses(pub Vec<Loss>);

impl Stored for Losses {
    const NAME: &'static str = "losses";
    const PRECIOUS: bool = true;
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Loss {
    pub session: String,
    /// The id of the step that destroyed it.
    pub step: String,
    pub path: String,
    pub(crate) lost: Version,
    pub(crate) committed: Option<Version>,
    /// It has been neither restored nor accepted.
    pub(crate) stands: bool,
    pub(crate) is_told: bool,
}

impl Loss {
    pub fn has_copy(&self) -> bool {
        self.lost.held != Held::Nowhere
    }
}

impl History {
    /// The losses of a session that still stood when undo last looked, oldest first.
    pub fn standing_losses(&self, session: &str) -> anyhow::Result<Vec<Loss>> {
        let Losses(mut losses) = self.folder.load()?;
        losses.retain(|loss| loss.stands && loss.session == session);
        Ok(losses)
    }
}
