//! What both kinds of queue share: the buffers, the starts and the limits.

use super::keys::KeyIndex;
use super::labels::{CostsByCell, Touched};
use super::{Interruption, Reached, buckets, levels};
use crate::base::meter::Account;
use crate::base::shortcut::Shortcuts;
use crate::engine::lowered::kernel::{List, Memory, Width};
use crate::engine::lowered::lower::{
    DEFERRED, FRESH, GOAL, GOALS, GREATEST_NUMBER, KEYED, KEYS, LABELS, Labels, Lowered,
    LoweredPlan, SKIPS, SearchOptions, Universes,
};
use crate::semantics::board::{CellCosts, Size};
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
    pub(super) keys: KeyIndex,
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
pub struct LoweredSearch<'s, 'a> {
    pub(super) lowered: &'s mut Lowered<'a>,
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

impl<'s, 'a> LoweredSearch<'s, 'a> {
    #[expect(
        clippy::too_many_arguments,
        reason = "they are separate borrows of one `Bfs`"
    )]
    pub(super) fn begin(
        lowered: &'s mut Lowered<'a>,
        universes: &'s Universes,
        memory: &'s mut Memory,
        scratch: &'s mut Scratch,
        starts: &'s [Position],
        options: SearchOptions,
        binding: u64,
        moves: &mut Moves<'a>,
    ) -> Result<Self, Interruption> {
        let goal_cell = match moves.goal_place() {
            Place::At(cell) => lowered.geometry.index(*cell),
            Place::Nowhere | Place::Anywhere | Place::On(_, _) => usize::MAX,
        };
        memory.set_param(GOAL, goal_cell as i64);
        let plan = &lowered.plan;
        let holds_costs =
            plan.is_exhaustive || matches!(plan.labels, Labels::Costs(_) | Labels::CountedCosts(_));
        let greatest = if holds_costs {
            plan.cost_width.greatest()
        } else {
            i64::MAX
        };
        let mut search = Self {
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
        };
        search.clear(binding, moves)?;
        Ok(search)
    }

    fn clear(&mut self, binding: u64, moves: &mut Moves) -> Result<(), Interruption> {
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
        let exhausted = if plan.is_exhaustive { cells } else { 0 };
        let skips = self.lowered.resources.skip_tables() << geometry.cell_bits;
        let bytes = nodes * plan.labels.bits() as usize / 8
            + exhausted
                * (plan.cost_width.bytes() + if keeps_nodes { size_of::<u64>() } else { 0 })
            + skips * size_of::<u32>()
            + self.lowered.resources.table_bytes(moves);
        // A search that hashes may need far less than arrays for the whole board.
        moves
            .meter_mut()
            .charge(Account::Search, bytes)
            .map_err(|_| Interruption::Unfit)?;
        self.scratch
            .labels
            .clear(self.lowered, nodes, binding, self.memory, moves);
        self.scratch
            .cells
            .clear(plan.cost_width, exhausted, keeps_nodes);
        self.memory.table_mut(SKIPS).zeros(Width::U32, skips);
        if is_keyed {
            self.scratch.keys.clear(self.memory.table_mut(KEYS));
        }
        for list in [FRESH, KEYED, DEFERRED, GOALS] {
            self.memory.clear(list);
        }
        self.scratch.log.clear();
        self.scratch.log_index.clear();
        self.scratch.sample.clear();
        self.scratch.expanded = 0;
        moves.begin_search();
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

    pub(super) fn bytes(&self) -> usize {
        let scratch = &self.scratch;
        self.memory.bytes()
            + scratch.cells.bytes()
            + scratch.levels.bytes()
            + scratch.buckets.bytes()
            + scratch.keys.bytes()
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
            Err(Interruption::Retry(SearchOptions {
                outgrown: Some(self.plan().cost_width),
                ..self.options
            }))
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
        kernel.run(batch, self.memory, moves.meter())?;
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
        let lists = [FRESH, KEYED, DEFERRED].map(|list| self.memory.list(list).len());
        self.words_uncharged += lists.iter().sum::<usize>();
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
        let keys = self.memory.table_mut(KEYS).items_mut();
        let key_words = key.len();
        key.insert(0, node);
        self.scratch.keys.number_all(
            &mut key,
            1,
            key_words,
            self.lowered.packing.number_shift,
            keys,
        );
        Ok(key[0])
    }

    /// Visits each start that is within the limit.
    pub(super) fn each_start(
        &mut self,
        moves: &mut Moves,
        mut visit: impl FnMut(&mut Self, Offer) -> Result<(), Interruption>,
    ) -> Result<(), Interruption> {
        let are_alike = self
            .starts
            .is_sorted_by(|start, next| start.cost == next.cost);
        for &start in self.starts {
            if start.cost > moves.cost_limit() {
                continue;
            }
            moves.meter_mut().tick(1)?;
            self.words_uncharged += size_of::<Offer>() / size_of::<u64>();
            if self.words_uncharged >= WORDS_BETWEEN_CHARGES {
                self.charge_memory(&[], 1, moves)?;
            }
            let is_solid = |moves: &Moves| {
                let machine = moves.machine();
                let tile = machine.alphabet().tile(machine.kind_as_read(start.cell));
                tile.is_some_and(|tile| moves.model().solid.has(tile))
            };
            let node = self.node_of(start, moves)?;
            if self.plan().takes(Shortcuts::DEAD_CELLS) && is_solid(moves) {
                return Err(Interruption::Unfit);
            } else if self.plan().takes(Shortcuts::MARKED_WALLS) && is_solid(moves) {
                // It is opened for the start to claim, which must come before any move can.
                if !are_alike {
                    return Err(Interruption::Unfit);
                }
                self.memory.table_mut(LABELS).set(node as usize, 0);
                self.scratch.labels.give_up();
            }
            self.admit_cost(start.cost as u64)?;
            visit(
                self,
                Offer {
                    at: Reached {
                        cost: start.cost as u64,
                        node,
                    },
                    parent: NO_PARENT,
                },
            )?;
        }
        Ok(())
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

    /// After an exhaustive search.
    pub fn costs_of_board(&self, size: Size) -> CellCosts {
        let rows = self.lowered.geometry.board_rows(size);
        self.scratch.cells.copy_rows(rows, size)
    }
}
