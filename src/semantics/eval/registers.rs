//! What `here`, `there`, `dir` and the states are while a clause runs.

use super::heap::Packed;
use super::{Assumption, Machine, Stop};
use crate::Cell;
use crate::base::cell::{Offset, Turn};
use crate::lang::model::TileId;

#[derive(Clone, Copy, Default)]
pub struct Registers {
    pub here: Cell,
    pub there: Cell,
    /// Where the step that enters `there` began. `None` before a step, when `there` means nothing.
    pub step_from: Option<Cell>,
    pub dir: Offset,
    pub turn: Turn,
    pub elapsed: i64,
    /// A cell that the move under way has destroyed, and what it is now.
    pub broken: Option<(Cell, TileId)>,
}

impl Machine<'_> {
    /// Stands on a cell, with no move under way.
    #[inline]
    pub fn stand(&mut self, cell: Cell) {
        self.begin_move(cell, Offset::STAY, Turn::default());
    }

    /// Stands on a cell, about to make this copy of a move.
    #[inline]
    pub fn begin_move(&mut self, here: Cell, dir: Offset, turn: Turn) {
        self.before_step(here);
        self.registers.there = here;
        self.registers.dir = dir;
        self.registers.turn = turn;
    }

    /// The move under way has come to `here`, and the target of its next step is not yet known.
    #[inline]
    pub fn before_step(&mut self, here: Cell) {
        self.registers.here = here;
        self.registers.step_from = None;
    }

    /// Clauses see the two ends of this step.
    #[inline]
    pub fn see_step(&mut self, from: Cell, there: Cell) {
        self.see_move(from, from, there);
    }

    /// Clauses see the two ends of a whole move, whose last step began at `step_from`.
    #[inline]
    pub fn see_move(&mut self, origin: Cell, step_from: Cell, there: Cell) {
        self.registers.here = origin;
        self.registers.step_from = Some(step_from);
        self.registers.there = there;
    }

    /// Clauses see this as `there`, which no step has entered.
    #[inline]
    pub fn see_carried(&mut self, there: Cell) {
        self.registers.there = there;
        self.registers.step_from = None;
    }

    pub fn there(&self) -> Cell {
        self.registers.there
    }

    #[inline]
    pub fn elapsed(&self) -> i64 {
        self.registers.elapsed
    }

    #[inline]
    pub fn set_elapsed(&mut self, cost: i64) {
        self.registers.elapsed = cost;
    }

    /// Clauses see this tile on this cell, whatever stood there.
    #[inline]
    pub fn set_broken(&mut self, broken: Option<(Cell, TileId)>) {
        self.registers.broken = broken;
    }

    #[inline]
    pub fn state(&self) -> &[Packed] {
        &self.state
    }

    #[inline]
    pub fn state_mut(&mut self) -> &mut [Packed] {
        &mut self.state
    }

    /// With `None`, clauses see the real board again.
    pub fn assume(&mut self, assumption: Option<Assumption>) {
        self.assumed = assumption;
    }

    #[inline]
    pub fn is_assuming(&self) -> bool {
        self.assumed.is_some()
    }

    /// The value of a state, unless the assumption leaves it open.
    #[inline]
    pub fn known_state(&self, index: usize) -> Result<Packed, Stop> {
        match &self.assumed {
            Some(assumed) if assumed.states >> index & 1 == 0 => Err(Stop::UNKNOWN),
            _ => Ok(self.state[index]),
        }
    }

    /// Gives `value` back, unless an assumption is in force. It guards what only a real position has.
    #[inline]
    pub(super) fn unless_assumed<T>(&self, value: T) -> Result<T, Stop> {
        if self.is_assuming() {
            Err(Stop::UNKNOWN)
        } else {
            Ok(value)
        }
    }
}
