//! Collects what a program writes to a pipe, up to a limit.

use std::collections::VecDeque;
use std::io::{self, Read};
use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::thread;
use std::time::Duration;

/// How long to wait for the pipe to close. A process that has left the process group may keep it open.
const DRAIN_TIMEOUT: Duration = Duration::from_millis(250);

/// Which bytes to keep beyond the limit. Only `First` counts as an overflow.
#[derive(PartialEq)]
pub enum Keep {
    First,
    Last,
}

/// What a thread has read from a pipe so far.
pub struct Capture {
    bytes: Arc<Mutex<VecDeque<u8>>>,
    most: usize,
    ended: mpsc::Receiver<()>,
}

impl Capture {
    pub fn start(
        pipe: Option<impl Read + Send + 'static>,
        most: usize,
        keep: Keep,
    ) -> io::Result<Self> {
        let mut pipe = pipe.ok_or(io::ErrorKind::BrokenPipe)?;
        let bytes = Arc::<Mutex<VecDeque<u8>>>::default();
        let (reading, ended) = mpsc::channel();
        let shared = Arc::clone(&bytes);
        thread::Builder::new().spawn(move || {
            let _reading = reading;
            let mut chunk = [0; 1 << 14];
            loop {
                let count = match pipe.read(&mut chunk) {
                    Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                    Ok(0) | Err(_) => return,
                    Ok(count) => count,
                };
                let mut bytes = shared.lock().unwrap_or_else(PoisonError::into_inner);
                bytes.extend(&chunk[..count]);
                match bytes.len().saturating_sub(most) {
                    1.. if keep == Keep::First => return,
                    excess => drop(bytes.drain(..excess)),
                }
            }
        })?;
        Ok(Self { bytes, most, ended })
    }

    pub fn overflows(&self) -> bool {
        self.bytes
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .len()
            > self.most
    }

    pub fn finish(&self) -> String {
        let _ = self.ended.recv_timeout(DRAIN_TIMEOUT);
        let mut bytes = self.bytes.lock().unwrap_or_else(PoisonError::into_inner);
        encoding_rs::UTF_8
            .decode(bytes.make_contiguous())
            .0
            .into_owned()
    }
}
