//! The word-parallel engine: a breadth-first search that moves 256 cells at a time.
//!
//! Each state has a wave: a plane of the cells reached. At each cost, the cells that are due are
//! released into it, and the blocks near them pull in what one move touches. A touched cell is claimed
//! at once, and waits in a ring of batches until its own cost is paid.

mod kernel;
mod plan;
mod planes;

use fearless_simd::{Level, Simd};

use super::flat::Progress;
use super::memory::{self, Buffer};
use crate::Cell;
use crate::error::Fault;
use crate::table::{Start, Table};
use kernel::{Active, Batch, Planes, Pull, Rim};
pub use plan::Plan;
use plan::{Effect, Wave};
use planes::Geometry;

const RING: usize = 16;
/// How many costs pass between looks at the clock and at how full the blocks are.
const SAMPLE_EVERY: u64 = 31;
/// Measured, in nanoseconds: a wave's turn, one block in it, and one cell in the scalar loops.
const TURN_TIME: i64 = 60;
const BLOCK_TIME: i64 = 30;
const FLAT_CELL_TIME: i64 = 8;
const GENERAL_CELL_TIME: i64 = 30;

pub struct Job<'j> {
    pub plan: &'j Plan,
    /// They all cost the same.
    pub starts: &'j [Start],
    pub goals: Option<&'j [Cell]>,
    /// For each wave, whether its state may end a route.
    pub accepts: &'j [bool],
    /// How much more than the start a route may cost.
    pub limit: u64,
    pub fallback: Fallback,
    pub memory: u64,
}

/// Who takes over if the frontier turns out too thin for vectors.
#[derive(Clone, Copy, PartialEq)]
pub enum Fallback {
    Nobody,
    Flat,
    General,
}

pub enum End {
    Cost(Option<u64>),
    Thin(Progress),
}

/// What is kept from case to case.
#[derive(Default)]
pub struct Word {
    words: Buffer,
    active: Active,
    touched: Batch,
    /// One for each wave, and then the reverse one.
    fronts: Vec<Front>,
    geometry: Geometry,
    plane_count: usize,
    pub blocks_pulled: u64,
}

/// A wave, laid out for one geometry.
struct Front {
    reached: usize,
    rim: Rim,
    channels: Vec<Stream>,
    ring: [Batch; RING],
}

struct Stream {
    pull: Pull,
    enterable: usize,
    fresh: usize,
    effects: Vec<Effect>,
}

impl Word {
    /// To be called when the plan changes.
    pub fn forget_plan(&mut self) {
        self.geometry = Geometry::default();
    }

    pub fn bytes(plan: &Plan, table: &Table) -> usize {
        let own = |wave: &Wave| 1 + wave.channels.len();
        let planes = plan.masks.len() + 1 + plan.waves.iter().chain(&plan.reverse).map(own).sum::<usize>();
        2 * planes * Geometry::new(table.mover.machine.board.size).plane_len()
    }

    fn lay_out(&mut self, plan: &Plan, geometry: Geometry) {
        let mut planes = plan.masks.len()..;
        let mut take_plane = || planes.next().unwrap_or_default();
        let mut rings = std::mem::take(&mut self.fronts).into_iter().map(|front| front.ring);
        for (index, wave) in plan.waves.iter().chain(&plan.reverse).enumerate() {
            let reached = take_plane();
            let mut channels = Vec::new();
            for channel in &wave.channels {
                let fresh = take_plane();
                let own = |effect: &Effect| Effect {
                    wave: if index < plan.waves.len() { effect.wave } else { index },
                    ..*effect
                };
                let (pull, effects) =
                    (Pull::new(channel, reached, fresh, geometry), channel.effects.iter().map(own).collect());
                channels.push(Stream { pull, enterable: channel.enterable, fresh, effects });
            }
            self.fronts.push(Front { reached, rim: Rim::new(wave), channels, ring: rings.next().unwrap_or_default() });
        }
        (self.geometry, self.plane_count) = (geometry, take_plane());
    }

    pub fn search(&mut self, table: &Table, job: &Job, level: Level) -> Result<End, Fault> {
        let geometry = Geometry::new(table.mover.machine.board.size);
        if geometry != self.geometry {
            self.lay_out(job.plan, geometry);
        }
        self.fronts.iter_mut().flat_map(|front| &mut front.ring).for_each(Batch::clear);
        self.active.reset(geometry);
        self.blocks_pulled = 0;
        fearless_simd::dispatch!(level, simd => self.search_with(simd, table, job))
    }

