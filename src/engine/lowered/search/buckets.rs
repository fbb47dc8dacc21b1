//! Dijkstra's search over Dial's buckets, and A* where the plan has a lower bound or follows an estimate.
//!
//! A bucket is no wider than the cheapest move, so every node in it is final. Under A* a node may still
//! be reached more cheaply, and is then expanded again.

use std::hint::select_unpredictable;

use super::run::{LoweredSearch, Offer};
use super::{Interruption, Reached};
use crate::Cell;
use crate::base::queue::Queue;
use crate::engine::lowered::kernel::with_item_type;
use crate::engine::lowered::lower::{ESTIMATES, FRESH, KEYS, LABELS, Labels, Lowered, Parents};
use crate::semantics::moves::Moves;

/// Where a move can land in the bucket under way, later batches take only this many of its newest nodes.
/// Those are in the cache, and under A* they are the nearest to the goal.
const NEWEST: usize = 16;

/// A node and its cost, as a kernel takes them.
type Record = [u64; 2];

#[derive(Default)]
pub struct Buckets {
    queue: Queue<Record>,
    /// What is left of the bucket under way.
    current: Vec<Record>,
    /// Room for two batches. Those that are being expanded come first.
    batch: Vec<Record>,
    /// Where each record of a batch goes in that room.
    places: Vec<usize>,
    /// Nodes with their parents. Under dominance a node is labelled only when it leaves the queue, so if a route
    /// is wanted the queue holds an index into this list.
    offered: Vec<[u64; 2]>,
    /// Under A*, the estimate of each fresh record.
    estimates: Vec<u64>,
}

impl Buckets {
    pub fn bytes(&self) -> usize {
        self.queue.bytes() + size_of_val(&self.current[..]) + size_of_val(&self.offered[..])
    }

    fn clear(&mut self) {
        self.queue.clear();
        self.current.clear();
        self.offered.clear();
    }
}

/// Copies the records that pass to the front of `room`, which is twice as long, and counts them. Those
/// whose nodes have no bit of `group` come first, so that a kernel's branches on the state are predictable.
#[inline(never)]
fn sift(
    records: &[Record],
    room: &mut [Record],
    places: &mut [usize],
    group: u64,
    passes: impl Fn(Record) -> bool,
) -> usize {
    let mut first_end = 0;
    let mut second_end = records.len();
    // The labels are read in a loop of their own, so that the misses of the cache overlap.
    let places = &mut places[..records.len()];
    for (place, &record) in places.iter_mut().zip(records) {
        let is_first = record[0] & group == 0;
        let end = select_unpredictable(is_first, first_end, second_end);
        // A record that fails is overwritten by the next of its group.
        let next = end + usize::from(passes(record));
        first_end = select_unpredictable(is_first, next, first_end);
        second_end = select_unpredictable(is_first, second_end, next);
        *place = end;
    }
    for (record, &place) in records.iter().zip(&*places) {
        room[place] = *record;
    }
    if second_end > records.len() {
        room.copy_within(records.len()..second_end, first_end);
    }
    first_end + second_end - records.len()
}

/// The least that a route through the record can cost. Only A* has a `goal`.
#[inline(always)]
fn estimate([node, cost]: Record, lowered: &Lowered, keys: &[u64], goal: Option<Cell>) -> u64 {
    let (Some(bound), Some(goal)) = (&lowered.plan.bound, goal) else {
        return cost;
    };
    let index = lowered.packing.cell_index(node, keys);
    let cell = lowered.geometry.cell(index);
    cost + bound.of(cell.row - goal.row, cell.col - goal.col)
}

/// With no push in it, this loop keeps the plan's numbers in registers.
#[inline(never)]
fn estimate_each(
    records: &[Record],
    lowered: &Lowered,
    keys: &[u64],
    goal: Cell,
    estimates: &mut Vec<u64>,
) {
    estimates.resize(records.len(), 0);
    for (slot, &record) in estimates.iter_mut().zip(records) {
        *slot = estimate(record, lowered, keys, Some(goal));
    }
}

