//! Getting the binary onto a machine.
#![cfg(unix)]

mod fixture;
mod installers;
mod npm;
mod operator;
mod recipe;
mod released;
