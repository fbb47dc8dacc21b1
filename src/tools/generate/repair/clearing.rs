//! Changes a case that has no route so that it is likelier to have one.

use rustc_hash::FxHashMap;

use crate::Cell;
use crate::semantics::board::Size;
use crate::tools::generate::draft::{Draft, DraftItem, cell_of, check_cells};
use crate::tools::generate::drafter::{Coverage, Drafter};
use crate::tools::generate::guide::ItemChange;
use crate::tools::generate::{Rejection, Work};

impl<'a> Work<'_, 'a> {
    /// Clears paths between the starts, goals and tiles with quotas, clears `clearing` percent of the
    /// other cells, and redraws some values. The first `shared` items stay as they are.
    pub fn open_up(
        &mut self,
        mut draft: Draft<'a>,
        shared: usize,
        clearing: i64,
    ) -> Result<Draft<'a>, Rejection> {
        let generator = self.generator;
        let ends = draft.ends(&generator.plan, &self.clock);
        let mut changes = FxHashMap::default();
        let has_cells = draft.0[shared..]
            .iter()
            .any(|item| matches!(item, DraftItem::Board(_, _, cells) if !cells.is_empty()));
        for (index, item) in draft.0.iter_mut().enumerate().skip(shared) {
            match item {
                DraftItem::Board(_, size, cells) if !cells.is_empty() => {
                    self.clear_ways(cells, *size, &ends, clearing);
                    check_cells(cells, *size, generator)?;
                }
                DraftItem::Value(slot, _) => {
                    let is_size = generator.plan.values[*slot].role.is_size();
                    if !is_size && self.random.percent(if has_cells { clearing } else { 50 }) {
                        changes.insert(index, ItemChange::Redraw);
                    }
                }
                _ => {}
            }
        }
        Drafter::redraft(self, &draft, &changes, Coverage::FirstCase)
    }

    fn clear_ways(&mut self, cells: &mut [i64], size: Size, ends: &[Cell], clearing: i64) {
        let palette = &self.generator.palette;
        let is_counted = |symbol: i64| palette.is_counted(palette.tile(symbol));
        let marked: Vec<usize> = (0..cells.len())
            .filter(|&rank| is_counted(cells[rank]))
            .collect();
        let mut cleared = self.random.some_of(
            (0..cells.len()).collect(),
            cells.len() * clearing as usize / 100,
        );
        let mut stops: Vec<Cell> = marked.iter().map(|&rank| cell_of(size, rank)).collect();
        stops.extend(ends.iter().filter(|&&end| size.contains(end)));
        if stops.len() < 2 {
            // The goal may be an edge, or the outside.
            stops.push(Cell::new(0, 0, self.random.below(size.width) as i64));
        }
        for pair in stops.windows(2) {
            cleared.extend(
                self.way_between(pair[0], pair[1])
                    .into_iter()
                    .map(|cell| size.rank(cell)),
            );
        }
        for &rank in &cleared {
            let tile = palette.tile(cells[rank]);
            // Where all the cells are of one tile, it is their symbols that bar the way.
            if !palette.is_counted(tile)
                && (!palette.is_ground(tile) || self.random.percent(clearing))
            {
                cells[rank] = self.symbol_of(palette.plain).unwrap_or(cells[rank]);
            }
        }
        // A start or a crate may be stuck wherever the walls are.
        for rank in marked {
            if self.random.percent(clearing) {
                cells.swap(rank, self.random.below(cells.len()));
            }
        }
        self.restore_counts(cells, &cleared.into_iter().collect());
    }

    /// The cells of some shortest walk along the axes.
    fn way_between(&mut self, from: Cell, to: Cell) -> Vec<Cell> {
        let mut at = [from.level, from.row, from.col];
        let end = [to.level, to.row, to.col];
        let mut way = vec![from];
        while at != end {
            let axis = self.random.below(at.len());
            if at[axis] != end[axis] {
                at[axis] += (end[axis] - at[axis]).signum();
                way.push(Cell::new(at[0], at[1], at[2]));
            }
        }
        way
    }
}
