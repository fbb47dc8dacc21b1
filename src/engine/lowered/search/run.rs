//! What both kinds of queue share: the buffers, the starts and the limits.

use super::budgets::Fronts;
use super::cell_costs::CostsByCell;
use super::keys::KeyIndex;
use super::labels::Touched;
use super::to_any::Offered;
use super::{Interruption, Reached, Setback, buckets, levels};
use crate::Cell;
use crate::base::meter::Account;
use crate::engine::lowered::kernel::{List, ListId, Memory, Width};
use crate::engine::lowered::lower::{
    BoardChange, DEFERRED, FRESH, GOAL, GREATEST_NUMBER, KEYED, KEYS, LATE, LISTS, Labels, Lowered,
    LoweredPlan, SKIPS, SearchOptions, UNFORCED, Universes,
};
use crate::semantics::moves::{Landing, Moves, Place, Position};

/// Memory is charged after about this many words of records have been made.
const WORDS_BETWEEN_CHARGES: usize = 1 << 14;
/// How many nodes are kept to tell which state grew.
const SAMPLE: usize = 4096;

/// The parent of a start.
pub const NO_PARENT: u64 = u64::MAX;

/// Buffers that are kept from search to search.
#[derive(Default)]
pub struct Scratch {
    pub(super) labels: Touched,
    pub(super) cells: CostsByCell,
    pub(super) levels: levels::Levels,
    pub(super) buckets: buckets::Buckets,
    /// Each node whose label passed, with its parent.
    pub(super) log: Vec<[u64; 2]>,
    /// Where the log holds each node last. It is made only if several routes are wanted.
    pub(super) log_index: rustc_hash::FxHashMap<u64, usize>,
    pub(super) sample: Vec<u64>,
    pub(super) expanded: u64,
    /// The same, until the cache has counted it.
    pub(super) uncounted: u64,
    pub(super) keys: KeyIndex,
    pub(super) fronts: Fronts,
    pub(super) offered: Offered,
    /// Where `cheapest` is asked for, each offer that was no worse than its label: a node, its parent and its cost.
    pub(super) edges: Vec<[u64; 3]>,
    /// Nodes with temporary key numbers, so that the goal can be tested without storing them.
    pub(super) temporary: Vec<u64>,
    pub(super) taken: List,
    pub(super) landings: Vec<Landing>,
}

/// An offer that did not come from a kernel.
#[derive(Clone, Copy)]
pub struct Offer {
    pub at: Reached,
    pub parent: u64,
}

/// One search, under way or finished.
pub struct LoweredSearch<'s> {
    pub(super) lowered: &'s mut Lowered,
    pub(super) universes: &'s Universes,
    pub(super) memory: &'s mut Memory,
    pub(super) scratch: &'s mut Scratch,
    pub(super) starts: &'s [Position],
    pub(super) best: Option<Reached>,
    /// Every goal that costs as much as the best, if routes are counted.
    pub(super) best_nodes: Vec<u64>,
    /// The index of the one cell that the goal names.
    pub(super) goal_cell: usize,
    pub(super) limit: u64,
    /// The byte that the labels get now.
    pub(super) tag: u8,
    pub(super) routes_traced: usize,
    /// A node that costs this much may lead to one whose cost does not fit.
    pub(super) ceiling: u64,
    pub(super) options: SearchOptions,
    words_uncharged: usize,
}

