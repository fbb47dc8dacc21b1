//! The padded board. A cell is one index, and a move adds a constant to it with no test for edges.

use crate::Cell;
use crate::base::cell::Offset;
use crate::semantics::board::Size;
use crate::semantics::eval::Frame;

/// A narrower board gets a power of two as its stride, and a wider one a multiple of half of this.
/// Boards of about one size then share their kernels.
const NARROW: usize = 64;
/// Rows that lie a multiple of this apart compete for the same lines of the cache.
const ALIASING: usize = 1024;
const MOST_CELL_BITS: u32 = 30;
/// A reciprocal has this many bits after the point. A product with it is then the exact quotient, while
/// the dividend times the divisor has no more bits than this.
const RECIPROCAL_BITS: u32 = 2 * MOST_CELL_BITS;

/// A distance along the levels, the rows and the columns.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
pub struct Reach(pub [u64; 3]);

impl Reach {
    pub const NONE: Self = Self([0; 3]);
    /// With this padding the first index and the last lie outside, and can stand for "no cell".
    pub const LEAST_PADDING: Self = Self([0, 1, 1]);
    /// A load of a cell that is further away tests its coordinates instead.
    pub const MOST_PADDING: Self = Self([2, 16, 16]);

    pub fn of(offset: Offset) -> Self {
        Self(coordinates(offset).map(i64::unsigned_abs))
    }

    pub fn max(self, other: Self) -> Self {
        Self(std::array::from_fn(|axis| self.0[axis].max(other.0[axis])))
    }

    pub fn plus(self, other: Self) -> Self {
        Self(std::array::from_fn(|axis| {
            self.0[axis].saturating_add(other.0[axis])
        }))
    }

    pub fn covers(self, other: Self) -> bool {
        self.max(other) == self
    }
}

pub fn coordinates(cell: Cell) -> [i64; 3] {
    [cell.level, cell.row, cell.col]
}

/// All that a kernel knows of a board's size.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub struct Geometry {
    pub padding: Reach,
    /// The width of the margin, along each axis.
    pub margin: [i64; 3],
    /// How far apart two neighbours along each axis lie.
    pub strides: [i64; 3],
    /// No padded board of this geometry is longer than this, along each axis.
    pub most: [i64; 3],
    pub cell_bits: u32,
    /// The reciprocal of the rows' stride. A* finds the row of each node, and multiplying is quicker than dividing.
    reciprocal: u64,
}

fn rounded(length: usize) -> usize {
    if length <= NARROW {
        return length.next_power_of_two();
    }
    let length = length.next_multiple_of(NARROW / 2);
    if length.is_multiple_of(ALIASING) {
        length + NARROW / 2
    } else {
        length
    }
}

impl Geometry {
    pub fn new(frame: &Frame, padding: Reach) -> Self {
        let Size {
            depth,
            height,
            width,
        } = frame.size;
        let padded = |length: usize, axis: usize| length + 2 * padding.0[axis] as usize;
        let levels = padded(depth, 0);
        let stride = rounded(padded(width, 2));
        let rows = if levels == 1 {
            padded(height, 1)
        } else {
            rounded(padded(height, 1))
        };
        let indices = (levels * rows * stride).next_power_of_two();
        let most_rows = if levels == 1 { indices / stride } else { rows };
        let most_levels = if levels == 1 {
            1
        } else {
            indices / (rows * stride)
        };
        Self {
            padding,
            margin: coordinates(frame.origin),
            strides: [most_rows * stride, stride, 1].map(|stride| stride as i64),
            most: [most_levels, most_rows, stride].map(|length| length as i64),
            cell_bits: indices.ilog2(),
            reciprocal: (1_u64 << RECIPROCAL_BITS).div_ceil(stride as u64),
        }
    }

    /// No cell of the frame has it.
    pub fn last_index(&self) -> i64 {
        (1 << self.cell_bits) - 1
    }

    pub fn is_addressable(&self) -> bool {
        self.cell_bits <= MOST_CELL_BITS
    }

    /// How many items a table by cell has, for a frame of this size.
    pub fn length(&self, frame: &Frame) -> usize {
        let padded = |length: usize, axis: usize| length + 2 * self.padding.0[axis] as usize;
        if self.most[0] == 1 {
            padded(frame.size.height, 1) * self.strides[1] as usize
        } else {
            padded(frame.size.depth, 0) * self.strides[0] as usize
        }
    }

    /// How far the board's first cell lies from the padded board's, along an axis.
    pub fn inset(&self, axis: usize) -> i64 {
        self.padding.0[axis] as i64 + self.margin[axis]
    }

    #[inline]
    pub fn delta(&self, offset: Offset) -> i64 {
        offset.level * self.strides[0] + offset.row * self.strides[1] + offset.col
    }

    /// The cell must lie on the padded board.
    #[inline]
    pub fn index(&self, cell: Cell) -> usize {
        let first = Cell::new(self.inset(0), self.inset(1), self.inset(2));
        (self.delta(first) + self.delta(cell)) as usize
    }

    #[inline]
    pub fn cell(&self, index: usize) -> Cell {
        let [plane, stride, _] = self.strides.map(|stride| stride as u32);
        let index = index as u32;
        let level = if self.most[0] == 1 { 0 } else { index / plane };
        let within = index - level * plane;
        let row = ((u128::from(within) * u128::from(self.reciprocal)) >> RECIPROCAL_BITS) as u32;
        Cell::new(
            i64::from(level) - self.inset(0),
            i64::from(row) - self.inset(1),
            i64::from(within - row * stride) - self.inset(2),
        )
    }

    /// The index at which each row of the board begins, in reading order.
    pub fn board_rows(self, size: Size) -> impl Iterator<Item = usize> {
        let levels = 0..size.depth as i64;
        levels.flat_map(move |level| {
            (0..size.height as i64).map(move |row| self.index(Cell::new(level, row, 0)))
        })
    }

    /// The indices of each row of the frame.
    pub fn frame_rows(self, frame: &Frame) -> impl Iterator<Item = std::ops::Range<usize>> + use<> {
        let back = self.delta(frame.origin) as usize;
        let width = frame.size.width;
        self.board_rows(frame.size)
            .map(move |first| first - back..first - back + width)
    }

    /// The most steps that a straight line of this offset can take on the frame.
    pub fn longest_line(&self, offset: Offset) -> u64 {
        let steps = Reach::of(offset).0.into_iter().zip(self.most);
        let limits = steps.filter_map(|(step, length)| (length as u64).checked_div(step));
        limits.min().unwrap_or(0) + 1
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_index_gives_back_its_cell_on_the_largest_boards() {
        for width in [1, 3, 65, 1000, 33_333, 10_000_019, 1 << 28] {
            for depth in [1, 2] {
                let height = (1 << 28) / width;
                let size = Size {
                    depth,
                    height,
                    width,
                };
                let geometry = Geometry::new(&Frame::around(size), Reach::NONE);
                assert!(geometry.is_addressable(), "{size}");
                for row in [0, height / 2, height - 1] {
                    for col in [0, width - 1] {
                        let cell = Cell::new(depth as i64 - 1, row as i64, col as i64);
                        assert_eq!(geometry.cell(geometry.index(cell)), cell, "{size}");
                    }
                }
            }
        }
    }
}
