//! The documents that the linker is run on, each with the mentions that it is given.

use std::collections::{BTreeMap, VecDeque};

use goldlens_model::{Annotation, DocumentLayer, IndexedText, Range, Schema, Span};

use super::{LinkerInput, LinkerMentions, LinkerOrder, SUGGESTING_RUN, StoredLinkerRun};
use crate::access::Seat;
use crate::db::{Json, Source, query};
use crate::export::{JoinedUnits, coverage};
use crate::routing::Queue;
use crate::runs::{read_run_documents, run_by_id};
use crate::services::chosen_documents;
use crate::{Error, Result, Workbench};

/// Of a unit `u`. A hidden test must look like any unit that is yet to be done.
macro_rules! unfinished {
    () => {
        "(u.decision IS NULL OR u.test = 1)"
    };
}

/// The suggestions `s` of a unit `u`, apart from the linker's own, whose batches are named `$3`. Building on those
/// would keep its earlier guesses for ever.
macro_rules! from_suggestions {
    () => {
        "FROM suggestion s JOIN batch b ON b.id = s.batch WHERE s.unit = u.id AND b.state = 'released' AND b.name <> $3"
    };
}

struct UnitInput {
    range: Range,
    is_unfinished: bool,
    suggested: Option<Annotation>,
    /// Also the linker's own, but not a model's.
    has_any_suggestions: bool,
}

fn own_batches() -> String {
    format!("run {SUGGESTING_RUN}")
}

