//! Finds cheapest routes with a move table and a board.
//!
//! The sparse engine can run everything. Each faster one either accepts a case or hands it back with
//! a reason.

mod checklist;
mod count;
mod engine;
mod flat;
mod frontier;
mod general;
mod labels;
mod layout;
mod memory;
mod outcome;
mod pocket;
mod program;
mod queue;
mod relax;
mod richest;
mod run;
mod sweep;
mod tour;
pub mod trace;
mod waypoint;
mod word;

#[cfg(test)]
#[path = "../../tests/agreement/mod.rs"]
mod agreement;

use std::borrow::Cow;
use std::sync::Arc;

use fearless_simd::Level;
use smallvec::SmallVec;

use crate::error::Fault;
use crate::model::{Goal, Model};
use crate::table::{Automaton, Budget, Ends, Legs, Table, add_costs};
use crate::{Case, Cell};
pub use engine::Engine;
use flat::{Flat, Progress};
use general::{General, Task};
pub use memory::with_hint;
pub use outcome::{Arrival, Hop, Outcome, Request, Trail};
use waypoint::Waypoints;
use word::{End, Fallback, Job, Word};

/// On a smaller board, vectors are mostly empty.
const FEWEST_CELLS_FOR_VECTORS: usize = 400;
/// A table that is laborious, or that the next case may not share, is not worked out ahead for less than these.
const FEWEST_CELLS_TO_CLOSE: usize = 100;
const FEWEST_NODES_TO_CLOSE: u64 = 1024;

/// About how many cells one turn of one block reaches.
const CELLS_IN_A_BLOCK_TURN: u64 = 8;

/// Why an engine does not take a case, in words that follow "because".
pub type Reason = Cow<'static, str>;

/// What the fast loops make of one automaton.
struct Plans {
    automaton: Arc<Automaton>,
    flat: Option<flat::Plan>,
    word: Result<word::Plan, String>,
}

/// An engine that has accepted a case, with what it worked out in doing so.
pub enum Choice {
    Waypoint(Vec<Cell>),
    Word {
        portable: bool,
        accepts: SmallVec<[bool; 8]>,
    },
    Dense,
    Sparse,
}

impl Choice {
    pub fn engine(&self) -> Engine {
        match self {
            Self::Waypoint(_) => Engine::Waypoint,
            Self::Word {
                portable: false, ..
            } => Engine::Word,
            Self::Word { portable: true, .. } => Engine::Portable,
            Self::Dense => Engine::Dense,
            Self::Sparse => Engine::Sparse,
        }
    }
}

/// The engines, with the buffers that they keep from case to case.
pub struct Searcher<'a> {
    legs: Result<&'a Legs, &'static str>,
    budget: Option<Budget>,
    level: Level,
    plans: Option<Plans>,
    /// Why there are no plans.
    unplanned: String,
    /// The last board, and about how many cells each search of it has visited.
    visited: (u64, u64),
    general: General,
    flat: Flat,
    word: Word,
    waypoints: Option<Box<Waypoints<'a>>>,
}

impl<'a> Searcher<'a> {
    pub fn new(model: &Model, legs: Result<&'a Legs, &'static str>) -> Self {
        let (general, flat, word, unplanned) = Default::default();
        Self {
            legs,
            budget: Budget::find(model),
            level: Level::new(),
            plans: None,
            visited: (0, 0),
            unplanned,
            general,
            flat,
            word,
            waypoints: None,
        }
    }

    /// Works the table out ahead, if it can be and that is worth it. To be called once for each case.
    pub fn prepare(&mut self, table: &mut Table, ends: &Ends, insists: bool) {
        let cells = table.mover.machine.frame.size.cells();
        let is_small = table.mover.states.bound(cells).saturating_mul(cells as u64)
            < FEWEST_NODES_TO_CLOSE
            || cells < FEWEST_CELLS_TO_CLOSE;
        let is_brief = is_small && (table.depends_on_input() || table.is_laborious());
        let closed = if is_brief && !insists {
            Err("the board is tiny")
        } else {
            table.automaton(&ends.starts)
        };
        match closed {
            Ok(automaton)
                if self
                    .plans
                    .as_ref()
                    .is_some_and(|plans| Arc::ptr_eq(&plans.automaton, automaton)) => {}
            Ok(automaton) => {
                self.word.forget_plan();
                self.flat.forget_plan();
                let automaton = Arc::clone(automaton);
                self.plans = Some(Plans {
                    flat: flat::Plan::new(&automaton),
                    word: word::Plan::new(&automaton),
                    automaton,
                });
            }
            Err(reason) => {
                self.plans = None;
                reason.clone_into(&mut self.unplanned);
            }
        }
    }

