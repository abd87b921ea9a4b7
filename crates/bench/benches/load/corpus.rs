//! Seeded texts of about 180 characters, in two sentences of made-up words. One in five is not plain ASCII.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::Result;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

const SYLLABLES: [&str; 16] =
    ["an", "ber", "co", "del", "e", "for", "gi", "hal", "is", "lo", "mar", "ne", "on", "ri", "the", "ver"];

pub fn write(path: &Path, documents: usize) -> Result<()> {
    let mut random = StdRng::seed_from_u64(7);
    let mut file = BufWriter::new(File::create(path)?);
    for number in 0..documents {
        let ending = if number % 5 == 0 { " — café" } else { "" };
        let text = format!("{}. {}{ending}.", sentence(&mut random), sentence(&mut random));
        writeln!(file, "{}", serde_json::json!({ "id": format!("u{number}"), "text": text }))?;
    }
    Ok(file.flush()?)
}

fn sentence(random: &mut StdRng) -> String {
    let words = (0..random.random_range(10..=20)).map(|position| {
        let mut word: String = (0..random.random_range(1..=3))
            .map(|_| SYLLABLES[random.random_range(0..SYLLABLES.len())])
            .collect();
        if position == 0 || random.random_bool(0.25) {
            word[..1].make_ascii_uppercase();
        }
        word
    });
    words.collect::<Vec<_>>().join(" ")
}
