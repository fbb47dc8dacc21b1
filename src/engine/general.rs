//! The search that can run any rules: lowered moves where it can, and else Dijkstra's over `Moves`.

use std::sync::Arc;

use super::answers::{self, RouteEnd, Searched};
use super::dijkstra::Dijkstra;
use super::{Engine, Method, Outcome, Problem};
use crate::Cell;
use crate::base::error::Fault;
use crate::base::error::Obstacle;
use crate::base::meter::{self, Account};
use crate::base::shortcut::Shortcuts;
use crate::engine::lowered::lower::{Lessons, Lowered, QueueKind, SearchOptions};
use crate::engine::lowered::search::{self, Interruption, LoweredEngine};
use crate::lang::analysis;
use crate::semantics::board::CellCosts;
use crate::semantics::eval::{Frame, Regions};
use crate::semantics::moves::{Moves, Trail};

#[derive(Clone, Copy)]
pub struct GeneralJob {
    pub engine: Engine,
    /// The loop that it begins with.
    pub method: Method,
    options: SearchOptions,
}

/// How a case is searched, in words.
pub struct Description {
    /// The queue, the labels and the shortcuts, if the moves are lowered.
    pub plan: Option<(String, String, Vec<&'static str>)>,
    /// What rules out a faster way.
    pub hindrance: Option<Obstacle>,
}

/// What is kept from case to case.
#[derive(Default)]
pub struct General {
    lowered: LoweredEngine,
    dijkstra: Dijkstra,
    /// What earlier searches had to start again for.
    lessons: Lessons,
    /// The last job, if it ran out of time or memory.
    cut_short: Option<GeneralJob>,
}

fn method(lowered: &Lowered, is_compiled: bool) -> Method {
    match (
        &lowered.plan.queue,
        lowered.plan.bound.is_some() || lowered.estimator.is_some(),
    ) {
        (QueueKind::Levels(_), _) => Method::Levels { is_compiled },
        (QueueKind::Buckets { shift: _ }, false) => Method::Buckets { is_compiled },
        (QueueKind::Buckets { shift: _ }, true) => Method::AStar { is_compiled },
    }
}

/// The start has to be tested, since a piece's own tile may be solid, and a live puzzle may put a wall under a piece.
fn pieces_always_fit(Problem { moves, starts, .. }: &mut Problem) -> bool {
    analysis::joined_pieces_stay_clear(moves.model())
        // The starts differ only in their declared states.
        && starts.first().is_some_and(|start| moves.pieces_fit(start.state).unwrap_or(false))
        && moves.shortcuts().take(Shortcuts::PIECE_RIM)
}

impl General {
    /// It takes every case. `is_sparse` rules out an array of all states.
    pub fn accept(&mut self, problem: &mut Problem, is_sparse: bool) -> GeneralJob {
        let options = SearchOptions {
            is_sparse,
            pieces_fit: pieces_always_fit(problem),
            ..self.options(problem)
        };
        let plain = GeneralJob {
            engine: Engine::Sparse,
            method: Method::DijkstraHashed,
            options,
        };
        if !may_lower(problem.moves) {
            return plain;
        }
        let Ok(lowered) = self.lowered.lower(problem.moves, options) else {
            return plain;
        };
        let engine = if lowered.packing.key_words == 0 {
            Engine::Dense
        } else {
            Engine::Sparse
        };
        GeneralJob {
            engine,
            method: method(lowered, false),
            options,
        }
    }

    pub fn describe(&mut self, job: &GeneralJob, moves: &mut Moves) -> Description {
        match self.lowered.lower(moves, job.options) {
            Ok(Lowered { plan, packing, .. }) => Description {
                plan: Some((
                    plan.describe_queue(),
                    plan.describe_labels(packing),
                    plan.describe_shortcuts(),
                )),
                hindrance: plan.hindrance.clone(),
            },
            Err(obstacle) => Description {
                plan: None,
                hindrance: Some(obstacle),
            },
        }
    }

    /// What slowed the search that has just been cut short. This may select other kernels, so ask for the
    /// `growth` first.
    pub fn take_hindrance(&mut self, moves: &mut Moves) -> Option<Obstacle> {
        let job = self.cut_short.take()?;
        self.describe(&job, moves).hindrance
    }

    pub fn run(&mut self, job: &GeneralJob, problem: &mut Problem) -> Result<Outcome, Fault> {
        let outcome = self.run_with(job.options, problem, None);
        if outcome.as_ref().is_err_and(meter::is_exhaustion) {
            self.cut_short = Some(*job);
        }
        outcome
    }

    /// Gives an arrival for each of these cells, which are in reading order, by routes that pass none of them.
    pub fn run_to_stops(
        &mut self,
        problem: &mut Problem,
        stops: &[Cell],
    ) -> Result<Outcome, Fault> {
        self.run_with(
            SearchOptions {
                has_stops: true,
                estimates: false,
                ..self.options(problem)
            },
            problem,
            Some(stops),
        )
    }

