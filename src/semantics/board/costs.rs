//! The least cost of each cell.

use super::{Numbers, Size};
use crate::Cell;

/// A row is read in parts of this many cells.
const PART: usize = 256;

/// Costs by rank.
#[derive(Debug)]
pub enum CellCosts {
    /// Each cost plus 1, and so 0 where there is none, in the narrowest type that holds them. The greatest wraps round.
    Dense(Numbers),
    /// The ranks that have a cost, rising, each with that cost.
    Sparse(Vec<(u32, i64)>),
}

impl CellCosts {
    #[inline]
    pub fn get(&self, rank: usize) -> Option<i64> {
        match self {
            Self::Dense(raised) => Some(raised.get(rank).wrapping_sub(1)).filter(|&cost| cost >= 0),
            Self::Sparse(costs) => {
                let place = costs.binary_search_by_key(&rank, |&(rank, _)| rank as usize);
                Some(costs[place.ok()?].1)
            }
        }
    }

    /// Fills `out` from the rank `first` on, with -1 where there is no cost.
    pub fn copy_to(&self, first: usize, out: &mut [i64]) {
        match self {
            Self::Dense(raised) => raised.map_into(first, out, |raised| raised.wrapping_sub(1)),
            Self::Sparse(_) => {
                for (slot, rank) in out.iter_mut().zip(first..) {
                    *slot = self.get(rank).unwrap_or(-1);
                }
            }
        }
    }

    /// Visits the cells that have a cost, in reading order.
    #[inline]
    pub fn for_each_reached(&self, size: Size, mut visit: impl FnMut(Cell)) {
        let raised = match self {
            Self::Dense(raised) => raised,
            Self::Sparse(costs) => {
                let ranks = costs.iter().map(|&(rank, _)| rank as usize);
                return ranks
                    .for_each(|rank| visit(size.cell(rank / size.width, rank % size.width)));
            }
        };
        let mut is_reached = [false; PART];
        let mut cols = [0; PART];
        for line in 0..size.depth * size.height {
            for first in (0..size.width).step_by(PART) {
                let part = &mut is_reached[..PART.min(size.width - first)];
                raised.map_into(line * size.width + first, part, |raised| raised != 0);
                // Listing them first takes no branch for each cell.
                let mut count = 0;
                for (col, &is_reached) in (first as i64..).zip(&*part) {
                    cols[count % PART] = col;
                    count += usize::from(is_reached);
                }
                let start = size.cell(line, 0);
                cols[..count]
                    .iter()
                    .for_each(|&col| visit(Cell { col, ..start }));
            }
        }
    }

    /// How many cells have a cost.
    pub fn reached(&self) -> usize {
        match self {
            Self::Dense(raised) => raised.count_not_zero(),
            Self::Sparse(costs) => costs.len(),
        }
    }

    pub fn bytes(&self) -> usize {
        match self {
            Self::Dense(raised) => raised.bytes(),
            Self::Sparse(costs) => size_of_val(&costs[..]),
        }
    }
}
