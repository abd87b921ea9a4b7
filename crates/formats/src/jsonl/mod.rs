//! JSON Lines, one document a line: the format that loses nothing.

mod read;
mod write;

pub use self::read::open;
pub(crate) use self::write::encoder;
