//! What kernels read and write: parameters, tables and lists.

use bytemuck::Pod;

use super::{Failed, ListId, ParamId, TableId, Width};
use crate::base::pages::Pages;

#[derive(Default)]
pub struct Memory {
    pub(super) params: Vec<i64>,
    pub(super) tables: Vec<Array>,
    pub(super) lists: Vec<List>,
}

impl Memory {
    /// Makes room for that many of each. Those that exist keep their contents.
    pub fn provide(&mut self, params: usize, tables: usize, lists: usize) {
        self.params.resize(params.max(self.params.len()), 0);
        self.tables
            .resize_with(tables.max(self.tables.len()), Array::default);
        self.lists
            .resize_with(lists.max(self.lists.len()), List::default);
    }

    #[inline]
    pub fn set_param(&mut self, param: ParamId, value: i64) {
        self.params[param.0 as usize] = value;
    }

    pub fn param(&self, param: ParamId) -> i64 {
        self.params[param.0 as usize]
    }

    #[inline]
    pub fn table(&self, table: TableId) -> &Array {
        &self.tables[table.0 as usize]
    }

    #[inline]
    pub fn table_mut(&mut self, table: TableId) -> &mut Array {
        &mut self.tables[table.0 as usize]
    }

    #[inline]
    pub fn list(&self, list: ListId) -> &[u64] {
        let list = &self.lists[list.0 as usize];
        &list.words[..list.length]
    }

    #[inline]
    pub fn clear(&mut self, list: ListId) {
        self.lists[list.0 as usize].length = 0;
    }

    #[inline]
    pub fn push(&mut self, list: ListId, record: &[u64]) {
        let list = &mut self.lists[list.0 as usize];
        list.reserve(record.len());
        for &word in record {
            list.words[list.length] = word;
            list.length += 1;
        }
    }

    /// A list and a table together.
    #[inline]
    pub fn list_and_table(&mut self, list: ListId, table: TableId) -> (&mut List, &mut Array) {
        (
            &mut self.lists[list.0 as usize],
            &mut self.tables[table.0 as usize],
        )
    }

    /// Exchanges a list for `other`, so that its records can be read while the memory changes.
    #[inline]
    pub fn swap(&mut self, list: ListId, other: &mut List) {
        other.length = 0;
        std::mem::swap(&mut self.lists[list.0 as usize], other);
    }

    pub fn bytes(&self) -> usize {
        self.tables.iter().map(Array::bytes).sum::<usize>() + self.list_bytes()
    }

    pub(super) fn list_bytes(&self) -> usize {
        let lists = self.lists.iter();
        lists.map(|list| size_of_val(list.words())).sum()
    }
}

/// Records, one after another. The words past its length are room to write into.
#[derive(Default)]
pub struct List {
    pub(super) words: Vec<u64>,
    pub(super) length: usize,
}

impl List {
    #[inline]
    pub fn words(&self) -> &[u64] {
        &self.words[..self.length]
    }

    #[inline]
    pub fn words_mut(&mut self) -> &mut [u64] {
        &mut self.words[..self.length]
    }

    pub fn truncate(&mut self, length: usize) {
        self.length = self.length.min(length);
    }

    /// Appends the words that pass, with no branch on whether each does.
    #[inline]
    pub fn extend_where(
        &mut self,
        words: impl ExactSizeIterator<Item = u64>,
        mut passes: impl FnMut(u64) -> bool,
    ) {
        self.reserve(words.len());
        let mut length = self.length;
        for word in words {
            self.words[length] = word;
            length += usize::from(passes(word));
        }
        self.length = length;
    }

    #[inline]
    pub(super) fn reserve(&mut self, more: usize) {
        if self.words.len() - self.length < more {
            self.grow(more);
        }
    }

    /// Like `reserve`, for room that the system may refuse.
    #[cfg(feature = "jit")]
    #[inline]
    pub(super) fn try_reserve(&mut self, more: usize) -> Result<(), Failed> {
        if self.words.len() - self.length < more {
            let words = self.length.checked_add(more);
            let words = words.and_then(usize::checked_next_power_of_two);
            let zeros = words.and_then(|words| bytemuck::try_zeroed_vec(words).ok());
            self.move_into(zeros.ok_or(Failed)?);
        }
        Ok(())
    }

    #[cold]
    fn grow(&mut self, more: usize) {
        self.move_into(vec![0; (self.length + more).next_power_of_two()]);
    }

    /// Fresh zeros cost nothing until they are touched, and most of this room never is.
    fn move_into(&mut self, mut zeros: Vec<u64>) {
        zeros[..self.length].copy_from_slice(self.words());
        self.words = zeros;
    }
}

/// An array of items of one width. Its storage is kept from case to case.
#[derive(Default)]
pub struct Array {
    storage: Pages<u64>,
    width: Width,
    length: usize,
    bytes: usize,
}

impl Array {
    #[inline]
    pub fn len(&self) -> usize {
        self.length
    }

