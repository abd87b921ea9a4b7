//! Rulings as examples.

use goldlens_model::{Annotation, Offset, Quotation, Range, RulingNote, Span, nests};

use super::choices::chosen_for;
use super::examples::{NOTE_CHARS, QUOTED_CHARS, StoredExample};
use super::optional_text;
use crate::access::Seat;
use crate::db::{Source, Tx, query};
use crate::unit::Unit;
use crate::{Actor, Error, LayerName, Result, Workbench};

/// Code points that an example quotes on each side.
const REACH: i32 = 80;
/// Words that hold more mentions than this give examples of the first ones.
const MOST_PER_RULING: usize = 4;

impl Workbench {
    /// Makes the gold's treatment of some words an example. `range` counts from the unit's start.
    pub async fn make_example(
        &self,
        actor: &Actor,
        layer: &LayerName,
        unit: i64,
        range: Range,
        note: &str,
    ) -> Result<()> {
        let mut tx = self.db.write().await?;
        Seat::find(&mut tx, actor, layer).await?.overseeing()?;
        let (seat, mut unit) = Unit::find(&mut tx, actor, layer, unit).await?;
        let gold = unit.gold(&mut tx).await?.ok_or_else(|| Error::conflict("This unit is not gold."))?;
        let Range { start, end } = unit.place_of(range)?;
        let note = RulingNote { start, end, text: note.into(), example: true };
        self.add_examples(&mut tx, &seat, &unit, &gold, &[note]).await?;
        unit.state.show_to(actor.id);
        unit.save(&mut tx);
        tx.commit().await
    }

    /// Makes the rulings whose notes ask for it examples, in one new version of the guideline. `gold` is in
    /// stored form, and the notes have document offsets.
    pub(crate) async fn add_examples(
        &self,
        tx: &mut Tx,
        seat: &Seat,
        unit: &Unit,
        gold: &Annotation,
        notes: &[RulingNote],
    ) -> Result<()> {
        let mut examples: Vec<StoredExample> = Vec::new();
        let kind = self.schema_of(tx, seat).await?.kind;
        for note in notes.iter().filter(|note| note.example) {
            let text = optional_text("A note", &note.text, NOTE_CHARS)?;
            let rulings = spans_ruled_on(gold, note.range()).into_iter().flat_map(|span| {
                chosen_for(kind, gold, span).into_iter().map(|id| (span.range(), Some(id), span.link.clone()))
            });
            let mut rulings: Vec<_> = rulings.take(MOST_PER_RULING).collect();
            if rulings.is_empty() {
                rulings.push((note.range(), None, None));
            }
            for (range, label, link) in rulings {
                if range.len() > QUOTED_CHARS || (range.is_empty() && label.is_none()) {
                    return Err(Error::invalid(format!(
                        "Nothing was saved: an example quotes 1 to {QUOTED_CHARS} characters, not {}.",
                        range.len()
                    )));
                }
                if !examples.iter().any(|other| (other.range, other.label) == (range, label)) {
                    let (quotation, note) = (unit.quote(tx, range, REACH).await?, text.to_owned());
                    let unit = Some(unit.id);
                    examples.push(StoredExample {
                        label,
                        link,
                        quotation,
                        note,
                        unit,
                        range,
                        ..Default::default()
                    });
                }
            }
        }
        if examples.is_empty() {
            return Ok(());
        }
        // Everyone can now read some of its gold.
        tx.stage(query!("UPDATE unit SET test = 0 WHERE id = $1", unit.id));
        self.store_examples(tx, seat, examples).await
    }
}

impl Unit {
    /// A range that counts from the unit's start, in the document's offsets.
    pub(crate) fn place_of(&self, range: Range) -> Result<Range> {
        let place = range.shifted(self.range.start);
        if place.start > place.end || !self.range.contains(place) {
            let length = self.range.len();
            return Err(Error::invalid(format!(
                "The span {range} is not within the text, which is 0..{length}."
            )));
        }
        Ok(place)
    }

    /// `range` is in the document's offsets. The quotation stays inside the unit.
    pub(crate) async fn quote(
        &self,
        source: &mut impl Source,
        range: Range,
        reach: i32,
    ) -> Result<Quotation> {
        let start = self.range.start.max(range.start - Offset(reach));
        let window = Range { start, end: self.range.end.min(range.end + Offset(reach)) }.union(range);
        let excerpt = self.excerpt(source, window).await?;
        Ok(Quotation::of(&excerpt.indexed(), self.range, range, reach))
    }
}

/// What the gold has at exactly these words or, failing that, the outermost spans that overlap them.
pub(crate) fn spans_ruled_on(gold: &Annotation, words: Range) -> Vec<&Span> {
    let exact: Vec<&Span> = gold.spans.iter().filter(|span| span.range() == words).collect();
    if !exact.is_empty() {
        return exact;
    }
    let outermost = nests(&gold.spans).into_iter().map(|nest| nest.outer);
    outermost.filter(|span| span.range().overlaps(words)).collect()
}

/// Where the latest version's examples lie in these units, in document offsets.
pub(crate) async fn quoted_places(source: &mut impl Source, units: Vec<i64>) -> Result<Vec<(i64, Range)>> {
    query!(
        "SELECT unit, start_at, end_at FROM guideline_example WHERE unit = ANY($1) AND removed_in IS NULL",
        units
    )
    .all(source)
    .await
}

/// Removes every example that quotes these units, which are about to be deleted for good.
pub(crate) async fn forget_examples(tx: &mut Tx, layer: i64, units: &[i64]) -> Result<()> {
    let forget =
        query!("DELETE FROM guideline_example WHERE layer = $1 AND unit = ANY($2)", layer, units.to_vec());
    tx.stage(forget);
    Ok(())
}