    /// The fastest engine for the case. `declined` hears of each that was passed over.
    pub fn choose(
        &self,
        table: &mut Table,
        ends: &Ends,
        request: &Request,
        mut declined: impl FnMut(Engine, Reason),
    ) -> Choice {
        for engine in [Engine::Waypoint, Engine::Word, Engine::Dense] {
            match self.offer(engine, table, ends, request, false) {
                Ok(choice) => return choice,
                Err(reason) => declined(engine, reason),
            }
        }
        Choice::Sparse
    }

    /// With `insists`, an engine takes whatever it can run, however slowly.
    pub fn offer(
        &self,
        engine: Engine,
        table: &mut Table,
        ends: &Ends,
        request: &Request,
        insists: bool,
    ) -> Result<Choice, Reason> {
        let cells = table.mover.machine.frame.size.cells();
        match engine {
            Engine::Waypoint => {
                let legs = self.legs?;
                if request.count || request.distances {
                    return Err("every cell's cost, or the number of routes, is asked for".into());
                }
                let states = table.mover.states.bound(cells);
                if states <= 8 && !insists {
                    return Err("there are few states".into());
                }
                let stops = Waypoints::stops(legs, table, ends)
                    .ok_or("the state matters at too many cells")?;
                let pays = states > 8 * stops.len() as u64 && stops.len().pow(2) <= 32 * cells;
                if pays || insists {
                    Ok(Choice::Waypoint(stops))
                } else {
                    Err("there are few states for the number of cells that change them".into())
                }
            }
            Engine::Word | Engine::Portable if cells < FEWEST_CELLS_FOR_VECTORS && !insists => {
                Err("the board is tiny".into())
            }
            Engine::Word | Engine::Portable if self.searches_little(table) && !insists => {
                Err("the searches of this board have been short".into())
            }
            Engine::Word | Engine::Portable => Ok(Choice::Word {
                portable: engine == Engine::Portable,
                accepts: self.offer_word(table, ends, request)?,
            }),
            Engine::Dense if General::array_states(table, request, 4).is_some() => {
                Ok(Choice::Dense)
            }
            Engine::Dense => {
                Err("an array of every cell in every state would not fit in memory".into())
            }
            Engine::Sparse => Ok(Choice::Sparse),
        }
    }

    /// Whether going over the whole board, as the fast loops do first, would cost more than the search.
    fn searches_little(&self, table: &Table) -> bool {
        let board = &table.mover.machine.board;
        self.visited.0 == board.id && self.visited.1 < board.size.cells() as u64 / 512
    }

    /// Says for each wave whether the goal accepts its state.
    fn offer_word(
        &self,
        table: &mut Table,
        ends: &Ends,
        request: &Request,
    ) -> Result<SmallVec<[bool; 8]>, Reason> {
        let plans = self.plans.as_ref().ok_or_else(|| self.unplanned.clone())?;
        let plan = plans.word.as_ref().map_err(Clone::clone)?;
        wants_only_the_cost(table, ends, request)?;
        let machine = &table.mover.machine;
        if machine.frame.size != machine.board.size || machine.board.size.depth > 1 {
            return Err("the board has levels or a margin".into());
        } else if (Word::bytes(plan, table) + table.bytes()) as u64 > request.memory {
            return Err("its bit planes would not fit in memory".into());
        }
        let accepts = plan
            .waves
            .iter()
            .map(|wave| table.mover.state_meets_goal(wave.state));
        accepts
            .collect::<Option<_>>()
            .ok_or("the goal's `when` looks at more than the state".into())
    }

    pub fn run(
        &mut self,
        choice: &Choice,
        case: &Case<'a>,
        table: &mut Table<'a>,
        ends: &Ends,
        request: Request,
        insists: bool,
    ) -> Result<Outcome, Fault> {
        let outcome = match (choice, self.legs) {
            (Choice::Waypoint(stops), Ok(legs)) => {
                let waypoints = self
                    .waypoints
                    .get_or_insert_with(|| Box::new(Waypoints::new(legs, table)));
                match waypoints.search(case, table, ends, stops, request) {
                    // Legs are found from every stop, even one that no route reaches.
                    Err(fault)
                        if !fault.is_limit || fault.place != crate::error::Place::Nowhere =>
                    {
                        let outcome = self.run_scalar(table, ends, request, false)?;
                        Ok(Outcome {
                            handed_over: true,
                            ..outcome
                        })
                    }
                    outcome => outcome,
                }
            }
            (Choice::Word { portable, accepts }, _) => {
                let level = if *portable {
                    Level::baseline()
                } else {
                    self.level
                };
                self.run_word(table, ends, request, accepts, level, insists)
            }
            (Choice::Dense, _) => self.run_scalar(table, ends, request, true),
            _ => self.run_scalar(table, ends, request, false),
        }?;
        let cells = outcome.expanded
            * if matches!(choice, Choice::Word { .. }) && !outcome.handed_over {
                CELLS_IN_A_BLOCK_TURN
            } else {
                1
            };
        let before = if self.visited.0 == case.board.id {
            self.visited.1
        } else {
            case.board.size.cells() as u64
        };
        self.visited = (case.board.id, (7 * before + cells) / 8);
        Ok(outcome)
    }

