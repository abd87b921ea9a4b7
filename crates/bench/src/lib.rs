//! Drives the real `goldlens` binary from outside, as its users do. The load benchmark and the server's
//! tests are both built on it.

mod client;
mod installation;

pub use client::{Client, Reply};
pub use installation::{Installation, Server};
