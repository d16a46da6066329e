//! The `hookpack` binary: a package manager for people, and the hook for the client.

mod app;
mod commands;
mod hook;
mod output;
mod registries;

use std::env;
use std::process::ExitCode;

fn main() -> ExitCode {
    // The hook comes before the argument parser, whose exit status 2 would mean "block".
    match hook::Invocation::recognise(env::args_os().skip(1)) {
        Some(invocation) => invocation.run(),
        None => commands::run(),
    }
}
