//! The pages, as plain functions from workbench data to HTML. They are rendered on the server only, and every
//! form works without a script. Sections return `AnyView`, which keeps types shallow and builds quick.

mod blocks;
mod charts;
mod feedback;
mod form;
mod frame;
mod marked;
mod stage_chart;
mod wording;

pub mod account;
pub mod address;
pub mod agreement;
pub mod documents;
pub mod export;
pub mod failure;
pub mod guideline;
pub mod history;
pub mod import;
pub mod inventories;
pub mod jobs;
pub mod layers;
pub mod lenses;
pub mod overview;
pub mod people;
pub mod projects;
pub mod reading;
pub mod releases;
pub mod review;
pub mod runs;
pub mod scores;
pub mod search;
pub mod services;
pub mod settings;
pub mod shaping;
pub mod sign_in;
pub mod unit;
pub mod units;
pub mod validating;
pub mod work;

pub use feedback::{Done, Feedback, Fields, Refusal, Secret};
pub use frame::{Assets, DeskAssets, Page};
