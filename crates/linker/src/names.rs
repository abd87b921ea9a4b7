//! The forms under which names and words are compared. Knowledge base files hold them, so they must not change.

#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::sync::LazyLock;

use icu_normalizer::{ComposingNormalizerBorrowed, DecomposingNormalizerBorrowed};
use icu_properties::CodePointMapData;
use icu_properties::props::{GeneralCategory, GeneralCategoryGroup};
use rust_stemmers::{Algorithm, Stemmer};
use rustc_hash::FxHashSet;

/// A term is this many letters of a word: a stem that needs no knowledge of the language.
const TERM_LETTERS: usize = 6;

pub(crate) const SIGNS: [char; 2] = ['+', '#'];

/// Folded. They are passed over in any text, since a base seldom says what language it is in.
const STOP_WORDS: &str = "a about after all also an and any are as at be because been before being between both but \
    by can could did do does during each for from had has have he her here hers herself him himself his how i if in \
    into is it its itself just me more most my myself no nor not now of on once one only or other our ours out over \
    own s same she should so some such than that the their theirs them themselves then there these they this those \
    through to too under until up very was we were what when where which while who whom whose why will with would you \
    your yours al como con de del el ella ellas ellos en entre es esa ese esta este fue la las le les lo los mas para \
    pero por que se sin sobre su sus un una y ya αλλα αν απο αυτα αυτεσ αυτη αυτο αυτοι αυτοσ για δεν ειναι ενα \
    ενασ εχει η ηταν θα και κατα με μετα μια να ο οι οτι οπωσ που σε στα στη στην στισ στο στον στουσ τα τη την τησ \
    τισ το τον του τουσ των ωσ";

/// Without case, accents and punctuation, with one space between words. Initials such as `U.S.` are one word.
pub fn fold(name: &str) -> String {
    let mut folded = Folded { text: String::with_capacity(name.len()), ..Folded::default() };
    if name.is_ascii() {
        name.chars().for_each(|letter| folded.add(letter.to_ascii_lowercase()));
        return folded.text;
    }
    // These would decompose into letters.
    let letters = name.chars().filter(|letter| !matches!(letter, '™' | '℠'));
    let letters = DecomposingNormalizerBorrowed::new_nfkd().normalize_iter(letters);
    for letter in letters.flat_map(char::to_lowercase) {
        match letter {
            // Й is a letter of its own, which endings are made of.
            '\u{306}' if folded.text.ends_with('и') && !folded.has_gap => folded.text.push(letter),
            _ if is_optional(letter) => {}
            _ => match plain(letter) {
                Some(letters) => letters.chars().for_each(|letter| folded.add(letter)),
                None => folded.add(letter),
            },
        }
    }
    // Hangul and kana come together again.
    match ComposingNormalizerBorrowed::new_nfc().normalize(&folded.text) {
        Cow::Borrowed(_) => folded.text,
        Cow::Owned(composed) => composed,
    }
}

#[derive(Default)]
struct Folded {
    text: String,
    has_gap: bool,
    /// Since the last punctuation or space.
    letters: usize,
    /// Where the last initial ends, if a full stop alone has followed it.
    initial_end: Option<usize>,
    /// Where an initial was joined to the one before, which is undone if it turns out to start a word.
    joint: Option<usize>,
}

impl Folded {
    #[inline]
    fn add(&mut self, letter: char) {
        // Within a word, there is nothing to decide.
        if self.letters > 1 && letter.is_ascii_lowercase() {
            self.letters += 1;
            self.text.push(letter);
        } else {
            self.add_at_edge(letter);
        }
    }

    fn add_at_edge(&mut self, letter: char) {
        if !is_in_word(letter) {
            let is_initial = self.letters == 1 && self.text.ends_with(|c: char| c.is_lowercase());
            self.initial_end = (letter == '.' && is_initial).then_some(self.text.len());
            (self.has_gap, self.letters, self.joint) = (!self.text.is_empty(), 0, None);
            return;
        }
        if let Some(joint) = self.joint.take() {
            self.text.insert(joint, ' ');
        } else if std::mem::take(&mut self.has_gap) {
            self.joint = self.initial_end.take().filter(|_| letter.is_lowercase());
            if self.joint.is_none() {
                self.text.push(' ');
            }
        }
        self.text.push(letter);
        self.letters += 1;
    }
}

fn is_in_word(letter: char) -> bool {
    if letter.is_ascii() {
        return letter.is_ascii_alphanumeric();
    }
    let category = CodePointMapData::<GeneralCategory>::new().get(letter);
    // The modifier letters here are apostrophes.
    !matches!(letter, '\u{2b9}'..='\u{2bf}')
        && (letter.is_alphanumeric() || GeneralCategoryGroup::Mark.contains(category))
}

