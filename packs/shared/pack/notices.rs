//! Telling the user of a standing fault once a turn, rather than at every call.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::shared::agent::Event;
use crate::shared::state::{Home, Stored};

#[derive(Default, Serialize, Deserialize)]
struct Told {
    turn: Option<String>,
    notices: BTreeSet<String>,
}

impl Stored for Told {
    const NAME: &'static str = "told";
}

/// Those of the `notices` that the user has not had in this turn, if this event can show them.
pub fn once_a_turn(home: &Home, event: &Event, notices: Vec<String>) -> Vec<String> {
    if notices.is_empty() || !event.shows_notices() {
        return Vec::new();
    }
    let fresh = home.session(&event.session_id).update(|told: &mut Told| {
        if told.turn != event.prompt_id {
            *told = Told {
                turn: event.prompt_id.clone(),
                ..Told::default()
            };
        }
        let fresh = notices
            .iter()
            .filter(|notice| told.notices.insert((*notice).clone()));
        fresh.cloned().collect()
    });
    // A notice that cannot be remembered is repeated rather than lost.
    fresh.unwrap_or(notices)
}
