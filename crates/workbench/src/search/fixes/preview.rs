//! What a fix would do, before it does it.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use goldlens_model::{IndexedText, LayerKind, Link, Quotation, Span};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::edit::{Edit, Subject, choice_of, span_of};
use super::{Chosen, FixAction, FixChange, HITS_PER_FIX, HitId, by_unit, chosen};
use crate::access::Seat;
use crate::search::choices::Choice;
use crate::search::concordance::choice_name;
use crate::search::gold::quote;
use crate::search::index::{Phrase, unquoted};
use crate::search::{HitStanding, SearchQuery};
use crate::threads::off_thread;
use crate::{Actor, Error, LayerName, Result, Workbench};

/// Of the changes, and of what is left out.
const MOST_LINES: usize = 200;
const LINES_PER_REASON: usize = 20;
const UNITS_AT_ONCE: usize = 256;

/// Give either `hits` or `matching`.
#[derive(Clone, Debug, Deserialize, ToSchema)]
pub struct FixPreviewRequest {
    pub change: FixChange,
    /// Ids from a search.
    #[serde(default)]
    pub hits: Vec<String>,
    /// All the hits of this search, on every page. Unless it names a `standing`, marking leaves out hits within
    /// longer mentions and, if the words have a capital, those in lower case. A new analysis goes only to the
    /// very word that was looked for, unless `label` is a whole analysis.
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
    /// Up to 20 for each reason and 200 in all, the rarest reasons first.
    pub left_out: Vec<FixPreviewLine>,
    /// Units that `matching` could not look at yet.
    pub not_yet_searchable: u64,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct FixPreviewLine {
    pub unit: i64,
    pub document: String,
    pub quotation: Quotation,
    pub before: FixSide,
    /// Null where the hit is left out, or its unit reopened.
    pub after: Option<FixSide>,
    /// Why it is left out.
    pub reason: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, ToSchema)]
pub struct FixSide {
    pub standing: HitStanding,
    /// Of the mention, or of the longer one.
    pub label: Option<String>,
    pub link: Option<Link>,
}

#[derive(Default)]
pub(super) struct Trial {
    preview: FixPreview,
    /// Hits that were not chosen one by one, and are seldom meant.
    spared: BTreeMap<HitId, &'static str>,
    /// In lower case. Hits on other words than this are spared too.
    only_form: Option<String>,
    reasons: HashMap<Option<String>, usize>,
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
        let mut trial = Trial::default();
        let hits = match &request.matching {
            None => chosen(&request.hits)?,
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
                trial.preview.not_yet_searchable = counts.not_yet_searchable;
                if edit.action == FixAction::Relabel && schema.kind == LayerKind::Morphology {
                    trial.only_form = form_to_analyse(query)?;
                }
                if edit.action == FixAction::Mark && query.standing.is_none() {
                    let has_capital = Phrase::parse(&query.words).has_capital;
                    let spared = hits.iter().filter_map(|(hit, standing, _)| match standing {
                        HitStanding::WithinLonger => {
                            Some((*hit, "To mark it inside the longer mention, tick it in the search."))
                        }
                        HitStanding::Lowercase if has_capital => {
                            Some((*hit, "It is in lower case. To mark it, tick it in the search."))
                        }
                        _ => None,
                    });
                    trial.spared = spared.collect();
                }
                by_unit(hits.into_iter().map(|(hit, ..)| hit).collect())
            }
        };
        let Trial { mut preview, reasons, .. } = self.try_out(&seat, &edit, hits, trial).await?;
        preview.left_out.sort_by_cached_key(|line| (reasons[&line.reason], line.reason.clone()));
        Ok(preview)
    }

    pub(super) async fn try_out(
        &self,
        seat: &Seat,
        edit: &Edit,
        hits: Chosen,
        mut trial: Trial,
    ) -> Result<Trial> {
        // A correction that was abandoned must not stand in the way.
        let mut tx = self.db.write().await?;
        self.expire_leases(&mut tx, seat.layer).await?;
        tx.commit().await?;
        self.note_gold_seen(seat).await?;
        let units = Vec::from_iter(hits.keys().copied());
        let asked = Arc::new((edit.clone(), hits));
        for units in units.chunks(UNITS_AT_ONCE) {
            let subjects =
                Subject::read(&mut self.db.read().await?, seat.layer, &edit.schema, units.into()).await?;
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
            trial = off_thread(trying).await?;
        }
        Ok(trial)
    }
}

/// An analysis belongs to one form of a word, and a search finds others too: 서울에 beside 서울.
fn form_to_analyse(query: &SearchQuery) -> Result<Option<String>> {
    let is_one_analysis = query.label.contains('/') && !query.label.trim().ends_with('*');
    match query.words.trim() {
        _ if is_one_analysis => Ok(None),
        "" => Err(Error::invalid(
            "An analysis belongs to one word. Search for that word, choose one treatment, or tick the hits.",
        )),
        words => Ok(Some(unquoted(words).unwrap_or(words).to_lowercase())),
    }
}

