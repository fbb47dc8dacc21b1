//! The dense engine's tuned loop, for one state and a cost that depends only on the cell entered.
//!
//! A cell is one byte: the cost of entering it, or 0 once it is claimed, and a bit for each probe that it
//! passes. The first move to touch a cell is then its cheapest, so no cost is stored or compared.

use std::sync::Arc;

use smallvec::SmallVec;

use super::layout::Layout;
use super::memory::{self, Buffer};
use super::pocket::Pocket;
use super::sweep::{COST, Jumps, Lists, Sweep};
use crate::Cell;
use crate::board::Size;
use crate::cell::Offset;
use crate::error::Fault;
use crate::model::alphabet::{Kinds, OUTSIDE};
use crate::simd::Codes;
use crate::table::row::{Action, Entry, Leap};
use crate::table::{Automaton, Start, Table};

const MOST_PROBE_KINDS: usize = 4;
const REPEATS_BEFORE_POCKET: u64 = 8;

pub struct Plan {
    pub codes: Codes,
    pub is_unit: bool,
    /// Each move's offset, and its probes' offsets and bits.
    pub moves: Vec<(Offset, Vec<(Offset, u8)>)>,
}

impl Plan {
    pub fn new(automaton: &Automaton) -> Option<Self> {
        let mut states = automaton.states();
        let (_, row) = states.next().filter(|_| states.next().is_none())?;
        let leaps = row.free.iter().map(|action| {
            if let Action::Leap(leap) = action {
                Some(leap)
            } else {
                None
            }
        });
        let leaps: Vec<&Leap> = leaps
            .filter(|leap| leap.is_none_or(|leap| leap.offset != Offset::STAY))
            .collect::<Option<_>>()?;
        let entries = &leaps.first()?.entries;
        if !leaps.iter().all(|leap| Arc::ptr_eq(&leap.entries, entries)) {
            return None;
        }
        let mut codes = [0; 256];
        for (code, entry) in codes.iter_mut().zip(entries.iter()) {
            if let Entry::Go { cost, .. } = *entry {
                *code = u8::try_from(cost)
                    .ok()
                    .filter(|cost| (1..=COST).contains(cost))?;
            }
        }
        let probes = leaps.iter().flat_map(|leap| &leap.probes);
        let classes: indexmap::IndexSet<Kinds> = probes.map(|probe| probe.kinds).collect();
        if classes.len() > MOST_PROBE_KINDS || codes[usize::from(OUTSIDE)] != 0 {
            return None;
        }
        let bit = |kinds: &Kinds| -> u8 { 0x80 >> classes.get_index_of(kinds).unwrap_or(0) };
        classes.iter().for_each(|kinds| {
            kinds
                .iter()
                .for_each(|kind| codes[usize::from(kind)] |= bit(kinds))
        });
        let probes = |leap: &Leap| {
            leap.probes
                .iter()
                .map(|probe| (probe.offset, bit(&probe.kinds)))
                .collect()
        };
        Some(Self {
            codes: Codes::new(codes),
            is_unit: automaton.greatest_cost == 1,
            moves: leaps
                .iter()
                .map(|leap| (leap.offset, probes(leap)))
                .collect(),
        })
    }
}

/// Where a search stands: at its starts, or wherever another engine left off.
#[derive(Default)]
pub struct Progress {
    pub settled: Vec<Cell>,
    /// Cells that are claimed, each with how much later than `cost` it is reached.
    pub waiting: SmallVec<[(Cell, u8); 2]>,
    pub cost: u64,
}

/// What is kept from case to case.
#[derive(Default)]
pub struct Flat {
    cells: Buffer,
    lists: Lists,
    jumps: Option<Jumps>,
    pocket: Option<Pocket>,
    /// The size of the last board, and how many before it had that size too.
    size: Size,
    repeats: u64,
}

impl Flat {
    /// Searches a board that fits in one word. Laying that out pays only once boards of a size recur.
    pub fn search_small(
        &mut self,
        table: &Table,
        plan: &Plan,
        starts: &[Start],
        goal: Cell,
        limit: u64,
    ) -> Option<(Option<u64>, u64)> {
        let (board, frame) = (&*table.mover.machine.board, &table.mover.machine.frame);
        let recurs = std::mem::replace(&mut self.size, board.size) == board.size;
        if !plan.is_unit || !Pocket::fits(board) || frame.size != board.size {
            return None;
        }
        self.repeats = if recurs { self.repeats + 1 } else { 0 };
        if self
            .pocket
            .as_ref()
            .is_none_or(|pocket| !pocket.is_for(board))
        {
            self.pocket = (self.repeats >= REPEATS_BEFORE_POCKET).then(|| Pocket::new(plan, board));
        }
        Some(
            self.pocket
                .as_mut()?
                .search(board, starts, goal, limit, plan.codes.level),
        )
    }

    /// The cost of reaching `goal`, if it is at most `limit`, and how many cells were expanded.
    pub fn search(
        &mut self,
        table: &Table,
        plan: &Plan,
        from: &Progress,
        goal: Cell,
        limit: u64,
        memory: u64,
    ) -> Result<(Option<u64>, u64), Fault> {
        if let Some(wait) = from
            .waiting
            .iter()
            .filter(|(cell, _)| *cell == goal)
            .map(|&(_, wait)| wait)
            .min()
        {
            return Ok((
                Some(from.cost + u64::from(wait)).filter(|&cost| cost <= limit),
                0,
            ));
        }
        let layout = Layout::new(table);
        if self.cells.is_smaller_than(layout.len) {
            memory::check(table, layout.len, memory.min(u32::MAX.into()))?;
            self.cells.reserve::<u8>(layout.len)?;
        }
        if self
            .jumps
            .as_ref()
            .is_some_and(|jumps| jumps.layout != layout)
        {
            self.jumps = None;
        }
        let jumps = self
            .jumps
            .get_or_insert_with(|| Jumps::new(plan, table, layout));
        let mut sweep = Sweep::new(
            table,
            layout,
            &plan.codes,
            self.cells.items(layout.len),
            &mut self.lists,
            from,
        );
        sweep.search(jumps, goal, limit)
    }

    /// To be called when the plan changes.
    pub fn forget_plan(&mut self) {
        (self.jumps, self.pocket) = (None, None);
    }
}
