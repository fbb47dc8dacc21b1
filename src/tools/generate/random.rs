//! Random numbers that are the same on every machine. They depend on no float and no pointer width.

use std::ops::RangeInclusive;

use oorandom::Rand64;

pub struct Random(Rand64);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(Rand64::new(seed.into()))
    }

    /// An empty range gives its start.
    pub fn within(&mut self, range: RangeInclusive<i64>) -> i64 {
        let (low, high) = range.into_inner();
        let span = u128::from(high.max(low).abs_diff(low)) + 1;
        low.wrapping_add_unsigned(((u128::from(self.0.rand_u64()) * span) >> 64) as u64)
    }

    /// Like `within`, but favours the low end.
    pub fn low(&mut self, range: RangeInclusive<i64>) -> i64 {
        self.within(range.clone()).min(self.within(range))
    }

    pub fn below(&mut self, count: usize) -> usize {
        self.within(0..=count as i64 - 1) as usize
    }

    pub fn percent(&mut self, chance: i64) -> bool {
        self.within(0..=99) < chance
    }

    pub fn pick<'i, T>(&mut self, items: &'i [T]) -> Option<&'i T> {
        items.get(self.below(items.len()))
    }

    /// Up to `count` different items.
    pub fn some_of<T>(&mut self, mut items: Vec<T>, count: usize) -> Vec<T> {
        let count = count.min(items.len());
        for index in 0..count {
            let other = index + self.below(items.len() - index);
            items.swap(index, other);
        }
        items.truncate(count);
        items
    }

    /// Like `below`, but roughly log-uniform, so the first few are picked often however many there are.
    pub fn early(&mut self, count: usize) -> usize {
        let halvings = self.below(count.max(1).ilog2() as usize + 1);
        self.below(count >> halvings)
    }

    pub fn one_of<T: Copy, const N: usize>(&mut self, items: [T; N]) -> T {
        items[self.below(N)]
    }
}
