//! A unit's row. Saving it is the one place where a change of state reaches the queues and their tallies.

use goldlens_model::{Annotation, Context, IndexedText, Offset, Range, Schema};

use crate::access::Seat;
use crate::db::{Columns, FromRow, Json, Source, Tx, json, query};
use crate::passages::{Excerpt, Passage};
use crate::routing::{Bucket, People, Phase, Queue, UnitState};
use crate::{Actor, DecisionKind, Error, LayerName, Result, UnitStatus, Workbench};

/// Code points of context on each side.
pub(crate) const CONTEXT: Offset = Offset(400);
/// Code points before the unit, in a layer whose spans may lie there.
pub(crate) const REACH: Offset = Offset(6000);

#[derive(Clone, Debug)]
pub(crate) struct Unit {
    pub id: i64,
    pub layer: i64,
    pub batch: i64,
    pub range: Range,
    /// The language that routing goes by.
    pub language: String,
    pub state: UnitState,
    pub decision: Option<i64>,
    /// A hidden test unit, whose gold is kept from annotators.
    pub is_test: bool,
    pub document: i64,
    pub document_name: String,
    pub document_language: Option<String>,
    pub partition: Option<String>,
    document_length: Offset,
    /// The passage that the unit starts in, which is nearly always all that a task needs.
    passage: Passage,
    /// Where the tally counts it.
    counted_in: (Queue, People),
    saved_turn: u32,
}

/// `SELECT` of a unit `u`, then `$more` columns, then `$rest`.
macro_rules! select_unit {
    ($more:expr, $rest:expr) => {
        concat!(
            "SELECT ",
            $crate::unit::unit_columns!(),
            $more,
            " FROM unit u ",
            $crate::unit::unit_joins!(),
            $rest
        )
    };
}
macro_rules! unit_columns {
    () => {
        "u.id, u.layer, u.batch, u.start_at, u.end_at, u.language, u.state, u.decision, u.test,
         d.id, d.name, d.language, d.partition, d.length, x.id, x.text, x.tokens, x.sentences"
    };
}
macro_rules! unit_joins {
    () => {
        " JOIN document d ON d.id = u.document JOIN passage x ON x.id = u.document * 4096 + u.start_at / 4096 "
    };
}
pub(crate) use {select_unit, unit_columns, unit_joins};

impl FromRow for Unit {
    fn from_row(columns: &mut Columns) -> Result<Unit> {
        let (id, layer, batch, range, language) = columns.take()?;
        let (Json::<UnitState>(state), decision, is_test) = columns.take()?;
        let (document, document_name, document_language, partition, document_length, passage) =
            columns.take()?;
        let counted_in = (state.queue(), state.people());
        Ok(Unit {
            id,
            layer,
            batch,
            range,
            language,
            saved_turn: state.turn,
            state,
            decision,
            is_test,
            partition,
            document,
            document_name,
            document_language,
            document_length,
            passage,
            counted_in,
        })
    }
}

/// A unit's text with what surrounds it.
pub(crate) struct UnitText {
    excerpt: Excerpt,
    unit: Range,
    window: Range,
    /// Whether spans may lie in the context.
    reaches_back: bool,
}

impl Unit {
    pub async fn by_id(source: &mut impl Source, id: i64) -> Result<Unit> {
        query!(select_unit!("", "WHERE u.id = $1"), id).one(source).await
    }

    /// A released unit of a layer that the actor belongs to.
    pub async fn find(
        source: &mut impl Source,
        actor: &Actor,
        layer: &LayerName,
        id: i64,
    ) -> Result<(Seat, Unit)> {
        let seat = Seat::find(source, actor, layer).await?;
        let unit = query!(
            select_unit!(
                "",
                "JOIN batch b ON b.id = u.batch WHERE u.id = $1 AND u.layer = $2 AND b.state = 'released'"
            ),
            id,
            seat.layer
        );
        let unit = unit
            .optional(source)
            .await?
            .ok_or_else(|| Error::not_found(format!("The layer has no unit {id}.")))?;
        Ok((seat, unit))
    }

    /// A bucket of this unit alone.
    pub fn bucket(&self) -> Bucket {
        let (queue, people) = (self.state.queue(), self.state.people());
        Bucket { queue, priority: 0, batch: self.batch, language: self.language.clone(), people, units: 1 }
    }

