//! What becomes of work on the old units in one of the new.

use goldlens_model::{Annotation, Range, Schema, unfinished, validate};

use crate::Result;
use crate::db::{Tx, json};
use crate::export::JoinedUnits;
use crate::import::{Reach, is_indivisible};
use crate::unit::{Unit, UnitText, normalised};

/// One of the new units.
pub(super) struct Recutting<'a> {
    /// With its retired labels usable, since earlier work keeps them.
    schema: Schema,
    all: &'a [Range],
    unit: Unit,
    text: UnitText,
}

/// Work for a new unit, which is always valid.
pub(super) struct Recut {
    /// In document offsets, with label ids.
    pub annotation: Annotation,
    /// Whether a span, an arc or a chain runs across the break.
    pub is_cut: bool,
    /// Whether it could be submitted as it is.
    pub is_finished: bool,
}

impl<'a> Recutting<'a> {
    pub async fn new(tx: &mut Tx, schema: &Schema, all: &'a [Range], unit: &Unit) -> Result<Recutting<'a>> {
        let mut schema = schema.clone();
        schema.labels.iter_mut().chain(&mut schema.arc_labels).for_each(|label| label.retired = false);
        Ok(Recutting { text: unit.text_for(tx, &schema).await?, schema, all, unit: unit.clone() })
    }

    /// `works` are stored annotations of old units, in reading order.
    pub fn carry<'w>(&self, works: impl IntoIterator<Item = (Range, &'w Annotation)>) -> Recut {
        let mut joined = JoinedUnits::default();
        works.into_iter().for_each(|(unit, work)| joined.add(unit, work.clone()));
        let shares = Reach::of_stored(&self.schema).share_out(self.all, |_| true, joined.finish().1);
        let own = shares.units.into_iter().zip(self.all).find(|(_, range)| **range == self.unit.range);
        let share = own.map(|(share, _)| share).unwrap_or_default();
        let is_cut = share.cut.is_some() || !shares.strays.is_empty();
        if !is_indivisible(&self.schema) {
            return Recut { annotation: share.annotation, is_cut, is_finished: !is_cut };
        }
        let (text, mut shown) =
            (self.text.indexed(), self.unit.present(&self.schema, share.annotation.clone()));
        let mut is_valid = true;
        // Two trees that are joined have two roots, and a span in the context may now be out of reach.
        while let Some(problem) = validate(&self.schema, &text, self.text.range(), &shown).pop() {
            is_valid = false;
            take_out(&mut shown, problem.span);
        }
        let is_finished =
            is_valid && !is_cut && unfinished(&self.schema, &text, &self.text.tokens(), &shown).is_empty();
        let annotation = if is_valid { share.annotation } else { self.unit.store(&self.schema, shown) };
        Recut { annotation, is_cut, is_finished }
    }
}

impl Recut {
    pub fn body(self) -> String {
        json(&normalised(self.annotation))
    }
}

/// Takes away the arcs to the span at fault, or else the span. Where no span is at fault, nothing can be saved.
fn take_out(annotation: &mut Annotation, span: Option<usize>) {
    let Some(index) = span else { return *annotation = Annotation::default() };
    let (id, before) = (annotation.spans[index].id.clone(), annotation.arcs.len());
    annotation.arcs.retain(|arc| id.as_ref() != Some(&arc.to));
    if annotation.arcs.len() == before {
        let mut stays = (0..).map(|at| at != index);
        annotation.retain_spans(|_| stays.next() == Some(true));
    }
}
