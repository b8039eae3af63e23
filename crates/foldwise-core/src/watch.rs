//! The line between a long computation and whoever waits for it: progress out, a stop request in.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use crate::{Error, Result};

/// Progress is a fixed-point number, so that threads can add to it without a lock.
const WHOLE: f64 = (1_u64 << 52) as f64;

/// A handle on one job, or on a part of it. Clones and parts all report to the same job.
#[derive(Clone, Debug)]
pub struct Watch {
    job: Arc<Job>,
    share: f64,
}

#[derive(Debug, Default)]
struct Job {
    done: AtomicU64,
    stopped: AtomicBool,
}

impl Default for Watch {
    fn default() -> Self {
        Self { job: Arc::default(), share: 1.0 }
    }
}

impl Watch {
    /// A handle on `share` (0 to 1) of this handle's work.
    pub fn part(&self, share: f64) -> Self {
        Self { job: Arc::clone(&self.job), share: self.share * share }
    }

    /// Records that a further `share` of this handle's work is done, and fails if asked to stop.
    #[inline]
    pub fn advance(&self, share: f64) -> Result<()> {
        self.job.done.fetch_add((self.share * share * WHOLE) as u64, Relaxed);
        self.check()
    }

    /// Fails if the job has been asked to stop.
    #[inline]
    pub fn check(&self) -> Result<()> {
        if self.is_stopped() { Err(Error::interrupted()) } else { Ok(()) }
    }

    /// Whether the job has been asked to stop.
    #[inline]
    pub fn is_stopped(&self) -> bool {
        self.job.stopped.load(Relaxed)
    }

    /// Asks the job to stop at its next check.
    pub fn stop(&self) {
        self.job.stopped.store(true, Relaxed);
    }

    /// How much of the whole job is done, from 0 to 1.
    pub fn progress(&self) -> f64 {
        (self.job.done.load(Relaxed) as f64 / WHOLE).min(1.0)
    }
}
