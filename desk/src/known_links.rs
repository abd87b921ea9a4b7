//! The links that a person has given to words before, newest first. They are the person's own work, so
//! offering them again keeps annotation blind.

use goldlens_model::Link;

use crate::json::{from_json, to_json};
use crate::outbox::Shelf;

pub struct KnownLinks {
    key: String,
    entries: Vec<(String, Link)>,
}

const CAPACITY: usize = 3000;
const OFFERS: usize = 4;

impl KnownLinks {
    pub fn load(shelf: &impl Shelf, project: &str) -> KnownLinks {
        let key = format!("links/{project}");
        let entries = shelf.get(&key).and_then(|stored| from_json(&stored));
        KnownLinks { key, entries: entries.unwrap_or_default() }
    }

    pub fn remember(&mut self, shelf: &mut impl Shelf, words: String, link: Link) {
        let entry = (words, link);
        self.entries.retain(|known| *known != entry);
        self.entries.insert(0, entry);
        self.entries.truncate(CAPACITY);
        shelf.set(&self.key, &to_json(&self.entries));
    }

    pub fn offers<'a>(&'a self, words: &'a str) -> impl Iterator<Item = &'a Link> {
        self.entries.iter().filter(move |(known, _)| known == words).map(|(_, link)| link).take(OFFERS)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::outbox::tests::Shared;

    #[test]
    fn offers_the_latest_link_first_within_a_project() {
        let mut shelf = Shared::default();
        let mut known = KnownLinks::load(&shelf, "news");
        for (words, link) in [("Paris", "Q90"), ("Paris", "Q167646"), ("Oslo", "Q585"), ("Paris", "Q90")] {
            known.remember(&mut shelf, words.into(), Link::parse(link).unwrap());
        }
        let reloaded = KnownLinks::load(&shelf, "news");
        assert_eq!(reloaded.offers("Paris").map(Link::as_str).collect::<Vec<_>>(), ["Q90", "Q167646"]);
        assert_eq!(KnownLinks::load(&shelf, "other").offers("Paris").count(), 0);
    }
}
