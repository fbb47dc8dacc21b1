//! Looks for an input on which a program fails, and shrinks it.

mod counterexample;

use std::ffi::OsString;
use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use gridrule::{Error, ErrorKind, Generator, Sample, printable};
use indicatif::{ProgressBar, ProgressFinish};

use super::comparison::Leniency;
use super::failure::{FAULT, Failure, USAGE};
use super::generate::{GeneratorOptions, inputs, with_a_route};
use super::limits::{Limits, seconds};
use super::program::RunOptions;
use super::{files, save};
use counterexample::{Counterexample, Examiner};

const EXAMPLES: &str = "\
Examples:
  gridrule stress tank -- ./a.out
  gridrule stress tank --set rows=2..300 --set cols=2..300 --save failed.in -- python3 tank.py
  gridrule stress maze.rules --tokens --input-file maze.in --output-file maze.out -- ./a.out";

/// The run fails once more inputs than this were too hard to make or to solve.
const MOST_SKIPPED: u32 = 10;
/// One input in this many is a hard one.
const HARD_EVERY: u32 = 4;
/// The least size of a hard input, in percent of the full size. A smaller board has no room for a winding route.
const LEAST_HARD_GROWTH: u8 = 50;

/// Find a small input on which your program is wrong
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct StressCommand {
    /// A rule file, or the name of a bundled one
    rules: PathBuf,
    /// The program and its arguments; it reads standard input, and prints the answers
    #[arg(last = true, required = true, value_name = "PROGRAM")]
    program: Vec<OsString>,
    #[command(flatten)]
    inputs: GeneratorOptions,
    /// Try this many inputs
    #[arg(long, value_name = "N", default_value_t = 500, value_parser = clap::value_parser!(u32).range(1..))]
    count: u32,
    /// Stop shrinking a failing input after this long
    #[arg(long, value_name = "SECONDS", default_value = "30", value_parser = seconds)]
    shrink_time: Duration,
    /// Write the failing input to this file
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    #[command(flatten)]
    running: RunOptions,
    #[command(flatten)]
    leniency: Leniency,
    #[command(flatten)]
    limits: Limits,
}

/// How a run has gone so far.
#[derive(Default)]
struct StressTally<'a> {
    tried: u32,
    /// Inputs with a route for some answer.
    routes: u32,
    /// Inputs with a route for every answer, on which the program was right.
    right_with_routes: u32,
    skipped: u32,
    /// The failure to show, with the number of its input.
    failure: Option<(u32, Counterexample<'a>)>,
}

impl StressCommand {
    pub fn run(self) -> Result<(), Failure> {
        let rules = files::rules(&self.rules)?;
        let options = self.limits.options().threads(NonZeroUsize::MIN);
        let generator = self.inputs.generator(&rules, &options)?;
        let with_routes = self.inputs.generator(&rules, &options)?.require_route();
        self.check_save_name()?;
        let examiner = Examiner {
            rules: &rules,
            options,
            limits: &self.limits,
            leniency: self.leniency,
            program: self.running.program(&self.program)?,
        };
        let mut tally = self.search(&examiner, &generator, &with_routes)?;
        if let Some((number, counterexample)) = tally.failure.take() {
            return self.report(&examiner, &generator, number, counterexample, &tally);
        }
        let mut text = format!(
            "The program was right on {}{}.",
            inputs(tally.tried),
            with_a_route(&rules, tally.routes)
        );
        if tally.skipped > 0 {
            text += &format!(
                " Left out: {} too hard to make or solve.",
                inputs(tally.skipped)
            );
        }
        Ok(writeln!(io::stdout(), "{text}")?)
    }

    fn check_save_name(&self) -> Result<(), Failure> {
        let Some(save) = &self.save else {
            return Ok(());
        };
        let mut used = self
            .program
            .iter()
            .map(AsRef::as_ref)
            .chain([self.rules.as_path()]);
        if used.any(|path| save::would_overwrite(save, path)) {
            let message = format!(
                "`--save` would overwrite `{}`, which this run uses",
                save.display()
            );
            return Err(Failure::new(USAGE, message, Some("choose another name")));
        }
        Ok(())
    }

