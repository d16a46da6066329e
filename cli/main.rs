//! The `hookpack` binary: a package manager for people, and the hook for the client.

mod advice;
mod app;
mod authoring;
mod binary;
mod commands;
mod consent;
mod doctor;
mod exchange;
mod hook;
mod journal;
mod output;
mod project;
mod prompt;
mod registries;
mod sources;
mod sync;

use std::env;
use std::process::ExitCode;

fn main() -> ExitCode {
    // The hook comes before the argument parser, whose exit status 2 would mean "block".
    match hook::Invocation::recognise(env::args_os().skip(1)) {
        Some(invocation) => hook::run(&invocation),
        None => commands::run(),
    }
}