/// Accents, Hebrew and Arabic vowel points, and what is not seen. The marks of other scripts are part of the spelling.
fn is_optional(letter: char) -> bool {
    matches!(letter,
        '\u{300}'..='\u{36f}' | '\u{1ab0}'..='\u{1aff}' | '\u{1dc0}'..='\u{1dff}' | '\u{20d0}'..='\u{20ff}'
        | '\u{591}'..='\u{5bd}' | '\u{5bf}' | '\u{5c1}' | '\u{5c2}' | '\u{5c4}' | '\u{5c5}' | '\u{5c7}'
        | '\u{640}' | '\u{64b}'..='\u{65f}' | '\u{670}'
        | '\u{ad}' | '\u{200c}'..='\u{200f}' | '\u{2060}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}')
}

/// For letters that do not decompose.
fn plain(letter: char) -> Option<&'static str> {
    Some(match letter {
        'ς' => "σ",
        'ß' => "ss",
        'æ' => "ae",
        'œ' => "oe",
        'ø' => "o",
        'ł' => "l",
        'đ' | 'ð' => "d",
        'þ' => "th",
        'ħ' => "h",
        'ı' => "i",
        _ => return None,
    })
}

/// Folded, with each word stemmed in the language, and without a leading article or an English possessive. A word
/// in Greek, Cyrillic, Arabic or Tamil letters is stemmed as such in any text.
pub fn stemmed(name: &str, language: Option<&str>) -> String {
    let folded = fold(name);
    let stems: Vec<Cow<str>> = bare(&folded, language).split(' ').map(|word| stem(word, language)).collect();
    stems.join(" ")
}

/// A folded name without what `stemmed` leaves out.
pub(crate) fn bare<'a>(folded: &'a str, language: Option<&str>) -> &'a str {
    let rest =
        folded.split_once(' ').filter(|(first, _)| articles(language).any(|article| article == *first));
    let rest = rest.map_or(folded, |(_, rest)| rest);
    rest.strip_suffix(" s").unwrap_or(rest)
}

/// Folded.
pub(crate) fn articles(language: Option<&str>) -> impl Iterator<Item = &'static str> {
    const GREEK: &[&str] = &[
        "ο",
        "η",
        "το",
        "οι",
        "τα",
        "του",
        "τησ",
        "των",
        "τον",
        "την",
        "τη",
        "τουσ",
        "τισ",
        "στο",
        "στον",
        "στη",
        "στην",
        "στα",
        "στουσ",
        "στισ",
    ];
    let own: &[&str] = match language.map(primary) {
        Some("es") => &["el", "la", "los", "las"],
        Some("fr") => &["le", "la", "les", "l"],
        Some("de") => &["der", "die", "das", "den", "dem", "des"],
        Some("it") => &["il", "lo", "la", "gli", "le", "l"],
        Some("pt") => &["o", "a", "os", "as"],
        Some("nl") => &["de", "het"],
        _ => &[],
    };
    ["the"].iter().chain(own).chain(GREEK).copied()
}

/// Of a folded word.
pub(crate) fn stem<'a>(word: &'a str, language: Option<&str>) -> Cow<'a, str> {
    let algorithm = match word.chars().next() {
        Some('\u{370}'..='\u{3ff}') => return greek_stem(word),
        Some('\u{400}'..='\u{4ff}') => Some(Algorithm::Russian),
        Some('\u{600}'..='\u{6ff}') => Some(Algorithm::Arabic),
        Some('\u{b80}'..='\u{bff}') => Some(Algorithm::Tamil),
        Some('a'..='z') => latin_algorithm(language.map_or("en", primary)),
        _ => None,
    };
    let stem = algorithm.map(|algorithm| Stemmer::create(algorithm).stem(word));
    stem.filter(|stem| stem.chars().nth(1).is_some()).unwrap_or(Cow::Borrowed(word))
}

/// Snowball alone cuts the cases of many names at different places, as with Ιταλία and Ιταλίας. So every case is
/// given the same ending first.
fn greek_stem(word: &str) -> Cow<'_, str> {
    let is_stem = |stem: &&str| stem.chars().nth(1).is_some();
    let mut base = word.strip_suffix('σ').filter(is_stem).unwrap_or(word);
    while let Some(shorter) =
        base.strip_suffix(|c| "αεηιουω".contains(c)).or(base.strip_suffix("ων")).filter(is_stem)
    {
        base = shorter;
    }
    let stem = Stemmer::create(Algorithm::Greek).stem(&format!("{base}α")).into_owned();
    if is_stem(&stem.as_str()) { stem.into() } else { base.into() }
}