    pub fn save(&mut self, tx: &mut Tx) {
        let now_in = (self.state.queue(), self.state.people());
        let has_new_answers = std::mem::replace(&mut self.saved_turn, self.state.turn) != self.state.turn
            && (self.state.phase != Phase::Annotate || self.state.round > 0);
        tx.stage(query!(
            match has_new_answers {
                true =>
                    "UPDATE unit SET state = $2, queue = $3, people = $4, agreement_stale = 1 WHERE id = $1",
                false => "UPDATE unit SET state = $2, queue = $3, people = $4 WHERE id = $1",
            },
            self.id,
            json(&self.state),
            now_in.0,
            now_in.1.to_string()
        ));
        if now_in != self.counted_in {
            let (queue, people) = std::mem::replace(&mut self.counted_in, now_in.clone());
            tx.stage(query!(
                "UPDATE tally SET units = units - 1
                 WHERE batch = $1 AND layer = $2 AND queue = $3 AND language = $4 AND people = $5",
                self.batch,
                self.layer,
                queue,
                &self.language,
                people.to_string()
            ));
            add_to_tally(tx, (self.batch, self.layer), now_in.0, &self.language, &now_in.1, 1);
            let (before, now) = (UnitStatus::from(queue), UnitStatus::from(now_in.0));
            if let Some(partition) = self.partition.as_deref().filter(|_| before != now) {
                add_to_partition(tx, self.layer, partition, before, -1);
                add_to_partition(tx, self.layer, partition, now, 1);
            }
        }
    }

    pub fn within_document(&self, range: Range) -> Range {
        Range { start: range.start.max(Offset::ZERO), end: range.end.min(self.document_length) }
    }

    /// At least this range of the document.
    pub async fn excerpt(&self, source: &mut impl Source, range: Range) -> Result<Excerpt> {
        Excerpt::read(source, self.document, range, &self.passage).await
    }

    pub async fn text(&self, source: &mut impl Source) -> Result<UnitText> {
        self.text_with(source, false).await
    }

    /// With as much of the context as the layer's spans may lie in.
    pub async fn text_for(&self, source: &mut impl Source, schema: &Schema) -> Result<UnitText> {
        self.text_with(source, schema.context_spans).await
    }

    async fn text_with(&self, source: &mut impl Source, reaches_back: bool) -> Result<UnitText> {
        let start = Offset::ZERO.max(self.range.start - if reaches_back { REACH } else { CONTEXT });
        let window = Range { start, end: self.document_length.min(self.range.end + CONTEXT) };
        let mut excerpt = self.excerpt(source, window).await?;
        excerpt.tokens.retain(|token| window.contains(*token));
        // Where the context is cut short, it is cut between words.
        let words = excerpt.tokens.iter().fold(self.range, |range, token| range.union(*token));
        let start = if window.start > Offset::ZERO { words.start } else { window.start };
        let end = if window.end < self.document_length { words.end } else { window.end };
        Ok(UnitText { excerpt, unit: self.range, window: Range { start, end }, reaches_back })
    }

    /// Enough of the text to know the unit by in a list.
    pub async fn opening_words(&self, source: &mut impl Source) -> Result<String> {
        let range = Range { end: self.range.end.min(self.range.start + Offset(160)), ..self.range };
        let excerpt = self.excerpt(source, range).await?;
        let words = excerpt.indexed().slice(range).unwrap_or_default();
        Ok(if range == self.range { words.into() } else { format!("{words}…") })
    }

    /// The gold in document offsets, with label ids.
    pub async fn gold(&self, source: &mut impl Source) -> Result<Option<Annotation>> {
        let Some(decision) = self.decision else { return Ok(None) };
        Ok(Some(query!("SELECT body FROM decision WHERE id = $1", decision).one::<Json<_>>(source).await?.0))
    }

    /// A stored annotation as a task shows it: with label names, and offsets from the unit's start.
    pub fn present(&self, schema: &Schema, mut stored: Annotation) -> Annotation {
        stored.shift(-self.range.start);
        schema.decode_labels(&mut stored);
        stored
    }

    /// The same for comparing it with other versions, in which an entity may have another id.
    pub fn comparable(&self, schema: &Schema, mut stored: Annotation) -> Annotation {
        self.state.same_links.apply(&mut stored);
        self.present(schema, stored)
    }

    /// The reverse of `present`.
    pub fn store(&self, schema: &Schema, mut shown: Annotation) -> Annotation {
        shown.shift(self.range.start);
        stored_form(schema, shown)
    }
}

