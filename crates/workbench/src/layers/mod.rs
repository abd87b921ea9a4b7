//! Defining layers, and layers that build on others.

mod base;

pub(crate) use base::{STEPS_IN_A_CLAIM, initial_state, note_base_change};
