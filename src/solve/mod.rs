//! Takes cases through the moves, the search and the report.

mod case;
mod lint;
pub mod live;
mod options;
mod parallel;
mod promise;
pub mod reason;
mod route;
pub mod rules;
mod solution;
mod validate;
mod value;

use std::sync::Arc;

use indexmap::IndexSet;

use crate::base::error::{Error, Fault};
use crate::base::meter::{self, Account, Clock, Meter};
use crate::base::shortcut::Shortcuts;
use crate::engine::{Arrival, Effort, Job, Method, Outcome, Reason, Request, Runner};
use crate::lang::analysis;
use crate::lang::model::Goal;
use crate::lang::model::expr::{Expr, Fact, Op};
use crate::semantics::moves::{Position, Starts};
use crate::{Engine, Rules};
pub use case::{Case, Cases};
pub use options::Options;
pub use route::{Change, Route, Step};
pub(crate) use route::{Way, state_values, step_bytes};
pub use solution::{Answer, Solution, Stats};
pub use value::Value;

/// Solves cases one after another, keeping its move table and buffers between them.
pub struct Solver<'a> {
    rules: &'a Rules,
    engine: Option<Engine>,
    keeps_routes: bool,
    /// Whether a case that breaks a `require` is an error.
    pub(crate) checks_promises: bool,
    request: Request,
    /// Whether the file's own search runs. Without a goal, it does only for the costs of cells.
    pub(crate) searches: bool,
    finds_regions: bool,
    /// The `M` of each `routes(M)`.
    moduli: Vec<&'a Expr>,
    pub(crate) runner: Runner<'a>,
}

// Programs may rely on this, whatever the engines hold.
const _: () = {
    const fn is_shared<T: Send + Sync>() {}
    is_shared::<Solver>();
};

impl<'a> Solver<'a> {
    /// A solver for cases that were read by `rules`.
    pub fn new(rules: &'a Rules, options: &Options) -> Self {
        Self::with_clock(rules, options, Clock::start(options.timeout))
    }

    pub(crate) fn with_clock(rules: &'a Rules, options: &Options, clock: Clock) -> Self {
        let model = rules.model();
        let prints_any = |ops: &[Op]| ops.iter().any(|op| model.prints(op));
        let query = &model.query;
        let shows_route = prints_any(&[Op::Route, Op::Picture])
            || model.prints_end()
            || prints_any(&[Op::Fact(Fact::Moves)]) && !analysis::cost_counts_moves(model);
        let shows_cells = prints_any(&[
            Op::Distances,
            Op::Fact(Fact::Reached),
            Op::Fact(Fact::Cells),
        ]);
        let request = Request {
            route: query.is_complete() && (options.route || shows_route),
            count: query.is_complete()
                && (options.count_routes || prints_any(&[Op::Fact(Fact::Routes)])),
            distances: options.distances && query.has_piece || shows_cells,
            modulus: None,
            margin: false,
            cheapest: prints_any(&[Op::Fact(Fact::Cheapest)]),
            is_repeated: options.is_repeated || model.input.shares_board(),
        };
        let meter = Meter::new(clock, options.max_memory);
        let shortcuts_off = match options.engine {
            Some(Engine::Plain) => Shortcuts::all(),
            _ => options.shortcuts_off,
        };
        Self {
            rules,
            engine: options.engine,
            keeps_routes: options.route,
            checks_promises: true,
            request,
            searches: query.has_start && (query.has_goal || request.distances),
            finds_regions: prints_any(&[Op::Fact(Fact::Regions)]),
            moduli: (model.output.iter().flat_map(Expr::nodes))
                .filter(|node| node.op == Op::RoutesModulo)
                .map(|node| &node.args[0])
                .collect(),
            runner: rules.analysed().main_runner(meter, shortcuts_off),
        }
    }

    /// Finds the case's answers. That there is no route is an answer, not an error.
    pub fn solve(&mut self, case: &Case<'a>) -> Result<Solution, Error> {
        self.try_solve(case)
            .map_err(|fault| case.error(self.with_hint(fault, case)))
    }

    /// How the last case was searched, also if that ended in an error.
    #[inline]
    pub fn stats(&self) -> Stats {
        let Runner { moves, effort, .. } = &self.runner;
        let named = moves.machine().searches();
        Stats {
            engine: effort.engine,
            method: effort.method.name(),
            handed_over: effort.handed_over,
            states: moves.states().count(),
            expanded: effort.expanded + named.expanded,
            named_searches: named.runs,
            shortcuts: moves.shortcuts().taken() | named.shortcuts_taken,
        }
    }

    /// Says how large the work was, if time or memory ran out and no search has said why.
    #[cold]
    fn with_hint(&self, fault: Fault, case: &Case) -> Fault {
        if !meter::lacks_hint(&fault) {
            return fault;
        }
        let size = case.data.board.size;
        let help = format!("the answer is unknown; the board is {size}; raise the limit");
        let searches = self.runner.moves.machine().searches();
        searches.hint_at_runs(fault.help(help))
    }

    /// Loads a case, and picks its engine. `declined` hears of each faster one passed over.
    pub(crate) fn prepare(
        &mut self,
        case: &Case<'a>,
        declined: impl FnMut(Engine, Reason),
    ) -> Result<(Starts, Job<'a>), Fault> {
        self.load(case, true)?;
        let starts = self.runner.moves.list_starts()?;
        let job = self
            .runner
            .choose(&starts, &case.data, self.request, self.engine, declined)?;
        Ok((starts, job))
    }

