//! A space of few dimensions, in which texts on one subject lie close together even where they share no word.
//!
//! This is latent semantic analysis. Only angles are wanted, and any orthonormal basis of the leading singular
//! vectors' span gives the same ones, so a few rounds of subspace iteration from a seeded start are enough.

use rustc_hash::FxHashMap;

const DIMENSIONS: usize = 48;
const VOCABULARY: usize = 16_000;
/// Of each entity, only the heaviest terms are learnt from.
const TERMS_LEARNT: usize = 32;
const ROUNDS: usize = 3;
const ROW_BYTES: usize = 4 + 4 * DIMENSIONS;

pub(crate) type Vector = [f32; DIMENSIONS];
pub(crate) const ORIGIN: Vector = [0.0; DIMENSIONS];

#[derive(Clone, Debug, Default)]
pub struct Topics {
    /// Sorted.
    terms: Vec<u32>,
    /// Each term's direction, times its rarity.
    vectors: Vec<Vector>,
}

impl Topics {
    /// A knowledge base learns from at most this many of its entities.
    pub const SAMPLE: usize = 20_000;

    /// From entities' terms. The same sample gives the same space.
    pub fn learn(sample: &[Vec<(u32, f32)>]) -> Topics {
        let texts: Vec<_> = sample.iter().take(Topics::SAMPLE).map(|terms| heaviest(terms)).collect();
        let vocabulary = commonest(&texts);
        let terms: Vec<u32> = vocabulary.iter().map(|&(term, _)| term).collect();
        let rarity: Vec<f32> =
            vocabulary.iter().map(|&(_, count)| (1.0 + texts.len() as f32 / count as f32).ln()).collect();
        let row = |text: &Vec<(u32, f32)>| {
            let known =
                text.iter().filter_map(|&(term, weight)| Some((terms.binary_search(&term).ok()?, weight)));
            let mut row: Vec<_> = known.map(|(at, weight)| (at, weight.sqrt() * rarity[at])).collect();
            let length = row.iter().map(|(_, value)| value * value).sum::<f32>().sqrt();
            row.iter_mut().for_each(|(_, value)| *value /= length);
            row
        };
        let rows: Vec<_> = texts.iter().map(row).collect();

        let mut vectors: Vec<Vector> = terms.iter().map(|&term| random_vector(term)).collect();
        for _ in 0..ROUNDS {
            let mut next = vec![ORIGIN; terms.len()];
            for row in &rows {
                let mut text = ORIGIN;
                row.iter().for_each(|&(at, value)| add(&mut text, &vectors[at], value));
                row.iter().for_each(|&(at, value)| add(&mut next[at], &text, value));
            }
            orthonormalise(&mut next);
            vectors = next;
        }
        for (vector, rarity) in vectors.iter_mut().zip(rarity) {
            *vector = vector.map(|value| value * rarity);
        }
        Topics { terms, vectors }
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let rows = self.terms.iter().zip(&self.vectors);
        let words = rows.flat_map(|(&term, vector)| std::iter::once(term).chain(vector.map(f32::to_bits)));
        words.flat_map(u32::to_le_bytes).collect()
    }

    pub fn from_bytes(bytes: &[u8]) -> Option<Topics> {
        let mut topics = Topics::default();
        for row in bytes.chunks(ROW_BYTES) {
            let word = |at: usize| Some(u32::from_le_bytes(row.get(4 * at..4 * at + 4)?.try_into().ok()?));
            let mut vector = ORIGIN;
            for (at, value) in vector.iter_mut().enumerate() {
                *value = Some(f32::from_bits(word(at + 1)?)).filter(|value| value.abs() < 1e6)?;
            }
            topics.terms.push(word(0)?);
            topics.vectors.push(vector);
        }
        topics.terms.is_sorted().then_some(topics)
    }

    pub(crate) fn vocabulary(&self) -> usize {
        self.terms.len()
    }