impl<'s> LoweredSearch<'s> {
    pub(super) fn new(
        lowered: &'s mut Lowered,
        universes: &'s Universes,
        memory: &'s mut Memory,
        scratch: &'s mut Scratch,
        starts: &'s [Position],
        options: SearchOptions,
        moves: &Moves,
    ) -> Self {
        let goal_cell = match moves.goal_place() {
            Place::At(cell) => lowered.geometry.index(*cell),
            Place::Nowhere | Place::Anywhere | Place::On(_, _) => usize::MAX,
        };
        memory.set_param(GOAL, goal_cell as i64);
        memory.set_param(UNFORCED, 0);
        let plan = &lowered.plan;
        let holds_costs =
            plan.is_exhaustive || matches!(plan.labels, Labels::Costs(_) | Labels::CountedCosts(_));
        let greatest = if holds_costs {
            plan.cost_width.greatest()
        } else {
            i64::MAX
        };
        Self {
            ceiling: (greatest.min(GREATEST_NUMBER / 2) - plan.greatest_cost).max(0) as u64,
            limit: moves.cost_limit().max(0) as u64,
            lowered,
            universes,
            memory,
            scratch,
            starts,
            best: None,
            best_nodes: Vec::new(),
            goal_cell,
            tag: LoweredPlan::START_TAG,
            routes_traced: 0,
            options,
            words_uncharged: 0,
        }
    }

    pub(super) fn clear(
        &mut self,
        change: &BoardChange,
        moves: &mut Moves,
    ) -> Result<(), Interruption> {
        let Lowered {
            geometry,
            packing,
            plan,
            ..
        } = &*self.lowered;
        let cells = geometry.length(moves.frame());
        let is_keyed = packing.key_words > 0;
        let nodes = if is_keyed {
            0
        } else {
            packing.array_length(cells)
        };
        let keeps_nodes =
            plan.is_exhaustive && self.options.route && packing.node_bits() > packing.cell.bits
                || is_keyed && self.options.route;
        let exhausted = if plan.is_exhaustive && !self.options.floods {
            cells
        } else {
            0
        };
        let skips = self.lowered.resources.skip_tables() << geometry.cell_bits;
        let bytes = nodes * plan.labels.bits() as usize / 8
            + exhausted
                * (plan.cost_width.bytes() + if keeps_nodes { size_of::<u64>() } else { 0 })
            + skips * size_of::<u32>()
            + self.lowered.resources.table_bytes(moves.machine());
        // A search that hashes may need far less than arrays for the whole board.
        moves
            .meter_mut()
            .charge(Account::Search, bytes)
            .map_err(|_| Interruption::Unfit)?;
        self.scratch
            .labels
            .clear(self.lowered, nodes, change, self.memory, moves);
        self.scratch
            .cells
            .clear(plan.cost_width, exhausted, keeps_nodes);
        self.memory.table_mut(SKIPS).zeros(Width::U32, skips);
        if is_keyed {
            self.clear_keys();
        }
        for list in 0..LISTS as u32 {
            self.memory.clear(ListId(list));
        }
        self.scratch.fronts.clear();
        self.scratch.offered.clear(self.lowered);
        self.scratch.edges.clear();
        self.scratch.log.clear();
        self.scratch.log_index.clear();
        self.scratch.sample.clear();
        self.scratch.expanded = 0;
        moves.meter_mut().tick(nodes / 64)?;
        Ok(())
    }

    pub(super) fn plan(&self) -> &LoweredPlan {
        &self.lowered.plan
    }

    #[inline]
    pub(super) fn cell_index(&self, node: u64) -> usize {
        self.lowered
            .packing
            .cell_index(node, self.memory.table(KEYS).items())
    }

    pub(super) fn cell_of(&self, node: u64) -> Cell {
        let Lowered {
            geometry, packing, ..
        } = &*self.lowered;
        packing.cell_of(
            node,
            packing.key(node, self.memory.table(KEYS).items()),
            geometry,
        )
    }

    pub(super) fn bytes(&self) -> usize {
        let scratch = &self.scratch;
        self.memory.bytes()
            + scratch.cells.bytes()
            + scratch.levels.bytes()
            + scratch.buckets.bytes()
            + scratch.keys.bytes()
            + scratch.fronts.bytes()
            + scratch.offered.bytes()
            + size_of_val(&scratch.edges[..])
            + size_of_val(&scratch.log[..])
    }