/// Their rows, in order.
pub(crate) async fn documents_to_link(
    source: &mut impl Source,
    seat: &Seat,
    order: &LinkerOrder,
    mentions_run: Option<i64>,
) -> Result<Vec<i64>> {
    let needs_gold = order.gold_lens().is_some() || !(order.suggest || order.all || order.set.is_some());
    let mut chosen = chosen_documents(source, seat, order.set.as_deref(), needs_gold).await?;
    let having = match mentions_run {
        Some(run) => query!("SELECT document FROM run_document WHERE run = $1", run),
        None if order.suggest => query!(
            concat!(
                "SELECT DISTINCT u.document FROM batch p JOIN document d ON d.batch = p.id JOIN unit u ON u.document = d.id
                 WHERE p.project = $1 AND u.layer = $2 AND u.queue <> $3 AND ",
                unfinished!()
            ),
            seat.project, seat.layer, Queue::Withdrawn
        ),
        None if order.mentions == LinkerMentions::Suggestions => query!(
            concat!(
                "SELECT DISTINCT u.document FROM batch p JOIN document d ON d.batch = p.id JOIN unit u ON u.document = d.id
                 WHERE p.project = $1 AND u.layer = $2 AND u.queue <> $4 AND EXISTS (SELECT 1 ",
                from_suggestions!(),
                ")"
            ),
            seat.project, seat.layer, own_batches(), Queue::Withdrawn
        ),
        None => return Ok(chosen),
    };
    let mut having: Vec<i64> = having.all(source).await?;
    having.sort_unstable();
    chosen.retain(|id| having.binary_search(id).is_ok());
    Ok(chosen)
}

impl Workbench {
    /// Takes some from the front of `wanted`.
    pub(crate) async fn next_linker_inputs(
        &self,
        seat: &Seat,
        made: &StoredLinkerRun,
        wanted: &mut VecDeque<i64>,
    ) -> Result<VecDeque<LinkerInput>> {
        let order = &made.order;
        let texts = self.next_texts(seat, order.gold_lens(), order.language.as_deref(), wanted).await?;
        let (ids, mut reader): (Vec<i64>, _) =
            (texts.iter().map(|(id, _)| *id).collect(), self.db.snapshot().await?);
        let (mut answers, mut units) = (BTreeMap::new(), BTreeMap::new());
        if let Some(run) = made.mentions_run {
            let gone = || Error::conflict("The run that gave the mentions has been deleted or replaced.");
            run_by_id(&mut reader, run).await?.ok_or_else(gone)?;
            answers = read_run_documents(&mut reader, run, &ids).await?;
        } else if order.suggest || order.mentions == LinkerMentions::Suggestions {
            let schema = self.schema_of(&mut reader, seat).await?;
            units = units_of(&mut reader, seat, &schema, ids).await?;
        }

        let mut inputs = VecDeque::new();
        for (row, mut document) in texts {
            // The linker is never to see the gold's links.
            let gold = std::mem::take(&mut document.layers).into_values().next();
            let mut input = LinkerInput::bare(row, document);
            let units = units.remove(&row).unwrap_or_default();
            match &order.mentions {
                _ if order.suggest => for_annotators(&mut input, units),
                LinkerMentions::Find => input.unmarked = vec![Range::of(&input.document.text)],
                LinkerMentions::Gold(_) => input.given = Ok(unlinked(gold.unwrap_or_default())),
                LinkerMentions::Suggestions => {
                    let (ranges, annotation) = suggested(units);
                    let covered = coverage(&IndexedText::new(&input.document.text), ranges);
                    input.given = Ok(unlinked(DocumentLayer { annotation, covered }));
                }
                LinkerMentions::Run(run) => {
                    let Some(answer) = answers.remove(&row) else { continue };
                    input.given = answer.map(unlinked).map_err(|why| format!("It failed in {run}: {why}"));
                }
            }
            inputs.push_back(input);
        }
        Ok(inputs)
    }
}

/// By document, in reading order.
async fn units_of(
    source: &mut impl Source,
    seat: &Seat,
    schema: &Schema,
    documents: Vec<i64>,
) -> Result<BTreeMap<i64, Vec<UnitInput>>> {
    let rows = query!(
        concat!(
            "SELECT u.document, u.start_at, u.end_at, ",
            unfinished!(),
            ", (SELECT s.body ",
            from_suggestions!(),
            " ORDER BY s.batch DESC LIMIT 1), EXISTS (SELECT 1 FROM suggestion s JOIN batch b ON b.id = s.batch WHERE s.unit = u.id)
             FROM unit u WHERE u.document = ANY($1) AND u.layer = $2 AND u.queue <> $4 ORDER BY u.document, u.start_at"
        ),
        documents, seat.layer, own_batches(), Queue::Withdrawn
    );
    let mut units: BTreeMap<i64, Vec<UnitInput>> = BTreeMap::new();
    for (document, range, is_unfinished, suggested, has_any_suggestions) in
        rows.all::<(i64, Range, bool, Option<Json<Annotation>>, bool)>(source).await?
    {
        let mut suggested = suggested.map(|stored| stored.0);
        suggested.iter_mut().for_each(|annotation| schema.decode_labels(annotation));
        units.entry(document).or_default().push(UnitInput {
            range,
            is_unfinished,
            suggested,
            has_any_suggestions,
        });
    }
    Ok(units)
}

fn suggested(units: Vec<UnitInput>) -> (Vec<Range>, Annotation) {
    let mut joined = JoinedUnits::default();
    for UnitInput { range, suggested, .. } in units {
        suggested.into_iter().for_each(|annotation| joined.add(range, annotation));
    }
    joined.finish()
}

/// An unfinished unit keeps the mentions that are suggested for it, and is searched for some where none are.
fn for_annotators(input: &mut LinkerInput, mut units: Vec<UnitInput>) {
    units.retain(|unit| unit.is_unfinished);
    let ranges = |keep: fn(&UnitInput) -> bool| -> Vec<Range> {
        units.iter().filter(|unit| keep(unit)).map(|unit| unit.range).collect()
    };
    input.unmarked = ranges(|unit| unit.suggested.is_none());
    let covered = Some(ranges(|unit| unit.has_any_suggestions));
    input.given = Ok(DocumentLayer { annotation: suggested(units).1, covered });
}

/// Only the places and the labels.
pub(super) fn unlinked(DocumentLayer { annotation, covered }: DocumentLayer) -> DocumentLayer {
    let bare = |span: Span| Span { fragments: span.fragments.clone(), ..Span::new(span.range(), span.label) };
    DocumentLayer {
        annotation: Annotation::of_spans(annotation.spans.into_iter().map(bare).collect()),
        covered,
    }
}
