//! Seeded texts of about 180 characters, with one to seven mentions each. Words and names follow Zipf's law.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::ops::Range;
use std::path::Path;

use anyhow::Result;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use serde_json::json;

use crate::people;

const WORDS: usize = 40_000;
const NAMES: usize = 60_000;
pub const LABELS: [&str; 6] = ["PER", "ORG", "LOC", "WORK", "EVENT", "OTHER"];
const PARTITIONS: [&str; 6] = ["news", "blogs", "science", "sport", "fiction", "law"];

pub struct Text {
    pub text: String,
    pub mentions: Vec<Mention>,
}

/// The texts are ASCII, so bytes are offsets.
pub struct Mention {
    pub start: usize,
    pub end: usize,
    pub label: &'static str,
    pub link: String,
}

/// The documents with these numbers. With `slips`, they are annotated, and that share of the mentions is wrong.
pub fn write(path: &Path, numbers: Range<usize>, slips: Option<f64>) -> Result<()> {
    let (mut file, mut random) = (BufWriter::new(File::create(path)?), StdRng::seed_from_u64(0));
    for number in numbers {
        let (text, partition) = (text(number), PARTITIONS[number % PARTITIONS.len()]);
        let mut document =
            json!({ "id": number.to_string(), "partition": partition, "language": "en", "text": text.text });
        if let Some(slips) = slips {
            document["layers"] = json!({ "entities": people::annotation(&mut random, text, slips) });
        }
        writeln!(file, "{document}")?;
    }
    Ok(file.flush()?)
}

/// A table of the entities. One in fifty is missing, so that the link audit finds dead links.
pub fn write_entities(path: &Path) -> Result<()> {
    let mut file = BufWriter::new(File::create(path)?);
    writeln!(file, "id,label,type,language")?;
    for rank in (1..NAMES).filter(|rank| rank % 3 != 0 && rank % 50 != 49) {
        for sense in 0..=usize::from(has_two_senses(rank)) {
            writeln!(file, "{},{},{},en", link(rank, sense), name(rank), label(rank, sense))?;
        }
    }
    Ok(file.flush()?)
}

/// The same for the same number, so an annotator can know what is right without keeping the corpus.
pub fn text(number: usize) -> Text {
    let mut random = StdRng::seed_from_u64(number as u64);
    let (mut text, mut mentions) = (String::new(), Vec::new());
    for _ in 0..random.random_range(1..=7) {
        let (rank, start) = (zipf(&mut random, NAMES), text.len());
        text += &name(rank);
        let sense = usize::from(has_two_senses(rank) && random.random_bool(0.25));
        mentions.push(Mention { start, end: text.len(), label: label(rank, sense), link: link(rank, sense) });
        for _ in 0..random.random_range(4..=9) {
            text.extend([" ", &word(zipf(&mut random, WORDS))]);
        }
        text.push(' ');
    }
    text.pop();
    Text { text: text + ".", mentions }
}

/// The word of this rank, from 1. Common ones are short.
pub fn word(mut rank: usize) -> String {
    let (consonants, vowels) = (b"tnsrldmkbvgp", b"eaiou");
    let mut word = String::new();
    while rank > 0 {
        rank -= 1;
        word.extend([consonants[rank % 12], vowels[rank / 12 % 5]].map(char::from));
        rank /= 60;
    }
    word
}

/// Half of them have two words, and some hold another name, which the lenses then propose as a part.
fn name(rank: usize) -> String {
    let capitalised = |word: String| word[..1].to_uppercase() + &word[1..];
    let last = capitalised(word(rank) + "x");
    match rank % 4 {
        1 if rank % 6 == 1 && rank > 12 => format!("University of {}", name(rank / 12 * 12 - 10)),
        0 | 1 => format!("{} {last}", capitalised(word(rank % 499 + 61))),
        _ => last,
    }
}

fn has_two_senses(rank: usize) -> bool {
    rank % 20 == 7
}

fn label(rank: usize, sense: usize) -> &'static str {
    LABELS[(rank + sense) % LABELS.len()]
}

/// One name in three is in no knowledge base, and a third of those are in NIL clusters.
pub fn link(rank: usize, sense: usize) -> String {
    match rank % 9 {
        0 => format!("NIL:{rank}"),
        3 | 6 => "NIL".into(),
        _ => format!("https://example.org/entity/{rank}-{sense}"),
    }
}

/// A rank from 1, with a chance close to inversely proportional to it.
fn zipf(random: &mut StdRng, ranks: usize) -> usize {
    (ranks as f64).powf(random.random()) as usize
}
