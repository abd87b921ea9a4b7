//! Each kind of layer's own measures, between a key and a response.
//!
//! [`score`] turns two annotations of one unit or document into [`Tallies`], which add up and subtract. Every ratio
//! is derived last, so sums of units can be stored and resampled.

mod arcs;
mod assignment;
mod catalogue;
mod chains;
mod choice;
mod file_schema;
mod pairing;
mod spans;
mod tallies;

pub(crate) use assignment::heaviest_edges;
pub use catalogue::{Description, Measure};
pub use choice::{Choice, Facet, Pick};
pub use file_schema::schema_for;
use goldlens_model::vocabulary::PREDICATE;
use goldlens_model::{Annotation, LayerKind, Schema};
pub(crate) use pairing::{composed, pair_closest, place};
pub(crate) use spans::answers;
pub use tallies::{Score, Tallies, Tally};

/// What the first of two annotations is to the second.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// It is right.
    Key,
    /// Neither is: one sense in common is agreement, and accuracy is over the words that both gave a sense.
    Peer,
}

/// Both must count their offsets alike, and have labels by name.
pub fn score(schema: &Schema, key: &Annotation, response: &Annotation) -> Tallies {
    score_choices(schema, Standing::Key, [key, response], &mut |_| {})
}

/// Also tells `visit` of every choice that either side made, with what the other did there.
pub fn score_choices<'a>(
    schema: &Schema,
    standing: Standing,
    sides: [&'a Annotation; 2],
    visit: &mut dyn FnMut(Choice<'a>),
) -> Tallies {
    let mut scorer = Scorer { schema, standing, sides, visit, tallies: Tallies::default() };
    match schema.kind {
        LayerKind::Morphology => scorer.morphology(),
        LayerKind::Senses => scorer.senses(|_| true),
        LayerKind::ZeroAnaphora => scorer.zero_anaphora(),
        LayerKind::Dependencies => scorer.dependencies(),
        LayerKind::Roles => {
            scorer.senses(|span| span.label == PREDICATE);
            scorer.arcs(Facet::Roles, Measure::ArgumentIdentification, Measure::ArgumentClassification);
        }
        LayerKind::Entities | LayerKind::Coreference => {}
    }
    if catalogue::has_free_arcs(schema) {
        scorer.arcs(Facet::Arcs, Measure::UnlabelledArcs, Measure::LabelledArcs);
    }
    if schema.chains {
        scorer.chains();
    }
    scorer.features();
    scorer.tallies
}

struct Scorer<'a, 'b> {
    schema: &'b Schema,
    standing: Standing,
    sides: [&'a Annotation; 2],
    visit: &'b mut dyn FnMut(Choice<'a>),
    tallies: Tallies,
}
