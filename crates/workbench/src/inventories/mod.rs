//! Sense inventories.

use goldlens_model::{Annotation, Range, Schema, SenseOffer};

use crate::Result;
use crate::access::Seat;
use crate::db::Source;

/// What the layer's inventory has for a unit's words.
pub(crate) async fn offers(
    _: &mut impl Source,
    _: &Seat,
    _: &Schema,
    _text: &str,
    _tokens: &[Range],
    _base: &[Annotation],
) -> Result<Vec<SenseOffer>> {
    Ok(Vec::new())
}
