//! Fits a run to a gold that has the same text cut into other documents, as sentences against whole articles.

use std::collections::BTreeMap;
use std::ops::Range as Stretch;

use goldlens_model::{Document, DocumentLayer, LayerKind, Range, Schema};

use super::aligning::{Letters, letters, move_layer};
use crate::agreement::split;

/// A text that does not follow on from the last is looked for if it has this many bytes, so that it is no chance.
const SHORTEST_SOUGHT: usize = 20;
/// Each search may read all the texts.
const MOST_SEARCHES: usize = 500;

#[derive(Default)]
pub(super) struct Recut {
    /// By the position of a document among the gold's that were given.
    pub layers: BTreeMap<usize, BTreeMap<String, DocumentLayer>>,
    /// The positions of the run's documents that found a place.
    pub used: Vec<usize>,
    /// Spans that run across the end of a document of the gold, or lie outside them all.
    pub lost: usize,
}

/// The letters of some documents in a row.
struct Stream {
    text: String,
    /// In bytes.
    documents: Vec<Stretch<usize>>,
}

/// Letters that a document of the run shares with one of the gold: the gold's and the run's position and numbers.
type Shared = [(usize, Stretch<usize>); 2];

pub(super) fn recut(gold: &[&Document], run: &[&Document]) -> Recut {
    let streams = [gold, run].map(Stream::of);
    let size = |shared: &[Shared]| shared.iter().map(|[(_, numbers), _]| numbers.len()).sum::<usize>();
    let mut shared = streams[0].find(&streams[1]);
    if size(&shared) < streams[0].text.chars().count() {
        let reversed: Vec<Shared> = streams[1].find(&streams[0]).into_iter().map(|[a, b]| [b, a]).collect();
        shared = if size(&reversed) > size(&shared) { reversed } else { shared };
    }
    let mut recut = Recut::default();
    let mut targets: BTreeMap<usize, Letters> = BTreeMap::new();
    for pieces in shared.chunk_by(|a, b| a[1].0 == b[1].0) {
        let (source, from) = (pieces[0][1].0, Letters::of(&run[pieces[0][1].0].text));
        recut.used.push(source);
        let units: Vec<Range> = pieces.iter().map(|[_, (_, numbers)]| from.range(numbers.clone())).collect();
        for (name, layer) in &run[source].layers {
            let schema = Schema::of_kind(LayerKind::named(name).unwrap_or_default());
            // This takes the white space off the edges of spans, as the units have none there.
            let mut layer = layer.clone();
            move_layer(&mut layer, |range| Some(from.range(from.numbers(range))));
            let text = units[0].union(units[units.len() - 1]);
            let parts = split(&schema, &layer.annotation, &units, text);
            let mut kept = 0;
            for ((mut annotation, unit), [(target, to), (_, own)]) in
                parts.into_iter().zip(&units).zip(pieces)
            {
                annotation.retain_spans(|span| unit.contains(span.range()));
                if annotation.spans.iter().any(|span| span.id.is_some()) {
                    annotation.rename_spans(|at, _| format!("{source}.{at}"));
                }
                kept += annotation.spans.len();
                let mut part = DocumentLayer { annotation, covered: Some(covered_of(*unit, &layer)) };
                let letters = targets.entry(*target).or_insert_with(|| Letters::of(&gold[*target].text));
                move_layer(&mut part, |range| {
                    let numbers = from.numbers(range);
                    Some(
                        letters
                            .range(numbers.start + to.start - own.start..numbers.end + to.start - own.start),
                    )
                });
                let whole = recut.layers.entry(*target).or_default().entry(name.clone()).or_default();
                whole.annotation.append(part.annotation);
                whole.covered.get_or_insert_default().extend(part.covered.into_iter().flatten());
            }
            recut.lost += layer.annotation.spans.len().saturating_sub(kept);
        }
    }
    recut
}

fn covered_of(unit: Range, layer: &DocumentLayer) -> Vec<Range> {
    let Some(covered) = &layer.covered else { return vec![unit] };
    let near = covered[covered.partition_point(|range| range.end <= unit.start)..].iter();
    let near = near.take_while(|range| range.start < unit.end);
    near.map(|range| Range { start: range.start.max(unit.start), end: range.end.min(unit.end) }).collect()
}

impl Stream {
    fn of(documents: &[&Document]) -> Stream {
        let mut stream = Stream { text: String::new(), documents: Vec::new() };
        for document in documents {
            let start = stream.text.len();
            stream.text.extend(letters(&document.text));
            stream.documents.push(start..stream.text.len());
        }
        stream
    }

    /// Each of the other's documents that comes next here, or else just once further on. In order on both sides.
    fn find(&self, other: &Stream) -> Vec<Shared> {
        let (mut shared, mut reached, mut searches) = (Vec::new(), 0, 0);
        // The document that the last find ended in, with the bytes and the letters up to there.
        let (mut at, mut byte, mut letter) = (0, 0, 0);
        for (position, sought) in other.documents.iter().map(|own| &other.text[own.clone()]).enumerate() {
            let ahead = &self.text[reached..];
            let start = if ahead.starts_with(sought) {
                reached
            } else if sought.len() >= SHORTEST_SOUGHT && searches < MOST_SEARCHES {
                searches += 1;
                let mut places = ahead.match_indices(sought);
                let Some((found, _)) = places.next().filter(|_| places.next().is_none()) else { continue };
                reached + found
            } else {
                continue;
            };
            reached = start + sought.len();
            let mut done = 0;
            while byte < reached && !sought.is_empty() {
                let own = &self.documents[at];
                let (from, to) = (start.clamp(byte, own.end), reached.min(own.end));
                letter += self.text[byte..from].chars().count();
                let count = self.text[from..to].chars().count();
                shared.extend(
                    (count > 0).then_some([(at, letter..letter + count), (position, done..done + count)]),
                );
                (byte, letter, done) = (to, letter + count, done + count);
                if to == own.end {
                    (at, letter) = (at + 1, 0);
                }
            }
        }
        shared
    }
}
