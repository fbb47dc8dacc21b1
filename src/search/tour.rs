//! The search over waypoints, once the legs between them are known.

use super::checklist::Checklist;
use super::layout::{Node, Source};
use super::memory;
use super::queue::Queue;
use crate::Cell;
use crate::error::Fault;
use crate::model::Tile;
use crate::table::{Ends, Exhaustive, Legs, Start, StateId, Table, VariantId, least_cost};

const UNREACHED: u64 = u64::MAX;

/// The labels of one waypoint in one state.
#[derive(Clone, Copy)]
pub struct Visit {
    /// The cost before its tile is entered.
    arrival: u64,
    departure: u64,
    /// What a route must still cost from here, at least.
    rest: u64,
}

pub struct Tour<'t, 'a> {
    pub table: &'t mut Table<'a>,
    pub queue: &'t mut Queue,
    pub ends: &'t Ends,
    pub stops: &'t [Cell],
    /// For each stop, whether the goal names it.
    pub is_goal: Vec<bool>,
    /// For each stop, the cost to each other that can be reached without passing a third.
    pub legs: Vec<Vec<(u32, u64)>>,
    pub visits: Vec<Visit>,
    pub checklist: Option<Checklist>,
    pub deeds: Vec<VariantId>,
    /// Where a route is wanted: the departure that led to each arrival, and the state entered in for each departure.
    pub parents: Option<Vec<(Node, Option<StateId>)>>,
    pub best: Option<(u64, Node)>,
    pub overflowed: bool,
}

impl<'a> Tour<'_, 'a> {
    fn index(&self, node: Node) -> usize {
        node.state as usize * self.stops.len() + node.cell as usize
    }

    /// Says how many arrivals it expanded.
    pub fn search(&mut self, legs: &Legs, allowed: u64) -> Result<u64, Fault> {
        let machine = &self.table.mover.machine;
        let event = |&cell| {
            machine
                .alphabet
                .tile(machine.board.kind(cell))
                .filter(|&tile| legs.events.has(tile))
        };
        let tiles: Vec<Option<&'a Tile>> = self
            .stops
            .iter()
            .map(|cell| event(cell).map(|tile| &machine.model.tiles[tile]))
            .collect();
        for start in &self.ends.starts {
            let cell = self.stops.partition_point(|&stop| stop < start.cell) as u32;
            self.depart(
                Node {
                    state: start.state,
                    cell,
                },
                start.cost as u64,
                None,
            )?;
        }
        let (mut bucket, mut expanded) = (Vec::new(), 0_u64);
        while self
            .queue
            .take(&mut bucket)
            .is_some_and(|least| self.best.is_none_or(|(best, _)| least < best))
        {
            for &Source { node, cost } in &bucket {
                if self.visits[self.index(node)].arrival != cost {
                    continue;
                }
                if expanded % 1024 == 0 {
                    memory::check(
                        self.table,
                        48 * self.visits.len() + self.queue.bytes(),
                        allowed,
                    )?;
                }
                expanded += 1;
                let stop = node.cell as usize;
                let entered = match tiles[stop] {
                    Some(tile) => self.table.mover.enter(
                        self.stops[stop],
                        tile,
                        legs.pay_tiles,
                        node.state,
                    )?,
                    None => Some((0, node.state)),
                };
                if let Some((fee, state)) = entered {
                    let in_leg = tiles[stop].filter(|_| legs.pay_tiles).map_or(0, least_cost);
                    self.depart(
                        Node {
                            state,
                            cell: node.cell,
                        },
                        cost + (fee - in_leg) as u64,
                        Some(node.state),
                    )?;
                }
            }
        }
        Ok(expanded)
    }

    #[inline]
    fn is_affordable(&mut self, cost: u64) -> bool {
        self.overflowed |= cost > i64::MAX as u64 && self.ends.limit == i64::MAX;
        self.ends.limit >= 0 && cost <= self.ends.limit as u64
    }

    #[inline]
    fn make_room(&mut self, state: StateId) {
        while state as usize * self.stops.len() >= self.visits.len() {
            let state = (self.visits.len() / self.stops.len()) as StateId;
            let rests = self
                .checklist
                .as_ref()
                .map(|checklist| checklist.rests(&self.table.mover, state, self.stops));
            let rest = |stop: usize| rests.as_ref().map_or(0, |rests| rests[stop]);
            self.visits.extend((0..self.stops.len()).map(|stop| Visit {
                arrival: UNREACHED,
                departure: UNREACHED,
                rest: rest(stop),
            }));
            self.parents
                .iter_mut()
                .for_each(|parents| parents.resize(self.visits.len(), (Node::default(), None)));
        }
    }

    #[inline]
    fn arrive(&mut self, node: Node, cost: u64, from: Node) {
        let index = self.index(node);
        let Visit { arrival, rest, .. } = self.visits[index];
        if cost < arrival && rest != UNREACHED && self.is_affordable(cost) {
            self.visits[index].arrival = cost;
            self.parents
                .iter_mut()
                .for_each(|parents| parents[index].0 = from);
            self.queue.push(cost + rest, Source { node, cost });
        }
    }

    fn depart(&mut self, node: Node, cost: u64, entered_in: Option<StateId>) -> Result<(), Fault> {
        self.make_room(node.state);
        let (row, stop) = (self.index(Node { cell: 0, ..node }), node.cell as usize);
        if cost >= self.visits[row + stop].departure || !self.is_affordable(cost) {
            return Ok(());
        }
        self.visits[row + stop].departure = cost;
        self.parents
            .iter_mut()
            .for_each(|parents| parents[row + stop].1 = entered_in);
        let may_be_best = self.is_goal[stop] && self.best.is_none_or(|(best, _)| cost < best);
        if may_be_best
            && self
                .table
                .mover
                .meets_goal(self.stops[stop], node.state, cost as i64)?
        {
            self.best = Some((cost, node));
        }
        for leg in 0..self.legs[stop].len() {
            let (to, length) = self.legs[stop][leg];
            self.arrive(Node { cell: to, ..node }, cost + length, node);
        }
        for deed in 0..self.deeds.len() {
            let mover = &mut self.table.mover;
            mover.take_state(node.state);
            mover.landings.clear();
            mover.make(self.deeds[deed], self.stops[stop], &Exhaustive(None))?;
            if let Some(landing) = mover.landings.pop() {
                self.make_room(landing.state);
                self.arrive(
                    Node {
                        state: landing.state,
                        ..node
                    },
                    cost + landing.cost as u64,
                    node,
                );
            }
        }
        Ok(())
    }

    /// The best route's start, and its arrivals.
    pub fn order(&self) -> Option<(Start, Vec<Node>)> {
        let (parents, (_, mut node)) = (self.parents.as_ref()?, self.best?);
        let mut order = Vec::new();
        while let Some(state) = parents[self.index(node)].1 {
            order.push(Node { state, ..node });
            node = parents[self.index(Node { state, ..node })].0;
        }
        order.reverse();
        let cost = self.visits[self.index(node)].departure as i64;
        Some((
            Start {
                cell: self.stops[node.cell as usize],
                state: node.state,
                cost,
            },
            order,
        ))
    }
}
