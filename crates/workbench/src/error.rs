//! Why a call was refused, or failed. A failure's cause is for whoever runs the server; `reported` is for anyone.

use std::fmt::Display;
use std::io::{self, ErrorKind};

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
    /// It passes by itself. A write that was under way may have been committed.
    #[error("the database does not answer: {0}")]
    Unavailable(String),
    #[error("the disk is full: {0}")]
    DiskFull(String),
}

impl Error {
    pub fn invalid(message: impl Into<String>) -> Error {
        Error::Invalid { message: message.into(), problems: Vec::new() }
    }

    /// What to tell the person who made the call. A cause may name paths and hosts, so it goes to the log instead.
    pub fn reported(&self) -> String {
        if let Error::Storage(_) | Error::DiskFull(_) = self {
            tracing::error!("{self}");
        }
        match self {
            Error::Storage(_) => "The server could not do this; its log says why. It is safe to try again.".into(),
            // Background work logs this, which is enough.
            Error::Unavailable(_) => {
                "The database is not answering just now. Saved work is safe; try again in a moment.".into()
            }
            Error::DiskFull(_) => {
                "The server's disk is full. Saved work is safe; try again once an administrator has made room.".into()
            }
            Error::Invalid { message, .. } => message.clone(),
            refusal => refusal.to_string(),
        }
    }

    /// For a file of the server's own, which holds `what`.
    pub(crate) fn of_file(what: &str, error: &io::Error) -> Error {
        let cause = format!("cannot keep {what}: {error}");
        match error.kind() {
            ErrorKind::StorageFull | ErrorKind::QuotaExceeded | ErrorKind::FileTooLarge => {
                Error::DiskFull(cause)
            }
            _ => Error::Storage(cause),
        }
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
        let code = error.as_database_error().and_then(|error| error.code()).unwrap_or_default();
        let kind = match (&error, &*code) {
            (sqlx::Error::Io(_) | sqlx::Error::PoolTimedOut | sqlx::Error::PoolClosed, _) => {
                Error::Unavailable
            }
            // PostgreSQL is stopping, starting, or out of connections.
            (_, "57P01" | "57P02" | "57P03" | "53300") => Error::Unavailable,
            // The write lock was taken away, or the database has become a standby.
            (_, "25P03" | "25006") => Error::Unavailable,
            (_, "53100") => Error::DiskFull,
            _ => Error::Storage,
        };
        // sqlx would add the line of PostgreSQL's own source.
        kind(error.as_database_error().map_or_else(|| error.to_string(), |said| said.message().into()))
    }
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Error {
        use rusqlite::ffi::{SQLITE_IOERR_SHMSIZE, SQLITE_IOERR_WRITE};
        let kind = match error.sqlite_error().map(|error| (error.code, error.extended_code)) {
            // SQLite gives the last two for a quota, and for no room to index its log.
            Some((rusqlite::ErrorCode::DiskFull, _) | (_, SQLITE_IOERR_WRITE | SQLITE_IOERR_SHMSIZE)) => {
                Error::DiskFull
            }
            Some((rusqlite::ErrorCode::DatabaseBusy, _)) => Error::Unavailable,
            _ => Error::Storage,
        };
        kind(error.to_string())
    }
}