    /// Tries inputs until one with a route fails. The problem may promise a route, so after a failure
    /// without one only inputs with routes are tried, and that failure is shown only if they all pass.
    fn search<'a>(
        &self,
        examiner: &Examiner,
        generator: &Generator<'a>,
        with_routes: &Generator<'a>,
    ) -> Result<StressTally<'a>, Failure> {
        let progress = ProgressBar::new(self.count.into()).with_finish(ProgressFinish::AndClear);
        let mut tally = StressTally::default();
        for index in progress.wrap_iter(0..self.count) {
            let source = if tally.failure.is_some() {
                with_routes
            } else {
                generator
            };
            let sample = match self.input(source, index) {
                Ok(sample) => sample,
                Err(_) if tally.tried > 0 && tally.skipped < MOST_SKIPPED => {
                    tally.skipped += 1;
                    continue;
                }
                Err(_) if tally.failure.is_some() => break,
                Err(error) => return Err(error.into()),
            };
            let examined = match examiner.examine(&sample) {
                // Report the failure that is already found, and not this error.
                Err(_) if tally.failure.is_some() => break,
                examined => examined?,
            };
            tally.tried += 1;
            tally.routes += u32::from(sample.costs().iter().any(Option::is_some));
            match examined {
                None => tally.right_with_routes += u32::from(!sample.lacks_route()),
                Some(counterexample) => {
                    let has_route = counterexample.has_route();
                    tally.failure = Some((tally.tried, counterexample));
                    if has_route {
                        break;
                    }
                }
            }
        }
        Ok(tally)
    }

    fn input<'a>(&self, generator: &Generator<'a>, index: u32) -> Result<Sample<'a>, Error> {
        // The last tenth are of full size. Runs with different seeds share no input's seed.
        let growth = (111 * u64::from(index + 1) / u64::from(self.count)).min(100) as u8;
        let seed = self.inputs.seed.rotate_left(32) ^ u64::from(index);
        if (index + 1).is_multiple_of(HARD_EVERY) {
            match generator.generate_hard(seed, growth.max(LEAST_HARD_GROWTH)) {
                Err(error) if error.kind() == ErrorKind::Limit => {}
                sample => return sample,
            }
        }
        generator.generate_small(seed, growth)
    }

    /// Returns the smallest counterexample found, and whether time ran out.
    fn shrink<'a>(
        &self,
        examiner: &Examiner,
        generator: &Generator<'a>,
        number: u32,
        mut counterexample: Counterexample<'a>,
    ) -> (Counterexample<'a>, bool) {
        let began = Instant::now();
        let progress =
            ProgressBar::new_spinner().with_message(format!("input {number} fails; shrinking it"));
        progress.tick();
        generator.shrink_within(counterexample.sample.clone(), self.shrink_time, |smaller| {
            progress.tick();
            match examiner.examine(smaller) {
                Ok(Some(found)) if found.can_replace(&counterexample) => {
                    counterexample = found;
                    ControlFlow::Continue(true)
                }
                _ => ControlFlow::Continue(false),
            }
        });
        progress.finish_and_clear();
        (counterexample, began.elapsed() >= self.shrink_time)
    }

    /// Shrinks a failing input, shows it and saves it.
    fn report<'a>(
        &self,
        examiner: &Examiner,
        generator: &Generator<'a>,
        number: u32,
        counterexample: Counterexample<'a>,
        tally: &StressTally,
    ) -> Result<(), Failure> {
        let first_size = counterexample.sample.input().len();
        let (counterexample, is_cut_short) =
            self.shrink(examiner, generator, number, counterexample);
        let size = counterexample.sample.input().len();
        let mut text = format!("{} on input {number}, ", counterexample.verdict());
        if size < first_size {
            text += &format!("shrunk from {first_size} to {size} bytes");
        } else {
            text += &format!("of {size} bytes");
        }
        if is_cut_short {
            text += "; a longer --shrink-time may make it smaller";
        }
        text += ".\n";
        if !counterexample.has_route() {
            text += &match tally.right_with_routes {
                0 => "Only inputs without a route fail, but none with a route was tried.\n".into(),
                count => format!(
                    "Only inputs without a route fail: the program was right on {} with one.\n",
                    inputs(count)
                ),
            };
            text += "If the problem promises a route, add `require route` to the rules.\n";
        }
        text += &examiner.describe(&counterexample);
        let mut saved = Ok(());
        if let Some(path) = &self.save {
            saved = save::replace(path, counterexample.sample.input());
            if saved.is_ok() {
                text += &format!(
                    "\nThe input is saved in {}.\n",
                    printable(&path.to_string_lossy())
                );
            }
        }
        // A failure exits with 1 even if the pipe is closed.
        if let Err(error) = anstream::stdout().write_all(text.as_bytes()) {
            Failure::Output(error).report();
        }
        saved.and(Err(Failure::Exit(FAULT)))
    }
}
