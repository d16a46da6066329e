//! The packs beyond the three gates.
