//! All layers of a document together, a few sentences at a time.

use goldlens_model::{Annotation, LayerKind, Offset, Range};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::access::Seat;
use crate::db::{Source, query};
use crate::passages::{Excerpt, Passage, passage_id};
use crate::routing::Phase;
use crate::unit::{REACH, Unit, select_unit};
use crate::{Actor, Error, LayerName, Result, Workbench};

const SENTENCES_PER_PAGE: usize = 20;
/// No further sentence starts on a page after so many code points.
const PAGE_LENGTH: Offset = Offset(4000);

#[derive(Clone, Debug, Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(default, deny_unknown_fields)]
pub struct ReadingQuery {
    /// A document's id. Without one, the first document.
    pub document: Option<String>,
    /// An offset in the first sentence to give. A document that fits on one page is always given whole.
    #[param(required = false)]
    pub from: u32,
    /// Layers to leave out, separated by commas.
    #[param(required = false)]
    pub hide: String,
}

/// Offsets count from the start of the document.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct DocumentReading {
    pub document: String,
    pub language: Option<String>,
    /// Of the whole document, in code points.
    pub length: Offset,
    /// The sentences, after up to 6,000 code points in which antecedents may lie.
    pub text: String,
    /// Where `text` starts.
    pub start: Offset,
    /// Up to 20.
    pub sentences: Vec<Range>,
    pub tokens: Vec<Range>,
    /// Those that the caller belongs to.
    pub layers: Vec<ReadingLayer>,
    /// The `from` of the page before.
    pub previous: Option<Offset>,
    /// The `from` of the page after.
    pub next: Option<Offset>,
    /// For an annotator, among the documents with gold in the layer of the path.
    pub previous_document: Option<String>,
    pub next_document: Option<String>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct ReadingLayer {
    pub name: String,
    pub kind: LayerKind,
    /// It was left out, and lists no units.
    pub is_hidden: bool,
    /// Those that touch the sentences, in order.
    pub units: Vec<ReadingUnit>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct ReadingUnit {
    /// Null where the caller cannot open the unit.
    pub id: Option<i64>,
    pub range: Range,
    /// Of the whole unit. Null until it is gold, and empty where the gold has nothing.
    pub gold: Option<Annotation>,
    /// The forms of the words or morphemes that spans point to by `morpheme`. They have no tags.
    pub pieces: Annotation,
}

impl Workbench {
    /// Should one of the units that are shown be reopened, the actor cannot annotate it.
    pub async fn document_reading(
        &self,
        actor: &Actor,
        layer: &LayerName,
        query: &ReadingQuery,
    ) -> Result<DocumentReading> {
        let mut reader = self.db.snapshot().await?;
        let own = Seat::find(&mut reader, actor, layer).await?;
        let seats = Seat::in_project(&mut reader, actor, &layer.project, None).await?;
        let document = match query.document.clone().filter(|name| !name.is_empty()) {
            Some(name) => name,
            None => neighbour(&mut reader, &own, 0, true)
                .await?
                .ok_or_else(|| Error::not_found("The layer has no document for you to read yet."))?,
        };
        let (id, language, length) = find_document(&mut reader, &seats, &document).await?;

        let from = Offset::from_count(query.from as usize).min(length - Offset(1)).max(Offset::ZERO);
        let near = Range { start: Offset::ZERO.max(from - REACH), end: length.min(from + PAGE_LENGTH) };
        let known = passages(&mut reader, id, near).await?;
        let Paging { sentences, previous, next } =
            paging(&known.sentences, from, known.indexed().range(), length);
        let page = sentences.iter().copied().reduce(Range::union).unwrap_or(Range { start: from, end: from });
        let stretch = Range { start: Offset::ZERO.max(page.start - REACH), ..page };
        let mut excerpt = passages(&mut reader, id, stretch).await?;
        excerpt.tokens.retain(|token| page.contains(*token));

        let (mut layers, mut shown) = (Vec::new(), Vec::new());
        for seat in &seats {
            let is_hidden = format!(",{},", query.hide).contains(&format!(",{},", seat.layer_name));
            let (kind, name) = (self.schema_of(&mut reader, seat).await?.kind, seat.layer_name.clone());
            let (units, gold) = match is_hidden {
                true => Default::default(),
                false => self.units_to_read(&mut reader, seat, id, page).await?,
            };
            layers.push(ReadingLayer { name, kind, is_hidden, units });
            shown.push(gold);
        }
        let previous_document = neighbour(&mut reader, &own, id, false).await?;
        let next_document = neighbour(&mut reader, &own, id, true).await?;
        drop(reader);

        for ((seat, layer), gold) in seats.iter().zip(&mut layers).zip(&shown) {
            let gone = self.note_units_seen(seat, &Vec::from_iter(gold)).await?;
            for unit in layer.units.iter_mut().filter(|unit| unit.id.is_some_and(|id| gone.contains(&id))) {
                *unit = not_gold(seat, unit.id, unit.range);
            }
        }
        let text = excerpt.indexed().slice(stretch).unwrap_or_default().into();
        Ok(DocumentReading {
            document,
            language,
            length,
            text,
            start: stretch.start,
            sentences,
            tokens: excerpt.tokens,
            layers,
            previous,
            next,
            previous_document,
            next_document,
        })
    }

    /// A layer's units on the page, and those among them whose gold is shown.
    async fn units_to_read(
        &self,
        source: &mut impl Source,
        seat: &Seat,
        document: i64,
        page: Range,
    ) -> Result<(Vec<ReadingUnit>, Vec<Unit>)> {
        let schema = self.schema_of(source, seat).await?;
        let found = query!(
            select_unit!(
                "",
                "WHERE u.document = $1 AND u.layer + 0 = $2 AND u.start_at < $4 AND u.end_at > $3
                    AND (SELECT state FROM batch WHERE id = u.batch) = 'released' ORDER BY u.start_at"
            ),
            document,
            seat.layer,
            page.start,
            page.end
        );
        let found: Vec<Unit> = found.all(source).await?;
        let (mut units, mut shown) = (Vec::new(), Vec::new());
        for unit in found.into_iter().filter(|unit| unit.state.phase != Phase::Withdrawn) {
            if !unit.shows_gold_to(seat) {
                units.push(not_gold(seat, Some(unit.id), unit.range));
                continue;
            }
            let mut gold = unit.present(&schema, unit.gold(source).await?.unwrap_or_default());
            let mut pieces = self.pieces_under(source, seat, &unit, &[&gold]).await?;
            gold.shift(unit.range.start);
            pieces.shift(unit.range.start);
            units.push(ReadingUnit { id: Some(unit.id), range: unit.range, gold: Some(gold), pieces });
            shown.push(unit);
        }
        Ok((units, shown))
    }
}

fn not_gold(seat: &Seat, id: Option<i64>, range: Range) -> ReadingUnit {
    ReadingUnit { id: id.filter(|_| seat.roles.oversees()), range, gold: None, pieces: Annotation::default() }
}

/// Its id, language and length. To an annotator, a document exists once they can see gold in it.
async fn find_document(
    source: &mut impl Source,
    seats: &[Seat],
    name: &str,
) -> Result<(i64, Option<String>, Offset)> {
    let found = query!(
        "SELECT d.id, d.language, d.length FROM document d JOIN batch b ON b.id = d.batch
         WHERE d.project = $1 AND d.name = $2 AND d.standing = 'present' AND b.state = 'released'
            AND ($3 = 1 OR EXISTS (SELECT 1 FROM unit u
                WHERE u.document = d.id AND u.layer + 0 = ANY($4) AND u.decision IS NOT NULL AND u.test = 0))",
        seats[0].project,
        name,
        seats.iter().any(|seat| seat.roles.oversees()),
        seats.iter().map(|seat| seat.layer).collect::<Vec<i64>>()
    );
    let missing = || Error::not_found(format!("There is no document \"{name:.200}\" for you to read."));
    found.optional(source).await?.ok_or_else(missing)
}

async fn neighbour(source: &mut impl Source, seat: &Seat, of: i64, is_next: bool) -> Result<Option<String>> {
    macro_rules! any {
        ($side:literal, $order:literal) => {
            concat!(
                "SELECT d.name FROM document d WHERE d.id ",
                $side,
                " $1 AND d.project + 0 = $2 AND d.standing = 'present'
                 AND (SELECT state FROM batch WHERE id = d.batch) = 'released' ORDER BY d.id ",
                $order,
                " LIMIT 1"
            )
        };
    }
    macro_rules! with_gold {
        ($side:literal, $order:literal) => {
            concat!(
                "SELECT (SELECT name FROM document WHERE id = u.document) FROM unit u
                 WHERE u.document ",
                $side,
                " $1 AND u.layer = $2 AND u.decision IS NOT NULL AND u.test = 0
                 AND (SELECT state FROM batch WHERE id = u.batch) = 'released' ORDER BY u.document ",
                $order,
                " LIMIT 1"
            )
        };
    }
    let (sql, within) = match (seat.roles.oversees(), is_next) {
        (true, true) => (any!(">", "ASC"), seat.project),
        (true, false) => (any!("<", "DESC"), seat.project),
        (false, true) => (with_gold!(">", "ASC"), seat.layer),
        (false, false) => (with_gold!("<", "DESC"), seat.layer),
    };
    query!(sql, of, within).optional(source).await
}

async fn passages(source: &mut impl Source, document: i64, range: Range) -> Result<Excerpt> {
    let found = query!(
        "SELECT id, text, tokens, sentences FROM passage WHERE id BETWEEN $1 AND $2 ORDER BY id",
        passage_id(document, range.start),
        passage_id(document, range.start.max(range.end - Offset(1)))
    );
    Ok(Excerpt::join(&found.all::<Passage>(source).await?))
}

#[derive(Debug, PartialEq)]
struct Paging {
    sentences: Vec<Range>,
    previous: Option<Offset>,
    next: Option<Offset>,
}

/// `known` are the sentences that start in `read`, which is a part of a document of this length.
fn paging(known: &[Range], from: Offset, read: Range, length: Offset) -> Paging {
    let is_short = length <= PAGE_LENGTH && known.len() <= SENTENCES_PER_PAGE;
    let from = if is_short { Offset::ZERO } else { from };
    let (before, rest) = known.split_at(known.partition_point(|sentence| sentence.end <= from));
    let fitting = rest.iter().take(SENTENCES_PER_PAGE);
    let (sentences, after) = rest.split_at(fitting.take_while(|one| one.start < from + PAGE_LENGTH).count());
    let last_start = before.last().map_or(read.start, |last| last.start);
    let earlier = before.iter().rev().take(SENTENCES_PER_PAGE);
    let previous = earlier.take_while(|one| last_start < one.start + PAGE_LENGTH).last();
    let unread = sentences.last().map_or(read.end, |last| last.end.max(read.end));
    Paging {
        sentences: sentences.to_vec(),
        previous: previous.map(|one| one.start).or((read.start > Offset::ZERO).then_some(read.start)),
        next: after.first().map(|one| one.start).or((unread < length).then_some(unread)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn page(count: i32, each: i32, from: i32) -> (usize, Option<i32>, Option<i32>) {
        let known: Vec<Range> = (0..count).map(|n| Range::new(n * each, (n + 1) * each - 1)).collect();
        let whole = Range::new(0, count * each);
        let Paging { sentences, previous, next } = paging(&known, Offset(from), whole, whole.end);
        (sentences.len(), previous.map(|at| at.0), next.map(|at| at.0))
    }

    #[test]
    fn pages_end_by_count_or_by_length_and_a_short_document_is_whole() {
        assert_eq!(page(5, 10, 30), (5, None, None));
        assert_eq!(page(45, 10, 0), (20, None, Some(200)));
        assert_eq!(page(45, 10, 404), (5, Some(200), None));
        assert_eq!(page(9, 1500, 4500), (3, Some(0), Some(9000)));
    }
}
