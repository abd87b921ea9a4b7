//! Drives the real `goldlens` binary from outside, as its users do. The benchmarks and the server's tests are
//! built on it.

mod annotator;
mod client;
mod connection;
mod crowd;
mod installation;
mod measure;
mod own_postgres;
mod trial;

pub use annotator::{Annotator, LAYER, Task, run_loop};
pub use client::{Client, Reply};
pub use connection::Connection;
pub use crowd::{Balancer, Crowd, Habits, Shift};
pub use installation::{Installation, Server};
pub use measure::{Subject, in_parallel, milliseconds, percentile, percentile_of, timed};
pub use own_postgres::{OwnPostgres, ask_postgres};
pub use trial::{Trial, TrialReport};
