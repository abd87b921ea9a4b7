//! Numbers what a classifier chooses among.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// The commonest first, so that a tie goes to it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Classes<T>(Vec<T>);

impl<T: Ord> Classes<T> {
    /// Keeps the `most` commonest of what was seen.
    pub fn of(seen: impl IntoIterator<Item = T>, most: usize) -> Classes<T> {
        let mut counts = BTreeMap::new();
        seen.into_iter().for_each(|class| *counts.entry(class).or_insert(0_usize) += 1);
        let mut counted: Vec<_> = counts.into_iter().collect();
        counted.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        Classes(counted.into_iter().take(most).map(|(class, _)| class).collect())
    }

    pub fn number(&self, class: &T) -> Option<usize> {
        self.0.iter().position(|known| known == class)
    }
}

impl<T> std::ops::Deref for Classes<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}
