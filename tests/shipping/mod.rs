//! Getting the binary onto a machine.
