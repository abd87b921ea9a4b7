//! Knowledge bases on other machines.

use std::sync::Arc;

use goldlens_linker::Source;

use crate::{Result, Workbench};

/// How long a remote base may be waited for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Patience {
    /// Only what is cached. Anything else is `Unavailable::NotAsked`.
    None,
    /// Someone is watching: a few seconds in all, and no second try.
    Brief,
    /// A job: it waits its turn, and tries again.
    Long,
}

impl Workbench {
    /// The remote bases that the project uses. They block, so they are called on a blocking thread.
    pub(crate) async fn remote_sources(
        &self,
        _project: i64,
        _patience: Patience,
    ) -> Result<Vec<Arc<dyn Source>>> {
        Ok(Vec::new())
    }
}