    #[inline]
    fn load(&mut self, case: &Case<'a>, with_ends: bool) -> Result<(), Fault> {
        if !std::ptr::eq(case.rules, self.rules) {
            return Err(Fault::plain(
                "this case was read by other rules than the solver's",
            ));
        }
        self.runner.effort = Effort::NONE;
        let moves = &mut self.runner.moves;
        moves.meter().check_time()?;
        if with_ends {
            moves.load(&case.data)?;
        } else {
            moves.load_without_ends(&case.data)?;
        }
        self.check_promises(case)
    }

    /// Loads a case and checks its promises, as solving it would, but does not search.
    pub(crate) fn check(&mut self, case: &Case<'a>) -> Result<(), Error> {
        let checked = self.load(case, self.searches || self.finds_regions);
        checked.map_err(|fault| case.error(fault))
    }

    #[inline(always)]
    pub(crate) fn try_solve(&mut self, case: &Case<'a>) -> Result<Solution, Fault> {
        self.load(case, self.searches || self.finds_regions)?;
        let outcome = if self.searches {
            let starts = self.runner.moves.list_starts()?;
            self.search(case, &starts)?
        } else {
            Outcome::costing(None, 0, Method::None)
        };
        self.answer(case, outcome)
    }

    /// The ends of a case's routes, with no answer written.
    pub(crate) fn arrivals(&mut self, case: &Case<'a>) -> Result<Outcome, Fault> {
        self.load(case, true)?;
        let request = Request {
            route: true,
            ..Request::default()
        };
        let found = self.runner.search(&case.data, request, self.engine);
        found.map_err(|fault| self.with_hint(fault, case))
    }

    /// Solves the case that is loaded, from a position in place of its starts.
    pub(crate) fn solve_from(
        &mut self,
        case: &Case<'a>,
        start: Position,
    ) -> Result<Solution, Fault> {
        let outcome = self.search(case, &[start])?;
        self.answer(case, outcome)
    }

    #[inline(always)]
    fn search(&mut self, case: &Case<'a>, starts: &[Position]) -> Result<Outcome, Fault> {
        if self.moduli.is_empty() {
            return self
                .runner
                .search_from(starts, &case.data, self.request, self.engine);
        }
        self.search_for_each_modulus(case, starts)
    }

    fn search_for_each_modulus(
        &mut self,
        case: &Case<'a>,
        starts: &[Position],
    ) -> Result<Outcome, Fault> {
        // The output reports one that is at fault, if it comes to it.
        let moduli = self
            .moduli
            .iter()
            .filter_map(|expr| self.runner.moves.constant(expr).ok());
        let moduli: IndexSet<i64> = moduli.filter(|&modulus| modulus > 0).collect();
        let mut search = |request| {
            self.runner
                .search_from(starts, &case.data, request, self.engine)
        };
        let mut outcomes = Vec::new();
        // An exact count serves every modulus.
        if self.request.count || moduli.is_empty() {
            outcomes.push(search(self.request)?);
        } else {
            for &modulus in &moduli {
                outcomes.push(search(Request {
                    count: true,
                    modulus: Some(modulus),
                    ..self.request
                })?);
            }
        }
        let counts = |outcome: &Outcome| {
            Vec::from_iter(outcome.arrivals.iter().map(|arrival| arrival.routes))
        };
        let counts: Vec<Vec<i64>> = outcomes.iter().map(counts).collect();
        let mut outcome = outcomes.swap_remove(0);
        for (answer, arrival) in outcome.arrivals.iter_mut().enumerate() {
            let residues = moduli.iter().zip(counts.iter().cycle());
            arrival.residues = Some(
                residues
                    .map(|(&modulus, counts)| (modulus, counts[answer] % modulus))
                    .collect(),
            );
        }
        Ok(outcome)
    }

    #[inline(always)]
    fn answer(&mut self, case: &Case<'a>, mut outcome: Outcome) -> Result<Solution, Fault> {
        if !self.rules.seeks_route() {
            self.answer_without_route(&mut outcome)?;
        }
        let regions = if self.finds_regions {
            Some(Arc::new(self.runner.regions()?))
        } else {
            None
        };
        let mut solution = Solution::new(
            case.data.board.size,
            outcome.distances.take(),
            regions,
            self.stats(),
        );
        let moves = &mut self.runner.moves;
        solution.add_answers(moves, case.number(), &outcome.arrivals, self.keeps_routes)?;
        // Writing the answers may have run named searches.
        solution.set_stats(self.stats());
        self.check_promised_route(case, &solution)?;
        Ok(solution)
    }

    /// Rules that lack a start or a goal have one answer, or one for each cell of a `goal each`.
    fn answer_without_route(&mut self, outcome: &mut Outcome) -> Result<(), Fault> {
        let moves = &mut self.runner.moves;
        outcome.arrivals.clear();
        let Goal::Each(tiles) = &moves.model().query.goal else {
            outcome.arrivals.push(Arrival::costing(None));
            return Ok(());
        };
        let board = Arc::clone(moves.board());
        let mut charged = Ok(());
        board.find(tiles, moves.machine().alphabet(), |cell| {
            charged = moves
                .meter_mut()
                .charge_more(Account::Answers, size_of::<Arrival>());
            outcome.arrivals.push(Arrival {
                target: Some(cell),
                ..Arrival::costing(None)
            });
            charged.is_ok()
        });
        charged
    }
}
