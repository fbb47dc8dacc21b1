//! The least cost of each cell.

use super::Numbers;

/// Costs by rank, in the narrowest type that holds them.
#[derive(Debug)]
pub struct CellCosts {
    /// Each is the cost plus 1, and so 0 where there is none. The greatest cost wraps round.
    raised: Numbers,
}

impl CellCosts {
    pub fn unreached(cells: usize) -> Self {
        Self {
            raised: Numbers::unset(cells),
        }
    }

    pub fn set(&mut self, rank: usize, cost: i64) {
        self.raised.set(rank, cost.wrapping_add(1));
    }

    /// Stores a run of costs, each plus 1 or else 0, from the rank `first` on. Nothing may be stored beyond that yet.
    #[inline]
    pub fn append_raised<T: Copy + Ord + Into<i64>>(&mut self, first: usize, raised: &[T]) {
        let most = raised.iter().copied().max().map_or(0, Into::into);
        self.raised.append(first, raised, 0..=most);
    }

    #[inline]
    pub fn get(&self, rank: usize) -> Option<i64> {
        Some(self.raised.get(rank).wrapping_sub(1)).filter(|&cost| cost >= 0)
    }

    /// Fills `out` from the rank `first` on, with -1 where there is no cost.
    pub fn copy_to(&self, first: usize, out: &mut [i64]) {
        self.raised
            .map_into(first, out, |raised| raised.wrapping_sub(1));
    }

    /// How many cells have a cost.
    pub fn reached(&self) -> usize {
        self.raised.count_not_zero()
    }

    pub fn bytes(&self) -> usize {
        self.raised.bytes()
    }
}
