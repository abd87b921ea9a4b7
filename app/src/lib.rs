//! The pages, as plain functions from workbench data to HTML. They are rendered on the server only, and every
//! form works without a script. Sections return `Html`, which keeps types shallow and builds quick.

mod blocks;
mod charts;
mod feedback;
mod form;
mod frame;
mod marked;
mod stage_chart;
mod view;
mod wording;

pub mod account;
pub mod address;
pub mod agreement;
pub mod archives;
pub mod documents;
pub mod doubts;
pub mod export;
pub mod failure;
pub mod guideline;
pub mod history;
pub mod import;
pub mod inventories;
pub mod jobs;
pub mod knowledge;
pub mod layers;
pub mod lenses;
pub mod link_audit;
pub mod linker_runs;
pub mod models;
pub mod nil_clusters;
pub mod overview;
pub mod people;
pub mod projects;
pub mod reading;
pub mod releases;
pub mod remote_bases;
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
pub mod webhooks;
pub mod work;

pub use feedback::{Done, Feedback, Fields, Refusal, Secret};
pub use frame::{Assets, DeskAssets, Page};
