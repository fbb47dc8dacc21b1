//! Holds a signal back while a program runs, so that the program is ended before gridrule is.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

use signal_hook::consts::TERM_SIGNALS;
use signal_hook::{flag, low_level};

pub struct Signals {
    /// While nothing runs, a signal ends gridrule at once. Otherwise it waits in `pending`.
    is_idle: Arc<AtomicBool>,
    pending: Arc<AtomicUsize>,
}

impl Signals {
    pub fn watch() -> io::Result<Self> {
        let signals = Self {
            is_idle: Arc::new(AtomicBool::new(true)),
            pending: Arc::default(),
        };
        for number in TERM_SIGNALS.iter().copied().chain(hang_up()) {
            flag::register_usize(number, Arc::clone(&signals.pending), number as usize)?;
            flag::register_conditional_default(number, Arc::clone(&signals.is_idle))?;
        }
        Ok(signals)
    }

    /// A signal that arrives during `work` takes effect after it.
    pub fn hold_during<T>(&self, work: impl FnOnce() -> T) -> T {
        self.is_idle.store(false, SeqCst);
        let result = work();
        self.is_idle.store(true, SeqCst);
        if let number @ 1.. = self.pending.load(SeqCst) {
            let _ = low_level::emulate_default_handler(number as i32);
        }
        result
    }

    pub fn is_pending(&self) -> bool {
        self.pending.load(SeqCst) != 0
    }
}

/// `SIGHUP`, unless it is ignored, as under `nohup`: a handler would undo that.
#[cfg(unix)]
#[allow(unsafe_code)]
fn hang_up() -> Option<i32> {
    // SAFETY: all zeros is a valid `sigaction`. With a null new action, the call changes nothing,
    // and only writes the current action into `current`.
    let is_ignored = unsafe {
        let mut current: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGHUP, std::ptr::null(), &mut current) == 0
            && current.sa_sigaction == libc::SIG_IGN
    };
    (!is_ignored).then_some(libc::SIGHUP)
}

#[cfg(not(unix))]
fn hang_up() -> Option<i32> {
    None
}
