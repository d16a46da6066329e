//! The Windows shells, read into the same syntax tree as bash and followed by the same code.

pub(super) mod cmd;
mod cmdlets;
mod parameters;
pub(super) mod powershell;
