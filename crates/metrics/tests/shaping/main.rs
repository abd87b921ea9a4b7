//! Statistics, samples, splits and core sets.

mod consistency;
mod core_sets;
mod corpus;
mod sampling;
mod statistics;
mod trials;