impl LoweredSearch<'_> {
    pub(super) fn by_buckets(&mut self, shift: u32, moves: &mut Moves) -> Result<(), Interruption> {
        self.scratch.buckets.clear();
        self.each_start(moves, Self::offer)?;
        let plan = self.plan();
        let goal = plan
            .bound
            .as_ref()
            .map(|_| self.lowered.geometry.cell(self.goal_cell));
        let is_exhaustive = plan.is_exhaustive;
        let is_counting = matches!(plan.labels, Labels::CountedCosts(_));
        let is_a_star = goal.is_some() || self.lowered.estimator.is_some();
        let stays_near = is_a_star || !plan.measured.is_empty() || moves.model().query.minimize_max;
        let batch_size = self.lowered.expanders[0].batch_size();
        let later_batch_size = if stays_near {
            batch_size.min(NEWEST)
        } else {
            batch_size
        };
        self.queue_by_estimates(0, moves)?;
        self.queue_fresh(shift, goal);
        let packing = &self.lowered.packing;
        let group = u64::from(packing.number_shift > packing.cell.bits) << packing.cell.bits;
        let mut room = std::mem::take(&mut self.scratch.buckets.batch);
        room.resize(2 * batch_size, Record::default());
        self.scratch.buckets.places.resize(batch_size, 0);
        let mut key = 0;
        loop {
            let buckets = &mut self.scratch.buckets;
            let mut most = later_batch_size;
            let left_over = buckets.current.len();
            if !buckets.current.is_empty() {
                buckets.queue.take_more(&mut buckets.current);
            } else if let Some(next) = buckets.queue.take(&mut buckets.current) {
                // Many buckets fit in one whole batch, which is quicker than several small ones.
                if next != key {
                    most = batch_size;
                }
                key = next;
            } else {
                break;
            }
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
            if self.plan().search_keeps_reserves {
                self.settle_reserves(left_over);
            }
            let count = self.take_batch(&mut room[..2 * most], group);
            let batch = &room[..count];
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
            // The rest of this bucket may hold a cheaper goal, but can lead to one only under A*, or by a free move.
            if self.is_beaten(least + (1 << shift) - 1)
                && !is_exhaustive
                && !is_a_star
                && !self.options.cheapest
            {
                continue;
            }
            self.expand(0, batch.as_flattened(), 2, moves)?;
            self.land_on_targets(0, None, moves)?;
            self.offer_unlabelled(None, moves)?;
            self.make_deferred(moves, |search, arrival: Offer| search.offer(arrival))?;
            self.queue_by_estimates(key, moves)?;
            self.queue_fresh(shift, goal);
        }
        self.scratch.buckets.batch = room;
        Ok(())
    }

    /// Takes the newest nodes of the bucket. Those whose cost is still their label go to the front of `room`, and are counted.
    #[inline(always)]
    fn take_batch(&mut self, room: &mut [Record], group: u64) -> usize {
        let rest = self
            .scratch
            .buckets
            .current
            .len()
            .saturating_sub(room.len() / 2);
        let newest = &self.scratch.buckets.current[rest..];
        let places = &mut self.scratch.buckets.places;
        let count = match self.lowered.plan.labels {
            Labels::Bytes | Labels::Bits | Labels::Tallies | Labels::Budgets(_) => {
                sift(newest, room, places, group, |_| true)
            }
            Labels::Costs(width) | Labels::CountedCosts(width) => with_item_type!(width, Item => {
                let labels = self.memory.table(LABELS).items::<Item>();
                sift(newest, room, places, group, |[node, cost]| labels[node as usize] == Item::MAX - cost as Item)
            }),
        };
        self.scratch.buckets.current.truncate(rest);
        count
    }

    /// Leaves the labels of the bucket's nodes from `first` on, and keeps only the best of them.
    fn settle_reserves(&mut self, first: usize) {
        let mut current = std::mem::take(&mut self.scratch.buckets.current);
        if self.plan().parents == Parents::Log {
            let mut kept = first;
            for place in first..current.len() {
                let mut record = self.scratch.buckets.offered[current[place][0] as usize];
                if self.keep_undominated(&mut record, 2) > 0 {
                    current[kept] = [record[0], current[place][1]];
                    kept += 1;
                    self.scratch.log.push(record);
                }
            }
            current.truncate(kept);
        } else {
            let words = self.keep_undominated(current[first..].as_flattened_mut(), 2);
            current.truncate(first + words / 2);
        }
        self.drop_superseded(&mut current, first, |[node, _]| node);
        self.scratch.buckets.current = current;
    }

    #[inline(always)]
    fn queue_fresh(&mut self, shift: u32, goal: Option<Cell>) {
        let plan = &self.lowered.plan;
        let words = plan.record_words();
        let records = self.memory.list(FRESH);
        let scratch = &mut *self.scratch;
        scratch.labels.note(records, words);
        let buckets = &mut scratch.buckets;
        if words > 2 {
            return self.queue_fresh_with_parents(shift, goal);
        }
        let (records, _) = records.as_chunks();
        let limit = self.limit;
        if let Some(goal) = goal {
            let keys = self.memory.table(KEYS).items();
            estimate_each(records, self.lowered, keys, goal, &mut buckets.estimates);
            for (&record, &estimate) in records.iter().zip(&buckets.estimates) {
                if estimate <= limit {
                    buckets.queue.push(estimate >> shift, record);
                }
            }
        } else {
            let key = move |[_, cost]: Record| (cost <= limit).then_some(cost >> shift);
            buckets.queue.extend(records, key);
        }
        self.memory.clear(FRESH);
    }

    /// Empties `FRESH`, if the plan follows the rules' estimate. `least` is the key of the bucket under way.
    #[inline]
    fn queue_by_estimates(&mut self, least: u64, moves: &mut Moves) -> Result<(), Interruption> {
        if self.lowered.estimator.is_none() {
            return Ok(());
        }
        let fresh = self.take_fresh();
        let Lowered {
            estimator: Some(estimator),
            resources,
            plan,
            ..
        } = &mut *self.lowered
        else {
            unreachable!("it has an estimator")
        };
        let words = plan.record_words();
        for batch in fresh.words().chunks(words * estimator.batch_size()) {
            resources.run(estimator, batch, self.memory, moves.machine_mut())?;
            moves.meter_mut().tick(
                batch
                    .len()
                    .saturating_mul(estimator.program().work as usize),
            )?;
        }
        for (record, &rest) in fresh
            .words()
            .chunks_exact(words)
            .zip(self.memory.list(ESTIMATES))
        {
            let key = record[1].saturating_add(rest);
            if key <= self.limit {
                self.scratch
                    .log
                    .extend(record.get(2).map(|&parent| [record[0], parent]));
                // An estimate may fall by more than a move costs, but the queue's keys must not.
                self.scratch
                    .buckets
                    .queue
                    .push(key.max(least), [record[0], record[1]]);
            }
        }
        self.memory.clear(ESTIMATES);
        self.recycle(fresh);
        Ok(())
    }

    /// Like `queue_fresh`, where each record ends with its parent.
    fn queue_fresh_with_parents(&mut self, shift: u32, goal: Option<Cell>) {
        let plan = &self.lowered.plan;
        let words = plan.record_words();
        let records = self.memory.list(FRESH);
        let keys = self.memory.table(KEYS).items();
        let scratch = &mut *self.scratch;
        let buckets = &mut scratch.buckets;
        for record in records.chunks_exact(words) {
            let mut at = Reached {
                node: record[0],
                cost: record[1],
            };
            let estimate = estimate([at.node, at.cost], self.lowered, keys, goal);
            if estimate > self.limit {
                continue;
            }
            if plan.parents == Parents::Log && matches!(plan.labels, Labels::Budgets(_)) {
                buckets.offered.push([at.node, record[2]]);
                at.node = buckets.offered.len() as u64 - 1;
            } else if plan.parents == Parents::Log {
                scratch.log.push([at.node, record[2]]);
            }
            buckets.queue.push(estimate >> shift, [at.node, at.cost]);
        }
        self.memory.clear(FRESH);
    }
}
