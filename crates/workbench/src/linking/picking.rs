//! Who may ask for candidates, and what is known of the place that they ask about.

use goldlens_model::{Annotation, Document, Link, LinkOffers, LinkQuery, Offset, Range, Span, limits};
use serde::Deserialize;
use utoipa::IntoParams;

use super::gold_names::LeftOut;
use super::offers::Asking;
use crate::access::Seat;
use crate::db::{Json, query};
use crate::threads::try_off_thread;
use crate::unit::REACH;
use crate::work::Work;
use crate::{Actor, Error, LayerName, Patience, Result, Workbench};

/// Code points that are read on each side of a mention.
const AROUND: Offset = Offset(1500);
/// Of a longer mention, only so much is read.
const LONGEST_MENTION: Offset = Offset(500);
const OTHER_MENTIONS: usize = 24;
const UNITS_NEARBY: usize = 64;

#[derive(Clone, Debug, Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct EntityQuery {
    /// A name, which may be partial or misspelt.
    pub search: Option<String>,
    /// An id or an address. One that nothing knows gives no entity.
    pub id: Option<String>,
    /// Of the name, and of the descriptions that are wanted.
    pub language: Option<String>,
    /// Also ask the remote knowledge bases, which may take a few seconds.
    pub remote: Option<bool>,
}

impl Workbench {
    /// For the holder of a task. Neither open answers, nor hidden tests, nor the unit's own gold have any say.
    pub async fn link_offers(&self, actor: &Actor, task: i64, query: LinkQuery) -> Result<LinkOffers> {
        let mut reader = self.db.read().await?;
        let Work { seat, unit, .. } = Work::find(&mut reader, actor, task).await?;
        let schema = self.schema_of(&mut reader, &seat).await?;
        if !schema.links {
            return Err(Error::invalid("This layer has no links."));
        }
        let asked = Range { start: query.start, end: query.end };
        let reach = if schema.context_spans { REACH.min(unit.range.start) } else { Offset::ZERO };
        let allowed = Range { start: -reach, end: unit.range.end - unit.range.start };
        if asked.start > asked.end || !allowed.contains(asked) {
            return Err(Error::invalid(format!("{asked} lies outside the text, which is {allowed}.")));
        }
        let own =
            Range { end: asked.end.min(asked.start + LONGEST_MENTION), ..asked }.shifted(unit.range.start);
        let window = unit.within_document(Range { start: own.start - AROUND, end: own.end + AROUND });
        let excerpt = unit.excerpt(&mut reader, window).await?;
        let text = excerpt.indexed().slice(window).map(String::from);
        let text = text.ok_or_else(|| Error::conflict("This unit's document has been purged."))?;

        let mut others = Annotation::of_spans(query.spans);
        others.spans.retain(|span| span.range() != asked);
        others.shift(unit.range.start);
        others = super::unresolved(others);
        if !unit.range.contains(window) {
            let nearby = query!(
                "SELECT c.body FROM unit u JOIN decision c ON c.id = u.decision
                 WHERE u.layer = $1 AND u.document = $2 AND u.decision IS NOT NULL AND u.start_at BETWEEN $3 AND $4
                    AND u.id <> $5 AND u.test + 0 = 0 ORDER BY u.start_at LIMIT $6",
                seat.layer,
                unit.document,
                window.start,
                window.end,
                unit.id,
                UNITS_NEARBY
            );
            for Json(mut gold) in nearby.all::<Json<Annotation>>(&mut reader).await? {
                schema.decode_labels(&mut gold);
                others.spans.extend(gold.spans);
            }
        }
        drop(reader);

        others.spans.retain(|span| !span.range().is_empty() && window.contains(span.range()));
        others.spans.sort_by_key(|span| span.start.0.abs_diff(own.start.0));
        let nearest = others.spans.into_iter().take(OTHER_MENTIONS).map(|span| {
            let Span { link, entity, .. } = span.clone();
            Span { link, entity, ..Span::new(span.range(), span.label) }
        });
        let mut mentions =
            Annotation::of_spans([Span::new(own, query.label)].into_iter().chain(nearest).collect());
        mentions.shift(-window.start);
        let document = Document { text, language: unit.document_language, ..Document::default() };
        let left_out = LeftOut::Unit((unit.document, unit.id));
        let asking =
            Asking { document, mentions: mentions.spans, typed: query.typed, left_out, waits: query.remote };
        self.offers_for(&seat, asking).await
    }

    /// The same without a text around the name, for any member.
    pub async fn find_entities(
        &self,
        actor: &Actor,
        layer: &LayerName,
        query: EntityQuery,
    ) -> Result<LinkOffers> {
        let seat = Seat::find(&mut self.db.read().await?, actor, layer).await?;
        let (text, typed) = match (query.search, &query.id) {
            (Some(name), None) => (name.clone(), name),
            (None, Some(id)) => (
                String::new(),
                Link::parse(id).map_err(|error| Error::invalid(format!("{error}.")))?.to_string(),
            ),
            _ => return Err(Error::invalid("Give either search or id.")),
        };
        let language = query.language.as_deref().map(goldlens_formats::language_tag).transpose();
        let mentions = vec![Span::new(Range::of(&text), "")];
        let document = Document { text, language: language.map_err(Error::invalid)?, ..Document::default() };
        let waits = query.remote.unwrap_or(false);
        let mut offers = self
            .offers_for(&seat, Asking { document, mentions, typed, left_out: LeftOut::Nothing, waits })
            .await?;
        if query.id.is_some() {
            offers.entities.truncate(1);
        }
        offers.entities.retain(|offer| !offer.source.is_empty());
        Ok(offers)
    }

    async fn offers_for(&self, seat: &Seat, mut asking: Asking) -> Result<LinkOffers> {
        asking.typed = asking.typed.trim().into();
        if asking.typed.len() > limits::LINK_BYTES {
            return Err(Error::invalid(format!("A search has at most {} bytes.", limits::LINK_BYTES)));
        }
        let sources =
            self.layer_sources(seat, if asking.waits { Patience::Brief } else { Patience::None }).await?;
        try_off_thread(move || Ok(sources.offers(&asking))).await
    }
}
