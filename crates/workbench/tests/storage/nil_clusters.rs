//! The gold's NIL clusters.