fn latin_algorithm(language: &str) -> Option<Algorithm> {
    Some(match language {
        "da" => Algorithm::Danish,
        "de" => Algorithm::German,
        "en" => Algorithm::English,
        "es" => Algorithm::Spanish,
        "fi" => Algorithm::Finnish,
        "fr" => Algorithm::French,
        "hu" => Algorithm::Hungarian,
        "it" => Algorithm::Italian,
        "nl" => Algorithm::Dutch,
        "no" | "nb" | "nn" => Algorithm::Norwegian,
        "pt" => Algorithm::Portuguese,
        "ro" => Algorithm::Romanian,
        "sv" => Algorithm::Swedish,
        "tr" => Algorithm::Turkish,
        _ => return None,
    })
}

/// The `pt` of `pt-BR`.
pub fn primary(language: &str) -> &str {
    language.split(['-', '_']).next().unwrap_or(language)
}

/// Whether a folded word says nothing of a subject, in English, Spanish or Greek.
pub fn is_stop_word(word: &str) -> bool {
    static WORDS: LazyLock<FxHashSet<&str>> = LazyLock::new(|| STOP_WORDS.split(' ').collect());
    WORDS.contains(word)
}

/// Whether it is of a script that is written without spaces, in which a letter may be a word.
pub fn is_unspaced(letter: char) -> bool {
    matches!(letter, '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{20000}'..='\u{323af}')
}

/// The words of a folded text. Each Chinese or Japanese character is one.
pub fn words(folded: &str) -> impl Iterator<Item = &str> {
    let mut rest = folded;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(' ');
        let first = rest.chars().next()?;
        let end = match is_unspaced(first) {
            true => first.len_utf8(),
            false => rest.find(|letter| letter == ' ' || is_unspaced(letter)).unwrap_or(rest.len()),
        };
        let word;
        (word, rest) = rest.split_at(end);
        Some(word)
    })
}

/// The signs that end a name's words, which folding drops although they tell C++ from C# and C.
pub fn signs(name: &str) -> String {
    if !name.contains(SIGNS) {
        return String::new();
    }
    let words = name.split(|letter: char| !letter.is_alphanumeric() && !SIGNS.contains(&letter));
    let words = words.filter(|word| word.starts_with(char::is_alphanumeric));
    words.map(|word| &word[word.trim_end_matches(SIGNS).len()..]).collect()
}

/// Whether they are one name only once folded, as C++ and C are. A qualifier in brackets does not count.
pub fn differ_in_signs(one: &str, other: &str) -> bool {
    signs(one) != signs(other) && fold(without_qualifier(one)) == fold(without_qualifier(other))
}

pub fn without_qualifier(name: &str) -> &str {
    name.split_once(" (").map_or(name, |(name, _)| name)
}

/// A stable hash.
pub fn key(text: &str) -> u32 {
    text.bytes().fold(0x811c_9dc5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}

/// The keys of a text's content words, in order. A word has the same key in any language; Chinese and Japanese
/// are taken two characters at a time.
pub fn terms(text: &str, language: Option<&str>) -> Vec<u32> {
    let (folded, mut terms) = (fold(text), Vec::new());
    let mut before = None;
    for word in words(&folded) {
        if word.starts_with(is_unspaced) {
            terms.extend(before.replace(word).map(|before| key(&[before, word].concat())));
            continue;
        }
        before = None;
        let is_short_number = word.len() < 4 && word.bytes().all(|byte| byte.is_ascii_digit());
        let is_article = word.len() < 4 && articles(language).any(|article| article == word);
        if word.len() > 1 && !is_short_number && !is_article && !is_stop_word(word) {
            terms.push(key(root(word)));
        }
    }
    terms
}

/// The start of a word, without the commonest endings of number and case.
fn root(word: &str) -> &str {
    let without = |word, endings: &str| {
        let rest = str::strip_suffix(word, |letter| endings.contains(letter));
        rest.filter(|rest| rest.chars().nth(2).is_some()).unwrap_or(word)
    };
    let word = without(without(without(word, "sσν"), "eyαεηιουω"), "iεο");
    // Korean particles follow a stem that is mostly two syllables long.
    let letters = if word.starts_with(|c| matches!(c, '가'..='힣')) { 2 } else { TERM_LETTERS };
    word.char_indices().nth(letters).map_or(word, |(end, _)| &word[..end])
}
