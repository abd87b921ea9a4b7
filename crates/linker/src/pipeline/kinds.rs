//! Coarse types, under which a layer's labels and a source's types can be compared.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::lexicon::lists;
use crate::Entity;
use crate::names::fold;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Person,
    Organisation,
    Place,
    Work,
    Event,
    Thing,
}

const HEADINGS: [(Kind, &str); 6] = [
    (Kind::Person, "PER"),
    (Kind::Organisation, "ORG"),
    (Kind::Place, "LOC"),
    (Kind::Work, "WORK"),
    (Kind::Event, "EVENT"),
    (Kind::Thing, "THING"),
];

static WORDS: LazyLock<FxHashMap<String, Kind>> = LazyLock::new(|| {
    let words = |heading| lists(include_str!("data/types.txt"), heading).flat_map(str::split_whitespace);
    HEADINGS.iter().flat_map(|&(kind, heading)| words(heading).map(move |word| (fold(word), kind))).collect()
});

impl Kind {
    /// Of a label or a type, such as `B-PER`, `SoccerClub` or "city in Texas".
    pub fn named(words: &str) -> Option<Kind> {
        let mut spaced = String::with_capacity(words.len() + 2);
        for letter in words.chars().take(100) {
            if letter.is_uppercase() && spaced.ends_with(char::is_lowercase) {
                spaced.push(' ');
            }
            spaced.push(letter);
        }
        head_words(&fold(&spaced)).filter_map(|word| WORDS.get(word)).last().copied()
    }

    pub fn of_word(folded: &str) -> Option<Kind> {
        WORDS.get(folded).copied()
    }

    /// For an entity without a type: from its description, or from a name like "Salt River" or "Heat (film)".
    pub fn guessed(entity: &Entity) -> Option<Kind> {
        let (name, qualifier) = entity.name.split_once(" (").unwrap_or((&entity.name, ""));
        let by_name = || {
            let folded = fold(name.split(',').next()?);
            WORDS.get(head_words(&folded).last().filter(|&head| head != folded)?).copied()
        };
        [qualifier, &entity.description]
            .into_iter()
            .filter(|text| !text.is_empty())
            .find_map(Kind::named)
            .or_else(by_name)
    }

    pub fn label(kind: Option<Kind>) -> &'static str {
        HEADINGS
            .iter()
            .find(|(known, _)| Some(*known) == kind && *known != Kind::Thing)
            .map_or("OTHER", |found| found.1)
    }

    /// From 0 to 1. A country acts as an organisation does, and a work is a thing too.
    pub fn clash(self, other: Kind) -> f32 {
        let is_pair = |a, b| (self, other) == (a, b) || (self, other) == (b, a);
        if self == other || is_pair(Kind::Work, Kind::Thing) {
            0.0
        } else if is_pair(Kind::Organisation, Kind::Place) || self == Kind::Thing || other == Kind::Thing {
            0.5
        } else {
            1.0
        }
    }
}

/// `PER`, `ORG`, `LOC`, `WORK`, `EVENT` or `OTHER`.
pub fn coarse_type(entity: &Entity) -> &'static str {
    Kind::label(Kind::named(&entity.kind).or_else(|| Kind::guessed(entity)))
}

/// The words before the first that starts a modifier.
fn head_words(folded: &str) -> impl Iterator<Item = &str> {
    let ends = ["of", "in", "by", "from", "for", "at", "on", "and", "who", "that", "de", "del", "en"];
    folded.split(' ').take_while(move |word| !ends.contains(word))
}
