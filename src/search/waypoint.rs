//! Searches between the few cells at which the state matters, instead of over every cell in every state.

use smallvec::smallvec;

use super::checklist::Checklist;
use super::general::{General, Task};
use super::layout::{Node, Source};
use super::outcome::{Arrival, Outcome, Request, Trail};
use super::queue::Queue;
use super::{memory, trace};
use crate::check::model::Tile;
use crate::error::Fault;
use crate::table::{Ends, Legs, Start, StateId, Table, cost_overflow, least_cost};
use crate::{Case, Cell};

/// Each waypoint costs a search of the board, and each state a row of labels.
const MOST_WAYPOINTS: usize = 128;
const UNREACHED: u64 = u64::MAX;

pub struct Waypoints<'a> {
    legs: &'a Legs,
    /// The table of the rules without their state.
    table: Table<'a>,
    general: General,
    queue: Queue,
}

/// The labels of one waypoint in one state.
#[derive(Clone, Copy)]
struct Visit {
    /// The cost before its tile is entered.
    arrival: u64,
    departure: u64,
    /// What a route must still cost from here, at least.
    rest: u64,
}

struct Tour<'t, 'a> {
    table: &'t mut Table<'a>,
    queue: &'t mut Queue,
    ends: &'t Ends,
    stops: &'t [Cell],
    /// For each stop, whether the goal names it.
    is_goal: Vec<bool>,
    /// For each stop, the cost to each other that can be reached without passing a third.
    legs: Vec<Vec<(u32, u64)>>,
    visits: Vec<Visit>,
    checklist: Option<Checklist>,
    /// Where a route is wanted: the stop left for each arrival, and the state entered in for each departure.
    parents: Option<Vec<(u32, Option<StateId>)>>,
    best: Option<(u64, Node)>,
    overflowed: bool,
}

impl<'a> Waypoints<'a> {
    pub fn new(legs: &'a Legs, table: &Table) -> Self {
        let table = Table::new(&legs.model, table.mover.machine.clock.clone());
        Self { legs, table, general: General::default(), queue: Queue::default() }
    }

    /// The starts, the goals and the cells at which the state matters, in reading order, if they are few.
    pub fn stops(legs: &Legs, table: &Table, ends: &Ends) -> Option<Vec<Cell>> {
        let machine = &table.mover.machine;
        let mut stops: Vec<Cell> =
            ends.starts.iter().map(|start| start.cell).chain(ends.goals.iter().flatten().copied()).collect();
        let most = stops.len() + MOST_WAYPOINTS;
        machine.board.find(&legs.events, machine.alphabet, |cell| {
            stops.push(cell);
            stops.len() <= most
        });
        stops.sort_unstable();
        stops.dedup();
        (stops.len() <= MOST_WAYPOINTS).then_some(stops)
    }

    /// The cheapest way from one stop to each of them, itself included.
    fn legs_from(&mut self, cell: Cell, stops: &[Cell], request: Request) -> Result<Outcome, Fault> {
        let mover = &mut self.table.mover;
        let from = Start { cell, state: mover.states.id(&[]), cost: 0 };
        let first_moves = trace::moves(mover, from, None)?;
        let starts = first_moves.iter().map(|hop| hop.after(from, mover)).filter(|next| next.cell != cell).collect();
        let ends = Ends { starts, goals: Some(stops.into()), limit: i64::MAX };
        let task = Task { ends: &ends, request, automaton: None, budget: None, goals_absorb: true };
        self.general.dense(&mut self.table, &task)?.map_or_else(|| self.general.sparse(&mut self.table, &task), Ok)
    }

    pub fn search(
        &mut self,
        case: &Case<'a>,
        table: &mut Table<'a>,
        ends: &Ends,
        stops: &[Cell],
        request: Request,
    ) -> Result<Outcome, Fault> {
        self.table.load(case)?;
        let mut legs: Vec<Vec<(u32, u64)>> = Vec::new();
        for &stop in stops {
            let arrivals = self.legs_from(stop, stops, Request { route: false, ..request })?.arrivals;
            legs.push((0..).zip(arrivals).filter_map(|(to, arrival)| Some((to, arrival.cost? as u64))).collect());
        }
        let is_goal = stops.iter().map(|stop| ends.goals.as_ref().is_none_or(|goals| goals.contains(stop))).collect();
        let (queue, parents) = (&mut self.queue, request.route.then(Vec::new));
        queue.drain(|_| {});
        let checklist = self.legs.checklist.map(|state| Checklist::new(state, &legs));
        let mut tour = Tour {
            table,
            queue,
            ends,
            stops,
            is_goal,
            legs,
            visits: Vec::new(),
            checklist,
            parents,
            best: None,
            overflowed: false,
        };
        let expanded = tour.search(self.legs, request.memory)?;
        if tour.best.is_none() && tour.overflowed {
            return Err(cost_overflow());
        }
        let mut arrival = Arrival::costing(tour.best.map(|(cost, _)| cost as i64));
        if let Some((start, order)) = tour.order() {
            arrival.trail = Some(self.walk(table, start, &order, stops, request)?);
        }
        Ok(Outcome { arrivals: smallvec![arrival], distances: None, expanded, handed_over: false })
    }

