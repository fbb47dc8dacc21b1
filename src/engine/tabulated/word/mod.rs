//! The word-parallel engine: a breadth-first search that moves 256 cells at a time.
//!
//! Each state has a wave: a plane of the cells reached. At each BFS level, the cells that are due are
//! released into it, and the blocks near them pull in what one move touches. A touched cell is claimed
//! at once, and waits in a ring of batches until its own cost is paid.
//!
//! A *plane* has a bit for each cell. It is cut into strips 16 columns wide, with a `u16` for each row, and the
//! strips lie one after another. A *block* of 16 rows is then one vector. A shift by rows is an unaligned load,
//! and a shift by columns joins two strips.
//!
//! ```text
//!             strip 0   strip 1                 one plane for each of:
//!   · · · · · · · · · · · · · · · · · ·
//!   ·       ┌─────────┬─────────┐     ·         mask      the cells of some kinds, drawn once
//!   ·       │ block 4 │ block 7 │     ·         reached   for each state, cells whose cost is paid
//!   ·       ├─────────┼─────────┤     ·         fresh     for each channel, cells not yet claimed
//!   ·       │ block 5 │ block 8 │     ·         goal      the goal's cells
//!   ·       └─────────┴─────────┘     ·
//!   · · · · · · · padding · · · · · · ·
//! ```
//!
//! A wave's moves are grouped into *channels*, whose effect depends on the cell entered in the same way. One
//! BFS level of a wave is:
//!
//! 1. **Release.** The cells that are due join `reached`, and wake the blocks within a move of them.
//! 2. **Pull.** Each such block works out `shift(reached) & shift(mask) & fresh` for the channel's offsets and
//!    probes. Those cells are claimed, and leave `fresh`.
//! 3. **Wait.** They go, as a *batch* of blocks, into a ring of the next state's wave, until their cost is paid.

mod batch;
mod draw;
mod inner_loops;
mod plan;
mod planes;
mod search;

use std::sync::Arc;

use fearless_simd::{Level, Simd};
use smallvec::SmallVec;

use super::flat::Progress;
use super::query::{CostFound, CostQuery};
use crate::Cell;
use crate::base::error::Fault;
use crate::base::pages::Pages;
use crate::base::shortcut::Shortcuts;
use crate::engine::{Method, Problem, Reason};
use crate::semantics::board::Size;
use crate::semantics::moves::Place;
use batch::{Batch, Ring};
use draw::draw;
use inner_loops::{Active, Delay, Planes, Pull, Rim};
use plan::ChannelEffect;
pub use plan::WordPlan;
use planes::PlaneLayout;
use search::WordSearch;

pub struct WordJob {
    plan: Arc<WordPlan>,
    /// For each wave, whether its state may end a route.
    accepts: SmallVec<[bool; 8]>,
    /// The goal, if the search goes back from it too.
    both_ends: Option<Cell>,
    /// Whether to keep to the instructions that every processor of the family has.
    pub is_portable: bool,
    pub fallback: Fallback,
}

impl WordJob {
    pub fn method(&self) -> Method {
        if self.both_ends.is_some() {
            Method::VectorsFromBothEnds
        } else {
            Method::Vectors
        }
    }
}

/// Who takes over if the frontier turns out too thin for vectors.
#[derive(Clone, Copy, PartialEq)]
pub enum Fallback {
    Nobody,
    Flat,
    General,
}

pub enum WordOutcome {
    Found(CostFound),
    Thin(Progress),
}

pub fn accept(plan: &Arc<WordPlan>, problem: &mut Problem) -> Result<WordJob, Reason> {
    CostQuery::fits(problem)?;
    let moves = &mut *problem.moves;
    let size = moves.board().size;
    if moves.frame().size != size || size.depth > 1 {
        return Err("the board has levels or a margin".into());
    }
    if moves.meter().afford(plane_bytes(plan, size)).is_err() {
        return Err("its bit planes would not fit in memory".into());
    }
    let mut accepts = SmallVec::new();
    for wave in &plan.waves {
        accepts.push(
            moves
                .state_meets_goal(wave.state)
                .ok_or("the goal's `when` looks at more than the state")?,
        );
    }
    let can_reverse =
        plan.reverse.is_some() && accepts[0] && moves.shortcuts().allows(Shortcuts::BOTH_ENDS);
    let both_ends = match *moves.goal_place() {
        Place::At(goal) if can_reverse => Some(goal),
        Place::At(_) | Place::Nowhere | Place::On(_, _) | Place::Anywhere => None,
    };
    Ok(WordJob {
        plan: Arc::clone(plan),
        accepts,
        both_ends,
        is_portable: false,
        fallback: Fallback::Nobody,
    })
}

fn plane_bytes(plan: &WordPlan, size: Size) -> usize {
    // A wave has its reached cells, each channel's fresh ones, and perhaps a delay line.
    let delay_line = plan.greatest_cost.saturating_sub(1) as usize;
    let waves = plan.waves.iter().chain(&plan.reverse);
    let of_waves: usize = waves.map(|wave| 1 + wave.channels.len() + delay_line).sum();
    let goals = 1;
    (plan.masks.len() + of_waves + goals) * PlaneLayout::new(size).plane_len() * size_of::<u16>()
}

