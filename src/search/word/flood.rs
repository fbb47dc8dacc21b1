//! One word-parallel search, a cost at a time.

use fearless_simd::Simd;

use super::batch::Batch;
use super::kernel::{Active, Planes, Sink};

use super::planes::Geometry;
use super::{End, Fallback, Front, Job};
use crate::Cell;
use crate::error::Fault;
use crate::search::flat::Progress;
use crate::search::memory;
use crate::table::Table;

/// How many costs pass between looks at the clock and at how full the blocks are.
const SAMPLE_EVERY: u64 = 31;
/// Measured, in nanoseconds: a wave's turn, one block in it, and one cell in the scalar loops.
const TURN_TIME: i64 = 60;
const BLOCK_TIME: i64 = 30;
const FLAT_CELL_TIME: i64 = 8;
const GENERAL_CELL_TIME: i64 = 30;

pub struct Flood<'s, 'a, S> {
    pub planes: Planes<'s, S>,
    pub active: &'s mut Active,
    pub touched: &'s mut Batch,
    pub fronts: &'s mut [Front],
    pub geometry: Geometry,
    pub table: &'s Table<'a>,
    pub job: &'s Job<'s>,
    /// How much time the scalar loop would lately have saved.
    pub waste: i64,
    /// Whether dear cells wait in the delay lines, where there are any, rather than in the rings.
    pub delays: bool,
    pub blocks_pulled: &'s mut u64,
}

impl<S: Simd> Flood<'_, '_, S> {
    /// The first half of a wave's turn: the cells that are due are reached, and wake the blocks near them.
    #[inline(always)]
    fn release(&mut self, wave: usize, cost: u64) {
        let front = &mut self.fronts[wave];
        let (reached, rim) = (front.reached, front.rim);
        self.planes
            .release(front.due(cost), reached, rim, self.active);
    }

    /// The second half. Leaves the last channel's cells in `touched` if `keeps_touched`.
    #[inline(always)]
    fn pull(&mut self, wave: usize, cost: u64, keeps_touched: bool) {
        let front = &mut self.fronts[wave];
        front.due(cost).clear();
        let (channels, delay) = (std::mem::take(&mut front.channels), front.delay.take());
        for stream in &channels {
            self.touched.clear();
            let (usual, others) = (stream.effects[0], &stream.effects[1..]);
            let (target, sink, rest) = match delay.as_ref().filter(|_| self.delays) {
                _ if keeps_touched => (&mut *self.touched, Sink::All, &stream.effects[..]),
                Some(delay) => (self.fronts[wave].due(cost + 1), Sink::Delay(delay), &[][..]),
                None => {
                    let sink = if others.is_empty() {
                        Sink::All
                    } else {
                        Sink::Split(usual.cells, self.touched)
                    };
                    (self.fronts[usual.wave].due(cost + usual.cost), sink, others)
                }
            };
            self.planes.pull(&stream.pull, self.active, target, sink);
            for effect in if self.touched.len() > 0 { rest } else { &[] } {
                self.planes.select(
                    self.touched,
                    effect.cells,
                    self.fronts[effect.wave].due(cost + effect.cost),
                );
            }
        }
        (self.fronts[wave].channels, self.fronts[wave].delay) = (channels, delay);
        *self.blocks_pulled += self.active.len() as u64;
        self.active.sleep();
    }

    /// Moves what waits in the delay lines to the rings, given each front's next cost. There it stays.
    #[inline(always)]
    fn empty_delay_lines(&mut self, costs: &[u64]) {
        for (front, &cost) in self.fronts.iter_mut().zip(costs).filter(|_| self.delays) {
            let Some(delay) = front.delay.clone() else {
                continue;
            };
            // Each block with anything in the line has an entry for the next turn.
            self.touched.cover(front.due(cost));
            for stage in 1..delay.masks.len() {
                self.planes.select(
                    self.touched,
                    delay.line + stage - 1,
                    front.due(cost + stage as u64),
                );
            }
        }
        self.delays = false;
    }

    /// Looks at the cells due at this cost, now and then, and says whether to hand over.
    #[inline(always)]
    fn is_thin(&mut self, waves: std::ops::Range<usize>, cost: u64) -> Result<bool, Fault> {
        if cost % SAMPLE_EVERY != SAMPLE_EVERY - 1 {
            return Ok(false);
        }
        memory::check(self.table, 0, self.job.memory)?;
        let cell_time = if self.job.fallback == Fallback::Flat {
            FLAT_CELL_TIME
        } else {
            GENERAL_CELL_TIME
        };
        let mut waste = TURN_TIME + waves.len() as i64;
        for front in &mut self.fronts[waves] {
            for (_, bits) in front.due(cost).iter() {
                let cells: u32 = bytemuck::cast::<_, [u64; 4]>(*bits)
                    .iter()
                    .map(|word| word.count_ones())
                    .sum();
                waste += BLOCK_TIME - cell_time * i64::from(cells);
            }
        }
        self.waste = (self.waste + waste * SAMPLE_EVERY as i64).max(0);
        let setup = self.geometry.blocks as i64 * 16 + 5_000;
        // The general loop cannot take a frontier over, so the work done so far would be lost.
        let lost = if self.job.fallback == Fallback::General {
            BLOCK_TIME * *self.blocks_pulled as i64 / 4
        } else {
            0
        };
        Ok(self.job.fallback != Fallback::Nobody && self.waste > setup + lost)
    }

