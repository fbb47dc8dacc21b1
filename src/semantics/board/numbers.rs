//! A number for each cell, in the narrowest type that holds them all.

use std::ops::RangeInclusive;

use crate::base::pages::Pages;

/// Numbers by rank. Storing one that does not fit widens the array.
#[derive(Clone, Debug)]
pub struct Numbers {
    items: Items,
    least: i64,
    most: i64,
}

#[derive(Clone, Debug)]
enum Items {
    U8(Pages<u8>),
    U16(Pages<u16>),
    I32(Pages<i32>),
    I64(Pages<i64>),
}

/// Runs `$body` on the array, whatever the type of its items.
macro_rules! with_array {
    ($items:expr, $array:ident => $body:expr) => {
        match $items {
            Items::U8($array) => $body,
            Items::U16($array) => $body,
            Items::I32($array) => $body,
            Items::I64($array) => $body,
        }
    };
}

/// How many bytes each item takes, in an array of numbers within these bounds.
fn width(least: i64, most: i64) -> usize {
    if least >= 0 && most <= u8::MAX.into() {
        1
    } else if least >= 0 && most <= u16::MAX.into() {
        2
    } else if least >= i32::MIN.into() && most <= i32::MAX.into() {
        4
    } else {
        8
    }
}

fn widened(item: impl Into<i64>) -> i64 {
    item.into()
}

impl Numbers {
    /// Zeros, which stand for no number yet and so are not within the bounds.
    pub fn unset(length: usize) -> Self {
        Self {
            items: Items::U8(Pages::zeroed(length)),
            least: i64::MAX,
            most: i64::MIN,
        }
    }

    fn length(&self) -> usize {
        with_array!(&self.items, array => array.len())
    }

    fn item_width(&self) -> usize {
        match self.items {
            Items::U8(_) => 1,
            Items::U16(_) => 2,
            Items::I32(_) => 4,
            Items::I64(_) => 8,
        }
    }

    pub(super) fn bytes(&self) -> usize {
        self.length() * self.item_width()
    }

    pub(super) fn count_not_zero(&self) -> usize {
        with_array!(&self.items, array => array.iter().filter(|&&item| item != 0).count())
    }

    /// The bytes for each item of an array, or of none yet, once it also holds `number`.
    pub(super) fn width_with(numbers: Option<&Self>, number: Option<i64>) -> usize {
        let needed = number.map_or(0, |number| width(number, number));
        needed.max(numbers.map_or(0, Self::item_width))
    }

    /// Takes the bounds of `source`. Every number outside them must have been overwritten.
    pub(super) fn narrow_bounds(&mut self, source: Option<&Self>) {
        self.least = source.map_or(i64::MAX, |source| source.least);
        self.most = source.map_or(i64::MIN, |source| source.most);
    }

    /// Every stored number lies within these, which may be wider than they need be.
    pub fn bounds(&self) -> RangeInclusive<i64> {
        self.least..=self.most
    }

    #[inline]
    pub fn get(&self, rank: usize) -> i64 {
        with_array!(&self.items, array => widened(array[rank]))
    }

    /// Fills `out` from the numbers that begin at the rank `first`.
    #[inline]
    pub fn map_into<T>(&self, first: usize, out: &mut [T], convert: impl Fn(i64) -> T) {
        with_array!(&self.items, array => {
            let numbers = &array[first..first + out.len()];
            for (out, &number) in out.iter_mut().zip(numbers) {
                *out = convert(widened(number));
            }
        })
    }

    #[inline]
    pub fn set(&mut self, rank: usize, number: i64) {
        if number < self.least || number > self.most {
            self.admit(number..=number, self.length());
        }
        with_array!(&mut self.items, array => array[rank] = number as _)
    }

    /// Stores numbers that lie within `bounds` from the rank `first` on, where nothing is stored yet.
    #[inline(always)]
    pub fn append(
        &mut self,
        first: usize,
        numbers: &[impl Copy + Into<i64>],
        bounds: RangeInclusive<i64>,
    ) {
        self.admit(bounds, first);
        with_array!(&mut self.items, array => {
            for (item, &number) in array[first..][..numbers.len()].iter_mut().zip(numbers) {
                *item = widened(number) as _;
            }
        })
    }

    pub(super) fn resize(&mut self, length: usize) {
        with_array!(&mut self.items, array => array.resize(length))
    }

    /// Makes the array fit for numbers within `bounds`. Only the first `kept` items need survive.
    fn admit(&mut self, bounds: RangeInclusive<i64>, kept: usize) {
        self.least = self.least.min(*bounds.start());
        self.most = self.most.max(*bounds.end());
        let length = self.length();
        let mut wider = match width(self.least, self.most) {
            needed if needed <= self.item_width() => return,
            2 => Items::U16(Pages::zeroed(length)),
            4 => Items::I32(Pages::zeroed(length)),
            _ => Items::I64(Pages::zeroed(length)),
        };
        with_array!(&mut wider, array => self.map_into(0, &mut array[..kept], |number| number as _));
        self.items = wider;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn widening_keeps_what_was_stored() {
        let stored = [255, 256, 65_535, -1, i64::from(i32::MAX) + 1, i64::MIN];
        let widths = [1, 2, 2, 4, 8, 8];
        let mut numbers = Numbers::unset(stored.len());
        for (rank, (number, width)) in stored.into_iter().zip(widths).enumerate() {
            numbers.set(rank, number);
            assert_eq!(numbers.item_width(), width);
            assert!((0..=rank).all(|rank| numbers.get(rank) == stored[rank]));
        }
        assert_eq!(numbers.bounds(), i64::MIN..=stored[4]);
    }
}
