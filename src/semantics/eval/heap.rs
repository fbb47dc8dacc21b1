//! Every value is one word, so that states hash and compare as plain integers.
//!
//! What does not fit in a word is interned here, and the word is the complement of its index. Each
//! value has exactly one word, so equal words are equal values.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use crate::Cell;
use crate::lang::model::expr::{Collection, Element};

/// A value of any type, in one word.
pub type Packed = i64;

/// Takes the place of the least integer, and compares as the greatest.
pub const NEVER: Packed = i64::MIN;

const FEWEST_WORDS_TO_DROP: usize = if cfg!(test) { 0 } else { 1 << 16 };
/// A set whose members' codes are all below this is a bit mask.
const MASK_BITS: Packed = 63;
/// A packed point holds its level, its row and its column, each plus a bias. One that is too far out is negative.
pub const SIDE_BITS: u32 = 25;
pub const SIDE_BIAS: i64 = 1 << (SIDE_BITS - 1);
pub const LEVEL_BIAS: i64 = 1 << 12;

fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

/// Lists of words, each stored once.
#[derive(Default)]
pub struct Interner {
    words: Vec<Packed>,
    ends: Vec<usize>,
    index: HashTable<(u32, u32)>,
}

impl Interner {
    #[inline]
    pub fn get(&self, id: usize) -> &[Packed] {
        &self.words[if id == 0 { 0 } else { self.ends[id - 1] }..self.ends[id]]
    }

    pub fn intern(&mut self, items: &[Packed]) -> usize {
        // Each entry keeps its hash, so that growing the index reads no list.
        let hash = FxBuildHasher.hash_one(items) as u32;
        let is_same = |&(stored_hash, id): &(u32, u32)| {
            stored_hash == hash && self.get(id as usize).iter().eq(items)
        };
        if let Some(&(_, id)) = self.index.find(spread(hash), is_same) {
            return id as usize;
        }
        self.index
            .insert_unique(spread(hash), (hash, self.ends.len() as u32), |entry| {
                spread(entry.0)
            });
        self.words.extend_from_slice(items);
        self.ends.push(self.words.len());
        self.ends.len() - 1
    }

    /// Drops all but the first lists.
    fn truncate(&mut self, length: usize) {
        for id in length..self.len() {
            let hash = spread(FxBuildHasher.hash_one(self.get(id)) as u32);
            if let Ok(entry) = self.index.find_entry(hash, |entry| entry.1 as usize == id) {
                entry.remove();
            }
        }
        self.ends.truncate(length);
        self.words.truncate(self.ends.last().copied().unwrap_or(0));
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn bytes(&self) -> usize {
        // The index is counted twice, as it is copied when it grows.
        let index = 2 * size_of::<(u32, u32)>() * self.index.capacity();
        size_of_val(&self.words[..]) + size_of_val(&self.ends[..]) + index
    }
}

#[derive(Default)]
pub struct Heap {
    lists: Interner,
    /// The first cells ever put in a set get the codes that fit a mask. Other cells are their own code.
    mask_cells: Vec<Packed>,
    mask_codes: FxHashMap<Packed, Packed>,
    /// The lists that `drop_since` must keep.
    kept: Mark,
    epoch: u64,
}

/// How many lists a heap had at some time, and how many words.
#[derive(Clone, Copy, Default, Eq, Ord, PartialEq, PartialOrd)]
pub struct Mark(usize, usize);

impl Heap {
    pub fn clear(&mut self) {
        *self = Self {
            epoch: self.epoch + 1,
            ..Self::default()
        };
    }

    /// While it stays the same, a word stands for the same value.
    pub fn epoch(&self) -> u64 {
        self.epoch
    }

    pub fn mark(&self) -> Mark {
        Mark(self.lists.len(), self.lists.words.len())
    }

    /// No value that exists now is dropped before `clear`.
    pub fn keep_all(&mut self) {
        self.kept = self.mark();
    }

    /// Drops the values made since the mark, once they take more room than the others. Says whether it did.
    #[inline]
    pub fn drop_since(&mut self, mark: Mark) -> bool {
        let Mark(lists, words) = mark.max(self.kept);
        let is_due = self.lists.words.len() > 2 * words + FEWEST_WORDS_TO_DROP;
        if is_due {
            self.lists.truncate(lists);
            self.epoch += 1;
        }
        is_due
    }

    pub fn bytes(&self) -> usize {
        self.lists.bytes()
    }

    pub fn list(&mut self, items: &[Packed]) -> Packed {
        !(self.lists.intern(items) as Packed)
    }

    #[inline]
    pub fn items(&self, list: Packed) -> &[Packed] {
        self.lists.get(!list as usize)
    }

    /// The level is never packed as 0, which keeps these words clear of the mask codes.
    #[inline]
    pub fn point(&mut self, Cell { level, row, col }: Cell) -> Packed {
        let side = -SIDE_BIAS..SIDE_BIAS;
        if (1 - LEVEL_BIAS..LEVEL_BIAS).contains(&level)
            && side.contains(&row)
            && side.contains(&col)
        {
            (level + LEVEL_BIAS) << (2 * SIDE_BITS)
                | (row + SIDE_BIAS) << SIDE_BITS
                | (col + SIDE_BIAS)
        } else {
            self.list(&[level, row, col])
        }
    }

