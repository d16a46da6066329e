//! The client's dialect: an [`Event`] in, a [`Reply`] out, and where the project and its state live.
//!
//! Nothing outside this module knows the client's JSON.

mod budget;
mod entry;
mod event;
mod foreign;
mod home;
mod payload;
mod reply;
mod root;
mod scope;
mod state;

pub mod sample;
pub mod vocabulary;

pub(crate) use budget::BlockBudget;
pub(crate) use entry::entry_timeout;
pub use event::Event;
pub(crate) use event::*;
pub use home::Home;
pub use payload::{MAX_PAYLOAD, PayloadError};
pub use reply::{Outcome, Reply};
pub use root::{hook_root, project_root};
pub use scope::Scope;
pub use state::{StateDir, Stored};
