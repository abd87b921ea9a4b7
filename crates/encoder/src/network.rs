//! The encoder's forward pass.

use std::io;

use ndarray::{Array1, Array2, ArrayViewMut1, s};
use safetensors::tensor::TensorInfo;

use crate::config::Config;
use crate::invalid;
use crate::weights::Weights;

/// Short sequences are multiplied together, up to about this many rows.
const BATCH_ROWS: usize = 512;

pub struct Network {
    /// The pieces' vectors stay in the file: they are most of a multilingual model, and a text needs few.
    pub weights: Weights,
    pieces: TensorInfo,
    /// With the first segment's vector added.
    positions: Array2<f32>,
    norm: Norm,
    layers: Vec<Layer>,
    heads: usize,
}

struct Layer {
    query: Linear,
    key: Linear,
    value: Linear,
    attended: Linear,
    attended_norm: Norm,
    widen: Linear,
    narrow: Linear,
    norm: Norm,
}

pub struct Linear {
    weight: Array2<f32>,
    bias: Array1<f32>,
}

struct Norm {
    weight: Array1<f32>,
    bias: Array1<f32>,
    epsilon: f32,
}

impl Network {
    pub fn load(config: &Config, weights: Weights) -> io::Result<Network> {
        let pieces = weights.find("embeddings.word_embeddings.weight")?.clone();
        let (width, heads) = (pieces.shape.get(1).copied().unwrap_or(0), config.num_attention_heads);
        let mut positions = weights.matrix("embeddings.position_embeddings.weight", width)?;
        if width == 0 || !width.is_multiple_of(heads) || positions.nrows() < 16 {
            return Err(invalid("its config.json does not fit its weights"));
        }
        if let Ok(segments) = weights.find("embeddings.token_type_embeddings.weight") {
            positions += &weights.row(segments, 0)?.into_shape_with_order(width).map_err(invalid)?;
        }
        if config.is_roberta() {
            // Its first two positions are for padding.
            positions = positions.slice_move(s![2.., ..]);
        }
        let norm = |name: &str| -> io::Result<Norm> {
            Ok(Norm {
                weight: weights.vector(&format!("{name}.weight"), width)?,
                bias: weights.vector(&format!("{name}.bias"), width)?,
                epsilon: config.layer_norm_eps.unwrap_or(1e-12),
            })
        };
        let layer = |number| {
            let [query, key, value, attended, attended_norm, widen, narrow, last] = names(config, number);
            let back = |name, inputs| {
                let linear = Linear::load(&weights, name, inputs)?;
                (linear.outputs() == width)
                    .then_some(linear)
                    .ok_or_else(|| invalid(format!("{name} has the wrong shape")))
            };
            let widen = Linear::load(&weights, &widen, width)?;
            Ok(Layer {
                query: back(&query, width)?,
                key: back(&key, width)?,
                value: back(&value, width)?,
                attended: back(&attended, width)?,
                attended_norm: norm(&attended_norm)?,
                narrow: back(&narrow, widen.outputs())?,
                widen,
                norm: norm(&last)?,
            })
        };
        let layers = (0..config.num_hidden_layers).map(layer).collect::<io::Result<_>>()?;
        Ok(Network { norm: norm("embeddings.LayerNorm")?, weights, pieces, positions, layers, heads })
    }

    pub fn width(&self) -> usize {
        self.positions.ncols()
    }

    /// In pieces, the two that enclose a sequence included.
    pub fn longest(&self) -> usize {
        self.positions.nrows()
    }

    /// Drops the layers above a share of them.
    pub fn keep_layers(&mut self, share: f32) {
        self.layers.truncate((self.layers.len() as f32 * share).ceil() as usize);
    }

