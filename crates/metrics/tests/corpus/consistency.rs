//! The consistency verdict on real annotations. Shuffling a corpus's sentences makes it uniform.

use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::path::Path;

use goldlens_formats::{Format, ReadOptions, read};
use goldlens_metrics::measures::Measure;
use goldlens_metrics::validation::{Series, Stretch, Verdict};
use goldlens_model::{Document, IndexedText, Range, Span};
use rand::rngs::StdRng;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};

/// Of one sentence: the corpus's mentions, the silver set's, and those that both have.
type Counts = [usize; 3];

fn sentences(name: &str) -> Option<Vec<Document>> {
    let path = Path::new(&std::env::var_os("GOLDLENS_CORPORA")?).join(name);
    let options = ReadOptions {
        format: Some(Format::Iob2),
        layer: "entities".into(),
        annotations: true,
        ..Default::default()
    };
    Some(
        read(name, File::open(path).expect(name), &options)
            .unwrap()
            .map(|record| record.unwrap().document)
            .collect(),
    )
}

fn spans(sentence: &Document) -> &[Span] {
    &sentence.layers["entities"].annotation.spans
}

fn counts(corpus: &[Span], silver: &[Span]) -> Counts {
    let is_shared = |span: &&Span| silver.iter().any(|other| other.is_at(span) && other.label == span.label);
    [corpus.len(), silver.len(), corpus.iter().filter(is_shared).count()]
}

/// Marks the longest phrases that were mentions in training, each with its commonest label.
fn tagger(training: &[Document]) -> impl Fn(&Document) -> Vec<Span> {
    let mut seen: HashMap<&str, BTreeMap<&str, u32>> = HashMap::new();
    for (sentence, span) in
        training.iter().flat_map(|sentence| spans(sentence).iter().map(move |span| (sentence, span)))
    {
        let words = IndexedText::new(&sentence.text).slice(span.range()).unwrap();
        *seen.entry(words).or_default().entry(&span.label).or_default() += 1;
    }
    move |sentence| {
        let (text, mut ahead, mut found) =
            (IndexedText::new(&sentence.text), &sentence.tokens[..], Vec::new());
        while let [first, rest @ ..] = ahead {
            let mut phrases =
                ahead.iter().take(5).enumerate().rev().map(|(at, last)| (at, Range::union(*first, *last)));
            let known = phrases.find_map(|(at, range)| Some((at, range, seen.get(text.slice(range)?)?)));
            ahead = known.map_or(rest, |(at, ..)| &rest[at..]);
            found.extend(
                known.map(|(_, range, labels)| {
                    Span::new(range, *labels.iter().max_by_key(|it| it.1).unwrap().0)
                }),
            );
        }
        found
    }
}

/// How many trials on so many sentences pass, cannot tell, and fail.
fn verdicts(all: &mut [Counts], size: usize, trials: u64, is_spoilt: bool) -> [u64; 3] {
    let mut outcomes = [0; 3];
    for seed in 0..trials {
        let (mut random, mut series) = (StdRng::seed_from_u64(seed), Series::default());
        all.shuffle(&mut random);
        for (at, [corpus, silver, shared]) in all[..size].iter().copied().enumerate() {
            let is_hit = is_spoilt && 10 * at / size == seed as usize % 10;
            let right = (0..shared).filter(|_| !is_hit || random.random_bool(0.8)).count();
            let sums =
                std::array::from_fn(|at| [right, corpus, right, silver].get(at).map_or(0.0, |it| *it as f64));
            series.add(vec![Stretch { document: "".into(), words: 1, sums }]);
        }
        let verdict = series.judge(Measure::Mention, 1).verdict;
        outcomes[[Verdict::Pass, Verdict::CannotTell, Verdict::Fail]
            .iter()
            .position(|it| *it == verdict)
            .unwrap()] += 1;
    }
    outcomes
}

fn trials() -> u64 {
    std::env::var("GOLDLENS_TEST_SEEDS").map_or(10, |seeds| seeds.parse().unwrap())
}

#[test]
fn elner_is_large_enough_to_tell() {
    let Some(all) = sentences("ner-elner/elNER18/IOB2.tar.gz") else { return };
    let (training, rest) = all.split_at(all.len() / 4);
    let tag = tagger(training);
    let mut counted: Vec<Counts> =
        rest.iter().map(|sentence| counts(spans(sentence), &tag(sentence))).collect();
    for size in [1000, 3000, 5000, 8000, rest.len()] {
        let [uniform, spoilt] =
            [false, true].map(|is_spoilt| verdicts(&mut counted, size, trials(), is_spoilt));
        println!("elNER, {size} sentences: uniform {uniform:?}, spoilt {spoilt:?}");
        assert!(uniform[2] <= trials().div_ceil(50) && spoilt[0] <= trials() / 10);
        assert!(size < rest.len() || 10 * spoilt[2] >= 9 * trials());
    }
}

#[test]
fn wnut_17_is_too_small_to_pass() {
    let Some(key) = sentences("ner-wnut17/emerging.test.annotated") else { return };
    let run = sentences("ner-wnut17/submissions/arcada").unwrap();
    let mut counted: Vec<Counts> =
        key.iter().zip(&run).map(|(key, run)| counts(spans(key), spans(run))).collect();
    let [uniform, spoilt] =
        [false, true].map(|is_spoilt| verdicts(&mut counted, key.len(), trials(), is_spoilt));
    println!("WNUT-17: uniform {uniform:?}, spoilt {spoilt:?}");
    assert!(uniform[0] + spoilt[0] == 0 && uniform[2] <= trials().div_ceil(50));
}
