//! A layer's models, which learn from its gold.
//!
//! `policy` says when one is trained, `sample` on what, and `upkeep` sees to it under a lease. `pieces` reads text as
//! learners take it, and `learning` trains and scores without I/O. `storage` keeps the latest model, `predicting` uses
//! it, and `standing` and `uptake` tell managers of it.

mod items;
mod knowing;
mod learning;
mod pieces;
mod policy;
mod predicting;
mod sample;
mod settings;
mod showing;
mod standing;
mod storage;
mod training;
mod upkeep;
mod uptake;

pub use self::learning::{HeldOutLabel, LearningPoint, ModelScore};
pub use self::policy::{DEFAULT_MODEL_THRESHOLD, FEWEST_HELD_OUT_ITEMS};
pub use self::settings::{ModelSettings, ModelSettingsChange};
pub use self::standing::{ModelStanding, TrainedModel};
pub(crate) use self::storage::{LayerModel, LoadedModels, retire_models_of};
pub(crate) use self::upkeep::ModelUpkeep;
pub use self::uptake::SuggestionUptake;

/// A model's suggestions are stored like a batch's, under this plus its id.
pub(crate) const MODEL_BATCHES: i64 = 1 << 40;
