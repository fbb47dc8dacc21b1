//! Runs a user's program on one input, within limits, and leaves nothing of it running.

mod capture;
mod signals;

use std::ffi::{OsStr, OsString};
use std::fmt;
use std::fs;
use std::io::{self, Seek, Write};
use std::path::{self, Path};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use gridrule::printable;

use super::failure::{FAULT, Failure, USAGE};
use super::files;
use super::limits::seconds;
use capture::{Capture, Keep};
use signals::Signals;

/// A program may print so many times the size of the right answers, and `SPARE_OUTPUT` bytes more.
const OUTPUT_FACTOR: usize = 4;
const SPARE_OUTPUT: usize = 1 << 20;
/// Of standard error, the last so many bytes are kept.
const ERROR_BYTES: usize = 16 << 10;
const SHORTEST_NAP: Duration = Duration::from_micros(100);
const LONGEST_NAP: Duration = Duration::from_millis(5);

/// The options that say how a program is run.
#[derive(clap::Args, Clone)]
#[command(next_help_heading = "Running the program")]
pub struct Running {
    /// Allow the program this long for each input
    #[arg(long, value_name = "SECONDS", default_value = "2", value_parser = seconds, requires = "program")]
    time_limit: Duration,
    /// The program reads a file of this name, and is run in a folder of its own
    #[arg(long, value_name = "NAME", value_parser = file_name, requires = "program")]
    input_file: Option<String>,
    /// The program writes a file of this name, and is run in a folder of its own
    #[arg(long, value_name = "NAME", value_parser = file_name, requires = "program")]
    output_file: Option<String>,
}

fn file_name(text: &str) -> Result<String, &'static str> {
    if Path::new(text).file_name() == Some(OsStr::new(text)) {
        Ok(text.into())
    } else {
        Err("expected the name of a file without a folder, such as maze.in")
    }
}

impl Running {
    /// `words` are the program and its arguments.
    pub fn program(&self, words: &[OsString]) -> Result<Program, Failure> {
        if self.input_file.is_some() && self.input_file == self.output_file {
            let message = "`--input-file` and `--output-file` name the same file";
            return Err(Failure::new(USAGE, message, None));
        }
        let signals = Signals::watch().map_err(|error| cannot("watch for Ctrl-C", &error))?;
        Ok(Program {
            words: words.to_vec(),
            running: self.clone(),
            signals,
        })
    }

    fn named_files(&self) -> impl Iterator<Item = &str> {
        self.input_file
            .iter()
            .chain(&self.output_file)
            .map(String::as_str)
    }
}

pub struct Program {
    words: Vec<OsString>,
    running: Running,
    signals: Signals,
}

/// What keeps a run from giving an answer to judge.
pub enum Mishap {
    Crash(ExitStatus),
    TimeOut(Duration),
    TooMuchOutput,
    NoOutputFile(String),
}

impl fmt::Display for Mishap {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Crash(status) => write!(out, "Crash ({status})"),
            Self::TimeOut(limit) => write!(out, "Time limit of {} s exceeded", limit.as_secs_f64()),
            Self::TooMuchOutput => write!(out, "Too much output"),
            Self::NoOutputFile(name) => write!(out, "No file `{}` was written", printable(name)),
        }
    }
}

pub struct Run {
    pub mishap: Option<Mishap>,
    pub output: String,
    errors: String,
}

impl Run {
    /// The last lines on standard error.
    pub fn last_errors(&self, most: usize) -> Vec<&str> {
        let mut lines: Vec<&str> = self.errors.trim_end().lines().collect();
        lines.split_off(lines.len().saturating_sub(most))
    }
}

impl Program {
    /// `answer_bytes` is about how long the right output is.
    pub fn run(&self, input: &[u8], answer_bytes: usize) -> Result<Run, Failure> {
        self.signals
            .hold_during(|| self.run_once(input, SPARE_OUTPUT + OUTPUT_FACTOR * answer_bytes))
    }

