//! Arrays that are quick to fill for the first time.

use std::io;
use std::ops::{Deref, DerefMut};

use bytemuck::Pod;
use memmap2::MmapMut;

use crate::base::error::Fault;
use crate::base::meter::written_size;

/// WebAssembly has no mapped memory.
const CAN_MAP: bool = !cfg!(target_family = "wasm");
const HUGE_PAGE: usize = 2 << 20;
/// Clearing one huge page costs about as much as faulting in this many bytes of small ones.
const WORTH_HUGE_PAGES: usize = 256 << 10;

/// An array of a fixed length. A large one lies in huge pages where the system has them, since
/// faulting in small pages takes longer than reading a file into them.
#[derive(Debug)]
pub struct Pages<T>(Storage<T>);

#[derive(Debug)]
enum Storage<T> {
    Heap(Vec<T>),
    Mapped { map: MmapMut, bytes: usize },
}

impl<T: Pod> Pages<T> {
    /// The zeros cost nothing until they are touched.
    pub fn try_zeroed(length: usize) -> io::Result<Self> {
        let bytes = length * size_of::<T>();
        if bytes < WORTH_HUGE_PAGES || !CAN_MAP {
            return Ok(vec![T::zeroed(); length].into());
        }
        let map = MmapMut::map_anon(bytes.next_multiple_of(HUGE_PAGE))?;
        // Only a hint: without huge pages the array is slower, but right.
        #[cfg(target_os = "linux")]
        let _ = map.advise(memmap2::Advice::HugePage);
        Ok(Self(Storage::Mapped { map, bytes }))
    }

    pub fn zeroed(length: usize) -> Self {
        Self::try_zeroed(length).unwrap_or_else(|_| vec![T::zeroed(); length].into())
    }

    pub fn copy_of(items: &[T]) -> Self {
        let mut copy = Self::zeroed(items.len());
        copy.copy_from_slice(items);
        copy
    }

    /// The first `length` items, in memory that is kept for the next call. Also says whether they are new, and so zeros.
    pub fn reuse(&mut self, length: usize) -> Result<(&mut [T], bool), Fault> {
        let is_new = length > self.len();
        if is_new {
            // The old memory goes first, so that both are never held.
            *self = Self::default();
            *self = Self::try_zeroed(length).map_err(|error| {
                let size = written_size((length * size_of::<T>()) as u64);
                Fault::plain(format!("the system refused {size} of memory: {error}")).limit()
            })?;
        }
        Ok((&mut self[..length], is_new))
    }

    /// Cuts the array short, or extends it with zeros.
    pub fn resize(&mut self, length: usize) {
        if length > self.len() {
            let mut longer = Self::zeroed(length);
            longer[..self.len()].copy_from_slice(self);
            *self = longer;
            return;
        }
        match &mut self.0 {
            Storage::Heap(items) => items.truncate(length),
            Storage::Mapped { bytes, .. } => *bytes = length * size_of::<T>(),
        }
    }
}

impl<T> From<Vec<T>> for Pages<T> {
    fn from(items: Vec<T>) -> Self {
        Self(Storage::Heap(items))
    }
}

impl<T> Default for Pages<T> {
    fn default() -> Self {
        Vec::new().into()
    }
}

impl<T: Pod> Clone for Pages<T> {
    fn clone(&self) -> Self {
        Self::copy_of(self)
    }
}

impl<T: Pod> Deref for Pages<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        match &self.0 {
            Storage::Heap(items) => items,
            Storage::Mapped { map, bytes } => bytemuck::cast_slice(&map[..*bytes]),
        }
    }
}

impl<T: Pod> DerefMut for Pages<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        match &mut self.0 {
            Storage::Heap(items) => items,
            Storage::Mapped { map, bytes } => bytemuck::cast_slice_mut(&mut map[..*bytes]),
        }
    }
}
