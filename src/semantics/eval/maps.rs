//! Each `map`: the steps from the nearest of some tiles to every cell.
//!
//! A map is drawn when it is first looked at, since a search over lowered moves draws its own.

use std::collections::VecDeque;

use super::Machine;
use crate::Cell;
use crate::base::cell::Offset;
use crate::base::error::Fault;
use crate::base::meter::Account;
use crate::lang::model::Map;

/// In a map, a cell that is never reached.
pub const UNMAPPED: u32 = u32::MAX;

pub struct DistanceMap {
    offsets: Vec<Offset>,
    /// For each cell of the frame, once it is drawn.
    steps: Option<Vec<u32>>,
}

impl Machine<'_> {
    /// Forgets the maps, and takes the offsets of each.
    pub fn begin_maps(&mut self, offsets: Vec<Vec<Offset>>) {
        self.meter.release(Account::Maps);
        self.maps = offsets
            .into_iter()
            .map(|offsets| DistanceMap {
                offsets,
                steps: None,
            })
            .collect();
    }

    pub fn map_offsets(&self, map: usize) -> &[Offset] {
        &self.maps[map].offsets
    }

    pub fn all_map_offsets(&self) -> Vec<Vec<Offset>> {
        self.maps.iter().map(|map| map.offsets.clone()).collect()
    }

    /// Has `draw` make a map, unless it is drawn already.
    pub fn draw_map(
        &mut self,
        map: usize,
        draw: impl FnOnce(&mut Self) -> Result<Vec<u32>, Fault>,
    ) -> Result<&[u32], Fault> {
        if self.maps[map].steps.is_none() {
            self.meter
                .charge_more(Account::Maps, self.frame.size.cells() * size_of::<u32>())?;
            self.maps[map].steps = Some(draw(self)?);
        }
        Ok(self.maps[map].steps.as_deref().unwrap_or_default())
    }

    /// The cell must be on the frame.
    #[inline]
    pub(super) fn map_steps(&mut self, map: usize, cell: Cell) -> Result<u32, Fault> {
        let rank = self.frame.rank(cell);
        if let Some(steps) = &self.maps[map].steps {
            return Ok(steps[rank]);
        }
        Ok(self.draw_map(map, |machine| machine.search_map(map))?[rank])
    }

    /// A breadth-first search from all the sources at once.
    #[inline(never)]
    fn search_map(&mut self, index: usize) -> Result<Vec<u32>, Fault> {
        let map = &self.model.maps[index];
        let offsets = self.maps[index].offsets.clone();
        let frame = self.frame;
        let mut steps = vec![UNMAPPED; frame.size.cells()];
        let mut sources = 0;
        self.board.find(&map.sources, self.alphabet, |cell| {
            steps[frame.rank(cell)] = 0;
            sources += 1;
            true
        });
        self.meter.afford(sources * size_of::<Cell>())?;
        let mut queue = VecDeque::from(self.board.all(&map.sources, self.alphabet));
        while let Some(cell) = queue.pop_front() {
            self.meter.tick(offsets.len())?;
            self.meter
                .afford((queue.len() + offsets.len()) * size_of::<Cell>())?;
            let next_steps = steps[frame.rank(cell)] + 1;
            for next in offsets.iter().filter_map(|&offset| cell.plus(offset)) {
                let next = self.wrap(next);
                if frame.contains(next)
                    && steps[frame.rank(next)] == UNMAPPED
                    && self.is_open(map, next)
                {
                    steps[frame.rank(next)] = next_steps;
                    queue.push_back(next);
                }
            }
        }
        Ok(steps)
    }

    fn is_open(&self, map: &Map, cell: Cell) -> bool {
        let Some(tile) = self.alphabet.tile(self.kind_as_read(cell)) else {
            return false;
        };
        match &map.through {
            Some(tiles) => tiles.has(tile) || tiles.edge && self.board.size.is_edge(cell),
            None => !self.model.solid.has(tile),
        }
    }
}
