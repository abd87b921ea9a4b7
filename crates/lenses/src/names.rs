//! What a surface stands for elsewhere in the gold.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use goldlens_model::{Link, Part, Range};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Name {
    pub label: String,
    pub link: Option<Link>,
}

impl Name {
    /// NIL says that some other mention has no entry, and nothing about this part.
    pub(crate) fn part(self, Range { start, end }: Range) -> Part {
        Part { start, end, label: self.label, link: self.link.filter(|link| !link.is_nil()), head: false }
    }
}

/// The names known in the gold, in the language of the mention.
pub trait Names {
    fn get(&self, surface: &str) -> Option<Name>;
}

impl Names for HashMap<String, Name> {
    fn get(&self, surface: &str) -> Option<Name> {
        HashMap::get(self, surface).cloned()
    }
}

/// What a surface stands for, given how often the gold uses it in each way: its commonest label, and the
/// entity that has three quarters of its linked uses, if any. NIL is a rival, but never the answer.
pub fn best_name(uses: impl IntoIterator<Item = (Name, u64)>) -> Option<Name> {
    let uses: Vec<(Name, u64)> = uses.into_iter().filter(|(_, count)| *count > 0).collect();
    let (label, _) = commonest(uses.iter().map(|(name, count)| (&name.label, *count)))?;
    let linked = || uses.iter().filter_map(|(name, count)| Some((&name.label, name.link.as_ref()?, *count)));
    let candidates = || linked().filter(|(other, link, _)| *other == label && !link.is_nil());
    let all_linked: u128 = linked().map(|(.., count)| u128::from(count)).sum();
    let link = commonest(candidates().map(|(_, link, count)| (link.resolved(), count)))
        .filter(|(_, count)| count * 4 >= all_linked * 3)
        .and_then(|(entity, _)| {
            let spellings = candidates().filter(|(_, link, _)| link.resolved() == entity);
            commonest(spellings.map(|(_, link, count)| (link, count)))
        });
    Some(Name { label: label.clone(), link: link.map(|(link, _)| link.clone()) })
}

/// A tie goes to the least key, so that the order of the votes never matters.
fn commonest<K: Ord>(votes: impl Iterator<Item = (K, u64)>) -> Option<(K, u128)> {
    let mut totals: BTreeMap<K, u128> = BTreeMap::new();
    votes.for_each(|(key, count)| *totals.entry(key).or_default() += u128::from(count));
    totals.into_iter().min_by_key(|(_, total)| Reverse(*total))
}

/// Whether both links are given, and name one real entity.
pub(crate) fn same_entity(a: Option<&Link>, b: Option<&Link>) -> bool {
    a.zip(b).is_some_and(|(a, b)| !a.is_nil() && a.resolved() == b.resolved())
}
