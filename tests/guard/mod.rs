//! End to end: guard.
