//! Finds cheapest routes.
//!
//! Each engine has a folder. Its `accept` takes a case and gives a job, or declines it with a reason;
//! its `run` does the job. The search in `general` can run everything, and takes over from an engine that gives up.

mod answers;
mod choose;
mod dijkstra;
mod general;
mod jump;
pub mod lowered;
mod named;
mod names;
mod outcome;
mod regions;
mod runner;
pub mod tabulated;
mod waypoint;

#[cfg(test)]
#[path = "../../tests/agreement/mod.rs"]
mod agreement;

use std::borrow::Cow;

use crate::base::error::Fault;
use crate::base::meter;
use crate::engine::tabulated::table::Table;
use crate::lang::analysis::WaypointRules;
use crate::semantics::case_data::CaseData;
use crate::semantics::moves::{Moves, Position};
pub use choose::Job;
use choose::{History, Plans};
pub use general::Description;
use general::General;
use jump::JumpEngine;
pub use lowered::lower::new_aggregate_runner;
pub use named::AnalysedModel;
pub use names::{Engine, Method};
pub use outcome::{Arrival, Outcome, Request};
pub use runner::{Effort, Runner};
use tabulated::flat::FlatEngine;
use tabulated::query::CostQuery;
use tabulated::word::{WordEngine, WordOutcome};
use tabulated::{flat, word};
use waypoint::WaypointEngine;

/// Why an engine does not take a case, in words that follow "because".
pub type Reason = Cow<'static, str>;

/// A case that has been loaded, and what is wanted of it.
pub struct Problem<'p, 'a> {
    pub case: &'p CaseData<'a>,
    pub moves: &'p mut Moves<'a>,
    pub table: &'p mut Table,
    pub starts: &'p [Position],
    pub request: Request,
}

/// The engines, with the buffers that they keep from case to case.
pub struct Searcher<'a> {
    waypoint_rules: Result<&'a WaypointRules, &'static str>,
    plans: Result<Plans, Reason>,
    history: History,
    general: General,
    flat: FlatEngine,
    word: WordEngine,
    jump: Option<Box<JumpEngine>>,
    waypoint: Option<Box<WaypointEngine<'a>>>,
}

impl<'a> Searcher<'a> {
    pub fn new(waypoint_rules: Result<&'a WaypointRules, &'static str>) -> Self {
        Self {
            waypoint_rules,
            plans: Err("no case has been loaded".into()),
            history: History::default(),
            general: General::default(),
            flat: FlatEngine::default(),
            word: WordEngine::default(),
            jump: None,
            waypoint: None,
        }
    }

    /// Does a job that was chosen for this problem.
    pub fn run(&mut self, job: &Job<'a>, problem: &mut Problem<'_, 'a>) -> Result<Outcome, Fault> {
        let outcome = match job {
            Job::Waypoint(job) => self.run_waypoint(job, problem),
            Job::Jump(job) => self.jump.get_or_insert_default().run(job, problem),
            Job::Word { job, flat } => self.run_word(job, flat.as_ref(), problem),
            Job::Flat(job) => self.run_flat(job, problem),
            Job::General(job) => self.general.run(job, problem),
        };
        let outcome = outcome.map_err(|fault| self.with_hint(fault, problem))?;
        self.history.note(problem.moves.board(), &outcome);
        Ok(outcome)
    }

    fn run_waypoint(
        &mut self,
        job: &waypoint::WaypointJob<'a>,
        problem: &mut Problem<'_, 'a>,
    ) -> Result<Outcome, Fault> {
        let engine = self
            .waypoint
            .get_or_insert_with(|| Box::new(WaypointEngine::new(job, problem.moves)));
        match engine.run(job, problem) {
            // It walks from every stop, even one that no route reaches, so its faults may not be real.
            Err(fault) if !meter::is_exhaustion(&fault) => self.hand_to_general(problem),
            outcome => outcome,
        }
    }

    fn run_word(
        &mut self,
        job: &word::WordJob,
        flat: Option<&flat::FlatJob>,
        problem: &mut Problem<'_, 'a>,
    ) -> Result<Outcome, Fault> {
        let Some(query) = CostQuery::new(problem) else {
            return Ok(Outcome::costing(None, 0, job.method()));
        };
        match (self.word.run(job, &query)?, flat) {
            (WordOutcome::Found(found), _) => query.outcome(found),
            (WordOutcome::Thin(progress), Some(flat)) => {
                let found = self.flat.resume(flat, &query, &progress)?;
                Ok(query.outcome(found)?.handed_over())
            }
            (WordOutcome::Thin(_), None) => self.hand_to_general(problem),
        }
    }

    #[inline]
    fn run_flat(&mut self, job: &flat::FlatJob, problem: &Problem) -> Result<Outcome, Fault> {
        match CostQuery::new(problem) {
            Some(query) => query.outcome(self.flat.run(job, &query)?),
            None => Ok(Outcome::costing(None, 0, Method::Flat)),
        }
    }

    /// Starts afresh, once another engine has given up.
    fn hand_to_general(&mut self, problem: &mut Problem<'_, 'a>) -> Result<Outcome, Fault> {
        let job = self.general.accept(problem, false);
        Ok(self.general.run(&job, problem)?.handed_over())
    }

    /// How the general search would do a job. The other engines have no choices to tell of.
    pub fn describe(&mut self, job: &Job, moves: &mut Moves<'a>) -> Option<Description> {
        match job {
            Job::General(job) => Some(self.general.describe(job, moves)),
            Job::Waypoint(_) | Job::Jump(_) | Job::Word { job: _, flat: _ } | Job::Flat(_) => None,
        }
    }

    /// Says what grew and what slowed it, if this is a search that ran out of memory or time.
    fn with_hint(&mut self, fault: Fault, problem: &mut Problem<'_, 'a>) -> Fault {
        let growth = self.general.growth(problem.moves);
        let hindrance = self.general.take_hindrance(problem.moves);
        let moves = &problem.moves;
        // Where a named search was cut short, it has said why.
        if !meter::lacks_hint(&fault) {
            return fault;
        }
        let size = moves.frame().size;
        let help = match growth {
            Some((field, met)) => match moves.model().states.get(field) {
                Some(state) => format!(
                    "the answer is unknown; on a board of {size}, the state `{}` grew most, of {met} met so far; keep less in it, or raise the limit",
                    state.name,
                ),
                None => format!(
                    "the answer is unknown; on a board of {size}, the pieces' places grew most, of {met} met so far; use fewer pieces, or raise the limit"
                ),
            },
            None if hindrance.is_none() => return fault,
            None => format!("the answer is unknown; the board is {size}; raise the limit"),
        };
        fault.help(help).hindered_by(hindrance)
    }
}
