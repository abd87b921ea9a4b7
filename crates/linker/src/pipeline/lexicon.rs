//! What the pipeline knows of a language. The lists are in `data/`, one file per language.

use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::names::fold;

/// The first serves every language that has no file.
const FILES: [(&str, &str); 3] = [
    ("en", include_str!("data/en.txt")),
    ("el", include_str!("data/el.txt")),
    ("es", include_str!("data/es.txt")),
];
/// Of the ways to change a name's endings, only this many are tried.
const LEMMAS: usize = 16;

static LEXICONS: LazyLock<[Lexicon; 3]> = LazyLock::new(|| FILES.map(|(_, file)| Lexicon::load(file)));

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WordClass {
    Article,
    /// May stand inside a name, as "van" does, and ends no phrase.
    Particle,
    /// May stand inside a name, as "of" does, and ends a phrase's head.
    Connector,
    /// Any other function word.
    Function,
    /// Stands before a person's name.
    Title,
    Content,
}

pub struct Lexicon {
    classes: FxHashMap<String, WordClass>,
    /// Folded endings, and what they are in a lemma.
    endings: Vec<(String, String)>,
    /// Whether every word of a name is inflected, and not only the last.
    agrees: bool,
    copulas: Vec<&'static str>,
    names: FxHashMap<String, Vec<&'static str>>,
    abbreviations: FxHashMap<String, Vec<&'static str>>,
}

/// The lists of a data file that have this heading.
pub fn lists(file: &'static str, heading: &str) -> impl Iterator<Item = &'static str> {
    file.lines().filter_map(move |line| line.strip_prefix(heading)?.strip_prefix(':'))
}

/// Gazetteers tell case apart, but neither dots nor spaces.
pub fn undotted(name: &str) -> String {
    name.replace(['.', ' '], "")
}

/// The document's tag or, where it has none, Greek for a text that starts in that script.
pub fn language_of<'a>(tag: Option<&'a str>, text: &str) -> Option<&'a str> {
    let letters = || text.chars().take(400).filter(|c| c.is_alphabetic());
    tag.or_else(|| {
        (2 * letters().filter(|c| ('Ά'..='ώ').contains(c)).count() > letters().count()).then_some("el")
    })
}

impl Lexicon {
    pub fn of(language: Option<&str>) -> &'static Lexicon {
        let code = language.and_then(|tag| tag.split('-').next()).unwrap_or_default();
        &LEXICONS[FILES.iter().position(|(known, _)| code.eq_ignore_ascii_case(known)).unwrap_or(0)]
    }

    fn load(file: &'static str) -> Lexicon {
        let words = |heading| lists(file, heading).flat_map(str::split_whitespace);
        let gazetteer = |heading| {
            let mut found = FxHashMap::<String, Vec<&'static str>>::default();
            let entries = lists(file, heading).flat_map(|list| list.split(';'));
            for (shorts, long) in entries.filter_map(|entry| entry.split_once('=')) {
                shorts
                    .split(',')
                    .for_each(|short| found.entry(undotted(short)).or_default().push(long.trim()));
            }
            found
        };
        let classes = [
            ("titles", WordClass::Title),
            ("function", WordClass::Function),
            ("connectors", WordClass::Connector),
            ("particles", WordClass::Particle),
            ("articles", WordClass::Article),
        ];
        let classes =
            classes.into_iter().flat_map(|(list, class)| words(list).map(move |word| (fold(word), class)));
        let endings = words("endings").filter_map(|rule| rule.split_once('='));
        Lexicon {
            classes: classes.collect(),
            endings: endings.map(|(ending, lemma)| (fold(ending), fold(lemma))).collect(),
            agrees: words("inflected").any(|which| which == "all"),
            copulas: words("copulas").collect(),
            names: gazetteer("names"),
            abbreviations: gazetteer("abbreviations"),
        }
    }

    pub fn class(&self, folded: &str) -> WordClass {
        self.classes.get(folded).copied().unwrap_or(WordClass::Content)
    }

    pub fn is_copula(&self, word: &str) -> bool {
        self.copulas.contains(&word)
    }

    /// What a whole name is short for.
    pub fn full_names(&self, name: &str) -> &[&'static str] {
        self.names.get(&undotted(name)).map_or(&[], Vec::as_slice)
    }

    /// What one word of a name is short for.
    pub fn full_words(&self, word: &str) -> &[&'static str] {
        self.abbreviations.get(&undotted(word)).map_or(&[], Vec::as_slice)
    }

    /// What a folded name may be without its inflection.
    pub fn lemmas(&self, folded: &str) -> Vec<String> {
        let words: Vec<&str> = folded.split(' ').collect();
        let mut is_governed = false;
        let choices = words.iter().enumerate().map(|(at, &word)| {
            // What follows "of" keeps its form.
            is_governed |= self.agrees && self.class(word) != WordClass::Content;
            let inflects = !is_governed && (self.agrees || at + 1 == words.len());
            let lemmas = self.endings.iter().filter(|_| inflects).filter_map(|(ending, lemma)| {
                let stem = word.strip_suffix(ending.as_str()).filter(|stem| stem.chars().count() > 2)?;
                Some(format!("{stem}{lemma}"))
            });
            lemmas.chain([word.to_owned()]).collect()
        });
        let mut seen = FxHashSet::from_iter([folded.to_owned()]);
        combinations(choices, LEMMAS).into_iter().filter(|lemma| seen.insert(lemma.clone())).collect()
    }
}

/// The first ways to take one of each word's choices.
pub fn combinations(choices: impl Iterator<Item = Vec<String>>, most: usize) -> Vec<String> {
    choices.fold(vec![String::new()], |starts, words| {
        let longer = starts.iter().flat_map(|start| {
            words
                .iter()
                .map(move |word| if start.is_empty() { word.clone() } else { format!("{start} {word}") })
        });
        longer.take(most).collect()
    })
}
