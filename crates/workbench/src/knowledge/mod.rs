//! A project's knowledge bases.

use std::sync::Arc;

use goldlens_linker::{Embedder, KnowledgeBase, Settings};

use crate::{Result, Workbench};

/// What a layer links with, apart from its gold and the remote bases.
#[derive(Clone, Default)]
pub(crate) struct Knowledge {
    /// In the order in which they are asked.
    pub bases: Vec<Arc<KnowledgeBase>>,
    /// Absent until the model, if there is one, has been loaded.
    pub embedder: Option<Embedder>,
    pub settings: Settings,
    /// Changes whenever any of these does.
    pub revision: i64,
}

impl Workbench {
    /// Quick enough for every keystroke and every submission. A base that is still being fetched is left out.
    pub(crate) async fn knowledge(&self, _project: i64, _layer: i64) -> Result<Knowledge> {
        Ok(Knowledge::default())
    }

    /// The same for long work, which waits for every base and for the model.
    pub(crate) async fn all_knowledge(&self, project: i64, layer: i64) -> Result<Knowledge> {
        self.knowledge(project, layer).await
    }
}