    /// Where the first wave stands before its turn at `cost`.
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
        let (front, geometry) = (&mut self.fronts[0], self.geometry);
        for (block, bits) in self
            .planes
            .plane(front.reached)
            .iter()
            .enumerate()
            .filter(|(_, bits)| **bits != [0; 16])
        {
            progress.settled.extend(geometry.cells(block, *bits));
        }
        for wait in 0..front.ring.len() as u8 {
            for (block, bits) in front.due(cost + u64::from(wait)).iter() {
                progress
                    .waiting
                    .extend(geometry.cells(block, *bits).map(|cell| (cell, wait)));
            }
        }
        progress
    }

    #[inline(always)]
    pub fn spread(&mut self, goal_plane: usize) -> Result<End, Fault> {
        let (job, geometry) = (self.job, self.geometry);
        let goals = self.planes.plane(goal_plane);
        match job.goals {
            Some(cells) => cells
                .iter()
                .map(|&cell| geometry.locate(cell))
                .for_each(|(block, row, bit)| goals[block][row] |= bit),
            None => goals.fill([u16::MAX; 16]),
        }
        let lone = job
            .goals
            .filter(|cells| cells.len() == 1)
            .map(|cells| geometry.locate(cells[0]));
        let (waves, mut last_busy) = (job.plan.waves.len(), 0);
        for cost in 0..=job.limit {
            if cost > last_busy + job.plan.greatest_cost {
                break;
            } else if self.is_thin(0..waves, cost)? {
                return Ok(End::Thin(self.progress(cost)));
            }
            // Moves that cost nothing bring more cells due at once.
            let mut is_busy = true;
            while std::mem::take(&mut is_busy) {
                for wave in 0..waves {
                    let due = self.fronts[wave].due(cost);
                    if due.len() == 0 {
                        continue;
                    }
                    let may_end = job.accepts[wave];
                    if may_end && lone.is_none() && self.planes.overlaps(due, goal_plane, false) {
                        return Ok(End::Cost(Some(cost)));
                    }
                    self.release(wave, cost);
                    let reached = self.planes.plane(self.fronts[wave].reached);
                    if may_end
                        && lone.is_some_and(|(block, row, bit)| reached[block][row] & bit != 0)
                    {
                        return Ok(End::Cost(Some(cost)));
                    }
                    self.pull(wave, cost, false);
                    (is_busy, last_busy) = (job.plan.least_cost == 0, cost);
                }
            }
        }
        Ok(End::Cost(None))
    }

    /// Searches from both ends, always on the side with the smaller frontier.
    ///
    /// Both waves claim a cell when they touch it and release it once they have paid for it. So the
    /// first cell of a cheapest route that both touch is still waiting on the other side, whose ring
    /// gives the rest of the cost; and any route that costs at most 1 more than both sides have come
    /// together has such a cell.
    #[inline(always)]
    pub fn meet_in_the_middle(&mut self, goal: Cell) -> Result<End, Fault> {
        let job = self.job;
        if job.starts.iter().any(|start| start.cell == goal) {
            return Ok(End::Cost(Some(0)));
        }
        let ((block, row, bit), back) = (self.geometry.locate(goal), &mut self.fronts[1]);
        let mut effects = back.channels[0].effects.iter();
        let Some(effect) =
            effects.find(|effect| self.planes.plane(effect.cells)[block][row] & bit != 0)
        else {
            return Ok(End::Cost(None));
        };
        let wait = effect.cost;
        back.due(wait).add_cell(goal, &self.geometry);
        self.planes.plane(back.channels[0].fresh)[block][row] &= !bit;

        // For each block, a bit for each side that has worked on it.
        let mut visitors = vec![0; self.geometry.blocks];
        visitors[block] = 2;
        // The next cost of each side. The backward one has had its turn at 0, by claiming the goal.
        let (mut costs, mut sizes, mut best) = ([0, 1], [0, 1], u64::MAX);
        loop {
            let side = usize::from(sizes[1] < sizes[0]);
            if best == u64::MAX && self.is_thin(side..side + 1, costs[side])? {
                return Ok(End::Thin(self.progress(costs[0])));
            }
            self.release(side, costs[side]);
            let may_meet = self.active.visit(&mut visitors, 1 << side) == 3;
            if may_meet {
                self.empty_delay_lines(&costs);
            }
            self.pull(side, costs[side], may_meet);
            if may_meet
                && self
                    .planes
                    .overlaps(self.touched, self.fronts[1 - side].channels[0].fresh, true)
            {
                best = best.min(
                    self.meeting(1 - side, costs[1 - side])
                        .map_or(u64::MAX, |rest| costs[side] + rest),
                );
            }
            sizes[side] = self.fronts[side].ring.iter().map(Batch::len).sum();
            costs[side] += 1;
            let least_unseen = costs[0] + costs[1];
            if best <= least_unseen || least_unseen > job.limit || sizes[side] == 0 {
                return Ok(End::Cost(Some(best).filter(|&best| best <= job.limit)));
            }
        }
    }

    /// The soonest cost, from `cost` on, at which a wave will release one of the cells just touched.
    #[inline(never)]
    fn meeting(&mut self, wave: usize, cost: u64) -> Option<u64> {
        let front = &self.fronts[wave];
        let fresh = self.planes.plane(front.channels[0].fresh);
        let overlap = |own: &[u16; 16], other: &[u16; 16], flip: u16| {
            own.iter()
                .zip(other)
                .fold(0, |any, (own, other)| any | own & (other ^ flip))
                != 0
        };
        let met: smallvec::SmallVec<[_; 8]> = self
            .touched
            .iter()
            .filter(|(block, bits)| overlap(bits, &fresh[*block], u16::MAX))
            .collect();
        let meets = |(block, bits)| {
            met.iter()
                .any(|&(own, own_bits)| own == block && overlap(own_bits, bits, 0))
        };
        (cost..cost + self.job.plan.greatest_cost).find(|&cost| {
            front.ring[cost as usize % front.ring.len()]
                .iter()
                .any(meets)
        })
    }
}
