//! Runs scored against the gold.
