//! The moves of a route, in the detail that answers show. A search need only keep the positions.

use std::sync::Arc;

use super::{Exhaustive, Landing, Moves, Position, Pruning};
use crate::Cell;
use crate::base::error::Fault;
use crate::base::meter::Account;

/// A route, in the ids of the case that it was found in.
#[derive(Clone, Debug)]
pub struct Trail {
    pub start: Position,
    pub hops: Vec<Hop>,
}

/// A move that was made.
#[derive(Clone, Debug)]
pub struct Hop {
    pub landing: Landing,
    /// The actions that destroy the tile landed on, with their share of the landing's cost.
    pub destructions: Vec<(Arc<str>, i64)>,
}

/// Asks for the landings on one cell.
struct Onto(Cell);

impl Pruning for Onto {
    fn only(&self) -> Option<Cell> {
        Some(self.0)
    }
}

impl Moves<'_> {
    /// Every legal move from a position.
    pub fn legal(&mut self, from: Position) -> Result<Vec<Hop>, Fault> {
        self.hops(from, &Exhaustive)
    }

    /// Every legal move from a position that lands on this cell.
    pub fn legal_onto(&mut self, from: Position, cell: Cell) -> Result<Vec<Hop>, Fault> {
        let mut hops = self.hops(from, &Onto(cell))?;
        hops.retain(|hop| hop.landing.there == cell);
        Ok(hops)
    }

    fn hops(&mut self, from: Position, pruning: &impl Pruning) -> Result<Vec<Hop>, Fault> {
        let mut landings = Vec::new();
        self.destroyed = Some(Vec::new());
        let made = self.each(from, pruning, &mut landings);
        let destroyed = self.destroyed.take().unwrap_or_default();
        made?;
        self.meter().afford(landings.len() * size_of::<Hop>())?;
        let mut hops: Vec<Hop> = landings
            .into_iter()
            .map(|landing| Hop {
                landing,
                destructions: Vec::new(),
            })
            .collect();
        for destruction in destroyed {
            hops[destruction.landing]
                .destructions
                .push((destruction.action, destruction.cost));
        }
        Ok(hops)
    }

    /// Finds the move between each position of a route and the next: the first that fits, in the order of
    /// the variants. A last cell off the frame stands for any such cell at which the goal is met.
    pub fn retrace(
        &mut self,
        start: Position,
        rest: impl IntoIterator<Item = Position>,
    ) -> Result<Trail, Fault> {
        let mut trail = Trail {
            start,
            hops: Vec::new(),
        };
        let mut at = start;
        for next in rest {
            let hop = self.hop_between(at, next)?.ok_or_else(lost)?;
            self.add_hop(&mut trail, hop)?;
            at = next;
        }
        Ok(trail)
    }

    /// Adds to a route, which counts towards the memory limit until the next case.
    pub fn add_hop(&mut self, trail: &mut Trail, hop: Hop) -> Result<(), Fault> {
        self.meter_mut()
            .charge_more(Account::Answers, size_of::<Hop>())?;
        trail.hops.push(hop);
        Ok(())
    }

    fn hop_between(&mut self, from: Position, to: Position) -> Result<Option<Hop>, Fault> {
        if self.has_pieces() {
            let hops = self.legal(from)?;
            return Ok(hops
                .into_iter()
                .find(|hop| self.after(from, &hop.landing) == to));
        }
        if self.frame().contains(to.cell) {
            let hops = self.legal_onto(from, to.cell)?;
            return Ok(hops
                .into_iter()
                .find(|hop| self.after(from, &hop.landing) == to));
        }
        for hop in self.legal(from)? {
            let next = self.after(from, &hop.landing);
            let leaves = !self.frame().contains(next.cell);
            if leaves && next.state == to.state && next.cost == to.cost && self.is_goal(next)? {
                return Ok(Some(hop));
            }
        }
        Ok(None)
    }
}

pub fn lost() -> Fault {
    Fault::plain("the route that was found could not be retraced")
        .help("this is a fault in gridrule; please report it")
}
