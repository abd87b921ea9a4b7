//! Working across threads. Heavy computing stays off the few that serve requests.

use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::{Error, Result};

/// The work ends even if its caller is dropped. A panic in it becomes an error.
pub(crate) async fn off_thread<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(Error::storage)
}

/// The same for work that can fail.
pub(crate) async fn try_off_thread<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    off_thread(work).await?
}

/// For the rest of its life, this thread mostly gets the processor time that nothing else wants.
/// Only Linux has a priority for each thread.
pub(crate) fn give_way_to_other_threads() {
    #[cfg(target_os = "linux")]
    #[expect(unsafe_code, reason = "the standard library has no thread priorities")]
    // SAFETY: it takes a number, and touches no memory.
    unsafe {
        libc::nice(19);
    }
}

/// One request's panic must not shut every later one out.
pub(crate) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
