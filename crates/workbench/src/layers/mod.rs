//! Defining layers, and layers that build on others.

mod adding;
mod advice;
mod backfill;
mod base;
mod building;
mod changing;
mod definition;
mod planning;
mod soundness;
mod tightening;

pub use adding::NewLayer;
pub use backfill::LayerPreparation;
pub(crate) use backfill::preparation;
pub(crate) use base::{STEPS_IN_A_CLAIM, gold_over, initial_state, note_base_change};
pub use building::units_of;
pub use changing::{ArcLabelChanges, LayerChange};
pub use definition::*;
pub(crate) use planning::planned_layers;
pub(crate) use soundness::check_schema;
