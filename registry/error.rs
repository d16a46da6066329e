//! The one error type: what went wrong, and what to do about it.

#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    message: String,
    hint: Option<String>,
}

impl Error {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self {
            message: message.into(),
            hint: None,
        }
    }

    /// The next step for the user.
    pub fn hint(&self) -> Option<&str> {
        self.hint.as_deref()
    }
}
