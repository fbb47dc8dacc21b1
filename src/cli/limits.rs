//! The options that bound a search.

use std::num::NonZeroUsize;
use std::time::{Duration, Instant};

use gridrule::Options;

use super::failure::{Failure, LIMIT};

const TIME_FOR_A_HINT: Duration = Duration::from_secs(3);

#[derive(clap::Args)]
#[command(next_help_heading = "Limits")]
pub struct Limits {
    /// Stop a search that needs more memory than this, such as 200M or 8G [default: 2G]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    max_memory: Option<u64>,
    /// Stop searching after this long
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub timeout: Option<Duration>,
    /// Solve this many cases at once [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
}

impl Limits {
    pub fn options(&self) -> Options {
        let options = Options::new().timeout(self.timeout).threads(self.threads);
        match self.max_memory {
            Some(bytes) => options.max_memory(bytes),
            None => options,
        }
    }

    /// Options for the searches behind a hint, such as "With `--tokens`, this would be accepted". They
    /// share one short deadline, within the timeout that started at `began`.
    pub fn options_for_hints(&self, began: Instant) -> impl Fn() -> Options {
        let patience = began.elapsed() + TIME_FOR_A_HINT;
        let allowed = self.timeout.unwrap_or(patience).min(patience);
        move || {
            self.options()
                .timeout(allowed.saturating_sub(began.elapsed()))
        }
    }

    /// The options, with what is left of the timeout that started at `began`.
    pub fn options_since(&self, began: Instant) -> Options {
        let left = |allowed: Duration| allowed.saturating_sub(began.elapsed());
        self.options().timeout(self.timeout.map(left))
    }

    /// Fails if the timeout that started at `began` has run out.
    pub fn check_time(&self, began: Instant) -> Result<(), Failure> {
        match self.timeout {
            Some(allowed) if began.elapsed() >= allowed => {
                let seconds = allowed.as_secs_f64();
                let message = format!("the time limit of {seconds} s ran out (`--timeout`)");
                Err(Failure::new(LIMIT, message, Some("raise the limit")))
            }
            _ => Ok(()),
        }
    }
}

fn size(text: &str) -> Result<u64, &'static str> {
    let size = parse_size::Config::new()
        .with_binary()
        .parse_size(text)
        .ok();
    size.filter(|&size| size > 0)
        .ok_or("expected a size such as 200M or 8G")
}

pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text
        .parse()
        .ok()
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds
        .filter(|seconds| !seconds.is_zero())
        .ok_or("expected a positive number of seconds, such as 2 or 0.5")
}
