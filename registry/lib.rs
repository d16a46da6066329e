//! Pack and index formats, signatures, the client, the store and publishing.

mod client;
mod digest;
mod disk;
mod document;
mod error;
#[cfg(fuzzing)]
pub mod fuzzing;
mod index;
mod layout;
mod license;
mod name;
mod pack;
mod publish;
mod search;
mod signature;
mod site;
mod store;

pub use client::{Client, Progress, RegistryUrl};
pub use digest::Digest;
pub use error::Error;
pub use index::{Index, Release};
pub use license::{License, LicenseKey, Refusal};
pub use name::PackName;
pub use pack::{Hook, Pack, PackFile, PackManifest, Run};
pub use publish::{KeyDir, KeyRole, Publisher};
pub use signature::PublicKey;
pub use store::{Store, StoredPack};

/// What only hookpack's own programs need. It is not API, and may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::license::ShopUrl;
    pub use crate::pack::may_place;
    pub use crate::search::{Listing, Terms, rank};
    pub use crate::site::write_all as write_catalogue;
}

type Result<T, E = Error> = std::result::Result<T, E>;

const MIB: u64 = 1 << 20;
