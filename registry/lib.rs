//! Pack and index formats, signatures, the client, the store and publishing.

mod digest;
mod error;
mod name;
mod pack;
mod pack_manifest;

pub use digest::Digest;
pub use error::Error;
pub use name::PackName;
pub use pack::{Pack, PackFile};
pub use pack_manifest::{Hook, PackManifest, Run};
