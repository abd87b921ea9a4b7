//! The linker at work in a project: as a run to be scored, as suggestions, and as a NIF web service.
//!
//! `order` is what is asked for, `inputs` reads the documents with their mentions, and `answering` links one of them,
//! without I/O. The job is `jobs::linking`.

mod answering;
mod inputs;
mod nif;
mod order;

use goldlens_linker::Part;
use serde::Serialize;
use utoipa::ToSchema;

pub(crate) use self::answering::{Answerer, LinkerInput};
pub(crate) use self::inputs::documents_to_link;
pub(crate) use self::order::SUGGESTING_RUN;
pub use self::order::{LinkerMentions, LinkerOrder};
use crate::access::Seat;
use crate::db::{Columns, FromRow, Json, Source, query};
use crate::runs::runs_of;
use crate::{Actor, LayerName, Result, Run, Workbench};

/// A run, and how the linker made it.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct LinkerRun {
    pub run: Run,
    /// With every default filled in.
    pub order: LinkerOrder,
    /// The names of the knowledge bases, in the order in which they were asked. Empty until its job has begun.
    pub sources: Vec<String>,
}

/// What a run starts from, unless its order says otherwise.
#[derive(Clone, Debug)]
pub struct LinkerDefaults {
    /// Each with its name and description, and whether it is on.
    pub parts: Vec<(&'static str, &'static str, bool)>,
    pub nil_threshold: f64,
    pub has_suggestions: bool,
}

pub(crate) struct StoredLinkerRun {
    pub run: i64,
    pub order: LinkerOrder,
    /// The run whose mentions it links.
    pub mentions_run: Option<i64>,
    pub sources: Option<Vec<String>>,
    pub job: i64,
    pub account: i64,
    pub is_under_way: bool,
}

macro_rules! select_linker_run {
    ($condition:literal) => {
        concat!(
            "SELECT k.run, k.request, k.mentions_run, k.sources, k.job, j.account, j.state IN ('queued', 'running')
             FROM linker_run k JOIN job j ON j.id = k.job JOIN run r ON r.id = k.run
             WHERE r.state IN ('under_way', 'ready') AND ",
            $condition
        )
    };
}

impl FromRow for StoredLinkerRun {
    fn from_row(columns: &mut Columns) -> Result<StoredLinkerRun> {
        Ok(StoredLinkerRun {
            run: columns.take()?,
            order: columns.take::<Json<_>>()?.0,
            mentions_run: columns.take()?,
            sources: columns.take::<Option<Json<_>>>()?.map(|sources| sources.0),
            job: columns.take()?,
            account: columns.take()?,
            is_under_way: columns.take()?,
        })
    }
}

impl StoredLinkerRun {
    pub async fn of_run(source: &mut impl Source, run: i64) -> Result<Option<StoredLinkerRun>> {
        query!(select_linker_run!("k.run = $1"), run).optional(source).await
    }

    pub async fn of_job(source: &mut impl Source, job: i64) -> Result<Option<StoredLinkerRun>> {
        query!(select_linker_run!("k.job = $1"), job).optional(source).await
    }
}

impl Workbench {
    /// For a judge or a manager. By name.
    pub async fn linker_runs(&self, actor: &Actor, layer: &LayerName) -> Result<Vec<LinkerRun>> {
        let mut reader = self.db.read().await?;
        let seat = Seat::find(&mut reader, actor, layer).await?.overseeing()?;
        let stored: Vec<StoredLinkerRun> =
            query!(select_linker_run!("k.layer = $1"), seat.layer).all(&mut reader).await?;
        let made = |run: Run| {
            let made = stored.iter().find(|made| made.run == run.id)?;
            Some(LinkerRun {
                run,
                order: made.order.clone(),
                sources: made.sources.clone().unwrap_or_default(),
            })
        };
        Ok(runs_of(&mut reader, seat.layer).await?.into_iter().filter_map(made).collect())
    }

    /// For a judge or a manager.
    pub async fn linker_defaults(&self, actor: &Actor, layer: &LayerName) -> Result<LinkerDefaults> {
        let mut reader = self.db.read().await?;
        let seat = Seat::find(&mut reader, actor, layer).await?.overseeing()?;
        order::check_has_links(&*self.schema_of(&mut reader, &seat).await?)?;
        drop(reader);
        let settings = self.knowledge(seat.project, seat.layer).await?.settings;
        let part = |part: &Part| (part.name(), part.description(), !settings.off.contains(part));
        Ok(LinkerDefaults {
            parts: Part::ALL.iter().map(part).collect(),
            nil_threshold: settings.nil_threshold,
            has_suggestions: seat.has_suggestions,
        })
    }
}
