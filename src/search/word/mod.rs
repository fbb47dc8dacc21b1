//! The word-parallel engine: a breadth-first search that moves 256 cells at a time.
//!
//! Each state has a wave: a plane of the cells reached. At each cost, the cells that are due are
//! released into it, and the blocks near them pull in what one move touches. A touched cell is claimed
//! at once, and waits in a ring of batches until its own cost is paid.

mod batch;
mod flood;
mod kernel;
mod plan;
mod planes;

use fearless_simd::{Level, Simd};

use super::flat::Progress;
use super::memory::Buffer;
use crate::Cell;
use crate::error::Fault;
use crate::table::{Start, Table};
use batch::Batch;
use flood::Flood;
use kernel::{Active, Delay, Planes, Pull, Rim};
pub use plan::Plan;
use plan::{Effect, Wave};
use planes::Geometry;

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
pub struct Front {
    reached: usize,
    rim: Rim,
    channels: Vec<Stream>,
    /// The cells that are claimed, by when they are due. Its length is a power of two.
    ring: Vec<Batch>,
    delay: Option<Delay>,
}

impl Front {
    #[inline]
    fn due(&mut self, cost: u64) -> &mut Batch {
        let slot = cost as usize & (self.ring.len() - 1);
        &mut self.ring[slot]
    }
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
        let own =
            |wave: &Wave| 1 + wave.channels.len() + plan.greatest_cost.saturating_sub(1) as usize;
        let planes = plan.masks.len()
            + 1
            + plan
                .waves
                .iter()
                .chain(&plan.reverse)
                .map(own)
                .sum::<usize>();
        2 * planes * Geometry::new(table.mover.machine.board.size).plane_len()
    }

    fn lay_out(&mut self, plan: &Plan, geometry: Geometry) {
        let mut planes = plan.masks.len()..;
        let mut take_planes = |count: usize| {
            planes.start += count;
            planes.start - count
        };
        let mut rings = std::mem::take(&mut self.fronts)
            .into_iter()
            .map(|front| front.ring);
        for (index, wave) in plan.waves.iter().chain(&plan.reverse).enumerate() {
            let reached = take_planes(1);
            let mut channels = Vec::new();
            for channel in &wave.channels {
                let fresh = take_planes(1);
                let own = |effect: &Effect| Effect {
                    wave: if index < plan.waves.len() {
                        effect.wave
                    } else {
                        index
                    },
                    ..*effect
                };
                let (pull, effects) = (
                    Pull::new(channel, reached, fresh, geometry),
                    channel.effects.iter().map(own).collect(),
                );
                channels.push(Stream {
                    pull,
                    enterable: channel.enterable,
                    fresh,
                    effects,
                });
            }
            let mut ring = rings.next().unwrap_or_default();
            ring.resize_with(
                (plan.greatest_cost as usize + 1).next_power_of_two(),
                Batch::default,
            );
            let delay = wave.delay(index.min(plan.waves.len() - 1)).map(|dearest| {
                let mask = |cost| {
                    wave.channels[0]
                        .effects
                        .iter()
                        .find(|effect| effect.cost == cost)
                        .map(|effect| effect.cells)
                };
                Delay {
                    masks: (1..=dearest).map(mask).collect(),
                    line: take_planes(dearest as usize - 1),
                }
            });
            self.fronts.push(Front {
                reached,
                rim: Rim::new(wave),
                channels,
                ring,
                delay,
            });
        }
        (self.geometry, self.plane_count) = (geometry, take_planes(0));
    }

    pub fn search(&mut self, table: &Table, job: &Job, level: Level) -> Result<End, Fault> {
        let geometry = Geometry::new(table.mover.machine.board.size);
        if geometry != self.geometry {
            self.lay_out(job.plan, geometry);
        }
        self.fronts
            .iter_mut()
            .flat_map(|front| &mut front.ring)
            .for_each(Batch::clear);
        self.active.reset(geometry);
        self.blocks_pulled = 0;
        fearless_simd::dispatch!(level, simd => self.search_with(simd, table, job))
    }

    #[inline(always)]
    fn search_with<S: Simd>(&mut self, simd: S, table: &Table, job: &Job) -> Result<End, Fault> {
        let Self {
            words,
            active,
            touched,
            fronts,
            geometry,
            plane_count,
            blocks_pulled,
        } = self;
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
            words.copy_within(
                stream.enterable * length..(stream.enterable + 1) * length,
                stream.fresh * length,
            );
        }
        for start in job.starts {
            let wave = plan.waves.partition_point(|wave| wave.state < start.state);
            fronts[wave].ring[0].add_cell(start.cell, &geometry);
        }
        let planes = Planes::new(simd, words, geometry);

        let mut flood = Flood {
            planes,
            active,
            touched,
            fronts,
            geometry,
            table,
            job,
            waste: 0,
            delays: true,
            blocks_pulled,
        };
        match lone_goal {
            Some(goal) => flood.meet_in_the_middle(goal),
            None => flood.spread(goal_plane),
        }
    }
}
