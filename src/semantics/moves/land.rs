//! The end of a move: what it destroys, its `set`s and its block.

use std::sync::Arc;

use smallvec::SmallVec;

use super::state::check_length;
use super::step::{Ground, Walk};
use super::{Cause, Charge, Landing, Moves, Paid, StateId, add_costs, seen};
use crate::Cell;
use crate::base::error::Fault;
use crate::base::meter::Account;
use crate::lang::model::{Assignment, Move, Tile};
use crate::semantics::eval::heap::Packed;
use crate::semantics::eval::{CellContent, Stop};

impl<'a> Moves<'a> {
    /// Pays for what the move destroys and runs its `set`s. If they allow it, adds the landing.
    pub(super) fn land(&mut self, walk: &Walk, move_cost: i64) -> Result<(), Stop> {
        let mut cost = add_costs(move_cost, walk.paid)?;
        let mut destructions = Vec::new();
        self.machine.see_step(walk.last.from, walk.last.there);
        let can_pay = self.for_each_layer(&walk.last, |moves, tile| {
            let Some(destruction) = &tile.destruction else {
                return Ok(true);
            };
            let Some(more) = moves.amount(&destruction.cost)? else {
                return Ok(false);
            };
            cost = add_costs(cost, more)?;
            if moves.notes.is_some() {
                destructions.push((Arc::clone(&destruction.action), more));
                moves.note_payment(|| Paid {
                    amount: more,
                    charge: Charge::Destruction(Arc::clone(&destruction.action)),
                    span: Some(destruction.cost.span),
                });
            }
            Ok(true)
        })?;
        if !can_pay {
            return Ok(());
        }
        self.assigned = false;
        let mover = self.machine.mover();
        let end = self.end_of_move(walk);
        // Further landings begin in the same position, even if this one failed half way.
        if self.assigned {
            self.take_state(self.current);
            self.machine.discard_changes();
            // Only a block shows the piece where it has moved to, and none runs under an assumption.
            let has_block = !self.variant(walk.variant).rule.block.is_empty();
            if has_block && self.has_pieces() && !self.machine.is_assuming() {
                self.machine.show_pieces()?;
                self.machine.pick_piece(mover);
            }
        }
        let Some((there, state)) = end? else {
            return Ok(());
        };
        let landing = Landing {
            variant: walk.variant,
            there,
            state,
            cost,
            steps: walk.steps,
        };
        if self.notes.is_some() {
            self.note(walk, landing, destructions)?;
        }
        Ok(self.add_landing(landing)?)
    }

    #[inline]
    pub(super) fn add_landing(&mut self, landing: Landing) -> Result<(), Fault> {
        if self.landings.len() >= self.landings_charged {
            let room = 2 * self.landings.len() + 1;
            self.meter_mut()
                .charge(Account::Landings, room * size_of::<Landing>())?;
            self.landings_charged = room;
        }
        self.landings.push(landing);
        Ok(())
    }

    /// Runs the move's `set`s, the tile's, and the block. Gives the cell and the state that they leave, unless they make
    /// the move illegal.
    fn end_of_move(&mut self, walk: &Walk) -> Result<Option<(Cell, StateId)>, Stop> {
        let model = self.model();
        let step = &walk.last;
        let Move { sets, block, .. } = self.variant(walk.variant).rule;
        if !sets.is_empty() {
            self.machine.see_move(walk.origin, step.from, step.there);
            if !self.assign(sets)? {
                return Ok(None);
            }
            self.machine.see_step(step.from, step.there);
        }
        if !self.for_each_layer(step, |moves, tile| moves.assign(&tile.sets))? {
            return Ok(None);
        }
        if let Ground::Tile(tile) = step.ground
            && model.is_remembered(tile)
        {
            self.assigned = true;
            let rubble = CellContent::plain(model.rubble(tile), self.machine.alphabet());
            self.machine.change_cell(step.there, rubble)?;
        }
        let mut there = step.there;
        if !block.is_empty() {
            self.assigned = true;
            self.machine.see_move(walk.origin, step.from, there);
            let Some(carried) = self.run_block(block, there)? else {
                return Ok(None);
            };
            there = carried;
        } else if self.has_pieces() && there != walk.origin {
            self.assigned = true;
            self.machine.move_piece(there);
        }
        self.machine.commit_changes();
        Ok(Some((there, self.resulting_state()?)))
    }

    /// Runs the clauses of a tile that does not care from where it is entered, and is not destructible.
    /// Gives the tile's cost, or 0 unless `pays`, and the next state.
    #[inline]
    pub fn enter(
        &mut self,
        cell: Cell,
        tile: &'a Tile,
        pays: bool,
        state: StateId,
    ) -> Result<Option<(i64, StateId)>, Fault> {
        self.take_state(state);
        self.machine.stand(cell);
        if !self.holds(&tile.guards)? {
            return Ok(None);
        }
        let cost = match &tile.cost {
            _ if !pays => Some(0),
            Some(cost) => self.amount(cost)?,
            None => Some(1),
        };
        self.assigned = false;
        match cost {
            Some(cost) if self.assign(&tile.sets)? => Ok(Some((cost, self.resulting_state()?))),
            _ => Ok(None),
        }
    }

    #[inline]
    fn resulting_state(&mut self) -> Result<StateId, Fault> {
        let is_same = !self.assigned
            || self
                .machine
                .state()
                .iter()
                .eq(self.states.values(self.current));
        if is_same {
            Ok(self.current)
        } else {
            self.intern_state()
        }
    }

    /// The number of the values that the machine holds.
    #[inline]
    pub(super) fn intern_state(&mut self) -> Result<StateId, Fault> {
        let bytes = self.states.bytes() + size_of_val(self.machine.state());
        self.meter_mut().charge(Account::States, bytes)?;
        Ok(self.states.id(self.machine.state()))
    }

    /// Applies `set`s all at once, unless a value is outside its range.
    #[inline]
    pub(super) fn assign(&mut self, sets: &[Assignment]) -> Result<bool, Stop> {
        if sets.is_empty() {
            return Ok(true);
        }
        let mut values: SmallVec<[Packed; 4]> = SmallVec::new();
        for set in sets {
            // What a state that is not assumed admits may depend on the board.
            self.machine.known_state(set.state)?;
            values.push(self.machine.value(&set.value)?);
        }
        self.assigned = true;
        for (set, value) in sets.iter().zip(values) {
            let state = &self.model().states[set.state];
            if state.ty.is_list() {
                check_length(state, value, set.value.span, &self.machine)?;
            }
            let before = std::mem::replace(&mut self.machine.state_mut()[set.state], value);
            if value != before
                && !self.states.domains()[set.state].admits(value, Some(before), &self.machine)
            {
                self.refuse(set.value.span, |moves| Cause::OutOfRange {
                    state: set.state,
                    value: seen::written(value, &state.ty, &moves.machine),
                });
                return Ok(false);
            }
        }
        Ok(true)
    }
}
