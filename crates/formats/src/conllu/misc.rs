//! The items of the last column.

use super::cuts;
use super::table::{BLANK, MISC, Row};

pub fn key_of(item: &str) -> &str {
    item.split_once('=').map_or(item, |(key, _)| key)
}

/// The item's value, if it has this key.
#[inline]
pub fn value_in<'i>(item: &'i str, key: &str) -> Option<&'i str> {
    (item.as_bytes().get(key.len()) == Some(&b'=') && item.starts_with(key)).then(|| &item[key.len() + 1..])
}

/// The items that start with this letter, which is quicker than cutting out all.
#[inline]
pub fn items_from(cell: &str, initial: u8) -> impl Iterator<Item = &str> {
    let starts = cuts::places(cell, initial).filter(|&at| at == 0 || cell.as_bytes()[at - 1] == b'|');
    starts.filter_map(|at| cuts::split(&cell[at..], b'|').next())
}

impl Row<'_> {
    #[inline]
    pub fn items(&self) -> impl Iterator<Item = &str> {
        let has_any = self.has(MISC);
        cuts::split(&self.cells[MISC], b'|').filter(move |_| has_any)
    }

    #[inline]
    pub fn get(&self, key: &str) -> Option<&str> {
        // Most cells are too short to hold it, and this is asked of every row.
        if self.cells[MISC].len() <= key.len() {
            return None;
        }
        items_from(&self.cells[MISC], *key.as_bytes().first()?).find_map(|item| value_in(item, key))
    }

    pub fn remove(&mut self, keys: &[&str]) {
        if keys.iter().any(|key| self.get(key).is_some()) {
            let others: Vec<&str> = self.items().filter(|item| !keys.contains(&key_of(item))).collect();
            self.cells[MISC] = if others.is_empty() { BLANK } else { others.join("|").into() };
        }
    }

    /// In the place of the key's item, or else in the order of the keys.
    pub fn set(&mut self, key: &str, value: &str) {
        let (item, mut items) = (format!("{key}={value}"), self.items().collect::<Vec<_>>());
        match items.iter().position(|known| key_of(known) == key) {
            Some(at) => items[at] = &item,
            None => items.insert(items.iter().take_while(|known| key_of(known) < key).count(), &item),
        }
        self.cells[MISC] = items.join("|").into();
    }
}
