//! What speaks for or against a candidate, and how much. A score is the softmax of the weighted sums, in which
//! "none of these" has the sum 0.

use std::ops::{Index, IndexMut};

macro_rules! signals {
    ($($(#[$doc:meta])* $signal:ident: $guess:literal => $fitted:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
        #[serde(rename_all = "kebab-case")]
        pub enum Signal {
            $($(#[$doc])* $signal,)*
        }

        impl Signal {
            pub const ALL: &[Signal] = &[$(Signal::$signal,)*];
        }

        impl Evidence {
            /// The weights that fitting starts from, and is held near, so that they suit more than one corpus.
            pub const GUESSED_WEIGHTS: Evidence = Evidence([$($guess,)*]);
            /// The weights in use. The `linking` benchmark fits and prints them.
            pub const WEIGHTS: Evidence = Evidence([$($fitted,)*]);
        }
    };
}

signals! {
    /// Always 1.
    Found: 2.0 => 1.40,
    /// The name is the entity's main one.
    Title: 1.0 => 0.70,
    /// An ending was changed.
    Lemma: -0.7 => -1.72,
    Stem: -1.2 => -1.08,
    Searched: -1.0 => -3.50,
    /// Each of several words starts the next word of the entity's name, or is that word but for a slip.
    Aligned: 2.5 => 1.93,
    /// Only one word of the name was searched for.
    OneWord: -1.0 => -2.09,
    /// The acronym is the initials of the entity's name.
    Initials: 2.0 => 1.51,
    /// How far the name found by a search is from the words.
    Unlike: -2.0 => -3.95,
    /// The name was taken from a longer mention.
    Borrowed: -0.5 => -4.29,
    /// The name is what the document says that the acronym stands for.
    SpeltOut: 3.0 => 3.03,
    Gazetteer: 0.5 => 0.36,
    /// The name is only a part of the mention.
    Inner: -0.5 => -3.28,
    /// It stands before the phrase's head, as in "Tunisia's goalkeeper".
    BeforeHead: -2.5 => -4.37,
    /// It stands after it, as in "a friend of Warhol".
    AfterHead: -3.0 => -5.34,
    /// How many words of the mention's name the entity does not account for.
    Unexplained: -1.5 => -1.05,
    /// The mention's name is another's, which has some of the entity's: "New Mexico" for Mexico. It limits the score.
    Namesake: -0.5 => -0.50,
    /// Another entity's name has the mention's very capitals, accents and punctuation.
    OtherSpelling: -1.5 => -1.50,
    /// The share of the mention's words that the entity's main name has.
    Covered: 1.0 => 0.70,
    /// A person's name ends as the entity's does.
    Surname: 1.0 => 1.84,
    /// The mention is not written as a name.
    LowerCase: -1.0 => -0.78,
    /// The name has been linked to the entity.
    Used: 1.5 => 1.05,
    /// The logarithm of those links, against the name's commonest entity.
    Commonness: 0.8 => 0.56,
    /// The logarithm of its popularity, against the name's most popular entity.
    Popularity: 0.5 => 0.35,
    SameType: 1.0 => 0.70,
    OtherType: -3.5 => -6.95,
    /// From -1 to 1: the same, by a type that is guessed from the entity's name or description.
    GuessedType: 1.0 => 2.08,
    /// How likely it is for a longer mention that holds this one.
    Longer: 3.0 => 2.10,
    /// A longer mention of a person holds this one, and means someone else.
    NotLonger: -3.0 => -2.25,
    /// It is proposed only because the document has it.
    Nearby: -5.0 => -8.00,
    /// And the mention is headed by no name.
    Described: 0.5 => 0.35,
    /// Its share of the document's mentions of that type.
    Salience: 1.5 => 1.05,
    /// The last name of that type before the mention means it.
    Latest: 0.5 => 0.91,
    /// The mention is set beside one that means it, as in "Galois, a mathematician".
    Apposed: 2.5 => 4.08,
    /// The share of the rest of its name that the text has.
    NameInText: 1.0 => 0.70,
    /// How much of its terms the enriched text has.
    Words: 3.0 => 2.10,
    Topic: 1.5 => 1.05,
    /// Another mention probably means it.
    Repeated: 1.0 => 0.70,
    Related: 3.0 => 2.10,
    EmbeddedContext: 5.0 => 5.00,
    EmbeddedCohesion: 2.0 => 2.00,
}

/// A number for each signal.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Evidence([f32; Signal::ALL.len()]);

impl Evidence {
    pub const NONE: Evidence = Evidence([0.0; Signal::ALL.len()]);

    pub(super) fn with(mut self, signal: Signal, value: impl Into<f32>) -> Evidence {
        self[signal] = value.into();
        self
    }

    pub fn weighed(&self, weights: &Evidence) -> f32 {
        self.0.iter().zip(&weights.0).map(|(value, weight)| value * weight).sum()
    }
}

impl Index<Signal> for Evidence {
    type Output = f32;
    fn index(&self, signal: Signal) -> &f32 {
        &self.0[signal as usize]
    }
}

impl IndexMut<Signal> for Evidence {
    fn index_mut(&mut self, signal: Signal) -> &mut f32 {
        &mut self.0[signal as usize]
    }
}
