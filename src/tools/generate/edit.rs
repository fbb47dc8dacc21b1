//! Changes to a board that has been painted, which drafting, repairing and climbing share.

use rustc_hash::{FxHashMap, FxHashSet};

use super::draft::Draft;
use super::drafter::{Coverage, Drafter};
use super::{Rejection, Work};
use crate::Cell;
use crate::lang::model::TileId;
use crate::semantics::board::Size;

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
