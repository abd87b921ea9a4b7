//! What the inputs say of an entity, one thing at a time.

use crate::kb::bytes::{Put, Take};

/// Where an id or a wording comes from. The earlier wins, as main id, label, description and type.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    Table,
    Wikidata,
    Dbpedia,
    /// A map of titles to ids.
    Map,
    Corpus,
    /// Only as what another id is the same as, or redirects to.
    Mentioned,
}

/// What a fact's text and number are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum About {
    /// One of its ids, and how far down it is in the choice of the main one.
    Id,
    /// With its standing.
    Label,
    /// Another name, and how often that links to it.
    Name,
    /// With its standing.
    Description,
    /// A type in words, with its standing.
    Kind,
    /// The id of a type, and its position among the entity's types.
    KindOf,
    /// A class of the DBpedia ontology.
    Class,
    Disambiguation,
    Popularity,
    /// Another entity links to it.
    Cited,
    /// The keys of some terms, and the weight of each in tenths.
    Terms,
    /// The id of an entity that it links to or occurs with.
    Related,
}

use About::*;

const ALL: [About; 12] =
    [Id, Label, Name, Description, Kind, KindOf, Class, Disambiguation, Popularity, Cited, Terms, Related];

/// The number of an `Id` that redirects is at least this.
pub const REDIRECT: u32 = 1 << 16;

#[derive(Clone, Copy)]
pub struct Fact<'a> {
    pub about: About,
    pub bytes: &'a [u8],
    pub language: &'a str,
    pub number: u32,
}

impl<'a> Fact<'a> {
    pub fn new(about: About, text: &'a str, number: u32) -> Fact<'a> {
        Fact { about, bytes: text.as_bytes(), language: "", number }
    }

    pub fn text(&self) -> &'a str {
        str::from_utf8(self.bytes).unwrap_or_default()
    }

    pub fn terms(&self) -> impl Iterator<Item = u32> + use<'a> {
        self.bytes.as_chunks().0.iter().map(|key| u32::from_le_bytes(*key))
    }

    pub fn put(&self, out: &mut Vec<u8>) {
        out.number(self.about as u8).piece(self.bytes).piece(self.language).number(self.number);
    }

    pub fn take(bytes: &mut Take<'a>) -> Option<Fact<'a>> {
        let about = *ALL.get(bytes.small()? as usize)?;
        Some(Fact { about, bytes: bytes.piece()?, language: bytes.text()?, number: bytes.small()? })
    }
}
