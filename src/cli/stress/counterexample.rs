//! Runs a program on one generated input, and describes how it failed.

use std::io;
use std::mem::discriminant;
use std::time::Instant;

use gridrule::{Comparison, Difference, Error, Input, Options, Rules, Sample, Solver, View};

use crate::cli::comparison::{Leniency, quoted, shortened};
use crate::cli::failure::Failure;
use crate::cli::limits::Limits;
use crate::cli::program::{ProgramRun, UserProgram};

const LINES_SHOWN: usize = 40;
const MOST_BYTES_DRAWN: usize = 10_000;
const DEFAULT_WIDTH: usize = 100;

pub struct Examiner<'a> {
    pub rules: &'a Rules,
    pub options: Options,
    pub limits: &'a Limits,
    pub leniency: Leniency,
    pub program: UserProgram,
}

/// An input on which the program fails: its run failed, or else its output differs.
pub struct Counterexample<'a> {
    pub sample: Sample<'a>,
    run: ProgramRun,
    difference: Option<Difference>,
}

impl Counterexample<'_> {
    pub fn verdict(&self) -> String {
        self.run
            .failure
            .as_ref()
            .map_or("Wrong answer".into(), ToString::to_string)
    }

    /// Whether the answer that the program got wrong has a route. If no one answer is to blame, whether all have one.
    pub fn has_route(&self) -> bool {
        match &self.difference {
            Some(difference) if difference.case.is_some() => !difference.lacks_route,
            _ => !self.sample.lacks_route(),
        }
    }

    /// Whether shrinking may replace `other` by this: it fails in the same way, and has routes where `other` does.
    pub fn can_replace(&self, other: &Self) -> bool {
        let kind = |counterexample: &Self| counterexample.run.failure.as_ref().map(discriminant);
        let keeps_route = self.has_route() || !other.has_route();
        let loses_other_route = self.sample.lacks_route() && !other.sample.lacks_route();
        kind(self) == kind(other) && keeps_route && !loses_other_route
    }
}

impl Examiner<'_> {
    pub fn examine<'s>(&self, sample: &Sample<'s>) -> Result<Option<Counterexample<'s>>, Failure> {
        let run = self
            .program
            .run(sample.input().as_bytes(), sample.output().len())?;
        let mut difference = None;
        if run.failure.is_none() {
            difference = self.first_difference(
                sample,
                &run.output,
                &self.leniency.comparison(),
                &self.options,
            )?;
            if difference.is_none() {
                return Ok(None);
            }
        }
        Ok(Some(Counterexample {
            sample: sample.clone(),
            run,
            difference,
        }))
    }

    fn first_difference(
        &self,
        sample: &Sample,
        output: &str,
        comparison: &Comparison,
        options: &Options,
    ) -> Result<Option<Difference>, Error> {
        if comparison.differences(sample.output(), output).is_empty() {
            return Ok(None);
        }
        let differences = self
            .rules
            .judge(&as_input(sample), output, comparison, options)?;
        Ok(differences.into_iter().next())
    }

    pub fn describe(
        &self,
        Counterexample {
            sample,
            run,
            difference,
        }: &Counterexample,
    ) -> String {
        let mut text = section("Input", sample.input());
        text += &section("Right answer", sample.output());
        text += &section("The program's answer", &run.output);
        let errors = run.last_errors(LINES_SHOWN);
        if !errors.is_empty() {
            text += &section("Its last lines on standard error", &errors.join("\n"));
        }
        if let Some(difference) = difference {
            let remarks = self.remarks(sample, &run.output, difference);
            if !remarks.is_empty() {
                text += &format!("\n{}\n", remarks.join("\n"));
            }
        }
        let case = difference
            .as_ref()
            .and_then(|difference| difference.case)
            .unwrap_or(1);
        if sample.input().len() <= MOST_BYTES_DRAWN
            && let Some(board) = self.drawing(sample, case)
        {
            text += &format!("\n{}\n", board.trim_end());
        }
        text
    }

    fn remarks(&self, sample: &Sample, output: &str, difference: &Difference) -> Vec<String> {
        let mut remarks = Vec::new();
        let line = difference.line;
        let right = quoted(difference.answer.as_deref());
        let printed = quoted(difference.text.as_deref());
        if difference.any_route {
            let kind = self.leniency.route_kind();
            let reason = difference
                .reason
                .as_ref()
                .map(|reason| format!(": {reason}"));
            remarks.push(format!(
                "Any {kind} route would be right, but none gives the program's answer{}.",
                reason.unwrap_or_default()
            ));
        } else if self.leniency.tokens {
            remarks.push(format!(
                "Line {line} should have {right}, but has {printed}."
            ));
        } else if sample.output().lines().count().max(output.lines().count()) > 1 {
            remarks.push(format!("Line {line} should be {right}, but is {printed}."));
        }
        let judge =
            |with: &Comparison, options| self.first_difference(sample, output, with, &options);
        remarks.extend(self.leniency.hint(self.limits, Instant::now(), judge));
        remarks
    }

    /// The route of one case or, if it has none, the cells that can be reached.
    fn drawing(&self, sample: &Sample, number: usize) -> Option<String> {
        let input = as_input(sample);
        let case = self
            .rules
            .cases(&input)
            .within(&self.options)
            .nth(number - 1)?
            .ok()?;
        let solve = |options: Options| Solver::new(self.rules, &options).solve(&case).ok();
        let solution = solve(self.options.clone().route(true))?;
        let answer = solution.answers().first()?;
        let reached = match answer.route() {
            Some(_) => None,
            None => solve(self.options.clone().distances(true)),
        };
        let mut view = View::new(&case, answer);
        if let Some(reached) = &reached {
            view = view.distances(reached);
        }
        let window = terminal_size::terminal_size_of(io::stdout());
        Some(view.board(
            window.map_or(DEFAULT_WIDTH, |(width, _)| width.0.into()),
            true,
        ))
    }
}

fn as_input(sample: &Sample) -> Input {
    Input::new("a generated input", sample.input())
}

fn section(title: &str, body: &str) -> String {
    if body.trim().is_empty() {
        return format!("\n{title}: nothing\n");
    }
    let mut text = format!("\n{title}:\n");
    let mut lines = body.trim_end().lines();
    for line in lines.by_ref().take(LINES_SHOWN) {
        text.extend([&shortened(&line.replace('\t', " ")), "\n"]);
    }
    if let more @ 1.. = lines.count() {
        text += &format!("(and {more} more lines)\n");
    }
    text
}
