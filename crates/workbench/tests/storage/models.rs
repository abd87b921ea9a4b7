//! A layer's models, which learn from its gold.
