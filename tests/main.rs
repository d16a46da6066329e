//! The built binary, end to end, in temporary homes and projects.

mod support;

mod evidence;
mod guard;
mod registry;
mod verify;
