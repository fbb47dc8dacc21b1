//! One queue for all costs: a ring of buckets for the near future, and a heap for the rest.
//!
//! With unit costs it works as a FIFO, with costs of 0 and 1 as a deque, and with small costs as Dial's.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// Keys less than this far ahead have a bucket.
const RING: usize = 1024;

/// A bucket with no more room than this keeps it when it is emptied.
const SMALL_BUCKET: usize = 16;

pub struct Queue<T> {
    /// An empty bucket holds little memory: it takes a spare if it needs more.
    ring: Box<[Vec<T>; RING]>,
    occupied: [u64; RING / 64],
    spares: Vec<Vec<T>>,
    far: BinaryHeap<Reverse<(u64, T)>>,
    now: u64,
}

impl<T: Ord> Default for Queue<T> {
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

impl<T: Copy + Ord> Queue<T> {
    /// `key` must not be less than the last one taken.
    #[inline]
    pub fn push(&mut self, key: u64, node: T) {
        if key - self.now >= RING as u64 {
            return self.push_far(key, node);
        }
        let slot = key as usize % RING;
        self.occupied[slot / 64] |= 1 << (slot % 64);
        let bucket = &mut self.ring[slot];
        if bucket.capacity() == 0
            && let Some(spare) = self.spares.pop()
        {
            *bucket = spare;
        }
        bucket.push(node);
    }

    #[inline(never)]
    fn push_far(&mut self, key: u64, node: T) {
        self.far.push(Reverse((key, node)));
    }

    #[inline]
    fn next_in_ring(&self) -> Option<u64> {
        let mut key = self.now;
        let end = self.now + RING as u64;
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
    pub fn take(&mut self, bucket: &mut Vec<T>) -> Option<u64> {
        bucket.clear();
        let near = self.next_in_ring();
        self.now = near
            .into_iter()
            .chain(self.far.peek().map(|Reverse((key, _))| *key))
            .min()?;
        if near == Some(self.now) {
            let slot = self.now as usize % RING;
            self.occupied[slot / 64] &= !(1 << (slot % 64));
            std::mem::swap(bucket, &mut self.ring[slot]);
            if self.ring[slot].capacity() > SMALL_BUCKET {
                self.spares.push(std::mem::take(&mut self.ring[slot]));
            }
        }
        while let Some(&Reverse((key, node))) = self.far.peek()
            && key == self.now
        {
            bucket.push(node);
            self.far.pop();
        }
        Some(self.now)
    }

    /// Empties the queue for another search.
    pub fn clear(&mut self) {
        self.far.clear();
        let mut bucket = self.spares.pop().unwrap_or_default();
        while self.take(&mut bucket).is_some() {}
        self.spares.push(bucket);
        self.now = 0;
    }

    pub fn bytes(&self) -> usize {
        size_of::<T>() * (self.ring.iter().map(Vec::len).sum::<usize>() + 2 * self.far.len())
    }
}
