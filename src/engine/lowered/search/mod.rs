//! Searches over lowered moves: BFS by levels, Dijkstra's search over buckets, and A*.
//!
//! Kernels make the moves and leave the labels. The loops here feed them batches in order of cost, and
//! do whatever needs memory to grow: queues, hashing, logs, and the moves that are left to `Moves`.

mod buckets;
mod budgets;
mod cache;
mod cell_costs;
mod cheapest;
mod deferred;
mod goals;
mod keyed;
mod keys;
mod labels;
mod levels;
mod offer;
mod regions;
mod route;
mod run;
mod starts;
mod to_any;

use crate::Cell;
use crate::base::error::Fault;
use crate::base::error::Obstacle;
use crate::base::shortcut::Shortcuts;
use crate::engine::lowered::kernel::{Failed, Memory, Width};
use crate::engine::lowered::lower::{
    KEYS, Lowered, QueueKind, STOPS, SearchOptions, Setback, Unbound,
};
use crate::semantics::eval::Regions;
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
    /// It should be run again, with what this has shown.
    Retry(Setback),
}

impl From<Unbound> for Interruption {
    fn from(unbound: Unbound) -> Self {
        match unbound {
            Unbound::Unfit => Self::Unfit,
            Unbound::Fault(fault) => Self::Fault(fault),
            Unbound::Setback(setback) => Self::Retry(setback),
        }
    }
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
#[derive(Default)]
pub struct LoweredEngine {
    cache: Cache,
    memory: Memory,
    scratch: Scratch,
}

impl LoweredEngine {
    /// The kernels for the case that is loaded.
    pub fn lower(
        &mut self,
        moves: &mut Moves,
        options: SearchOptions,
    ) -> Result<&Lowered, Obstacle> {
        self.cache.nodes_expanded += std::mem::take(&mut self.scratch.uncounted);
        self.cache.select(moves, options).map(|lowered| &*lowered)
    }

    /// Searches the case that is loaded. The answers are then read off the result.
    /// `starts` are in reading order. With `SearchOptions::has_stops`, no route goes on from one of `stops`.
    pub fn search<'s>(
        &'s mut self,
        moves: &mut Moves,
        starts: &'s [Position],
        stops: &[Cell],
        options: SearchOptions,
    ) -> Result<LoweredSearch<'s>, Interruption> {
        let mut search = self.begin(moves, starts, options)?;
        if options.has_stops {
            let table = search.memory.table_mut(STOPS);
            table.zeros(Width::U8, search.lowered.geometry.length(moves.frame()));
            for &stop in stops {
                table.set(search.lowered.geometry.index(stop), 1);
            }
        }
        match search.lowered.plan.queue {
            QueueKind::Levels(_) => search.by_levels(moves)?,
            QueueKind::Buckets { shift } => search.by_buckets(shift, moves)?,
        }
        if search.has_lost_residue() {
            return Err(Interruption::Unfit);
        }
        search.scratch.labels.finish();
        search.scratch.cells.finish();
        search.scratch.uncounted = search.scratch.expanded;
        moves.shortcuts().take(if search.is_compiled() {
            Shortcuts::COMPILING
        } else {
            Shortcuts::INTERPRETING
        });
        Ok(search)
    }

    /// For `SearchOptions::floods`.
    pub fn regions(
        &mut self,
        moves: &mut Moves,
        options: SearchOptions,
    ) -> Result<Regions, Interruption> {
        self.begin(moves, &[], options)?.regions(moves)
    }

    fn begin<'s>(
        &'s mut self,
        moves: &mut Moves,
        starts: &'s [Position],
        options: SearchOptions,
    ) -> Result<LoweredSearch<'s>, Interruption> {
        let (lowered, universes, change) = self.cache.bound(moves, options, &mut self.memory)?;
        moves.shortcuts().note(lowered.plan.shortcuts);
        let (memory, scratch) = (&mut self.memory, &mut self.scratch);
        let mut search =
            LoweredSearch::new(lowered, universes, memory, scratch, starts, options, moves);
        search.clear(&change, moves)?;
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

impl LoweredSearch<'_> {
    pub fn lowered(&self) -> &Lowered {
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
