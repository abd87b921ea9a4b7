//! Ways to damage a file: by byte, token, number and line.

use std::ops::Range;

const NUMBERS: [&str; 16] = [
    "0",
    "1",
    "2",
    "-1",
    "7",
    "1.5",
    "1e9",
    "65536",
    "16000001",
    "2147483647",
    "2147483648",
    "-2147483648",
    "4294967295",
    "9223372036854775807",
    "18446744073709551615",
    "99999999999999999999999",
];
const TOKENS: [&str; 48] = [
    "",
    " ",
    "\t",
    "\n",
    "\r",
    "\r\n",
    "\n\n",
    "\"",
    "'",
    "\\",
    ",",
    ";",
    ":",
    "|",
    "#",
    "-",
    "_",
    "*",
    "=",
    "/",
    ".",
    "[",
    "]",
    "{",
    "}",
    "<",
    ">",
    "&",
    "%",
    "[]",
    "{}",
    "null",
    "true",
    "\0",
    "\u{feff}",
    "\u{a0}",
    "é",
    "\u{301}",
    "𠮷",
    "İ",
    "\\ud83d",
    "\\u0000",
    "&#0;",
    "&#x1F389;",
    "B-",
    "I-X",
    "NIL",
    "[1]",
];

/// SplitMix64, so that a round depends on nothing but its numbers.
pub struct Random(u64);

impl Random {
    pub fn new(numbers: [u64; 3]) -> Random {
        numbers.into_iter().fold(Random(0), |mut random, number| Random(random.next() ^ number))
    }

    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    pub fn below(&mut self, bound: usize) -> usize {
        (self.next() % bound.max(1) as u64) as usize
    }

    fn pick(&mut self, choices: &[&str]) -> Vec<u8> {
        choices[self.below(choices.len())].into()
    }

    /// One of the runs of such bytes.
    fn run(&mut self, bytes: &[u8], belongs: fn(&u8) -> bool) -> Range<usize> {
        let (mut runs, mut at) = (Vec::new(), 0);
        for run in bytes.chunk_by(|a, b| belongs(a) == belongs(b)) {
            runs.extend(belongs(&run[0]).then_some(at..at + run.len()));
            at += run.len();
        }
        runs.get(self.below(runs.len())).cloned().unwrap_or(0..0)
    }
}

pub fn mutate(bytes: &mut Vec<u8>, random: &mut Random) {
    let at = random.below(bytes.len() + 1);
    let upto = |length: usize| at..bytes.len().min(at + length);
    let [word, other_word] =
        [(); 2].map(|()| random.run(bytes, |byte| byte.is_ascii_alphanumeric() || *byte > 127));
    let [line, other_line] = [(); 2].map(|()| random.run(bytes, |byte| *byte != b'\n'));
    let cell = random.run(bytes, |byte| !b"\t\n,:\"<>".contains(byte));
    let number = random.run(bytes, u8::is_ascii_digit);
    let (range, new) = match random.below(16) {
        0 => (upto(1), vec![random.below(256) as u8]),
        1 => (upto(random.below(12)), Vec::new()),
        2 => (upto(bytes.len()), Vec::new()),
        3 => (upto(0), random.pick(&TOKENS)),
        4 => (word.end..word.end, random.pick(&TOKENS)),
        5 => (word, random.pick(&TOKENS)),
        6 => (word, bytes[other_word].into()),
        7 => (cell, random.pick(&TOKENS)),
        8..=10 => (number, random.pick(&NUMBERS)),
        11 | 12 => (number, random.below(40).to_string().into()),
        13 => (line.start..bytes.len().min(line.end + 1), Vec::new()),
        14 => (line.start..line.start, [&bytes[other_line], b"\n"].concat()),
        _ => (line, bytes[other_line].into()),
    };
    bytes.splice(range, new);
}
