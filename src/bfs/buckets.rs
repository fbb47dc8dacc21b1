//! Dijkstra's search over Dial's buckets, and A* where the plan has a lower bound.
//!
//! A bucket is no wider than the cheapest move, so every node in it is final. Under A* a node may still
//! be reached more cheaply, and is then expanded again.

use super::run::{Arrival, Search};
use super::{Reached, Stop};
use crate::Cell;
use crate::kernel::with_item_type;
use crate::lower::{FRESH, KEYS, LABELS, Labels, Parents};
use crate::moves::Moves;
use crate::queue::Queue;

/// Where offers land in the bucket under way, this many of the newest are expanded together. Staying
/// near the last nodes keeps to the cache, and under A* to the goal.
const NEWEST: usize = 16;

/// A shorter batch gains nothing from being put in order.
const FEWEST_TO_GROUP: usize = 16;

#[derive(Default)]
pub struct Buckets {
    queue: Queue<Reached>,
    /// The bucket under way, and its key.
    current: Vec<Reached>,
    key: Option<u64>,
    /// A node and its cost, for each that is being expanded.
    batch: Vec<[u64; 2]>,
    /// Where a node's label is left only as it is taken out, and its parent is wanted, the queue holds its
    /// place in this list instead.
    offered: Vec<[u64; 2]>,
}

impl Buckets {
    pub fn bytes(&self) -> usize {
        self.queue.bytes() + size_of_val(&self.current[..]) + size_of_val(&self.offered[..])
    }

    fn clear(&mut self) {
        self.queue.clear();
        self.current.clear();
        self.offered.clear();
        self.key = None;
    }

    #[inline(always)]
    fn push(&mut self, key: u64, at: Reached) {
        if self.key.is_some_and(|current| key <= current) {
            self.current.push(at);
        } else {
            self.queue.push(key, at);
        }
    }
}

/// Brings nodes of like states together, so that a kernel's branches on the state are predictable.
fn group_by_bit(batch: &mut [[u64; 2]], bit: u32) {
    let mut clear = 0;
    for place in 0..batch.len() {
        batch.swap(clear, place);
        clear += usize::from(batch[clear][0] >> bit & 1 == 0);
    }
}

