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

/// A program may print this many times the size of the right answers, and `SPARE_OUTPUT` bytes more.
const OUTPUT_FACTOR: usize = 4;
const SPARE_OUTPUT: usize = 1 << 20;
/// Of standard error, this many bytes at the end are kept.
const ERROR_BYTES: usize = 16 << 10;
const SHORTEST_POLL: Duration = Duration::from_micros(100);
const LONGEST_POLL: Duration = Duration::from_millis(5);

/// The options that say how a program is run.
#[derive(clap::Args, Clone)]
#[command(next_help_heading = "Running the program")]
pub struct RunOptions {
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

impl RunOptions {
    /// `words` are the program and its arguments.
    pub fn program(&self, words: &[OsString]) -> Result<UserProgram, Failure> {
        if self.input_file.is_some() && self.input_file == self.output_file {
            let message = "`--input-file` and `--output-file` name the same file";
            return Err(Failure::new(USAGE, message, None));
        }
        let signals = Signals::watch().map_err(|error| cannot("watch for Ctrl-C", &error))?;
        Ok(UserProgram {
            words: words.to_vec(),
            options: self.clone(),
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

pub struct UserProgram {
    words: Vec<OsString>,
    options: RunOptions,
    signals: Signals,
}

/// Why a run gave no output to judge.
pub enum RunFailure {
    Crash(ExitStatus),
    TimeOut(Duration),
    TooMuchOutput,
    NoOutputFile(String),
}

impl fmt::Display for RunFailure {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Crash(status) => write!(out, "Crash ({status})"),
            Self::TimeOut(limit) => write!(out, "Time limit of {} s exceeded", limit.as_secs_f64()),
            Self::TooMuchOutput => write!(out, "Too much output"),
            Self::NoOutputFile(name) => write!(out, "No file `{}` was written", printable(name)),
        }
    }
}

pub struct ProgramRun {
    pub failure: Option<RunFailure>,
    pub output: String,
    errors: String,
}

impl ProgramRun {
    /// The last lines on standard error.
    pub fn last_errors(&self, most: usize) -> Vec<&str> {
        let mut lines: Vec<&str> = self.errors.trim_end().lines().collect();
        lines.split_off(lines.len().saturating_sub(most))
    }
}

impl UserProgram {
    /// `answer_bytes` is about how long the right output is.
    pub fn run(&self, input: &[u8], answer_bytes: usize) -> Result<ProgramRun, Failure> {
        self.signals
            .hold_during(|| self.run_once(input, SPARE_OUTPUT + OUTPUT_FACTOR * answer_bytes))
    }

    fn run_once(&self, input: &[u8], most_output: usize) -> Result<ProgramRun, Failure> {
        let unwritable = |error| cannot("write a temporary file", &error);
        let folder = match self.options.named_files().next() {
            Some(_) => Some(tempfile::tempdir().map_err(unwritable)?),
            None => None,
        };
        let folder = folder.as_ref().map(AsRef::as_ref);
        let mut command = self.command(input, folder).map_err(unwritable)?;
        let child = command.spawn().map_err(|error| self.unstartable(&error))?;
        let output_file = folder.zip(self.options.output_file.as_ref());
        let output_path = output_file.map(|(folder, name)| folder.join(name));
        let mut run = self
            .watch(ProcessGroup(child), output_path.as_deref(), most_output)
            .map_err(|error| cannot("watch the program", &error))?;
        if let (Some(path), Some((_, name))) = (&output_path, output_file) {
            run.output.clear();
            if !path.is_file() {
                run.failure
                    .get_or_insert(RunFailure::NoOutputFile(name.clone()));
            } else if is_longer(path, most_output) {
                run.failure = Some(RunFailure::TooMuchOutput);
            } else {
                run.output = files::text(path)?;
            }
        }
        Ok(run)
    }

    fn command(&self, input: &[u8], folder: Option<&Path>) -> io::Result<Command> {
        let mut words = self.words.clone();
        if folder.is_some() {
            self.make_absolute(&mut words)?;
        }
        let mut command = Command::new(&words[0]);
        command
            .args(&words[1..])
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        if let Some(folder) = folder {
            command.current_dir(folder);
        }
        if let (Some(folder), Some(name)) = (folder, &self.options.input_file) {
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

    /// Makes the arguments that name existing files absolute, since the program runs in another folder.
    fn make_absolute(&self, words: &mut [OsString]) -> io::Result<()> {
        for (index, word) in words.iter_mut().enumerate() {
            let path = Path::new(word);
            let is_bare = path.file_name() == Some(word.as_os_str());
            let is_on_search_path = index == 0 && is_bare;
            let is_named_file = self
                .options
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
        mut group: ProcessGroup,
        output_file: Option<&Path>,
        most_output: usize,
    ) -> io::Result<ProgramRun> {
        let began = Instant::now();
        let time_limit = self.options.time_limit;
        // With an output file, standard output is not judged and may be of any length.
        let keep = if output_file.is_some() {
            Keep::Last
        } else {
            Keep::First
        };
        let output = Capture::start(group.0.stdout.take(), most_output, keep)?;
        let errors = Capture::start(group.0.stderr.take(), ERROR_BYTES, Keep::Last)?;
        let mut failure = loop {
            if output.overflows() || output_file.is_some_and(|path| is_longer(path, most_output)) {
                break Some(RunFailure::TooMuchOutput);
            }
            match group.0.try_wait()? {
                Some(status) if status.success() => break None,
                Some(status) => break Some(RunFailure::Crash(status)),
                None if began.elapsed() >= time_limit || self.signals.is_pending() => {
                    break Some(RunFailure::TimeOut(time_limit));
                }
                None => thread::sleep((began.elapsed() / 8).clamp(SHORTEST_POLL, LONGEST_POLL)),
            }
        };
        drop(group);
        let text = output.finish();
        if output.overflows() {
            failure = Some(RunFailure::TooMuchOutput);
        }
        Ok(ProgramRun {
            failure,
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
struct ProcessGroup(Child);

impl Drop for ProcessGroup {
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
