//! The built binary, end to end, in temporary homes and projects.

mod agents;
mod support;

mod evidence;
#[cfg(unix)]
mod faults;
mod formats;
mod guard;
mod layering;
#[cfg(target_os = "linux")]
mod limits;
#[cfg(unix)]
mod macos;
mod manager;
mod packs;
mod public_api;
mod registry;
mod shipping;
mod trust;
#[cfg(unix)]
mod undo;
mod verify;
