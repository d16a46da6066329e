//! The registries that the user has added, and their licence keys.
