//! Large buffers. Their users charge for them.

use bytemuck::Pod;
use memmap2::MmapMut;

use crate::error::Fault;
use crate::meter::written_size;
use crate::pages::CAN_MAP;

const CACHE_LINE: usize = 64;
const HUGE_PAGE: usize = 2 << 20;
/// A smaller buffer is quicker to get from the allocator.
const FEWEST_BYTES_MAPPED: usize = 256 << 10;
/// A larger buffer is mostly untouched, so that huge pages would only waste memory.
#[cfg(target_os = "linux")]
const MOST_IN_HUGE_PAGES: usize = 512 << 20;

/// Memory that is kept from case to case. It starts as zeros, which cost nothing until they are touched.
#[derive(Default)]
pub struct Buffer {
    small: Vec<u64>,
    large: Option<MmapMut>,
}

impl Buffer {
    fn bytes(&mut self) -> &mut [u8] {
        let bytes: &mut [u8] = match &mut self.large {
            Some(map) => map,
            None => bytemuck::cast_slice_mut(&mut self.small),
        };
        // Vector loads are faster within one cache line.
        let skipped = bytes.as_ptr().align_offset(CACHE_LINE).min(bytes.len());
        &mut bytes[skipped..]
    }

    pub fn is_smaller_than(&mut self, bytes: usize) -> bool {
        self.bytes().len() < bytes
    }

    /// Makes room for `length` items. Says whether the memory is new, and so all zeros.
    pub fn reserve<T>(&mut self, length: usize) -> Result<bool, Fault> {
        let bytes = length * size_of::<T>();
        if !self.is_smaller_than(bytes) {
            return Ok(false);
        }
        *self = Self::default();
        if bytes < FEWEST_BYTES_MAPPED {
            self.small =
                vec![0; (bytes.next_power_of_two() + CACHE_LINE).div_ceil(size_of::<u64>())];
            return Ok(true);
        }
        if !CAN_MAP {
            self.small = vec![0; (bytes + CACHE_LINE).div_ceil(size_of::<u64>())];
            return Ok(true);
        }
        let refused = |error| {
            Fault::plain(format!(
                "the system refused {} of memory: {error}",
                written_size(bytes as u64)
            ))
            .limit()
        };
        let map = MmapMut::map_anon(if bytes < HUGE_PAGE {
            bytes
        } else {
            bytes.next_multiple_of(HUGE_PAGE)
        })
        .map_err(refused)?;
        #[cfg(target_os = "linux")]
        if (HUGE_PAGE..=MOST_IN_HUGE_PAGES).contains(&bytes) {
            // Only a hint: without huge pages the search is slower, but right.
            let _ = map.advise(memmap2::Advice::HugePage);
        }
        self.large = Some(map);
        Ok(true)
    }

    /// The first `length` items, for which room must have been reserved.
    pub fn items<T: Pod>(&mut self, length: usize) -> &mut [T] {
        bytemuck::cast_slice_mut(&mut self.bytes()[..length * size_of::<T>()])
    }

    pub fn zeros<T: Pod>(&mut self, length: usize) -> Result<&mut [T], Fault> {
        let is_new = self.reserve::<T>(length)?;
        let items = self.items(length);
        if !is_new {
            bytemuck::fill_zeroes(items);
        }
        Ok(items)
    }
}
