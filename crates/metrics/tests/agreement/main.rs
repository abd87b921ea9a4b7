//! Agreement, from annotations to figures. The sample annotations are model-labelled.

mod documents;
mod kinds;
mod layers;
mod notation;
mod papers;
mod properties;
mod runs;
mod scoring;
mod spans;
