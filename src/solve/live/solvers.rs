//! A solver for each query, together with the rules that it borrows.

use std::sync::Arc;

use super::values::Values;
use super::variants;
use crate::base::error::Fault;
use crate::base::meter::Clock;
use crate::lang::model::Model;
use crate::semantics::board::Board;
use crate::semantics::eval::Datum;
use crate::semantics::moves::Moves;
use crate::{Case, Cell, Options, Rules, Solver};

/// Past this many states the moves are loaded afresh, or long play would keep every state that it has met.
const MOST_STATES_KEPT: usize = 1 << 16;

/// What a `Puzzle` is asked. Each has a separate solver, so that one query does not evict the tables of another.
#[derive(Clone, Copy, PartialEq)]
pub enum PuzzleQuery {
    /// What the rules ask.
    AsWritten,
    Route,
    Distances,
    /// The route from a position, on a board where its destroyed tiles are replaced by what they leave.
    Onward,
    /// The moves from a position that remembers its destroyed tiles.
    Play,
}

const QUERIES: usize = PuzzleQuery::Play as usize + 1;

/// What a query is about.
pub struct QueryData<'s> {
    pub board: &'s Arc<Board<'static>>,
    pub values: &'s Values,
    /// The cells that stand in for the start and the goal.
    pub ends: [Cell; 2],
}

struct RuleVariant {
    rules: Rules,
    /// The input slots that the caller must have given values.
    needs: Vec<usize>,
}

impl RuleVariant {
    fn new(rules: &Rules, change: fn(&mut Model)) -> Self {
        let slots_of_rules = rules.model().reads.len();
        let rules = rules.variant(change);
        let mut needs = variants::slots_used(rules.model());
        needs.retain(|&slot| slot < slots_of_rules);
        Self { rules, needs }
    }
}

struct RuleVariants {
    as_written: RuleVariant,
    between_cells: RuleVariant,
    from_a_cell: RuleVariant,
    for_play: RuleVariant,
}

impl RuleVariants {
    fn of(&self, query: PuzzleQuery) -> &RuleVariant {
        match query {
            PuzzleQuery::AsWritten => &self.as_written,
            PuzzleQuery::Route | PuzzleQuery::Distances => &self.between_cells,
            PuzzleQuery::Onward => &self.from_a_cell,
            PuzzleQuery::Play => &self.for_play,
        }
    }
}

/// A solver for each query, made when it is first needed.
type LazySolvers<'a> = [Option<Solver<'a>>; QUERIES];

self_cell::self_cell!(
    struct SolverCell {
        owner: RuleVariants,
        #[not_covariant]
        dependent: LazySolvers,
    }
);

pub struct Solvers {
    all: SolverCell,
    limits: Options,
    /// Whether the solver for `PuzzleQuery::Play` has loaded the board and the values as they are now.
    is_ready_to_play: bool,
    /// Whether `PuzzleQuery::Onward` may be asked about a position with destroyed tiles.
    pub can_take_for_rubble: bool,
}

impl Solvers {
    pub fn new(rules: &Rules, options: &Options) -> Self {
        let variants = RuleVariants {
            as_written: RuleVariant::new(rules, |_| {}),
            between_cells: RuleVariant::new(rules, variants::between_cells),
            from_a_cell: RuleVariant::new(rules, variants::from_a_cell),
            for_play: RuleVariant::new(rules, variants::for_play),
        };
        Self {
            all: SolverCell::new(variants, |_| LazySolvers::default()),
            limits: Options {
                timeout: options.timeout,
                max_memory: options.max_memory,
                shortcuts_off: options.shortcuts_off,
                ..Options::new()
            },
            is_ready_to_play: false,
            can_take_for_rubble: variants::can_take_for_rubble(rules.model()),
        }
    }

    pub fn rules(&self) -> &Rules {
        &self.all.borrow_owner().as_written.rules
    }

    /// The board or a value has changed.
    pub fn note_change(&mut self) {
        self.is_ready_to_play = false;
    }

    pub fn check_values(&self, query: PuzzleQuery, values: &Values) -> Result<(), Fault> {
        let needs = &self.all.borrow_owner().of(query).needs;
        values.demand(needs, self.rules().model())
    }

    /// Runs `work` with the query's solver, whose time limit begins now, and a case for it.
    pub fn with<T>(
        &mut self,
        query: PuzzleQuery,
        data: &QueryData,
        work: impl for<'a> FnOnce(&mut Solver<'a>, &Case<'a>) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        self.check_values(query, data.values)?;
        if query == PuzzleQuery::Play {
            self.is_ready_to_play = false;
        }
        let limits = &self.limits;
        self.all.with_dependent_mut(|variants, solvers| {
            let rules = &variants.of(query).rules;
            let solver = solvers[query as usize].get_or_insert_with(|| {
                let is_field = query == PuzzleQuery::Distances;
                let options = Options {
                    is_repeated: query == PuzzleQuery::Route,
                    ..limits.clone().route(!is_field).distances(is_field)
                };
                Solver::new(rules, &options)
            });
            *solver.runner.moves.meter_mut().clock_mut() = Clock::start(limits.timeout);

            let board = Arc::clone(data.board);
            let mut case = Case::without_text(rules, board, data.values.reads());
            if query != PuzzleQuery::AsWritten {
                let ends = data.ends.map(|cell| [cell.level, cell.row, cell.col]);
                let numbers = ends.as_flattened().iter().copied();
                case.data.reads.extend(numbers.map(Datum::Number));
            }
            work(solver, &case)
        })
    }

    /// Runs `work` with the moves of `PuzzleQuery::Play`. Loading may scan the board, so it is seldom done.
    pub fn with_moves<T>(
        &mut self,
        data: &QueryData,
        work: impl FnOnce(&Rules, &mut Moves) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        let is_ready = self.is_ready_to_play;
        let result = self.with(PuzzleQuery::Play, data, |solver, case| {
            if !is_ready || solver.runner.moves.states().count() > MOST_STATES_KEPT {
                solver.runner.moves.load(&case.data)?;
            }
            work(case.rules, &mut solver.runner.moves)
        });
        self.is_ready_to_play = result.is_ok();
        result
    }
}
