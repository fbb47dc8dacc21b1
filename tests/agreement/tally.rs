//! Counts what the random tests really ran, so that none passes by running nothing.

use std::collections::BTreeMap;

#[derive(Debug, Default)]
pub struct Tally(BTreeMap<String, usize>);

impl Tally {
    pub fn count(&mut self, what: &str) {
        *self.0.entry(what.into()).or_default() += 1;
    }

    pub fn add(&mut self, other: &Self) {
        for (what, count) in &other.0 {
            *self.0.entry(what.clone()).or_default() += count;
        }
    }

    pub fn of(&self, what: &str) -> usize {
        self.0.get(what).copied().unwrap_or(0)
    }

    /// `least` is for a long run. Fewer seeds need less.
    pub fn demand(&self, all: &[&str], least: usize) {
        const LONG_RUN: usize = 4000;
        let least = least * super::seeds().count().min(LONG_RUN) / LONG_RUN;
        for what in all {
            assert!(self.of(what) >= least, "too little of `{what}`: {self:#?}");
        }
    }

    /// At most one in twenty, but for a few that a short run may meet by chance.
    pub fn demand_rare(&self, rare: &str, usual: &str) {
        assert!(
            self.of(rare) <= 5 + self.of(usual) / 20,
            "too much of `{rare}`: {self:#?}"
        );
    }

    /// What is skipped must be the lesser part.
    pub fn demand_mostly(&self, wanted: &str, skipped: &str) {
        assert!(
            self.of(wanted) > 3 * self.of(skipped),
            "too much of `{skipped}`: {self:#?}"
        );
    }
}
