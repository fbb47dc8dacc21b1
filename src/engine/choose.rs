//! Picks the engine for a case. An engine's `accept` says what it can run; this says what would pay.
//!
//! The thresholds are rough points at which two engines break even. None changes an answer.

use std::sync::Arc;

use super::tabulated::query::CostQuery;
use super::tabulated::{flat, word};
use super::{Engine, Method, Outcome, Problem, Reason, Searcher, general, jump, waypoint};
use crate::base::error::Fault;
use crate::base::shortcut::Shortcuts;
use crate::engine::tabulated::table::CompleteTable;
use crate::lang::analysis;
use crate::semantics::board::Board;

/// On a smaller board, vectors are mostly empty.
const FEWEST_CELLS_FOR_VECTORS: usize = 400;
/// A table that is slow to make, or that the next case may not share, is not completed for less than these.
const FEWEST_CELLS_TO_COMPLETE: usize = 100;
const FEWEST_NODES_TO_COMPLETE: u64 = 1024;
/// Working out one entry of a state's row takes as long as searching this many cells in that state.
const CELLS_PER_ENTRY: usize = if cfg!(test) { 0 } else { 16 };
/// The waypoint engine searches the board once from each stop, and Dijkstra's at most once in each
/// state, but seldom meets them all. So there must be this many states for each stop.
const STATES_PER_STOP: u64 = 8;
/// It has no dominance, so a budget with more values than this goes to an engine that has.
const LARGEST_BUDGET_OF_WAYPOINTS: u64 = 16;
/// In each state it tries every pair of stops, which must not cost more than a search of the board.
const PAIRS_OF_STOPS_PER_CELL: usize = 32;
/// On a smaller board, trying the moves takes longer than searching. The tests' boards are all small.
const FEWEST_CELLS_FOR_JUMPS: usize = if cfg!(test) { 30 } else { 4096 };
/// Where all steps cost the same, a BFS is quicker than jumps that are shorter than this.
const FEWEST_OPEN_CELLS_PER_TURN: usize = 32;
/// The word and flat engines first paint the whole board. This many cells take as long as one visit by Dijkstra's.
const CELLS_PAINTED_PER_VISIT: u64 = 512;
/// About how many cells one block reaches in one BFS level.
const CELLS_PER_BLOCK_PULLED: u64 = 8;
/// The newest search counts for one part in this many of the moving average.
const SEARCHES_AVERAGED: u64 = 8;

const SWITCHED_OFF: &str = "it is switched off";

/// An engine that has accepted a case, with what it worked out in doing so.
pub enum Job<'a> {
    Waypoint(waypoint::WaypointJob<'a>),
    Jump(jump::JumpJob),
    /// `flat` takes over a thin frontier, if it can.
    Word {
        job: word::WordJob,
        flat: Option<flat::FlatJob>,
    },
    Flat(flat::FlatJob),
    General(general::GeneralJob),
}

