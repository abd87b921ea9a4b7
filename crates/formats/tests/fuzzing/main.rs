//! Damages files of every format at random. Whatever happens, nothing panics, what is read has valid offsets, and
//! every writer takes it. GOLDLENS_FUZZ_ROUNDS sets the rounds for each sample, and GOLDLENS_FUZZ_SEED varies them.

mod mutation;
mod samples;

use std::collections::{BTreeMap, HashSet};
use std::panic::{AssertUnwindSafe, catch_unwind};

use goldlens_formats::{Format, ReadOptions, Reading, Source, Writer};
use goldlens_model::{Document, IndexedText, validate_offsets};

use self::mutation::{Random, mutate};
use self::samples::{Sample, samples};

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |number| number.parse().expect(name))
}

fn read(name: &str, bytes: &[u8], options: &ReadOptions) -> Vec<Document> {
    let Ok(reading) = Reading::open(vec![Source::in_memory(name, bytes)], options) else { return Vec::new() };
    reading.outline(1);
    let records: Vec<_> = reading.take(10_000).collect();
    assert!(records.len() < 10_000, "the reading does not end");
    records.into_iter().flatten().map(|record| record.document).collect()
}

fn options(format: Option<Format>, annotations: bool) -> ReadOptions {
    ReadOptions {
        format,
        layer: "entities".into(),
        annotations,
        texts_optional: true,
        ..ReadOptions::default()
    }
}

fn check_offsets(document: &Document) {
    let text = IndexedText::new(&document.text);
    assert!(document.tokens.iter().chain(&document.sentences).all(|range| text.slice(*range).is_some()));
    for layer in document.layers.values().chain(document.versions.values().flat_map(BTreeMap::values)) {
        assert!(validate_offsets(&text, &layer.annotation).is_empty(), "a span has invalid offsets");
    }
}

fn check_writers(documents: &[Document]) {
    for format in Format::WRITABLE {
        let mut writer = Writer::new(format, std::io::sink()).unwrap();
        let outcome = documents.iter().try_for_each(|document| writer.write(document));
        if let Err(error) = outcome.and_then(|()| writer.finish()) {
            panic!("{format} cannot write it: {error}");
        }
    }
}

/// `written` are the documents that the writers have had already.
fn round(sample: &Sample, bytes: &[u8], random: &mut Random, written: &mut HashSet<String>) {
    let is_named = !sample.is_archive && random.below(2) == 0;
    let mut documents =
        read(&sample.name, bytes, &options(is_named.then_some(sample.format), random.below(8) > 0));
    documents.iter().for_each(check_offsets);
    // A project never has two documents with one id.
    let mut ids = HashSet::new();
    documents.retain(|document| ids.insert(document.id.clone()) && written.insert(format!("{document:?}")));
    if !documents.is_empty() {
        check_writers(&documents);
    }
}

#[test]
fn every_format_has_a_sample_that_is_read() {
    let samples = samples();
    for format in Format::ALL {
        assert!(samples.iter().any(|sample| sample.format == format), "{format} has no sample");
    }
    for sample in samples {
        let documents = read(&sample.name, &sample.packed(&sample.members), &options(None, true));
        assert!(!documents.is_empty(), "nothing is read from {} ({})", sample.name, sample.format);
    }
}

#[test]
fn damaged_files_are_read_or_refused() {
    let (rounds, seed) = (setting("GOLDLENS_FUZZ_ROUNDS", 25), setting("GOLDLENS_FUZZ_SEED", 1));
    let (mut failures, mut written) = (BTreeMap::new(), HashSet::new());
    for (position, sample) in (0..).zip(samples()) {
        // With --nocapture, this shows where a run hangs.
        eprintln!("{} ({})", sample.name, sample.format);
        for number in 0..rounds {
            let mut random = Random::new([seed, position, number]);
            let mut members = sample.members.clone();
            let damaged = random.below(members.len());
            for _ in 0..=random.below(3) {
                mutate(&mut members[damaged].1, &mut random);
            }
            let mut bytes = sample.packed(&members);
            if sample.is_archive && random.below(10) == 0 {
                mutate(&mut bytes, &mut random);
            }
            if let Err(panic) =
                catch_unwind(AssertUnwindSafe(|| round(&sample, &bytes, &mut random, &mut written)))
            {
                let message =
                    panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
                let kind: String =
                    message.unwrap_or_default().chars().filter(|c| !c.is_numeric()).take(40).collect();
                let (name, content) = (&members[damaged].0, String::from_utf8_lossy(&members[damaged].1));
                failures
                    .entry((sample.format.name(), kind))
                    .or_insert(format!("round {number}, {name}: {content:?}"));
            }
        }
    }
    let shown: Vec<String> =
        failures.iter().map(|((format, kind), input)| format!("{format}, {kind}, {input}")).collect();
    assert!(shown.is_empty(), "{}", shown.join("\n\n"));
}
