//! Searches between the few cells at which the state matters, instead of over every cell in every state.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;
use smallvec::smallvec;

use super::checklist::Checklist;
use super::general::{General, Task};
use super::layout::Node;
use super::outcome::{Arrival, Outcome, Request, Trail};
use super::queue::Queue;
use super::tour::Tour;
use super::trace;
use crate::board::Wanted;
use crate::error::Fault;
use crate::model::alphabet::Kinds;
use crate::table::{Ends, Legs, Start, Table, cost_overflow};
use crate::{Case, Cell};

/// Each waypoint costs a search of the board, and each state a row of labels.
const MOST_WAYPOINTS: usize = 128;

pub struct Waypoints<'a> {
    legs: &'a Legs,
    /// The table of the rules without their state.
    table: Table<'a>,
    general: General,
    queue: Queue,
}

impl<'a> Waypoints<'a> {
    pub fn new(legs: &'a Legs, table: &Table) -> Self {
        let table = Table::new(&legs.model, table.mover.machine.clock.clone());
        Self {
            legs,
            table,
            general: General::default(),
            queue: Queue::default(),
        }
    }

    /// The starts, the goals and the cells at which the state matters, in reading order, if they are few.
    pub fn stops(legs: &Legs, table: &mut Table, ends: &Ends) -> Option<Vec<Cell>> {
        let census = if legs.deeds.is_empty() {
            [0; 256]
        } else {
            table.mover.machine.board.census()
        };
        let are_few = |kinds: Kinds| {
            kinds
                .iter()
                .map(|kind| census[usize::from(kind)])
                .sum::<usize>()
                <= MOST_WAYPOINTS
        };
        let for_deeds = table.kinds_for_deeds(legs, &ends.starts, are_few)?;
        let machine = &table.mover.machine;
        let mut stops: Vec<Cell> = ends
            .starts
            .iter()
            .map(|start| start.cell)
            .chain(ends.goals.iter().flatten().copied())
            .collect();
        let most = stops.len() + MOST_WAYPOINTS;
        let wanted = Wanted::kinds(
            machine
                .alphabet
                .kinds_of(&legs.events, machine.board.has_wide_kinds)
                .or(for_deeds),
        );
        machine.board.find_among(&wanted, |cell| {
            stops.push(cell);
            stops.len() <= most
        });
        stops.sort_unstable();
        stops.dedup();
        (stops.len() <= MOST_WAYPOINTS).then_some(stops)
    }

    /// The cheapest way from one stop to each of them, itself included.
    fn legs_from(
        &mut self,
        cell: Cell,
        stops: &[Cell],
        request: Request,
    ) -> Result<Outcome, Fault> {
        let mover = &mut self.table.mover;
        let from = Start {
            cell,
            state: mover.states.id(&[]),
            cost: 0,
        };
        let first_moves = trace::moves(mover, from, None)?;
        let starts = first_moves
            .iter()
            .map(|hop| hop.after(from, mover))
            .filter(|next| next.cell != cell)
            .collect();
        let ends = Ends {
            starts,
            goals: Some(stops.into()),
            limit: i64::MAX,
        };
        let task = Task {
            ends: &ends,
            request,
            automaton: None,
            budget: None,
            goals_absorb: true,
        };
        self.general
            .dense(&mut self.table, &task)?
            .map_or_else(|| self.general.sparse(&mut self.table, &task), Ok)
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
            let arrivals = self
                .legs_from(
                    stop,
                    stops,
                    Request {
                        route: false,
                        ..request
                    },
                )?
                .arrivals;
            legs.push(
                (0..)
                    .zip(arrivals)
                    .filter_map(|(to, arrival)| Some((to, arrival.cost? as u64)))
                    .collect(),
            );
        }
        let is_goal = stops
            .iter()
            .map(|stop| ends.goals.as_ref().is_none_or(|goals| goals.contains(stop)))
            .collect();
        let (queue, parents) = (&mut self.queue, request.route.then(Vec::new));
        queue.drain(|_| {});
        let variants = &table.mover.variants;
        let deeds = (0..variants.len())
            .filter(|&id| self.legs.deeds.contains(&variants[id].rule.span))
            .collect();
        let checklist = self
            .legs
            .checklist
            .map(|state| Checklist::new(state, &legs));
        let mut tour = Tour {
            table,
            queue,
            ends,
            stops,
            is_goal,
            legs,
            visits: Vec::new(),
            checklist,
            deeds,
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
        Ok(Outcome {
            arrivals: smallvec![arrival],
            distances: None,
            expanded,
            handed_over: false,
        })
    }

    /// Finds each leg again, and makes its moves under the real rules.
    fn walk(
        &mut self,
        table: &mut Table<'a>,
        start: Start,
        order: &[Node],
        stops: &[Cell],
        request: Request,
    ) -> Result<Trail, Fault> {
        let (mut at, mut hops) = (start, Vec::new());
        let mut known: FxHashMap<(Cell, u32), Vec<Cell>> = FxHashMap::default();
        for &Node { state, cell: stop } in order {
            // Only a deed arrives in another state than it left.
            let is_deed = state != at.state;
            let cells = match known.entry((at.cell, stop)) {
                _ if is_deed => &vec![at.cell],
                Entry::Occupied(cells) => &*cells.into_mut(),
                Entry::Vacant(slot) => {
                    let leg = self
                        .legs_from(at.cell, stops, request)?
                        .arrivals
                        .swap_remove(stop as usize)
                        .trail
                        .ok_or_else(trace::lost)?;
                    &*slot.insert(
                        std::iter::once(leg.start.cell)
                            .chain(leg.hops.iter().map(|hop| hop.landing.there))
                            .collect(),
                    )
                }
            };
            for &cell in cells {
                let choices = trace::moves(&mut table.mover, at, Some(cell))?
                    .into_iter()
                    .filter(|hop| !is_deed || hop.landing.state == state);
                let hop = choices
                    .min_by_key(|hop| hop.landing.cost)
                    .ok_or_else(trace::lost)?;
                at = hop.after(at, &table.mover);
                hops.push(hop);
            }
        }
        Ok(Trail { start, hops })
    }
}
