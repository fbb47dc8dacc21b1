use std::ffi::OsString;
use std::io::{self, Write};
use std::mem::discriminant;
use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use gridrule::{
    Difference, ErrorKind, Generator, Input, Options, Rules, Sample, Solver, View, printable,
};
use indicatif::{ProgressBar, ProgressFinish};

use super::failure::{FAULT, Failure, USAGE};
use super::generate::{Inputs, inputs};
use super::limits::{Limits, seconds};
use super::program::{Ending, Program, Run};
use super::test::{quoted, shortened};
use super::{files, save};

const EXAMPLES: &str = "\
Examples:
  gridrule stress tank -- ./a.out
  gridrule stress tank --set rows=2..300 --set cols=2..300 --save failed.in -- python3 tank.py";

/// What a program may print beyond four times the answers.
const SPARE_OUTPUT: usize = 1 << 20;
const LINES_SHOWN: usize = 40;
const MOST_CELLS_DRAWN: usize = 10_000;
/// Inputs that may turn out too hard to solve before the whole run is given up.
const MOST_SKIPPED: u32 = 10;

/// Find a small input on which your program is wrong
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Stress {
    /// A rule file, or the name of a bundled one
    rules: PathBuf,
    /// The program and its arguments; it reads standard input, and prints the answers
    #[arg(last = true, required = true, value_name = "PROGRAM")]
    program: Vec<OsString>,
    #[command(flatten)]
    inputs: Inputs,
    /// Try this many inputs
    #[arg(long, value_name = "N", default_value_t = 500, value_parser = clap::value_parser!(u32).range(1..))]
    count: u32,
    /// Allow the program this long for each input
    #[arg(long, value_name = "SECONDS", default_value = "2", value_parser = seconds)]
    time_limit: Duration,
    /// Stop shrinking a failing input after this long
    #[arg(long, value_name = "SECONDS", default_value = "30", value_parser = seconds)]
    shrink_time: Duration,
    /// Write the failing input to this file
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    #[command(flatten)]
    limits: Limits,
}

enum Verdict {
    WrongAnswer(Difference),
    Crash(String),
    TimeOut,
    TooMuchOutput,
}

/// How a program failed on one input.
struct Finding {
    verdict: Verdict,
    run: Run,
}

struct Judge<'a> {
    rules: &'a Rules,
    options: Options,
    program: Program<'a>,
}

impl Stress {
    pub fn run(self) -> Result<(), Failure> {
        let rules = files::rules(&self.rules)?;
        let options = self.limits.options().threads(NonZeroUsize::MIN);
        let generator = self.inputs.generator(&rules, &options)?;
        if let Some(save) = &self.save
            && self
                .program
                .iter()
                .map(AsRef::as_ref)
                .chain([self.rules.as_path()])
                .any(|own| save::would_overwrite(save, own))
        {
            let message = format!(
                "`--save` would overwrite `{}`, which this run uses",
                save.display()
            );
            return Err(Failure::new(USAGE, message, Some("choose another name")));
        }
        let program = Program::new(&self.program[0], &self.program[1..], self.time_limit)?;
        let judge = Judge {
            rules: &rules,
            options,
            program,
        };
        let progress = ProgressBar::new(self.count.into()).with_finish(ProgressFinish::AndClear);
        let mut tried = 0;
        let mut routes = 0;
        let mut skipped = 0;
        for index in 0..self.count {
            // The last tenth are of full size. Runs with different seeds share no input's seed.
            let growth = (111 * u64::from(index + 1) / u64::from(self.count)).min(100) as u8;
            let sample = match generator
                .generate_small(self.inputs.seed.rotate_left(32) ^ u64::from(index), growth)
            {
                Err(error)
                    if error.kind() == ErrorKind::Limit && skipped < MOST_SKIPPED && tried > 0 =>
                {
                    skipped += 1;
                    continue;
                }
                sample => sample?,
            };
            tried += 1;
            routes += u32::from(sample.costs().iter().any(Option::is_some));
            if let Some(finding) = judge.examine(&sample)? {
                drop(progress);
                return self.report(&judge, &generator, sample, finding, tried);
            }
            progress.inc(1);
        }
        drop(progress);
        let skipped = if skipped > 0 {
            format!(" Left out: {} too hard to solve.", inputs(skipped))
        } else {
            String::new()
        };
        Ok(writeln!(
            io::stdout(),
            "The program was right on {}; {routes} had a route.{skipped}",
            inputs(tried)
        )?)
    }

