//! Mending a wrong break. New units take the place of the old, which keep their record, in every layer that
//! shares the break. Work that the change does not touch carries over.

mod breaks;
mod carrying;
mod recutting;

use goldlens_model::{IndexedText, Offset, Range, UnitKind, limits};
use serde::Deserialize;

use crate::access::Seat;
use crate::db::{Tx, query};
use crate::documents::require_present;
use crate::passages::Excerpt;
use crate::routing::Phase;
use crate::unit::{Unit, select_unit};
use crate::{Actor, Error, LayerName, Result, Workbench};

#[derive(Clone, Debug, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Mend {
    /// Joins the unit with its neighbour in the document.
    Join(Neighbour),
    /// Starts a second unit at this offset from the unit's start.
    SplitAt(Offset),
    /// Starts a second unit with these words, which must stand in the unit once.
    SplitBefore(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Neighbour {
    Previous,
    Next,
}

impl Workbench {
    /// Returns the units that take this one's place.
    pub async fn mend_break(
        &self,
        actor: &Actor,
        layer: &LayerName,
        unit: i64,
        mend: Mend,
    ) -> Result<Vec<i64>> {
        let (mut tx, seat, unit) = self.intervene(actor, layer, unit).await?;
        let seat = seat.managing()?;
        let seats = Seat::managing_project(&mut tx, actor, &layer.project).await?;
        require_present(&mut tx, unit.document).await?;
        if unit.state.phase == Phase::Withdrawn {
            return Err(Error::conflict("This unit's break has been mended already."));
        }
        let (old, new, excerpt) = match mend {
            Mend::Join(neighbour) => joined(&mut tx, &seat, &unit, neighbour).await?,
            split => {
                let mut excerpt = unit.excerpt(&mut tx, unit.range).await?;
                let text = IndexedText::starting_at(&excerpt.text, excerpt.start);
                let halves = split_halves(&text, unit.range, &split)?;
                breaks::split_at(&text, &mut excerpt.tokens, halves[1].start);
                breaks::split_at(&text, &mut excerpt.sentences, halves[1].start);
                (vec![unit.range], halves.to_vec(), excerpt)
            }
        };
        excerpt.save_breaks(&mut tx, unit.document);

        let mut successors = Vec::new();
        for sharing in seats.iter().filter(|other| {
            other.layer == seat.layer || (other.unit, seat.unit) == (UnitKind::Sentence, UnitKind::Sentence)
        }) {
            let alike = query!(
                select_unit!(
                    "",
                    "WHERE u.document = $1 AND u.layer = $2 AND u.start_at >= $3 AND u.end_at <= $4 AND u.queue + 0 < 11 ORDER BY u.start_at"
                ),
                unit.document,
                sharing.layer,
                old[0].start,
                old[old.len() - 1].end
            );
            let units: Vec<Unit> = alike.all(&mut tx).await?;
            if units.iter().map(|unit| unit.range).eq(old.iter().copied()) {
                let made = self.supersede(&mut tx, sharing, units, &new, &excerpt.indexed()).await?;
                successors.extend(made.into_iter().filter(|_| sharing.layer == seat.layer));
            }
        }
        tx.commit().await.map(|()| successors)
    }
}

/// The old ranges, the new one, and the text with its sentences joined.
async fn joined(
    tx: &mut Tx,
    seat: &Seat,
    unit: &Unit,
    neighbour: Neighbour,
) -> Result<(Vec<Range>, Vec<Range>, Excerpt)> {
    macro_rules! nearest {
        ($order:literal) => {
            concat!("SELECT start_at, end_at FROM unit WHERE document = $1 AND layer = $2 AND queue + 0 < 11 AND start_at ", $order, " LIMIT 1")
        };
    }
    let (nearest, end) = match neighbour {
        Neighbour::Previous => (nearest!("< $3 ORDER BY start_at DESC"), "first"),
        Neighbour::Next => (nearest!("> $3 ORDER BY start_at"), "last"),
    };
    let other = query!(nearest, unit.document, seat.layer, unit.range.start).optional::<Range>(tx).await?;
    let other = other.ok_or_else(|| Error::conflict(format!("This is the {end} unit of its document.")))?;
    let old = if neighbour == Neighbour::Next { vec![unit.range, other] } else { vec![other, unit.range] };
    let whole = unit.range.union(other);
    if whole.len() > limits::UNIT_CHARS {
        return Err(Error::TooLarge(format!("A unit has at most {} characters.", limits::UNIT_CHARS)));
    }
    let mut excerpt = unit.excerpt(tx, whole).await?;
    if seat.unit == UnitKind::Sentence {
        breaks::join_across(&mut excerpt.sentences, Range { start: old[0].end, end: old[1].start });
    }
    Ok((old, vec![whole], excerpt))
}

fn split_halves(text: &IndexedText, unit: Range, split: &Mend) -> Result<[Range; 2]> {
    let words = text.slice(unit).unwrap_or_default();
    let byte = match split {
        Mend::SplitBefore(opening) => only_place(words, opening.trim())?,
        Mend::SplitAt(at) => IndexedText::new(words).byte(*at).unwrap_or(0),
        Mend::Join(_) => 0,
    };
    let halves = breaks::halves(text, unit, unit.start + Offset::end_of(&words[..byte]));
    match halves.ok_or_else(|| Error::invalid("A break needs words of the unit on both sides."))? {
        halves if goldlens_segmenter::is_grapheme_boundary(words, byte) => Ok(halves),
        _ => Err(Error::invalid("A break cannot fall inside a character.")),
    }
}

/// The byte at which `opening` stands in `words`, other than at their start.
fn only_place(words: &str, opening: &str) -> Result<usize> {
    let mut places =
        words.char_indices().skip(1).map(|(byte, _)| byte).filter(|byte| words[*byte..].starts_with(opening));
    match (places.next(), places.next()) {
        _ if opening.is_empty() => Err(Error::invalid("Give the words that the second unit starts with.")),
        (Some(only), None) => Ok(only),
        (None, _) => Err(Error::invalid(format!(
            "\"{opening}\" does not stand after the unit's start. Copy the words exactly."
        ))),
        _ => {
            Err(Error::invalid(format!("\"{opening}\" stands in the unit more than once. Give more words.")))
        }
    }
}
