//! The open cells of a board, and for each straight way the cells at which a jump stops, as bits.

use super::grid::{Grid, WAYS};
use crate::Cell;
use crate::semantics::board::Board;

/// Two rings of closed cells, so that the neighbours of a wall can be looked at too.
pub const RIM: usize = 2;
/// One load gives at least this many bits, wherever in a byte they begin.
const BITS_PER_LOAD: usize = 56;

/// A bit for each cell, in lines along which one way runs towards the higher bits.
#[derive(Default)]
struct Plane {
    bytes: Vec<u8>,
    bytes_per_line: usize,
}

#[derive(Default)]
pub struct Map {
    /// With the rim.
    pub height: usize,
    pub width: usize,
    open: Vec<bool>,
    /// By way, how it changes a cell's index.
    pub steps: [isize; 8],
    cuts_corners: bool,
    /// By straight way.
    stops: [Plane; 4],
}

impl Map {
    pub fn new(board: &Board, grid: &Grid) -> Self {
        let (height, width) = (board.size.height + 2 * RIM, board.size.width + 2 * RIM);
        let is_open: [bool; 256] = std::array::from_fn(|kind| grid.open.has(kind as u8));
        let mut open = vec![false; height * width];
        for (kinds, row) in board.rows().zip(open[RIM * width..].chunks_mut(width)) {
            for (cell, &kind) in row[RIM..].iter_mut().zip(kinds) {
                *cell = is_open[usize::from(kind)];
            }
        }
        let mut map = Self {
            height,
            width,
            open,
            steps: WAYS.map(|way| way.row as isize * width as isize + way.col as isize),
            cuts_corners: grid
                .diagonal
                .is_some_and(|diagonal| diagonal.open_corners < 2),
            stops: Default::default(),
        };
        let mut is_stop = vec![false; height * width];
        for way in [0, 2, 4, 6] {
            map.list_stops(
                way,
                width + 1,
                &mut is_stop[width + 1..(height - 1) * width - 1],
            );
            map.stops[way / 2] = map.plane_of(way, &is_stop);
        }
        map
    }

    /// About the memory for each cell, with what building takes.
    pub const BYTES_PER_CELL: usize = 3;

    /// For the cells from `first` on: whether it is closed, or has a neighbour that only a turn there reaches soonest.
    fn list_stops(&self, way: usize, first: usize, is_stop: &mut [bool]) {
        let length = is_stop.len();
        let cells = |by: isize| &self.open[first.wrapping_add_signed(by)..][..length];
        let [ahead, left, right] = [0, 6, 2].map(|turn| self.steps[(way + turn) % 8]);
        // A wall ends where a closed cell is followed by an open one. Cutting its corner leaves the line a cell sooner.
        let open_at = if self.cuts_corners { ahead } else { 0 };
        let [here, left_open, left_closed, right_open, right_closed] = [
            0,
            left + open_at,
            left + open_at - ahead,
            right + open_at,
            right + open_at - ahead,
        ]
        .map(cells);
        for (at, is_stop) in is_stop.iter_mut().enumerate() {
            *is_stop = !here[at]
                | (left_open[at] & !left_closed[at])
                | (right_open[at] & !right_closed[at]);
        }
    }

    fn plane_of(&self, way: usize, is_stop: &[bool]) -> Plane {
        let (lines, length) = if way.is_multiple_of(4) {
            (self.width, self.height)
        } else {
            (self.height, self.width)
        };
        let bytes_per_line = length / 8 + 1 + size_of::<u64>();
        let mut bytes = vec![0; lines * bytes_per_line];
        // Eight places of every line at a time, so that the cells that are read stay in the cache.
        for first in (0..length).step_by(8) {
            let places = first..length.min(first + 8);
            let (row, col) = match way {
                0 => (self.height - 1 - first, 0),
                2 => (0, first),
                4 => (first, 0),
                _ => (0, self.width - 1 - first),
            };
            let next_line = if way.is_multiple_of(4) { 1 } else { self.width };
            for line in 0..lines {
                let start = row * self.width + col + line * next_line;
                let bit = |place: usize| {
                    u8::from(is_stop[start.wrapping_add_signed(place as isize * self.steps[way])])
                        << place
                };
                bytes[line * bytes_per_line + first / 8] = (0..places.len()).map(bit).sum();
            }
        }
        Plane {
            bytes,
            bytes_per_line,
        }
    }

    /// The line of a cell in the plane of a straight way, and its place on that line.
    #[inline(always)]
    pub fn place(&self, way: usize, row: usize, col: usize) -> (usize, usize) {
        match way {
            0 => (col, self.height - 1 - row),
            2 => (row, col),
            4 => (col, row),
            _ => (row, self.width - 1 - col),
        }
    }

    #[inline(always)]
    pub fn is_open(&self, index: usize, by: isize) -> bool {
        self.open[index.wrapping_add_signed(by)]
    }

    /// How many steps of a straight way lead from this place to the next stop.
    #[inline(always)]
    pub fn steps_to_stop(&self, way: usize, (line, place): (usize, usize)) -> usize {
        let plane = &self.stops[way / 2];
        let mut first = place + 1;
        loop {
            let bytes = plane.bytes[line * plane.bytes_per_line + first / 8..].first_chunk();
            let bits = u64::from_le_bytes(*bytes.expect("a line has spare bytes")) >> (first % 8);
            if bits != 0 {
                return first + bits.trailing_zeros() as usize - place;
            }
            first += BITS_PER_LOAD;
        }
    }

    pub fn set(&mut self, cell: Cell, is_open: bool) {
        let (row, col) = (cell.row as usize + RIM, cell.col as usize + RIM);
        self.open[row * self.width + col] = is_open;
        for (row, col) in
            (row - 1..=row + 1).flat_map(|row| (col - 1..=col + 1).map(move |col| (row, col)))
        {
            for way in [0, 2, 4, 6] {
                let mut is_stop = [false];
                self.list_stops(way, row * self.width + col, &mut is_stop);
                let (line, place) = self.place(way, row, col);
                let plane = &mut self.stops[way / 2];
                let byte = &mut plane.bytes[line * plane.bytes_per_line + place / 8];
                *byte = *byte & !(1 << (place % 8)) | u8::from(is_stop[0]) << (place % 8);
            }
        }
    }

    /// How many open cells there are for each at which a jump to the east stops.
    pub fn open_cells_per_turn(&self) -> usize {
        let open = self.open.iter().filter(|&&is_open| is_open).count();
        let stops: usize = self.stops[1]
            .bytes
            .iter()
            .map(|byte| byte.count_ones() as usize)
            .sum();
        // The closed cells are stops too, but for the first and last rows.
        open / (stops + open + 2 * (self.width + 1))
            .saturating_sub(self.open.len())
            .max(1)
    }
}
