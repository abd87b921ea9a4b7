//! Tells how far a build is, and stops it when asked to.

use std::io;

/// Records between two reports.
const STRIDE: u64 = 4096;

pub struct Pace<'a> {
    listener: &'a mut dyn FnMut(f64) -> bool,
    /// The shares at which the stage at hand starts and ends.
    stage: (f64, f64),
    calls: u64,
}

impl<'a> Pace<'a> {
    pub fn new(listener: &'a mut dyn FnMut(f64) -> bool) -> Pace<'a> {
        Pace { listener, stage: (0.0, 0.0), calls: 0 }
    }

    pub fn stage(&mut self, end: f64) {
        self.stage = (self.stage.1, end);
    }

    /// Cheap enough to call for each record.
    pub fn at(&mut self, done: u64, all: u64) -> io::Result<()> {
        self.calls += 1;
        if self.calls.is_multiple_of(STRIDE) { self.tell(done as f64 / all.max(1) as f64) } else { Ok(()) }
    }

    /// With the share of the stage that is done.
    pub fn tell(&mut self, share: f64) -> io::Result<()> {
        let (start, end) = self.stage;
        match (self.listener)(start + (end - start) * share.min(1.0)) {
            true => Ok(()),
            false => Err(io::Error::new(io::ErrorKind::Interrupted, "the build was stopped")),
        }
    }
}
