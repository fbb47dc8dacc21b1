//! Runs a user's program on one input, within limits, and leaves nothing of it running.

use std::collections::VecDeque;
use std::ffi::OsString;
use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use signal_hook::consts::TERM_SIGNALS;

use super::failure::{FAULT, Failure};

/// Of standard error, the last so many bytes are kept.
const ERROR_BYTES: usize = 16 << 10;
const SHORTEST_NAP: Duration = Duration::from_micros(100);
const LONGEST_NAP: Duration = Duration::from_millis(5);
/// How long to wait for a pipe that is held by a process that has left the group.
const LAST_WORDS: Duration = Duration::from_millis(250);

pub struct Program<'a> {
    name: &'a OsString,
    arguments: &'a [OsString],
    time_limit: Duration,
    /// While nothing runs, a signal ends gridrule at once. Otherwise it waits in `signal`.
    is_idle: Arc<AtomicBool>,
    signal: Arc<AtomicUsize>,
}

#[derive(Clone, Copy)]
pub enum Ending {
    Exited(ExitStatus),
    TimedOut,
    PrintedTooMuch,
}

pub struct Run {
    pub ending: Ending,
    pub output: String,
    pub errors: String,
}

impl<'a> Program<'a> {
    pub fn new(
        name: &'a OsString,
        arguments: &'a [OsString],
        time_limit: Duration,
    ) -> Result<Self, Failure> {
        let is_idle = Arc::new(AtomicBool::new(true));
        let signal = Arc::default();
        #[cfg(unix)]
        let hangup = Some(signal_hook::consts::SIGHUP);
        #[cfg(not(unix))]
        let hangup = None;
        for number in TERM_SIGNALS.iter().copied().chain(hangup) {
            signal_hook::flag::register_usize(number, Arc::clone(&signal), number as usize)
                .and_then(|_| {
                    signal_hook::flag::register_conditional_default(number, Arc::clone(&is_idle))
                })
                .map_err(|error| {
                    Failure::new(FAULT, format!("cannot watch for Ctrl-C: {error}"), None)
                })?;
        }
        Ok(Self {
            name,
            arguments,
            time_limit,
            is_idle,
            signal,
        })
    }

    /// `most_output` is in bytes.
    pub fn run(&self, input: &str, most_output: usize) -> Result<Run, Failure> {
        // Unlike a pipe, a file never blocks, however little of it the program reads.
        let file = tempfile::tempfile().and_then(|mut file| {
            file.write_all(input.as_bytes())?;
            file.rewind().map(|()| file)
        });
        let file = file.map_err(|error| {
            Failure::new(
                FAULT,
                format!("cannot write a temporary file: {error}"),
                None,
            )
        })?;
        let mut command = Command::new(self.name);
        command
            .args(self.arguments)
            .stdin(file)
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);

        self.is_idle.store(false, SeqCst);
        let run = command
            .spawn()
            .map_err(|error| self.unstartable(&error))
            .and_then(|child| {
                let watched = self.watch(Group(child), most_output);
                watched.map_err(|error| {
                    Failure::new(FAULT, format!("cannot watch the program: {error}"), None)
                })
            });
        self.is_idle.store(true, SeqCst);
        if let number @ 1.. = self.signal.load(SeqCst) {
            let _ = signal_hook::low_level::emulate_default_handler(number as i32);
            return Err(Failure::Exit(FAULT));
        }
        run
    }

    fn watch(&self, mut group: Group, most_output: usize) -> io::Result<Run> {
        let began = Instant::now();
        let output = Capture::start(group.0.stdout.take(), most_output, Keep::First)?;
        let errors = Capture::start(group.0.stderr.take(), ERROR_BYTES, Keep::Last)?;
        let ending = loop {
            if output.overflows() {
                break Ending::PrintedTooMuch;
            } else if let Some(status) = group.0.try_wait()? {
                break Ending::Exited(status);
            } else if began.elapsed() >= self.time_limit || self.signal.load(SeqCst) != 0 {
                break Ending::TimedOut;
            }
            thread::sleep((began.elapsed() / 8).clamp(SHORTEST_NAP, LONGEST_NAP));
        };
        drop(group);
        let text = output.finish();
        let errors = errors.finish();
        Ok(Run {
            ending: if output.overflows() {
                Ending::PrintedTooMuch
            } else {
                ending
            },
            output: text,
            errors,
        })
    }

    fn unstartable(&self, error: &io::Error) -> Failure {
        let path = Path::new(self.name);
        let name = self.name.display();
        let help = if path.is_file() && path.components().count() == 1 {
            format!("a program in this folder is written `./{name}`")
        } else if path.is_file() {
            "it must be executable; compile it, or name its interpreter first, as in `-- python3 main.py`".into()
        } else {
            "no shell is used, so the program and each of its arguments are separate words after `--`".into()
        };
        Failure::new(
            FAULT,
            format!("cannot start `{name}`: {error}"),
            Some(&help),
        )
    }
}

/// A program and the processes that it starts, which all end when this is dropped.
struct Group(Child);

impl Drop for Group {
    fn drop(&mut self) {
        #[cfg(unix)]
        let _ = rustix::process::kill_process_group(
            rustix::process::Pid::from_child(&self.0),
            rustix::process::Signal::KILL,
        );
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[derive(PartialEq)]
enum Keep {
    First,
    Last,
}

/// What a thread has read from a pipe so far.
struct Capture {
    bytes: Arc<Mutex<VecDeque<u8>>>,
    most: usize,
    ended: mpsc::Receiver<()>,
}

impl Capture {
    fn start(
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

    fn overflows(&self) -> bool {
        self.bytes
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .len()
            > self.most
    }

    fn finish(&self) -> String {
        let _ = self.ended.recv_timeout(LAST_WORDS);
        let mut bytes = self.bytes.lock().unwrap_or_else(PoisonError::into_inner);
        encoding_rs::UTF_8
            .decode(bytes.make_contiguous())
            .0
            .into_owned()
    }
}
