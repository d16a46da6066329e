//! End to end: registry.
