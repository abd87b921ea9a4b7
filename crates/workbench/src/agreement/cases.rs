//! The units behind one cell of the confusion matrix, each with the words in question as people marked them.

use goldlens_metrics::agreement::{Cell, CellKind, ChoiceCell, Marking};
use goldlens_metrics::measures::Facet;
use goldlens_model::{Offset, Range, Schema, Span};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::evidence::Evidence;
use super::{Audience, choice_cases};
use crate::db::{Source, json, query};
use crate::routing::Phase;
use crate::unit::{Unit, select_unit};
use crate::{Actor, Error, LayerName, Result, UnitStatus, Workbench};

pub const AGREEMENT_CASES_PER_PAGE: usize = 25;

#[derive(Clone, Debug, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct AgreementCell {
    /// The name of one of the report's `choices`, such as `relations`. Without it, the cell is of span labels.
    pub choice: Option<String>,
    #[param(inline)]
    pub kind: CellKind,
    pub label: String,
    /// The other label, for the kind `label`.
    pub other: Option<String>,
    /// Only the units of the batch with this id.
    pub batch: Option<i64>,
    /// The `next` of the page before.
    pub before: Option<i64>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct AgreementCases {
    /// The last in the corpus first.
    pub units: Vec<AgreementCase>,
    /// Null on the last page.
    pub next: Option<i64>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct AgreementCase {
    pub id: i64,
    pub document: String,
    pub status: UnitStatus,
    /// The unit around the first mention that falls into the cell.
    pub text: String,
    /// Where `text` starts in the document.
    pub start: Offset,
    /// The different ways in which the words in question were marked, without names. Offsets count in `text`.
    /// In a cell of a `choice`, each label says what was chosen.
    pub versions: Vec<Vec<Span>>,
}

impl Workbench {
    /// For judges and managers, who are recorded as having seen the answers of the units that are listed.
    pub async fn agreement_cases(
        &self,
        actor: &Actor,
        layer: &LayerName,
        wanted: &AgreementCell,
    ) -> Result<AgreementCases> {
        let audience = Audience::find(&mut self.db.read().await?, actor, layer, wanted.batch).await?;
        self.catch_up_agreement(&audience.seat).await?;
        let mut reader = self.db.read().await?;
        let schema = self.schema_of(&mut reader, &audience.seat).await?;
        let cell = wanted.cell(&schema)?;
        let ids = query!(
            "SELECT unit FROM agreement_cell WHERE layer = $1 AND cell = $2 AND unit < $3
                AND ($4 = 0 OR batch = $4) AND gold >= $5 ORDER BY unit DESC LIMIT $6",
            audience.seat.layer,
            cell.number(),
            wanted.before.unwrap_or(i64::MAX),
            audience.batch,
            audience.gold_only,
            AGREEMENT_CASES_PER_PAGE + 1
        );
        let mut ids: Vec<i64> = ids.all(&mut reader).await?;
        drop(reader);
        let has_more = ids.len() > AGREEMENT_CASES_PER_PAGE;
        ids.truncate(AGREEMENT_CASES_PER_PAGE);
        let next = ids.last().copied().filter(|_| has_more);

        // The cells may lag, so each unit is judged as it is now, in one moment with the record of seeing it.
        let mut tx = self.db.write().await?;
        let units = query!(select_unit!("", "WHERE u.id = ANY($1) ORDER BY u.id DESC"), ids);
        let mut units: Vec<Unit> = units.all(&mut tx).await?;
        units.retain(|unit| !audience.gold_only || unit.state.phase == Phase::Gold);
        let mut evidence = Evidence::gather(&mut tx, units).await?;
        for Evidence { unit, .. } in evidence.iter_mut().filter(|evidence| !evidence.authors().is_empty()) {
            if !unit.state.seen.contains(&actor.id) {
                unit.state.show_to(actor.id);
                unit.save(&mut tx);
            }
        }
        tx.commit().await?;

        let (mut reader, mut units) = (self.db.read().await?, Vec::new());
        for evidence in &evidence {
            units.extend(case(&mut reader, evidence, &schema, &cell).await?);
        }
        Ok(AgreementCases { units, next })
    }
}

enum AnyCell {
    OfLabels(Cell),
    OfChoices(ChoiceCell),
}

impl AnyCell {
    fn number(&self) -> i64 {
        match self {
            AnyCell::OfLabels(cell) => cell.number(),
            AnyCell::OfChoices(cell) => cell.number(),
        }
    }
}

impl AgreementCell {
    fn cell(&self, schema: &Schema) -> Result<AnyCell> {
        let id = |name: &str| {
            let named = schema.labels.iter().filter(|label| label.name == name);
            let label = named.min_by_key(|label| label.merged_into).and_then(|label| schema.label(label.id));
            let missing = || Error::not_found(format!("The layer has no label \"{name}\"."));
            label.map(|label| label.id).ok_or_else(missing)
        };
        let other = match (self.kind, &self.other) {
            (CellKind::Label, Some(other)) => other,
            (CellKind::Label, None) => {
                return Err(Error::invalid("The kind `label` needs the `other` label."));
            }
            _ => &self.label,
        };
        let Some(choice) = &self.choice else {
            return Ok(AnyCell::OfLabels(Cell::new(self.kind, id(&self.label)?, id(other)?)));
        };
        let missing = || Error::not_found(format!("The layer has no choice \"{choice}\"."));
        let facet = Facet::named(schema, choice).ok_or_else(missing)?;
        Ok(AnyCell::OfChoices(ChoiceCell::new(schema, facet, self.kind, &self.label, other)))
    }
}

async fn case(
    source: &mut impl Source,
    evidence: &Evidence,
    schema: &Schema,
    cell: &AnyCell,
) -> Result<Option<AgreementCase>> {
    let marks = match cell {
        AnyCell::OfLabels(cell) => mentions(evidence, schema, *cell)?,
        AnyCell::OfChoices(cell) => choice_cases::marks(source, evidence, schema, cell).await?,
    };
    let (unit, Some((window, mut versions))) = (&evidence.unit, marks) else { return Ok(None) };
    versions.iter_mut().flatten().for_each(|span| span.shift(-window.start));
    // The order must not tell whose version is which.
    versions.sort_by_cached_key(|spans| (spans.is_empty(), json(spans)));
    versions.dedup();
    let excerpt = unit.excerpt(source, window).await?;
    Ok(Some(AgreementCase {
        id: unit.id,
        document: unit.document_name.clone(),
        status: unit.state.queue().into(),
        text: excerpt.indexed().slice(window).unwrap_or_default().into(),
        start: window.start,
        versions,
    }))
}

/// The stretch to show, and each version's mentions in question there.
fn mentions(evidence: &Evidence, schema: &Schema, cell: Cell) -> Result<Option<(Range, Vec<Vec<Span>>)>> {
    let authors = evidence.authors();
    let markings: Vec<Marking> =
        authors.iter().map(|author| author.body.marking(schema)).collect::<Result<_>>()?;
    let places = cell.places(&markings);
    let Some(&first) = places.first() else { return Ok(None) };
    let focus =
        places.iter().filter(|place| place.overlaps(first)).fold(first, |all, place| all.union(*place));
    let window = evidence.window_around(focus);

    let mut versions = Vec::new();
    let shown: Vec<&Range> = places.iter().filter(|place| window.contains(**place)).collect();
    for author in authors {
        let mut spans = author.body.annotation(schema)?.spans;
        spans
            .retain(|span| shown.iter().any(|place| **place == span.range() || place.overlaps(span.range())));
        spans.retain(|span| window.contains(span.range()));
        spans.iter_mut().for_each(|span| span.id = None);
        versions.push(spans);
    }
    Ok(Some((window, versions)))
}
