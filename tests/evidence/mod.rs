//! End to end: evidence.
