//! Defining layers, and layers that build on others.

mod base;