/// One form for equal work, so that a retry can be told from a change. A span's `entity` is kept, so it must not be
/// a client's.
pub(crate) fn stored_form(schema: &Schema, mut annotation: Annotation) -> Annotation {
    schema.encode_labels(&mut annotation);
    normalised(annotation)
}

/// The same for work whose labels are ids already.
pub(crate) fn normalised(mut annotation: Annotation) -> Annotation {
    let place = |span: &goldlens_model::Span| (span.range().reading_order(), span.morpheme);
    annotation.spans.sort_by(|a, b| (place(a), &a.label).cmp(&(place(b), &b.label)));
    annotation.rename_spans(|position, _| format!("s{}", position + 1));
    annotation.arcs.sort();
    annotation.arcs.dedup();
    annotation.chains.sort();
    let has_references = !annotation.arcs.is_empty() || !annotation.chains.is_empty();
    for span in &mut annotation.spans {
        (span.text, span.confidence) = (None, None);
        span.id.take_if(|_| !has_references);
        if span.entity.is_none() || span.link.is_none() {
            span.resolve_link();
        }
    }
    annotation
}

pub(crate) fn add_to_tally(
    tx: &mut Tx,
    (batch, layer): (i64, i64),
    queue: Queue,
    language: &str,
    people: &People,
    units: i64,
) {
    tx.stage(query!(
        "INSERT INTO tally VALUES ($1, $2, $3, $4, $5, (SELECT priority FROM batch WHERE id = $1), $6)
         ON CONFLICT (batch, layer, queue, language, people) DO UPDATE SET units = tally.units + $6",
        batch,
        layer,
        queue,
        language,
        people.to_string(),
        units
    ));
}

pub(crate) fn add_to_partition(tx: &mut Tx, layer: i64, partition: &str, status: UnitStatus, units: i64) {
    tx.stage(query!(
        "INSERT INTO partition_tally VALUES ($1, $2, $3, $4)
         ON CONFLICT (layer, partition, status) DO UPDATE SET units = partition_tally.units + $4",
        layer,
        partition,
        status,
        units
    ));
}

impl UnitText {
    /// The unit and its context, in offsets from the unit's start.
    pub fn indexed(&self) -> IndexedText<'_> {
        let window = self.excerpt.indexed().slice(self.window).unwrap_or_default();
        IndexedText::starting_at(window, self.window.start - self.unit.start)
    }

    pub fn range(&self) -> Range {
        self.unit.shifted(-self.unit.start)
    }

    pub fn split(&self) -> (String, Context) {
        let (text, unit) = (self.indexed(), self.range());
        let slice = |start, end| text.slice(Range { start, end }).unwrap_or_default().to_owned();
        let context = Context {
            before: slice(text.range().start, unit.start),
            after: slice(unit.end, text.range().end),
            tokens: match self.reaches_back {
                true => self.tokens_in(Range { end: self.unit.start, ..self.window }),
                false => Vec::new(),
            },
        };
        (slice(unit.start, unit.end), context)
    }

    pub fn tokens(&self) -> Vec<Range> {
        self.tokens_in(self.unit)
    }

    fn tokens_in(&self, range: Range) -> Vec<Range> {
        let inside = self.excerpt.tokens.iter().filter(|token| range.contains(**token));
        inside.map(|token| token.shifted(-self.unit.start)).collect()
    }
}

impl Workbench {
    /// Adds a decision by the seat's holder, and makes it the unit's gold. The caller saves the unit.
    pub(crate) fn decide(
        &self,
        tx: &mut Tx,
        seat: &Seat,
        unit: &mut Unit,
        kind: DecisionKind,
        task: Option<i64>,
        body: String,
    ) {
        crate::layers::note_base_change(tx, unit, Some((seat.account, &body)));
        self.report_base_change(tx, unit);
        tx.stage(query!(
            "INSERT INTO decision VALUES ((SELECT COALESCE(MAX(id), 0) + 1 FROM decision), $1, $2, $3, $4, $5, $6, $7, $8, $9)",
            unit.id, unit.state.round, kind, seat.account, task, body, seat.schema_version, seat.guideline_version, self.clock.now()
        ));
        tx.stage(query!(
            "UPDATE unit SET decision = (SELECT MAX(id) FROM decision), lens_stale = 1, search_stale = 1 WHERE id = $1",
            unit.id
        ));
        unit.state.enter(Phase::Gold);
    }
}
