//! Rows of the move table, laid out for one board so that a move is an addition and a lookup.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::layout::Layout;
use crate::check::alphabet::Kinds;
use crate::table::row::{Action, Entry, Leap, Ray, Row};
use crate::table::{StateId, Table, VariantId};

/// The dearest leap that the branch-free path takes.
pub const MOST_QUICK_COST: u32 = 1 << 30;

/// An entry in a form that needs no branch: a blocked move just costs more than any label.
#[derive(Clone, Copy)]
pub struct Quick {
    pub cost: i32,
    pub next: StateId,
}

impl Quick {
    pub const BLOCKED: i32 = -1;
    /// The entry itself has to be looked at.
    pub const SLOW: i32 = -2;
}

pub struct Jump {
    pub delta: isize,
    pub probes: Box<[(isize, Kinds)]>,
    pub quick: Arc<[Quick; 256]>,
    pub leap: Leap,
}

#[repr(u8)]
pub enum Op {
    Jump(Jump),
    /// A leap that is seldom legal, or seldom quick, and so is better off with branches.
    Careful(Jump),
    Ray(isize, Ray),
    Ask(VariantId),
    ByHere(Box<[u8; 256]>, Vec<Op>),
}

#[derive(Default)]
pub struct Program {
    pub forced: Vec<Op>,
    pub free: Vec<Op>,
}

/// The programs of one table.
#[derive(Default)]
pub struct Programs {
    /// The table's row of general moves, which stands for the table, and the layout's strides.
    made_for: Option<(Arc<Row>, [isize; 2])>,
    general: Program,
    /// By row or, for an automaton, by state.
    made: Vec<Option<(Arc<Row>, Program)>>,
    /// By the address of the entries, which are kept so that it stays theirs.
    quick: FxHashMap<usize, (Arc<[Entry]>, Arc<[Quick; 256]>)>,
}

impl Programs {
    pub fn begin(&mut self, table: &Table, layout: &Layout) {
        let (general, strides) = (&table.rows.general, layout.strides());
        let is_same_table = self.made_for.as_ref().is_some_and(|(row, _)| Arc::ptr_eq(row, general));
        if !is_same_table {
            self.quick.clear();
            self.general = self.compile(general, layout);
        }
        if self.made_for.replace((Arc::clone(general), strides)).is_none_or(|(_, old)| old != strides) || !is_same_table
        {
            self.made.clear();
        }
    }

    /// With no row, every move is left to the mover.
    #[inline]
    pub fn get(&mut self, slot: usize, row: Option<&Arc<Row>>, layout: &Layout) -> &Program {
        let Some(row) = row else { return &self.general };
        if !matches!(self.made.get(slot), Some(Some((known, _))) if Arc::ptr_eq(known, row)) {
            self.make(slot, row, layout);
        }
        self.made[slot].as_ref().map_or(&self.general, |(_, program)| program)
    }

    #[cold]
    fn make(&mut self, slot: usize, row: &Arc<Row>, layout: &Layout) {
        self.made.resize_with(self.made.len().max(slot + 1), || None);
        self.made[slot] = Some((Arc::clone(row), self.compile(row, layout)));
    }

    fn compile(&mut self, row: &Row, layout: &Layout) -> Program {
        Program { forced: self.ops(&row.forced, layout), free: self.ops(&row.free, layout) }
    }

    fn ops(&mut self, actions: &[Action], layout: &Layout) -> Vec<Op> {
        let op = |action: &Action| match action {
            Action::General(variant) => Op::Ask(*variant),
            Action::Ray(ray) => Op::Ray(layout.delta(ray.offset), ray.clone()),
            Action::ByHere(index, actions) => Op::ByHere(index.clone(), self.ops(actions, layout)),
            Action::Leap(leap) => {
                let probes = leap.probes.iter().map(|probe| (layout.delta(probe.offset), probe.kinds)).collect();
                let jump =
                    Jump { delta: layout.delta(leap.offset), probes, quick: self.quick(leap), leap: leap.clone() };
                if leap.entries.len() == 1 { Op::Careful(jump) } else { Op::Jump(jump) }
            }
        };
        actions.iter().map(op).collect()
    }

    fn quick(&mut self, leap: &Leap) -> Arc<[Quick; 256]> {
        // A move that stays has one entry, and never takes the quick path.
        let address = if leap.entries.len() == 1 { 0 } else { leap.entries.as_ptr().addr() };
        let pack = |kind: usize| match leap.entry(kind as u8) {
            Entry::Blocked => Quick { cost: Quick::BLOCKED, next: 0 },
            Entry::Go { cost: cost @ ..=MOST_QUICK_COST, next } => Quick { cost: cost as i32, next },
            _ => Quick { cost: Quick::SLOW, next: 0 },
        };
        let (_, quick) = self
            .quick
            .entry(address)
            .or_insert_with(|| (Arc::clone(&leap.entries), Arc::new(std::array::from_fn(pack))));
        Arc::clone(quick)
    }
}
