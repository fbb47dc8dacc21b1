//! Draws the cells of one board.

use super::Rejection;
use super::palette::TilePalette;
use super::random::Random;
use super::settings::Settings;
use crate::Cell;
use crate::base::meter::Clock;
use crate::lang::model::TileId;
use crate::semantics::board::Size;

pub struct Painter<'p, 'a> {
    pub palette: &'p TilePalette<'a>,
    pub settings: &'p Settings,
    pub random: &'p mut Random,
    pub clock: &'p mut Clock,
    pub size: Size,
}

impl Painter<'_, '_> {
    /// The symbol of each cell, in reading order. The cells of `ends` are left fit to stand on.
    pub fn paint(&mut self, ends: &[Cell]) -> Result<Vec<i64>, Rejection> {
        let palette = self.palette;
        let set = self.settings.counted_tiles();
        let unset = || palette.drawable().filter(|tile| !tile.is_in(set));
        let scattered: Vec<TileId> = unset().filter(|&tile| !palette.is_counted(tile)).collect();
        let background = palette
            .plainest(scattered.iter().copied())
            .unwrap_or(palette.plain);
        let mut tiles = self.terrain(background, &scattered)?;
        let ends: Vec<usize> = ends.iter().map(|&cell| self.size.rank(cell)).collect();
        for &end in &ends {
            if !palette.is_ground(tiles[end]) {
                tiles[end] = palette.plain;
            }
        }
        let mut free: Vec<usize> = (0..tiles.len())
            .filter(|rank| !ends.contains(rank))
            .collect();
        let counted = self.counted_tiles(&tiles, free.len(), &ends, scattered.is_empty())?;
        for tile in counted {
            self.clock.tick(1)?;
            // Walls are spared where possible, so that a maze stays one.
            let mut index = self.random.below(free.len());
            for _ in 0..3 {
                if !palette.is_solid(tile) && palette.is_solid(tiles[free[index]]) {
                    index = self.random.below(free.len());
                }
            }
            tiles[free.swap_remove(index)] = tile;
        }
        self.symbols(&tiles)
    }

    fn terrain(
        &mut self,
        background: TileId,
        scattered: &[TileId],
    ) -> Result<Vec<TileId>, Rejection> {
        let mut mix = Vec::new();
        for &tile in scattered.iter().filter(|&&tile| tile != background) {
            mix.extend(std::iter::repeat_n(
                tile,
                self.random.one_of([0, 1, 2, 2, 4]),
            ));
        }
        if mix.is_empty() {
            mix.extend(scattered.iter().filter(|&&tile| tile != background));
        }
        let walls: Vec<TileId> = mix
            .iter()
            .copied()
            .filter(|&tile| self.palette.is_solid(tile))
            .collect();
        let is_maze = !walls.is_empty() && self.random.percent(25);
        let density = self.random.one_of([5, 15, 25, 25, 35, 45, 60]);
        if is_maze {
            mix.retain(|tile| !walls.contains(tile));
        }
        let open = if is_maze {
            self.maze()?
        } else {
            vec![true; self.size.cells()]
        };
        let mut tile = |is_open: bool| match is_open {
            true if self.random.percent(density) => self.random.pick(&mix).copied(),
            true => None,
            false => self.random.pick(&walls).copied(),
        };
        let mut tiles = Vec::with_capacity(open.len());
        for is_open in open {
            self.clock.tick(1)?;
            tiles.push(tile(is_open).unwrap_or(background));
        }
        Ok(tiles)
    }

