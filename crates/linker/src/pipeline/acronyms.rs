//! What a document's acronyms stand for.

use rustc_hash::FxHashMap;

use super::lexicon::{Lexicon, WordClass};
use super::words::{Word, is_acronym, stretch, words};
use crate::names::fold;

/// The most words that an acronym is taken to stand for.
const LONGEST: usize = 10;

#[derive(Default)]
pub struct Acronyms<'a> {
    bracketed: FxHashMap<String, &'a str>,
    by_initials: FxHashMap<String, &'a str>,
}

fn letters(acronym: &str) -> String {
    fold(acronym).replace(' ', "")
}

fn initials(words: &[Word], only_capitals: bool) -> String {
    let parts = words.iter().flat_map(|word| word.text.split('-')).filter_map(|part| part.chars().next());
    letters(&parts.filter(|first| !only_capitals || first.is_uppercase()).collect::<String>())
}

/// Whether the name's capitals spell the acronym or, `loosely`, hold its letters in order.
pub fn has_initials(name: &str, acronym: &str, loosely: bool) -> bool {
    let name = name.split(" (").next().unwrap_or(name);
    let (name, key): (Vec<_>, _) = (words(name).collect(), letters(acronym));
    let capitals = initials(&name, true);
    let mut rest = capitals.chars();
    capitals == key
        || loosely && key.len() > 2 && key.chars().all(|letter| rest.any(|initial| initial == letter))
}

impl<'a> Acronyms<'a> {
    pub fn of(text: &'a str, lexicon: &Lexicon) -> Acronyms<'a> {
        let mut found = Acronyms::default();
        // The last few words, and how many of them are a run of capitalised ones and their connectors.
        let (mut recent, mut run) = (Vec::<Word>::new(), 0);
        for word in words(text) {
            let is_capitalised = word.is_capitalised();
            if is_capitalised && is_acronym(word.text) {
                found.note_brackets(text, word, &recent, run);
            }
            let is_small = || {
                matches!(word.class(lexicon), WordClass::Article | WordClass::Connector | WordClass::Particle)
            };
            let ends_sentence =
                word.gap.contains('.') && recent.last().is_some_and(|last| last.text.len() > 3);
            if run > 0 && (word.follows_break() || ends_sentence) {
                run = 0;
            }
            let is_part = if is_capitalised { run > 0 || !is_small() } else { run > 0 && is_small() };
            run = if is_part { (run + 1).min(LONGEST) } else { 0 };
            if recent.len() == LONGEST {
                recent.remove(0);
            }
            recent.push(word);
            for length in (2..=run).filter(|_| word.text.starts_with(char::is_uppercase)) {
                let name = &recent[recent.len() - length..];
                if name[0].is_capitalised() && !name.iter().any(|word| is_acronym(word.text)) {
                    for only_capitals in [true, false] {
                        found.by_initials.entry(initials(name, only_capitals)).or_insert(stretch(text, name));
                    }
                }
            }
        }
        found
    }

    /// "Long Name (LN)" or "LN (Long Name)". The letters need not match, since the name may be a translation.
    fn note_brackets(&mut self, text: &'a str, acronym: Word, before: &[Word], run: usize) {
        let key = letters(acronym.text);
        let after = text[acronym.end()..].trim_start_matches(['.', ' ']);
        let is_name = |name: &[Word]| {
            name.len() > 1 && name[0].is_capitalised() && name[name.len() - 1].is_capitalised()
        };
        let spells = |name: &[Word]| initials(name, true) == key || initials(name, false) == key;
        let name = if acronym.gap.trim_end().ends_with('(') && after.starts_with([')', ',', ';']) {
            let spelling = (0..before.len()).rev().map(|start| &before[start..]).find(|name| spells(name));
            spelling
                .or(Some(&before[before.len() - run..]).filter(|name| is_name(name)))
                .map(|name| stretch(text, name))
        } else {
            after.strip_prefix('(').and_then(|rest| {
                let (end, _) = rest.char_indices().take(150).find(|&(_, c)| c == ')')?;
                let name: Vec<_> = words(&rest[..end]).collect();
                let is_one = is_name(&name) && name.len() <= LONGEST && !name.iter().any(Word::follows_break);
                (is_one || spells(&name)).then(|| stretch(rest, &name))
            })
        };
        if let Some(name) = name {
            self.bracketed.entry(key).or_insert(name);
        }
    }

    /// The long form, and how sure it is: two initials often match by chance.
    pub fn long_form(&self, acronym: &str) -> Option<(&'a str, f32)> {
        let key = letters(acronym);
        let by_initials =
            || Some((*self.by_initials.get(&key)?, if key.chars().count() > 2 { 0.8 } else { 0.0 }));
        self.bracketed.get(&key).map(|&name| (name, 1.0)).or_else(by_initials)
    }
}
