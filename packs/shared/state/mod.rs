//! Where hookpack keeps things: a scope's files in a project, and the user's private folders.

mod dir;
mod home;
mod lines;
mod root;
mod scope;
mod trust;

pub use dir::{StateDir, Stored};
pub use home::Home;
pub use lines::Lines;
pub use root::{hook_root, project_root};
pub use scope::Scope;
pub(crate) use trust::Trusted;
pub use trust::trust_git_in;

use crate::shared::agent::Agent;

/// The folder of a project that has the manifest, the lock and the check, whatever the agent.
pub const OWN_FOLDER: &str = Agent::Claude.profile().folder;
/// The project's check, from its root.
pub const VERIFY_FILE: &str = ".claude/verify.txt";