    /// Fails if expanding a node of this cost could overflow the labels.
    #[inline]
    pub(super) fn admit_cost(&self, cost: u64) -> Result<(), Interruption> {
        if cost < self.ceiling {
            Ok(())
        } else if self.plan().cost_width == Width::I64 {
            Err(Interruption::Unfit)
        } else {
            Err(Interruption::Retry(Setback::NarrowLabels(
                self.plan().cost_width,
            )))
        }
    }

    /// Runs an expander on records of `words` words. The nodes whose labels pass are left in `FRESH`.
    #[inline(always)]
    pub(super) fn expand(
        &mut self,
        kernel: usize,
        batch: &[u64],
        words: usize,
        moves: &mut Moves,
    ) -> Result<(), Interruption> {
        let kernel = &mut self.lowered.expanders[kernel];
        (self.lowered.resources).run(kernel, batch, self.memory, moves.machine_mut())?;
        let work = batch.len().saturating_mul(kernel.program().work as usize);
        self.check_limits(work, batch, words, moves)
    }

    /// Counts the work that a kernel has done on `batch`, and now and then charges the memory in use.
    #[inline(always)]
    pub(super) fn check_limits(
        &mut self,
        work: usize,
        batch: &[u64],
        words: usize,
        moves: &mut Moves,
    ) -> Result<(), Interruption> {
        moves.meter().note_expanded(self.scratch.expanded);
        if let Err(late) = moves.meter_mut().tick(work) {
            self.add_to_sample(batch, words);
            return Err(late.into());
        }
        let lists = [FRESH, KEYED, DEFERRED, LATE].map(|list| self.memory.list(list).len());
        self.note_words(lists.iter().sum(), batch, words, moves)
    }

    /// Counts the words of new records, and charges the memory in use once they add up.
    #[inline(always)]
    pub(super) fn note_words(
        &mut self,
        count: usize,
        batch: &[u64],
        words: usize,
        moves: &mut Moves,
    ) -> Result<(), Interruption> {
        self.words_uncharged += count;
        if self.words_uncharged >= WORDS_BETWEEN_CHARGES {
            self.charge_memory(batch, words, moves)?;
        }
        Ok(())
    }

    #[cold]
    fn charge_memory(
        &mut self,
        batch: &[u64],
        words: usize,
        moves: &mut Moves,
    ) -> Result<(), Interruption> {
        self.words_uncharged = 0;
        self.add_to_sample(batch, words);
        Ok(moves.meter_mut().charge(Account::Search, self.bytes())?)
    }

    #[cold]
    fn add_to_sample(&mut self, batch: &[u64], words: usize) {
        let sample = &mut self.scratch.sample;
        if sample.len() >= SAMPLE {
            sample.drain(..SAMPLE / 2);
        }
        sample.extend(batch.iter().step_by(words).take(SAMPLE / 16));
    }

    /// The node of a position. Its key is numbered if it is new.
    pub(super) fn node_of(&mut self, at: Position, moves: &mut Moves) -> Result<u64, Interruption> {
        let Lowered {
            geometry, packing, ..
        } = &*self.lowered;
        if !moves.frame().contains(at.cell) {
            // Only a kernel knows that a cell outside lies on the padded board.
            return Err(Interruption::Unfit);
        }
        let (node, mut key) = packing
            .encode(at, geometry, self.universes, moves)
            .ok_or(Interruption::Unfit)?;
        if key.is_empty() {
            return Ok(node);
        }
        self.reserve_keys(1, moves)?;
        key.insert(0, node);
        self.number_keys(&mut key, 1);
        Ok(key[0])
    }

    /// Takes the records of `FRESH`, and logs them. Give the list back with `recycle`.
    #[inline]
    pub(super) fn take_fresh(&mut self) -> List {
        let mut fresh = std::mem::take(&mut self.scratch.taken);
        self.memory.swap(FRESH, &mut fresh);
        self.scratch
            .labels
            .note(fresh.words(), self.lowered.plan.record_words());
        fresh
    }

    #[inline]
    pub(super) fn recycle(&mut self, list: List) {
        self.scratch.taken = list;
    }
}
