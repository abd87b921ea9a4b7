//! Calls one service politely: a few calls at once, again after a fault that may pass, and not while it asks for rest.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::sync::{Semaphore, oneshot};
use tokio::time::Instant;

use super::ServiceCredentials;
use super::fault::{CallFault, Outlook};
use super::transport::{Call, Reply, Transport};
use crate::threads::locked;

/// It doubles with each try.
const FIRST_PAUSE: Duration = Duration::from_millis(500);
/// A service that asks for more is not waited for.
pub(crate) const LONGEST_REST: Duration = Duration::from_secs(300);

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Tries {
    One,
    Several,
}

pub(crate) struct Caller {
    pub transport: Arc<Transport>,
    places: Arc<Semaphore>,
    rests_until: Arc<Mutex<Instant>>,
}

impl Caller {
    pub fn new(timeout: Duration, at_once: usize, credentials: Option<ServiceCredentials>) -> Caller {
        Caller {
            transport: Arc::new(Transport::new(timeout, at_once, credentials)),
            places: Arc::new(Semaphore::new(at_once)),
            rests_until: Arc::new(Mutex::new(Instant::now())),
        }
    }

    /// The body of the reply.
    pub async fn send(&self, call: Call, tries: Tries) -> Result<String, CallFault> {
        Ok(self.fetch(call, tries).await?.body)
    }

    pub async fn fetch(&self, call: Call, tries: Tries) -> Result<Reply, CallFault> {
        let (call, mut tried) = (Arc::new(call), 0);
        loop {
            let fault = match self.send_once(call.clone()).await {
                Ok(reply) => return Ok(reply),
                Err(fault) => fault,
            };
            tried += 1;
            let pause = pause_after(fault.outlook, tried).filter(|_| tries == Tries::Several).ok_or(fault)?;
            // Calls that failed together should not come back together.
            tokio::time::sleep(pause.mul_f64(1.0 + rand::random::<f64>() / 4.0)).await;
        }
    }

    async fn send_once(&self, call: Arc<Call>) -> Result<Reply, CallFault> {
        let unmade = || CallFault::new(Outlook::Passing, "The call could not be made.");
        let place = self.places.clone().acquire_owned().await.map_err(|_| unmade())?;
        while let Some(rest) = self.rest_left() {
            if rest > LONGEST_REST {
                return Err(CallFault::new(Outlook::Busy(Some(rest)), "The service takes no calls for now."));
            }
            tokio::time::sleep(rest).await;
        }
        let (transport, rests_until) = (self.transport.clone(), self.rests_until.clone());
        let (sender, receiver) = oneshot::channel();
        // A thread of its own, since a process cannot end while one of the runtime's waits for a service that hangs.
        let thread = std::thread::Builder::new().spawn(move || {
            let reply = transport.exchange(&call);
            if let Err(CallFault { outlook: Outlook::Busy(rest), .. }) = &reply {
                prolong(&rests_until, rest.unwrap_or(FIRST_PAUSE));
            }
            drop(place);
            sender.send(reply).ok();
        });
        thread.map_err(|_| unmade())?;
        receiver.await.map_err(|_| unmade())?
    }

    /// For a service that asks for rest within a reply of status 2xx.
    pub fn rest(&self, rest: Duration) {
        prolong(&self.rests_until, rest);
    }

    pub fn rest_left(&self) -> Option<Duration> {
        let until = *locked(&self.rests_until);
        until.checked_duration_since(Instant::now()).filter(|rest| !rest.is_zero())
    }
}

fn prolong(rests_until: &Mutex<Instant>, rest: Duration) {
    let mut rests_until = locked(rests_until);
    *rests_until = (Instant::now() + rest.min(LONGEST_REST * 2)).max(*rests_until);
}

/// `None` when it has been tried enough. A rest that the service asks for is kept besides.
fn pause_after(outlook: Outlook, tried: u32) -> Option<Duration> {
    let most = match outlook {
        Outlook::Final | Outlook::Oversized => 1,
        Outlook::Busy(Some(rest)) if rest > LONGEST_REST => 1,
        Outlook::Doubtful => 2,
        Outlook::Passing => 4,
        Outlook::Busy(_) => 8,
    };
    (tried < most).then(|| FIRST_PAUSE * 2u32.pow(tried - 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pauses_double_and_end() {
        let pauses = |outlook| -> Vec<u128> {
            (1..).map_while(|tried| pause_after(outlook, tried)).map(|pause| pause.as_millis()).collect()
        };
        assert_eq!(pauses(Outlook::Passing), [500, 1000, 2000]);
        assert_eq!(pauses(Outlook::Doubtful), [500]);
        assert_eq!(pauses(Outlook::Busy(None)).len(), 7);
        assert!(pauses(Outlook::Final).is_empty() && pauses(Outlook::Busy(Some(Duration::MAX))).is_empty());
    }
}
