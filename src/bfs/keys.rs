//! Numbers the keys of states as they are met, by open addressing.

use crate::kernel::{Table, Width};
use crate::pages::Pages;

const FIRST_SLOTS: usize = 256;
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
    pub fn clear(&mut self, keys: &mut Table) {
        if self.slots.len() == FIRST_SLOTS {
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
        self.slots.len() / 8 * 5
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

    /// Reads the slot at which a key's look-up begins, so that the misses of many keys overlap.
    #[inline]
    pub fn touch(&self, key: &[u64]) -> u32 {
        self.slots[Self::first_slot((hash(key) >> 32) as u32, self.slots.len())][2]
    }

    /// There must be room for one more key, here and in `keys`.
    #[inline]
    pub fn number(&mut self, key: &[u64], keys: &mut [u64]) -> u64 {
        let hash = hash(key);
        let [high, low] = [(hash >> 32) as u32, hash as u32];
        let slots = &mut self.slots[..];
        let mut at = Self::first_slot(high, slots.len());
        loop {
            let slot = slots[at];
            if slot[2] == 0 {
                break;
            }
            let number = slot[2] as usize - 1;
            if slot[..2] == [high, low]
                && (key.len() == 1 || keys[number * key.len()..][..key.len()] == *key)
            {
                return number as u64;
            }
            at = (at + 1) & (slots.len() - 1);
        }
        for (own, &word) in keys[self.count * key.len()..].iter_mut().zip(key) {
            *own = word;
        }
        self.count += 1;
        slots[at] = [high, low, self.count as u32];
        self.count as u64 - 1
    }
}
