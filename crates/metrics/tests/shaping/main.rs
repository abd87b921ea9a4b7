//! Statistics, samples, splits and core sets.

mod core_sets;
mod corpus;
mod sampling;
mod statistics;
mod trials;