    /// Where a text of these weighted terms lies: at length 1, or at the origin if no term is known.
    pub(crate) fn place(&self, terms: &[(u32, f32)]) -> Vector {
        let mut sum = ORIGIN;
        for (term, weight) in terms {
            if let Ok(at) = self.terms.binary_search(term) {
                add(&mut sum, &self.vectors[at], weight.max(0.0).sqrt());
            }
        }
        let length = dot(&sum, &sum).sqrt();
        if length > 1e-4 { sum.map(|value| value / length) } else { ORIGIN }
    }
}

pub(crate) fn add(sum: &mut [f32], vector: &[f32], times: f32) {
    sum.iter_mut().zip(vector).for_each(|(sum, value)| *sum += times * value);
}

fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

pub(crate) fn cosine(a: &[f32], b: &[f32]) -> f32 {
    let lengths = (dot(a, a) * dot(b, b)).sqrt();
    if lengths > 1e-4 { dot(a, b) / lengths } else { 0.0 }
}

fn heaviest(terms: &[(u32, f32)]) -> Vec<(u32, f32)> {
    let mut terms: Vec<_> = terms.iter().copied().filter(|&(_, weight)| weight > 0.0).collect();
    terms.sort_by(|a, b| b.1.total_cmp(&a.1));
    terms.truncate(TERMS_LEARNT);
    terms
}

/// The terms that most texts have, with how many, sorted by term.
fn commonest(texts: &[Vec<(u32, f32)>]) -> Vec<(u32, u32)> {
    let mut counts = FxHashMap::default();
    texts.iter().flatten().for_each(|&(term, _)| *counts.entry(term).or_insert(0) += 1);
    let mut counts: Vec<(u32, u32)> = counts.into_iter().collect();
    counts.sort_unstable_by_key(|&(term, count)| (std::cmp::Reverse(count), term));
    counts.truncate(VOCABULARY);
    counts.sort_unstable();
    counts
}

fn random_vector(seed: u32) -> Vector {
    let mut state = u64::from(seed);
    ORIGIN.map(|_| {
        state = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (state ^ (state >> 31)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        ((mixed ^ (mixed >> 29)).wrapping_mul(0x94d0_49bb_1331_11eb) >> 40) as f32 / (1 << 23) as f32 - 1.0
    })
}

/// Gram-Schmidt on the columns. A column that adds nothing new, as in a small sample, becomes zero.
fn orthonormalise(rows: &mut [Vector]) {
    let mut sizes = ORIGIN;
    rows.iter().for_each(|row| add(&mut sizes, &row.map(|value| value * value), 1.0));
    for column in 0..DIMENSIONS {
        let mut products = ORIGIN;
        rows.iter().for_each(|row| add(&mut products, row, row[column]));
        let square = products[column];
        let scale = if square > 1e-7 * sizes[column] { square.sqrt().recip() } else { 0.0 };
        for row in rows.iter_mut() {
            row[column] *= scale;
            let unit = row[column];
            add(&mut row[column + 1..], &products[column + 1..], -unit * scale);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn texts_on_one_subject_are_close_without_a_shared_word() {
        // Forty subjects of ten words, and texts of four words from one subject.
        let text = |n: u32| [0, 1, 3, 7].map(|step| (n % 40 * 10 + (n / 40 + step) % 10, 0.25)).to_vec();
        let sample: Vec<_> = (0..400).map(text).collect();
        let topics = Topics::from_bytes(&Topics::learn(&sample).to_bytes()).unwrap();
        assert_eq!(topics.to_bytes(), Topics::learn(&sample).to_bytes());
        let place = |terms: [u32; 3]| topics.place(&terms.map(|term| (term, 0.3)));
        assert!(cosine(&place([0, 1, 2]), &place([3, 4, 5])) > 0.7);
        assert!(cosine(&place([0, 1, 2]), &place([13, 14, 15])) < 0.3);
        assert_eq!(place([900, 901, 902]), ORIGIN);
        assert!(Topics::from_bytes(&topics.to_bytes()[1..]).is_none());
    }
}