    fn run_once(&self, input: &[u8], most_output: usize) -> Result<Run, Failure> {
        let unwritable = |error| cannot("write a temporary file", &error);
        let folder = match self.running.named_files().next() {
            Some(_) => Some(tempfile::tempdir().map_err(unwritable)?),
            None => None,
        };
        let folder = folder.as_ref().map(AsRef::as_ref);
        let mut command = self.command(input, folder).map_err(unwritable)?;
        let child = command.spawn().map_err(|error| self.unstartable(&error))?;
        let output_file = folder.zip(self.running.output_file.as_ref());
        let output_path = output_file.map(|(folder, name)| folder.join(name));
        let mut run = self
            .watch(Group(child), output_path.as_deref(), most_output)
            .map_err(|error| cannot("watch the program", &error))?;
        if let (Some(path), Some((_, name))) = (&output_path, output_file) {
            run.output.clear();
            if !path.is_file() {
                run.mishap.get_or_insert(Mishap::NoOutputFile(name.clone()));
            } else if is_longer(path, most_output) {
                run.mishap = Some(Mishap::TooMuchOutput);
            } else {
                run.output = files::text(path)?;
            }
        }
        Ok(run)
    }

    fn command(&self, input: &[u8], folder: Option<&Path>) -> io::Result<Command> {
        let mut words = self.words.clone();
        if folder.is_some() {
            self.anchor(&mut words)?;
        }
        let mut command = Command::new(&words[0]);
        command
            .args(&words[1..])
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        if let Some(folder) = folder {
            command.current_dir(folder);
        }
        if let (Some(folder), Some(name)) = (folder, &self.running.input_file) {
            fs::write(folder.join(name), input)?;
            command.stdin(Stdio::null());
        } else {
            // Unlike a pipe, a file never blocks, however little of it the program reads.
            let mut file = tempfile::tempfile()?;
            file.write_all(input)?;
            file.rewind()?;
            command.stdin(file);
        }
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        Ok(command)
    }

    /// Makes the words that name files here mean the same files from another folder.
    fn anchor(&self, words: &mut [OsString]) -> io::Result<()> {
        for (index, word) in words.iter_mut().enumerate() {
            let path = Path::new(word);
            let is_bare = path.file_name() == Some(word.as_os_str());
            let is_on_search_path = index == 0 && is_bare;
            let is_named_file = self
                .running
                .named_files()
                .any(|name| Path::new(".").join(name) == Path::new(".").join(path));
            if path.exists() && !is_on_search_path && !is_named_file {
                *word = path::absolute(path)?.into();
            }
        }
        Ok(())
    }

    fn watch(
        &self,
        mut group: Group,
        output_file: Option<&Path>,
        most_output: usize,
    ) -> io::Result<Run> {
        let began = Instant::now();
        let time_limit = self.running.time_limit;
        // Beside an output file, standard output is only chatter.
        let keep = if output_file.is_some() {
            Keep::Last
        } else {
            Keep::First
        };
        let output = Capture::start(group.0.stdout.take(), most_output, keep)?;
        let errors = Capture::start(group.0.stderr.take(), ERROR_BYTES, Keep::Last)?;
        let mut mishap = loop {
            if output.overflows() || output_file.is_some_and(|path| is_longer(path, most_output)) {
                break Some(Mishap::TooMuchOutput);
            }
            match group.0.try_wait()? {
                Some(status) if status.success() => break None,
                Some(status) => break Some(Mishap::Crash(status)),
                None if began.elapsed() >= time_limit || self.signals.is_pending() => {
                    break Some(Mishap::TimeOut(time_limit));
                }
                None => thread::sleep((began.elapsed() / 8).clamp(SHORTEST_NAP, LONGEST_NAP)),
            }
        };
        drop(group);
        let text = output.finish();
        if output.overflows() {
            mishap = Some(Mishap::TooMuchOutput);
        }
        Ok(Run {
            mishap,
            output: text,
            errors: errors.finish(),
        })
    }

    fn unstartable(&self, error: &io::Error) -> Failure {
        let path = Path::new(&self.words[0]);
        let name = path.display();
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

fn is_longer(file: &Path, bytes: usize) -> bool {
    fs::metadata(file).is_ok_and(|file| file.len() > bytes as u64)
}

fn cannot(what: &str, error: &io::Error) -> Failure {
    Failure::new(FAULT, format!("cannot {what}: {error}"), None)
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
