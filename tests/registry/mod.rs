//! Publishing, and reading what was published.

pub mod fixture;
