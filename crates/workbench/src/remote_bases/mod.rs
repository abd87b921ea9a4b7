//! Knowledge bases on other machines. Only an administrator's settings ever name a host.
//!
//! `protocols` make requests and read replies. `line` sends them through the services' caller, within `limits`.
//! `client` joins the two and fills the `cache`, and `source` is what the linker sees.

mod cache;
mod client;
mod limits;
mod line;
mod protocols;
mod records;
mod registry;
mod settings;
mod source;
mod trial;

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use goldlens_linker::Source;

use self::cache::ReplyCache;
use self::limits::Gate;
use self::line::Line;
use self::registry::StoredBase;
pub use self::registry::{RemoteBase, RemoteBaseUse};
pub use self::settings::{RemoteBaseKind, RemoteBaseSettings};
use self::source::RemoteSource;
pub use self::trial::{RemoteTrial, RemoteTrialEntity, RemoteTrialQuery, SAMPLE_ENTITY_NAME};
use crate::access::Seat;
use crate::threads::locked;
use crate::{Actor, LayerName, Result, Workbench};

/// How long a remote base may be waited for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Patience {
    /// Only what is cached. Anything else is `Unavailable::NotAsked`.
    None,
    /// Someone is watching: a few seconds in all, and no second try.
    Brief,
    /// A job: it waits its turn, and tries again.
    Long,
}

/// What a process keeps between calls.
#[derive(Default)]
pub(crate) struct Remotes {
    lines: Mutex<HashMap<i64, Arc<Line>>>,
    wikimedia: Arc<Gate>,
    cache: ReplyCache,
}

impl Remotes {
    fn line(&self, base: StoredBase) -> Arc<Line> {
        let mut lines = locked(&self.lines);
        if let Some(line) = lines.get(&base.id).filter(|line| line.revision >= base.revision) {
            return line.clone();
        }
        let gate = if base.settings.is_at_wikimedia() { self.wikimedia.clone() } else { Arc::default() };
        let line = Arc::new(Line::new(base, gate));
        lines.insert(line.base, line.clone());
        line
    }
}

impl Workbench {
    /// The remote bases that the project uses. They block, so they are called on a blocking thread.
    pub(crate) async fn remote_sources(
        &self,
        project: i64,
        patience: Patience,
    ) -> Result<Vec<Arc<dyn Source>>> {
        let bases = StoredBase::used_by(&mut self.db.read().await?, project).await?;
        let source = |base| RemoteSource::new(self.clone(), self.remotes.line(base), project, patience);
        Ok(bases.into_iter().map(|base| Arc::new(source(base)) as Arc<dyn Source>).collect())
    }

    /// The same, for a member of one of the project's layers.
    pub async fn remote_sources_for(
        &self,
        actor: &Actor,
        layer: &LayerName,
        patience: Patience,
    ) -> Result<Vec<Arc<dyn Source>>> {
        let seat = Seat::find(&mut self.db.read().await?, actor, layer).await?;
        self.remote_sources(seat.project, patience).await
    }
}
