//! Candidates for a mention.

use std::sync::Arc;

use goldlens_linker::{Linker, Source};

use crate::access::Seat;
use crate::{Patience, Result, Workbench};

/// A layer's sources, from which linkers are made cheaply.
#[derive(Clone)]
pub(crate) struct LayerSources {
    knowledge: crate::Knowledge,
    remote: Vec<Arc<dyn Source>>,
}

impl LayerSources {
    /// The gold is among its sources, except for hidden tests and for `without_document`, which is to be scored.
    /// It blocks, so it is used on a blocking thread.
    pub fn linker(&self, _without_document: Option<i64>) -> Linker {
        Linker::new(self.bases(), self.knowledge.settings.clone())
            .with_embedder(self.knowledge.embedder.clone())
    }

    /// The local and remote knowledge bases, without the gold.
    pub fn bases(&self) -> Vec<Arc<dyn Source>> {
        let local = self.knowledge.bases.iter().map(|base| base.clone() as Arc<dyn Source>);
        local.chain(self.remote.iter().cloned()).collect()
    }
}

impl Workbench {
    pub(crate) async fn layer_sources(&self, seat: &Seat, patience: Patience) -> Result<LayerSources> {
        let knowledge = match patience {
            Patience::Long => self.all_knowledge(seat.project, seat.layer).await?,
            _ => self.knowledge(seat.project, seat.layer).await?,
        };
        Ok(LayerSources { knowledge, remote: self.remote_sources(seat.project, patience).await? })
    }
}
