//! Makes the labels ready for a search, and keeps the least cost of each cell.

use super::Reached;
use crate::Cell;
use crate::base::shortcut::Shortcuts;
use crate::engine::lowered::kernel::{Array, Memory, Width, with_item_type};
use crate::engine::lowered::lower::{self, COUNTS, LABELS, Labels, Lowered, LoweredPlan};
use crate::lang::model::alphabet::{Kind, OUTSIDE};
use crate::semantics::board::{CellCosts, Size};
use crate::semantics::moves::Moves;

/// Clearing one label costs about as much as clearing this many bytes in a row.
const BYTES_PER_LABEL_CLEARED: usize = 128;

/// The width and the number of items that hold this many labels.
pub fn shape(labels: Labels, nodes: usize) -> (Width, usize) {
    match labels {
        Labels::Bits => (Width::I64, nodes.div_ceil(64)),
        Labels::Bytes | Labels::Tallies => (Width::U8, nodes),
        Labels::Costs(width)
        | Labels::CountedCosts(width)
        | Labels::Budgets {
            width,
            more_is_better: _,
            size: _,
        } => (width, nodes),
    }
}

pub fn has_counts(labels: Labels) -> bool {
    matches!(labels, Labels::Tallies | Labels::CountedCosts(_))
}

/// Remembers which labels a short search has left, so that the next need not clear them all.
#[derive(Default)]
pub struct Touched {
    nodes: Vec<u64>,
    /// How many more may be noted. At 0 the list is incomplete.
    room: usize,
    /// The filling of the tables for which the list is complete, as `Cache::bound` numbers them.
    binding: Option<u64>,
    /// The same number, for the search under way.
    under_way: u64,
    /// The cells that may have become walls, or ceased to be.
    changed: Vec<Cell>,
}

impl Touched {
    /// `records` are of `words` words, and each begins with its node.
    #[inline]
    pub fn note(&mut self, records: &[u64], words: usize) {
        if self.room > 0 {
            self.room = self.room.saturating_sub(records.len());
            self.nodes.extend(records.iter().step_by(words));
        }
    }

    pub fn note_changed_cells(&mut self, cells: &[Cell]) {
        self.changed.extend(cells);
    }

    pub fn give_up(&mut self) {
        self.room = 0;
    }

    pub fn finish(&mut self) {
        self.binding = (self.room > 0).then_some(self.under_way);
    }

    pub fn clear(
        &mut self,
        lowered: &Lowered,
        nodes: usize,
        binding: u64,
        memory: &mut Memory,
        moves: &Moves,
    ) {
        let labels = lowered.plan.labels;
        let (width, length) = shape(labels, nodes);
        let is_array = lowered.packing.key_words == 0;
        if self.binding.take() == Some(binding)
            && is_array
            && moves.shortcuts().take(Shortcuts::CLEARED_BY_LIST)
        {
            let indices = || self.nodes.iter().map(|&node| lowered.packing.label(node));
            let shift = if labels == Labels::Bits { 6 } else { 0 };
            let table = memory.table_mut(LABELS);
            indices().for_each(|index| table.set(index >> shift, 0));
            if has_counts(labels) {
                let counts = memory.table_mut(COUNTS);
                indices().for_each(|index| counts.set(index, 0));
            }
            if lowered.plan.takes(Shortcuts::MARKED_WALLS) {
                for &cell in &self.changed {
                    let tile = moves.machine().alphabet().tile(moves.board().kind(cell));
                    let is_wall = LoweredPlan::is_wall(moves.model(), tile);
                    let label = if is_wall { wall_mark(width) } else { 0 };
                    memory
                        .table_mut(LABELS)
                        .set(lowered.geometry.index(cell), label);
                }
            }
        } else {
            if lowered.plan.takes(Shortcuts::MARKED_WALLS) {
                lower::paint(
                    memory.table_mut(LABELS),
                    width,
                    wall_mark(width),
                    &walls(moves),
                    &lowered.geometry,
                    moves,
                );
            } else {
                memory.table_mut(LABELS).zeros(width, length);
            }
            memory
                .table_mut(COUNTS)
                .zeros(Width::I64, if has_counts(labels) { nodes } else { 0 });
        }
        self.nodes.clear();
        self.changed.clear();
        self.room = length * width.bytes() / BYTES_PER_LABEL_CLEARED + 1;
        self.under_way = binding;
    }
}

/// A label that no offer can better.
fn wall_mark(width: Width) -> i64 {
    if width == Width::U8 {
        LoweredPlan::START_TAG.into()
    } else {
        width.greatest()
    }
}

fn walls(moves: &Moves) -> Vec<Kind> {
    let (model, alphabet) = (moves.model(), moves.machine().alphabet());
    let mut kinds = alphabet.kinds_of(&model.solid, true);
    kinds.insert(OUTSIDE);
    kinds
        .iter()
        .filter(|&kind| LoweredPlan::is_wall(model, alphabet.tile(kind)))
        .collect()
}

/// The least cost of each cell, in any state.
#[derive(Default)]
pub struct CostsByCell {
    /// The cost plus one.
    costs: Array,
    /// The node that reached the cell at that cost. Empty if a node is just a cell, or no route is wanted.
    nodes: Array,
}

impl CostsByCell {
    pub fn clear(&mut self, width: Width, cells: usize, keeps_nodes: bool) {
        self.costs.zeros(width, cells);
        self.nodes
            .reshape(Width::I64, if keeps_nodes { cells } else { 0 });
    }

    pub fn bytes(&self) -> usize {
        self.costs.bytes() + self.nodes.bytes()
    }

    #[inline]
    pub fn note(&mut self, arrivals: impl Iterator<Item = (usize, Reached)>) {
        let nodes = self.nodes.items_mut::<u64>();
        with_item_type!(self.costs.width(), Item => {
            let costs = self.costs.items_mut::<Item>();
            for (cell, at) in arrivals {
                // "Not reached" wraps round to the greatest.
                if at.cost < (costs[cell] as u64).wrapping_sub(1) {
                    costs[cell] = (at.cost + 1) as Item;
                    if let Some(node) = nodes.get_mut(cell) {
                        *node = at.node;
                    }
                }
            }
        });
    }

    /// Like `note`, for rules without state, where each cell is met once.
    #[inline]
    pub fn note_first(&mut self, cells: impl Iterator<Item = u64>, cost: u64) {
        with_item_type!(self.costs.width(), Item => {
            let costs = self.costs.items_mut::<Item>();
            cells.for_each(|cell| costs[cell as usize] = (cost + 1) as Item);
        });
    }

    #[inline]
    pub fn cheapest(&self, cell: usize) -> Option<Reached> {
        let cost = (self.costs.get(cell).ok()? as u64).checked_sub(1)?;
        let node = self.nodes.get(cell).map_or(cell as u64, |node| node as u64);
        Some(Reached { cost, node })
    }

    /// The costs of a board whose rows begin at these cells.
    pub fn copy_rows(&self, rows: impl Iterator<Item = usize>, size: Size) -> CellCosts {
        let mut copy = CellCosts::unreached(size.cells());
        with_item_type!(self.costs.width(), Item => {
            for (line, first) in rows.enumerate() {
                copy.append_raised(line * size.width, &self.costs.items::<Item>()[first..][..size.width]);
            }
        });
        copy
    }
}
