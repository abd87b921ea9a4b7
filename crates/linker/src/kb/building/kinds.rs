//! An entity's type, in words.

use std::collections::BTreeMap;

/// DBpedia's classes by which people, organisations and so on are told apart.
const BROAD: [&str; 5] = ["Person", "Organisation", "Place", "Work", "Event"];
/// Those that stand above others, from the top down. They decide where two classes are equally common.
const GENERAL: &str = "Agent Location Person Organisation Place Work Event PopulatedPlace NaturalPlace \
    ArchitecturalStructure Settlement Region Infrastructure Building BodyOfWater Stream Company Group SportsTeam \
    EducationalInstitution Broadcaster Athlete Artist Politician WrittenWork MusicalWork Software SocietalEvent \
    SportsEvent MeanOfTransportation Species Eukaryote Animal";
const MOST_CLASSES: usize = 10_000;

/// How many entities are of each class. A class is rarer than those above it, so the ontology is not needed.
#[derive(Default)]
pub struct Classes(BTreeMap<String, u64>);

impl Classes {
    pub fn count(&mut self, class: &str) {
        if let Some(count) = self.0.get_mut(class) {
            *count += 1;
        } else if self.0.len() < MOST_CLASSES {
            self.0.insert(class.into(), 1);
        }
    }

    /// The most specific, and the broad one: `Soccer club (organisation)`.
    pub fn describe(&self, classes: &[String]) -> Option<String> {
        let depth =
            |class: &str| GENERAL.split(' ').position(|general| general == class).unwrap_or(usize::MAX);
        let specific = classes.iter().min_by_key(|class| {
            let depth = depth(class);
            (depth < usize::MAX, self.0.get(*class), std::cmp::Reverse(depth))
        })?;
        let mut words = String::new();
        for (at, letter) in specific.char_indices() {
            let starts_word = letter.is_uppercase() && specific[..at].ends_with(char::is_lowercase);
            if starts_word { words.extend([' ', letter.to_ascii_lowercase()]) } else { words.push(letter) }
        }
        Some(match BROAD.iter().find(|broad| classes.iter().any(|class| class == *broad)) {
            Some(broad) if broad != specific => format!("{words} ({})", broad.to_lowercase()),
            _ => words,
        })
    }
}

pub fn is_disambiguation(kind: &str) -> bool {
    let kinds = ["disambiguation", "disambiguation page", "Wikimedia disambiguation page"];
    kinds.iter().any(|known| known.eq_ignore_ascii_case(kind))
}

/// The commonest of Wikidata's classes, for a dump that lacks their items or their English labels.
pub fn of_item(id: &str) -> Option<&'static str> {
    Some(match id.strip_prefix(crate::kb::ids::WIKIDATA)? {
        "Q5" => "human",
        "Q515" => "city",
        "Q532" => "village",
        "Q3957" => "town",
        "Q4022" => "river",
        "Q6256" => "country",
        "Q8502" => "mountain",
        "Q486972" => "human settlement",
        "Q3624078" => "sovereign state",
        "Q3918" => "university",
        "Q7278" => "political party",
        "Q43229" => "organization",
        "Q215380" => "musical group",
        "Q476028" => "association football club",
        "Q4830453" => "business",
        "Q11424" => "film",
        "Q482994" => "album",
        "Q7725634" => "literary work",
        _ => return None,
    })
}
