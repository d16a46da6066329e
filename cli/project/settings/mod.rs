//! The client's settings file, edited as bytes so that everything of the user's stays as it is.
//!
//! This module touches no file and uses nothing else of the crate, so it can be fuzzed alone.

mod command;
mod entries;
mod footprint;
mod json;
mod lint;
mod merge;
mod splice;
mod sweep;
#[cfg(test)]
mod tests;

pub use command::HookCommand;
pub use entries::{Entry, Settings};
pub use footprint::Footprint;
pub use json::{Fault, MAX_BYTES};
pub use merge::merge;
