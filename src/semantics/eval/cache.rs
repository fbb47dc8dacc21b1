//! Keeps the value of each `Op::Cached` for as long as what it depends on stays the same.

use super::heap::Packed;
use super::{Machine, Stop};
use crate::lang::analysis::Inputs;
use crate::lang::model::expr::{Expr, Op, Uses};

/// A set of things that may change, as bits. Slots of the input may share a bit.
pub type Changes = u64;

pub const CELLS: Changes = 1 << 63;
pub const SIZE: Changes = 1 << 62;
pub const CASE: Changes = 1 << 61;
const SLOT_BITS: usize = 61;

pub fn of_slot(slot: usize) -> Changes {
    1 << (slot % SLOT_BITS)
}

pub struct Cache {
    pub values: Vec<Option<Packed>>,
    /// By slot, what makes its value stale. It is worked out with the first value.
    stale_after: Vec<Option<Changes>>,
    /// What makes any of the values stale.
    any_stale_after: Changes,
}

impl Cache {
    pub fn new(slots: usize) -> Self {
        Self {
            values: vec![None; slots],
            stale_after: vec![None; slots],
            any_stale_after: 0,
        }
    }

    #[inline]
    pub fn note(&mut self, changes: Changes) {
        if changes & self.any_stale_after == 0 {
            return;
        }
        self.any_stale_after &= !changes;
        for (value, stale_after) in self.values.iter_mut().zip(&self.stale_after) {
            if stale_after.is_some_and(|stale_after| stale_after & changes != 0) {
                *value = None;
            }
        }
    }
}

impl Machine<'_> {
    /// Works out the argument of an `Op::Cached`, and keeps it.
    pub(super) fn fill_cache(&mut self, slot: usize, expr: &Expr) -> Result<Packed, Stop> {
        let value = self.once_a_case(expr)?;
        let stale_after = self.cache.stale_after[slot].unwrap_or_else(|| self.stale_after(expr));
        self.cache.stale_after[slot] = Some(stale_after);
        self.cache.any_stale_after |= stale_after;
        self.cache.values[slot] = Some(value);
        self.heap.keep_all();
        Ok(value)
    }

    fn stale_after(&self, expr: &Expr) -> Changes {
        let mut exprs = vec![expr];
        let looks_at_cell =
            |node: &Expr| node.op.uses().intersects(Uses::CELLS) || matches!(node.op, Op::MapAt(_));
        if expr.nodes().any(looks_at_cell) {
            exprs.extend(self.model.board_exprs());
        }
        let nodes = exprs.iter().flat_map(|expr| expr.nodes());
        let of_nodes = nodes.map(|node| match node.op {
            Op::First(_) | Op::All(_) => CELLS,
            Op::Fact(_) | Op::Distances | Op::State(_) => CASE,
            _ if node.op.uses().intersects(Uses::CELLS | Uses::MAPS) => CELLS,
            _ if node.op.uses().intersects(Uses::BOARD) => SIZE,
            _ => 0,
        });
        let slots = Inputs::of(exprs.iter().copied()).through(self.searches.declared());
        let of_slots = slots.into_iter().map(of_slot);
        of_nodes.chain(of_slots).fold(0, |all, more| all | more)
    }
}
