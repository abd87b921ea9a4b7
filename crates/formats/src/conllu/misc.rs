//! The items of the last column.

use super::table::{BLANK, MISC, Row};

pub fn key_of(item: &str) -> &str {
    item.split_once('=').map_or(item, |(key, _)| key)
}

impl Row<'_> {
    pub fn items(&self) -> impl Iterator<Item = &str> {
        self.has(MISC).then(|| self.cells[MISC].split('|')).into_iter().flatten()
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        // Most cells are too short to hold it, and this is asked of every row.
        if self.cells[MISC].len() <= key.len() {
            return None;
        }
        let mut rest = &*self.cells[MISC];
        loop {
            let end = memchr::memchr(b'|', rest.as_bytes());
            if let Some(value) = rest[..end.unwrap_or(rest.len())].strip_prefix(key)
                && let Some(value) = value.strip_prefix('=')
            {
                return Some(value);
            }
            rest = &rest[end? + 1..];
        }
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
