//! Takes cases through the table, the search and the report.

mod options;
mod parallel;

use crate::error::{Error, Fault};
use crate::eval::Clock;
use crate::model::expr::{Fact, Op};
use crate::report::{Solution, Stats};
use crate::search::{self, Choice, Reason, Request, Searcher};
use crate::table::{Ends, Table};
use crate::{Case, Engine, Rules};
pub use options::Options;

/// Solves cases one after another, keeping its move table and buffers between them.
pub struct Solver<'a> {
    rules: &'a Rules,
    engine: Option<Engine>,
    keeps_routes: bool,
    pub(crate) request: Request,
    pub(crate) table: Table<'a>,
    searcher: Searcher<'a>,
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
            memory: options.max_memory,
        };
        let (table, searcher) = (Table::new(model, clock), Searcher::new(model, rules.legs()));
        Self {
            rules,
            engine: options.engine,
            keeps_routes: options.route,
            request,
            table,
            searcher,
        }
    }

    /// Finds the case's answers. That there is no route is an answer, not an error.
    pub fn solve(&mut self, case: &Case<'a>) -> Result<Solution, Error> {
        self.try_solve(case).map_err(|fault| case.error(fault))
    }

    /// Loads a case into the table, and picks its engine. `declined` hears of each faster one passed over.
    pub(crate) fn prepare(
        &mut self,
        case: &Case<'a>,
        declined: impl FnMut(Engine, Reason),
    ) -> Result<(Ends, Choice), Fault> {
        if !std::ptr::eq(case.rules, self.rules) {
            return Err(Fault::plain(
                "this case was read by other rules than the solver's",
            ));
        }
        self.table.mover.machine.clock.check()?;
        let ends = self.table.load(case)?;
        self.searcher
            .prepare(&mut self.table, &ends, self.engine.is_some());
        let choice = match self.engine {
            None => self.searcher.choose(&mut self.table, &ends, &self.request, declined),
            Some(engine) => {
                self.searcher.offer(engine, &mut self.table, &ends, &self.request, true).map_err(|reason| {
                    Fault::plain(format!("the `{engine}` engine cannot run this, because {reason}"))
                        .help("leave out `--engine`, and each case gets the fastest engine that can run it")
                })?
            }
        };
        Ok((ends, choice))
    }

    fn try_solve(&mut self, case: &Case<'a>) -> Result<Solution, Fault> {
        let (ends, choice) = self.prepare(case, |_, _| {})?;
        let outcome = self.searcher.run(
            &choice,
            case,
            &mut self.table,
            &ends,
            self.request,
            self.engine.is_some(),
        );
        let outcome = outcome.map_err(|fault| search::with_hint(fault, &self.table))?;
        let states = self.table.mover.states.count();
        let stats = Stats {
            engine: choice.engine(),
            handed_over: outcome.handed_over,
            states,
            expanded: outcome.expanded,
        };
        Solution::new(
            &mut self.table.mover,
            case.number(),
            outcome,
            stats,
            self.keeps_routes,
        )
    }
}
