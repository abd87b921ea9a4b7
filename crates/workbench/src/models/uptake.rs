//! What annotators did with the suggestions that they were shown. Only units that are gold count, so that the figures
//! say nothing of anyone's open answer.

use goldlens_model::{Annotation, Schema, UnitKind};
use serde::Serialize;
use utoipa::ToSchema;

use super::MODEL_BATCHES;
use super::items::items;
use crate::access::Seat;
use crate::db::query;
use crate::threads::off_thread;
use crate::{Actor, Error, LayerName, Result, Workbench};

/// Each a range of sources, and how many of its latest are reported: the models, then the imports.
const SOURCES: [(i64, i64, usize); 2] = [(MODEL_BATCHES, i64::MAX, 6), (0, MODEL_BATCHES, 3)];

/// The counts are of the layer's items.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, ToSchema)]
pub struct SuggestionUptake {
    /// "Model 3", or the name of an import.
    pub source: String,
    /// Null for suggestions from a file, a run or the linker.
    pub model: Option<i64>,
    /// The submissions that are counted: the latest 200 sentences, 50 paragraphs or 20 documents.
    pub tasks: u64,
    pub kept: u64,
    pub changed: u64,
    pub dropped: u64,
    /// By annotators, where nothing was suggested.
    pub added: u64,
}

impl Workbench {
    /// For a judge or a manager. The latest models first, and then the latest imports.
    pub async fn suggestion_uptake(&self, actor: &Actor, layer: &LayerName) -> Result<Vec<SuggestionUptake>> {
        let mut reader = self.db.read().await?;
        let seat = Seat::find(&mut reader, actor, layer).await?.overseeing()?;
        let schema = self.schema_of(&mut reader, &seat).await?;
        let most_tasks: usize = match seat.unit {
            UnitKind::Sentence => 200,
            UnitKind::Paragraph => 50,
            UnitKind::Document => 20,
        };
        let mut sources = Vec::new();
        for (after, mut before, most) in SOURCES {
            for _ in 0..most {
                let previous = query!(
                    "SELECT t.suggestions, (SELECT name FROM batch WHERE id = t.suggestions) FROM task t
                     WHERE t.layer = $1 AND t.suggestions > $2 AND t.suggestions < $3
                     ORDER BY t.suggestions DESC LIMIT 1",
                    seat.layer,
                    after,
                    before
                );
                let Some((batch, name)) = previous.optional::<(i64, Option<String>)>(&mut reader).await?
                else {
                    break;
                };
                let bodies = query!(
                    "SELECT v.body, s.body FROM task t JOIN unit u ON u.id = t.unit
                        JOIN version v ON v.task = t.id AND v.revision = t.revision
                        JOIN suggestion s ON s.unit = t.unit AND s.batch = t.suggestions + 0
                     WHERE t.layer = $1 AND t.suggestions = $2 AND t.test = 0
                        AND u.decision + 0 IS NOT NULL AND v.uncounted_because IS NULL ORDER BY t.id DESC LIMIT $3",
                    seat.layer, batch, most_tasks
                );
                let model = (batch > MODEL_BATCHES).then_some(batch - MODEL_BATCHES);
                let source = model.map(|id| format!("Model {id}")).or(name).unwrap_or_default();
                let bodies: Vec<(String, String)> = bodies.all(&mut reader).await?;
                sources.push((SuggestionUptake { source, model, ..SuggestionUptake::default() }, bodies));
                before = batch;
            }
        }
        drop(reader);
        sources.retain(|(_, bodies)| !bodies.is_empty());
        let counting =
            move || sources.into_iter().map(|(uptake, bodies)| uptake.of(&schema, &bodies)).collect();
        off_thread(counting).await?
    }
}

impl SuggestionUptake {
    /// Each of `bodies` is a submission, and what was suggested for it.
    fn of(mut self, schema: &Schema, bodies: &[(String, String)]) -> Result<SuggestionUptake> {
        let parsed = |body: &str| {
            let mut annotation: Annotation = serde_json::from_str(body).map_err(Error::storage)?;
            schema.decode_labels(&mut annotation);
            Ok::<_, Error>(annotation)
        };
        for (submitted, suggested) in bodies {
            self.tasks += 1;
            for item in items(schema, [&parsed(submitted)?, &parsed(suggested)?]) {
                *match item.labels {
                    [None, _] => &mut self.dropped,
                    [_, None] => &mut self.added,
                    _ if item.is_untouched => &mut self.kept,
                    _ => &mut self.changed,
                } += 1;
            }
        }
        Ok(self)
    }
}
