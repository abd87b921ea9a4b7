//! Stands in for a load balancer, which keeps nobody on one server.

use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::Server;

pub struct Balancer(Mutex<Vec<String>>);

impl Balancer {
    pub fn over<'a>(servers: impl IntoIterator<Item = &'a Server>) -> Balancer {
        Balancer(Mutex::new(servers.into_iter().map(|server| server.url.clone()).collect()))
    }

    pub fn add(&self, server: &Server) {
        self.urls().push(server.url.clone());
    }

    /// Requests that are under way stay with it.
    pub fn remove(&self, server: &Server) {
        self.urls().retain(|url| *url != server.url);
    }

    pub(super) fn choose(&self, turn: usize) -> Option<String> {
        let urls = self.urls();
        Some(urls[turn.checked_rem(urls.len())?].clone())
    }

    fn urls(&self) -> MutexGuard<'_, Vec<String>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
