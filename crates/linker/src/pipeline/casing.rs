//! Case repair, for headlines in capitals and for texts typed without any.

use std::borrow::Cow;
use std::cell::OnceCell;

use rustc_hash::FxHashMap;

use super::lexicon::{Lexicon, WordClass};
use super::words::{Word, words};

pub struct Casing<'a> {
    text: &'a str,
    lexicon: &'static Lexicon,
    /// Whether the text has no capitals at all.
    pub is_lower: bool,
    spellings: OnceCell<FxHashMap<Cow<'a, str>, Spelling<'a>>>,
}

#[derive(Default)]
struct Spelling<'a> {
    /// Where no sentence starts.
    capitalised: Option<&'a str>,
    /// How much more often it is so than in lower case.
    lead: i32,
}

impl<'a> Casing<'a> {
    pub fn of(text: &'a str, lexicon: &'static Lexicon) -> Casing<'a> {
        Casing { text, lexicon, is_lower: !text.contains(char::is_uppercase), spellings: OnceCell::new() }
    }

    fn spelling(&self, lower: &str) -> Option<&Spelling<'a>> {
        let all = self.spellings.get_or_init(|| {
            let mut all = FxHashMap::<Cow<str>, Spelling>::default();
            all.reserve((self.text.len() / 16).min(10_000));
            for word in words(self.text) {
                let is_capitalised = word.is_capitalised();
                if is_capitalised && word.may_start_sentence() {
                    continue;
                }
                let lower = if is_capitalised { word.text.to_lowercase().into() } else { word.text.into() };
                let spelling = all.entry(lower).or_default();
                spelling.lead += if is_capitalised { 1 } else { -1 };
                if is_capitalised
                    && spelling.capitalised.is_none_or(|known| !known.contains(char::is_lowercase))
                {
                    spelling.capitalised = Some(word.text);
                }
            }
            all
        });
        all.get(lower)
    }

    /// Whether the text mostly has this word in lower case.
    pub fn is_common(&self, word: &str) -> bool {
        self.spelling(&word.to_lowercase()).is_some_and(|spelling| spelling.lead < 0)
    }

    /// Whether the text mostly has this word with a capital where no sentence starts.
    pub fn is_name(&self, word: &str) -> bool {
        let spelling = self.spelling(&word.to_lowercase());
        spelling.is_some_and(|spelling| spelling.capitalised.is_some() && spelling.lead >= 0)
    }

    /// A mention that is all in one case, as it would be written in running text.
    pub fn repaired(&self, mention: &str) -> Option<String> {
        let is_upper = mention.contains(char::is_uppercase);
        if is_upper == mention.contains(char::is_lowercase) || !self.lexicon.full_names(mention).is_empty() {
            return None;
        }
        let (mut repaired, mut end) = (String::new(), 0);
        let is_alone = words(mention).nth(1).is_none();
        for word in words(mention) {
            repaired.extend([word.gap, &self.repaired_word(word, is_upper, is_alone)]);
            end = word.end();
        }
        repaired.push_str(&mention[end..]);
        (repaired != mention).then_some(repaired)
    }

    fn repaired_word(&self, word: Word, is_upper: bool, is_alone: bool) -> String {
        let (lower, upper) = (word.text.to_lowercase(), word.text.to_uppercase());
        let is_function = !matches!(
            Word { text: &lower, ..word }.class(self.lexicon),
            WordClass::Content | WordClass::Title
        );
        let is_short_name = !self.lexicon.full_names(&upper).is_empty();
        if is_function {
            return if is_upper && (is_alone || is_short_name && lower.len() > 2) { upper } else { lower };
        }
        let usual = self.spelling(&lower).filter(|spelling| is_upper || spelling.lead >= 0);
        match usual.and_then(|spelling| spelling.capitalised) {
            Some(usual) if usual != word.text => usual.into(),
            _ if is_upper && (is_alone || is_short_name) || self.is_lower && is_short_name => upper,
            _ if is_upper || self.is_lower => upper.chars().take(1).chain(lower.chars().skip(1)).collect(),
            _ => lower,
        }
    }
}
