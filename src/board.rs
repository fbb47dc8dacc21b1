//! The board of one case.

use std::borrow::Cow;
use std::sync::atomic::{AtomicU64, Ordering};

use rustc_hash::FxHashMap;

use crate::Cell;
use crate::model::alphabet::{Alphabet, FIRST_WIDE, Kind, Kinds};
use crate::model::{TileId, Tiles};

/// In `Board::symbols`, a cell that has its tile's first symbol.
const NO_SYMBOL: i64 = i64::MIN;

#[derive(Clone, Copy, Debug, Default, Eq, Hash, PartialEq)]
pub struct Size {
    pub depth: usize,
    pub height: usize,
    pub width: usize,
}

impl Size {
    pub fn cells(&self) -> usize {
        self.depth * self.height * self.width
    }

    #[inline]
    pub fn contains(&self, cell: Cell) -> bool {
        (cell.level as usize) < self.depth
            && (cell.row as usize) < self.height
            && (cell.col as usize) < self.width
    }

    /// A cell's place in reading order.
    #[inline]
    pub fn rank(&self, cell: Cell) -> usize {
        (cell.level as usize * self.height + cell.row as usize) * self.width + cell.col as usize
    }

    /// In reading order.
    pub fn iter(self) -> impl Iterator<Item = Cell> {
        (0..self.depth * self.height)
            .flat_map(move |line| (0..self.width).map(move |col| self.cell(line, col)))
    }

    /// `line` counts rows through all levels.
    pub fn cell(&self, line: usize, col: usize) -> Cell {
        let (level, row) = if line < self.height {
            (0, line)
        } else {
            (line / self.height, line % self.height)
        };
        Cell::new(level as i64, row as i64, col as i64)
    }

    pub fn is_edge(&self, cell: Cell) -> bool {
        let is_end = |at: i64, length: usize| at == 0 || at == length as i64 - 1;
        self.contains(cell) && (is_end(cell.row, self.height) || is_end(cell.col, self.width))
    }
}

impl std::fmt::Display for Size {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if self.depth > 1 {
            write!(out, "{}×", self.depth)?;
        }
        write!(out, "{}×{}", self.height, self.width)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Board<'a> {
    pub size: Size,
    pub numeric: bool,
    /// Plain text is used where it lies, line breaks and all; `stride` steps over them.
    kinds: Cow<'a, [Kind]>,
    stride: usize,
    /// By rank. Empty until a cell needs it.
    symbols: Vec<i64>,
    /// What `put ... value` gave, by rank.
    values: FxHashMap<usize, i64>,
    pub has_wide_kinds: bool,
    /// Differs between any two boards, and changes with each `put`.
    pub id: u64,
}

fn fresh_id() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

impl<'a> Board<'a> {
    /// Every byte of each row must be a narrow kind of the character alphabet.
    pub fn over_text(size: Size, text: &'a [u8], stride: usize) -> Self {
        Self {
            size,
            kinds: Cow::Borrowed(text),
            stride,
            id: fresh_id(),
            ..Self::default()
        }
    }

