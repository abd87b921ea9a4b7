//! Hands leased work back when a server stops, so that nobody has to wait for the leases to run out.

use tokio::sync::watch;

use crate::Workbench;

/// Whether this process is stopping.
#[derive(Clone, Default)]
pub(crate) struct Stopping(watch::Sender<bool>);

/// Held by work that has a lease. A stop waits until each is dropped.
pub(crate) struct Duty(watch::Receiver<bool>);

impl Duty {
    pub async fn called_off(&mut self) {
        self.0.wait_for(|is_stopping| *is_stopping).await.ok();
    }
}

impl Workbench {
    /// Returns once this process holds no job, training or webhook. It takes none up afterwards.
    pub async fn hand_work_back(&self) {
        self.stopping.0.send_replace(true);
        self.stopping.0.closed().await;
    }

    pub fn is_stopping(&self) -> bool {
        *self.stopping.0.borrow()
    }

    pub(crate) fn duty(&self) -> Duty {
        Duty(self.stopping.0.subscribe())
    }
}