    #[inline]
    pub fn cell(&self, point: Packed) -> Cell {
        if point < 0 {
            let far = self.items(point);
            return Cell::new(far[0], far[1], far[2]);
        }
        let side = |bits: Packed| (bits & ((1 << SIDE_BITS) - 1)) - SIDE_BIAS;
        Cell::new(
            (point >> (2 * SIDE_BITS)) - LEVEL_BIAS,
            side(point >> SIDE_BITS),
            side(point),
        )
    }

    #[inline]
    fn code(&self, item: Packed, element: Element) -> Packed {
        match element {
            Element::Number => item,
            Element::Cell => self.mask_codes.get(&item).copied().unwrap_or(item),
        }
    }

    fn assign_code(&mut self, item: Packed, element: Element) -> Packed {
        if element == Element::Cell
            && self.mask_cells.len() < MASK_BITS as usize
            && !self.mask_codes.contains_key(&item)
        {
            self.mask_codes
                .insert(item, self.mask_cells.len() as Packed);
            self.mask_cells.push(item);
        }
        self.code(item, element)
    }

    fn codes(&self, set: Packed) -> SmallVec<[Packed; 16]> {
        if set < 0 {
            return SmallVec::from_slice(self.items(set));
        }
        let bits = std::iter::successors(Some(set), |rest| Some(rest & (rest - 1)));
        bits.take_while(|&rest| rest != 0)
            .map(|rest| rest.trailing_zeros().into())
            .collect()
    }

    fn set_of_codes(&mut self, sorted: &[Packed]) -> Packed {
        if sorted.iter().all(|code| (0..MASK_BITS).contains(code)) {
            sorted.iter().fold(0, |mask, code| mask | 1 << code)
        } else {
            self.list(sorted)
        }
    }

    /// The set of these members, which may repeat.
    pub fn set(&mut self, mut members: Vec<Packed>, element: Element) -> Packed {
        for member in &mut members {
            *member = self.assign_code(*member, element);
        }
        members.sort_unstable();
        members.dedup();
        self.set_of_codes(&members)
    }

    #[inline]
    pub fn contains(&self, set: Packed, item: Packed, element: Element) -> bool {
        let code = self.code(item, element);
        match set {
            0.. => (0..MASK_BITS).contains(&code) && set >> code & 1 == 1,
            _ => self.items(set).binary_search(&code).is_ok(),
        }
    }

    pub fn insert(&mut self, set: Packed, item: Packed, element: Element) -> Packed {
        let code = self.assign_code(item, element);
        if set >= 0 && (0..MASK_BITS).contains(&code) {
            return set | 1 << code;
        }
        let mut codes = self.codes(set);
        let Err(at) = codes.binary_search(&code) else {
            return set;
        };
        codes.insert(at, code);
        self.set_of_codes(&codes)
    }

    #[inline]
    pub fn remove(&mut self, set: Packed, item: Packed, element: Element) -> Packed {
        let code = self.code(item, element);
        if set >= 0 {
            return if (0..MASK_BITS).contains(&code) {
                set & !(1 << code)
            } else {
                set
            };
        }
        let Ok(at) = self.items(set).binary_search(&code) else {
            return set;
        };
        let mut codes = self.codes(set);
        codes.remove(at);
        self.set_of_codes(&codes)
    }

    pub fn union(&mut self, one: Packed, other: Packed) -> Packed {
        if one >= 0 && other >= 0 {
            return one | other;
        }
        let mut codes = self.codes(one);
        codes.extend(self.codes(other));
        codes.sort();
        codes.dedup();
        self.set_of_codes(&codes)
    }

    pub fn difference(&mut self, set: Packed, taken: Packed) -> Packed {
        if set >= 0 && taken >= 0 {
            return set & !taken;
        }
        let mut codes = self.codes(set);
        // A code is its own code as a number.
        codes.retain(|code| !self.contains(taken, *code, Element::Number));
        self.set_of_codes(&codes)
    }

    /// Puts numbers in rising order, or cells in reading order.
    pub fn sort(&self, items: &mut [Packed], element: Element) {
        match element {
            // Packed points are in that order already, unless one is too far out to pack.
            Element::Cell if items.iter().all(|&point| point >= 0) => items.sort_unstable(),
            Element::Cell => items.sort_unstable_by_key(|&point| self.cell(point)),
            Element::Number => items.sort_unstable_by_key(|&number| rank(number)),
        }
    }

    pub fn size(&self, collection: Packed) -> usize {
        if collection < 0 {
            self.items(collection).len()
        } else {
            collection.count_ones() as usize
        }
    }

    /// A set's members, in an order that means nothing.
    pub fn unsorted(&self, set: Packed, element: Element) -> SmallVec<[Packed; 16]> {
        let mut members = self.codes(set);
        if element == Element::Cell {
            for code in members
                .iter_mut()
                .filter(|code| (0..MASK_BITS).contains(*code))
            {
                *code = self.mask_cells[*code as usize];
            }
        }
        members
    }

    /// A list in its order, or a set in sorted order.
    pub fn members(&self, owner: Packed, collection: Collection) -> SmallVec<[Packed; 16]> {
        let Collection::Set(element) = collection else {
            return SmallVec::from_slice(self.items(owner));
        };
        let mut members = self.unsorted(owner, element);
        self.sort(&mut members, element);
        members
    }
}

/// Orders numbers, with `never` last.
#[inline]
pub fn rank(number: Packed) -> i64 {
    number.wrapping_sub(1)
}
