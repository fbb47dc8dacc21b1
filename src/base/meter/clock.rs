use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use web_time::Instant;

use super::GENERAL_HINT;
use crate::base::error::Fault;

/// Reading the time costs about as much as ten simple steps, so it is read once in this many.
const WORK_BETWEEN_CHECKS: usize = 1 << 16;

/// Tells long loops when to give up.
#[derive(Clone, Debug, Default)]
pub struct Clock {
    deadline: Option<(Instant, Duration)>,
    /// Set once nobody waits for the result any more.
    abandoned: Arc<AtomicBool>,
    /// Since the time was last read.
    work: usize,
}

impl Clock {
    pub fn start(allowed: Option<Duration>) -> Self {
        let deadline =
            allowed.and_then(|allowed| Some((Instant::now().checked_add(allowed)?, allowed)));
        Self {
            deadline,
            abandoned: Arc::default(),
            work: 0,
        }
    }

    /// A clock with the same deadline, which can be abandoned apart from this one.
    pub fn fork(&self) -> Self {
        Self {
            deadline: self.deadline,
            ..Self::default()
        }
    }

    pub fn abandon(&self) {
        self.abandoned.store(true, Ordering::Relaxed);
    }

    /// Counts about this many simple steps, and checks the time once they add up.
    #[inline]
    pub fn tick(&mut self, work: usize) -> Result<(), Fault> {
        self.work = self.work.saturating_add(work);
        if self.work < WORK_BETWEEN_CHECKS {
            return Ok(());
        }
        self.work = 0;
        self.check()
    }

    #[cfg(feature = "jit")]
    pub fn has_time_for(&self, time: Duration) -> bool {
        self.deadline
            .is_none_or(|(deadline, _)| Instant::now() + time < deadline)
    }

    pub fn check(&self) -> Result<(), Fault> {
        match self.deadline {
            Some((deadline, allowed)) if Instant::now() >= deadline => {
                let fault = Fault::plain(format!(
                    "the time limit of {} s ran out",
                    allowed.as_secs_f64()
                ));
                Err(fault.flag("--timeout").help(GENERAL_HINT).limit())
            }
            _ if self.abandoned.load(Ordering::Relaxed) => {
                Err(Fault::plain("the search was abandoned").limit())
            }
            _ => Ok(()),
        }
    }
}
