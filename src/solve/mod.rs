//! Takes cases through the moves, the search and the report.

mod options;
mod parallel;
mod promise;

use crate::error::{Error, Fault};
use crate::meter::{Clock, Meter};
use crate::model::expr::{Fact, Op};
use crate::moves::{Moves, Starts};
use crate::report::{Solution, Stats};
use crate::search::{Job, Problem, Reason, Request, Searcher};
use crate::table::Table;
use crate::{Case, Engine, Rules};
pub use options::Options;

/// Solves cases one after another, keeping its move table and buffers between them.
pub struct Solver<'a> {
    rules: &'a Rules,
    engine: Option<Engine>,
    keeps_routes: bool,
    /// Whether a case that breaks a `require` is an error.
    pub(crate) checks_promises: bool,
    request: Request,
    pub(crate) moves: Moves<'a>,
    pub(crate) table: Table,
    pub(crate) searcher: Searcher<'a>,
}

impl<'a> Solver<'a> {
    /// A solver for cases that were read by `rules`.
    pub fn new(rules: &'a Rules, options: &Options) -> Self {
        Self::with_clock(rules, options, Clock::start(options.timeout))
    }

    pub(crate) fn with_clock(rules: &'a Rules, options: &Options, clock: Clock) -> Self {
        let model = rules.model();
        let prints_any = |ops: &[Op]| ops.iter().any(|op| model.prints(op));
        let request = Request {
            route: options.route || prints_any(&[Op::Route, Op::Picture, Op::Fact(Fact::Moves)]),
            count: options.count_routes || prints_any(&[Op::Fact(Fact::Routes)]),
            distances: options.distances || prints_any(&[Op::Distances, Op::Fact(Fact::Reached)]),
            is_repeated: model.input.shares_board(),
        };
        Self {
            rules,
            engine: options.engine,
            keeps_routes: options.route,
            checks_promises: true,
            request,
            moves: Moves::new(
                model,
                Meter::new(clock, options.max_memory),
                options.shortcuts_off,
            ),
            table: Table::new(model),
            searcher: Searcher::new(model, rules.waypoint_rules()),
        }
    }

    /// Finds the case's answers. That there is no route is an answer, not an error.
    pub fn solve(&mut self, case: &Case<'a>) -> Result<Solution, Error> {
        self.try_solve(case).map_err(|fault| case.error(fault))
    }

    /// Loads a case, and picks its engine. `declined` hears of each faster one passed over.
    #[inline]
    pub(crate) fn prepare(
        &mut self,
        case: &Case<'a>,
        declined: impl FnMut(Engine, Reason),
    ) -> Result<(Starts, Job<'a>), Fault> {
        if !std::ptr::eq(case.rules, self.rules) {
            return Err(Fault::plain(
                "this case was read by other rules than the solver's",
            ));
        }
        self.moves.meter().check_time()?;
        self.moves.load(case)?;
        self.check_promises(case)?;
        self.table.load(&mut self.moves);
        let starts = self.moves.list_starts()?;
        let mut problem = Problem {
            case,
            moves: &mut self.moves,
            table: &mut self.table,
            starts: &starts,
            request: self.request,
        };
        let job = match self.engine {
            None => self.searcher.choose(&mut problem, declined)?,
            Some(engine) => self.searcher.force(engine, &mut problem)?,
        };
        Ok((starts, job))
    }

    fn try_solve(&mut self, case: &Case<'a>) -> Result<Solution, Fault> {
        let (starts, job) = self.prepare(case, |_, _| {})?;
        let mut problem = Problem {
            case,
            moves: &mut self.moves,
            table: &mut self.table,
            starts: &starts,
            request: self.request,
        };
        let outcome = self.searcher.run(&job, &mut problem)?;
        let stats = Stats {
            engine: job.engine(),
            method: outcome.method.name(),
            handed_over: outcome.handed_over,
            states: self.moves.states().count(),
            expanded: outcome.expanded,
            #[cfg(test)]
            shortcuts: self.moves.shortcuts().taken(),
        };
        let solution = Solution::new(
            &mut self.moves,
            case.number(),
            outcome,
            stats,
            self.keeps_routes,
        )?;
        self.check_promised_route(case, &solution)?;
        Ok(solution)
    }
}
