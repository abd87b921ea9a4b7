//! Watches bodies as they arrive: each must keep coming, and the large ones take turns.

use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use axum::body::{Body, BodyDataStream, Bytes, HttpBody};
use axum::extract::Request;
use axum::http::header::CONTENT_TYPE;
use futures_util::{StreamExt, stream};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::timeout;

use super::Excess;
use crate::http::BODY_LIMIT;

/// A body takes room only once this much of it has come, so ordinary work never waits.
pub const SMALL_BYTES: usize = 64 << 10;
/// For all the large bodies in memory. Parsed, they can take many times as much.
const ROOM_BYTES: usize = 4 * BODY_LIMIT;
/// Uploads go to disk, so it is their number that counts.
const UPLOADS: usize = 16;
/// An empty field costs thirty times its length in memory.
const FORM_FIELDS: usize = 100_000;
const QUEUE_TIME: Duration = Duration::from_secs(3);
const DRAINING_TIME: Duration = Duration::from_secs(1);
const LEAST_BYTES_A_SECOND: f64 = 1024.0;

pub struct Room {
    bytes: Arc<Semaphore>,
    uploads: Arc<Semaphore>,
}

/// Keeps a body's room until its request has been answered.
#[derive(Default)]
pub struct Reception {
    room: OnceLock<OwnedSemaphorePermit>,
    excess: OnceLock<Excess>,
}

struct Arrival {
    chunks: BodyDataStream,
    received: usize,
    most_bytes: usize,
    /// Of a form.
    fields: Option<usize>,
    /// How long it may still keep the server waiting. Each byte earns some back, up to `idle_timeout`.
    credit: Duration,
    idle_timeout: Duration,
    pool: Arc<Semaphore>,
    share: u32,
    reception: Arc<Reception>,
}

impl Room {
    pub fn new() -> Room {
        Room { bytes: Arc::new(Semaphore::new(ROOM_BYTES)), uploads: Arc::new(Semaphore::new(UPLOADS)) }
    }

    /// Nothing is taken until a handler reads the body, which it does after it has identified the caller.
    pub fn receive(&self, request: Request, idle_timeout: Duration) -> (Request, Arc<Reception>) {
        let path = request.uri().path();
        let kind = request.headers().get(CONTENT_TYPE).map_or(&[][..], |kind| kind.as_bytes());
        // Scripts send JSON and tables under this type too, since it is curl's default.
        let is_form = kind.starts_with(b"application/x-www-form-urlencoded") && !path.starts_with("/api/");
        let most_bytes = match is_form {
            // Whoever has not signed in gets no room.
            true if path == "/sign-in" || path.starts_with("/join/") => SMALL_BYTES,
            // Also on a page whose own limit is an upload's.
            true => BODY_LIMIT,
            false => usize::MAX,
        };
        let (pool, share) = if kind.starts_with(b"multipart/") {
            (self.uploads.clone(), 1)
        } else {
            let length = request.body().size_hint().exact().unwrap_or(u64::MAX);
            (self.bytes.clone(), length.min(BODY_LIMIT as u64) as u32)
        };
        let reception = Arc::<Reception>::default();
        let request = request.map(|body| {
            let arrival = Arrival {
                chunks: body.into_data_stream(),
                received: 0,
                most_bytes,
                fields: is_form.then_some(0),
                credit: idle_timeout,
                idle_timeout,
                pool,
                share,
                reception: reception.clone(),
            };
            Body::from_stream(stream::try_unfold(arrival, Arrival::next_chunk))
        });
        (request, reception)
    }
}

impl Reception {
    pub(super) fn excess(&self) -> Option<Excess> {
        self.excess.get().copied()
    }

    fn break_off(&self, excess: Excess) -> axum::Error {
        self.excess.set(excess).ok();
        axum::Error::new("the body was not received")
    }
}

impl Arrival {
    async fn next_chunk(mut self) -> Result<Option<(Bytes, Arrival)>, axum::Error> {
        let asked = Instant::now();
        let chunk = timeout(self.credit, self.chunks.next()).await;
        let chunk = chunk.map_err(|_| self.reception.break_off(Excess::Delay))?;
        let Some(chunk) = chunk.transpose()? else { return Ok(None) };
        let earned = Duration::from_secs_f64(chunk.len() as f64 / LEAST_BYTES_A_SECOND);
        self.credit = (self.credit.saturating_sub(asked.elapsed()) + earned).min(self.idle_timeout);
        self.received = self.received.saturating_add(chunk.len());
        self.fields = self.fields.map(|fields| fields + chunk.iter().filter(|byte| **byte == b'&').count());
        if self.received > self.most_bytes || self.fields > Some(FORM_FIELDS) {
            return Err(self.reception.break_off(Excess::Form));
        }
        if self.received > SMALL_BYTES && self.reception.room.get().is_none() {
            let turn = timeout(QUEUE_TIME, self.pool.clone().acquire_many_owned(self.share)).await;
            let Ok(Ok(room)) = turn else {
                // Most clients read no answer until they have sent everything.
                timeout(DRAINING_TIME, async { while let Some(Ok(_)) = self.chunks.next().await {} })
                    .await
                    .ok();
                return Err(self.reception.break_off(Excess::Crowd));
            };
            self.reception.room.set(room).ok();
        }
        Ok(Some((chunk, self)))
    }
}
