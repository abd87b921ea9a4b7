//! The judge's queue of proposed decompositions, and rulings on them.

use goldlens_model::{Annotation, IndexedText, Link, Offset, Part, Range, Schema, Span, nests, validate};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{ProposalStatus, with_parts};
use crate::access::Seat;
use crate::db::{Json, Source, from_columns, json, query};
use crate::unit::Unit;
use crate::{Actor, DecisionKind, Error, LayerName, Result, Workbench};

pub const PROPOSALS_PER_PAGE: u32 = 25;
const PATIENCE: std::time::Duration = std::time::Duration::from_secs(1);

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct LensQueue {
    /// Proposals are still being made, as after a large import, so the counts will grow.
    pub is_catching_up: bool,
    pub pending: u64,
    pub accepted: u64,
    pub rejected: u64,
    /// Up to 25: pending ones by how often they occur, ruled ones latest first.
    pub proposals: Vec<Proposal>,
}

/// The decomposition of one distinct mention, wherever it occurs.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Proposal {
    pub id: String,
    pub language: Option<String>,
    pub surface: String,
    pub label: String,
    pub link: Option<Link>,
    pub occurrences: u64,
    pub status: ProposalStatus,
    /// What proposed it, in a few words.
    pub source: Option<String>,
    /// A rejected proposal keeps its parts, so that it can be accepted after all.
    pub parts: Vec<Part>,
    pub ruled_by: Option<String>,
    /// One in a list, up to 20 otherwise.
    pub examples: Vec<Example>,
}

/// One occurrence, with the words around it.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Example {
    pub unit: i64,
    pub document: String,
    /// From the start of the unit.
    pub start: Offset,
    pub before: String,
    pub after: String,
    /// It has a decomposition of its own.
    pub overridden: bool,
}

#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(tag = "ruling", rename_all = "snake_case", deny_unknown_fields)]
pub enum Ruling {
    /// These parts hold. They are always spelt out, since a proposal can change while it is being read.
    Accept { parts: Vec<Part> },
    /// The mention stays whole.
    Reject,
    /// Takes a ruling or an override back.
    Withdraw,
}

struct MentionRow {
    id: i64,
    language: String,
    surface: String,
    label: String,
    link: Option<String>,
    uses: u64,
    status: ProposalStatus,
    source: Option<String>,
    parts: Option<Json<Vec<Part>>>,
    ruled_by: Option<String>,
}
from_columns!(MentionRow { id, language, surface, label, link, uses, status, source, parts, ruled_by });

macro_rules! select_mentions {
    ($rest:expr) => {
        concat!(
            "SELECT m.id, m.language, m.surface, m.label, m.link, m.open_uses, m.status, m.source, m.parts,
                (SELECT name FROM account WHERE id = m.ruled_by) FROM mention m WHERE m.layer = $1 AND ",
            $rest
        )
    };
}

impl Workbench {
    /// `page` counts from 0.
    pub async fn lens_queue(
        &self,
        actor: &Actor,
        layer: &LayerName,
        status: ProposalStatus,
        page: u32,
    ) -> Result<LensQueue> {
        let (seat, is_catching_up) = self.fresh_lenses(actor, layer).await?;
        let mut reader = self.db.read().await?;
        let schema = self.schema_of(&mut reader, &seat).await?;
        let rows = query!(
            select_mentions!(
                "m.status = $2 AND m.status <> 'whole' AND m.open_uses > 0
                 ORDER BY m.ruled_at DESC, m.open_uses DESC, m.id LIMIT $3 OFFSET $4"
            ),
            seat.layer,
            status,
            PROPOSALS_PER_PAGE,
            page.saturating_mul(PROPOSALS_PER_PAGE)
        );
        let mut proposals = Vec::new();
        for row in rows.all(&mut reader).await? {
            proposals.push(describe(&mut reader, &schema, row, 1).await?);
        }
        Ok(LensQueue {
            is_catching_up,
            pending: count_proposals(&mut reader, seat.layer, ProposalStatus::Pending).await?,
            accepted: count_proposals(&mut reader, seat.layer, ProposalStatus::Accepted).await?,
            rejected: count_proposals(&mut reader, seat.layer, ProposalStatus::Rejected).await?,
            proposals,
        })
    }

