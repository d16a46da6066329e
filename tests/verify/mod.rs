//! End to end: verify.
