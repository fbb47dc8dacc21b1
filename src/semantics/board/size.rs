//! The extent of a board.

use crate::Cell;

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
        (cell.level as u64) < self.depth as u64
            && (cell.row as u64) < self.height as u64
            && (cell.col as u64) < self.width as u64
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
