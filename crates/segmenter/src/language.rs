//! What a language adds to the Unicode rules. The word lists are in `data/`, one file per language.

use std::collections::HashSet;
use std::sync::LazyLock;

use icu_locale_core::LanguageIdentifier;
use icu_segmenter::SentenceSegmenter;
use icu_segmenter::options::SentenceBreakOptions;

/// The first serves every language that has no file.
const FILES: [(&str, &str); 6] = [
    ("en", include_str!("../data/en.txt")),
    ("de", include_str!("../data/de.txt")),
    ("el", include_str!("../data/el.txt")),
    ("es", include_str!("../data/es.txt")),
    ("fr", include_str!("../data/fr.txt")),
    ("it", include_str!("../data/it.txt")),
];

thread_local! {
    // ICU's segmenters cannot be shared between threads.
    static SEGMENTERS: Vec<SentenceSegmenter> = FILES.iter().map(|(code, _)| sentence_segmenter(code)).collect();
}

static LANGUAGES: LazyLock<Vec<Language>> = LazyLock::new(|| (0..FILES.len()).map(Language::load).collect());

pub struct Language {
    file: usize,
    titles: HashSet<&'static str>,
    abbreviations: HashSet<&'static str>,
    before_numbers: HashSet<&'static str>,
    starters: HashSet<&'static str>,
    dotted_ordinals: bool,
    /// Words that are cut off before an apostrophe.
    pub elisions: Vec<&'static str>,
    /// Words that are cut off after an apostrophe.
    pub endings: Vec<&'static str>,
}

/// What the full stop after a word says about the sentence.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stop {
    Ends,
    /// An abbreviation that can also stand last, where the next word does not look like a beginning.
    ProbablyContinues,
    Continues,
}

impl Language {
    pub fn of(tag: Option<&str>, text: &str) -> &'static Language {
        let is_greek = || text.chars().find(|c| c.is_alphabetic()).is_some_and(|c| ('Ά'..='ώ').contains(&c));
        let code = tag.and_then(|tag| tag.split('-').next()).or_else(|| is_greek().then_some("el"));
        let file = FILES.iter().position(|(known, _)| code.is_some_and(|c| c.eq_ignore_ascii_case(known)));
        &LANGUAGES[file.unwrap_or(0)]
    }

    fn load(file: usize) -> Language {
        let list = |name: &'static str| {
            let lines =
                FILES[file].1.lines().filter_map(move |line| line.strip_prefix(name)?.strip_prefix(':'));
            lines.flat_map(str::split_whitespace)
        };
        Language {
            file,
            titles: list("titles").collect(),
            abbreviations: list("abbreviations").collect(),
            before_numbers: list("before numbers").collect(),
            starters: list("starters").collect(),
            dotted_ordinals: list("ordinals").any(|kind| kind == "dotted"),
            elisions: list("elisions").collect(),
            endings: list("endings").collect(),
        }
    }

    /// The byte positions where the Unicode rules end a sentence.
    pub fn unicode_breaks(&self, text: &str) -> Vec<usize> {
        SEGMENTERS.with(|all| all[self.file].as_borrowed().segment_str(text).skip(1).collect())
    }

    /// Judges the place between `before`, which has no white space at its end, and `after`.
    pub fn stop(&self, before: &str, after: &str) -> Stop {
        let Some(before) = before.strip_suffix('.') else { return Stop::Ends };
        let word = before.rsplit(|c: char| !c.is_alphanumeric() && c != '.').next().unwrap_or_default();
        let is_initial = word.chars().count() == 1 && word.starts_with(char::is_uppercase);
        let is_dotted = word.contains('.')
            && word
                .split('.')
                .all(|part| matches!(part.len(), 1 | 2) && part.chars().all(char::is_alphabetic));
        let is_ordinal = self.dotted_ordinals && word.len() <= 2 && word.parse::<u8>().is_ok();
        if self.titles.contains(word)
            || after.starts_with(char::is_numeric) && self.before_numbers.contains(word)
        {
            Stop::Continues
        } else if (is_initial || is_dotted || is_ordinal || self.abbreviations.contains(word))
            && !self.starts_sentence(after)
        {
            Stop::ProbablyContinues
        } else {
            Stop::Ends
        }
    }

    /// Whether the text opens with a word that has its capital only at the start of a sentence.
    pub fn starts_sentence(&self, text: &str) -> bool {
        let text = text.trim_start_matches(['"', '“', '„', '«', '‘', '\'']);
        // The stop is kept, to tell the initial "A." from the article.
        let word = text.split(|c: char| !c.is_alphanumeric() && c != '.').next();
        text.starts_with(['¿', '¡']) || word.is_some_and(|word| self.starters.contains(word))
    }
}

fn sentence_segmenter(code: &str) -> SentenceSegmenter {
    let locale: Option<LanguageIdentifier> = code.parse().ok();
    let mut options = SentenceBreakOptions::default();
    options.content_locale = locale.as_ref();
    SentenceSegmenter::try_new(options).expect("the sentence rules are compiled in")
}