    #[inline]
    pub fn width(&self) -> Width {
        self.width
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Gives it a new shape, with any contents. Says whether they are known to be zeros.
    pub fn reshape(&mut self, width: Width, length: usize) -> bool {
        self.width = width;
        self.length = length;
        self.bytes = length * width.bytes();
        let words = self.bytes().div_ceil(size_of::<u64>());
        let is_new = words > self.storage.len();
        if is_new {
            // The old storage goes first, so that both are never held.
            self.storage = Pages::default();
            self.storage = Pages::zeroed(words);
        }
        is_new
    }

    pub fn zeros(&mut self, width: Width, length: usize) {
        self.zeros_past(0, width, length);
    }

    /// Like `zeros`, where so many of its first bytes are known to be zeros.
    pub fn zeros_past(&mut self, clean: usize, width: Width, length: usize) {
        if !self.reshape(width, length) {
            let bytes = self.items_mut::<u8>();
            let clean = clean.min(bytes.len());
            bytes[clean..].fill(0);
        }
    }

    pub fn zero_at(&mut self, indices: impl Iterator<Item = usize>) {
        with_item_type!(self.width, Item => {
            let items = self.items_mut::<Item>();
            indices.for_each(|index| items[index] = 0);
        });
    }

    /// Lengthens it with zeros.
    pub fn grow(&mut self, length: usize) {
        let before = self.bytes();
        self.length = length;
        self.bytes = length * self.width.bytes();
        let words = self.bytes().div_ceil(size_of::<u64>());
        let dirty = self.bytes().min(size_of_val(&self.storage[..]));
        if words > self.storage.len() {
            self.storage.resize(words.max(2 * self.storage.len()));
        }
        self.items_mut::<u8>()[before..dirty].fill(0);
    }

    /// Where its items lie. There is room for `len` of them.
    #[cfg(feature = "jit")]
    #[inline]
    pub(super) fn address(&mut self) -> usize {
        self.storage.as_mut_ptr().expose_provenance()
    }

    /// Its bytes, seen as items of type `T`.
    #[inline]
    pub fn items<T: Pod>(&self) -> &[T] {
        &bytemuck::cast_slice(&self.storage)[..self.bytes() / size_of::<T>()]
    }

    #[inline]
    pub fn items_mut<T: Pod>(&mut self) -> &mut [T] {
        let length = self.bytes() / size_of::<T>();
        &mut bytemuck::cast_slice_mut(&mut self.storage)[..length]
    }

    #[inline]
    pub fn get(&self, index: usize) -> Result<i64, Failed> {
        match self.width {
            Width::U8 => self.items::<u8>().get(index).map(|&item| item.into()),
            Width::U16 => self.items::<u16>().get(index).map(|&item| item.into()),
            Width::U32 => self.items::<u32>().get(index).map(|&item| item.into()),
            Width::I64 => self.items::<i64>().get(index).copied(),
        }
        .ok_or(Failed)
    }

    /// The index must be in range. The value is cut to the width.
    #[inline]
    pub fn set(&mut self, index: usize, value: i64) {
        match self.width {
            Width::U8 => self.items_mut::<u8>()[index] = value as u8,
            Width::U16 => self.items_mut::<u16>()[index] = value as u16,
            Width::U32 => self.items_mut::<u32>()[index] = value as u32,
            Width::I64 => self.items_mut::<i64>()[index] = value,
        }
    }

    /// Sets the items from `first` on, for as long as `values` lasts.
    #[inline]
    pub fn write(&mut self, first: usize, values: impl Iterator<Item = i64>) {
        fn copy<T>(items: &mut [T], values: impl Iterator<Item = i64>, cut: impl Fn(i64) -> T) {
            for (item, value) in items.iter_mut().zip(values) {
                *item = cut(value);
            }
        }
        match self.width {
            Width::U8 => copy(&mut self.items_mut()[first..], values, |value| value as u8),
            Width::U16 => copy(&mut self.items_mut()[first..], values, |value| value as u16),
            Width::U32 => copy(&mut self.items_mut()[first..], values, |value| value as u32),
            Width::I64 => copy(&mut self.items_mut()[first..], values, |value| value),
        }
    }
}

/// An item of any width, as a word.
#[inline(always)]
pub fn widened(item: impl Into<i64>) -> i64 {
    item.into()
}

/// Calls `$body` with `$item` naming the Rust type of a width.
macro_rules! with_item_type {
    ($width:expr, $item:ident => $body:expr) => {
        match $width {
            $crate::engine::lowered::kernel::Width::U8 => {
                type $item = u8;
                $body
            }
            $crate::engine::lowered::kernel::Width::U16 => {
                type $item = u16;
                $body
            }
            $crate::engine::lowered::kernel::Width::U32 => {
                type $item = u32;
                $body
            }
            $crate::engine::lowered::kernel::Width::I64 => {
                type $item = i64;
                $body
            }
        }
    };
}
pub(crate) use with_item_type;
