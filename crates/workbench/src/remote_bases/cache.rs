//! Answers that are kept: in the database for every server, and the latest also in memory.

use std::collections::HashMap;
use std::sync::atomic::{AtomicI64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use crate::db::{Value, query};
use crate::threads::locked;
use crate::{Result, Timestamp, Workbench};

const MOST_STORED: usize = 100_000;
/// For each of the memory's two generations.
const MEMORY_BYTES: usize = 8 << 20;
const ENTRY_BYTES: usize = 128;
const MOST_UNWRITTEN: usize = 10_000;
/// For this long the database is not asked again for what it lacked.
const ABSENCE: Duration = Duration::from_secs(5);
const TIDYING_INTERVAL: Duration = Duration::from_secs(60);

#[derive(Default)]
pub(super) struct ReplyCache {
    memory: Mutex<Memory>,
    unwritten: Mutex<HashMap<String, (Arc<str>, Timestamp)>>,
    writing: tokio::sync::Mutex<()>,
    tidy_at: AtomicI64,
}

/// When the young generation is full, the old one is dropped.
#[derive(Default)]
struct Memory {
    young: HashMap<String, Entry>,
    old: HashMap<String, Entry>,
    young_bytes: usize,
}

#[derive(Clone)]
struct Entry {
    /// `None` where the database had none either.
    answer: Option<Arc<str>>,
    expires_at: Timestamp,
}

impl Memory {
    fn get(&self, question: &str, now: Timestamp) -> Option<Option<Arc<str>>> {
        let entry = self.young.get(question).or_else(|| self.old.get(question));
        entry.filter(|entry| entry.expires_at > now).map(|entry| entry.answer.clone())
    }

    fn put(&mut self, question: String, entry: Entry) {
        if self.young_bytes > MEMORY_BYTES {
            (self.old, self.young_bytes) = (std::mem::take(&mut self.young), 0);
        }
        self.young_bytes += ENTRY_BYTES + entry.answer.as_ref().map_or(0, |answer| answer.len());
        self.young.insert(question, entry);
    }
}

impl Workbench {
    /// `None` where the database must be asked.
    pub(super) fn remembered_replies(&self, questions: &[String]) -> Option<Vec<Option<Arc<str>>>> {
        let (memory, now) = (locked(&self.remotes.cache.memory), self.clock.now());
        questions.iter().map(|question| memory.get(question, now)).collect()
    }

    pub(super) async fn cached_replies(&self, questions: &[String]) -> Result<Vec<Option<Arc<str>>>> {
        if let Some(answers) = self.remembered_replies(questions) {
            return Ok(answers);
        }
        let now = self.clock.now();
        let rows = query!(
            "SELECT question, answer, expires_at FROM remote_reply WHERE question = ANY($1) AND expires_at > $2",
            questions.to_vec(),
            now
        );
        let rows: Vec<(String, String, Timestamp)> = rows.all(&mut self.db.read().await?).await?;
        let stored: HashMap<String, Entry> = rows
            .into_iter()
            .map(|(question, answer, expires_at)| {
                (question, Entry { answer: Some(answer.into()), expires_at })
            })
            .collect();
        let mut memory = locked(&self.remotes.cache.memory);
        let answers = questions.iter().map(|question| {
            memory.get(question, now).flatten().or_else(|| {
                let absent = Entry { answer: None, expires_at: now + ABSENCE };
                let entry = stored.get(question).cloned().unwrap_or(absent);
                memory.put(question.clone(), entry.clone());
                entry.answer
            })
        });
        Ok(answers.collect())
    }

    /// It is written later, so that whoever asked does not wait for the write lock.
    pub(super) fn keep_reply(&self, question: String, answer: String, lifetime: Duration) {
        let (cache, answer, expires_at) =
            (&self.remotes.cache, Arc::<str>::from(answer), self.clock.now() + lifetime);
        locked(&cache.memory).put(question.clone(), Entry { answer: Some(answer.clone()), expires_at });
        let mut unwritten = locked(&cache.unwritten);
        if unwritten.is_empty() {
            let workbench = self.clone();
            // What cannot be written is only asked for again.
            tokio::spawn(async move { workbench.write_replies().await.ok() });
        }
        if unwritten.len() < MOST_UNWRITTEN {
            unwritten.insert(question, (answer, expires_at));
        }
    }

    async fn write_replies(&self) -> Result<()> {
        let _turn = self.remotes.cache.writing.lock().await;
        let unwritten = std::mem::take(&mut *locked(&self.remotes.cache.unwritten));
        let mut rows: Vec<[Value; 3]> = unwritten
            .into_iter()
            .map(|(question, (answer, expires_at))| [question.into(), (&*answer).into(), expires_at.into()])
            .collect();
        while !rows.is_empty() {
            let mut tx = self.db.write().await?;
            tx.insert(
                "INSERT INTO remote_reply (question, answer, expires_at)",
                rows.split_off(rows.len().saturating_sub(256)),
                "ON CONFLICT (question) DO UPDATE SET answer = excluded.answer, expires_at = excluded.expires_at",
            )
            .await?;
            tx.commit().await?;
        }
        Ok(())
    }

    /// Deletes some of the answers that have expired, or that are nearest to it where there are too many.
    pub(crate) async fn tidy_remote_replies(&self) -> Result<()> {
        self.write_replies().await?;
        let (tidy_at, now) = (&self.remotes.cache.tidy_at, self.clock.now());
        if now.0 < tidy_at.load(Ordering::Relaxed) {
            return Ok(());
        }
        let mut reader = self.db.read().await?;
        let stored: i64 = query!("SELECT COUNT(*) FROM remote_reply").one(&mut reader).await?;
        let expired = query!("SELECT COUNT(*) FROM remote_reply WHERE expires_at <= $1", now);
        let unwanted = expired.one::<i64>(&mut reader).await?.max(stored - MOST_STORED as i64);
        drop(reader);
        if unwanted == 0 {
            tidy_at.store((now + TIDYING_INTERVAL).0, Ordering::Relaxed);
            return Ok(());
        }
        let mut tx = self.db.write().await?;
        let pace = self.pace(&mut tx).await?;
        tx.stage(query!(
            "DELETE FROM remote_reply WHERE question IN (SELECT question FROM remote_reply ORDER BY expires_at LIMIT $1)",
            unwanted.min(4 * pace.portion() as i64)
        ));
        pace.commit(tx).await
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn memory_is_bounded_and_keeps_the_latest() {
        let (mut memory, answer) = (Memory::default(), Arc::<str>::from("x".repeat(1 << 20)));
        for number in 0..100 {
            memory.put(number.to_string(), Entry { answer: Some(answer.clone()), expires_at: Timestamp(2) });
        }
        assert!(memory.young.len() + memory.old.len() <= 16);
        let is_held = |question, now| memory.get(question, Timestamp(now)).is_some();
        assert_eq!(
            [is_held("0", 1), is_held("92", 1), is_held("99", 1), is_held("99", 2)],
            [false, true, true, false]
        );
    }
}
