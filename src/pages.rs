//! Arrays that are quick to fill for the first time.

use std::io;
use std::ops::{Deref, DerefMut};

use bytemuck::Pod;
use memmap2::MmapMut;

/// WebAssembly has no mapped memory.
pub const CAN_MAP: bool = !cfg!(target_family = "wasm");
const HUGE_PAGE: usize = 2 << 20;
/// Clearing one huge page costs about as much as faulting in this many bytes of small ones.
const WORTH_HUGE_PAGES: usize = 256 << 10;

/// An array of a fixed length. A large one lies in huge pages where the system has them, since
/// faulting in small pages takes longer than reading a file into them.
#[derive(Debug)]
pub struct Pages<T>(Memory<T>);

#[derive(Debug)]
enum Memory<T> {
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
        Ok(Self(Memory::Mapped { map, bytes }))
    }

    pub fn zeroed(length: usize) -> Self {
        Self::try_zeroed(length).unwrap_or_else(|_| vec![T::zeroed(); length].into())
    }

    pub fn copy_of(items: &[T]) -> Self {
        let mut copy = Self::zeroed(items.len());
        copy.copy_from_slice(items);
        copy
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
            Memory::Heap(items) => items.truncate(length),
            Memory::Mapped { bytes, .. } => *bytes = length * size_of::<T>(),
        }
    }
}

impl<T> From<Vec<T>> for Pages<T> {
    fn from(items: Vec<T>) -> Self {
        Self(Memory::Heap(items))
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
            Memory::Heap(items) => items,
            Memory::Mapped { map, bytes } => bytemuck::cast_slice(&map[..*bytes]),
        }
    }
}

impl<T: Pod> DerefMut for Pages<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        match &mut self.0 {
            Memory::Heap(items) => items,
            Memory::Mapped { map, bytes } => bytemuck::cast_slice_mut(&mut map[..*bytes]),
        }
    }
}
