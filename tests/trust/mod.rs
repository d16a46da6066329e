//! What is not known is never called fine, and a stranger's code or text never crosses over.
#![cfg(unix)]

#[cfg(target_os = "linux")]
mod containers;
mod doctor;
mod git;
mod scripts;
mod settings;
mod verdicts;