    #[inline(always)]
    fn search_with<S: Simd>(&mut self, simd: S, table: &Table, job: &Job) -> Result<End, Fault> {
        let Self { words, active, touched, fronts, geometry, plane_count, blocks_pulled } = self;
        let (geometry, board, plan) = (*geometry, &*table.mover.machine.board, job.plan);
        let lone_goal = job
            .goals
            .filter(|goals| goals.len() == 1 && plan.reverse.is_some() && job.accepts[0])
            .map(|goals| goals[0]);
        let (length, goal_plane) = (geometry.plane_len(), *plane_count);
        let words = words.zeros::<u16>((goal_plane + usize::from(lone_goal.is_none())) * length)?;
        match board.has_wide_kinds {
            true => planes::draw::<S, true>(simd, plan, board, geometry, words),
            false => planes::draw::<S, false>(simd, plan, board, geometry, words),
        }
        for stream in fronts.iter().flat_map(|front| &front.channels) {
            words.copy_within(stream.enterable * length..(stream.enterable + 1) * length, stream.fresh * length);
        }
        for start in job.starts {
            let wave = plan.waves.partition_point(|wave| wave.state < start.state);
            fronts[wave].ring[0].add_cell(start.cell, &geometry);
        }
        let planes = Planes::new(simd, words, geometry);
        let patience = board.size.cells() as i64 + 20_000;
        let mut sweep =
            Sweep { planes, active, touched, fronts, geometry, table, job, waste: 0, patience, blocks_pulled };
        match lone_goal {
            Some(goal) => sweep.meet_in_the_middle(goal),
            None => sweep.spread(goal_plane),
        }
    }
}

struct Sweep<'s, 'a, S> {
    planes: Planes<'s, S>,
    active: &'s mut Active,
    touched: &'s mut Batch,
    fronts: &'s mut [Front],
    geometry: Geometry,
    table: &'s Table<'a>,
    job: &'s Job<'s>,
    /// How much time the scalar loop would lately have saved, and how much is worth a change of engine.
    waste: i64,
    patience: i64,
    blocks_pulled: &'s mut u64,
}

impl<S: Simd> Sweep<'_, '_, S> {
    /// One wave's turn at one cost. Leaves the last channel's cells in `touched` if `keeps_touched`.
    #[inline(always)]
    fn advance(&mut self, wave: usize, cost: u64, keeps_touched: bool) {
        let slot = |wait: u64| (cost + wait) as usize % RING;
        let front = &mut self.fronts[wave];
        self.planes.release(&front.ring[slot(0)], front.reached, front.rim, self.active);
        front.ring[slot(0)].clear();
        let channels = std::mem::take(&mut front.channels);
        for stream in &channels {
            self.touched.clear();
            let only = Some(&stream.effects[..])
                .filter(|effects| effects.len() == 1 && !keeps_touched)
                .map(|effects| effects[0]);
            let target = only.map_or(&mut *self.touched, |only| &mut self.fronts[only.wave].ring[slot(only.cost)]);
            self.planes.pull(&stream.pull, self.active, target);
            for effect in stream.effects.iter().filter(|_| only.is_none()) {
                self.planes.select(self.touched, effect.cells, &mut self.fronts[effect.wave].ring[slot(effect.cost)]);
            }
        }
        self.fronts[wave].channels = channels;
        *self.blocks_pulled += self.active.len() as u64;
        self.active.sleep();
    }

    fn waiting(&self, wave: usize, cost: u64) -> usize {
        (1..=self.job.plan.greatest_cost).map(|wait| self.fronts[wave].ring[(cost + wait) as usize % RING].len()).sum()
    }

    /// Looks at the cells due at this cost, now and then, and says whether to hand over.
    #[inline(always)]
    fn is_thin(&mut self, waves: std::ops::Range<usize>, cost: u64) -> Result<bool, Fault> {
        if cost % SAMPLE_EVERY != SAMPLE_EVERY - 1 {
            return Ok(false);
        }
        memory::check(self.table, 0, self.job.memory)?;
        let cell_time = if self.job.fallback == Fallback::Flat { FLAT_CELL_TIME } else { GENERAL_CELL_TIME };
        let mut waste = TURN_TIME + waves.len() as i64;
        for front in &self.fronts[waves] {
            for (_, bits) in front.ring[cost as usize % RING].iter() {
                let cells: u32 = bytemuck::cast::<_, [u64; 4]>(*bits).iter().map(|word| word.count_ones()).sum();
                waste += BLOCK_TIME - cell_time * i64::from(cells);
            }
        }
        self.waste = (self.waste + waste * SAMPLE_EVERY as i64).max(0);
        // The general loop cannot take a frontier over, so the work done so far would be lost.
        let lost = if self.job.fallback == Fallback::General { BLOCK_TIME * *self.blocks_pulled as i64 / 4 } else { 0 };
        Ok(self.job.fallback != Fallback::Nobody && self.waste > self.patience / 4 + lost)
    }

