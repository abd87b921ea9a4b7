//! Drives the real `goldlens` binary from outside, as its users do. The benchmarks and the server's tests are
//! built on it.

mod annotator;
mod client;
mod installation;
mod measure;

pub use annotator::{Annotator, LAYER, Task, run_loop};
pub use client::{Client, Reply};
pub use installation::{Installation, Server};
pub use measure::{Subject, milliseconds, percentile, timed};