    /// Finds each leg again, and makes its moves under the real rules.
    fn walk(
        &mut self,
        table: &mut Table<'a>,
        start: Start,
        order: &[u32],
        stops: &[Cell],
        request: Request,
    ) -> Result<Trail, Fault> {
        let (mut at, mut hops) = (start, Vec::new());
        for &stop in order {
            let leg = self
                .legs_from(at.cell, stops, request)?
                .arrivals
                .swap_remove(stop as usize)
                .trail
                .ok_or_else(trace::lost)?;
            for cell in std::iter::once(leg.start.cell).chain(leg.hops.iter().map(|hop| hop.landing.there)) {
                let choices = trace::moves(&mut table.mover, at, Some(cell))?;
                let hop = choices.into_iter().min_by_key(|hop| hop.landing.cost).ok_or_else(trace::lost)?;
                at = hop.after(at, &table.mover);
                hops.push(hop);
            }
        }
        Ok(Trail { start, hops })
    }
}

impl<'a> Tour<'_, 'a> {
    fn index(&self, node: Node) -> usize {
        node.state as usize * self.stops.len() + node.cell as usize
    }

    /// Says how many arrivals it expanded.
    fn search(&mut self, legs: &Legs, allowed: u64) -> Result<u64, Fault> {
        let machine = &self.table.mover.machine;
        let event = |&cell| machine.alphabet.tile(machine.board.kind(cell)).filter(|&tile| legs.events.has(tile));
        let tiles: Vec<Option<&'a Tile>> =
            self.stops.iter().map(|cell| event(cell).map(|tile| &machine.model.tiles[tile])).collect();
        for start in &self.ends.starts {
            let cell = self.stops.partition_point(|&stop| stop < start.cell) as u32;
            self.depart(Node { state: start.state, cell }, start.cost as u64, None)?;
        }
        let (mut bucket, mut expanded) = (Vec::new(), 0_u64);
        while self.queue.take(&mut bucket).is_some_and(|least| self.best.is_none_or(|(best, _)| least < best)) {
            for &Source { node, cost } in &bucket {
                if self.visits[self.index(node)].arrival != cost {
                    continue;
                }
                if expanded % 1024 == 0 {
                    memory::check(self.table, 48 * self.visits.len() + self.queue.bytes(), allowed)?;
                }
                expanded += 1;
                let stop = node.cell as usize;
                let entered = match tiles[stop] {
                    Some(tile) => self.table.mover.enter(self.stops[stop], tile, legs.pay_tiles, node.state)?,
                    None => Some((0, node.state)),
                };
                if let Some((fee, state)) = entered {
                    let in_leg = tiles[stop].filter(|_| legs.pay_tiles).map_or(0, least_cost);
                    self.depart(Node { state, cell: node.cell }, cost + (fee - in_leg) as u64, Some(node.state))?;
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

    fn depart(&mut self, node: Node, cost: u64, entered_in: Option<StateId>) -> Result<(), Fault> {
        let (row, stop) = (self.index(Node { cell: 0, ..node }), node.cell as usize);
        while row >= self.visits.len() {
            let state = (self.visits.len() / self.stops.len()) as StateId;
            let rests = self.checklist.as_ref().map(|checklist| checklist.rests(&self.table.mover, state, self.stops));
            let rest = |stop| rests.as_ref().map_or(0, |rests| rests[stop]);
            self.visits.extend((0..self.stops.len()).map(|stop| Visit {
                arrival: UNREACHED,
                departure: UNREACHED,
                rest: rest(stop),
            }));
            self.parents.iter_mut().for_each(|parents| parents.resize(self.visits.len(), (0, None)));
        }
        if cost >= self.visits[row + stop].departure || !self.is_affordable(cost) {
            return Ok(());
        }
        self.visits[row + stop].departure = cost;
        self.parents.iter_mut().for_each(|parents| parents[row + stop].1 = entered_in);
        let may_be_best = self.is_goal[stop] && self.best.is_none_or(|(best, _)| cost < best);
        if may_be_best && self.table.mover.meets_goal(self.stops[stop], node.state, cost as i64)? {
            self.best = Some((cost, node));
        }
        for leg in 0..self.legs[stop].len() {
            let (to, length) = self.legs[stop][leg];
            let total = cost + length;
            let Visit { arrival, rest, .. } = self.visits[row + to as usize];
            if total < arrival && rest != UNREACHED && self.is_affordable(total) {
                self.visits[row + to as usize].arrival = total;
                self.parents.iter_mut().for_each(|parents| parents[row + to as usize].0 = node.cell);
                self.queue.push(total + rest, Source { node: Node { state: node.state, cell: to }, cost: total });
            }
        }
        Ok(())
    }

    /// The best route's start, and the stops that it goes on to.
    fn order(&self) -> Option<(Start, Vec<u32>)> {
        let (parents, (_, mut node)) = (self.parents.as_ref()?, self.best?);
        let mut order = Vec::new();
        while let Some(state) = parents[self.index(node)].1 {
            order.push(node.cell);
            node = Node { state, cell: parents[self.index(Node { state, ..node })].0 };
        }
        order.reverse();
        let cost = self.visits[self.index(node)].departure as i64;
        Some((Start { cell: self.stops[node.cell as usize], state: node.state, cost }, order))
    }
}
