//! Keeps the least cost of each cell, in a search that asks for them all.

use super::Reached;
use super::run::LoweredSearch;
use crate::Cell;
use crate::engine::lowered::kernel::{Array, Width, widened, with_item_type};
use crate::semantics::board::{CellCosts, Numbers};
use crate::semantics::eval::Frame;

/// The cells that are reached are listed while they are at most one in this many.
const CELLS_PER_LISTED: usize = if cfg!(test) { 8 } else { 32 };

/// The least cost of each cell, in any state.
#[derive(Default)]
pub struct CostsByCell {
    /// The cost plus one.
    costs: Array,
    /// The node that reached the cell at that cost. Empty if a node is just a cell, or no route is wanted.
    nodes: Array,
    /// The cells that have a cost, unless they are too many. A short search then costs nothing for the board.
    listed: Vec<u32>,
}

impl CostsByCell {
    pub fn clear(&mut self, width: Width, cells: usize, keeps_nodes: bool) {
        let is_listed = self.listed().is_some();
        let listed = self.listed.drain(..).filter(|_| is_listed);
        self.costs.zero_at(listed.map(|cell| cell as usize));
        let clean = if is_listed { self.costs.bytes() } else { 0 };
        self.costs.zeros_past(clean, width, cells);
        self.nodes
            .reshape(Width::I64, if keeps_nodes { cells } else { 0 });
    }

    fn most_listed(&self) -> usize {
        self.costs.len() / CELLS_PER_LISTED
    }

    fn listed(&self) -> Option<&[u32]> {
        (self.listed.len() <= self.most_listed()).then_some(&self.listed)
    }

    /// Puts the list in reading order, once the search has ended.
    pub fn finish(&mut self) {
        if self.listed().is_some() {
            self.listed.sort_unstable();
            self.listed.dedup();
        }
    }

    pub fn bytes(&self) -> usize {
        self.costs.bytes() + self.nodes.bytes()
    }

    #[inline]
    pub fn note(&mut self, arrivals: impl Iterator<Item = (usize, Reached)>) {
        let most_listed = self.most_listed();
        let nodes = self.nodes.items_mut::<u64>();
        with_item_type!(self.costs.width(), Item => {
            let costs = self.costs.items_mut::<Item>();
            // "Not reached" wraps round to the greatest.
            if self.listed.len() > most_listed && nodes.is_empty() {
                // With nothing else to note, it takes no branch.
                return arrivals.for_each(|(cell, at)| {
                    costs[cell] = (at.cost.min((costs[cell] as u64).wrapping_sub(1)) + 1) as Item;
                });
            }
            for (cell, at) in arrivals {
                if at.cost < (costs[cell] as u64).wrapping_sub(1) {
                    if self.listed.len() <= most_listed && costs[cell] == 0 {
                        self.listed.push(cell as u32);
                    }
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
    pub fn note_first(&mut self, cells: impl Iterator<Item = u64> + Clone, cost: u64) {
        if self.listed().is_some() {
            self.listed.extend(cells.clone().map(|cell| cell as u32));
        }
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
}

impl LoweredSearch<'_> {
    /// The cells that have been reached, in reading order, if they are few.
    pub fn few_reached(&self) -> Option<impl ExactSizeIterator<Item = Cell>> {
        let indices = self.scratch.cells.listed()?.iter();
        Some(indices.map(|&index| self.lowered.geometry.cell(index as usize)))
    }

    /// The costs of the cells of a frame, which may have less margin than the search's.
    pub fn costs_of(&self, frame: &Frame) -> CellCosts {
        let costs = &self.scratch.cells.costs;
        if let Some(indices) = self.scratch.cells.listed() {
            let mut listed = Vec::with_capacity(indices.len());
            with_item_type!(costs.width(), Item => {
                let raised = costs.items::<Item>();
                for &index in indices {
                    let cell = self.lowered.geometry.cell(index as usize);
                    if frame.contains(cell) {
                        listed.push((frame.rank(cell) as u32, widened(raised[index as usize]) - 1));
                    }
                }
            });
            return CellCosts::Sparse(listed);
        }
        let mut copy = Numbers::unset(frame.size.cells());
        with_item_type!(costs.width(), Item => {
            for (line, row) in self.lowered.geometry.frame_rows(frame).enumerate() {
                let raised = &costs.items::<Item>()[row];
                let most = raised.iter().copied().max().map_or(0, widened);
                copy.append(line * frame.size.width, raised, 0..=most);
            }
        });
        CellCosts::Dense(copy)
    }
}
