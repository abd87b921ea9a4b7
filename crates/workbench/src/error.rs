//! Why a call was refused. Every message is fit to show to the person who made the call, except `Storage`.

use std::fmt::Display;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Unauthenticated(String),
    #[error("{0}")]
    Forbidden(String),
    #[error("{0}")]
    NotFound(String),
    #[error("{0}")]
    Conflict(String),
    #[error("{0}")]
    TooLarge(String),
    #[error("{message}{}", problems.iter().map(|problem| format!("\n  {problem}")).collect::<String>())]
    Invalid { message: String, problems: Vec<String> },
    #[error("Too many attempts. Try again in {} min.", seconds.div_ceil(60))]
    Throttled { seconds: u64 },
    #[error("database: {0}")]
    Storage(String),
}

impl Error {
    pub fn invalid(message: impl Into<String>) -> Error {
        Error::Invalid { message: message.into(), problems: Vec::new() }
    }

    pub(crate) fn forbidden(message: impl Into<String>) -> Error {
        Error::Forbidden(message.into())
    }

    pub(crate) fn not_found(message: impl Into<String>) -> Error {
        Error::NotFound(message.into())
    }

    pub(crate) fn conflict(message: impl Into<String>) -> Error {
        Error::Conflict(message.into())
    }

    pub(crate) fn storage(cause: impl Display) -> Error {
        Error::Storage(cause.to_string())
    }
}

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Error {
        Error::storage(error)
    }
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Error {
        Error::storage(error)
    }
}
