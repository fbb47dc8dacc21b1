//! Draws and changes the pieces of `pieces ... joined`, each of which stays in one part.

use rustc_hash::FxHashSet;

use super::draft::cell_of;
use super::palette::TilePalette;
use super::{Generator, Work};
use crate::Cell;
use crate::lang::model::TileId;
use crate::semantics::board::Size;

const TRIES_FOR_A_BAR: usize = 30;

impl Work<'_, '_> {
    /// Under `pieces ... joined`, turns scattered cells into bars, each with a symbol of its own.
    pub fn join_pieces(&mut self, cells: &mut [i64], size: Size) {
        let Generator {
            plan,
            palette,
            settings,
            ..
        } = self.generator;
        let Some(pieces) = plan.model.query.pieces.filter(|pieces| pieces.joined) else {
            return;
        };
        let Some(ground) = self
            .symbol_of(palette.plain)
            .filter(|_| !pieces.tiles.has(palette.plain))
        else {
            return;
        };
        let mut joined = cells.to_vec();
        for tile in palette.drawable().filter(|&tile| pieces.tiles.has(tile)) {
            let scattered = paint_over(&mut joined, |symbol| palette.tile(symbol) == tile, ground);
            // `left` counts cells if the tile's quantity is set, and otherwise pieces.
            let is_set = settings.tiles[tile].is_some();
            let mut left = scattered;
            let mut symbols = palette.symbols[tile].clone();
            // Symbols that the rules name come first, since the goal needs those pieces.
            symbols.sort_by_key(|symbol| !plan.named_symbols.contains(symbol));
            for (nth, &symbol) in symbols.iter().enumerate() {
                if left == 0 {
                    break;
                }
                let mut length = self.random.one_of([2, 2, 3]);
                if is_set && (left <= 3 || nth + 1 == symbols.len()) {
                    length = left;
                } else if is_set && left == length + 1 {
                    length -= 1;
                }
                if self.draw_bar(&mut joined, size, symbol, length) {
                    left -= if is_set { length } else { 1 };
                }
            }
            if is_set && left > 0 || left == scattered && scattered > 0 {
                // There is no room for bars.
                return;
            }
        }
        cells.copy_from_slice(&joined);
    }

    /// Adds, removes, moves or slides a few pieces, often first the one on the cell of this rank. Says whether any cell differs.
    pub fn change_pieces(&mut self, cells: &mut [i64], size: Size, mut rank: usize) -> bool {
        let palette = &self.generator.palette;
        let (Some(pieces), Some(ground)) =
            (palette.model.query.pieces, self.symbol_of(palette.plain))
        else {
            return false;
        };
        let before = cells.to_vec();
        for round in 0..self.random.within(1..=3) {
            if round > 0 || self.random.percent(50) {
                rank = self.random.below(cells.len());
            }
            let symbol = cells[rank];
            if !pieces.tiles.has(palette.tile(symbol)) {
                let symbols = palette
                    .drawable()
                    .filter(|&tile| pieces.tiles.has(tile))
                    .flat_map(|tile| &palette.symbols[tile]);
                if let Some(unused) = symbols.copied().find(|symbol| !cells.contains(symbol)) {
                    let length = self.random.one_of([2, 2, 3]);
                    self.draw_bar(cells, size, unused, length);
                }
            } else if self.random.percent(30) {
                self.slide_piece(cells, size, symbol, ground);
            } else {
                let length = paint_over(cells, |cell| cell == symbol, ground);
                if self.random.percent(30) || self.generator.plan.named_symbols.contains(&symbol) {
                    self.draw_bar(cells, size, symbol, length);
                }
            }
        }
        cells != before
    }

    /// Moves it by one cell, if there is room.
    fn slide_piece(&mut self, cells: &mut [i64], size: Size, symbol: i64, ground: i64) {
        let palette = &self.generator.palette;
        let first = self.random.below(Cell::COMPASS.len());
        let has_room =
            |&rank: &usize| cells[rank] == symbol || palette.tile(cells[rank]) == palette.plain;
        let moved = |&step: &Cell| -> Option<Vec<usize>> {
            let parts = size.iter().filter(|&cell| cells[size.rank(cell)] == symbol);
            parts
                .map(|part| {
                    part.plus(step)
                        .filter(|&cell| size.contains(cell))
                        .map(|cell| size.rank(cell))
                        .filter(has_room)
                })
                .collect()
        };
        if let Some(ranks) = Cell::COMPASS
            .iter()
            .cycle()
            .skip(first)
            .take(Cell::COMPASS.len())
            .find_map(moved)
        {
            paint_over(cells, |cell| cell == symbol, ground);
            ranks.into_iter().for_each(|rank| cells[rank] = symbol);
        }
    }

    /// Says whether it found room, on plain cells along a row or a column.
    fn draw_bar(&mut self, cells: &mut [i64], size: Size, symbol: i64, length: usize) -> bool {
        let palette = &self.generator.palette;
        for _ in 0..TRIES_FOR_A_BAR {
            let first = cell_of(size, self.random.below(cells.len()));
            let step = self.random.one_of([Cell::flat(0, 1), Cell::flat(1, 0)]);
            let bar = std::iter::successors(Some(first), |cell| cell.plus(step)).take(length);
            let is_free = |&cell: &Cell| {
                size.contains(cell) && palette.tile(cells[size.rank(cell)]) == palette.plain
            };
            let free: Vec<Cell> = bar.take_while(is_free).collect();
            if free.len() == length {
                for cell in free {
                    cells[size.rank(cell)] = symbol;
                }
                return true;
            }
        }
        false
    }
}

/// The tile of a joined piece whose cells are not all connected, if there is one.
pub fn scattered_piece(cells: &[i64], size: Size, palette: &TilePalette) -> Option<TileId> {
    let pieces = palette.model.query.pieces.filter(|pieces| pieces.joined)?;
    let mut is_seen = vec![false; cells.len()];
    let mut symbols = FxHashSet::default();
    for (rank, &symbol) in cells.iter().enumerate() {
        if is_seen[rank] || !pieces.tiles.has(palette.tile(symbol)) {
            continue;
        } else if !symbols.insert(symbol) {
            return Some(palette.tile(symbol));
        }
        let mut pending = vec![cell_of(size, rank)];
        while let Some(cell) = pending.pop() {
            if size.contains(cell)
                && cells[size.rank(cell)] == symbol
                && !std::mem::replace(&mut is_seen[size.rank(cell)], true)
            {
                let steps = Cell::COMPASS.into_iter().chain([Cell::ABOVE, Cell::BELOW]);
                pending.extend(steps.filter_map(|step| cell.plus(step)));
            }
        }
    }
    None
}

/// Says how many cells it painted.
fn paint_over(cells: &mut [i64], is_taken: impl Fn(i64) -> bool, symbol: i64) -> usize {
    let mut count = 0;
    for cell in cells.iter_mut().filter(|cell| is_taken(**cell)) {
        *cell = symbol;
        count += 1;
    }
    count
}
