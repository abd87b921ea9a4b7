//! Where a phrase starts and ends in its outermost tokens, since it may leave out a Korean particle.

use goldlens_model::{Offset, Range};
use serde::{Deserialize, Serialize};

use super::passage::{Passage, Phrase};
use super::views::part;
use crate::entities::trimming::{Edge, Side, Trimmer};
use crate::training::{Failure, Training};

#[derive(Serialize, Deserialize)]
pub struct Edges {
    start: Trimmer,
    end: Trimmer,
}

impl Edges {
    pub fn train<'a>(
        training: &mut Training,
        shares: std::ops::Range<f64>,
        phrases: impl Iterator<Item = (&'a Passage, Phrase, Range)>,
    ) -> Result<Edges, Failure> {
        let (starts, ends): (Vec<_>, Vec<_>) = phrases
            .map(|(passage, (first, last), range)| {
                let whole = passage.range_of((first, last));
                let edge = |at: usize, trim: Offset| Edge {
                    token: &passage.terms[at].token,
                    label: 0,
                    trim: trim.index().unwrap_or(0),
                };
                (edge(first, range.start - whole.start), edge(last, whole.end - range.end))
            })
            .unzip();
        Ok(Edges {
            start: Trimmer::train(Side::Start, &starts, training, part(&shares, 0.0, 0.5))?,
            end: Trimmer::train(Side::End, &ends, training, part(&shares, 0.5, 1.0))?,
        })
    }

    /// Never empty. With its probability.
    pub fn range_of(&self, passage: &Passage, (first, last): Phrase) -> (Range, f32) {
        let whole = passage.range_of((first, last));
        let (back, end) = self.end.trim(Side::End, &passage.terms[last].token, 0, whole.len());
        let (on, start) = self.start.trim(Side::Start, &passage.terms[first].token, 0, whole.len() - back);
        let range =
            Range { start: whole.start + Offset::from_count(on), end: whole.end - Offset::from_count(back) };
        (range, start * end)
    }
}
