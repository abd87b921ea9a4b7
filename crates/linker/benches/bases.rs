//! Builds a generated knowledge base, and times its answers: `cargo bench -p goldlens-linker --bench bases -- NAMES`.
//! With `--keep FOLDER`, the table and the base stay there.
//!
//! Words are made of syllables and drawn by Zipf's law, so that some are in hundreds of thousands of names.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::time::Instant;

use goldlens_linker::kb::{self, BuildOptions, Input};
use goldlens_linker::{KnowledgeBase, Matching, NameQuery, Source};

const QUERIES: u64 = 2000;
const VOCABULARY: f64 = 3e6;
const ONSETS: [&str; 30] = [
    "m", "s", "b", "k", "l", "r", "t", "d", "h", "p", "n", "g", "c", "f", "w", "v", "j", "", "st", "ch",
    "br", "sh", "tr", "gr", "z", "th", "cl", "y", "qu", "x",
];
const VOWELS: [&str; 10] = ["a", "e", "i", "o", "u", "a", "e", "é", "ou", "ia"];
const CODAS: [&str; 12] = ["", "", "", "", "", "n", "r", "l", "s", "m", "nd", "t"];

/// SplitMix64, so that an entity can be made again from its number.
struct Dice(u64);

impl Dice {
    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    fn below(&mut self, end: usize) -> usize {
        (self.next() % end as u64) as usize
    }

    fn share(&mut self) -> f64 {
        (self.next() >> 11) as f64 / (1u64 << 53) as f64
    }

    fn word(&mut self) -> String {
        let rank = (5.0 * (VOCABULARY / 5.0).powf(self.share())) as u64;
        let mut dice = Dice(rank << 20);
        let syllables = 2 + dice.below(if rank < 1000 { 2 } else { 3 });
        let mut syllable = |_| {
            let onset = dice.below(ONSETS.len()).min(dice.below(ONSETS.len()));
            [ONSETS[onset], VOWELS[dice.below(VOWELS.len())], CODAS[dice.below(CODAS.len())]].concat()
        };
        (0..syllables).map(&mut syllable).collect()
    }

    fn words(&mut self, count: usize) -> Vec<String> {
        (0..count).map(|_| self.word()).collect()
    }
}

/// The label, and then up to three aliases.
fn names_of(entity: u64) -> Vec<String> {
    let mut dice = Dice((!entity).wrapping_mul(0x2545_f491_4f6c_dd1d));
    let count = [2, 2, 2, 2, 3, 3, 4, 1][dice.below(8)];
    let words = dice.words(count);
    let aliases = [
        format!("{} {}", words.join(" "), dice.word()),
        format!("{} {}", dice.word(), words[count - 1]),
        format!("{} of {}", words[0], dice.word()),
    ];
    [words.join(" ")].into_iter().chain(aliases.into_iter().take(dice.below(4))).collect()
}

fn generate(table: File, wanted: usize) -> io::Result<()> {
    let (mut out, mut dice, mut entities, mut written) = (BufWriter::new(table), Dice(1), 0, 0);
    writeln!(out, "id,label,aliases,description,type,popularity")?;
    while written < wanted {
        let names = names_of(entities);
        let (aliases, description) = (names[1..].join("|"), dice.words(6).join(" "));
        let (kind, popularity) = (["human", "city", "business"][dice.below(3)], (1.0 / dice.share()) as u32);
        writeln!(out, "Q{entities},{},{aliases},{description},{kind},{popularity}", names[0])?;
        (entities, written) = (entities + 1, written + names.len());
    }
    out.flush()
}

fn misspelt(name: &str, dice: &mut Dice) -> String {
    let mut letters: Vec<char> = name.chars().collect();
    let (at, letter) = (dice.below(letters.len() - 1), char::from(b'a' + dice.below(26) as u8));
    match dice.below(4) {
        0 => letters[at] = letter,
        1 => letters.insert(at, letter),
        2 => letters.swap(at, at + 1),
        _ => drop(letters.remove(at)),
    }
    letters.into_iter().collect()
}

/// From Linux's own accounts; 0 elsewhere.
fn figure(file: &str, label: &str) -> f64 {
    let text = std::fs::read_to_string(format!("/proc/{file}")).unwrap_or_default();
    let number = text.split_once(label).and_then(|(_, rest)| rest.split_whitespace().next()?.parse().ok());
    number.unwrap_or_default()
}

