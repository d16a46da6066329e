//! An agent's settings file, edited as bytes so that everything of the user's stays as it is.

mod command;
mod comments;
mod entries;
mod footprint;
mod json;
mod merge;
mod shape;
mod splice;
mod sweep;
#[cfg(test)]
mod tests;

pub use command::{EVERY_PACK, HookCommand, RELAY};
pub(crate) use comments::blanked;
pub(super) use comments::read_commented;
pub use entries::{Entry, Handler, Settings, SettingsText};
pub use footprint::Footprint;
pub use json::Fault;
pub(super) use json::Node;
pub use merge::{merge, merge_for};
pub(super) use shape::{Missing, Shape};
