//! The board of one case.

mod cells;
mod copies;
mod costs;
mod find;
mod journal;
mod numbers;
mod rare;
pub mod simd;
mod size;

use std::ops::Deref;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::Cell;
use crate::base::pages::Pages;
use crate::lang::model::alphabet::{Alphabet, FIRST_WIDE, Kind};
use crate::lang::model::{Model, TileId};
pub use cells::Cells;
use copies::Changes;
pub use copies::Copies;
pub use costs::CellCosts;
pub use find::Wanted;
use journal::Journal;
pub use journal::Version;
pub use numbers::Numbers;
pub use rare::RareCells;
pub use size::Size;

#[derive(Clone, Debug, Default)]
pub struct Board<'a> {
    pub size: Size,
    pub numeric: bool,
    kinds: KindRows<'a>,
    /// How far apart the rows of `kinds` begin.
    stride: usize,
    symbols: Option<Box<Numbers>>,
    put_values: Option<Box<PutValues>>,
    changes: Option<Box<Changes>>,
    journal: Option<Box<Journal>>,
    pub has_wide_kinds: bool,
    /// Boards with the same id have the same cells. It changes with each `put`.
    pub id: u64,
}

#[derive(Clone, Debug)]
enum KindRows<'a> {
    /// Plain text is used where it lies, line breaks and all. A change makes it `Owned`, and drops the rare cells.
    Text(&'a [Kind], Option<Box<RareCells>>),
    Owned(Pages<Kind>),
}

impl Default for KindRows<'_> {
    fn default() -> Self {
        Self::Text(&[], None)
    }
}

impl Deref for KindRows<'_> {
    type Target = [Kind];

    #[inline]
    fn deref(&self) -> &[Kind] {
        match self {
            Self::Text(kinds, _) => kinds,
            Self::Owned(kinds) => kinds,
        }
    }
}

impl KindRows<'_> {
    fn set(&mut self, index: usize, kind: Kind) {
        if let Self::Text(kinds, _) = self {
            *self = Self::Owned(Pages::copy_of(kinds));
        }
        if let Self::Owned(kinds) = self {
            kinds[index] = kind;
        }
    }
}

/// What `put ... value` gave, by rank.
#[derive(Clone, Debug)]
pub struct PutValues {
    /// `never` is `i64::MIN`.
    pub values: Numbers,
    /// 1 where the cell has such a value, and else 0.
    pub is_put: Pages<u8>,
}

fn fresh_id() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

/// The symbol of a cell of this kind, unless the board holds another for it.
fn usual_symbol(kind: Kind, alphabet: &Alphabet) -> Option<i64> {
    if kind < FIRST_WIDE {
        Some(kind.into())
    } else {
        alphabet.first_symbol(alphabet.tile(kind)?)
    }
}

/// An array for `length` symbols, which begins with the usual ones of these kinds.
fn usual_symbols<'k>(
    kinds: impl Iterator<Item = &'k Kind>,
    length: usize,
    alphabet: &Alphabet,
) -> Box<Numbers> {
    let mut symbols = Numbers::unset(length);
    for (rank, &kind) in kinds.enumerate() {
        symbols.set(rank, usual_symbol(kind, alphabet).unwrap_or(0));
    }
    Box::new(symbols)
}

impl<'a> Board<'a> {
    /// Every byte of each row must be a narrow kind of the character alphabet.
    #[inline]
    pub fn over_text(
        size: Size,
        text: &'a [u8],
        stride: usize,
        rare: Option<Box<RareCells>>,
    ) -> Self {
        Self {
            size,
            kinds: KindRows::Text(text, rare),
            stride,
            id: fresh_id(),
            ..Self::default()
        }
    }

