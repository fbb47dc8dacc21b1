//! How far each cell is from where the goal wants a member of a set, or a piece.

use std::collections::VecDeque;

use crate::engine::lowered::kernel::{Array, Width};

/// `changes` holds pairs of a cell and one that it leads to.
///
/// A cell from which no change leads to a wanted one gets 0. Between the others a change may be taken either way.
/// That is a weaker bound, but one change then alters it by at most 1, so that moves keep few different costs.
pub fn fill(table: &mut Array, length: usize, wanted: &[u64], changes: &[u64]) {
    let changes = changes.as_chunks::<2>().0;
    let backward = changes.iter().map(|&[from, to]| [to, from]);
    let mut steps = vec![0; length];
    search(&mut steps, wanted, backward.clone().collect());
    let is_live = |&[from, to]: &[u64; 2]| steps[from as usize] != 0 && steps[to as usize] != 0;
    let either_way = backward.chain(changes.iter().copied()).filter(is_live);
    table.zeros(Width::U16, length);
    search(table.items_mut(), wanted, either_way.collect());
}

/// Gives each cell that is reached 1 more than its number of steps, saturating.
fn search(steps: &mut [u16], sources: &[u64], mut edges: Vec<[u64; 2]>) {
    edges.sort_unstable();
    let mut pending: VecDeque<(u64, u16)> = sources.iter().map(|&cell| (cell, 1)).collect();
    while let Some((cell, count)) = pending.pop_front() {
        if steps[cell as usize] == 0 {
            steps[cell as usize] = count;
            let later = &edges[edges.partition_point(|edge| edge[0] < cell)..];
            let from_cell = later.iter().take_while(|edge| edge[0] == cell);
            pending.extend(from_cell.map(|edge| (edge[1], count.saturating_add(1))));
        }
    }
}
