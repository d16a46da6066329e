//! What the end-to-end tests share.

mod agent;
mod client;
mod clients;
mod entries;
mod mock_api;
pub mod processes;
mod sandbox;

pub use agent::{Agent, Answer};
pub use client::{Client, say, tool};
pub use clients::codex;
pub use mock_api::Turn;
pub use sandbox::{Ran, Sandbox};