/// What is kept from case to case.
#[derive(Default)]
pub struct WordEngine {
    words: Pages<u16>,
    active: Active,
    touched: Batch,
    /// One for each wave, and then the reverse one.
    laid_out: Vec<LaidOutWave>,
    rings: Vec<Ring>,
    /// What `laid_out` were laid out for.
    plan: Option<Arc<WordPlan>>,
    geometry: PlaneLayout,
    plane_count: usize,
}

/// A wave, laid out for one geometry.
pub struct LaidOutWave {
    /// The plane of the cells whose cost has been paid.
    reached: usize,
    rim: Rim,
    channels: Vec<LaidOutChannel>,
    delay: Option<Delay>,
}

struct LaidOutChannel {
    pull: Pull,
    /// The planes of the cells that it can enter, and of those that it has not yet claimed.
    enterable: usize,
    fresh: usize,
    effects: Vec<ChannelEffect>,
}

impl WordEngine {
    fn lay_out(&mut self, plan: &WordPlan, geometry: PlaneLayout) {
        let mut planes = plan.masks.len()..;
        let mut take_planes = |count: usize| {
            planes.start += count;
            planes.start - count
        };
        self.laid_out.clear();
        for (index, wave) in plan.waves.iter().chain(&plan.reverse).enumerate() {
            let reached = take_planes(1);
            let mut channels = Vec::new();
            for channel in &wave.channels {
                let fresh = take_planes(1);
                // The reverse wave comes last, and leads only to itself.
                let redirected = |effect: &ChannelEffect| ChannelEffect {
                    wave: if index < plan.waves.len() {
                        effect.wave
                    } else {
                        index
                    },
                    ..*effect
                };
                channels.push(LaidOutChannel {
                    pull: Pull::new(channel, reached, fresh, geometry),
                    enterable: channel.enterable,
                    fresh,
                    effects: channel.effects.iter().map(redirected).collect(),
                });
            }
            let delay = wave
                .delay(index.min(plan.waves.len() - 1))
                .map(|costliest| {
                    let mask = |cost| {
                        wave.channels[0]
                            .effects
                            .iter()
                            .find(|effect| effect.cost == cost)
                            .map(|effect| effect.cells)
                    };
                    let masks: Vec<_> = (1..=costliest).map(mask).collect();
                    Delay::new(&masks, take_planes(costliest as usize - 1))
                });
            self.laid_out.push(LaidOutWave {
                reached,
                rim: Rim::new(wave),
                channels,
                delay,
            });
        }
        self.geometry = geometry;
        self.plane_count = take_planes(0);
    }

    pub fn run(&mut self, job: &WordJob, query: &CostQuery) -> Result<WordOutcome, Fault> {
        let geometry = PlaneLayout::new(query.board.size);
        let is_same_plan = self
            .plan
            .as_ref()
            .is_some_and(|known| Arc::ptr_eq(known, &job.plan));
        if !is_same_plan || geometry != self.geometry {
            self.lay_out(&job.plan, geometry);
            self.plan = Some(Arc::clone(&job.plan));
        }
        self.rings.resize_with(self.laid_out.len(), Ring::default);
        for ring in &mut self.rings {
            ring.reset(job.plan.greatest_cost);
        }
        self.active.reset(geometry);
        let level = if job.is_portable {
            Level::baseline()
        } else {
            Level::new()
        };
        fearless_simd::dispatch!(level, simd => self.run_with(simd, job, query))
    }

    #[inline(always)]
    fn run_with<S: Simd>(
        &mut self,
        simd: S,
        job: &WordJob,
        query: &CostQuery,
    ) -> Result<WordOutcome, Fault> {
        let plan = &*job.plan;
        let geometry = self.geometry;
        let length = geometry.plane_len();
        // The last plane marks the goals, unless the search goes back from the only one.
        let goal_plane = self.plane_count;
        let word_count = (goal_plane + usize::from(job.both_ends.is_none())) * length;
        let plane_bytes = word_count * size_of::<u16>();
        query
            .meter
            .afford(plane_bytes + Batch::bytes_for(query.starts.len()))?;
        let (words, is_new) = self.words.reuse(word_count)?;
        if !is_new {
            words.fill(0);
        }
        let blocks = words.as_chunks_mut().0;
        if query.board.has_wide_kinds {
            draw::<S, true>(simd, &plan.masks, query.board, geometry, blocks);
        } else {
            draw::<S, false>(simd, &plan.masks, query.board, geometry, blocks);
        }
        for channel in self.laid_out.iter().flat_map(|wave| &wave.channels) {
            words.copy_within(
                channel.enterable * length..(channel.enterable + 1) * length,
                channel.fresh * length,
            );
        }
        for start in query.starts {
            let wave = plan.waves.partition_point(|wave| wave.state < start.state);
            self.rings[wave].due(0).add_cell(start.cell, &geometry);
        }
        let has_delay_line = self.laid_out.iter().any(|wave| wave.delay.is_some());
        let mut search = WordSearch {
            planes: Planes::new(simd, words, geometry),
            active: &mut self.active,
            touched: &mut self.touched,
            laid_out: &self.laid_out,
            rings: &mut self.rings,
            geometry,
            job,
            query,
            plane_bytes,
            waste: 0,
            delays: has_delay_line && query.shortcuts.take(Shortcuts::DELAY_LINE),
            blocks_pulled: 0,
            next_check: search::BLOCKS_BETWEEN_CHECKS,
        };
        match job.both_ends {
            Some(goal) => search.meet_in_the_middle(goal),
            None => search.forwards(goal_plane),
        }
    }
}
