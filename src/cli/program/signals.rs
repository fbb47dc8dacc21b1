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

/// The signal of a hang-up, unless it is ignored, as under `nohup`: watching it would undo that.
#[cfg(unix)]
fn hang_up() -> Option<i32> {
    // No safe call tells whether a signal is ignored. But a child inherits that, and can try it on itself.
    let probe = std::process::Command::new("/bin/sh")
        .args(["-c", "kill -HUP $$"])
        .output();
    match probe {
        Ok(survivor) if survivor.status.success() => None,
        _ => Some(signal_hook::consts::SIGHUP),
    }
}

#[cfg(not(unix))]
fn hang_up() -> Option<i32> {
    None
}