impl<'a> Search<'_, 'a> {
    pub(super) fn by_buckets(&mut self, shift: u32, moves: &mut Moves<'a>) -> Result<(), Stop> {
        self.scratch.buckets.clear();
        self.each_start(moves, Self::offer)?;
        let plan = self.plan();
        let goal = plan
            .bound
            .as_ref()
            .map(|_| self.lowered.geometry.cell(self.goal_cell));
        let is_exhaustive = plan.is_exhaustive;
        let is_counting = matches!(plan.labels, Labels::CountedCosts(_));
        let stays_near = goal.is_some() || moves.model().query.minimize_max;
        let batch_size = self.lowered.expanders[0].batch_size();
        let batch_size = if stays_near {
            batch_size.min(NEWEST)
        } else {
            batch_size
        };
        self.queue_fresh(shift, goal);
        let mut batch = std::mem::take(&mut self.scratch.buckets.batch);
        loop {
            let buckets = &mut self.scratch.buckets;
            if buckets.current.is_empty() {
                buckets.key = buckets.queue.take(&mut buckets.current);
            }
            let Some(key) = buckets.key else { break };
            let least = key << shift;
            let is_done = |best: Reached| {
                if is_counting {
                    least > best.cost
                } else {
                    least >= best.cost
                }
            };
            if !is_exhaustive && self.best.is_some_and(is_done) {
                break;
            }
            self.admit_cost(least + (1 << shift))?;
            self.take_batch(batch_size, &mut batch)?;
            if batch.is_empty() {
                continue;
            }
            self.scratch.expanded += batch.len() as u64;
            if is_exhaustive {
                let (packing, keys) = (&self.lowered.packing, self.memory.table(KEYS).items());
                let arrivals = batch
                    .iter()
                    .map(|&[node, cost]| (packing.cell_index(node, keys), Reached { cost, node }));
                self.scratch.cells.note(arrivals);
            }
            self.seek_goals(batch.as_flattened(), 2, None, moves)?;
            // The rest of this bucket may hold a cheaper goal, but can lead to one only under A*.
            if self.best.is_some() && !is_exhaustive && goal.is_none() {
                continue;
            }
            self.expand(0, batch.as_flattened(), 2, moves)?;
            self.offer_unlabelled(None, moves)?;
            self.make_deferred(moves, |search, arrival: Arrival| search.offer(arrival))?;
            self.queue_fresh(shift, goal);
        }
        self.scratch.buckets.batch = batch;
        Ok(())
    }

    /// Takes the newest nodes of the bucket, and keeps those that nothing has bettered.
    #[inline(always)]
    fn take_batch(&mut self, size: usize, batch: &mut Vec<[u64; 2]>) -> Result<(), Stop> {
        batch.clear();
        let current = &mut self.scratch.buckets.current;
        let rest = current.len().saturating_sub(size);
        batch.extend(current[rest..].iter().map(|at| [at.node, at.cost]));
        current.truncate(rest);
        match self.lowered.plan.labels {
            Labels::Bytes | Labels::Bits | Labels::Tallies => {}
            Labels::Costs(width) | Labels::CountedCosts(width) => with_item_type!(width, Item => {
                let labels = self.memory.table(LABELS).items::<Item>();
                let mut kept = 0;
                for place in 0..batch.len() {
                    let [node, cost] = batch[place];
                    batch[kept] = [node, cost];
                    kept += usize::from(labels[node as usize] == Item::MAX - cost as Item);
                }
                batch.truncate(kept);
            }),
            Labels::Budgets { .. } => self.keep_undominated(batch)?,
        }
        let packing = &self.lowered.packing;
        if packing.number_shift > packing.cell.bits && batch.len() >= FEWEST_TO_GROUP {
            group_by_bit(batch, packing.cell.bits);
        }
        Ok(())
    }

    fn keep_undominated(&mut self, batch: &mut Vec<[u64; 2]>) -> Result<(), Stop> {
        let is_logged = self.plan().parents == Parents::Log;
        let mut kept = 0;
        for place in 0..batch.len() {
            let [held, cost] = batch[place];
            let [node, parent] = if is_logged {
                self.scratch.buckets.offered[held as usize]
            } else {
                [held, 0]
            };
            let label = self.budget_label(node).ok_or(Stop::Unfit)?;
            if label.apply(self.memory)? {
                batch[kept] = [node, cost];
                kept += 1;
                if is_logged {
                    self.scratch.log.push([node, parent]);
                }
            }
        }
        batch.truncate(kept);
        Ok(())
    }

    #[inline(always)]
    fn queue_fresh(&mut self, shift: u32, goal: Option<Cell>) {
        let plan = &self.lowered.plan;
        let words = plan.record_words();
        let records = self.memory.list(FRESH);
        let scratch = &mut *self.scratch;
        scratch.labels.note(records, words);
        let buckets = &mut scratch.buckets;
        if words == 2 && goal.is_none() {
            for &[node, cost] in records.as_chunks().0 {
                if cost <= self.limit {
                    buckets.push(cost >> shift, Reached { cost, node });
                }
            }
            return self.memory.clear(FRESH);
        }
        self.queue_fresh_in_detail(shift, goal);
    }

    /// The same with a lower bound, or with parents.
    fn queue_fresh_in_detail(&mut self, shift: u32, goal: Option<Cell>) {
        let plan = &self.lowered.plan;
        let words = plan.record_words();
        let records = self.memory.list(FRESH);
        let scratch = &mut *self.scratch;
        let buckets = &mut scratch.buckets;
        for record in records.chunks_exact(words) {
            let mut at = Reached {
                node: record[0],
                cost: record[1],
            };
            let mut estimate = at.cost;
            if let (Some(bound), Some(goal)) = (&plan.bound, goal) {
                let index = self
                    .lowered
                    .packing
                    .cell_index(at.node, self.memory.table(KEYS).items());
                let cell = self.lowered.geometry.cell(index);
                estimate += bound.of(cell.row - goal.row, cell.col - goal.col);
            }
            if estimate > self.limit {
                continue;
            }
            if plan.parents == Parents::Log && matches!(plan.labels, Labels::Budgets { .. }) {
                buckets.offered.push([at.node, record[2]]);
                at.node = buckets.offered.len() as u64 - 1;
            } else if plan.parents == Parents::Log {
                scratch.log.push([at.node, record[2]]);
            }
            buckets.push(estimate >> shift, at);
        }
        self.memory.clear(FRESH);
    }
}
