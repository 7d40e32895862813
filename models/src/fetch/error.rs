//! Why a model could not be had.

use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};

/// Why [`Model::fetch`](super::Model::fetch) failed. Each message says what to do about it.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ModelError {
    /// The name leads to no model, or to part of one.
    #[error("{0}")]
    NotFound(String),
    /// The hub could not be reached, or refused.
    #[error("{0}")]
    Download(String),
    /// A sound model, of a kind that cannot be converted.
    #[error("{0}")]
    Unsupported(String),
    /// A file is not what its name says.
    #[error("{0}")]
    Damaged(String),
    /// A file could not be read or written.
    #[error("cannot use {}", path.display())]
    #[non_exhaustive]
    Io { path: PathBuf, source: io::Error },
}

impl ModelError {
    pub(super) fn unsupported(what: impl Display, supported: &str) -> Self {
        Self::Unsupported(format!(
            "cannot convert a model with {what} (supported: {supported}); use a GGUF of it instead"
        ))
    }

    pub(super) fn damaged(file: impl AsRef<Path>, fault: impl Display) -> Self {
        let file = file.as_ref().display();
        Self::Damaged(format!("{file}: {fault}; download or copy the model again"))
    }
}

/// Names the file in an I/O error.
pub(super) trait At<T> {
    fn at(self, path: &Path) -> Result<T, ModelError>;
}

impl<T> At<T> for io::Result<T> {
    fn at(self, path: &Path) -> Result<T, ModelError> {
        self.map_err(|source| ModelError::Io { path: path.to_owned(), source })
    }
}
