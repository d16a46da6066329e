//! The user's own exceptions in one project: calls let past the guard, and packs that are paused.
//!
//! They are kept with the user's other decisions, outside the project, and hold in all its worktrees.

mod allow;
mod pause;

use std::path::Path;

pub use allow::{Allowance, StoppedCall};

use crate::shared::fs::slashed;
use crate::shared::git::Checkout;
use crate::shared::state::Home;

#[derive(Clone, Copy)]
pub struct Overrules<'a> {
    pub home: &'a Home,
    pub root: &'a Path,
}

impl Overrules<'_> {
    /// The project's folder in its main checkout.
    pub fn project(self) -> String {
        slashed(&Checkout::in_main_checkout(self.root, self.home.user_dir()))
    }
}
