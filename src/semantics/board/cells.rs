//! A board that is being read.

use std::ops::RangeInclusive;

use super::{Board, KindRows, Numbers, Size, fresh_id, usual_symbols};
use crate::base::pages::Pages;
use crate::lang::model::TileId;
use crate::lang::model::alphabet::{Alphabet, FIRST_WIDE, Kind};

const LEAST_CAPACITY: usize = 64;

/// The cells read so far, in reading order.
#[derive(Default)]
pub struct Cells {
    length: usize,
    /// Both arrays are as long as the capacity.
    kinds: Pages<Kind>,
    symbols: Option<Box<Numbers>>,
    /// The cells that have a value apart from their symbol, by rank.
    values: Vec<(usize, i64)>,
    has_wide_kinds: bool,
}

impl Cells {
    pub fn with_capacity(cells: usize) -> Self {
        Self {
            kinds: Pages::zeroed(cells),
            ..Self::default()
        }
    }

    pub fn len(&self) -> usize {
        self.length
    }

    #[inline]
    fn reserve(&mut self, more: usize) {
        if self.length + more > self.kinds.len() {
            self.resize((2 * self.length + more).max(LEAST_CAPACITY));
        }
    }

    fn resize(&mut self, capacity: usize) {
        self.kinds.resize(capacity);
        if let Some(symbols) = &mut self.symbols {
            symbols.resize(capacity);
        }
    }

    #[inline]
    fn push_kind(&mut self, kind: Kind, symbol: i64) {
        self.reserve(1);
        self.kinds[self.length] = kind;
        if let Some(symbols) = &mut self.symbols {
            symbols.set(self.length, symbol);
        }
        self.length += 1;
    }

    #[inline]
    pub fn push_narrow(&mut self, kind: Kind) {
        self.push_kind(kind, kind.into());
    }

    pub fn push(&mut self, alphabet: &Alphabet, tile: TileId, symbol: i64) {
        let kind = Alphabet::kind(tile, Some(symbol));
        if kind >= FIRST_WIDE {
            self.admit_wide(alphabet, tile, symbol..=symbol);
        }
        self.push_kind(kind, symbol);
    }

    /// Adds a cell whose symbol is not one of this alphabet's, and which may have a value of its own.
    pub fn push_foreign(
        &mut self,
        alphabet: &Alphabet,
        tile: TileId,
        symbol: i64,
        value: Option<i64>,
    ) {
        self.admit_wide(alphabet, tile, symbol..=symbol);
        self.values.extend(value.map(|value| (self.length, value)));
        self.push_kind(Alphabet::wide_kind(tile), symbol);
    }

    /// Prepares for cells of a wide kind, with symbols in this range.
    fn admit_wide(&mut self, alphabet: &Alphabet, tile: TileId, symbols: RangeInclusive<i64>) {
        self.has_wide_kinds = true;
        let is_usual = alphabet.first_symbol(tile).map(|first| first..=first) == Some(symbols);
        if !is_usual && self.symbols.is_none() {
            let kinds = self.kinds[..self.length].iter();
            self.symbols = Some(usual_symbols(kinds, self.kinds.len(), alphabet));
        }
    }

    /// The wide kind that all the numbers of a range share, if they do. The range must hold no narrow kind.
    fn wide_kind_of(&mut self, alphabet: &Alphabet, numbers: RangeInclusive<i64>) -> Option<Kind> {
        if numbers.is_empty() {
            return Some(FIRST_WIDE);
        }
        let tile = alphabet.tile_of_numbers(&numbers)?;
        self.admit_wide(alphabet, tile, numbers);
        Some(Alphabet::wide_kind(tile))
    }

    /// Takes all the numbers at once, and says whether it did. It declines unless each is a symbol,
    /// the negative ones have one tile, and so have those too large to be narrow kinds.
    ///
    /// It is inlined so that its loops use the caller's vector instructions.
    #[inline(always)]
    pub fn extend(&mut self, alphabet: &Alphabet, numbers: &[i32]) -> bool {
        let mut least = i32::MAX;
        let mut most = i32::MIN;
        for &number in numbers {
            least = least.min(number);
            most = most.max(number);
        }
        let (least, most) = (i64::from(least), i64::from(most));
        let first_wide = i64::from(FIRST_WIDE);
        let (Some(negative), Some(large)) = (
            self.wide_kind_of(alphabet, least..=most.min(-1)),
            self.wide_kind_of(alphabet, least.max(first_wide)..=most),
        ) else {
            return false;
        };
        self.reserve(numbers.len());
        let kinds = &mut self.kinds[self.length..][..numbers.len()];
        for (kind, &number) in kinds.iter_mut().zip(numbers) {
            *kind = match number {
                ..0 => negative,
                _ if number < FIRST_WIDE.into() => number as Kind,
                _ => large,
            };
        }
        let narrow = least.max(0)..=most.min(first_wide - 1);
        let is_known = |&kind: &Kind| alphabet.tile(kind).is_some();
        let has_gaps = !narrow.is_empty() && alphabet.tile_of_numbers(&narrow).is_none();
        if has_gaps && !kinds.iter().all(is_known) {
            return false;
        }
        if let Some(symbols) = &mut self.symbols {
            symbols.append(self.length, numbers, least..=most);
        }
        self.length += numbers.len();
        true
    }

    pub fn into_board<'a>(mut self, size: Size, numeric: bool) -> Board<'a> {
        self.resize(self.length);
        let mut board = Board {
            size,
            numeric,
            kinds: KindRows::Owned(self.kinds),
            stride: size.width,
            symbols: self.symbols,
            has_wide_kinds: self.has_wide_kinds,
            id: fresh_id(),
            ..Board::default()
        };
        for (rank, value) in self.values {
            board.set_put_value(rank, Some(value));
        }
        board
    }
}
