//! What can go wrong with a whole run.

use std::path::PathBuf;

use newsjury_models as models;
pub(crate) use newsjury_models::Unscored;
use newsjury_text::{Blank, OutletsError};

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// A fault that stops a run.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("{0}")]
    Panel(String),
    #[error("{0}")]
    Probes(String),
    #[error("{0}")]
    Engine(String),
    #[error("{0}")]
    Remote(String),
    #[error(
        "cannot use the cache of readings {}: {reason}. If its disk is full, make room. If it \
         is damaged, delete it; NEWSJURY_CACHE names another folder for it",
        path.display()
    )]
    Cache { path: PathBuf, reason: String },
}

impl From<OutletsError> for Error {
    fn from(error: OutletsError) -> Self {
        Self::Panel(error.to_string())
    }
}

impl From<models::Error> for Error {
    fn from(error: models::Error) -> Self {
        match error {
            models::Error::Remote(message) => Self::Remote(message),
            // The store is our cache.
            models::Error::Store(error) => {
                error.downcast().map_or_else(|other| Self::Engine(other.to_string()), |own| *own)
            }
            other => Self::Engine(other.to_string()),
        }
    }
}

pub(crate) fn unscored(blank: Blank) -> Unscored {
    match blank {
        Blank::Empty => Unscored::Empty,
        Blank::NoWords => Unscored::NoWords,
    }
}
