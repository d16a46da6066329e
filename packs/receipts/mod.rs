//! Shared by several packs.
