//! A* over the stops, once the walks between them are known.
//!
//! A stop has two labels in each state: for arriving, before its tile's clauses run, and for departing, after.

use super::bound::{SpanningTreeBound, UNREACHABLE};
use super::{Edge, WaypointJob};
use crate::Cell;
use crate::base::error::Fault;
use crate::base::meter::Account;
use crate::base::queue::Queue;
use crate::base::shortcut::Shortcuts;
use crate::lang::analysis::least_tile_cost;
use crate::lang::model::Tile;
use crate::semantics::moves::{Moves, Place, Position, StateId, cost_overflow};

const ARRIVALS_BETWEEN_CHECKS: u64 = 1024;

/// A stop in a state.
#[derive(Clone, Copy, Debug, Default, Eq, Ord, PartialEq, PartialOrd)]
pub struct StopNode {
    pub state: StateId,
    stop: u32,
}

impl StopNode {
    fn new(state: StateId, stop: usize) -> Self {
        Self {
            state,
            stop: stop as u32,
        }
    }

    pub fn stop(self) -> usize {
        self.stop as usize
    }
}

#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub struct Queued {
    node: StopNode,
    cost: u64,
}

#[derive(Clone, Copy)]
struct StopLabel {
    arrival: u64,
    departure: u64,
    /// What a route must still cost from here, at least.
    rest: u64,
}

#[derive(Clone, Copy, Default)]
struct Parent {
    /// The departure that led to the arrival.
    of_arrival: StopNode,
    /// The state of the arrival that led to the departure. `None` at a start.
    of_departure: Option<StateId>,
}

pub struct WaypointSearch<'s, 'a> {
    moves: &'s mut Moves<'a>,
    queue: &'s mut Queue<Queued>,
    stops: &'s [Cell],
    edges: &'s [Vec<Edge>],
    /// For each stop, its tile if that is stateful.
    tiles: Vec<Option<&'a Tile>>,
    pays_tiles: bool,
    /// For each stop, whether the goal names it.
    is_named: Vec<bool>,

    bound: Option<SpanningTreeBound>,
    limit: i64,
    labels: Vec<StopLabel>,
    /// Kept only if a route is wanted.
    parents: Option<Vec<Parent>>,

    best: Option<Queued>,
    overflowed: bool,
}

impl<'s, 'a> WaypointSearch<'s, 'a> {
    pub(super) fn new(
        job: &'s WaypointJob,
        moves: &'s mut Moves<'a>,
        edges: &'s [Vec<Edge>],
        queue: &'s mut Queue<Queued>,
        route: bool,
    ) -> Self {
        let WaypointJob { rules, stops } = job;
        queue.clear();
        let stateful_tile = |&cell: &Cell| {
            let tile = moves.machine().alphabet().tile(moves.board().kind(cell))?;
            rules
                .stateful_tiles
                .has(tile)
                .then(|| &moves.model().tiles[tile])
        };
        let mut is_named = vec![matches!(moves.goal_place(), Place::Anywhere); stops.len()];
        moves.goal_place().visit(moves.board(), |cell| {
            is_named[stops.partition_point(|&stop| stop < cell)] = true;
            true
        });
        let bound = match rules.must_visit {
            Some(state) if moves.shortcuts().take(Shortcuts::LOWER_BOUND) => {
                Some(SpanningTreeBound::new(state, edges))
            }
            _ => None,
        };
        Self {
            queue,
            stops,
            edges,
            tiles: stops.iter().map(stateful_tile).collect(),
            pays_tiles: rules.pays_tiles,
            is_named,

            bound,
            limit: moves.cost_limit(),
            labels: Vec::new(),
            parents: route.then(Vec::new),

            best: None,
            overflowed: false,
            moves,
        }
    }

    fn index(&self, node: StopNode) -> usize {
        node.state.index() * self.stops.len() + node.stop()
    }

    /// Says how many arrivals it expanded.
    pub fn run(&mut self, starts: &[Position]) -> Result<u64, Fault> {
        for start in starts {
            let stop = self.stops.partition_point(|&stop| stop < start.cell);
            self.depart(StopNode::new(start.state, stop), start.cost as u64, None)?;
        }
        let mut bucket = Vec::new();
        let mut expanded = 0;
        while let Some(least) = self.queue.take(&mut bucket)
            && self.best.is_none_or(|best| least < best.cost)
        {
            for &Queued { node, cost } in &bucket {
                if self.labels[self.index(node)].arrival != cost {
                    continue;
                }
                if expanded % ARRIVALS_BETWEEN_CHECKS == 0 {
                    self.moves.meter().note_expanded(expanded);
                    self.check_limits()?;
                }
                expanded += 1;
                self.enter(node, cost)?;
            }
        }
        Ok(expanded)
    }

