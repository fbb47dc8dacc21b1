//! Random choices that a seed repeats.

use proptest::prelude::Rng as _;
use proptest::test_runner::{RngAlgorithm, TestRng};

pub struct Dice(TestRng);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Dice(TestRng::from_seed(
            RngAlgorithm::ChaCha,
            &seed.to_le_bytes().repeat(4),
        ))
    }

    pub fn below(&mut self, bound: usize) -> usize {
        self.0.next_u32() as usize % bound
    }

    pub fn one_in(&mut self, odds: usize) -> bool {
        self.below(odds) == 0
    }

    pub fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())]
    }

    pub fn maybe<'a>(&mut self, odds: usize, options: &[&'a str]) -> &'a str {
        self.usually("", odds, options)
    }

    /// One of `options` once in so many times, and otherwise `usual`.
    pub fn usually<'a>(&mut self, usual: &'a str, odds: usize, options: &[&'a str]) -> &'a str {
        if self.one_in(odds) {
            self.pick(options)
        } else {
            usual
        }
    }

    /// Rows drawn from `symbols`, with each of `once` on a cell of its own.
    pub fn grid(&mut self, rows: usize, cols: usize, symbols: &str, once: &str) -> String {
        let symbols: Vec<char> = symbols.chars().collect();
        let mut cells: Vec<char> = (0..rows * cols).map(|_| self.pick(&symbols)).collect();
        let mut free: Vec<usize> = (0..cells.len()).collect();
        for symbol in once.chars().take(cells.len()) {
            cells[free.swap_remove(self.below(free.len()))] = symbol;
        }
        cells
            .chunks(cols)
            .map(|row| row.iter().collect::<String>() + "\n")
            .collect()
    }
}
