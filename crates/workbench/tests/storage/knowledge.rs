//! A project's knowledge bases.
