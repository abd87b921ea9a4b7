//! One person's corner of localStorage.

use leptos::prelude::window;

use super::dom::url_escaped;
use crate::outbox::Shelf;

pub struct LocalShelf {
    prefix: String,
    /// What the browser would not store, being full or set not to. It lasts only as long as the tab.
    overflow: Vec<(String, String)>,
}

impl LocalShelf {
    pub fn of(user: &str) -> LocalShelf {
        LocalShelf { prefix: format!("goldlens/{}/", url_escaped(user)), overflow: Vec::new() }
    }

    /// Whether all unsent work would survive a reload.
    pub fn is_durable(&self) -> bool {
        !self.overflow.iter().any(|(key, _)| key.starts_with("outbox/") || key.starts_with("draft/"))
    }
}

fn storage() -> Option<web_sys::Storage> {
    window().local_storage().ok()?
}

impl Shelf for LocalShelf {
    fn keys(&self) -> Vec<String> {
        let mut keys: Vec<String> = self.overflow.iter().map(|(key, _)| key.clone()).collect();
        if let Some(storage) = storage() {
            let stored = (0..storage.length().unwrap_or(0)).filter_map(|index| storage.key(index).ok()?);
            keys.extend(stored.filter_map(|key| key.strip_prefix(&self.prefix).map(String::from)));
        }
        keys
    }

    fn get(&self, key: &str) -> Option<String> {
        let held = self.overflow.iter().find(|(held, _)| held == key).map(|(_, value)| value.clone());
        held.or_else(|| storage()?.get_item(&format!("{}{key}", self.prefix)).ok()?)
    }

    fn set(&mut self, key: &str, value: &str) {
        self.overflow.retain(|(held, _)| held != key);
        if storage().is_none_or(|storage| storage.set_item(&format!("{}{key}", self.prefix), value).is_err())
        {
            self.remove(key);
            self.overflow.push((key.into(), value.into()));
        }
    }

    fn remove(&mut self, key: &str) {
        self.overflow.retain(|(held, _)| held != key);
        storage().map(|storage| storage.remove_item(&format!("{}{key}", self.prefix)));
    }
}