    pub fn filled(size: Size, alphabet: &Alphabet, tile: TileId) -> Self {
        let kind = alphabet.plain_kind(tile);
        let cells = Cells {
            kinds: vec![kind; size.cells()],
            symbols: Vec::new(),
            wide: kind >= FIRST_WIDE,
        };
        cells.into_board(size, alphabet.numeric)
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
    pub fn bytes(&self) -> (&[Kind], usize) {
        (&self.kinds, self.stride)
    }

    /// The symbol of a cell whose kind is wide, unless it is just its tile's first.
    pub fn wide_symbol(&self, cell: Cell) -> Option<i64> {
        self.symbols
            .get(self.size.rank(cell))
            .copied()
            .filter(|&symbol| symbol != NO_SYMBOL)
    }

    pub fn symbol(&self, cell: Cell, alphabet: &Alphabet) -> Option<i64> {
        match self.kind(cell) {
            kind @ ..FIRST_WIDE => Some(kind.into()),
            kind => self
                .wide_symbol(cell)
                .or_else(|| alphabet.first_symbol(alphabet.tile(kind)?)),
        }
    }

    pub fn put_value(&self, cell: Cell) -> Option<i64> {
        self.values.get(&self.size.rank(cell)).copied()
    }

    pub fn put(&mut self, cell: Cell, alphabet: &Alphabet, tile: TileId, value: Option<i64>) {
        let kind = if value.is_some() {
            Alphabet::wide_kind(tile)
        } else {
            alphabet.plain_kind(tile)
        };
        let (index, rank) = (self.index(cell), self.size.rank(cell));
        self.kinds.to_mut()[index] = kind;
        self.has_wide_kinds |= kind >= FIRST_WIDE;
        if let Some(symbol) = self.symbols.get_mut(rank) {
            *symbol = NO_SYMBOL;
        }
        match value {
            Some(value) => self.values.insert(rank, value),
            None => self.values.remove(&rank),
        };
        self.id = fresh_id();
    }

    /// How many cells there are of each kind.
    pub fn census(&self) -> [usize; 256] {
        let mut counts = [0; 256];
        for row in self.kinds.chunks(self.stride) {
            row[..self.size.width]
                .iter()
                .for_each(|&kind| counts[usize::from(kind)] += 1);
        }
        counts
    }

    /// Visits the cells of `tiles` in reading order, for as long as `visit` says to go on.
    pub fn find(&self, tiles: &Tiles, alphabet: &Alphabet, mut visit: impl FnMut(Cell) -> bool) {
        self.find_among(
            &Wanted::new(tiles, alphabet, self.has_wide_kinds),
            &mut visit,
        );
    }

    /// Like `find`, with the work that does not depend on the board done ahead.
    pub fn find_among(
        &self,
        &Wanted { kinds, only, edge }: &Wanted,
        mut visit: impl FnMut(Cell) -> bool,
    ) {
        if let Some(kind) = only {
            let cell = |at: usize| self.size.cell(at / self.stride, at % self.stride);
            memchr::memchr_iter(kind, &self.kinds).all(|at| visit(cell(at)));
            return;
        }
        let is_wanted =
            |&cell: &Cell| kinds.has(self.kind(cell)) || edge && self.size.is_edge(cell);
        self.size.iter().filter(is_wanted).all(visit);
    }

    pub fn all(&self, tiles: &Tiles, alphabet: &Alphabet) -> Vec<Cell> {
        let mut cells = Vec::new();
        self.find(tiles, alphabet, |cell| {
            cells.push(cell);
            true
        });
        cells
    }
}

/// Some tiles, as the kinds to look for.
#[derive(Clone, Copy, Default)]
pub struct Wanted {
    kinds: Kinds,
    /// The one kind, if that is all there is to look for.
    only: Option<Kind>,
    edge: bool,
}

impl Wanted {
    pub fn new(tiles: &Tiles, alphabet: &Alphabet, with_wide: bool) -> Self {
        let kinds = alphabet.kinds_of(tiles, with_wide);
        Self {
            kinds,
            only: kinds.only().filter(|_| !tiles.edge),
            edge: tiles.edge,
        }
    }

    pub fn kinds(kinds: Kinds) -> Self {
        Self {
            kinds,
            only: None,
            edge: false,
        }
    }
}

/// A board that is being read, cell by cell.
#[derive(Default)]
pub struct Cells {
    kinds: Vec<Kind>,
    symbols: Vec<i64>,
    wide: bool,
}

impl Cells {
    pub fn len(&self) -> usize {
        self.kinds.len()
    }

    #[inline]
    pub fn push_narrow(&mut self, kind: Kind) {
        self.kinds.push(kind);
    }

    pub fn push(&mut self, alphabet: &Alphabet, tile: TileId, symbol: i64) {
        let kind = Alphabet::kind(tile, Some(symbol));
        self.wide |= kind >= FIRST_WIDE;
        if kind >= FIRST_WIDE && alphabet.first_symbol(tile) != Some(symbol) {
            self.symbols.resize(self.kinds.len(), NO_SYMBOL);
            self.symbols.push(symbol);
        }
        self.kinds.push(kind);
    }

    pub fn into_board<'a>(self, size: Size, numeric: bool) -> Board<'a> {
        let Self {
            kinds,
            symbols,
            wide,
        } = self;
        let (kinds, values) = (Cow::Owned(kinds), FxHashMap::default());
        Board {
            size,
            numeric,
            kinds,
            stride: size.width,
            symbols,
            values,
            has_wide_kinds: wide,
            id: fresh_id(),
        }
    }
}