    pub async fn proposal(&self, actor: &Actor, layer: &LayerName, id: &str) -> Result<Proposal> {
        let (seat, _) = self.fresh_lenses(actor, layer).await?;
        let mut reader = self.db.read().await?;
        let schema = self.schema_of(&mut reader, &seat).await?;
        let row = find_mention(&mut reader, &seat, id).await?;
        describe(&mut reader, &schema, row, 20).await
    }

    /// The distinct mentions of a gold unit, in reading order, whether or not anything was proposed for them.
    pub async fn unit_proposals(&self, actor: &Actor, layer: &LayerName, unit: i64) -> Result<Vec<Proposal>> {
        let (seat, _) = self.fresh_lenses(actor, layer).await?;
        // Going through the history records that the answers were seen.
        if self.unit_history(actor, layer, unit, false).await?.gold.is_none() {
            return Ok(Vec::new());
        }
        let mut reader = self.db.read().await?;
        let schema = self.schema_of(&mut reader, &seat).await?;
        let rows = query!(
            select_mentions!(
                "m.id IN (SELECT mention FROM occurrence WHERE unit = $2)
                 ORDER BY (SELECT MIN(position) FROM occurrence WHERE mention = m.id AND unit = $2)"
            ),
            seat.layer,
            unit
        );
        let mut proposals = Vec::new();
        for row in rows.all(&mut reader).await? {
            proposals.push(describe(&mut reader, &schema, row, 0).await?);
        }
        Ok(proposals)
    }

    /// Rules on a distinct mention, wherever it occurs now or later.
    pub async fn rule(&self, actor: &Actor, layer: &LayerName, id: &str, ruling: Ruling) -> Result<()> {
        let mut tx = self.db.write().await?;
        let seat = Seat::find(&mut tx, actor, layer).await?.overseeing()?;
        let schema = self.schema_of(&mut tx, &seat).await?;
        let row = find_mention(&mut tx, &seat, id).await?;
        let (status, parts) = match ruling {
            Ruling::Accept { parts } if !parts.is_empty() => (
                ProposalStatus::Accepted,
                Some(json(&checked_parts(&schema, &row.surface, &row.span(), parts)?)),
            ),
            Ruling::Accept { .. } | Ruling::Reject => (ProposalStatus::Rejected, None),
            Ruling::Withdraw => (ProposalStatus::Pending, None),
        };
        let (by, at) = (status != ProposalStatus::Pending).then_some((actor.id, self.clock.now())).unzip();
        let detail = json(&serde_json::json!({ "mention": id, "status": status, "parts": parts }));
        self.record(&mut tx, actor.id, seat.layer, None, "lens_ruling", &detail);
        tx.stage(query!(
            "UPDATE mention SET status = $2, parts = COALESCE($3, parts), ruled_by = $4, ruled_at = $5, stale = $6 WHERE id = $1",
            row.id, status, parts, by, at, by.is_none()
        ));
        tx.commit().await
    }

    /// Rules on one occurrence alone: the outermost gold mention at `start`, from the start of the unit.
    pub async fn rule_once(
        &self,
        actor: &Actor,
        layer: &LayerName,
        unit: i64,
        start: Offset,
        ruling: Ruling,
    ) -> Result<()> {
        let mut tx = self.db.write().await?;
        let (seat, mut unit) = Unit::find(&mut tx, actor, layer, unit).await?;
        let seat = seat.overseeing()?;
        let schema = self.schema_of(&mut tx, &seat).await?;
        let mut gold = unit.gold(&mut tx).await?.ok_or_else(|| Error::conflict("This unit is not gold."))?;
        if unit.state.reviewer.is_some() {
            return Err(Error::conflict("This unit is being corrected; try again afterwards."));
        }
        let outer = nests(&gold.spans)
            .into_iter()
            .map(|nest| nest.outer)
            .find(|span| span.start == unit.range.start + start)
            .cloned();
        let span = gold.spans.iter_mut().find(|span| Some(&**span) == outer.as_ref());
        let span =
            span.ok_or_else(|| Error::not_found(format!("No gold mention starts at {start} in this unit.")))?;
        let excerpt = unit.excerpt(&mut tx, unit.range).await?;
        let parts = match ruling {
            Ruling::Accept { parts } => Some(checked_parts(
                &schema,
                excerpt.indexed().slice(span.range()).unwrap_or_default(),
                span,
                parts,
            )?),
            Ruling::Reject => Some(Vec::new()),
            Ruling::Withdraw => None,
        };
        if span.parts != parts {
            span.parts = parts;
            self.decide(&mut tx, &seat, &mut unit, DecisionKind::Decomposed, None, json(&gold));
            unit.state.show_to(actor.id);
            unit.save(&mut tx);
        }
        tx.commit().await
    }

