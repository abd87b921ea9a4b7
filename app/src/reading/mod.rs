//! All layers of a document together.
