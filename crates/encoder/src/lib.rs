//! Pretrained transformer encoders.

use std::io;

pub struct SentenceEncoder {}

impl SentenceEncoder {
    /// A folder, or a Hugging Face name, which is downloaded once. `progress` is told the bytes so far and in all.
    pub fn open(_model: &str, _progress: &mut dyn FnMut(u64, u64)) -> io::Result<SentenceEncoder> {
        Err(io::ErrorKind::Unsupported.into())
    }

    /// Gives each text a vector of length 1.
    pub fn embed(&self, _texts: &[&str]) -> io::Result<Vec<Vec<f32>>> {
        Err(io::ErrorKind::Unsupported.into())
    }
}
