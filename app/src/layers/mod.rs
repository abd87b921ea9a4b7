//! Defining layers.
