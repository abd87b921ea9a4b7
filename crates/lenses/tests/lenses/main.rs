//! Inline cases and properties, over model-labelled examples.

mod files;
mod names;
mod notation;
mod properties;
mod proposals;
mod views;