impl Job<'_> {
    pub fn engine(&self) -> Engine {
        match self {
            Self::Waypoint(_) => Engine::Waypoint,
            Self::Jump(_) => Engine::Jump,
            Self::Word { job, flat: _ } if job.is_portable => Engine::Portable,
            Self::Word { .. } => Engine::Word,
            Self::Flat(_) => Engine::Dense,
            Self::General(job) => job.engine,
        }
    }

    /// The loop that it begins with.
    pub fn method(&self) -> Method {
        match self {
            Self::Waypoint(_) => Method::Waypoints,
            Self::Jump(_) => Method::JumpPoints,
            Self::Word { job, flat: _ } => job.method(),
            Self::Flat(_) => Method::Flat,
            Self::General(job) => job.method,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Selection {
    Fastest,
    /// The engine takes whatever it can run, however slowly.
    Forced,
}

/// The plans of the word and flat engines, kept while the complete table stays the same.
pub struct Plans {
    table: Arc<CompleteTable>,
    flat: Option<Arc<flat::FlatPlan>>,
    word: Result<Arc<word::WordPlan>, String>,
}

/// A moving average of the cells visited by each search of one board.
#[derive(Default)]
pub struct History {
    board: u64,
    mean_visited: u64,
}

impl History {
    #[inline]
    pub fn note(&mut self, board: &Board, outcome: &Outcome) {
        if self.board != board.id {
            self.board = board.id;
            self.mean_visited = board.size.cells() as u64;
        }
        let counts_blocks = matches!(
            outcome.method,
            Method::Vectors | Method::VectorsFromBothEnds
        );
        let visited = outcome.expanded
            * if counts_blocks {
                CELLS_PER_BLOCK_PULLED
            } else {
                1
            };
        self.mean_visited =
            ((SEARCHES_AVERAGED - 1) * self.mean_visited + visited) / SEARCHES_AVERAGED;
    }

    /// Whether painting the board would cost more than searching it.
    #[inline]
    fn is_short(&self, board: &Board) -> bool {
        self.board == board.id
            && self.mean_visited < board.size.cells() as u64 / CELLS_PAINTED_PER_VISIT
    }
}

impl<'a> Searcher<'a> {
    /// The fastest engine for the case. `declined` hears of each that was passed over.
    #[inline]
    pub fn choose(
        &mut self,
        problem: &mut Problem<'_, 'a>,
        mut declined: impl FnMut(Engine, Reason),
    ) -> Result<Job<'a>, Fault> {
        self.plan(problem, Selection::Fastest)?;
        for engine in [Engine::Waypoint, Engine::Jump, Engine::Word] {
            match self.offer(engine, problem, Selection::Fastest) {
                Ok(job) => return Ok(job),
                Err(reason) => declined(engine, reason),
            }
        }
        Ok(self.scalar_job(problem))
    }

    #[inline]
    fn scalar_job(&mut self, problem: &mut Problem<'_, 'a>) -> Job<'a> {
        match self.flat_job(problem) {
            Some(job) => Job::Flat(job),
            None => Job::General(self.general.accept(problem, false)),
        }
    }

    /// This engine, if it can run the case at all.
    pub fn force(
        &mut self,
        engine: Engine,
        problem: &mut Problem<'_, 'a>,
    ) -> Result<Job<'a>, Fault> {
        self.plan(problem, Selection::Forced)?;
        let job = self.offer(engine, problem, Selection::Forced);
        problem.moves.meter().check_time()?;
        job.map_err(|reason| {
            Fault::plain(format!(
                "the `{engine}` engine cannot run this, because {reason}"
            ))
            .help("leave out `--engine`, and each case gets the fastest engine that can run it")
            .refusal()
        })
    }

    /// Completes the table, if that is possible and worth it.
    #[inline]
    fn plan(&mut self, problem: &mut Problem, selection: Selection) -> Result<(), Fault> {
        // Only the word and flat engines use a plan. One that is made is kept, since the next request may fit it.
        if self.plans.is_err()
            && let Err(reason) = CostQuery::fits(problem)
        {
            self.plans = Err(reason.into());
            return Ok(());
        }
        let Problem {
            moves,
            table,
            starts,
            ..
        } = problem;
        if !moves
            .shortcuts()
            .allows(Shortcuts::BIT_PLANES | Shortcuts::FLAT_LOOP)
        {
            return Ok(());
        }
        let cells = moves.frame().size.cells();
        let nodes = moves.states().bound(cells).saturating_mul(cells as u64);
        let is_small = nodes < FEWEST_NODES_TO_COMPLETE || cells < FEWEST_CELLS_TO_COMPLETE;
        let entries = moves.variants().len() * moves.machine().alphabet().narrow.len();
        let is_dear =
            moves.depends_on_input() && cells < CELLS_PER_ENTRY * entries && nodes > cells as u64;
        if selection == Selection::Fastest
            && (is_dear || is_small && (moves.depends_on_input() || table.is_slow_to_complete()))
        {
            self.plans = Err("the board is tiny".into());
            return Ok(());
        }
        match (table.complete(moves, starts)?, &self.plans) {
            (Ok(table), Ok(plans)) if Arc::ptr_eq(table, &plans.table) => {}
            (Err(reason), Err(known)) if reason == known => {}
            (Ok(table), _) => {
                self.plans = Ok(Plans {
                    table: Arc::clone(table),
                    flat: flat::FlatPlan::new(table).map(Arc::new),
                    word: word::WordPlan::new(table).map(Arc::new),
                });
            }
            (Err(reason), _) => self.plans = Err(reason.clone().into()),
        }
        Ok(())
    }

    #[inline]
    fn offer(
        &mut self,
        engine: Engine,
        problem: &mut Problem<'_, 'a>,
        selection: Selection,
    ) -> Result<Job<'a>, Reason> {
        match engine {
            Engine::Waypoint => self.offer_waypoint(problem, selection),
            Engine::Jump => self.offer_jump(problem, selection),
            Engine::Word | Engine::Portable => {
                self.offer_word(engine == Engine::Portable, problem, selection)
            }
            Engine::Dense => Ok(self.scalar_job(problem)),
            Engine::Sparse => Ok(Job::General(self.general.accept(problem, true))),
            // The solver has switched every shortcut off.
            Engine::Plain => {
                let mut job = self.general.accept(problem, true);
                job.engine = Engine::Plain;
                Ok(Job::General(job))
            }
        }
    }

    #[inline]
    fn offer_waypoint(
        &self,
        problem: &mut Problem,
        selection: Selection,
    ) -> Result<Job<'a>, Reason> {
        let rules = self.waypoint_rules?;
        let cells = problem.moves.frame().size.cells();
        let states = problem.moves.states().bound(cells);
        if selection == Selection::Fastest && states <= STATES_PER_STOP {
            return Err("there are few states".into());
        }
        let domains = problem.moves.states().domains();
        let is_large = |&state: &usize| domains[state].size(cells) > LARGEST_BUDGET_OF_WAYPOINTS;
        if selection == Selection::Fastest && rules.budgets.iter().any(is_large) {
            return Err("it would try every amount of a budget".into());
        }
        let job = waypoint::accept(rules, problem)?;
        let stops = job.stops.len();
        let pays = states > STATES_PER_STOP * stops as u64
            && stops * stops <= PAIRS_OF_STOPS_PER_CELL * cells;
        if selection == Selection::Fastest && !pays {
            return Err("there are few states for the number of cells that change them".into());
        }
        if selection == Selection::Fastest && !problem.moves.shortcuts().take(Shortcuts::WAYPOINTS)
        {
            return Err(SWITCHED_OFF.into());
        }
        Ok(Job::Waypoint(job))
    }

    #[inline]
    fn offer_jump(
        &mut self,
        problem: &mut Problem,
        selection: Selection,
    ) -> Result<Job<'a>, Reason> {
        let is_repeated = problem.request.is_repeated;
        if selection == Selection::Fastest {
            if problem.moves.frame().size.cells() < FEWEST_CELLS_FOR_JUMPS {
                return Err("the board is small".into());
            }
            // For a single search, only Dijkstra's takes longer than making the map.
            if !is_repeated
                && (self.plans.as_ref().is_ok_and(|plans| plans.word.is_ok())
                    && problem.request.is_only_cost()
                    || analysis::cost_counts_moves(problem.moves.model()))
            {
                return Err("the board is searched only once".into());
            }
        }
        let engine = self.jump.get_or_insert_default();
        let job = engine.accept(problem)?;
        if selection == Selection::Fastest {
            if !job.has_dear_diagonals
                && !engine.is_open_enough(FEWEST_OPEN_CELLS_PER_TURN, problem.moves)
            {
                return Err("the walls have too many corners".into());
            } else if !problem.moves.shortcuts().take(Shortcuts::JUMP_POINTS) {
                return Err(SWITCHED_OFF.into());
            }
        }
        Ok(Job::Jump(job))
    }

    #[inline]
    fn offer_word(
        &self,
        is_portable: bool,
        problem: &mut Problem,
        selection: Selection,
    ) -> Result<Job<'a>, Reason> {
        if selection == Selection::Fastest {
            if problem.moves.frame().size.cells() < FEWEST_CELLS_FOR_VECTORS {
                return Err("the board is tiny".into());
            }
            if self.history.is_short(problem.moves.board()) {
                return Err("the searches of this board have been short".into());
            }
        }
        let plans = self.plans.as_ref().map_err(Clone::clone)?;
        let plan = plans.word.as_ref().map_err(Clone::clone)?;
        let mut job = word::accept(plan, problem)?;
        if selection == Selection::Fastest && !problem.moves.shortcuts().take(Shortcuts::BIT_PLANES)
        {
            return Err(SWITCHED_OFF.into());
        }
        job.is_portable = is_portable;
        let flat = self.flat_job(problem);
        if selection == Selection::Fastest && problem.moves.shortcuts().allows(Shortcuts::HAND_OVER)
        {
            job.fallback = if flat.is_some() {
                word::Fallback::Flat
            } else {
                word::Fallback::General
            };
        }
        Ok(Job::Word { job, flat })
    }

    #[inline]
    fn flat_job(&self, problem: &Problem) -> Option<flat::FlatJob> {
        let plan = self.plans.as_ref().ok()?.flat.as_ref()?;
        if self.history.is_short(problem.moves.board())
            || !problem.moves.shortcuts().allows(Shortcuts::FLAT_LOOP)
        {
            return None;
        }
        flat::accept(plan, problem).ok()
    }
}