    /// Shrinks a failing input, saves it and shows it.
    fn report<'a>(
        &self,
        judge: &Judge,
        generator: &Generator<'a>,
        sample: Sample<'a>,
        mut finding: Finding,
        number: u32,
    ) -> Result<(), Failure> {
        let began = Instant::now();
        let first_size = sample.input().len();
        let mut is_cut_short = false;
        let progress =
            ProgressBar::new_spinner().with_message(format!("input {number} fails; shrinking it"));
        progress.tick();
        let sample = generator.shrink(sample, |smaller| {
            progress.tick();
            is_cut_short = began.elapsed() >= self.shrink_time;
            if is_cut_short {
                return ControlFlow::Break(());
            }
            let is_alike =
                |own: &Finding| discriminant(&own.verdict) == discriminant(&finding.verdict);
            let found = judge.examine(smaller).ok().flatten().filter(is_alike);
            ControlFlow::Continue(found.map(|found| finding = found).is_some())
        });
        progress.finish_and_clear();

        let what = match &finding.verdict {
            Verdict::WrongAnswer(_) => "Wrong answer".into(),
            Verdict::Crash(status) => format!("Crash ({status})"),
            Verdict::TimeOut => {
                format!("Time limit of {} s exceeded", self.time_limit.as_secs_f64())
            }
            Verdict::TooMuchOutput => "Too much output".into(),
        };
        let size = sample.input().len();
        let shrunk = if size < first_size {
            format!("shrunk from {first_size} to {size}")
        } else {
            format!("of {size}")
        };
        let ending = if is_cut_short {
            "; a longer --shrink-time may make it smaller"
        } else {
            ""
        };
        let mut text = format!("{what} on input {number}, {shrunk} bytes{ending}.\n");
        judge.describe(&sample, &finding, &mut text);
        let saved = self
            .save
            .as_ref()
            .map(|path| save::replace(path, sample.input()).map(|()| path))
            .transpose();
        if let Ok(Some(path)) = saved {
            text += &format!(
                "\nThe input is saved in {}.\n",
                printable(&path.display().to_string())
            );
        }
        // The failure stands even if nobody reads about it.
        if let Err(error) = anstream::stdout().write_all(text.as_bytes()) {
            Failure::Output(error).report();
        }
        saved.and(Err(Failure::Exit(FAULT)))
    }
}

impl Judge<'_> {
    fn examine(&self, sample: &Sample) -> Result<Option<Finding>, Failure> {
        let run = self
            .program
            .run(sample.input(), SPARE_OUTPUT + 4 * sample.output().len())?;
        let verdict = match run.ending {
            Ending::TimedOut => Some(Verdict::TimeOut),
            Ending::PrintedTooMuch => Some(Verdict::TooMuchOutput),
            Ending::Exited(status) if !status.success() => Some(Verdict::Crash(status.to_string())),
            Ending::Exited(_) if run.output == sample.output() => None,
            Ending::Exited(_) => {
                let differences =
                    self.rules
                        .compare(&as_input(sample), &run.output, &self.options)?;
                differences.into_iter().next().map(Verdict::WrongAnswer)
            }
        };
        Ok(verdict.map(|verdict| Finding { verdict, run }))
    }

    fn describe(&self, sample: &Sample, Finding { verdict, run }: &Finding, text: &mut String) {
        section("Input", sample.input(), text);
        section("Right answer", sample.output(), text);
        section("The program's answer", &run.output, text);
        let errors: Vec<&str> = run.errors.trim_end().lines().collect();
        if !errors.is_empty() {
            section(
                "Its last lines on standard error",
                &errors[errors.len().saturating_sub(LINES_SHOWN)..].join("\n"),
                text,
            );
        }
        let mut case = 1;
        if let Verdict::WrongAnswer(difference) = verdict {
            let Difference {
                line,
                answer,
                text: own,
                any_route,
                ..
            } = difference;
            case = difference.case.unwrap_or(case);
            if *any_route {
                *text +=
                    "\nAny cheapest route would be right, but none gives the program's answer.\n";
            } else if sample
                .output()
                .lines()
                .count()
                .max(run.output.lines().count())
                > 1
            {
                *text += &format!(
                    "\nLine {line} should be {}, but is {}.\n",
                    quoted(answer.as_deref()),
                    quoted(own.as_deref())
                );
            }
        }
        if let Some(board) = self
            .drawing(sample, case)
            .filter(|_| sample.input().len() <= MOST_CELLS_DRAWN)
        {
            *text += &format!("\n{}\n", board.trim_end());
        }
    }

    /// The route of one case or, if it has none, the cells that can be reached.
    fn drawing(&self, sample: &Sample, number: usize) -> Option<String> {
        let input = as_input(sample);
        let case = self.rules.cases(&input).nth(number - 1)?.ok()?;
        let solve = |options: Options| Solver::new(self.rules, &options).solve(&case).ok();
        let solution = solve(self.options.clone().route(true))?;
        let answer = solution.answers().first()?;
        let reached = answer
            .route()
            .is_none()
            .then(|| solve(self.options.clone().distances(true)))
            .flatten();
        let view = View::new(&case, answer);
        let width =
            terminal_size::terminal_size_of(io::stdout()).map_or(100, |(width, _)| width.0.into());
        let board = reached
            .as_ref()
            .map_or(view, |reached| view.distances(reached))
            .board(width, true);
        Some(board)
    }
}

fn as_input(sample: &Sample) -> Input {
    Input::new("a generated input", sample.input())
}

fn section(title: &str, body: &str, text: &mut String) {
    *text += &format!(
        "\n{title}:{}\n",
        if body.trim().is_empty() {
            " nothing"
        } else {
            ""
        }
    );
    let mut lines = body.trim_end().lines();
    for line in lines.by_ref().take(LINES_SHOWN) {
        text.extend([&shortened(&line.replace('\t', " ")), "\n"]);
    }
    if let more @ 1.. = lines.count() {
        *text += &format!("(and {more} more lines)\n");
    }
}
