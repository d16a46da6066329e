//! Publishing, and reading what was published.

pub mod fixture;
mod forgery;

mod downloads;
mod publishing;
mod refusals;
mod rotation;
mod site;
mod store;
mod trust;
