//! One word-parallel search, a BFS level at a time.

use fearless_simd::Simd;

use super::batch::{Batch, Ring};
use super::inner_loops::{Active, Planes, Sink};
use super::planes::PlaneLayout;
use super::{Fallback, LaidOutWave, WordJob, WordOutcome};
use crate::Cell;
use crate::base::error::Fault;
use crate::base::shortcut::Shortcuts;
use crate::engine::tabulated::flat::Progress;
use crate::engine::tabulated::query::{CostFound, CostQuery};
use crate::semantics::moves::Place;

/// How many levels pass between looks at how full the blocks are. A prime, so as not to follow a board's pattern.
const SAMPLE_EVERY: u64 = 31;
pub const BLOCKS_BETWEEN_CHECKS: u64 = 1 << 14;
/// Measured, in nanoseconds: one level of a wave, one block in it, and one cell in the scalar loops.
const LEVEL_TIME: i64 = 60;
const BLOCK_TIME: i64 = 30;
const FLAT_CELL_TIME: i64 = 8;
const GENERAL_CELL_TIME: i64 = 30;
/// What a scalar loop takes to begin: to paint each block, and once.
const SETUP_TIME_PER_BLOCK: i64 = 16;
const SETUP_TIME: i64 = 5_000;
/// The general search cannot take a frontier over. One part in this many of the work so far counts as lost.
const SHARE_LOST: i64 = 4;

pub struct WordSearch<'s, S> {
    pub planes: Planes<'s, S>,
    pub active: &'s mut Active,
    pub touched: &'s mut Batch,
    pub laid_out: &'s [LaidOutWave],
    pub rings: &'s mut [Ring],
    pub geometry: PlaneLayout,
    pub job: &'s WordJob,
    pub query: &'s CostQuery<'s>,
    pub plane_bytes: usize,
    /// How many nanoseconds a scalar loop would have saved on the recent levels.
    pub waste: i64,
    /// Whether costly cells wait in the delay lines, where there are any, rather than in the rings.
    pub delays: bool,
    pub blocks_pulled: u64,
    pub next_check: u64,
}