    /// A copy that borrows no text.
    pub fn to_static(&self) -> Board<'static> {
        Board {
            size: self.size,
            numeric: self.numeric,
            kinds: KindRows::Owned(Pages::copy_of(&self.kinds)),
            stride: self.stride,
            symbols: self.symbols.clone(),
            put_values: self.put_values.clone(),
            changes: self.changes.clone(),
            journal: self.journal.clone(),
            has_wide_kinds: self.has_wide_kinds,
            id: self.id,
        }
    }

    pub fn filled(size: Size, alphabet: &Alphabet, tile: TileId) -> Self {
        let kind = alphabet.plain_kind(tile);
        let mut kinds = Pages::zeroed(size.cells());
        kinds.fill(kind);
        Self {
            size,
            numeric: alphabet.numeric,
            kinds: KindRows::Owned(kinds),
            stride: size.width,
            has_wide_kinds: kind >= FIRST_WIDE,
            id: fresh_id(),
            ..Self::default()
        }
    }

    #[inline]
    fn index(&self, cell: Cell) -> usize {
        (cell.level as usize * self.size.height + cell.row as usize) * self.stride
            + cell.col as usize
    }

    /// The cell must be on the board.
    #[inline]
    pub fn kind(&self, cell: Cell) -> Kind {
        self.kinds[self.index(cell)]
    }

    /// All the rows, and how far apart they begin. What lies between them is no cell's kind.
    #[inline]
    pub fn bytes(&self) -> (&[Kind], usize) {
        (&self.kinds, self.stride)
    }

    /// The kinds of each row, through all levels.
    pub fn rows(&self) -> impl Iterator<Item = &[Kind]> {
        let rows = self.kinds.chunks(self.stride.max(1));
        rows.map(|row| &row[..self.size.width])
    }

    /// The symbol of every cell, or 0 where it has none. A board on which each wide kind stands
    /// for its tile's first symbol needs no such array.
    pub fn symbols(&self) -> Option<&Numbers> {
        self.symbols.as_deref()
    }

    pub fn symbol(&self, cell: Cell, alphabet: &Alphabet) -> Option<i64> {
        let usual = usual_symbol(self.kind(cell), alphabet);
        let Some(symbols) = self.symbols() else {
            return usual;
        };
        match symbols.get(self.size.rank(cell)) {
            0 if usual.is_none() => None,
            symbol => Some(symbol),
        }
    }

    /// The cell's symbol as the input writes it.
    pub fn written(&self, cell: Cell, model: &Model) -> Option<String> {
        let alphabet = model.alphabet(self.numeric);
        let tile = alphabet.tile(self.kind(cell))?;
        Some(model.written(self.numeric, tile, self.symbol(cell, alphabet)?))
    }

    pub fn put_values(&self) -> Option<&PutValues> {
        self.put_values
            .as_deref()
            .filter(|put| !put.values.bounds().is_empty())
    }

    pub fn put_value(&self, cell: Cell) -> Option<i64> {
        let put = self.put_values()?;
        let rank = self.size.rank(cell);
        (put.is_put[rank] == 1).then(|| put.values.get(rank))
    }

    /// Makes the cell one of `tile`, with that tile's first symbol.
    pub fn put(&mut self, cell: Cell, alphabet: &Alphabet, tile: TileId, value: Option<i64>) {
        self.put_symbol(cell, alphabet, tile, alphabet.first_symbol(tile), value);
    }

    /// `symbol` must be one of the tile's.
    pub fn put_symbol(
        &mut self,
        cell: Cell,
        alphabet: &Alphabet,
        tile: TileId,
        symbol: Option<i64>,
        value: Option<i64>,
    ) {
        // A narrow kind tells a cell's value, so a cell with a value of its own has a wide one.
        let kind = match value {
            Some(_) => Alphabet::wide_kind(tile),
            None => Alphabet::kind(tile, symbol),
        };
        if self.symbols.is_none() && symbol != usual_symbol(kind, alphabet) {
            let kinds = self.rows().flatten();
            self.symbols = Some(usual_symbols(kinds, self.size.cells(), alphabet));
        }
        let rank = self.size.rank(cell);
        self.kinds.set(self.index(cell), kind);
        if let Some(symbols) = &mut self.symbols {
            symbols.set(rank, symbol.unwrap_or(0));
        }
        self.set_put_value(rank, value);
        self.has_wide_kinds |= kind >= FIRST_WIDE;
        self.note_change(rank);
        if let Some(journal) = &mut self.journal {
            journal.note(self.id, rank);
        }
        self.id = fresh_id();
    }

    fn set_put_value(&mut self, rank: usize, value: Option<i64>) {
        let cells = self.size.cells();
        if let Some(value) = value {
            let put = self.put_values.get_or_insert_with(|| {
                Box::new(PutValues {
                    values: Numbers::unset(cells),
                    is_put: Pages::zeroed(cells),
                })
            });
            put.values.set(rank, value);
        }
        if let Some(put) = &mut self.put_values {
            put.is_put[rank] = u8::from(value.is_some());
        }
    }

    /// About how much memory the board takes, once a cell has been given this symbol and value.
    pub fn bytes_after_put(&self, symbol: Option<i64>, value: Option<i64>) -> usize {
        let values = self.put_values.as_ref().map(|put| &put.values);
        let value_width = Numbers::width_with(values, value);
        let flag_width = value_width.min(1);
        let symbol_width = Numbers::width_with(self.symbols(), symbol);
        self.size.cells() * (size_of::<Kind>() + symbol_width + value_width + flag_width)
    }
}