    fn check_limits(&mut self) -> Result<(), Fault> {
        let labels = self.labels.len() * (size_of::<StopLabel>() + size_of::<Parent>());
        self.moves.meter().check_time()?;
        self.moves
            .meter_mut()
            .charge(Account::Search, labels + self.queue.bytes())
    }

    /// Runs the clauses of the stop's tile, and departs if they allow it.
    fn enter(&mut self, node: StopNode, cost: u64) -> Result<(), Fault> {
        let Some(tile) = self.tiles[node.stop()] else {
            return self.depart(node, cost, Some(node.state));
        };
        let entered =
            self.moves
                .enter(self.stops[node.stop()], tile, self.pays_tiles, node.state)?;
        let Some((fee, state)) = entered else {
            return Ok(());
        };
        // The walk has already paid the least that the tile can cost.
        let paid = if self.pays_tiles {
            least_tile_cost(tile)
        } else {
            0
        };
        self.depart(
            StopNode { state, ..node },
            cost + (fee - paid) as u64,
            Some(node.state),
        )
    }

    #[inline]
    fn is_affordable(&mut self, cost: u64) -> bool {
        self.overflowed |= cost > i64::MAX as u64 && self.limit == i64::MAX;
        self.limit >= 0 && cost <= self.limit as u64
    }

    /// Adds labels for every state up to this one.
    #[inline]
    fn make_room(&mut self, state: StateId) -> Result<(), Fault> {
        let stops = self.stops.len();
        while state.index() * stops >= self.labels.len() {
            let state = StateId::new(self.labels.len() / stops);
            let meter = self.moves.meter_mut();
            meter.tick(stops)?;
            meter.charge_more(Account::Search, stops * size_of::<StopLabel>())?;
            let label = |rest| StopLabel {
                arrival: UNREACHABLE,
                departure: UNREACHABLE,
                rest,
            };
            match &self.bound {
                Some(bound) => self.labels.extend(
                    bound
                        .rests(self.moves, state, self.stops)
                        .into_iter()
                        .map(label),
                ),
                None => self.labels.extend(std::iter::repeat_n(label(0), stops)),
            }
            if let Some(parents) = &mut self.parents {
                parents.resize(self.labels.len(), Parent::default());
            }
        }
        Ok(())
    }

    #[inline]
    fn arrive(&mut self, node: StopNode, cost: u64, from: StopNode) {
        let index = self.index(node);
        let StopLabel { arrival, rest, .. } = self.labels[index];
        if cost < arrival && rest != UNREACHABLE && self.is_affordable(cost) {
            self.labels[index].arrival = cost;
            if let Some(parents) = &mut self.parents {
                parents[index].of_arrival = from;
            }
            self.queue.push(cost + rest, Queued { node, cost });
        }
    }

    fn depart(
        &mut self,
        node: StopNode,
        cost: u64,
        arrived_in: Option<StateId>,
    ) -> Result<(), Fault> {
        self.make_room(node.state)?;
        let index = self.index(node);
        if cost >= self.labels[index].departure || !self.is_affordable(cost) {
            return Ok(());
        }
        self.labels[index].departure = cost;
        if let Some(parents) = &mut self.parents {
            parents[index].of_departure = arrived_in;
        }
        let at = Position {
            cell: self.stops[node.stop()],
            state: node.state,
            cost: cost as i64,
        };
        let may_be_best =
            self.is_named[node.stop()] && self.best.is_none_or(|best| cost < best.cost);
        if may_be_best && self.moves.meets_goal(at)? {
            self.best = Some(Queued { node, cost });
        }
        for edge in &self.edges[node.stop()] {
            self.arrive(StopNode::new(node.state, edge.to), cost + edge.cost, node);
        }
        Ok(())
    }

    pub fn cost(&self) -> Result<Option<i64>, Fault> {
        if self.best.is_none() && self.overflowed {
            return Err(cost_overflow());
        }
        Ok(self.best.map(|best| best.cost as i64))
    }

    /// The best route's start, and its arrivals.
    pub fn best_route(self) -> Option<(Position, Vec<StopNode>)> {
        let parents = self.parents.as_ref()?;
        let mut node = self.best?.node;
        let mut arrivals = Vec::new();
        while let Some(state) = parents[self.index(node)].of_departure {
            let arrival = StopNode { state, ..node };
            arrivals.push(arrival);
            node = parents[self.index(arrival)].of_arrival;
        }
        arrivals.reverse();
        let cost = self.labels[self.index(node)].departure as i64;
        Some((
            Position {
                cell: self.stops[node.stop()],
                state: node.state,
                cost,
            },
            arrivals,
        ))
    }
}