impl<S: Simd> WordSearch<'_, S> {
    fn found(&self, cost: Option<u64>) -> WordOutcome {
        WordOutcome::Found(CostFound {
            cost,
            expanded: self.blocks_pulled,
            method: self.job.method(),
        })
    }

    #[inline(always)]
    fn check_limits(&mut self) -> Result<(), Fault> {
        if self.blocks_pulled < self.next_check {
            return Ok(());
        }
        self.next_check = self.blocks_pulled + BLOCKS_BETWEEN_CHECKS;
        let waiting = self.rings.iter().map(Ring::waiting).sum();
        self.query.meter.note_expanded(self.blocks_pulled);
        self.query.meter.check_time()?;
        self.query
            .meter
            .afford(self.plane_bytes + Batch::bytes_for(waiting))
    }

    /// The first half of a wave's level: the cells that are due are reached, and wake the blocks near them.
    /// Those get `marks`. Gives all the marks that they then have.
    #[inline(always)]
    fn release(&mut self, wave: usize, cost: u64, marks: u8) -> u8 {
        let layout = &self.laid_out[wave];
        let due = self.rings[wave].due(cost);
        self.planes
            .release(due, layout.reached, layout.rim, self.active, marks)
    }

    /// The second half of a wave's level: the woken blocks claim what one move touches. Leaves the last channel's cells in `touched` if `keeps_touched`.
    #[inline(always)]
    fn pull(&mut self, wave: usize, cost: u64, keeps_touched: bool) {
        let layout = &self.laid_out[wave];
        self.rings[wave].due(cost).clear();
        for channel in &layout.channels {
            self.touched.clear();
            let usual = channel.effects[0];
            let others = &channel.effects[1..];
            // The pull sorts out what it can itself. `rest` is then selected from `touched`.
            let (target, sink, rest) = match &layout.delay {
                _ if keeps_touched => (&mut *self.touched, Sink::All, &channel.effects[..]),
                Some(delay) if self.delays => {
                    (self.rings[wave].due(cost + 1), Sink::Delay(delay), &[][..])
                }
                _ => {
                    let sink = if others.is_empty() {
                        Sink::All
                    } else {
                        Sink::Split(usual.cells, self.touched)
                    };
                    (self.rings[usual.wave].due(cost + usual.cost), sink, others)
                }
            };
            self.planes.pull(&channel.pull, self.active, target, sink);
            if self.touched.len() == 0 {
                continue;
            }
            for effect in rest {
                self.planes.select(
                    self.touched,
                    effect.cells,
                    self.rings[effect.wave].due(cost + effect.cost),
                );
            }
        }
        self.blocks_pulled += self.active.len() as u64;
    }

    /// Moves what waits in the delay lines to the rings, and stops using the lines. `costs` has each wave's next cost.
    #[inline(always)]
    fn empty_delay_lines(&mut self, costs: &[u64]) {
        if !self.delays {
            return;
        }
        for (wave, &cost) in costs.iter().enumerate() {
            let Some(delay) = &self.laid_out[wave].delay else {
                continue;
            };
            let ring = &mut self.rings[wave];
            // Each block with anything in the line has an entry for the next level.
            self.touched.cover(ring.due(cost));
            for (due, plane) in (cost + 1..).zip(delay.planes()) {
                self.planes.select(self.touched, plane, ring.due(due));
            }
        }
        self.delays = false;
    }

    /// Looks at the cells due at this cost, now and then, and says whether to hand over.
    #[inline(always)]
    fn is_thin(&mut self, waves: std::ops::Range<usize>, cost: u64) -> bool {
        if cost % SAMPLE_EVERY != SAMPLE_EVERY - 1 || self.job.fallback == Fallback::Nobody {
            return false;
        }
        let cell_time = if self.job.fallback == Fallback::Flat {
            FLAT_CELL_TIME
        } else {
            GENERAL_CELL_TIME
        };
        let mut waste = LEVEL_TIME + waves.len() as i64;
        for ring in &mut self.rings[waves] {
            for (_, bits) in ring.due(cost).iter() {
                let cells: u32 = bytemuck::cast::<_, [u64; 4]>(*bits)
                    .iter()
                    .map(|word| word.count_ones())
                    .sum();
                waste += BLOCK_TIME - cell_time * i64::from(cells);
            }
        }
        self.waste = (self.waste + waste * SAMPLE_EVERY as i64).max(0);
        let setup = self.geometry.blocks() as i64 * SETUP_TIME_PER_BLOCK + SETUP_TIME;
        let lost = if self.job.fallback == Fallback::General {
            BLOCK_TIME * self.blocks_pulled as i64 / SHARE_LOST
        } else {
            0
        };
        self.waste > setup + lost && self.query.shortcuts.take(Shortcuts::HAND_OVER)
    }

    /// Where the first wave stands before its level at `cost`.
    #[inline(always)]
    fn progress(&mut self, cost: u64) -> Progress {
        let mut progress = Progress {
            cost,
            ..Progress::default()
        };
        if self.job.fallback != Fallback::Flat {
            return progress;
        }
        self.empty_delay_lines(&[cost]);
        let geometry = self.geometry;
        for (block, bits) in self
            .planes
            .plane(self.laid_out[0].reached)
            .iter()
            .enumerate()
            .filter(|(_, bits)| **bits != [0; 16])
        {
            progress.settled.push(geometry.patch(block, *bits));
        }
        for wait in 0..=self.job.plan.greatest_cost as u8 {
            for (block, bits) in self.rings[0].due(cost + u64::from(wait)).iter() {
                geometry
                    .patch(block, *bits)
                    .for_each(|cell| progress.waiting.push((cell, wait)));
            }
        }
        progress
    }

    #[inline(always)]
    pub fn forwards(&mut self, goal_plane: usize) -> Result<WordOutcome, Fault> {
        let job = self.job;
        let geometry = self.geometry;
        let goals = self.planes.plane(goal_plane);
        let mut lone = None;
        match self.query.goal {
            Place::Anywhere => goals.fill([u16::MAX; 16]),
            Place::At(cell) => lone = Some(geometry.locate(*cell)),
            Place::Nowhere | Place::On(_, _) => self.query.goal.visit(self.query.board, |cell| {
                let (block, row, bit) = geometry.locate(cell);
                goals[block][row] |= bit;
                true
            }),
        }
        let waves = job.plan.waves.len();
        let mut last_busy = 0;
        for cost in 0..=self.query.limit {
            if cost > last_busy + job.plan.greatest_cost {
                break;
            } else if self.is_thin(0..waves, cost) {
                return Ok(WordOutcome::Thin(self.progress(cost)));
            }
            // Moves that cost nothing bring more cells due at once.
            let mut is_busy = true;
            while std::mem::take(&mut is_busy) {
                for wave in 0..waves {
                    let due = self.rings[wave].due(cost);
                    if due.len() == 0 {
                        continue;
                    }
                    let may_end = job.accepts[wave];
                    if may_end && lone.is_none() && self.planes.overlaps(due, goal_plane, false) {
                        return Ok(self.found(Some(cost)));
                    }
                    self.release(wave, cost, 0);
                    let reached = self.planes.plane(self.laid_out[wave].reached);
                    if may_end
                        && lone.is_some_and(|(block, row, bit)| reached[block][row] & bit != 0)
                    {
                        return Ok(self.found(Some(cost)));
                    }
                    self.pull(wave, cost, false);
                    self.check_limits()?;
                    is_busy = job.plan.least_cost == 0;
                    last_busy = cost;
                }
            }
        }
        Ok(self.found(None))
    }

    /// Searches from both ends, always on the side with the smaller frontier.
    ///
    /// Both waves claim a cell when they touch it and release it once they have paid for it. So the
    /// first cell of a cheapest route that both touch is still waiting on the other side, whose ring
    /// gives the rest of the cost; and any route that costs at most 1 more than both sides have come
    /// together has such a cell.
    #[inline(always)]
    pub fn meet_in_the_middle(&mut self, goal: Cell) -> Result<WordOutcome, Fault> {
        self.query.shortcuts.note(Shortcuts::BOTH_ENDS);
        if self.query.starts.iter().any(|start| start.cell == goal) {
            return Ok(self.found(Some(0)));
        }
        let (block, row, bit) = self.geometry.locate(goal);
        let back = &self.laid_out[1];
        let mut effects = back.channels[0].effects.iter();
        let Some(effect) =
            effects.find(|effect| self.planes.plane(effect.cells)[block][row] & bit != 0)
        else {
            return Ok(self.found(None));
        };
        let wait = effect.cost;
        self.rings[1].due(wait).add_cell(goal, &self.geometry);
        self.planes.plane(back.channels[0].fresh)[block][row] &= !bit;

        // A block has a mark for each side that has worked on it.
        self.active.mark(block, 0b10);
        // The next cost of each side. The backward one has had its level at 0, by claiming the goal.
        let mut costs = [0, 1];
        // How many blocks wait on each side.
        let mut sizes = [0, 1];
        let mut best = u64::MAX;
        loop {
            let side = usize::from(sizes[1] < sizes[0]);
            if best == u64::MAX && self.is_thin(side..side + 1, costs[side]) {
                return Ok(WordOutcome::Thin(self.progress(costs[0])));
            }
            let may_meet = self.release(side, costs[side], 1 << side) == 0b11;
            if may_meet {
                self.empty_delay_lines(&costs);
            }
            self.pull(side, costs[side], may_meet);
            self.check_limits()?;
            if may_meet
                && self.planes.overlaps(
                    self.touched,
                    self.laid_out[1 - side].channels[0].fresh,
                    true,
                )
                && let Some(rest) = self.meeting(1 - side, costs[1 - side])
            {
                best = best.min(costs[side] + rest);
            }
            sizes[side] = self.rings[side].waiting();
            costs[side] += 1;
            let least_unseen = costs[0] + costs[1];
            if best <= least_unseen || least_unseen > self.query.limit || sizes[side] == 0 {
                return Ok(self.found((best <= self.query.limit).then_some(best)));
            }
        }
    }

    /// The soonest cost, from `cost` on, at which a wave will release one of the cells just touched.
    #[inline(never)]
    fn meeting(&mut self, wave: usize, cost: u64) -> Option<u64> {
        let layout = &self.laid_out[wave];
        let fresh = self.planes.plane(layout.channels[0].fresh);
        let overlap = |bits: &[u16; 16], other: &[u16; 16], flip: u16| {
            bits.iter()
                .zip(other)
                .fold(0, |any, (word, other)| any | word & (other ^ flip))
                != 0
        };
        let met: smallvec::SmallVec<[_; 8]> = self
            .touched
            .iter()
            .filter(|(block, bits)| overlap(bits, &fresh[*block], u16::MAX))
            .collect();
        let ring = &mut self.rings[wave];
        (cost..cost + self.job.plan.greatest_cost).find(|&cost| {
            ring.due(cost).iter().any(|(block, bits)| {
                met.iter()
                    .any(|&(met_block, met_bits)| met_block == block && overlap(met_bits, bits, 0))
            })
        })
    }
}
