//! What a fix would do, before it does it.

use std::sync::Arc;

use goldlens_model::{IndexedText, Link, Quotation, Span};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::edit::{Edit, Subject, span_of};
use super::{Chosen, FixChange, HITS_PER_FIX, HitId, by_unit, chosen};
use crate::access::Seat;
use crate::search::SearchQuery;
use crate::search::gold::quote;
use crate::{Actor, Error, LayerName, Result, Workbench};

/// Of the changes, and of what is left out.
const MOST_LINES: usize = 200;
const UNITS_AT_ONCE: usize = 256;

/// Give either `hits` or `matching`.
#[derive(Clone, Debug, Deserialize, ToSchema)]
pub struct FixPreviewRequest {
    pub change: FixChange,
    /// Ids from a search.
    #[serde(default)]
    pub hits: Vec<String>,
    /// All the hits of this search, on every page.
    pub matching: Option<SearchQuery>,
}

#[derive(Clone, Debug, Default, Serialize, ToSchema)]
pub struct FixPreview {
    /// The hits that would change. Send them to make the fix.
    pub hits: Vec<String>,
    pub units: u64,
    /// The first 200.
    pub changes: Vec<FixPreviewLine>,
    pub left_out_count: u64,
    /// The first 200.
    pub left_out: Vec<FixPreviewLine>,
    /// Units that `matching` could not look at yet.
    pub not_yet_searchable: u64,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct FixPreviewLine {
    pub unit: i64,
    pub document: String,
    pub quotation: Quotation,
    /// Null where the words are not a mention.
    pub before: Option<FixSide>,
    pub after: Option<FixSide>,
    /// Why it is left out.
    pub reason: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, ToSchema)]
pub struct FixSide {
    pub label: String,
    pub link: Option<Link>,
}

#[derive(Default)]
pub(super) struct Trial {
    preview: FixPreview,
    /// Each unit, its hits that can be changed, and why any other cannot.
    pub plan: Vec<(i64, Vec<HitId>, Option<String>)>,
}

impl Workbench {
    pub async fn preview_fix(
        &self,
        actor: &Actor,
        layer: &LayerName,
        request: &FixPreviewRequest,
    ) -> Result<FixPreview> {
        let (seat, schema) = self.searcher(actor, layer).await?;
        let edit = Edit::new(&schema, &request.change)?;
        let (hits, not_yet_searchable) = match &request.matching {
            None => (chosen(&request.hits)?, 0),
            Some(_) if !request.hits.is_empty() => {
                return Err(Error::invalid("Give hits or a search, not both."));
            }
            Some(query) => {
                let (counts, hits) = self.find_hits(&seat, &schema, query, 0, HITS_PER_FIX).await?;
                if counts.total > HITS_PER_FIX as u64 {
                    return Err(Error::TooLarge(format!(
                        "One fix takes at most {HITS_PER_FIX} hits, and this search has {}. Narrow it.",
                        counts.total
                    )));
                }
                (by_unit(hits.into_iter().map(|(hit, ..)| hit).collect()), counts.not_yet_searchable)
            }
        };
        Ok(FixPreview { not_yet_searchable, ..self.try_out(&seat, &edit, hits).await?.preview })
    }

    pub(super) async fn try_out(&self, seat: &Seat, edit: &Edit, hits: Chosen) -> Result<Trial> {
        // A correction that was abandoned must not stand in the way.
        let mut tx = self.db.write().await?;
        self.expire_leases(&mut tx, seat.layer).await?;
        tx.commit().await?;
        self.note_gold_seen(seat).await?;
        let units = Vec::from_iter(hits.keys().copied());
        let (asked, mut trial) = (Arc::new((edit.clone(), hits)), Trial::default());
        for units in units.chunks(UNITS_AT_ONCE) {
            let subjects = Subject::read(&mut self.db.read().await?, seat.layer, units.into()).await?;
            if let Some(missing) =
                units.iter().find(|id| subjects.iter().all(|subject| subject.unit.id != **id))
            {
                return Err(Error::not_found(format!("The layer has no unit {missing}.")));
            }
            let asked = asked.clone();
            let trying = move || {
                let (edit, hits) = &*asked;
                subjects.iter().for_each(|subject| trial.add(edit, subject, &hits[&subject.unit.id]));
                trial
            };
            trial = tokio::task::spawn_blocking(trying).await.map_err(Error::storage)?;
        }
        Ok(trial)
    }
}

impl Trial {
    fn add(&mut self, edit: &Edit, subject: &Subject, hits: &[HitId]) {
        let (preview, refusals) = (&mut self.preview, edit.apply(subject, hits).refusals);
        let fitting = hits.iter().zip(&refusals).filter(|(_, refusal)| refusal.is_none());
        let fitting: Vec<HitId> = fitting.map(|(hit, _)| *hit).collect();
        preview.units += u64::from(!fitting.is_empty());
        self.plan.push((subject.unit.id, fitting, refusals.iter().find_map(Option::clone)));
        let (text, _) = subject.text.split();
        let text = IndexedText::new(&text);
        let side = |span: &Span| FixSide { label: edit.name_of(span), link: span.link.clone() };
        for (hit, reason) in hits.iter().zip(refusals) {
            let lines = if reason.is_some() {
                preview.left_out_count += 1;
                &mut preview.left_out
            } else {
                preview.hits.push(hit.to_string());
                &mut preview.changes
            };
            if lines.len() < MOST_LINES {
                let before =
                    span_of(&subject.gold, hit).filter(|_| subject.unit.decision == Some(hit.decision));
                let after = if reason.is_some() { before.cloned() } else { edit.outcome(hit, before) };
                lines.push(FixPreviewLine {
                    unit: subject.unit.id,
                    document: subject.unit.document_name.clone(),
                    quotation: quote(&text, hit.range),
                    before: before.map(side),
                    after: after.as_ref().map(side),
                    reason,
                });
            }
        }
    }
}
