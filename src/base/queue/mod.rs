//! One queue for all costs: a ring of buckets for the near future, and a heap for the rest.
//!
//! With unit costs it works as a FIFO, with costs of 0 and 1 as a deque, and with small costs as Dial's.

mod radix;

use memchr::memchr;

use radix::RadixHeap;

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
    far: RadixHeap<T>,
    now: u64,
}

impl<T> Default for Queue<T> {
    fn default() -> Self {
        Self {
            ring: Box::new([const { Vec::new() }; RING]),
            occupied: Box::new([0; RING]),
            spares: Vec::new(),
            far: RadixHeap::default(),
            now: 0,
        }
    }
}

impl<T: Copy> Queue<T> {
    /// A key less than the last one taken counts as that.
    #[inline]
    pub fn push(&mut self, key: u64, node: T) {
        let key = key.max(self.now);
        if key - self.now >= RING as u64 {
            return self.far.push(key, node);
        }
        let slot = key as usize % RING;
        self.occupied[slot] = 1;
        let bucket = &mut self.ring[slot];
        if bucket.capacity() == 0
            && let Some(spare) = self.spares.pop()
        {
            *bucket = spare;
        }
        bucket.push(node);
    }

    /// Pushes each node that has a key.
    #[inline(always)]
    pub fn extend(&mut self, mut nodes: &[T], key: impl Fn(T) -> Option<u64> + Copy) {
        while let Some((&node, rest)) = self.push_quickly(nodes, key).split_first() {
            if let Some(key) = key(node) {
                self.push(key, node);
            }
            nodes = rest;
        }
    }

    /// Pushes all but the last node, while their buckets have room, and gives the rest.
    /// With no call in it, the loop keeps all its values in registers.
    #[inline(never)]
    fn push_quickly<'n>(&mut self, nodes: &'n [T], key: impl Fn(T) -> Option<u64>) -> &'n [T] {
        let (now, ring, occupied) = (self.now, &mut *self.ring, &mut *self.occupied);
        let key = |node| key(node).unwrap_or(now.wrapping_sub(1));
        let Some(&first) = nodes.first() else {
            return nodes;
        };
        // Each key is loaded a push ahead. Many processors begin no load while the address of an earlier
        // store is unknown.
        let mut next_key = key(first);
        let mut rest = nodes;
        while let &[node, next, ..] = rest {
            let key = std::mem::replace(&mut next_key, key(next));
            let slot = key as usize % RING;
            let bucket = &mut ring[slot];
            if key.wrapping_sub(now) >= RING as u64 || bucket.len() == bucket.capacity() {
                break;
            }
            bucket.push(node);
            occupied[slot] = 1;
            rest = &rest[1..];
        }
        rest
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
        self.now = near.into_iter().chain(self.far.least()).min()?;
        if near == Some(self.now) {
            let slot = self.now as usize % RING;
            self.occupied[slot] = 0;
            std::mem::swap(bucket, &mut self.ring[slot]);
            if self.ring[slot].capacity() > SMALL_BUCKET {
                self.spares.push(std::mem::take(&mut self.ring[slot]));
            }
        }
        if self.far.least() == Some(self.now) {
            self.far.take_least(bucket);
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
        size_of::<T>() * self.ring.iter().map(Vec::len).sum::<usize>() + self.far.bytes()
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::Queue;

    #[test]
    fn near_and_far_keys_come_out_in_order() {
        let mut random = oorandom::Rand64::new(1);
        let mut queue = Queue::default();
        for _ in 0..20 {
            let mut expected: BTreeMap<u64, Vec<[u64; 2]>> = BTreeMap::new();
            let (mut now, mut bucket) = (0, Vec::new());
            for round in 0..2000 {
                let spread = 1 << random.rand_range(0..50);
                let nodes = [(); 5].map(|()| [round, now + random.rand_range(0..spread)]);
                let key = |[_, cost]: [u64; 2]| (cost % 7 != 1).then_some(cost);
                queue.extend(&nodes, key);
                for node in nodes.into_iter().filter(|&node| key(node).is_some()) {
                    expected.entry(node[1]).or_default().push(node);
                }
                let Some(least) = queue.take(&mut bucket) else {
                    assert!(expected.is_empty());
                    continue;
                };
                now = least;
                bucket.sort_unstable();
                assert_eq!(expected.pop_first(), Some((now, bucket.clone())));
            }
            queue.clear();
        }
    }
}