    /// Winding corridors with a few loops, which make for long routes.
    fn maze(&mut self) -> Result<Vec<bool>, Rejection> {
        let size = self.size;
        let around = |cell: Cell| {
            let steps = Cell::COMPASS.into_iter().chain([Cell::ABOVE, Cell::BELOW]);
            steps
                .filter_map(move |step| cell.plus(step))
                .filter(move |&next| size.contains(next))
        };
        let mut open = vec![false; size.cells()];
        let mut path = vec![Cell::STAY];
        open[0] = true;
        while let Some(&at) = path.last() {
            self.clock.tick(1)?;
            let is_fresh = |&next: &Cell| {
                !open[size.rank(next)]
                    && around(next).filter(|&cell| open[size.rank(cell)]).count() == 1
            };
            let ways: smallvec::SmallVec<[Cell; 6]> = around(at).filter(is_fresh).collect();
            match self.random.pick(&ways) {
                Some(&next) => {
                    open[size.rank(next)] = true;
                    path.push(next);
                }
                None => drop(path.pop()),
            }
        }
        let gaps = self.random.one_of([0, 10, 25]);
        Ok(open
            .into_iter()
            .map(|is_open| is_open || self.random.percent(gaps))
            .collect())
    }

    /// The tiles that settings and quotas ask for, with one entry for each cell.
    fn counted_tiles(
        &mut self,
        tiles: &[TileId],
        room: usize,
        ends: &[usize],
        is_full: bool,
    ) -> Result<Vec<TileId>, Rejection> {
        let palette = self.palette;
        let set = self.settings.counted_tiles();
        let mut census = vec![0; palette.symbols.len()];
        let mut extras = Vec::new();
        for (tile, quantity) in TileId::each(&self.settings.tiles) {
            let Some(range) = quantity.as_ref().map(|quantity| quantity.on(tiles.len())) else {
                continue;
            };
            // With nothing else to scatter, the background is whatever is left.
            if !(is_full && tile == palette.plain) {
                let there = ends.iter().filter(|&&end| tiles[end] == tile).count() as i64;
                census[tile] = (range.start() - there).max(0);
                extras.push((
                    tile,
                    self.random.within(0..=range.end() - there - census[tile]),
                ));
            }
        }
        // A tile that an earlier quota has counted is not added to by a later one.
        let mut closed = set;
        let mut choices = Vec::new();
        for quota in &palette.quotas {
            let open: Vec<TileId> = palette
                .drawable()
                .filter(|tile| tile.is_in(quota.tiles & !closed))
                .collect();
            for _ in quota.count(&census)..quota.least {
                if let Some(&tile) = self.random.pick(&open) {
                    census[tile] += 1;
                }
            }
            choices.push(open);
            closed |= quota.tiles;
        }
        let needed: i64 = census.iter().sum();
        let mut left = room as i64 - needed;
        if left < 0 {
            return Err(Rejection::NoRoom {
                needed: needed + (tiles.len() - room) as i64,
                size: self.size,
            });
        }
        for (tile, extra) in extras {
            census[tile] += extra.min(left);
            left -= extra.min(left);
        }
        let mut tracked = 1;
        for (quota, open) in palette.quotas.iter().zip(choices) {
            let wanted = if quota.is_matched {
                tracked
            } else {
                self.random.low(quota.usual_on(tiles.len()))
            };
            for _ in 0..(wanted - quota.count(&census)).min(left) {
                if let Some(&tile) = self.random.pick(&open) {
                    census[tile] += 1;
                    left -= 1;
                }
            }
            tracked = tracked.max(quota.count(&census));
        }
        Ok(TileId::each(&census)
            .flat_map(|(tile, &count)| std::iter::repeat_n(tile, count as usize))
            .collect())
    }

    /// Picks each cell's symbol. Often all tiles use the same few indices, so that keys match doors.
    fn symbols(&mut self, tiles: &[TileId]) -> Result<Vec<i64>, Rejection> {
        let variety = self.random.one_of([2, 3, 4, 10, 10, 1000]);
        let first = if self.random.percent(50) {
            0
        } else {
            self.random.below(1000)
        };
        let mut symbol = |tile: TileId| match (
            &self.settings.numbers[tile],
            &self.palette.symbols[tile][..],
        ) {
            (Some(numbers), _) => self.random.within(numbers.clone()),
            (None, &[only]) => only,
            (None, symbols) => symbols[(first + self.random.below(variety)) % symbols.len()],
        };
        let mut symbols = Vec::with_capacity(tiles.len());
        for &tile in tiles {
            self.clock.tick(1)?;
            symbols.push(symbol(tile));
        }
        Ok(symbols)
    }
}
