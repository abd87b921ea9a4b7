//! Agreement, from annotations to figures. The sample annotations are model-labelled.

mod documents;
mod notation;
mod papers;
mod properties;
mod spans;