    /// The seat, and whether proposals are still being made.
    async fn fresh_lenses(&self, actor: &Actor, layer: &LayerName) -> Result<(Seat, bool)> {
        let seat = Seat::find(&mut self.db.read().await?, actor, layer).await?.overseeing()?;
        // After a large import the queue fills behind the page, which must not wait for all of it.
        let outcome =
            tokio::time::timeout(PATIENCE, self.refresh_lenses(seat.layer)).await.ok().transpose()?;
        if seat.roles.annotator {
            self.note_gold_seen(&seat).await?;
        }
        Ok((seat, outcome.is_none()))
    }
}

impl MentionRow {
    fn span(&self) -> Span {
        Span::new(Range::of(&self.surface), &self.label)
            .linked(self.link.as_deref().and_then(|link| Link::parse(link).ok()))
    }
}

pub(crate) async fn count_proposals(
    source: &mut impl Source,
    layer: i64,
    status: ProposalStatus,
) -> Result<u64> {
    query!("SELECT COUNT(*) FROM mention WHERE layer = $1 AND status = $2 AND status <> 'whole' AND open_uses > 0", layer, status)
        .one(source)
        .await
}

async fn find_mention(source: &mut impl Source, seat: &Seat, id: &str) -> Result<MentionRow> {
    let found = query!(select_mentions!("m.id = $2"), seat.layer, i64::from_str_radix(id, 16).ok());
    found
        .optional(source)
        .await?
        .ok_or_else(|| Error::not_found(format!("The layer has no proposal \"{id}\".")))
}

/// The parts in stored form, if they fit the mention and the schema. `mention` carries a label id.
fn checked_parts(schema: &Schema, surface: &str, mention: &Span, mut parts: Vec<Part>) -> Result<Vec<Part>> {
    let mut label = mention.label.clone();
    schema.decode_label(&mut label);
    parts.sort_by_key(Part::range);
    for head in parts.iter_mut().filter(|part| part.head) {
        (head.label, head.link) = (label.clone(), mention.link.clone());
    }
    let span = Span { parts: Some(parts), ..Span::new(Range::of(surface), label) };
    let mut annotation = Annotation::of_spans(vec![span]);
    if let Some(problem) = validate(schema, &IndexedText::new(surface), Range::of(surface), &annotation).pop()
    {
        return Err(Error::invalid(format!("\"{surface}\" cannot be split like this: {problem}.")));
    }
    schema.encode_labels(&mut annotation);
    Ok(annotation.spans.remove(0).parts.unwrap_or_default())
}

async fn describe(
    source: &mut impl Source,
    schema: &Schema,
    row: MentionRow,
    most_examples: i64,
) -> Result<Proposal> {
    const AROUND: Offset = Offset(80);
    let places = query!(
        "SELECT unit, start_at, overridden FROM occurrence WHERE mention = $1 ORDER BY unit LIMIT $2",
        row.id,
        most_examples
    );
    let mut examples = Vec::new();
    for (unit, start, overridden) in places.all::<(i64, Offset, bool)>(source).await? {
        let unit = Unit::by_id(source, unit).await?;
        let end = start + Offset::end_of(&row.surface);
        let window =
            Range { start: unit.range.start.max(start - AROUND), end: unit.range.end.min(end + AROUND) };
        let excerpt = unit.excerpt(source, window).await?;
        let words = |start, end| excerpt.indexed().slice(Range { start, end }).unwrap_or_default().to_owned();
        let (before, after) = (words(window.start, start), words(end, window.end));
        examples.push(Example {
            unit: unit.id,
            document: unit.document_name,
            start: start - unit.range.start,
            before,
            after,
            overridden,
        });
    }
    let span = with_parts(&row.span(), row.parts.map(|parts| parts.0).unwrap_or_default(), |stored| {
        schema.decode_labels(stored)
    });
    let origin = row.source.as_deref().and_then(goldlens_lenses::Source::from_name);
    Ok(Proposal {
        id: format!("{:016x}", row.id),
        language: Some(row.language).filter(|language| !language.is_empty()),
        surface: row.surface,
        label: span.label,
        link: span.link,
        occurrences: row.uses,
        status: row.status,
        source: origin.map(|origin| origin.description().into()),
        parts: span.parts.unwrap_or_default(),
        ruled_by: row.ruled_by,
        examples,
    })
}
