//! What both kinds of queue share: offering nodes, testing goals and the limits.

use super::keys::KeyIndex;
use super::labels::{Cells, Touched};
use super::{Reached, Stop, buckets, levels};
use crate::kernel::{Label, List, Memory, Width};
use crate::lower::{
    COUNTS, DEFERRED, FRESH, GOAL, GOALS, GREATEST_NUMBER, Goals, KEYED, KEYS, LABELS, Labels,
    Lowered, Plan, Queue, SKIPS, Universes, Wish,
};
use crate::meter::Account;
use crate::moves::{Landing, Moves, Place, Position};
use crate::shortcut::Shortcut;

/// Memory is weighed after about this many words of records have been made.
const WORDS_BETWEEN_WEIGHINGS: usize = 1 << 14;
/// How many nodes are kept to tell which state grew.
const SAMPLE: usize = 4096;

/// The parent of a start.
pub const NO_PARENT: u64 = u64::MAX;

/// Buffers that are kept from search to search.
#[derive(Default)]
pub struct Scratch {
    pub(super) labels: Touched,
    pub(super) cells: Cells,
    pub(super) levels: levels::Levels,
    pub(super) buckets: buckets::Buckets,
    /// Each node whose label passed, with its parent.
    pub(super) log: Vec<[u64; 2]>,
    /// Where the log holds each node last. It is made only if several routes are wanted.
    pub(super) log_index: rustc_hash::FxHashMap<u64, usize>,
    pub(super) sample: Vec<u64>,
    pub(super) expanded: u64,
    pub(super) keys: KeyIndex,
    /// Nodes whose numbers are only lent.
    pub(super) lent: Vec<u64>,
    pub(super) taken: List,
    pub(super) landings: Vec<Landing>,
}

/// An offer that did not come from a kernel.
#[derive(Clone, Copy)]
pub struct Arrival {
    pub at: Reached,
    pub parent: u64,
}

/// One search, under way or finished.
pub struct Search<'s, 'a> {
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
    ceiling: u64,
    pub(super) wish: Wish,
    words_unweighed: usize,
}