    fn run_word(
        &mut self,
        table: &mut Table,
        ends: &Ends,
        request: Request,
        accepts: &[bool],
        level: Level,
        insists: bool,
    ) -> Result<Outcome, Fault> {
        let (Some(Plans { word: Ok(plan), .. }), Some((base, limit))) =
            (&self.plans, headroom(ends))
        else {
            return Ok(Outcome::costing(None, 0));
        };
        let flat = flat_task(&self.plans, table, ends, &request);
        let fallback = match flat {
            _ if insists => Fallback::Nobody,
            Some(_) => Fallback::Flat,
            None => Fallback::General,
        };
        let job = Job {
            plan,
            starts: &ends.starts,
            goals: ends.goals.as_deref(),
            accepts,
            limit,
            fallback,
            memory: request.memory,
        };
        let outcome = match (self.word.search(table, &job, level)?, flat) {
            (End::Cost(cost), _) => return costing(base, (cost, self.word.blocks_pulled)),
            (End::Thin(progress), Some((plan, goal))) => costing(
                base,
                self.flat
                    .search(table, plan, &progress, goal, limit, request.memory)?,
            )?,
            (End::Thin(_), None) => self.run_scalar(table, ends, request, true)?,
        };
        Ok(Outcome {
            handed_over: true,
            ..outcome
        })
    }

    fn run_scalar(
        &mut self,
        table: &mut Table,
        ends: &Ends,
        request: Request,
        prefers_arrays: bool,
    ) -> Result<Outcome, Fault> {
        if let (Some((plan, goal)), Some((base, limit)), true) = (
            flat_task(&self.plans, table, ends, &request),
            headroom(ends),
            prefers_arrays && !self.searches_little(table),
        ) {
            if let Some(found) = self
                .flat
                .search_small(table, plan, &ends.starts, goal, limit)
            {
                return costing(base, found);
            }
            let progress = Progress {
                waiting: ends.starts.iter().map(|start| (start.cell, 0)).collect(),
                ..Progress::default()
            };
            return costing(
                base,
                self.flat
                    .search(table, plan, &progress, goal, limit, request.memory)?,
            );
        }
        let automaton = self.plans.as_ref().map(|plans| &*plans.automaton);
        let task = Task {
            ends,
            request,
            automaton,
            budget: self.budget.filter(|_| !request.count),
            goals_absorb: false,
        };
        let dense = if prefers_arrays {
            self.general.dense(table, &task)?
        } else {
            None
        };
        dense.map_or_else(|| self.general.sparse(table, &task), Ok)
    }
}

/// What the word-parallel engine and the flat loop both need.
fn wants_only_the_cost(table: &Table, ends: &Ends, request: &Request) -> Result<(), &'static str> {
    let model = table.mover.machine.model;
    if request.route
        || request.count
        || request.distances
        || !matches!(model.query.goal, Goal::First { .. })
    {
        Err("more than one cost is asked for: a route, a count, or other cells' costs")
    } else if model.query.minimize_max {
        Err("the rules have `minimize max`")
    } else if ends
        .starts
        .iter()
        .any(|start| start.cost != ends.starts[0].cost)
    {
        Err("the starts differ in cost")
    } else {
        Ok(())
    }
}

/// The flat loop's plan and its one goal, if it can run the case.
fn flat_task<'p>(
    plans: &'p Option<Plans>,
    table: &Table,
    ends: &Ends,
    request: &Request,
) -> Option<(&'p flat::Plan, Cell)> {
    let plan = plans.as_ref()?.flat.as_ref()?;
    let &[goal] = ends.goals.as_deref()? else {
        return None;
    };
    (wants_only_the_cost(table, ends, request).is_ok()
        && table.mover.machine.model.query.goal.when().is_none())
    .then_some((plan, goal))
}

/// The cost of the starts, and how much more a route may cost. `None` if there is no start within the limit.
fn headroom(ends: &Ends) -> Option<(i64, u64)> {
    let base = ends.starts.first()?.cost;
    (base <= ends.limit).then(|| {
        (
            base,
            if ends.limit == i64::MAX {
                ends.limit
            } else {
                ends.limit - base
            } as u64,
        )
    })
}

fn costing(base: i64, (cost, expanded): (Option<u64>, u64)) -> Result<Outcome, Fault> {
    Ok(Outcome::costing(
        cost.map(|cost| add_costs(base, cost as i64)).transpose()?,
        expanded,
    ))
}
