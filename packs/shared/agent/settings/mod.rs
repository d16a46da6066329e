//! An agent's settings file, edited as bytes so that everything of the user's stays as it is.
//!
//! This module touches no file.

mod command;
mod entries;
mod footprint;
mod json;
mod merge;
mod splice;
mod sweep;
#[cfg(test)]
mod tests;

pub use command::HookCommand;
pub use entries::{Entry, Handler, Settings};
pub use footprint::Footprint;
pub(super) use json::Node;
pub use json::{Fault, MAX_BYTES};
pub use merge::merge;