    /// Where the first wave stands before its turn at `cost`.
    fn progress(&mut self, cost: u64) -> Progress {
        let mut progress = Progress { cost, ..Progress::default() };
        if self.job.fallback != Fallback::Flat {
            return progress;
        }
        let (front, geometry) = (&self.fronts[0], self.geometry);
        for (block, bits) in self.planes.plane(front.reached).iter().enumerate().filter(|(_, bits)| **bits != [0; 16]) {
            progress.settled.extend(geometry.cells(block, *bits));
        }
        for wait in 0..RING as u8 {
            for (block, bits) in front.ring[(cost + u64::from(wait)) as usize % RING].iter() {
                progress.waiting.extend(geometry.cells(block, *bits).map(|cell| (cell, wait)));
            }
        }
        progress
    }

    #[inline(always)]
    fn spread(&mut self, goal_plane: usize) -> Result<End, Fault> {
        let (job, geometry) = (self.job, self.geometry);
        let goals = self.planes.plane(goal_plane);
        match job.goals {
            Some(cells) => {
                cells.iter().map(|&cell| geometry.locate(cell)).for_each(|(block, row, bit)| goals[block][row] |= bit)
            }
            None => goals.fill([u16::MAX; 16]),
        }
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
                    let due = &self.fronts[wave].ring[cost as usize % RING];
                    if due.len() == 0 {
                        continue;
                    } else if job.accepts[wave] && self.planes.overlaps(due, goal_plane, false) {
                        return Ok(End::Cost(Some(cost)));
                    }
                    self.advance(wave, cost, false);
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
    fn meet_in_the_middle(&mut self, goal: Cell) -> Result<End, Fault> {
        let (job, plan) = (self.job, self.job.plan);
        if job.starts.iter().any(|start| start.cell == goal) {
            return Ok(End::Cost(Some(0)));
        }
        let ((block, row, bit), back) = (self.geometry.locate(goal), &mut self.fronts[1]);
        let mut effects = back.channels[0].effects.iter();
        let Some(effect) = effects.find(|effect| self.planes.plane(effect.cells)[block][row] & bit != 0) else {
            return Ok(End::Cost(None));
        };
        back.ring[effect.cost as usize].add_cell(goal, &self.geometry);
        self.planes.plane(back.channels[0].fresh)[block][row] &= !bit;

        let least = least_moves(job.starts, goal, &plan.waves[0]) * plan.least_cost;
        // The next cost of each side. The backward one has had its turn at 0, by claiming the goal.
        let (mut costs, mut sizes, mut best) = ([0, 1], [0, 1], u64::MAX);
        loop {
            let side = usize::from(sizes[1] < sizes[0]);
            if best == u64::MAX && self.is_thin(side..side + 1, costs[side])? {
                return Ok(End::Thin(self.progress(costs[0])));
            }
            let may_meet = costs[0] + costs[1] + plan.greatest_cost >= least;
            self.advance(side, costs[side], may_meet);
            if may_meet && self.planes.overlaps(self.touched, self.fronts[1 - side].channels[0].fresh, true) {
                best = best.min(self.meeting(1 - side, costs[1 - side]).map_or(u64::MAX, |rest| costs[side] + rest));
            }
            sizes[side] = self.waiting(side, costs[side]);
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
            own.iter().zip(other).fold(0, |any, (own, other)| any | own & (other ^ flip)) != 0
        };
        let met: smallvec::SmallVec<[_; 8]> =
            self.touched.iter().filter(|(block, bits)| overlap(bits, &fresh[*block], u16::MAX)).collect();
        let meets = |(block, bits)| met.iter().any(|&(own, own_bits)| own == block && overlap(own_bits, bits, 0));
        (cost..cost + self.job.plan.greatest_cost).find(|&cost| front.ring[cost as usize % RING].iter().any(meets))
    }
}

/// A bound from how far one move can go along each axis and diagonal.
fn least_moves(starts: &[Start], goal: Cell, wave: &Wave) -> u64 {
    let measures: [fn(Cell) -> u64; 2] = [Cell::reach, |offset| offset.row.unsigned_abs() + offset.col.unsigned_abs()];
    let by = |measure: fn(Cell) -> u64| {
        let distances =
            starts.iter().map(|start| measure(Cell::flat(goal.row - start.cell.row, goal.col - start.cell.col)));
        distances.min().unwrap_or(0) / wave.offsets.iter().copied().map(measure).max().unwrap_or(1).max(1)
    };
    measures.into_iter().map(by).max().unwrap_or(0)
}
