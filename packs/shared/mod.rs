//! What every pack stands on. Nothing here imports a pack; `tests/layering.rs` holds it to that.

pub mod agent;
pub(crate) mod checklist;
pub mod fs;
#[cfg(fuzzing)]
pub mod fuzzing;
pub mod git;
pub mod history;
pub mod log_summary;
pub mod message;
pub mod overrule;
pub mod pack;
pub mod process;
pub mod recipes;
pub(crate) mod record;
pub mod secrets;
pub(crate) mod shell;
pub mod state;
pub mod text;
pub(crate) mod worktree;
pub(crate) mod yaml;