    /// For each sequence, a row per piece.
    pub fn encode(&self, sequences: &[Vec<u32>]) -> io::Result<Vec<Array2<f32>>> {
        let mut rows = 0;
        let batches = sequences.split_inclusive(|sequence| {
            rows = if rows >= BATCH_ROWS { sequence.len() } else { rows + sequence.len() };
            rows >= BATCH_ROWS
        });
        let mut encoded = Vec::new();
        for batch in batches {
            let mut states = Array2::zeros((batch.iter().map(Vec::len).sum(), self.width()));
            let placed = batch.iter().flat_map(|sequence| sequence.iter().enumerate());
            for (mut row, (position, &piece)) in states.rows_mut().into_iter().zip(placed) {
                row.assign(&(self.weights.row(&self.pieces, piece as usize)? + self.positions.row(position)));
            }
            let mut end = 0;
            let spans: Vec<_> = batch
                .iter()
                .map(|sequence| {
                    end += sequence.len();
                    end - sequence.len()..end
                })
                .collect();
            let first = self.norm.apply(states);
            let last =
                self.layers.iter().fold(first, |states, layer| layer.apply(states, &spans, self.heads));
            encoded.extend(spans.into_iter().map(|span| last.slice(s![span, ..]).to_owned()));
        }
        Ok(encoded)
    }
}

/// In the order of `Layer`'s fields.
fn names(config: &Config, layer: usize) -> [String; 8] {
    if config.model_type == "distilbert" {
        [
            "attention.q_lin",
            "attention.k_lin",
            "attention.v_lin",
            "attention.out_lin",
            "sa_layer_norm",
            "ffn.lin1",
            "ffn.lin2",
            "output_layer_norm",
        ]
        .map(|name| format!("transformer.layer.{layer}.{name}"))
    } else {
        [
            "attention.self.query",
            "attention.self.key",
            "attention.self.value",
            "attention.output.dense",
            "attention.output.LayerNorm",
            "intermediate.dense",
            "output.dense",
            "output.LayerNorm",
        ]
        .map(|name| format!("encoder.layer.{layer}.{name}"))
    }
}

impl Layer {
    /// A row attends only to the rows of its own span.
    fn apply(&self, states: Array2<f32>, spans: &[std::ops::Range<usize>], heads: usize) -> Array2<f32> {
        let size = states.ncols() / heads;
        let queries = self.query.apply(&states) / (size as f32).sqrt();
        let (keys, values) = (self.key.apply(&states), self.value.apply(&states));
        let mut mixed = Array2::zeros(states.raw_dim());
        for span in spans {
            for head in 0..heads {
                let part = s![span.clone(), head * size..(head + 1) * size];
                let mut attention = queries.slice(part).dot(&keys.slice(part).t());
                attention.rows_mut().into_iter().for_each(softmax);
                mixed.slice_mut(part).assign(&attention.dot(&values.slice(part)));
            }
        }
        let states = self.attended_norm.apply(self.attended.apply(&mixed) + states);
        let gelu = |x: f32| 0.5 * x * (1.0 + libm::erff(x * std::f32::consts::FRAC_1_SQRT_2));
        self.norm.apply(self.narrow.apply(&self.widen.apply(&states).mapv_into(gelu)) + states)
    }
}

impl Linear {
    pub fn load(weights: &Weights, name: &str, inputs: usize) -> io::Result<Linear> {
        let weight = weights.matrix(&format!("{name}.weight"), inputs)?;
        Ok(Linear { bias: weights.vector(&format!("{name}.bias"), weight.nrows())?, weight })
    }

    pub fn outputs(&self) -> usize {
        self.bias.len()
    }

    pub fn apply(&self, rows: &Array2<f32>) -> Array2<f32> {
        let mut product =
            Array2::from_shape_fn((rows.nrows(), self.outputs()), |(_, output)| self.bias[output]);
        ndarray::linalg::general_mat_mul(1.0, rows, &self.weight.t(), 1.0, &mut product);
        product
    }
}

impl Norm {
    fn apply(&self, mut rows: Array2<f32>) -> Array2<f32> {
        for mut row in rows.rows_mut() {
            row -= row.mean().unwrap_or(0.0);
            row /= (row.dot(&row) / row.len() as f32 + self.epsilon).sqrt();
            row *= &self.weight;
            row += &self.bias;
        }
        rows
    }
}

pub fn softmax(mut row: ArrayViewMut1<f32>) {
    let most = row.fold(f32::MIN, |most, &value| most.max(value));
    row.mapv_inplace(|value| (value - most).exp());
    row /= row.sum();
}
