//! What the entities of one task are called, so that a mention reads "Paris" and not "Q90".

use goldlens_model::{Link, LinkOffers};

use super::rows::Wish;

/// In the order of their addresses. An empty name is one that has been looked for.
#[derive(Default)]
pub struct EntityNames(Vec<(String, String)>);

impl EntityNames {
    pub fn of(&self, link: &Link) -> String {
        self.learnt(link).map_or_else(|| link.short_name(), String::from)
    }

    pub fn learnt(&self, link: &Link) -> Option<&str> {
        Some(self.0[self.find(link).ok()?].1.as_str()).filter(|name| !name.is_empty())
    }

    pub fn has_met(&self, link: &Link) -> bool {
        self.find(link).is_ok()
    }

    pub fn learn(&mut self, link: &Link, name: &str) {
        match self.find(link) {
            Ok(_) if name.is_empty() => {}
            Ok(at) => self.0[at].1 = name.into(),
            Err(at) => self.0.insert(at, (link.expanded().into(), name.into())),
        }
    }

    /// Where `typed` is a link, the first entity is the one that it leads to.
    pub fn learn_from(&mut self, offers: &LinkOffers, typed: &str) {
        for (at, offer) in offers.entities.iter().enumerate().filter(|(_, offer)| !offer.source.is_empty()) {
            self.learn(&offer.link, &offer.name);
            if let (0, Wish::Address(asked)) = (at, Wish::of(typed, false)) {
                self.learn(&asked, &offer.name);
            }
        }
        for cluster in &offers.nil_clusters {
            self.learn(&cluster.link, &format!("NIL: {}", cluster.name));
        }
    }

    fn find(&self, link: &Link) -> Result<usize, usize> {
        let address = link.expanded();
        self.0.binary_search_by(|(known, _)| known.as_str().cmp(&address))
    }
}
