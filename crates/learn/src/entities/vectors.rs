//! A frozen encoder's vectors, as features.

use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};

use crate::training::{Failure, Training, WordVectors};

/// What a training keeps: 174,000 words at 768 numbers each. Sentences beyond that are learnt without vectors.
const MOST_BYTES: usize = 512 << 20;
/// About a second's work, so that a training can be followed and stopped.
const BATCH_WORDS: usize = 200;

/// Gives each number of a vector the mean 0 and the variance 1, as encoders have a few that dwarf the rest.
#[derive(Serialize, Deserialize)]
pub struct Scaling {
    means_and_factors: Vec<(f32, f32)>,
}

/// The first few items, which have about a batch of words and are at least one.
pub fn batch<T>(items: &[T], words: impl Fn(&T) -> usize) -> &[T] {
    let mut total = 0;
    let is_full = |item| {
        total += words(item);
        total >= BATCH_WORDS
    };
    items.iter().position(is_full).map_or(items, |last| &items[..=last])
}

/// Each sentence's vectors. `width` is set by the first, if it is 0, and all must have it.
pub fn encode(
    encoder: &WordVectors,
    sentences: &[&[&str]],
    width: &mut usize,
) -> Result<Vec<Vec<f32>>, Failure> {
    let vectors = encoder(sentences).map_err(|why| Failure::Because(format!("the encoder failed: {why}")))?;
    let is_sound = |(numbers, words): (&Vec<f32>, &&[&str])| {
        !numbers.is_empty()
            && numbers.len() % words.len() == 0
            && numbers.iter().all(|number| number.is_finite())
    };
    if vectors.len() != sentences.len() || !vectors.iter().zip(sentences).all(is_sound) {
        return Err(Failure::Because("the encoder did not give a vector for each word".into()));
    }
    for own in vectors.iter().zip(sentences).map(|(numbers, words)| numbers.len() / words.len()) {
        if *width == 0 {
            *width = own;
        } else if own != *width {
            return Err(Failure::Because(format!(
                "the encoder gives {own} numbers for a word, and the model was trained with one that gives {width}"
            )));
        }
    }
    Ok(vectors)
}

/// The scaled vectors of as many sentences as fit, chosen at random; the others' are empty.
pub fn encode_all(
    encoder: &WordVectors,
    sentences: &[Vec<&str>],
    training: &mut Training,
    share: f64,
) -> Result<(Scaling, Vec<Vec<f32>>), Failure> {
    let (mut all, mut order) = (vec![Vec::new(); sentences.len()], Vec::from_iter(0..sentences.len()));
    order.shuffle(&mut training.random());
    let (mut done, mut bytes, mut width) = (0, 0, 0);
    while done < order.len() && bytes < MOST_BYTES {
        training.report(share * (done as f64 / order.len() as f64).max(bytes as f64 / MOST_BYTES as f64))?;
        let numbers = batch(&order[done..], |&number| sentences[number].len());
        let words: Vec<_> = numbers.iter().map(|&number| &sentences[number][..]).collect();
        for (&number, vectors) in numbers.iter().zip(encode(encoder, &words, &mut width)?) {
            bytes += size_of_val(&vectors[..]);
            all[number] = vectors;
        }
        done += numbers.len();
    }
    let scaling = Scaling::of(all.iter().flat_map(|vectors| vectors.chunks(width)), width);
    all.iter_mut().for_each(|vectors| scaling.apply(vectors));
    Ok((scaling, all))
}

impl Scaling {
    fn of<'a>(vectors: impl Iterator<Item = &'a [f32]>, width: usize) -> Scaling {
        let (mut sums, mut count) = (vec![(0.0, 0.0); width], 0.0);
        for vector in vectors {
            count += 1.0;
            for ((sum, squares), number) in
                sums.iter_mut().zip(vector.iter().map(|&number| f64::from(number)))
            {
                (*sum, *squares) = (*sum + number, *squares + number * number);
            }
        }
        let scale = |(sum, squares): (f64, f64)| {
            let (mean, variance) = (sum / count, squares / count - (sum / count).powi(2));
            (mean as f32, if variance > 1e-10 { variance.sqrt().recip() as f32 } else { 0.0 })
        };
        Scaling { means_and_factors: sums.into_iter().map(scale).collect() }
    }

    pub fn width(&self) -> usize {
        self.means_and_factors.len()
    }

    pub fn apply(&self, vectors: &mut [f32]) {
        for (number, (mean, factor)) in vectors.iter_mut().zip(self.means_and_factors.iter().cycle()) {
            *number = ((*number - mean) * factor).clamp(-8.0, 8.0);
        }
    }
}
