//! command-guard, as the client and a person meet it.

mod behind;
mod cases;
mod config;
mod indirect;
mod kinds;
mod limits;
mod own;
mod properties;
mod real_client;
mod regressions;
mod replies;
mod world;
