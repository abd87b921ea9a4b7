//! The parts of the pipeline, and the switches for them.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

/// What can be switched off.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Part {
    LongestMention,
    Acronyms,
    Gazetteers,
    CaseRepair,
    InnerNames,
    Search,
    Lemmas,
    Stems,
    Prior,
    Type,
    Topics,
    Keyphrases,
    Cohesion,
    Embeddings,
    NilClusters,
}

impl Part {
    pub const ALL: &[Part] = &[
        Part::LongestMention,
        Part::Acronyms,
        Part::Gazetteers,
        Part::CaseRepair,
        Part::InnerNames,
        Part::Search,
        Part::Lemmas,
        Part::Stems,
        Part::Prior,
        Part::Type,
        Part::Topics,
        Part::Keyphrases,
        Part::Cohesion,
        Part::Embeddings,
        Part::NilClusters,
    ];

    /// As in JSON and on the command line.
    pub fn name(self) -> &'static str {
        self.words().0
    }

    /// A line for people.
    pub fn description(self) -> &'static str {
        self.words().1
    }

    fn words(self) -> (&'static str, &'static str) {
        match self {
            Part::LongestMention => ("longest-mention", "Reads “Bush” as the document’s “George W. Bush”"),
            Part::Acronyms => {
                ("acronyms", "Spells out an acronym from the document, by initials or brackets")
            }
            Part::Gazetteers => ("gazetteers", "Spells out states, countries and common abbreviations"),
            Part::CaseRepair => ("case-repair", "Restores the case of names in capitals or in lower case"),
            Part::InnerNames => ("inner-names", "Looks for the name inside a longer noun phrase"),
            Part::Search => ("search", "Searches for partial and misspelt names"),
            Part::Lemmas => ("lemmas", "Takes off articles, possessives, plurals and case endings"),
            Part::Stems => ("stems", "Compares stems where no name matches"),
            Part::Prior => ("prior", "Prefers the entity that the name usually stands for"),
            Part::Type => ("type", "Prefers entities of the mention’s type"),
            Part::Topics => ("topics", "Prefers entities on the document’s subject"),
            Part::Keyphrases => ("keyphrases", "Adds the other entities’ keyphrases to that subject"),
            Part::Cohesion => ("cohesion", "Prefers entities related to the document’s others"),
            Part::Embeddings => {
                ("embeddings", "Settles doubts with a sentence-embedding model, if one is set")
            }
            Part::NilClusters => ("nil-clusters", "Gathers the mentions of each unknown entity"),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub off: BTreeSet<Part>,
    /// A mention whose first candidate is less likely than this is NIL.
    pub nil_threshold: f64,
}

impl Default for Settings {
    fn default() -> Settings {
        Settings { off: BTreeSet::new(), nil_threshold: 0.4 }
    }
}

impl Settings {
    pub fn uses(&self, part: Part) -> bool {
        !self.off.contains(&part)
    }
}
