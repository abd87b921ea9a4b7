//! Scores a run while it is being read, where it has the gold's documents in the gold's order. That is the usual
//! case of a large file, and holding its documents would take longer than scoring them.

use std::path::Path;
use std::sync::mpsc::{Receiver, Sender, channel};

use goldlens_formats::{Format, Outcome, ReadOptions, Reading, Record, Source};
use goldlens_metrics::scoring::{Answer, Scores, Scoring, ScoringRules};
use goldlens_model::{Document, DocumentLayer};

use super::Score;
use super::runs::is_of_mentions;
use super::study::FEW_DOCUMENTS;

const BATCH_DOCUMENTS: usize = 128;
const BATCHES: usize = 4;

/// Batches go round between a reader and the scorer, so that each document is freed where it was made.
struct Belt {
    full: Receiver<Vec<Document>>,
    spent: Sender<Vec<Document>>,
}

/// `None` as soon as anything needs more than this, and then the files are read again whole.
pub fn score(score: &Score, rules: ScoringRules) -> Option<Scores> {
    let [run] = &score.runs[..] else { return None };
    let layer = score.mentions_layer();
    if score.lens.is_some() || score.errors || !score.texts.is_empty() || !is_of_mentions(layer) {
        return None;
    }
    let readings =
        [open(&score.gold, &score.options(&score.gold_column))?, open(run, &score.options(&score.column))?];
    std::thread::scope(|scope| {
        let belts = readings.map(|reading| {
            let ((filled, full), (spent, empty)) = (channel(), channel());
            (0..BATCHES).for_each(|_| drop(spent.send(Vec::new())));
            scope.spawn(move || fill(reading, &empty, &filled));
            Belt { full, spent }
        });
        let (mut scoring, mut documents, mut has_sentences) = (Scoring::new(rules), 0, true);
        loop {
            let [gold, run] = [belts[0].full.recv().ok()?, belts[1].full.recv().ok()?];
            if gold.len() != run.len() {
                return None;
            }
            for (own, other) in gold.iter().zip(&run) {
                if (&own.id, &own.text) != (&other.id, &other.text) {
                    return None;
                }
                scoring.add(own, plain_mentions(own, layer)?, Answer::Given(plain_mentions(other, layer)?));
                has_sentences &= !own.sentences.is_empty();
            }
            documents += gold.len();
            if gold.len() < BATCH_DOCUMENTS {
                let needs_no_segmenting = documents >= FEW_DOCUMENTS || documents > 0 && has_sentences;
                return needs_no_segmenting.then(|| scoring.finish());
            }
            belts.iter().zip([gold, run]).for_each(|(belt, batch)| drop(belt.spent.send(batch)));
        }
    })
}

fn open(path: &Path, options: &ReadOptions) -> Option<Reading> {
    // A pipe could not be read again.
    let source = path.is_file().then(|| Source::on_disk(path.display().to_string(), path))?;
    let reading = Reading::open(vec![source], options).ok()?;
    let is_streamed =
        |format| matches!(format, Some(Format::Iob2 | Format::Iob1 | Format::Bioes | Format::Jsonl));
    matches!(&reading.outline(2)[..], [only] if is_streamed(only.format)).then_some(reading)
}

/// The last batch is not full. After a fault there is no last one.
fn fill(mut reading: Reading, empty: &Receiver<Vec<Document>>, filled: &Sender<Vec<Document>>) -> Option<()> {
    for mut batch in empty {
        batch.resize_with(BATCH_DOCUMENTS, Document::default);
        let mut count = 0;
        for (slot, record) in batch.iter_mut().zip(&mut reading) {
            let is_clean =
                |record: &Record| record.findings.iter().all(|finding| finding.outcome == Outcome::Kept);
            *slot = record.ok().filter(is_clean)?.document;
            count += 1;
        }
        batch.truncate(count);
        filled.send(batch).ok().filter(|()| count == BATCH_DOCUMENTS)?;
    }
    None
}

/// The document's only layer, if it has nothing that would add to the measures.
fn plain_mentions<'a>(document: &'a Document, name: &str) -> Option<&'a DocumentLayer> {
    let layer =
        document.layers.get(name).filter(|layer| document.layers.len() == 1 && layer.covered.is_none())?;
    let own = &layer.annotation;
    (own.arcs.is_empty() && own.chains.is_empty() && own.spans.iter().all(|span| span.features.is_empty()))
        .then_some(layer)
}
