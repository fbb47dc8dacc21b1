//! Finds the cells on any cheapest route, by walking back from the goals over the offers that kept to the least costs.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::run::{LoweredSearch, NO_PARENT};
use crate::Cell;
use crate::base::error::Fault;
use crate::base::meter::Account;
use crate::engine::lowered::lower::LABELS;
use crate::semantics::moves::Moves;

impl LoweredSearch<'_> {
    /// In reading order.
    pub fn on_cheapest_routes(&mut self, moves: &mut Moves) -> Result<Arc<[Cell]>, Fault> {
        let labels = self.memory.table(LABELS);
        let least = |node: u64| {
            labels
                .get(node as usize)
                .map(|label| (labels.width().greatest() - label) as u64)
        };
        let goals: FxHashSet<u64> = self.best_nodes.iter().copied().collect();
        let edges = &mut self.scratch.edges;
        moves.meter_mut().tick(edges.len())?;
        // A route ends at its first goal.
        edges.retain(|&[node, parent, cost]| least(node) == Ok(cost) && !goals.contains(&parent));
        let mut reached = closure(edges, [0, 1], goals);
        // After a free move from a goal, the search has come to nodes that no route reaches.
        if self.lowered.plan.least_cost == 0 {
            edges.retain(|edge| reached.contains(&edge[0]));
            reached = closure(edges, [1, 0], FxHashSet::from_iter([NO_PARENT]));
        }
        reached.remove(&NO_PARENT);
        (moves.meter_mut()).charge_more(Account::Answers, reached.len() * size_of::<Cell>())?;
        let cells = reached.into_iter().map(|node| self.cell_of(node));
        let mut cells: Vec<Cell> = cells
            .filter(|&cell| moves.board().size.contains(cell))
            .collect();
        cells.sort_unstable();
        cells.dedup();
        Ok(cells.into())
    }
}

/// Adds all that edges lead to, where those words of an edge are its two ends.
fn closure(
    edges: &mut [[u64; 3]],
    [from, to]: [usize; 2],
    mut reached: FxHashSet<u64>,
) -> FxHashSet<u64> {
    edges.sort_unstable_by_key(|edge| edge[from]);
    let mut pending: Vec<u64> = reached.iter().copied().collect();
    while let Some(node) = pending.pop() {
        let later = &edges[edges.partition_point(|edge| edge[from] < node)..];
        let ends = later
            .iter()
            .take_while(|edge| edge[from] == node)
            .map(|edge| edge[to]);
        pending.extend(ends.filter(|&end| reached.insert(end)));
    }
    reached
}
