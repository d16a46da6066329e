//! The hook packs built into hookpack, and the client's protocol that they speak.

mod builtin;
mod child;
mod command_name;
mod config;
mod context;
mod digest;
mod project_glob;
mod receipts;
mod reflog;
mod shell;

#[path = "file-notes/mod.rs"]
mod file_notes;
#[path = "output-trim/mod.rs"]
mod output_trim;
#[path = "tool-rewrite/mod.rs"]
mod tool_rewrite;

#[cfg(fuzzing)]
pub mod fuzzing;
pub mod git;
pub mod protocol;
pub mod text;

#[path = "command-guard/mod.rs"]
pub mod command_guard;
#[path = "evidence-gate/mod.rs"]
pub mod evidence_gate;
#[path = "session-memory/mod.rs"]
pub mod session_memory;
#[path = "verify-gate/mod.rs"]
pub mod verify_gate;

pub use builtin::{Builtin, EntryOptions};
pub use config::{ConfigFile, ConfigProblem};
pub use context::Context;
