//! The moves of a route, in the detail that answers show. A search need only keep the positions.

use std::sync::Arc;

use super::step::Walk;
use super::{Exhaustive, Landing, Moves, Position, Pruning, StateId, VariantId};
use crate::Cell;
use crate::base::error::Fault;
use crate::base::meter::Account;
use crate::lang::model::{Choice, Move};
use crate::semantics::eval::Stop;
use crate::semantics::eval::heap::Packed;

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
    /// Only for a move with a choice or a block.
    pub details: Option<Box<Details>>,
}

#[derive(Clone, Debug)]
pub struct Details {
    /// Where the move began, and where its last step ended.
    pub origin: Cell,
    pub entered: Cell,
    /// The item of each of the move's choices.
    pub chosen: Vec<Packed>,
    label: Arc<str>,
}

impl Hop {
    /// For a move that destroys nothing, and has no choice and no block.
    pub fn plain(landing: Landing) -> Self {
        Self {
            landing,
            destructions: Vec::new(),
            details: None,
        }
    }
}

/// Asks for the landings on one cell.
pub(super) struct Onto(pub Cell);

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

    /// Among them is every legal move that gives a position with this cell.
    pub fn legal_toward(&mut self, from: Position, cell: Cell) -> Result<Vec<Hop>, Fault> {
        match self.model().query.has_one_piece() {
            true => self.legal_onto(from, cell),
            false => self.legal(from),
        }
    }

    /// Every legal move from a position that lands on this cell.
    pub fn legal_onto(&mut self, from: Position, cell: Cell) -> Result<Vec<Hop>, Fault> {
        let mut hops = self.hops(from, &Onto(cell))?;
        hops.retain(|hop| hop.landing.there == cell);
        Ok(hops)
    }

    pub(super) fn hops(
        &mut self,
        from: Position,
        pruning: &impl Pruning,
    ) -> Result<Vec<Hop>, Fault> {
        self.notes = Some(Vec::new());
        let made = self.each(from, pruning, &mut Vec::new());
        let hops = self.notes.take().unwrap_or_default();
        made.map(|()| hops)
    }

    /// Notes how a move has ended. The position from which it was made must be in force again.
    pub(super) fn note(
        &mut self,
        walk: &Walk,
        landing: Landing,
        destructions: Vec<(Arc<str>, i64)>,
    ) -> Result<(), Stop> {
        let rule = self.variant(walk.variant).rule;
        let mut details = None;
        if !(rule.choices.is_empty() && rule.block.is_empty()) {
            details = Some(Box::new(Details {
                origin: walk.origin,
                entered: walk.last.there,
                chosen: self.chosen(rule),
                label: self.filled_label(walk.variant, walk.origin)?,
            }));
        }
        self.note_landing();
        let hops = self.notes.as_mut().expect("they are being collected");
        hops.push(Hop {
            landing,
            destructions,
            details,
        });
        let bytes = hops.len() * (size_of::<Hop>() + size_of::<Details>());
        Ok(self.meter().afford(bytes)?)
    }

    /// The items of the choices under way.
    pub(super) fn chosen(&self, rule: &Move) -> Vec<Packed> {
        let item = |choice: &Choice| self.machine.local(choice.items.local);
        rule.choices.iter().map(item).collect()
    }

    /// The label of the move under way, with its choices.
    pub(super) fn filled_label(
        &mut self,
        variant: VariantId,
        origin: Cell,
    ) -> Result<Arc<str>, Stop> {
        let rule = self.begin_move(variant, origin);
        let variant = self.variant(variant);
        let mut label = match variant.template {
            Some(template) => self.machine.text(template)?,
            None => variant.label.to_string(),
        };
        if rule.chooses_origin() {
            label.insert_str(0, &origin.written(self.board().size.depth > 1));
        }
        Ok(label.into())
    }

    /// A move's text in `route`.
    pub fn label(&self, before: StateId, hop: &Hop) -> Arc<str> {
        let label = hop
            .details
            .as_ref()
            .map_or(&self.variant(hop.landing.variant).label, |details| {
                &details.label
            });
        match self.mover(before, &hop.landing) {
            Some(mover) => (self.name_of(mover) + label).into(),
            None => Arc::clone(label),
        }
    }

    /// The start of a route, and the position after each move.
    pub fn positions(&self, trail: &Trail) -> Vec<Position> {
        let mut all = vec![trail.start];
        for hop in &trail.hops {
            all.push(self.after(all[all.len() - 1], &hop.landing));
        }
        all
    }

    /// Finds the move between each position of a route and the next: the first that fits, in the order of
    /// the variants. A last cell off the frame stands for any such cell at which the goal is met, and
    /// its cost includes the goal's.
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
            at = self.after(at, &hop.landing);
            self.add_hop(&mut trail, hop)?;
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
        if self.frame().contains(to.cell) {
            // It is cheaper only after a search whose estimate was too high.
            let fits = |next: Position| {
                (next.cell, next.state) == (to.cell, to.state) && next.cost <= to.cost
            };
            let hops = self.legal_toward(from, to.cell)?;
            return Ok(hops
                .into_iter()
                .find(|hop| fits(self.after(from, &hop.landing))));
        }
        for hop in self.legal(from)? {
            let next = self.after(from, &hop.landing);
            let leaves = !self.frame().contains(next.cell);
            if leaves
                && next.state == to.state
                && self
                    .cost_of_ending(next)?
                    .is_some_and(|cost| cost <= to.cost)
            {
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
