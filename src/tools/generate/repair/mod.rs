//! Changes the draft of one case until it keeps the promises.

mod clearing;
mod remedy;
mod suspects;
mod violation;

use crate::tools::generate::draft::Draft;
use crate::tools::generate::trial::{InputArena, Trials};
use crate::tools::generate::{Rejection, Work, text};
use violation::Violation;

/// The share of its cells, in percent, that is cleared each time that a board turns out to have no route.
const CLEARINGS: [i64; 6] = [0, 0, 10, 20, 40, 70];
/// A draft is given up after this many changes in a row that do not reduce its violation.
const PATIENCE: usize = 120;
/// The fixed cost of trying an input, counted in bytes of text.
const TRIAL_OVERHEAD: usize = 1_000;
const MOST_BYTES_FOR_A_CASE: usize = 400 << 20;
const ARENA_SIZE: usize = 256;

impl<'a> Work<'_, 'a> {
    /// `draft` breaks off after its first case, and its first `shared` items stay as they are.
    pub fn repair(&mut self, draft: Draft<'a>, shared: usize) -> Result<Draft<'a>, Rejection> {
        let generator = self.generator;
        let arena = InputArena::new(ARENA_SIZE, generator);
        let trials = Trials::new(generator, &arena, generator.options.clone(), &self.clock);
        let mut repair = Repair {
            work: self,
            trials,
            shared,
            bytes: 0,
        };
        let repaired = repair.run(draft);
        if repaired.is_err() {
            self.bytes_wasted += repair.bytes;
        }
        repaired
    }
}

struct Repair<'r, 'g, 'a> {
    work: &'r mut Work<'g, 'a>,
    trials: Trials<'r, 'a>,
    shared: usize,
    /// The bytes of text tried so far.
    bytes: usize,
}

impl<'a> Repair<'_, '_, 'a> {
    fn run(&mut self, mut draft: Draft<'a>) -> Result<Draft<'a>, Rejection> {
        for clearing in CLEARINGS {
            draft = self.keep_tests(draft)?;
            if !self.work.generator.wants_routes || self.has_routes(&draft)? {
                return Ok(draft);
            }
            draft = self.work.open_up(draft, self.shared, clearing)?;
        }
        Err(Rejection::NoRoute)
    }

    /// Local search that minimises the violation of the `require`s. It also accepts small neutral changes.
    fn keep_tests(&mut self, mut draft: Draft<'a>) -> Result<Draft<'a>, Rejection> {
        if self.work.generator.plan.model.promises.tests.is_empty() {
            return Ok(draft);
        }
        let mut violation = self.violation(&draft)?;
        let mut in_vain = 0;
        while !violation.is_none() {
            if in_vain == PATIENCE || self.bytes > MOST_BYTES_FOR_A_CASE {
                return Err(Rejection::Broken(violation.promise));
            }
            in_vain += 1;
            self.work.clock.check()?;
            let Some(remedy) = self.work.remedy(&draft, self.shared, &violation.suspects) else {
                continue;
            };
            let Ok(found) = self.violation(&remedy.draft) else {
                continue;
            };
            if found.distance < violation.distance {
                in_vain = 0;
            } else if found.distance > violation.distance || remedy.is_bulk {
                continue;
            }
            draft = remedy.draft;
            violation = found;
        }
        Ok(draft)
    }

    fn written(&mut self, draft: &Draft<'a>) -> String {
        let text = text::write(&draft.0, self.work.generator);
        self.bytes += text.len() + TRIAL_OVERHEAD;
        text
    }

    fn violation(&mut self, draft: &Draft<'a>) -> Result<Violation, Rejection> {
        let text = self.written(draft);
        self.trials.read(&text, |mut cases, solver| {
            let case = cases.next().ok_or(Rejection::Misread)??;
            solver.checks_promises = false;
            solver.check(&case)?;
            Ok(Violation::of(
                case.rules.model(),
                solver.runner.moves.machine_mut(),
            ))
        })
    }

    fn has_routes(&mut self, draft: &Draft<'a>) -> Result<bool, Rejection> {
        let text = self.written(draft);
        self.trials.read(&text, |mut cases, solver| {
            let case = cases.next().ok_or(Rejection::Misread)??;
            solver.checks_promises = false;
            let solution = solver.solve(&case)?;
            Ok(solution
                .answers()
                .iter()
                .all(|answer| answer.cost().is_some()))
        })
    }
}
