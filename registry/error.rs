//! The one error type: what went wrong, and what to do about it.

use std::fmt::Display;
use std::path::Path;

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

    /// For `map_err`: "cannot VERB PATH: cause".
    pub(crate) fn cannot<E: Display>(verb: &str, path: &Path) -> impl FnOnce(E) -> Self {
        move |cause| Self::new(format!("cannot {verb} {}: {cause}", path.display()))
    }

    pub(crate) fn with_hint(mut self, hint: impl Into<String>) -> Self {
        self.hint = Some(hint.into());
        self
    }

    /// Says where it happened, ahead of the message.
    pub(crate) fn within(mut self, place: impl Display) -> Self {
        self.message = format!("{place}: {}", self.message);
        self
    }

    /// The next step for the user.
    pub fn hint(&self) -> Option<&str> {
        self.hint.as_deref()
    }
}
