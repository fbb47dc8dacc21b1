//! Changes to a board that has been painted, which drafting, repairing and climbing share.

use rustc_hash::{FxHashMap, FxHashSet};

use super::draft::{Draft, cell_of};
use super::drafter::{Coverage, Drafter};
use super::{Generator, Rejection, Work};
use crate::Cell;
use crate::lang::model::TileId;
use crate::semantics::board::Size;

const TRIES_FOR_A_BAR: usize = 30;

impl<'a> Work<'_, 'a> {
    /// Redrafts a computed draft after an edit, so that its computed parts match again.
    pub fn refit(&mut self, draft: Draft<'a>, coverage: Coverage) -> Result<Draft<'a>, Rejection> {
        if !self.generator.plan.is_computed {
            return Ok(draft);
        }
        Drafter::redraft(self, &draft, &FxHashMap::default(), coverage)
    }

    /// Any symbol that this tile may be drawn with.
    pub fn symbol_of(&mut self, tile: TileId) -> Option<i64> {
        match &self.generator.settings.numbers[tile] {
            Some(numbers) => Some(self.random.within(numbers.clone())),
            None => self
                .random
                .pick(&self.generator.palette.symbols[tile])
                .copied(),
        }
    }

    /// A random symbol of a tile that has no quota.
    pub fn scattered_symbol(&mut self) -> Option<i64> {
        let tile = *self.random.pick(&self.generator.palette.scattered)?;
        self.symbol_of(tile)
    }

    /// The rank of a random cell that is this one or beside it, within the board.
    pub fn rank_near(&mut self, size: Size, cell: Cell) -> usize {
        let mut along =
            |at: i64, length: usize| (at + self.random.within(-1..=1)).clamp(0, length as i64 - 1);
        size.rank(Cell::new(
            along(cell.level, size.depth),
            along(cell.row, size.height),
            along(cell.col, size.width),
        ))
    }

    /// Gives every row a solid cell, by which `grid among text` knows it: a whole border, where there is room.
    pub fn wall_in(&mut self, cells: &mut [i64], size: Size) {
        let palette = &self.generator.palette;
        let Some(wall) = palette.drawable().find(|&tile| palette.is_solid(tile)) else {
            return;
        };
        let has_room = size.height > 2 && size.width > 2;
        let border = size
            .iter()
            .filter(|&cell| cell.col == 0 || has_room && size.is_edge(cell));
        let ranks: Vec<usize> = border.map(|cell| size.rank(cell)).collect();
        let before = palette.census(cells);
        for &rank in &ranks {
            cells[rank] = palette.symbols[wall][0];
        }
        let after = palette.census(cells);
        let spared = ranks.into_iter().collect();
        for tile in palette.drawable().filter(|&tile| palette.is_counted(tile)) {
            self.convert(
                cells,
                &spared,
                before[tile] - after[tile],
                |other| !palette.is_counted(other),
                tile,
            );
        }
        self.restore_counts(cells, &spared);
    }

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

    /// Draws the rigid piece of this symbol somewhere else, as a bar. Says whether it found room.
    pub fn move_piece(&mut self, cells: &mut [i64], size: Size, symbol: i64) -> bool {
        let Some(ground) = self.symbol_of(self.generator.palette.plain) else {
            return false;
        };
        let length = paint_over(cells, |cell| cell == symbol, ground);
        self.draw_bar(cells, size, symbol, length)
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

    /// After some cells were painted over, changes others, outside `spared`, until the board again
    /// has as many of each tile as the settings and the rules want.
    pub fn restore_counts(&mut self, cells: &mut [i64], spared: &FxHashSet<usize>) {
        let palette = &self.generator.palette;
        let settings = &self.generator.settings;
        let is_set = |tile: TileId| settings.tiles[tile].is_some();
        let is_filler =
            |tile: TileId| !is_set(tile) && !palette.is_counted(tile) || tile == palette.plain;
        let filler = palette
            .plainest(palette.drawable().filter(|&tile| !is_set(tile)))
            .unwrap_or(palette.plain);
        let census = palette.census(cells);
        for (tile, quantity) in TileId::each(&settings.tiles) {
            let Some(quantity) = quantity else { continue };
            let range = quantity.on(cells.len());
            self.convert(
                cells,
                spared,
                census[tile] - range.end(),
                |other| other == tile,
                filler,
            );
            self.convert(
                cells,
                spared,
                range.start() - census[tile],
                |other| other != tile && is_filler(other),
                tile,
            );
        }
        for quota in &palette.quotas {
            let tiles: Vec<TileId> = palette
                .drawable()
                .filter(|&tile| quota.has(tile) && !is_set(tile))
                .collect();
            let missing = quota.least - quota.count(&palette.census(cells));
            if let Some(&tile) = self.random.pick(&tiles) {
                self.convert(cells, spared, missing, is_filler, tile);
            }
        }
    }

    /// Paints up to `count` cells whose tile `is_taken` with the tile `into`.
    fn convert(
        &mut self,
        cells: &mut [i64],
        spared: &FxHashSet<usize>,
        count: i64,
        is_taken: impl Fn(TileId) -> bool,
        into: TileId,
    ) {
        if count <= 0 {
            return;
        }
        let palette = &self.generator.palette;
        let is_free = |rank: &usize| !spared.contains(rank) && is_taken(palette.tile(cells[*rank]));
        let free: Vec<usize> = (0..cells.len()).filter(is_free).collect();
        for rank in self.random.some_of(free, count as usize) {
            cells[rank] = self.symbol_of(into).unwrap_or(cells[rank]);
        }
    }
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
