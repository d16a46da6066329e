//! Licences: their terms, their keys, and the database that holds the keys' hashes.

mod database;
mod keys;
mod lookup;
mod queries;
mod terms;

pub use database::Database;
pub use keys::KeyHash;
pub use lookup::{Lookup, Unavailable};
pub use queries::{Issued, Record, Status};
pub use terms::{Expiry, Label, Terms};
