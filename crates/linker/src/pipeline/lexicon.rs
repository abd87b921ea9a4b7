//! What the pipeline knows of a language. The lists are in `data/`, one file per language.

use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::names::fold;

/// Of the languages in Latin letters. The first serves every language that has no file.
const FILES: [(&str, &str); 2] = [("en", include_str!("data/en.txt")), ("es", include_str!("data/es.txt"))];
/// No other language has its words, so it is part of every lexicon, and a text may mix it with another.
const GREEK: &str = include_str!("data/el.txt");
/// Of the ways to change a name's endings, only this many are tried.
const LEMMAS: usize = 16;

static LEXICONS: LazyLock<[Lexicon; 2]> =
    LazyLock::new(|| FILES.map(|(_, file)| Lexicon::load([file, GREEK])));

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
    endings: Vec<Ending>,
    copulas: Vec<&'static str>,
    subjects: Vec<&'static str>,
    locatives: Vec<&'static str>,
    common: FxHashSet<String>,
    /// Folded: each given name, with the full ones that it is or is short for.
    given_names: FxHashMap<&'static str, Vec<&'static str>>,
    /// Folded: each abbreviation, with the words that it stands for.
    short_words: FxHashMap<String, Vec<String>>,
    names: FxHashMap<String, Vec<&'static str>>,
    abbreviations: FxHashMap<String, Vec<&'static str>>,
}

/// Folded.
struct Ending {
    inflected: String,
    in_lemma: String,
    /// Whether every word of a name may have it, and not only the last.
    agrees: bool,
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

    fn load(files: [&'static str; 2]) -> Lexicon {
        let all = |heading: &'static str| files.into_iter().flat_map(move |file| lists(file, heading));
        let words = |heading| all(heading).flat_map(str::split_whitespace);
        let gazetteer = |heading| {
            let mut found = FxHashMap::<String, Vec<&'static str>>::default();
            let entries = all(heading).flat_map(|list| list.split(';'));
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
        let endings = files.into_iter().flat_map(|file| {
            let agrees = lists(file, "inflected").any(|which| which.trim() == "all");
            let rules = lists(file, "endings")
                .flat_map(str::split_whitespace)
                .filter_map(|rule| rule.split_once('='));
            rules.map(move |(ending, lemma)| Ending {
                inflected: fold(ending),
                in_lemma: fold(lemma),
                agrees,
            })
        });
        let mut given_names = FxHashMap::<_, Vec<_>>::default();
        for (full, shorts) in words("nicknames").filter_map(|entry| entry.split_once('=')) {
            shorts.split(',').chain([full]).for_each(|name| given_names.entry(name).or_default().push(full));
        }
        let abbreviations = gazetteer("abbreviations");
        let mut short_words = FxHashMap::<_, Vec<_>>::default();
        for (short, longs) in &abbreviations {
            short_words.entry(fold(short)).or_default().extend(longs.iter().map(|long| fold(long)));
        }
        Lexicon {
            classes: classes.collect(),
            endings: endings.collect(),
            subjects: words("subjects").collect(),
            locatives: words("locatives").collect(),
            common: words("common").map(fold).collect(),
            given_names,
            short_words,
            copulas: words("copulas").collect(),
            names: gazetteer("names"),
            abbreviations,
        }
    }

    pub fn class(&self, folded: &str) -> WordClass {
        self.classes.get(folded).copied().unwrap_or(WordClass::Content)
    }

    pub fn is_copula(&self, word: &str) -> bool {
        self.copulas.contains(&word)
    }

    pub fn is_subject_pronoun(&self, word: &str) -> bool {
        self.subjects.contains(&word)
    }

    pub fn is_locative(&self, word: &str) -> bool {
        self.locatives.contains(&word)
    }

    /// Whether a folded word is an everyday one, or a regular form of one.
    pub fn is_common(&self, word: &str) -> bool {
        const FORMS: [(&str, &str); 9] = [
            ("", ""),
            ("s", ""),
            ("es", ""),
            ("ies", "y"),
            ("ed", ""),
            ("ed", "e"),
            ("ing", ""),
            ("ing", "e"),
            ("ly", ""),
        ];
        FORMS.iter().any(|(ending, plain)| {
            word.strip_suffix(ending).is_some_and(|stem| self.common.contains(&format!("{stem}{plain}")))
        })
    }

    /// As the folded "bill" and "william" are.
    pub fn are_one_name(&self, one: &str, other: &str) -> bool {
        let fulls = self.given_names.get(one).zip(self.given_names.get(other));
        fulls.is_some_and(|(one, other)| one.iter().any(|full| other.contains(full)))
    }

    /// Both are folded.
    pub fn is_abbreviation(&self, short: &str, word: &str) -> bool {
        self.short_words.get(short).is_some_and(|words| words.iter().any(|known| known == word))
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
            is_governed |= self.class(word) != WordClass::Content;
            let applies = |ending: &&Ending| if ending.agrees { !is_governed } else { at + 1 == words.len() };
            let lemmas = self.endings.iter().filter(applies).filter_map(|ending| {
                let stem = word.strip_suffix(&ending.inflected).filter(|stem| stem.chars().count() > 2)?;
                Some(format!("{stem}{}", ending.in_lemma))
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
