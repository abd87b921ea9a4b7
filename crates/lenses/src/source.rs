//! Where a proposal comes from, so that a judge knows how far to trust it.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Source {
    Marked,
    PlaceList,
    Title,
    Series,
    Possessive,
    KnownName,
}

impl Source {
    pub const ALL: [Source; 6] = [
        Source::Marked,
        Source::PlaceList,
        Source::Title,
        Source::Series,
        Source::Possessive,
        Source::KnownName,
    ];

    /// Databases store this, so it never changes.
    pub fn name(self) -> &'static str {
        match self {
            Source::Marked => "marked",
            Source::PlaceList => "place_list",
            Source::Title => "title",
            Source::Series => "series",
            Source::Possessive => "possessive",
            Source::KnownName => "known_name",
        }
    }

    pub fn from_name(name: &str) -> Option<Source> {
        Source::ALL.into_iter().find(|source| source.name() == name)
    }

    pub fn description(self) -> &'static str {
        match self {
            Source::Marked => "marked by an annotator",
            Source::PlaceList => "a list of places",
            Source::Title => "a title or an honour",
            Source::Series => "a series and a subtitle",
            Source::Possessive => "a possessive",
            Source::KnownName => "a name known in the gold",
        }
    }
}
