//! Outside systems that can be called.