    fn run_with(
        &mut self,
        mut options: SearchOptions,
        problem: &mut Problem,
        stops: Option<&[Cell]>,
    ) -> Result<Outcome, Fault> {
        let moves = &mut *problem.moves;
        let mut has_begun = false;
        while may_lower(moves) && self.lowered.lower(moves, options).is_ok() {
            has_begun = true;
            match self
                .lowered
                .search(moves, problem.starts, stops.unwrap_or_default(), options)
            {
                Ok(mut search) => {
                    moves.shortcuts().note(Shortcuts::LOWERING);
                    return answers::outcome(&mut search, problem.request, stops, moves);
                }
                Err(Interruption::Fault(fault)) => return Err(fault),
                Err(Interruption::Retry(setback)) => {
                    setback.amend(&mut options);
                    self.lessons = options.lessons;
                }
                Err(Interruption::Unfit) => break,
            }
        }
        self.lowered.release();
        moves.meter_mut().release(Account::Search);
        let outcome = self.dijkstra.run(problem, stops)?;
        Ok(Outcome {
            handed_over: has_begun,
            ..outcome
        })
    }

    fn options(&self, problem: &Problem) -> SearchOptions {
        let request = problem.request;
        SearchOptions {
            route: request.route,
            count: request.count,
            modulus: request.modulus,
            estimates: request.estimate(problem.moves.model()).is_some()
                && problem.moves.shortcuts().allows(Shortcuts::ESTIMATE),
            distances: request.distances,
            cheapest: request.cheapest,
            is_repeated: request.is_repeated,
            // Which route is found must not depend on the cases before.
            lessons: if request.route {
                Lessons::default()
            } else {
                self.lessons
            },
            ..SearchOptions::default()
        }
    }

    pub fn regions(&mut self, moves: &mut Moves) -> Result<Regions, Fault> {
        let mut options = SearchOptions {
            floods: true,
            ..SearchOptions::default()
        };
        let floods = moves.cost_limit() == i64::MAX
            && analysis::one_visit_is_enough(moves.model())
            && !moves.model().query.minimize_max;
        while floods && may_lower(moves) && self.lowered.lower(moves, options).is_ok() {
            match self.lowered.regions(moves, options) {
                Ok(regions) => return Ok(regions),
                Err(Interruption::Fault(fault)) => return Err(fault),
                Err(Interruption::Retry(setback)) => setback.amend(&mut options),
                Err(Interruption::Unfit) => break,
            }
        }
        super::regions::regions(moves)
    }

    /// After a search has run out of time or memory: the state that grew most, and how much was met.
    /// An index past the declared states is a piece's.
    pub fn growth(&self, moves: &Moves) -> Option<(usize, String)> {
        let of_kernels = self.lowered.most_varied_state();
        let of_kernels =
            of_kernels.map(|(state, values, nodes)| (values, state, format!("{nodes} positions")));
        let of_moves = moves.states().most_varied().map(|(state, values)| {
            (
                values,
                state,
                format!("{} combinations", moves.states().count()),
            )
        });
        let (values, state, met) = of_kernels.max(of_moves)?;
        (values > 1).then_some((state, met))
    }
}

fn may_lower(moves: &Moves) -> bool {
    moves.shortcuts().allows(Shortcuts::LOWERING)
}

fn end(at: search::Reached) -> RouteEnd<u64> {
    RouteEnd {
        node: at.node,
        cost: at.cost,
    }
}

impl Searched for search::LoweredSearch<'_> {
    type Node = u64;

    fn best(&self) -> Option<RouteEnd<u64>> {
        self.best_goal().map(end)
    }

    fn cheapest(&self, cell: Cell) -> Option<RouteEnd<u64>> {
        self.cheapest_on(cell).map(end)
    }

    fn trail(&mut self, end: RouteEnd<u64>, moves: &mut Moves) -> Result<Trail, Fault> {
        self.trail_to(end.node, moves)
    }

    fn routes(&mut self, _: RouteEnd<u64>, moves: &mut Moves) -> Result<i64, Fault> {
        self.cheapest_routes()
            .ok_or_else(|| answers::too_many_routes(moves.model()))
    }

    fn expanded(&self) -> u64 {
        self.nodes_expanded()
    }

    fn method(&self) -> Method {
        method(self.lowered(), self.is_compiled())
    }

    fn on_cheapest_routes(
        &mut self,
        _: RouteEnd<u64>,
        moves: &mut Moves,
    ) -> Result<Arc<[Cell]>, Fault> {
        self.on_cheapest_routes(moves)
    }

    fn few_reached(&self) -> Option<impl Iterator<Item = Cell>> {
        self.few_reached()
    }

    fn distances(&self, frame: &Frame) -> CellCosts {
        self.costs_of(frame)
    }
}
