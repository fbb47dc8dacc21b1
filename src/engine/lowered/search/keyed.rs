//! The offers that a kernel cannot label: those whose key has no number yet, and counted ones.

use super::run::{LoweredSearch, Offer};
use super::{Interruption, Reached, Setback, labels};
use crate::base::meter::Account;
use crate::base::shortcut::Shortcuts;
use crate::engine::lowered::kernel::Width;
use crate::engine::lowered::lower::{
    COUNTS, FRESH, GOALS, KEYED, KEYS, LABELS, LATE, Labels, Lowered, NUMBERS,
};
use crate::semantics::moves::Moves;

/// Rows of labels are given up for hashing once they take this much, and this much for each node met.
const FEWEST_WASTED_BYTES: usize = 32 << 20;
const MOST_BYTES_PER_NODE: usize = 64;
/// Hashing a node takes about as long as clearing this many bytes of an array.
const BYTES_CLEARED_PER_HASH: u64 = if cfg!(test) { 16 } else { 256 };

impl LoweredSearch<'_> {
    /// Makes room for this many more keys, and for their labels.
    pub(super) fn reserve_keys(
        &mut self,
        more: usize,
        moves: &mut Moves,
    ) -> Result<(), Interruption> {
        let Lowered { packing, plan, .. } = &*self.lowered;
        let wanted = self.scratch.keys.count() + more;
        let nodes_met = self.scratch.expanded.max(wanted as u64);
        if plan
            .array_bytes
            .is_some_and(|bytes| nodes_met * BYTES_CLEARED_PER_HASH > bytes)
        {
            return Err(Interruption::Retry(Setback::ManyKeys));
        } else if wanted > 1 << packing.number_bits() {
            return Err(match packing.number_shift {
                0 => Interruption::Unfit,
                _ => Interruption::Retry(Setback::EmptyRows),
            });
        }
        while self.scratch.keys.capacity() < wanted {
            moves.meter_mut().charge(
                Account::Search,
                self.bytes() + 2 * self.scratch.keys.bytes(),
            )?;
            self.scratch.keys.double();
        }
        let room = self.memory.table(KEYS).len() / packing.key_words;
        if wanted <= room {
            return Ok(());
        }
        let room = wanted.max(2 * room);
        let nodes = room << packing.number_shift;
        let label_bytes = nodes * plan.labels.bits() as usize / 8;
        let all_bytes = self.bytes() + label_bytes + room * packing.key_words * size_of::<u64>();
        let charged = moves.meter_mut().charge(Account::Search, all_bytes);
        let is_wasteful = label_bytes / MOST_BYTES_PER_NODE > self.scratch.expanded as usize;
        if packing.number_shift > 0
            && is_wasteful
            && (label_bytes > FEWEST_WASTED_BYTES || charged.is_err())
        {
            return Err(Interruption::Retry(Setback::EmptyRows));
        }
        charged?;
        self.memory.table_mut(KEYS).grow(room * packing.key_words);
        self.memory
            .table_mut(LABELS)
            .grow(labels::shape(plan.labels, nodes).1);
        if labels::has_counts(plan.labels) {
            self.memory.table_mut(COUNTS).grow(nodes);
        }
        Ok(())
    }

    /// Gives each record's node the number of its key, which follows its first `words` words. Room must be reserved.
    pub(super) fn number_keys(&mut self, records: &mut [u64], words: usize) {
        let packing = &self.lowered.packing;
        let keys = self.memory.table_mut(KEYS).items_mut();
        (self.scratch.keys).number_all(
            records,
            words,
            packing.key_words,
            packing.number_shift,
            keys,
        );
        if packing.short_key_bits.is_some() {
            let numbers = self.memory.table_mut(NUMBERS).items_mut::<u32>();
            for record in records.chunks_exact(words + 1) {
                numbers[record[words] as usize] =
                    (packing.label(record[0]) >> packing.number_shift) as u32 + 1;
            }
        }
    }

    /// Forgets the keys of the last search.
    pub(super) fn clear_keys(&mut self) {
        if self.memory.table(NUMBERS).len() > 0 {
            for number in 0..self.scratch.keys.count() {
                let key = self.memory.table(KEYS).items::<u64>()[number];
                self.memory.table_mut(NUMBERS).set(key as usize, 0);
            }
        }
        let numbers = self.memory.table_mut(NUMBERS);
        let length = self
            .lowered
            .packing
            .short_key_bits
            .map_or(0, |bits| 1 << bits);
        numbers.zeros_past(numbers.bytes(), Width::U32, length);
        self.scratch.keys.clear(self.memory.table_mut(KEYS));
    }

    /// With levels, they all arrive at `time`.
    #[inline(always)]
    pub(super) fn offer_unlabelled(
        &mut self,
        time: Option<u64>,
        moves: &mut Moves,
    ) -> Result<(), Interruption> {
        if self.memory.list(KEYED).is_empty() {
            return Ok(());
        }
        let mut records = std::mem::take(&mut self.scratch.taken);
        self.memory.swap(KEYED, &mut records);
        let result = self.offer_records(records.words_mut(), time, moves);
        self.scratch.taken = records;
        result
    }

    #[inline(never)]
    fn offer_records(
        &mut self,
        records: &mut [u64],
        time: Option<u64>,
        moves: &mut Moves,
    ) -> Result<(), Interruption> {
        let words = self.plan().record_words();
        let key_words = self.lowered.packing.key_words;
        let length = words + key_words;
        if key_words > 0 {
            self.reserve_keys(records.len() / length, moves)?;
            if let Some(time) = time
                && self.is_last_level(time)
                && !self.has_goal(records, time, moves)?
            {
                return Ok(());
            }
            self.number_keys(records, words);
        }
        if self.plan().labels == Labels::Bits && words == 1 {
            let (fresh, labels) = self.memory.list_and_table(FRESH, LABELS);
            let bits = labels.items_mut::<u64>();
            fresh.extend_where(records.iter().step_by(length).copied(), |node| {
                let word = &mut bits[node as usize / 64];
                let before = std::mem::replace(word, *word | 1 << (node % 64));
                before != *word
            });
            return Ok(());
        }
        for record in records.chunks_exact(length) {
            let at = Reached {
                cost: time.unwrap_or_else(|| record[1]),
                node: record[0],
            };
            self.offer(Offer {
                at,
                parent: record[words - 1],
            })?;
        }
        Ok(())
    }

    /// Takes the landings of `LATE` that are within the limit.
    pub(super) fn take_late(&mut self, moves: &mut Moves) -> Result<Vec<Offer>, Interruption> {
        let mut records = self.memory.list(LATE).to_vec();
        self.memory.clear(LATE);
        let key_words = self.lowered.packing.key_words;
        if key_words > 0 {
            self.reserve_keys(records.len() / (3 + key_words), moves)?;
            self.number_keys(&mut records, 3);
        }
        let offers = records.chunks_exact(3 + key_words).map(|record| Offer {
            at: Reached {
                node: record[0],
                cost: record[1],
            },
            parent: record[2],
        });
        Ok(offers.filter(|offer| offer.at.cost <= self.limit).collect())
    }

    /// Whether nodes that arrive now are of use only if they are goals.
    fn is_last_level(&self, time: u64) -> bool {
        self.plan().takes(Shortcuts::LAST_LEVEL)
            && time + self.plan().least_useful_cost as u64 > self.limit
    }

    /// Tests keyed records for the goal without hashing them. Each gets a temporary number that no key has yet.
    fn has_goal(
        &mut self,
        records: &[u64],
        time: u64,
        moves: &mut Moves,
    ) -> Result<bool, Interruption> {
        let words = self.plan().record_words();
        let Lowered { packing, .. } = &*self.lowered;
        let first = self.scratch.keys.count();
        let keys = &mut self.memory.table_mut(KEYS).items_mut::<u64>()[first * packing.key_words..];
        let mut temporary = std::mem::take(&mut self.scratch.temporary);
        temporary.clear();
        let places = keys.chunks_exact_mut(packing.key_words).zip(first as u64..);
        for (record, (key, number)) in records.chunks_exact(words + packing.key_words).zip(places) {
            for (slot, &word) in key.iter_mut().zip(&record[words..]) {
                *slot = word;
            }
            temporary.extend(std::iter::repeat_n(
                record[0] | number << packing.number_shift,
                words,
            ));
        }
        self.list_goals(&temporary, words, Some(time), moves)?;
        self.scratch.temporary = temporary;
        let has_goal = !self.memory.list(GOALS).is_empty();
        self.memory.clear(GOALS);
        Ok(has_goal)
    }
}
