//! The files in `lists/`.

pub(super) use crate::shared::pack::List;
