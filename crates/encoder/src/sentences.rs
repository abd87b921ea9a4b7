//! Sentence embeddings.

use std::io;

use ndarray::Axis;
use serde::Deserialize;

use crate::cannot_load;
use crate::config::{Config, read_json};
use crate::hub::Hub;
use crate::network::Network;
use crate::pieces::Pieces;
use crate::weights::Weights;

/// No piece is as long, so a text can be cut before it is split.
const BYTES_PER_PIECE: usize = 32;

pub struct SentenceEncoder {
    network: Network,
    pieces: Pieces,
    longest: usize,
    takes_first: bool,
}

#[derive(Deserialize)]
struct Length {
    max_seq_length: Option<usize>,
}

#[derive(Deserialize)]
struct Pooling {
    #[serde(default)]
    pooling_mode_cls_token: bool,
}

impl SentenceEncoder {
    /// A folder, or a Hugging Face name, which is downloaded once. `progress` is told the bytes so far and in all.
    pub fn open(model: &str, progress: &mut dyn FnMut(u64, u64)) -> io::Result<SentenceEncoder> {
        let opened = Hub::from_environment().folder(model, progress).and_then(|folder| {
            let network = Network::load(&Config::read(&folder)?, Weights::open(&folder)?)?;
            let stated = read_json::<Length>(&folder, "sentence_bert_config.json")?
                .and_then(|length| length.max_seq_length);
            let pooling = read_json::<Pooling>(&folder, "1_Pooling/config.json")?;
            Ok(SentenceEncoder {
                longest: stated.unwrap_or(usize::MAX).clamp(3, network.longest()) - 2,
                takes_first: pooling.is_some_and(|pooling| pooling.pooling_mode_cls_token),
                pieces: Pieces::load(&folder)?,
                network,
            })
        });
        opened.map_err(|error| cannot_load(model, error))
    }

    /// Gives each text a vector of length 1. Of a long text, the model reads only the start.
    pub fn embed(&self, texts: &[&str]) -> io::Result<Vec<Vec<f32>>> {
        let sequences = texts.iter().map(|text| {
            let pieces =
                self.pieces.of_text(&text[..text.floor_char_boundary(self.longest * BYTES_PER_PIECE)])?;
            Ok(self.pieces.enclose(&pieces[..pieces.len().min(self.longest)]))
        });
        let encoded = self.network.encode(&sequences.collect::<io::Result<Vec<_>>>()?)?;
        let pooled = encoded.iter().map(|rows| {
            let vector = if self.takes_first { rows.row(0).to_owned() } else { rows.sum_axis(Axis(0)) };
            (&vector / vector.dot(&vector).sqrt().max(f32::MIN_POSITIVE)).to_vec()
        });
        Ok(pooled.collect())
    }
}
