//! Searches over lowered moves: BFS by levels, Dijkstra's search over buckets, and A*.
//!
//! Kernels make the moves and leave the labels. The loops here feed them batches in order of cost, and
//! do whatever needs memory to grow: queues, hashing, logs, and the moves that are left to `Moves`.

mod buckets;
mod cache;
mod deferred;
mod goals;
mod keyed;
mod keys;
mod labels;
mod levels;
mod offer;
mod route;
mod run;

use crate::Cell;
use crate::base::error::Fault;
use crate::base::error::Obstacle;
use crate::base::shortcut::Shortcuts;
use crate::engine::lowered::kernel::{Failed, Memory, Width};
use crate::engine::lowered::lower::{KEYS, Lowered, QueueKind, STOPS, SearchOptions};
use crate::lang::model::Model;
use crate::semantics::moves::{Moves, Position};
use cache::Cache;
pub use run::LoweredSearch;
use run::Scratch;

/// A node, with the cost of a route to it.
#[derive(Clone, Copy, Debug, Default, Eq, Ord, PartialEq, PartialOrd)]
pub struct Reached {
    pub cost: u64,
    pub node: u64,
}

/// Why a search ended without an answer.
pub enum Interruption {
    Fault(Fault),
    /// A kernel failed, perhaps at a fault in the rules. Only a search with `Moves` can tell.
    Unfit,
    /// It should be run again with these options.
    Retry(SearchOptions),
}

impl From<Fault> for Interruption {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}

impl From<Failed> for Interruption {
    fn from(_: Failed) -> Self {
        Self::Unfit
    }
}

/// Keeps its kernels, tables and buffers from case to case.
pub struct LoweredEngine<'a> {
    cache: Cache<'a>,
    memory: Memory,
    scratch: Scratch,
}

impl<'a> LoweredEngine<'a> {
    pub fn new(model: &Model) -> Self {
        Self {
            cache: Cache::new(model),
            memory: Memory::default(),
            scratch: Scratch::default(),
        }
    }

    /// The kernels for the case that is loaded.
    pub fn lower(
        &mut self,
        moves: &mut Moves<'a>,
        options: SearchOptions,
    ) -> Result<&Lowered<'a>, Obstacle> {
        self.cache.select(moves, options).map(|lowered| &*lowered)
    }

    /// Searches the case that is loaded. The answers are then read off the result.
    /// `starts` are in reading order. With `SearchOptions::has_stops`, no route goes on from one of `stops`.
    pub fn search<'s>(
        &'s mut self,
        moves: &mut Moves<'a>,
        starts: &'s [Position],
        stops: &[Cell],
        options: SearchOptions,
    ) -> Result<LoweredSearch<'s, 'a>, Interruption> {
        let (lowered, universes, binding) =
            self.cache
                .bound(moves, options, &mut self.memory, &mut self.scratch.labels)?;
        moves.shortcuts().note(lowered.plan.shortcuts);
        if options.has_stops {
            let table = self.memory.table_mut(STOPS);
            table.zeros(Width::U8, lowered.geometry.length(moves.frame()));
            for &stop in stops {
                table.set(lowered.geometry.index(stop), 1);
            }
        }
        let mut search = LoweredSearch::begin(
            lowered,
            universes,
            &mut self.memory,
            &mut self.scratch,
            starts,
            options,
            binding,
            moves,
        )?;
        match search.lowered.plan.queue {
            QueueKind::Levels(_) => search.by_levels(moves)?,
            QueueKind::Buckets { shift } => search.by_buckets(shift, moves)?,
        }
        search.scratch.labels.finish();
        moves.shortcuts().take(if search.is_compiled() {
            Shortcuts::COMPILING
        } else {
            Shortcuts::INTERPRETING
        });
        Ok(search)
    }

    /// After a search has run out of time or memory: the state with the most values among the nodes met
    /// last, how many it has there, and how many nodes were met in all.
    pub fn most_varied_state(&self) -> Option<(usize, usize, u64)> {
        let packing = &self.cache.selected()?.packing;
        let keys = self.memory.table(KEYS).items();
        let (state, values) = packing.most_varied(&self.scratch.sample, keys)?;
        Some((state, values, self.scratch.expanded))
    }

    /// Frees the tables and buffers, so that another search has all of the memory limit.
    pub fn release(&mut self) {
        self.cache.unbind();
        self.memory = Memory::default();
        self.scratch = Scratch::default();
    }
}

impl<'a> LoweredSearch<'_, 'a> {
    pub fn lowered(&self) -> &Lowered<'a> {
        self.lowered
    }

    /// The cheapest goal, where one is sought.
    pub fn best_goal(&self) -> Option<Reached> {
        self.best
    }

    pub fn nodes_expanded(&self) -> u64 {
        self.scratch.expanded
    }

    pub fn is_compiled(&self) -> bool {
        self.lowered
            .expanders
            .iter()
            .any(|kernel| kernel.is_compiled())
    }

    /// The cheapest node on a cell of the frame, after an exhaustive search.
    #[inline]
    pub fn cheapest_on(&self, cell: Cell) -> Option<Reached> {
        self.scratch
            .cells
            .cheapest(self.lowered.geometry.index(cell))
    }
}
