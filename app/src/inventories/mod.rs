//! Sense inventories.
