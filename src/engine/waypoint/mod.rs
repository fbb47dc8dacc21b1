//! The waypoint engine: searches between the few cells at which the state matters, instead of over
//! every cell in every state.
//!
//! Those cells are its stops. It first finds the cheapest walk between each two that passes no third,
//! under the rules without their state. Those walks are the edges of a small graph, which it then
//! searches in every state.

mod bound;
mod search;
mod stops;

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::general::General;
use super::{Arrival, Method, Outcome, Problem, Reason, Request};
use crate::Cell;
use crate::base::error::Fault;
use crate::base::meter::Account;
use crate::base::queue::Queue;
use crate::engine::tabulated::table::Table;
use crate::lang::analysis::WaypointRules;
use crate::semantics::moves::{self, Moves, Position, StateId, Trail};
use search::{Queued, StopNode, WaypointSearch};

pub struct WaypointJob<'a> {
    rules: &'a WaypointRules,
    /// In reading order.
    pub stops: Vec<Cell>,
}

pub fn accept<'a>(rules: &'a WaypointRules, problem: &Problem) -> Result<WaypointJob<'a>, Reason> {
    let Request {
        modulus: _,
        route: _,
        count,
        distances,
        cheapest,
        margin: _,
        is_repeated: _,
    } = problem.request;
    if count || distances || cheapest {
        return Err("every cell's cost, or the number of routes, is asked for".into());
    }
    let stops = stops::find(rules, problem).ok_or("the state matters at too many cells")?;
    Ok(WaypointJob { rules, stops })
}

/// The cheapest walk to a stop, from the one whose list it is in.
#[derive(Clone, Copy)]
struct Edge {
    to: usize,
    cost: u64,
}

/// What is kept from case to case.
pub struct WaypointEngine<'a> {
    /// Of the rules without their state.
    moves: Moves<'a>,
    table: Table,
    general: General,
    queue: Queue<Queued>,
}

impl<'a> WaypointEngine<'a> {
    pub fn new(job: &WaypointJob<'a>, real: &Moves) -> Self {
        let model = &job.rules.walking;
        Self {
            moves: Moves::new(model, real.meter().nested(), real.shortcuts().off()),
            table: Table::default(),
            general: General::default(),
            queue: Queue::default(),
        }
    }

    pub fn run(
        &mut self,
        job: &WaypointJob,
        problem: &mut Problem<'_, 'a>,
    ) -> Result<Outcome, Fault> {
        *self.moves.meter_mut() = problem.moves.meter().nested();
        self.moves.load(problem.case)?;
        let mut edges = Vec::new();
        for &stop in &job.stops {
            let mut from_stop = Vec::new();
            for (to, arrival) in self.walks(stop, job, problem, false)?.enumerate() {
                if let Some(cost) = arrival.cost {
                    from_stop.push(Edge {
                        to,
                        cost: cost as u64,
                    });
                }
            }
            edges.push(from_stop);
        }
        let mut search = WaypointSearch::new(
            job,
            problem.moves,
            &edges,
            &mut self.queue,
            problem.request.route,
        );
        let expanded = search.run(problem.starts)?;
        let mut outcome = Outcome::costing(search.cost()?, expanded, Method::Waypoints);
        if let Some((start, arrivals)) = search.best_route() {
            outcome.arrivals[0].trail =
                Some(Box::new(self.retrace(start, &arrivals, job, problem)?));
        }
        Ok(outcome)
    }

    /// The cheapest walk from one stop to each stop, itself included. Its trail begins after the first move.
    fn walks(
        &mut self,
        from: Cell,
        job: &WaypointJob,
        real: &Problem<'_, 'a>,
        route: bool,
    ) -> Result<impl Iterator<Item = Arrival> + use<>, Fault> {
        // The search goes on from no stop, so it starts one move away from this one.
        let origin = Position {
            cell: from,
            state: StateId::FIRST,
            cost: 0,
        };
        let first_moves = self.moves.legal(origin)?;
        let starts = first_moves
            .iter()
            .map(|hop| self.moves.after(origin, &hop.landing));
        let mut starts: Vec<Position> = starts.filter(|next| next.cell != from).collect();
        starts.sort_by_key(|start| start.cell);
        self.moves.meter_mut().release(Account::Answers);
        let mut problem = Problem {
            case: real.case,
            moves: &mut self.moves,
            table: &mut self.table,
            starts: &starts,
            request: Request {
                route,
                ..Request::default()
            },
        };
        Ok(self
            .general
            .run_to_stops(&mut problem, &job.stops)?
            .arrivals
            .into_iter())
    }

    /// The cells on which the moves of the cheapest walk between two stops end.
    fn cells_of_walk(
        &mut self,
        from: Cell,
        to: usize,
        job: &WaypointJob,
        real: &Problem<'_, 'a>,
    ) -> Result<Vec<Cell>, Fault> {
        let arrival = self.walks(from, job, real, true)?.nth(to);
        let walk = arrival
            .and_then(|arrival| arrival.trail)
            .ok_or_else(moves::lost)?;
        let rest = walk.hops.iter().map(|hop| hop.landing.there);
        Ok(std::iter::once(walk.start.cell).chain(rest).collect())
    }

    /// Finds each walk again, and makes its moves under the real rules.
    fn retrace(
        &mut self,
        start: Position,
        arrivals: &[StopNode],
        job: &WaypointJob,
        problem: &mut Problem<'_, 'a>,
    ) -> Result<Trail, Fault> {
        let mut trail = Trail {
            start,
            hops: Vec::new(),
        };
        let mut at = start;
        let mut known: FxHashMap<(Cell, usize), Vec<Cell>> = FxHashMap::default();
        for node in arrivals {
            let cells = match known.entry((at.cell, node.stop())) {
                Entry::Occupied(cells) => &*cells.into_mut(),
                Entry::Vacant(slot) => {
                    &*slot.insert(self.cells_of_walk(at.cell, node.stop(), job, problem)?)
                }
            };
            for &cell in cells {
                let hops = problem.moves.legal_onto(at, cell)?.into_iter();
                let hop = hops
                    .min_by_key(|hop| hop.landing.cost)
                    .ok_or_else(moves::lost)?;
                at = problem.moves.after(at, &hop.landing);
                problem.moves.add_hop(&mut trail, hop)?;
            }
        }
        Ok(trail)
    }
}