impl<'s, 'a> Search<'s, 'a> {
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
        wish: Wish,
        binding: u64,
        moves: &mut Moves<'a>,
    ) -> Result<Self, Stop> {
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
            tag: Plan::START_TAG,
            routes_traced: 0,
            wish,
            words_unweighed: 0,
        };
        search.clear(binding, moves)?;
        Ok(search)
    }

    fn clear(&mut self, binding: u64, moves: &mut Moves) -> Result<(), Stop> {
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
            plan.is_exhaustive && self.wish.route && packing.node_bits() > packing.cell.bits
                || is_keyed && self.wish.route;
        let exhausted = if plan.is_exhaustive { cells } else { 0 };
        let skips = self.lowered.skip_tables() << geometry.cell_bits;
        let bytes = nodes * plan.labels.bits() as usize / 8
            + exhausted
                * (plan.cost_width.bytes() + if keeps_nodes { size_of::<u64>() } else { 0 })
            + skips * size_of::<u32>()
            + self.lowered.table_bytes(moves);
        // A search that hashes may need far less than arrays for the whole board.
        moves
            .meter_mut()
            .charge(Account::Search, bytes)
            .map_err(|_| Stop::Unfit)?;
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

    pub(super) fn plan(&self) -> &Plan {
        &self.lowered.plan
    }

    #[inline]
    pub(super) fn cell_index(&self, node: u64) -> usize {
        self.lowered
            .packing
            .cell_index(node, self.memory.table(KEYS).items())
    }

    pub(super) fn bytes(&self) -> usize {
        let own = &self.scratch;
        self.memory.bytes()
            + own.cells.bytes()
            + own.levels.bytes()
            + own.buckets.bytes()
            + own.keys.bytes()
            + size_of_val(&own.log[..])
    }

    /// Fails unless a node of this cost can be expanded.
    #[inline]
    pub(super) fn admit_cost(&self, cost: u64) -> Result<(), Stop> {
        if cost < self.ceiling {
            Ok(())
        } else if self.plan().cost_width == Width::I64 {
            Err(Stop::Unfit)
        } else {
            Err(Stop::Retry(Wish {
                outgrown: Some(self.plan().cost_width),
                ..self.wish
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
    ) -> Result<(), Stop> {
        let kernel = &mut self.lowered.expanders[kernel];
        kernel.run(batch, self.memory)?;
        moves
            .meter_mut()
            .tick(batch.len().saturating_mul(kernel.program().work as usize))?;
        self.words_unweighed += self.memory.list(FRESH).len() + self.memory.list(KEYED).len();
        if self.words_unweighed >= WORDS_BETWEEN_WEIGHINGS {
            self.weigh(batch, words, moves)?;
        }
        Ok(())
    }

    #[cold]
    fn weigh(&mut self, batch: &[u64], words: usize, moves: &mut Moves) -> Result<(), Stop> {
        self.words_unweighed = 0;
        let sample = &mut self.scratch.sample;
        if sample.len() >= SAMPLE {
            sample.drain(..SAMPLE / 2);
        }
        sample.extend(batch.iter().step_by(words).take(SAMPLE / 16));
        Ok(moves.meter_mut().charge(Account::Search, self.bytes())?)
    }

    /// The label that an offer leaves, as a kernel would. `None` if it is left only when the node is taken out.
    #[inline(always)]
    fn label(&self, Arrival { at, parent }: Arrival) -> Result<Option<Label<i64>>, Stop> {
        let table = LABELS;
        let index = self.lowered.packing.label(at.node) as i64;
        let tag = self.tag.into();
        Ok(Some(match self.plan().labels {
            Labels::Bytes => Label::Claim { table, index, tag },
            Labels::Bits => Label::Bit { table, index },
            Labels::Tallies => Label::Tally {
                table,
                index,
                tag,
                counts: COUNTS,
                amount: self.routes_through(parent)?,
            },
            Labels::Costs(width) | Labels::CountedCosts(width) => Label::Raise {
                table,
                width,
                index,
                value: width.greatest() - at.cost as i64,
            },
            Labels::Budgets { .. } if matches!(self.plan().queue, Queue::Buckets { shift: _ }) => {
                return Ok(None);
            }
            Labels::Budgets { .. } => return Ok(self.budget_label(at.node)),
        }))
    }

    #[inline]
    pub(super) fn budget_label(&self, node: u64) -> Option<Label<i64>> {
        let Labels::Budgets {
            width,
            more_is_better,
            size,
        } = self.plan().labels
        else {
            return None;
        };
        let packing = &self.lowered.packing;
        let code = (node >> packing.label_bits) as i64;
        let value = if more_is_better {
            code + 1
        } else {
            size - code
        };
        Some(Label::Raise {
            table: LABELS,
            width,
            index: packing.label(node) as i64,
            value,
        })
    }

    /// How many routes an offer brings.
    fn routes_through(&self, parent: u64) -> Result<i64, Stop> {
        if parent == NO_PARENT {
            Ok(1)
        } else {
            Ok(self.memory.table(COUNTS).get(parent as usize)?)
        }
    }

    /// Leaves the label, and says whether it passed.
    #[inline(always)]
    pub(super) fn passes(&mut self, arrival: Arrival) -> Result<bool, Stop> {
        let Some(label) = self.label(arrival)? else {
            return Ok(true);
        };
        let passes = label.apply(self.memory)?;
        if let (
            Labels::CountedCosts(_),
            Label::Raise {
                table,
                width: _,
                index,
                value,
            },
        ) = (self.plan().labels, label)
            && self.memory.table(table).get(index as usize)? == value
        {
            let more = self.routes_through(arrival.parent)? as u64;
            let count = &mut self.memory.table_mut(COUNTS).items_mut::<u64>()[index as usize];
            *count = if passes {
                more
            } else {
                count.saturating_add(more)
            };
        }
        Ok(passes)
    }

    /// Adds a record to `FRESH`, as a kernel would.
    #[inline(always)]
    pub(super) fn push_fresh(&mut self, Arrival { at, parent }: Arrival) {
        match (&self.plan().queue, self.plan().has_parent_in_record()) {
            (Queue::Levels(_), false) => self.memory.push(FRESH, &[at.node]),
            (Queue::Levels(_), true) => self.memory.push(FRESH, &[at.node, parent]),
            (Queue::Buckets { shift: _ }, false) => self.memory.push(FRESH, &[at.node, at.cost]),
            (Queue::Buckets { shift: _ }, true) => {
                self.memory.push(FRESH, &[at.node, at.cost, parent])
            }
        }
    }

    #[inline(always)]
    pub(super) fn offer(&mut self, arrival: Arrival) -> Result<(), Stop> {
        if self.passes(arrival)? {
            self.push_fresh(arrival);
        }
        Ok(())
    }

    /// The node of a position. Its key is numbered if it is new.
    pub(super) fn node_of(&mut self, at: Position, moves: &mut Moves) -> Result<u64, Stop> {
        let Lowered {
            geometry, packing, ..
        } = &*self.lowered;
        if !moves.frame().contains(at.cell) {
            // Only a kernel knows that a cell outside lies on the padded board.
            return Err(Stop::Unfit);
        }
        let (node, mut key) = packing
            .encode(at, geometry, self.universes, moves)
            .ok_or(Stop::Unfit)?;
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
        mut visit: impl FnMut(&mut Self, Arrival) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        let are_alike = self.starts.is_sorted_by(|own, next| own.cost == next.cost);
        for &start in self.starts {
            if start.cost > moves.cost_limit() {
                continue;
            }
            moves.meter_mut().tick(1)?;
            let is_solid = |moves: &Moves| {
                let machine = moves.machine();
                let tile = machine.alphabet().tile(machine.kind_as_read(start.cell));
                tile.is_some_and(|tile| moves.model().solid.has(tile))
            };
            let node = self.node_of(start, moves)?;
            if self.plan().takes(Shortcut::DeadCells) && is_solid(moves) {
                return Err(Stop::Unfit);
            } else if self.plan().takes(Shortcut::MarkedWalls) && is_solid(moves) {
                // It is opened for the start to claim, which must come before any move can.
                if !are_alike {
                    return Err(Stop::Unfit);
                }
                self.memory.table_mut(LABELS).set(node as usize, 0);
                self.scratch.labels.give_up();
            }
            self.admit_cost(start.cost as u64)?;
            visit(
                self,
                Arrival {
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

    /// Notes the goals among records of `words` words. With levels, they all cost `time`.
    #[inline(always)]
    pub(super) fn seek_goals(
        &mut self,
        records: &[u64],
        words: usize,
        time: Option<u64>,
        moves: &mut Moves,
    ) -> Result<(), Stop> {
        let goals = self.plan().goals;
        if goals == Goals::EveryCell
            || self
                .best
                .is_some_and(|best| time.is_some_and(|time| time > best.cost))
        {
            return Ok(());
        }
        if goals != Goals::Tested && !self.has_goal_cell(records, words) {
            return Ok(());
        }
        self.list_goals(records, words, time, moves)?;
        self.note_goals();
        Ok(())
    }

    #[inline(always)]
    fn has_goal_cell(&self, records: &[u64], words: usize) -> bool {
        let cell = self.lowered.packing.cell;
        if cell.key_word.is_some() {
            return records
                .iter()
                .step_by(words)
                .any(|&node| self.cell_index(node) == self.goal_cell);
        }
        // Looking at every word is done a vector at a time. One that is no node is at worst a false alarm.
        let (mask, goal) = (cell.mask() as u32, self.goal_cell as u32);
        records
            .iter()
            .fold(false, |any, &word| any | (word as u32 & mask == goal))
    }

    pub(super) fn list_goals(
        &mut self,
        records: &[u64],
        words: usize,
        time: Option<u64>,
        moves: &mut Moves,
    ) -> Result<(), Stop> {
        if let Some(test) = &mut self.lowered.goal_test {
            for batch in records.chunks(words * test.batch_size()) {
                test.run(batch, self.memory)?;
                moves
                    .meter_mut()
                    .tick(batch.len().saturating_mul(test.program().work as usize))?;
            }
        } else {
            for record in records.chunks_exact(words) {
                if self.cell_index(record[0]) == self.goal_cell {
                    self.memory
                        .push(GOALS, &[record[0], time.unwrap_or_else(|| record[1])]);
                }
            }
        }
        Ok(())
    }

    fn note_goals(&mut self) {
        for &[node, cost] in self.memory.list(GOALS).as_chunks().0 {
            if self.best.is_none_or(|best| cost < best.cost) {
                self.best = Some(Reached { cost, node });
                self.best_nodes.clear();
            }
            if self.wish.count
                && self.best.is_some_and(|best| cost == best.cost)
                && self.best_nodes.last() != Some(&node)
            {
                self.best_nodes.push(node);
            }
        }
        self.memory.clear(GOALS);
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

    /// How many cheapest routes there are, or `None` if that does not fit in 63 bits.
    pub fn cheapest_routes(&self) -> Option<i64> {
        let counts = self.memory.table(COUNTS).items::<u64>();
        let each = self.best_nodes.iter().map(|&node| counts[node as usize]);
        each.fold(0, u64::saturating_add).try_into().ok()
    }

    /// The least cost of each cell of the board in reading order, with -1 where there is none.
    pub fn copy_distances(&self, moves: &Moves, out: &mut [i64]) {
        let size = moves.board().size;
        for (first, row) in self
            .lowered
            .geometry
            .board_rows(size)
            .zip(out.chunks_mut(size.width))
        {
            self.scratch.cells.copy_costs(first, row);
        }
    }
}
