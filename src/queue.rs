//! One queue for all costs: a ring of buckets for the near future, and a heap for the rest.
//!
//! With unit costs it works as a FIFO, with costs of 0 and 1 as a deque, and with small costs as Dial's.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use memchr::memchr;

/// Keys less than this far ahead have a bucket.
const RING: usize = 1024;

/// A bucket with no more room than this keeps it when it is emptied.
const SMALL_BUCKET: usize = 16;

pub struct Queue<T> {
    /// An empty bucket holds little memory: it takes a spare if it needs more.
    ring: Box<[Vec<T>; RING]>,
    /// 1 for each bucket that is not empty. A byte each, so that no push waits for the one before.
    occupied: Box<[u8; RING]>,
    spares: Vec<Vec<T>>,
    far: BinaryHeap<Reverse<(u64, T)>>,
    now: u64,
}

impl<T: Ord> Default for Queue<T> {
    fn default() -> Self {
        Self {
            ring: Box::new([const { Vec::new() }; RING]),
            occupied: Box::new([0; RING]),
            spares: Vec::new(),
            far: BinaryHeap::new(),
            now: 0,
        }
    }
}

impl<T: Copy + Ord> Queue<T> {
    /// A key less than the last one taken counts as that.
    #[inline]
    pub fn push(&mut self, key: u64, node: T) {
        self.extend(&[node], |_| Some(key));
    }

    /// Pushes each node that has a key.
    #[inline(always)]
    pub fn extend(&mut self, nodes: &[T], key: impl Fn(T) -> Option<u64>) {
        let now = self.now;
        let ring = &mut *self.ring;
        let occupied = &mut *self.occupied;
        let mut push = |node: T| {
            let Some(key) = key(node) else { return };
            let key = key.max(now);
            if key - now >= RING as u64 {
                return push_far(&mut self.far, key, node);
            }
            let slot = key as usize % RING;
            occupied[slot] = 1;
            let bucket = &mut ring[slot];
            if bucket.len() < bucket.capacity() {
                bucket.push(node);
            } else {
                push_on_full(bucket, node, &mut self.spares);
            }
        };
        // Each node is loaded a push ahead. Many processors begin no load while the address of an earlier
        // store is unknown.
        let Some((&(mut waiting), rest)) = nodes.split_first() else {
            return;
        };
        for &next in rest {
            push(std::mem::replace(&mut waiting, next));
        }
        push(waiting);
    }

    #[inline]
    fn next_in_ring(&self) -> Option<u64> {
        if self.occupied[self.now as usize % RING] != 0 {
            return Some(self.now);
        } else if self.occupied[(self.now as usize).wrapping_add(1) % RING] != 0 {
            return Some(self.now + 1);
        }
        let (behind, ahead) = self.occupied.split_at(self.now as usize % RING);
        let distance = memchr(1, ahead).or_else(|| Some(ahead.len() + memchr(1, behind)?))?;
        Some(self.now + distance as u64)
    }

    /// Adds to `bucket` the nodes that have been pushed since with the last key taken.
    #[inline]
    pub fn take_more(&mut self, bucket: &mut Vec<T>) {
        let slot = self.now as usize % RING;
        if std::mem::take(&mut self.occupied[slot]) != 0 {
            bucket.append(&mut self.ring[slot]);
        }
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
            self.occupied[slot] = 0;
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

#[inline(never)]
fn push_far<T: Ord>(far: &mut BinaryHeap<Reverse<(u64, T)>>, key: u64, node: T) {
    far.push(Reverse((key, node)));
}

#[cold]
fn push_on_full<T>(bucket: &mut Vec<T>, node: T, spares: &mut Vec<Vec<T>>) {
    if bucket.capacity() == 0
        && let Some(spare) = spares.pop()
    {
        *bucket = spare;
    }
    bucket.push(node);
}
