//! The hook packs built into hookpack, and the client's protocol that they speak.

mod builtin;
mod child;
mod config;
mod context;
mod digest;
mod receipts;
mod shell;

pub mod git;
pub mod protocol;
pub mod text;

#[path = "command-guard/mod.rs"]
pub mod command_guard;
#[path = "evidence-gate/mod.rs"]
pub mod evidence_gate;
#[path = "verify-gate/mod.rs"]
pub mod verify_gate;

pub use builtin::{Builtin, EntryOptions};
pub use config::{ConfigFile, ConfigProblem};
pub use context::Context;
