use std::fmt;

/// A cell of the board, counted from 0 with rows growing downward.
#[derive(Clone, Copy, Debug, Default, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub struct Cell {
    /// 0 on a board without levels.
    pub level: i64,
    /// Negative in the top margin.
    pub row: i64,
    /// Negative in the left margin.
    pub col: i64,
}

/// The difference between two cells.
pub(crate) type Offset = Cell;

impl Cell {
    pub(crate) const STAY: Offset = Self::flat(0, 0);
    /// Clockwise from north.
    pub(crate) const COMPASS: [Offset; 4] = [
        Self::flat(-1, 0),
        Self::flat(0, 1),
        Self::flat(1, 0),
        Self::flat(0, -1),
    ];
    pub(crate) const DIAGONALS: [Offset; 4] = [
        Self::flat(-1, 1),
        Self::flat(1, 1),
        Self::flat(1, -1),
        Self::flat(-1, -1),
    ];
    pub(crate) const ABOVE: Offset = Self::new(-1, 0, 0);
    pub(crate) const BELOW: Offset = Self::new(1, 0, 0);

    pub(crate) const fn new(level: i64, row: i64, col: i64) -> Self {
        Self { level, row, col }
    }

    pub(crate) const fn flat(row: i64, col: i64) -> Self {
        Self::new(0, row, col)
    }

    /// Combines coordinates. The least integer is refused, so that every result can be negated.
    #[inline]
    pub(crate) fn zip(self, other: Self, with: impl Fn(i64, i64) -> Option<i64>) -> Option<Self> {
        let one = |a, b| with(a, b).filter(|&result| result != i64::MIN);
        Some(Self::new(
            one(self.level, other.level)?,
            one(self.row, other.row)?,
            one(self.col, other.col)?,
        ))
    }

    #[inline]
    pub(crate) fn plus(self, offset: Offset) -> Option<Self> {
        self.zip(offset, i64::checked_add)
    }

    pub(crate) fn reversed(self) -> Offset {
        Self::new(-self.level, -self.row, -self.col)
    }

    /// The larger of the row and column distances.
    pub(crate) fn reach(self) -> u64 {
        self.row.unsigned_abs().max(self.col.unsigned_abs())
    }

    /// As rules write it, with the level if `levels` or if it is not 0.
    pub(crate) fn written(self, levels: bool) -> String {
        if levels || self.level != 0 {
            format!("({}, {}, {})", self.level, self.row, self.col)
        } else {
            format!("({}, {})", self.row, self.col)
        }
    }
}

/// From `(row, col)`.
impl From<(i64, i64)> for Cell {
    fn from((row, col): (i64, i64)) -> Self {
        Self::flat(row, col)
    }
}

/// From `(level, row, col)`.
impl From<(i64, i64, i64)> for Cell {
    fn from((level, row, col): (i64, i64, i64)) -> Self {
        Self::new(level, row, col)
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.written(false))
    }
}

/// One of the eight symmetries of a square: an optional mirror image, then clockwise quarter turns.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
pub(crate) struct Turn(u8);

impl Turn {
    pub const RIGHT: Self = Self(1);
    pub const LEFT: Self = Self(3);

    /// The first `count` symmetries: 1 is the identity, 4 are the rotations, and 8 add the mirror images.
    pub fn first(count: u8) -> impl Iterator<Item = Self> {
        (0..count).map(Self)
    }

    /// Its place among the symmetries.
    pub fn number(self) -> u8 {
        self.0
    }

    pub fn apply(self, Cell { level, row, col }: Offset) -> Offset {
        let col = if self.0 >= 4 { -col } else { col };
        let (row, col) = match self.0 % 4 {
            0 => (row, col),
            1 => (col, -row),
            2 => (-row, -col),
            _ => (-col, row),
        };
        Cell { level, row, col }
    }
}
