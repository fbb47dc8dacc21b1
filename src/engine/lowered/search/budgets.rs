//! Drops the arrivals that others dominate.
//!
//! A label holds the reserve of the last arrival that passed. With several budgets, earlier ones may be better in
//! another budget. They and the label are the node's *Pareto front*.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::run::LoweredSearch;
use crate::engine::lowered::kernel::{Array, with_item_type};
use crate::engine::lowered::lower::{LABELS, Packing};

/// About what an entry of the map takes, with the room that the map keeps spare.
const BYTES_PER_FRONT: usize = 80;

/// By the index of a label, the rest of its front. Most have none.
#[derive(Default)]
pub struct Fronts {
    rests: FxHashMap<usize, SmallVec<[u64; 2]>>,
    reserves: usize,
}

impl Fronts {
    pub fn clear(&mut self) {
        if !self.rests.is_empty() {
            *self = Self::default();
        }
    }

    pub fn bytes(&self) -> usize {
        self.rests.len() * BYTES_PER_FRONT + 2 * self.reserves * size_of::<u64>()
    }

    /// Adds a node to its front, unless that dominates it. Says whether it did.
    #[inline]
    fn admit(&mut self, node: u64, packing: &Packing, labels: &mut Array) -> bool {
        let (index, reserve) = (packing.label(node), packing.reserve(node));
        let dominates = |one, other| packing.reserves.dominates(one, other);
        let held = labels.get(index).unwrap_or(0) as u64;
        if dominates(held, reserve) {
            return false;
        }
        if held != 0 && packing.has_several_budgets() {
            if let Some(rest) = self.rests.get_mut(&index) {
                if rest.iter().any(|&other| dominates(other, reserve)) {
                    return false;
                }
                self.reserves -= rest.len();
                rest.retain(|other| !dominates(reserve, *other));
                self.reserves += rest.len();
            }
            if !dominates(reserve, held) {
                self.rests.entry(index).or_default().push(held);
                self.reserves += 1;
            }
        }
        labels.set(index, reserve as i64);
        true
    }
}

impl LoweredSearch<'_> {
    /// Moves the records whose nodes join their fronts to the start, and gives the words that they take.
    pub(super) fn keep_undominated(&mut self, records: &mut [u64], words: usize) -> usize {
        let labels = self.memory.table_mut(LABELS);
        let mut kept = 0;
        for first in (0..records.len()).step_by(words) {
            if self
                .scratch
                .fronts
                .admit(records[first], &self.lowered.packing, labels)
            {
                for word in 0..words {
                    records[kept + word] = records[first + word];
                }
                kept += words;
            }
        }
        kept
    }

    /// Of nodes that have joined their fronts at one cost, drops those that a later one has pushed out.
    pub(super) fn drop_superseded<T: Copy>(
        &self,
        all: &mut Vec<T>,
        first: usize,
        node_of: impl Fn(T) -> u64,
    ) {
        let (packing, labels) = (&self.lowered.packing, self.memory.table(LABELS));
        let rests = &self.scratch.fronts.rests;
        let mut kept = first;
        with_item_type!(labels.width(), Item => {
            let labels = labels.items::<Item>();
            for place in first..all.len() {
                let node = node_of(all[place]);
                let (index, reserve) = (packing.label(node), packing.reserve(node));
                let is_in_rest = || rests.get(&index).is_some_and(|rest| rest.contains(&reserve));
                all[kept] = all[place];
                kept += usize::from((labels[index] == reserve as Item) | (!rests.is_empty() && is_in_rest()));
            }
        });
        all.truncate(kept);
    }
}
