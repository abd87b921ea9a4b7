//! Turns links into numbers of entities, and notices where the two sides link to different knowledge bases.

use std::collections::HashMap;

use goldlens_model::{Link, counted};

use super::SameAs;
use super::names::Names;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Entity {
    /// A NIL without a cluster has one of its own.
    pub number: u32,
    pub is_nil: bool,
    space: u32,
    is_in_table: bool,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Entities {
    by_spelling: HashMap<Box<str>, Entity>,
    /// By a place in the same-as table, or else by the resolved link.
    numbers: HashMap<Result<usize, String>, u32>,
    count: u32,
    spaces: Names,
    /// By space, how many links the gold and the run have there.
    uses: Vec<[u64; 2]>,
    uses_table: bool,
    /// Mentions that the two sides link to different spaces, with neither link in the table.
    incomparable: u64,
}

impl Entity {
    pub fn is(self, other: Entity) -> bool {
        self.number == other.number || (self.is_nil && other.is_nil)
    }
}

impl Entities {
    /// `resolved` is what a server has recorded that the link resolves to.
    pub fn of(&mut self, side: usize, link: &Link, resolved: Option<&str>, same_as: &SameAs) -> Entity {
        if link.is_nil() && link.nil_cluster().is_none() {
            self.count += 1;
            return Entity { number: self.count - 1, is_nil: true, ..Entity::default() };
        }
        let spelling = resolved.unwrap_or(link.as_str());
        let entity = self.by_spelling.get(spelling).copied().unwrap_or_else(|| {
            let resolved = resolved.map_or_else(|| link.resolved(), String::from);
            let space = self.spaces.number(&space_of(&resolved));
            let (place, is_in_table) = same_as.entity(resolved);
            let number = *self.numbers.entry(place).or_insert(self.count);
            self.count += u32::from(number == self.count);
            self.uses.resize(self.spaces.len(), [0; 2]);
            let entity = Entity { number, is_nil: link.is_nil(), space, is_in_table };
            self.by_spelling.insert(spelling.into(), entity);
            entity
        });
        self.uses[entity.space as usize][side] += u64::from(!entity.is_nil);
        self.uses_table |= entity.is_in_table;
        entity
    }

    /// Of a mention whose link counts as wrong.
    pub fn note_difference(&mut self, accepted: &[Entity], given: Entity) {
        let is_plain = |entity: &Entity| !entity.is_nil && !entity.is_in_table;
        let is_foreign = |entity: &Entity| is_plain(entity) && entity.space != given.space;
        self.incomparable += u64::from(is_plain(&given) && accepted.iter().all(is_foreign));
    }

    pub fn are_comparable(&self) -> bool {
        let any = |holds: fn(&[u64; 2]) -> bool| self.uses.iter().any(holds);
        self.uses_table
            || any(|[gold, run]| *gold > 0 && *run > 0)
            || !any(|[gold, _]| *gold > 0)
            || !any(|[_, run]| *run > 0)
    }

    pub fn note(&self) -> Option<String> {
        let [gold, run] = [0, 1].map(|side| {
            let mut used: Vec<_> = self.uses.iter().map(|uses| uses[side]).zip(self.spaces.names()).collect();
            used.sort_by(|a, b| b.cmp(a));
            let used = used.into_iter().filter(|(uses, _)| *uses > 0).take(3);
            Vec::from_iter(used.map(|(_, name)| name)).join(" and ")
        });
        let spaces = format!("The gold links to {gold}, and the run to {run}.");
        if !self.are_comparable() {
            return Some(format!("{spaces} Links cannot be compared without a table of same-as pairs."));
        }
        let mentions = counted(self.incomparable, "mention");
        (self.incomparable > 0).then(|| {
            format!("{spaces} For {mentions} no same-as pair joins the two, so the link counts as wrong.")
        })
    }
}

/// The knowledge base of a resolved link.
fn space_of(resolved: &str) -> String {
    let Some((_, address)) = resolved.split_once("://") else {
        return format!("“{}:” ids", resolved.split(':').next().unwrap_or_default());
    };
    let host = address.split('/').next().unwrap_or_default();
    match host.strip_suffix("dbpedia.org") {
        Some("") => "English Wikipedia".into(),
        Some(language) => format!("{language}wikipedia.org"),
        None if host == "www.wikidata.org" => "Wikidata".into(),
        None => host.into(),
    }
}
