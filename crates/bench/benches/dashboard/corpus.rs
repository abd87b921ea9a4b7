//! Seeded texts of about 180 characters with four mentions each. Words and names follow Zipf's law.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::Result;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use serde_json::json;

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
    pub link: Option<String>,
}

pub fn write(path: &Path, documents: usize) -> Result<()> {
    let mut file = BufWriter::new(File::create(path)?);
    for number in 0..documents {
        let partition = PARTITIONS[number % PARTITIONS.len()];
        writeln!(
            file,
            "{}",
            json!({ "id": number.to_string(), "partition": partition, "text": text(number).text })
        )?;
    }
    Ok(file.flush()?)
}

/// The same for the same number, so an annotator can know what is right without keeping the corpus.
pub fn text(number: usize) -> Text {
    let mut random = StdRng::seed_from_u64(number as u64);
    let (mut text, mut mentions) = (String::new(), Vec::new());
    for _ in 0..4 {
        let (rank, start) = (zipf(&mut random, NAMES), text.len());
        text += &name(rank);
        // One name in twenty has a second sense, in a quarter of its uses.
        let sense = usize::from(rank % 20 == 7 && random.random_bool(0.25));
        let label = LABELS[(rank + sense) % LABELS.len()];
        mentions.push(Mention { start, end: text.len(), label, link: link(rank, sense) });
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

/// Half of them have two words.
fn name(rank: usize) -> String {
    let capitalised = |word: String| word[..1].to_uppercase() + &word[1..];
    let last = capitalised(word(rank) + "x");
    if rank % 4 < 2 { format!("{} {last}", capitalised(word(rank % 499 + 61))) } else { last }
}

/// Two names in three have one.
pub fn link(rank: usize, sense: usize) -> Option<String> {
    (!rank.is_multiple_of(3)).then(|| format!("dbr:{}{}", name(rank).replace(' ', "_"), "_II".repeat(sense)))
}

/// A rank from 1, with a chance close to inversely proportional to it.
fn zipf(random: &mut StdRng, ranks: usize) -> usize {
    (ranks as f64).powf(random.random()) as usize
}