/// The seconds that this thread has run, and has waited for a processor.
fn scheduled() -> (f64, f64) {
    let text = std::fs::read_to_string("/proc/thread-self/schedstat").unwrap_or_default();
    let mut seconds = text.split(' ').map(|nanoseconds| nanoseconds.parse().unwrap_or(0.0) / 1e9);
    (seconds.next().unwrap_or_default(), seconds.next().unwrap_or_default())
}

fn ask(base: &KnowledgeBase, title: &str, matching: Matching, typed: impl Fn(&str, &mut Dice) -> String) {
    let (mut dice, mut times, mut own_times, mut found) = (Dice(2), Vec::new(), Vec::new(), 0);
    for _ in 0..QUERIES {
        let entity = dice.next() % base.summary().entities;
        let name = typed(&names_of(entity)[0], &mut dice);
        let (start, waited) = (Instant::now(), scheduled().1);
        let asked = Instant::now();
        let hits = base.find(&NameQuery { name: &name, matching, language: Some("en"), limit: 10 });
        let time = asked.elapsed().as_secs_f64();
        let waited = scheduled().1 - waited;
        times.push(time * 1e3);
        own_times.push(time.min(start.elapsed().as_secs_f64() - waited) * 1e3);
        let id = format!("/Q{entity}");
        found += u64::from(hits.expect("the base is whole").iter().any(|hit| hit.entity.id.ends_with(&id)));
    }
    let [times, own] = [times, own_times].map(|mut times| {
        times.sort_by(f64::total_cmp);
        (times[times.len() / 2], times[times.len() * 99 / 100])
    });
    let found = found * 100 / QUERIES;
    println!("{title:<22} {:>8.3} {:>8.3} {:>12.3} {found:>12}%", times.0, times.1, own.1);
}

fn main() -> io::Result<()> {
    let wanted = std::env::args().find_map(|argument| argument.parse().ok()).unwrap_or(500_000);
    let (scratch, kept) =
        (tempfile::tempdir()?, std::env::args().skip_while(|argument| argument != "--keep").nth(1));
    let folder = kept.map_or(scratch.path().into(), std::path::PathBuf::from);
    let (table, out) = (folder.join("names.csv"), folder.join("names.kb"));
    generate(File::create(&table)?, wanted)?;
    let (start, ran) = (Instant::now(), scheduled().0);
    let inputs = [Input { name: "names.csv".into(), path: table }];
    let summary = kb::build(&inputs, &BuildOptions::default(), &out, &mut |_| true)?.summary;
    println!(
        "{} names of {} entities: built in {:.1} s ({:.1} s of processor time), peak memory {:.0} MiB, file {} MiB",
        summary.names,
        summary.entities,
        start.elapsed().as_secs_f64(),
        scheduled().0 - ran,
        figure("self/status", "VmHWM:") / 1024.0,
        out.metadata()?.len() >> 20,
    );
    let base = KnowledgeBase::open(&out, "generated")?;
    println!("{:<22} {:>8} {:>8} {:>12} {:>13}", "ms", "p50", "p99", "p99 running", "in first ten");
    let start = |name: &str, letters: usize| name.chars().take(letters).collect::<String>();
    ask(&base, "exact", Matching::Exact, |name, _| name.into());
    ask(&base, "stemmed", Matching::Stemmed, |name, _| format!("{name}s"));
    ask(&base, "search: whole", Matching::Search, |name, _| name.into());
    ask(&base, "search: 1-2 letters", Matching::Search, |name, dice| start(name, 1 + dice.below(2)));
    ask(&base, "search: any prefix", Matching::Search, |name, dice| start(name, 1 + dice.below(name.len())));
    ask(&base, "search: last word", Matching::Search, |name, _| name.rsplit(' ').take(1).collect());
    ask(&base, "search: word starts", Matching::Search, |name, dice| {
        name.split(' ').map(|word| start(word, 1 + dice.below(5)) + " ").collect()
    });
    ask(&base, "search: reversed", Matching::Search, |name, _| {
        name.rsplit(' ').collect::<Vec<_>>().join(" ")
    });
    ask(&base, "search: one typo", Matching::Search, misspelt);
    ask(&base, "search: two typos", Matching::Search, |name, dice| misspelt(&misspelt(name, dice), dice));
    ask(&base, "search: unknown", Matching::Search, |_, dice| dice.words(4).join(" "));
    Ok(())
}