impl Trial {
    fn add(&mut self, edit: &Edit, subject: &Subject, hits: &[HitId]) {
        if let Some(form) = &self.only_form {
            let text = subject.text.indexed();
            let others =
                hits.iter().filter(|hit| text.slice(hit.range).is_none_or(|own| own.to_lowercase() != *form));
            self.spared.extend(
                others.map(|hit| (*hit, "It is another word. To change it too, tick it in the search.")),
            );
        }
        let tried: Vec<HitId> = hits.iter().filter(|hit| !self.spared.contains_key(hit)).copied().collect();
        let mut refusals = edit.apply(subject, &tried).refusals.into_iter();
        let (text, _) = subject.text.split();
        let (text, choices) = (IndexedText::new(&text), subject.choices(edit.schema.kind));
        let (preview, mut fitting, mut first_reason) = (&mut self.preview, Vec::new(), None);
        for hit in hits {
            let reason =
                self.spared.get(hit).map(|why| why.to_string()).or_else(|| refusals.next().flatten());
            let alike = self.reasons.entry(reason.clone()).or_default();
            *alike += 1;
            let lines = if reason.is_some() {
                preview.left_out_count += 1;
                first_reason = first_reason.or(reason.clone());
                Some(&mut preview.left_out).filter(|_| *alike <= LINES_PER_REASON)
            } else {
                preview.hits.push(hit.to_string());
                fitting.push(*hit);
                Some(&mut preview.changes)
            };
            if let Some(lines) = lines.filter(|lines| lines.len() < MOST_LINES) {
                let changes = reason.is_none() && edit.action != FixAction::Reopen;
                lines.push(FixPreviewLine {
                    unit: subject.unit.id,
                    document: subject.unit.document_name.clone(),
                    quotation: quote(&text, hit.range),
                    before: before(edit, subject, &choices, hit),
                    after: changes.then(|| after(edit, subject, hit)),
                    reason,
                });
            }
        }
        preview.units += u64::from(!fitting.is_empty());
        self.plan.push((subject.unit.id, fitting, first_reason));
    }
}

fn before(edit: &Edit, Subject { unit, gold, .. }: &Subject, choices: &[Choice], hit: &HitId) -> FixSide {
    if edit.schema.kind != LayerKind::Entities {
        let own = choice_of(choices, hit).filter(|_| unit.decision == Some(hit.decision));
        let choice = own.or_else(|| choices.iter().find(|choice| choice.range.contains(hit.range)));
        let standing = match choice {
            Some(choice) if own.is_some() || choice.range == hit.range => HitStanding::Marked,
            Some(_) => HitStanding::WithinLonger,
            None if choices.iter().any(|choice| choice.range.overlaps(hit.range)) => {
                HitStanding::PartlyMarked
            }
            None => HitStanding::Unmarked,
        };
        return FixSide {
            standing,
            label: choice.map(|choice| choice_name(&edit.schema, choice)),
            link: None,
        };
    }
    match span_of(gold, hit).filter(|_| unit.decision == Some(hit.decision)) {
        Some(own) => side(edit, HitStanding::Marked, Some(own)),
        None => among(edit, hit, gold.spans.iter()),
    }
}

fn after(edit: &Edit, Subject { gold, .. }: &Subject, hit: &HitId) -> FixSide {
    if let label @ Some(_) = edit.chosen() {
        return FixSide { standing: HitStanding::Marked, label, link: None };
    }
    let own = span_of(gold, hit);
    match edit.outcome(hit, own) {
        Some(span) => side(edit, HitStanding::Marked, Some(&span)),
        None => among(edit, hit, gold.spans.iter().filter(|span| Some(*span) != own)),
    }
}

/// How the hit's words stand to these spans.
fn among<'a>(edit: &Edit, hit: &HitId, spans: impl Iterator<Item = &'a Span> + Clone) -> FixSide {
    let mut near = spans.filter(|span| span.range().overlaps(hit.range));
    let around =
        near.clone().filter(|span| span.range().contains(hit.range)).min_by_key(|span| span.range().len());
    let standing = match around {
        Some(span) if span.range() == hit.range => HitStanding::Marked,
        Some(_) => HitStanding::WithinLonger,
        None if near.next().is_some() => HitStanding::PartlyMarked,
        None => HitStanding::Unmarked,
    };
    side(edit, standing, around)
}

fn side(edit: &Edit, standing: HitStanding, span: Option<&Span>) -> FixSide {
    FixSide {
        standing,
        label: span.map(|span| edit.name_of(span)),
        link: span.and_then(|span| span.link.clone()),
    }
}
