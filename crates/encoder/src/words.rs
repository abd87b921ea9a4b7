//! A vector or a label for each word. The caller cuts the words, so its offsets stay exact.

use std::io;
use std::path::Path;

use ndarray::Array2;

use crate::config::Config;
use crate::hub::Hub;
use crate::network::{Linear, Network, softmax};
use crate::pieces::Pieces;
use crate::weights::Weights;
use crate::windows::windows;
use crate::{cannot_load, invalid};

/// The top layers of a masked language model serve its own task; those below say more about a word.
const FEATURE_DEPTH: f32 = 2.0 / 3.0;
/// In pieces. Models are tuned on sentences, and tag badly at positions far beyond those.
const WINDOW: usize = 128;
const MOST_PIECES_PER_WORD: usize = 24;

/// A frozen encoder, as a source of features.
pub struct WordEncoder {
    network: Network,
    pieces: Pieces,
}

pub struct TokenClassifier {
    encoder: WordEncoder,
    head: Linear,
    labels: Vec<String>,
}

impl WordEncoder {
    /// As [`crate::SentenceEncoder::open`].
    pub fn open(model: &str, progress: &mut dyn FnMut(u64, u64)) -> io::Result<WordEncoder> {
        let opened = Hub::from_environment().folder(model, progress).and_then(|folder| {
            let mut encoder = WordEncoder::load(&folder, &Config::read(&folder)?)?;
            encoder.network.keep_layers(FEATURE_DEPTH);
            Ok(encoder)
        });
        opened.map_err(|error| cannot_load(model, error))
    }

    fn load(folder: &Path, config: &Config) -> io::Result<WordEncoder> {
        Ok(WordEncoder {
            network: Network::load(config, Weights::open(folder)?)?,
            pieces: Pieces::load(folder)?,
        })
    }

    pub fn width(&self) -> usize {
        self.network.width()
    }

    /// For each sentence, its words' vectors one after another. Several short sentences at once are quicker.
    pub fn encode(&self, sentences: &[&[&str]]) -> io::Result<Vec<Vec<f32>>> {
        Ok(self.rows(sentences)?.into_iter().map(|rows| rows.into_iter().collect()).collect())
    }

    /// A word has the row of its first piece.
    fn rows(&self, sentences: &[&[&str]]) -> io::Result<Vec<Array2<f32>>> {
        let (mut sequences, mut wanted) = (Vec::new(), Vec::new());
        for (sentence, words) in sentences.iter().enumerate() {
            let (mut pieces, mut word_at) = (Vec::new(), Vec::new());
            for (number, word) in words.iter().enumerate() {
                let own = self.pieces.of_word(&word[..word.floor_char_boundary(256)])?;
                for (place, piece) in own.into_iter().take(MOST_PIECES_PER_WORD).enumerate() {
                    pieces.push(piece);
                    word_at.push((place == 0).then_some(number));
                }
            }
            for window in windows(pieces.len(), self.network.longest().min(WINDOW) - 2) {
                let rows = window.taken.filter_map(|at| Some((at - window.read.start + 1, word_at[at]?)));
                wanted.push((sentence, rows.collect::<Vec<_>>()));
                sequences.push(self.pieces.enclose(&pieces[window.read]));
            }
        }
        let mut all: Vec<_> =
            sentences.iter().map(|words| Array2::zeros((words.len(), self.width()))).collect();
        for (encoded, (sentence, rows)) in self.network.encode(&sequences)?.iter().zip(wanted) {
            rows.into_iter().for_each(|(row, word)| all[sentence].row_mut(word).assign(&encoded.row(row)));
        }
        Ok(all)
    }
}

impl TokenClassifier {
    /// As [`crate::SentenceEncoder::open`].
    pub fn open(model: &str, progress: &mut dyn FnMut(u64, u64)) -> io::Result<TokenClassifier> {
        let opened = Hub::from_environment().folder(model, progress).and_then(|folder| {
            let config = Config::read(&folder)?;
            if !config.architectures.iter().any(|name| name.ends_with("ForTokenClassification")) {
                return Err(invalid("it is not a token-classification model"));
            }
            let encoder = WordEncoder::load(&folder, &config)?;
            let head = Linear::load(&encoder.network.weights, "classifier", encoder.width())?;
            if !config.id2label.keys().copied().eq(0..head.outputs()) {
                return Err(invalid("its config.json does not name each of its labels"));
            }
            Ok(TokenClassifier { encoder, head, labels: config.id2label.into_values().collect() })
        });
        opened.map_err(|error| cannot_load(model, error))
    }

    /// Such as `O` and `B-PER`.
    pub fn labels(&self) -> &[String] {
        &self.labels
    }

    /// For each sentence, each word's probability of each label, one word after another. A word that the model
    /// cannot see, such as a zero-width space, has every label equally.
    pub fn classify(&self, sentences: &[&[&str]]) -> io::Result<Vec<Vec<f32>>> {
        let classified = self.encoder.rows(sentences)?.into_iter().map(|rows| {
            let mut scores = self.head.apply(&rows);
            for (mut scores, row) in scores.rows_mut().into_iter().zip(rows.rows()) {
                if row.iter().all(|&value| value == 0.0) {
                    scores.fill(0.0);
                }
                softmax(scores);
            }
            scores.into_iter().collect()
        });
        Ok(classified.collect())
    }
}
