//! Changes the draft of one case until it keeps the promises.

use rustc_hash::FxHashMap;

use super::draft::{Draft, Item, cell_of, check_cells};
use super::drafter::{Drafter, Reach};
use super::guide::Change;
use super::plan::Role;
use super::trial::{Shelf, Trials};
use super::{Obstacle, Work, text};
use crate::Cell;
use crate::board::Size;

/// The share of its cells, in percent, that is cleared each time that a board turns out to have no route.
const CLEARINGS: [i64; 6] = [0, 0, 10, 20, 40, 70];
/// What a trial costs besides its text, in bytes of text that take as long.
const TRIAL_OVERHEAD: usize = 1_000;

impl<'a> Work<'_, 'a> {
    /// `draft` breaks off after its first case, and its first `shared` items stay as they are.
    pub fn repair(&mut self, mut draft: Draft<'a>, shared: usize) -> Result<Draft<'a>, Obstacle> {
        let generator = self.generator;
        let shelf = Shelf::new(CLEARINGS.len());
        let mut trials = Trials::new(generator, &shelf, generator.options.clone(), &self.clock);
        for clearing in CLEARINGS {
            if self.has_routes(&draft, &mut trials)? {
                return Ok(draft);
            }
            draft = self.open_up(draft, shared, clearing)?;
        }
        Err(Obstacle::NoRoute)
    }

    fn written(&mut self, draft: &Draft<'a>) -> String {
        let text = text::write(&draft.0, self.generator);
        self.bytes_tried += text.len() + TRIAL_OVERHEAD;
        text
    }

    fn has_routes(&mut self, draft: &Draft<'a>, trials: &mut Trials) -> Result<bool, Obstacle> {
        trials.read(&self.written(draft), |mut cases, solver| {
            let case = cases.next().ok_or(Obstacle::Misread)??;
            Ok(solver
                .solve(&case)?
                .answers()
                .iter()
                .all(|answer| answer.cost().is_some()))
        })
    }

    /// Makes a route likelier: clears ways between the cells that matter, and draws some values afresh.
    fn open_up(
        &mut self,
        mut draft: Draft<'a>,
        shared: usize,
        clearing: i64,
    ) -> Result<Draft<'a>, Obstacle> {
        let generator = self.generator;
        let ends = draft.ends(&generator.plan, &self.clock);
        let mut changes = FxHashMap::default();
        let has_cells = draft.0[shared..]
            .iter()
            .any(|item| matches!(item, Item::Board(_, _, cells) if !cells.is_empty()));
        for (index, item) in draft.0.iter_mut().enumerate().skip(shared) {
            match item {
                Item::Board(_, size, cells) if !cells.is_empty() => {
                    self.clear_ways(cells, *size, &ends, clearing);
                    check_cells(cells, generator)?;
                }
                Item::Value(slot, _) => {
                    let is_size = matches!(
                        generator.plan.values[*slot].role,
                        Role::Extent(..) | Role::Width
                    );
                    if !is_size && self.random.percent(if has_cells { clearing } else { 50 }) {
                        changes.insert(index, Change::Redraw);
                    }
                }
                _ => {}
            }
        }
        Drafter::redraft(self, &draft, &changes, Reach::FirstCase)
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
