//! What the end-to-end tests share.

mod agent;
mod client;
mod entries;
mod mock_api;
pub mod processes;
mod sandbox;

pub use agent::{Agent, Answer};
pub use client::{Client, say, tool};
pub use sandbox::{Ran, Sandbox};
