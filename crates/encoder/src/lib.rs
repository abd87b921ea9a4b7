//! Pretrained transformer encoders of the BERT family (BERT, DistilBERT, RoBERTa, XLM-R), run on one core.
//!
//! The network is written on `ndarray`, since a framework would add minutes to every build for one architecture.

mod config;
mod hub;
mod network;
mod pieces;
mod sentences;
mod weights;
mod windows;
mod words;

use std::fmt::Display;
use std::io;

pub use sentences::SentenceEncoder;
pub use words::{TokenClassifier, WordEncoder};

fn invalid(message: impl Display) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, message.to_string())
}

fn cannot_load(model: &str, error: io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("cannot load the model {model}: {error}"))
}
