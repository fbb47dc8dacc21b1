//! Standard output for a run that may be long.
//!
//! Answers are buffered, since a write for each would cost more than solving a small case. A second
//! thread flushes them, and shows progress, so that the solving thread never has to look at the clock.

use std::io::{self, IsTerminal, Write};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use gridrule::Answer;
use indicatif::ProgressBar;

use super::failure::{self, Failure};

const BUFFER: usize = 1 << 16;
const TICK: Duration = Duration::from_millis(100);
const PROGRESS_AFTER: Duration = Duration::from_secs(1);

pub struct AnswerWriter(Mutex<Buffer>);

#[derive(Default)]
pub struct Buffer {
    bytes: Vec<u8>,
    is_terminal: bool,
    /// The first failed write, which `check` returns. Nothing is written after it.
    failure: Option<io::Error>,
    progress: Option<ProgressBar>,
    /// How many cases are done.
    pub solved: usize,
}

impl AnswerWriter {
    /// Runs `work`, and prints all that it wrote even if it fails.
    pub fn during(work: impl FnOnce(&Self) -> Result<(), Failure>) -> Result<(), Failure> {
        let is_terminal = io::stdout().is_terminal();
        let output = &Self(Mutex::new(Buffer {
            bytes: Vec::with_capacity(BUFFER),
            is_terminal,
            ..Buffer::default()
        }));
        let result = thread::scope(|scope| {
            let (_running, ended) = mpsc::channel::<()>();
            // If the thread cannot start, answers are still written when the buffer fills.
            let _ = thread::Builder::new().spawn_scoped(scope, move || output.tick_until(&ended));
            work(output)
        });
        let mut buffer = output.lock();
        if let Some(progress) = buffer.progress.take() {
            progress.finish_and_clear();
        }
        buffer.flush();
        match (result, buffer.check()) {
            (Err(failure), Err(lost))
                if !matches!(failure, Failure::Output(_) | Failure::Exit(_)) =>
            {
                Failure::Output(lost).report();
                Err(failure)
            }
            (result, flushed) => result.and(flushed.map_err(Failure::Output)),
        }
    }

    pub fn lock(&self) -> MutexGuard<'_, Buffer> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Writes a line on standard error, after the answers so far.
    pub fn note(&self, line: &str) {
        self.lock().interrupt(|| failure::note(line));
    }

    fn tick_until(&self, ended: &mpsc::Receiver<()>) {
        let began = Instant::now();
        while ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
            let mut buffer = self.lock();
            buffer.flush();
            if began.elapsed() >= PROGRESS_AFTER && io::stderr().is_terminal() {
                let message = format!(
                    "searching for {} s; cases solved: {}",
                    began.elapsed().as_secs(),
                    buffer.solved
                );
                let progress = buffer.progress.get_or_insert_with(ProgressBar::new_spinner);
                progress.set_message(message);
                progress.tick();
            }
        }
    }
}

impl Buffer {
    /// A terminal gets no control character but line breaks and tabs. A pipe gets the exact text.
    pub fn answer(&mut self, answer: &Answer) {
        if self.is_terminal {
            self.write(&failure::printable_lines(answer.text()));
        } else {
            // A long answer is not copied whole.
            for part in answer.text().as_bytes().chunks(BUFFER) {
                if self.bytes.len() >= BUFFER {
                    self.flush();
                }
                self.bytes.extend_from_slice(part);
            }
        }
        self.write("\n");
    }

    #[inline]
    pub fn write(&mut self, text: &str) {
        self.bytes.extend_from_slice(text.as_bytes());
        // Flushing only whole lines keeps the progress line out of their middle.
        if self.bytes.len() >= BUFFER / 2 && text.ends_with('\n') {
            self.flush();
        }
    }

    /// Flushes the answers so far, and runs `say` with the progress line hidden.
    pub fn interrupt<T>(&mut self, say: impl FnOnce() -> T) -> T {
        self.flush();
        self.without_progress(say)
    }

    /// Fails if any write has.
    #[inline]
    pub fn check(&self) -> io::Result<()> {
        self.failure.as_ref().map_or(Ok(()), |error| {
            Err(io::Error::new(error.kind(), error.to_string()))
        })
    }

    fn flush(&mut self) {
        if self.failure.is_none() && !self.bytes.is_empty() {
            let mut out = io::stdout().lock();
            self.failure = self
                .without_progress(|| out.write_all(&self.bytes).and_then(|()| out.flush()))
                .err();
        }
        self.bytes.clear();
    }

    fn without_progress<T>(&self, write: impl FnOnce() -> T) -> T {
        match &self.progress {
            Some(progress) => progress.suspend(write),
            None => write(),
        }
    }
}

#[cfg(test)]
mod tests {
    use gridrule::{Input, Options, Rules};

    use super::Buffer;

    #[test]
    fn only_a_terminal_is_spared_control_characters() {
        let text = "input { read name: word; grid }\ntile only \".\"\nmove wait\nstart on only\ngoal on only\n";
        let rules = Rules::parse("echo", &format!("{text}output \"{{name}}\\t\\n\"")).unwrap();
        for (is_terminal, expected) in [
            (true, "\u{fffd}[2J\u{fffd}\u{fffd}\t\n\n"),
            (false, "\x1b[2J\u{9b}\u{202e}\t\n\n"),
        ] {
            let mut buffer = Buffer {
                is_terminal,
                ..Buffer::default()
            };
            let solved = rules.solve_all(
                &Input::new("input", "\x1b[2J\u{9b}\u{202e}\n.\n"),
                &Options::new(),
                |_, solution| {
                    buffer.answer(&solution.answers()[0]);
                    Ok::<(), gridrule::Error>(())
                },
            );
            solved.unwrap();
            assert_eq!(buffer.bytes, expected.as_bytes());
        }
    }
}
