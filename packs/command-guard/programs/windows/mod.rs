//! The commands that are built into the Windows shells.

pub(super) mod cmd;
pub(super) mod cmdlets;
pub(super) mod declared;
mod parameters;
