//! The `hookpack` binary: a package manager for people, and the hook for their agents.

mod advice;
mod app;
mod authoring;
mod binary;
mod commands;
mod consent;
mod doctor;
mod hook;
mod hook_log;
mod install;
mod installed;
mod output;
mod project;
mod prompt;
mod registries;
mod report;
mod sources;
mod subscription;
mod usable_manifest;

use std::env;
use std::process::ExitCode;

// musl's own allocator makes a hundred system calls in a quiet hook, which doubles its time.
#[cfg(target_env = "musl")]
#[global_allocator]
static ALLOCATOR: dlmalloc::GlobalDlmalloc = dlmalloc::GlobalDlmalloc;

fn main() -> ExitCode {
    // The hook comes before the argument parser, whose exit status 2 would mean "block".
    match hook::Invocation::recognise(env::args_os().skip(1)) {
        Some(invocation) => hook::run(invocation),
        None => commands::run(),
    }
}
