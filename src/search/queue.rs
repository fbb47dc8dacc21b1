//! One queue for all costs: a ring of buckets for the near future, and a heap for the rest.
//!
//! With unit costs it works as a FIFO, with costs of 0 and 1 as a deque, and with small costs as Dial's.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::layout::Source;

const RING: usize = 256;

pub struct Queue {
    /// An empty bucket holds no memory: it takes a spare when it gets its first node.
    ring: Box<[Vec<Source>; RING]>,
    occupied: [u64; RING / 64],
    spares: Vec<Vec<Source>>,
    far: BinaryHeap<Reverse<(u64, Source)>>,
    now: u64,
}

impl Default for Queue {
    fn default() -> Self {
        Self {
            ring: Box::new([const { Vec::new() }; RING]),
            occupied: [0; RING / 64],
            spares: Vec::new(),
            far: BinaryHeap::new(),
            now: 0,
        }
    }
}

impl Queue {
    /// `key` must not be less than the last one taken.
    #[inline]
    pub fn push(&mut self, key: u64, node: Source) {
        let bucket = &mut self.ring[key as usize % RING];
        if key - self.now < RING as u64 && bucket.len() < bucket.capacity() {
            bucket.push(node);
        } else {
            self.push_slowly(key, node);
        }
    }

    #[inline(never)]
    fn push_slowly(&mut self, key: u64, node: Source) {
        if key - self.now >= RING as u64 {
            return self.far.push(Reverse((key, node)));
        }
        let slot = key as usize % RING;
        if self.ring[slot].capacity() == 0 {
            self.ring[slot] = self.spares.pop().unwrap_or_default();
            self.occupied[slot / 64] |= 1 << (slot % 64);
        }
        self.ring[slot].push(node);
    }

    #[inline]
    fn next_in_ring(&self) -> Option<u64> {
        let (mut key, end) = (self.now, self.now + RING as u64);
        while key < end {
            let ahead = self.occupied[key as usize % RING / 64] >> (key % 64);
            if ahead != 0 {
                return Some(key + u64::from(ahead.trailing_zeros()));
            }
            key = (key | 63) + 1;
        }
        None
    }

    /// Replaces `bucket` with the nodes of the least key.
    #[inline]
    pub fn take(&mut self, bucket: &mut Vec<Source>) -> Option<u64> {
        bucket.clear();
        let near = self.next_in_ring();
        self.now = near
            .into_iter()
            .chain(self.far.peek().map(|Reverse((key, _))| *key))
            .min()?;
        if near == Some(self.now) {
            let slot = self.now as usize % RING;
            self.occupied[slot / 64] &= !(1 << (slot % 64));
            let spent = std::mem::replace(bucket, std::mem::take(&mut self.ring[slot]));
            self.spares.extend((spent.capacity() > 0).then_some(spent));
        }
        while let Some(&Reverse((_, node))) =
            self.far.peek().filter(|Reverse((key, _))| *key == self.now)
        {
            bucket.push(node);
            self.far.pop();
        }
        Some(self.now)
    }

    /// Empties the queue for another search, showing what was left in it.
    pub fn drain(&mut self, mut left: impl FnMut(&[Source])) {
        std::mem::take(&mut self.far)
            .into_iter()
            .for_each(|Reverse((_, node))| left(&[node]));
        let mut bucket = self.spares.pop().unwrap_or_default();
        while self.take(&mut bucket).is_some() {
            left(&bucket);
        }
        self.spares.push(bucket);
        self.now = 0;
    }

    pub fn bytes(&self) -> usize {
        size_of::<Source>() * (self.ring.iter().map(Vec::len).sum::<usize>() + 2 * self.far.len())
    }
}
