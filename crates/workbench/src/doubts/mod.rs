//! What a model is unsure of, and where it contradicts the gold.
