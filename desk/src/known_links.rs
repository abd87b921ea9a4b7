//! The links that a person has given to words before, newest first. They are the person's own work, so
//! offering them again keeps annotation blind.

use goldlens_model::Link;

use crate::json::{from_json, to_json};
use crate::outbox::Shelf;

pub struct KnownLinks {
    by_words: Recent,
    by_name: Recent,
}

/// Links, each with a text, under one key of the shelf.
struct Recent {
    key: String,
    entries: Vec<(String, Link)>,
}

const CAPACITY: usize = 3000;
const OFFERS: usize = 4;

impl KnownLinks {
    pub fn load(shelf: &impl Shelf, project: &str) -> KnownLinks {
        let load = |kind: &str| {
            let key = format!("{kind}/{project}");
            let entries = shelf.get(&key).and_then(|stored| from_json(&stored));
            Recent { key, entries: entries.unwrap_or_default() }
        };
        KnownLinks { by_words: load("links"), by_name: load("entities") }
    }

    pub fn remember(&mut self, shelf: &mut impl Shelf, words: String, link: Link, name: Option<&str>) {
        if let Some(name) = name.filter(|&name| self.name(&link) != Some(name)) {
            self.by_name.put(shelf, (name.into(), link.clone()));
        }
        self.by_words.put(shelf, (words, link));
    }

    pub fn offers<'a>(&'a self, words: &'a str) -> impl Iterator<Item = &'a Link> {
        self.all().iter().filter(move |(known, _)| known == words).map(|(_, link)| link).take(OFFERS)
    }

    /// Each link with the words that it was given to.
    pub fn all(&self) -> &[(String, Link)] {
        &self.by_words.entries
    }

    /// What the entity was called when the person took it.
    pub fn name(&self, link: &Link) -> Option<&str> {
        self.by_name.entries.iter().find(|(_, known)| known == link).map(|(name, _)| name.as_str())
    }
}

impl Recent {
    fn put(&mut self, shelf: &mut impl Shelf, entry: (String, Link)) {
        self.entries.retain(|known| *known != entry);
        self.entries.insert(0, entry);
        self.entries.truncate(CAPACITY);
        shelf.set(&self.key, &to_json(&self.entries));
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
            known.remember(&mut shelf, words.into(), Link::parse(link).unwrap(), Some(words));
        }
        let reloaded = KnownLinks::load(&shelf, "news");
        assert_eq!(reloaded.offers("Paris").map(Link::as_str).collect::<Vec<_>>(), ["Q90", "Q167646"]);
        assert_eq!(reloaded.name(&Link::parse("Q585").unwrap()), Some("Oslo"));
        assert_eq!(KnownLinks::load(&shelf, "other").offers("Paris").count(), 0);
    }
}
