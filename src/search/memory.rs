//! Large buffers, and the limits on a search.

use bytemuck::Pod;
use memmap2::MmapMut;

use crate::error::{Fault, Place};
use crate::table::Table;

const HUGE_PAGE: usize = 2 << 20;
/// A larger buffer is mostly untouched, so that huge pages would only waste memory.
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
        let skipped = bytes.as_ptr().align_offset(64).min(bytes.len());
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
        if bytes < HUGE_PAGE / 8 {
            self.small = vec![0; bytes.next_power_of_two() / 8 + 9];
            return Ok(true);
        }
        let refused = |error| {
            Fault::plain(format!(
                "the system refused {} of memory: {error}",
                size(bytes as u64)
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

fn size(bytes: u64) -> String {
    match bytes {
        ..1024 => format!("{bytes} bytes"),
        1024..0x10_0000 => format!("{} KiB", bytes >> 10),
        _ => format!("{} MiB", bytes >> 20),
    }
}

/// Fails if time has run out, or if the table and `bytes` more are over `allowed`.
pub fn check(table: &Table, bytes: usize, allowed: u64) -> Result<(), Fault> {
    let over = (table.bytes() + bytes) as u64 > allowed;
    let too_much = || {
        Fault::plain(format!(
            "the search needs more than the memory limit of {} (`--max-memory`)",
            size(allowed)
        ))
        .limit()
    };
    table.mover.machine.clock.check()?;
    if over { Err(too_much()) } else { Ok(()) }
}

/// Says what grew, if this is a search that ran out of memory or time.
pub fn with_hint(fault: Fault, table: &Table) -> Fault {
    if !fault.is_limit || fault.place != Place::Nowhere {
        return fault;
    }
    let (states, model) = (&table.mover.states, table.mover.machine.model);
    fault.help(match states.most_varied().filter(|&(_, values)| values > 1) {
        Some((state, _)) => format!(
            "the answer is unknown; the state `{}` grew most, of {} combinations met so far; keep less in it, or raise the limit",
            model.states[state].name,
            states.count()
        ),
        None => format!("the answer is unknown; no state grew, but the board is {}; raise the limit", table.mover.machine.frame.size),
    })
}
