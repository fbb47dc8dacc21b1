//! One puzzle's moves, table and engines: the file's own, or a named search's.

use super::{Job, Method, Outcome, Problem, Reason, Request, Searcher};
use crate::Engine;
use crate::base::error::Fault;
use crate::engine::tabulated::table::Table;
use crate::lang::analysis::WaypointRules;
use crate::semantics::case_data::CaseData;
use crate::semantics::eval::Regions;
use crate::semantics::moves::{Moves, Position};

/// How a search was run, and how far it came.
#[derive(Clone, Copy)]
pub struct Effort {
    pub engine: Engine,
    pub method: Method,
    pub handed_over: bool,
    pub expanded: u64,
}

impl Effort {
    pub const NONE: Self = Self {
        engine: Engine::Sparse,
        method: Method::None,
        handed_over: false,
        expanded: 0,
    };
}

/// It keeps its move table and buffers from one search to the next.
pub struct Runner<'a> {
    pub moves: Moves<'a>,
    pub table: Table,
    pub searcher: Searcher<'a>,
    /// Of the last search, whether or not it ended in an answer.
    pub effort: Effort,
}

impl<'a> Runner<'a> {
    pub(super) fn new(
        moves: Moves<'a>,
        waypoint_rules: &'a Result<WaypointRules, &'static str>,
    ) -> Self {
        Self {
            searcher: Searcher::new(waypoint_rules.as_ref().map_err(|reason| *reason)),
            moves,
            table: Table::default(),
            effort: Effort::NONE,
        }
    }

    /// Picks the engine for the case that `moves` has loaded. `declined` hears of each faster one passed over.
    #[inline]
    pub fn choose(
        &mut self,
        starts: &[Position],
        case: &CaseData<'a>,
        request: Request,
        forced: Option<Engine>,
        declined: impl FnMut(Engine, Reason),
    ) -> Result<Job<'a>, Fault> {
        self.table.load(&mut self.moves);
        let mut problem = Problem {
            case,
            moves: &mut self.moves,
            table: &mut self.table,
            starts,
            request,
        };
        match forced {
            None => self.searcher.choose(&mut problem, declined),
            Some(engine) => self.searcher.force(engine, &mut problem),
        }
    }

    pub fn regions(&mut self) -> Result<Regions, Fault> {
        self.searcher.general.regions(&mut self.moves)
    }

    /// Searches the case that `moves` has loaded.
    #[inline]
    pub fn search(
        &mut self,
        case: &CaseData<'a>,
        request: Request,
        forced: Option<Engine>,
    ) -> Result<Outcome, Fault> {
        let starts = self.moves.list_starts()?;
        self.search_from(&starts, case, request, forced)
    }

    #[inline]
    pub fn search_from(
        &mut self,
        starts: &[Position],
        case: &CaseData<'a>,
        request: Request,
        forced: Option<Engine>,
    ) -> Result<Outcome, Fault> {
        let Some(estimate) = request.estimate(self.moves.model()) else {
            return self.run(starts, case, request, forced);
        };
        let mut outcome = self.run(
            starts,
            case,
            Request {
                route: true,
                ..request
            },
            forced,
        )?;
        for arrival in &mut outcome.arrivals {
            if let Some(trail) = &arrival.trail {
                self.moves.check_estimate(estimate, trail)?;
            }
            arrival.trail.take_if(|_| !request.route);
        }
        Ok(outcome)
    }

    #[inline]
    fn run(
        &mut self,
        starts: &[Position],
        case: &CaseData<'a>,
        request: Request,
        forced: Option<Engine>,
    ) -> Result<Outcome, Fault> {
        let job = self.choose(starts, case, request, forced, |_, _| {})?;
        let mut problem = Problem {
            case,
            moves: &mut self.moves,
            table: &mut self.table,
            starts,
            request,
        };
        problem.moves.meter().note_expanded(0);
        let outcome = self.searcher.run(&job, &mut problem);
        let (method, handed_over, expanded) = match &outcome {
            Ok(outcome) => (outcome.method, outcome.handed_over, outcome.expanded),
            Err(_) => (job.method(), false, self.moves.meter().expanded()),
        };
        self.effort = Effort {
            engine: job.engine(),
            method,
            handed_over,
            expanded,
        };
        outcome
    }
}
