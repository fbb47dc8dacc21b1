//! A radix heap. A push takes constant time, which suits keys of which most are never taken.

const BINS: usize = u64::BITS as usize;
/// A bin with no more room than this keeps it when it is emptied.
const SMALL_BIN: usize = 1024;

/// Each key must be greater than the last one taken, and than 0.
pub struct RadixHeap<T> {
    /// By the highest bit in which their keys differ from `last`. So a lower bin has only lesser keys.
    bins: [Vec<(u64, T)>; BINS],
    /// The least key of each bin, or `u64::MAX`.
    least_keys: [u64; BINS],
    /// A bit for each bin that is not empty.
    occupied: u64,
    last: u64,
}

impl<T> Default for RadixHeap<T> {
    fn default() -> Self {
        Self {
            bins: [const { Vec::new() }; BINS],
            least_keys: [u64::MAX; BINS],
            occupied: 0,
            last: 0,
        }
    }
}

impl<T> RadixHeap<T> {
    #[inline]
    pub fn push(&mut self, key: u64, item: T) {
        let bin = (key ^ self.last).ilog2() as usize;
        self.bins[bin].push((key, item));
        self.least_keys[bin] = self.least_keys[bin].min(key);
        self.occupied |= 1 << bin;
    }

    #[inline]
    fn lowest_bin(&self) -> Option<usize> {
        (self.occupied != 0).then(|| self.occupied.trailing_zeros() as usize)
    }

    #[inline]
    pub fn least(&self) -> Option<u64> {
        Some(self.least_keys[self.lowest_bin()?])
    }

    /// Moves the items of the least key to `taken`. The rest of their bin goes to lower ones.
    pub fn take_least(&mut self, taken: &mut Vec<T>) {
        let Some(bin) = self.lowest_bin() else { return };
        self.occupied ^= 1 << bin;
        self.last = std::mem::replace(&mut self.least_keys[bin], u64::MAX);
        let mut entries = std::mem::take(&mut self.bins[bin]);
        for (key, item) in entries.drain(..) {
            if key == self.last {
                taken.push(item);
            } else {
                self.push(key, item);
            }
        }
        if entries.capacity() <= SMALL_BIN {
            self.bins[bin] = entries;
        }
    }

    pub fn clear(&mut self) {
        while let Some(bin) = self.lowest_bin() {
            self.occupied ^= 1 << bin;
            self.least_keys[bin] = u64::MAX;
            self.bins[bin].clear();
        }
        self.last = 0;
    }

    pub fn bytes(&self) -> usize {
        size_of::<(u64, T)>() * self.bins.iter().map(Vec::len).sum::<usize>()
    }
}
