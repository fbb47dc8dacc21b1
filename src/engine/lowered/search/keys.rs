//! Numbers the keys of states as they are met, by open addressing.

use crate::base::pages::Pages;
use crate::engine::lowered::kernel::{Array, Width};

const FIRST_SLOTS: usize = 256;
/// The next search keeps the slots, unless this one left nearly all of them empty.
const MOST_SLOTS_KEPT_PER_KEY: usize = 16;
/// About as many slots as stay in the cache.
const CACHED_SLOTS: usize = 1 << 14;
/// The golden ratio, which spreads the bits of a key over the top of its hash.
const MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15;

/// The two halves of a hash, and the key's number plus one. An empty slot is all zeros.
type Slot = [u32; 3];

#[derive(Default)]
pub struct KeyIndex {
    slots: Pages<Slot>,
    count: usize,
}

/// For a key of one word it is a bijection, so that equal hashes mean equal keys.
#[inline]
fn hash(key: &[u64]) -> u64 {
    key.iter().fold(0, |hash: u64, word| {
        (hash.rotate_left(29) ^ word).wrapping_mul(MULTIPLIER)
    })
}

impl KeyIndex {
    pub fn clear(&mut self, keys: &mut Array) {
        if !self.slots.is_empty()
            && self.slots.len() <= FIRST_SLOTS.max(MOST_SLOTS_KEPT_PER_KEY * self.count)
        {
            self.slots.fill([0; 3]);
        } else {
            self.slots = Pages::zeroed(FIRST_SLOTS);
        }
        self.count = 0;
        keys.reshape(Width::I64, 0);
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// How many keys fit before it must grow.
    pub fn capacity(&self) -> usize {
        self.slots.len() / 2
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.slots[..])
    }

    #[inline]
    fn first_slot(high: u32, slots: usize) -> usize {
        ((u64::from(high) * slots as u64) >> 32) as usize
    }

    pub fn double(&mut self) {
        let mut grown = Pages::<Slot>::zeroed(2 * self.slots.len());
        let slots = &mut grown[..];
        for &slot in self.slots.iter().filter(|slot| slot[2] != 0) {
            let mut at = Self::first_slot(slot[0], slots.len());
            while slots[at][2] != 0 {
                at = (at + 1) & (slots.len() - 1);
            }
            slots[at] = slot;
        }
        self.slots = grown;
    }

    /// Gives each record's node the number of its key, which follows its first `words` words. There must be
    /// room for that many more keys, here and in `keys`.
    pub fn number_all(
        &mut self,
        records: &mut [u64],
        words: usize,
        key_words: usize,
        shift: u32,
        keys: &mut [u64],
    ) {
        match key_words {
            1 => self.number_each(records, words, 1, shift, keys),
            2 => self.number_each(records, words, 2, shift, keys),
            _ => self.number_each(records, words, key_words, shift, keys),
        }
    }

    #[inline(always)]
    fn number_each(
        &mut self,
        records: &mut [u64],
        words: usize,
        key_words: usize,
        shift: u32,
        keys: &mut [u64],
    ) {
        let slots = &mut self.slots[..];
        let first_slot =
            |hash: u64, slots: &[Slot]| Self::first_slot((hash >> 32) as u32, slots.len());
        if slots.len() > CACHED_SLOTS {
            // Reading every first slot ahead lets the misses of the cache overlap.
            let mut read = 0;
            for record in records.chunks_exact(words + key_words) {
                read |= slots[first_slot(hash(&record[words..][..key_words]), slots)][2];
            }
            std::hint::black_box(read);
        }
        for record in records.chunks_exact_mut(words + key_words) {
            let key = &record[words..][..key_words];
            let hash = hash(key);
            let [high, low] = [(hash >> 32) as u32, hash as u32];
            let mut at = first_slot(hash, slots);
            let number = loop {
                let slot = slots[at];
                let Some(number) = (slot[2] as usize).checked_sub(1) else {
                    keys[self.count * key_words..][..key_words].copy_from_slice(key);
                    self.count += 1;
                    slots[at] = [high, low, self.count as u32];
                    break self.count - 1;
                };
                if slot[0] == high
                    && slot[1] == low
                    && (key_words == 1 || keys[number * key_words..][..key_words] == *key)
                {
                    break number;
                }
                at = (at + 1) & (slots.len() - 1);
            };
            record[0] |= (number as u64) << shift;
        }
    }
}
