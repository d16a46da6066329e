//! Publishing, and reading what was published.

pub mod fixture;
mod forgery;

mod catalogue;
mod downloads;
mod publishing;
mod refusals;
mod rotation;
mod store;
mod trust;
