//! The pages, as plain functions from workbench data to HTML. They are rendered on the server only, and every
//! form works without a script. Sections return `AnyView`, which keeps types shallow and builds quick.

pub mod address;
mod feedback;
mod form;
mod frame;

pub mod failure;
pub mod sign_in;
pub mod work;

pub use feedback::{Done, Feedback, Fields, Refusal, Secret};
pub use frame::{Assets, Page};
