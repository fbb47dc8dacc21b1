//! Breadth-first levels, for moves with few different costs.
//!
//! Settled nodes lie in one list, in order of cost. Each cost has a kernel and a cursor into that list.
//! At time `t`, the moves of cost `c` are made from the nodes settled at `t - c`. So every offer comes in
//! order of cost, the first to a node is final, and a label needs only a bit.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;

use smallvec::SmallVec;

use super::run::{LoweredSearch, Offer};
use super::{Interruption, Reached};
use crate::base::shortcut::Shortcuts;
use crate::engine::lowered::kernel::Rounds;
use crate::engine::lowered::lower::{
    FRESH, GOALS, KEYS, LATE, Labels, LoweredPlan, Parents, QueueKind, TAG, TIME,
};
use crate::semantics::moves::Moves;

/// The list is not shifted down for fewer nodes than this.
const FEWEST_TO_DROP: usize = 1 << 12;

/// A place in a half-empty tree node, and the unused part of the smallest list.
const BYTES_PER_WAITING_COST: usize = 168;
/// A level of fewer nodes is narrow.
const WIDE: usize = 32;
/// A short search gains nothing from running levels together, since that goes on past the goal. The tests'
/// searches are all short.
const LEVELS_BEFORE_RUNS: usize = if cfg!(test) { 2 } else { 64 };

/// Nodes that were settled at one time. They end at this place in the list, counting those dropped.
#[derive(Clone, Copy)]
struct Level {
    time: u64,
    end: usize,
}

#[derive(Clone, Copy)]
struct LevelCursor {
    cost: u64,
    /// The next node, and the first level that may hold it. Both count those dropped.
    node: usize,
    level: usize,
}

#[derive(Default)]
pub struct Levels {
    nodes: Vec<u64>,
    levels: VecDeque<Level>,
    nodes_dropped: usize,
    levels_dropped: usize,
    /// With budgets, the nodes up to here have been rid of those that others of their level supersede.
    sifted: usize,
    /// Starts and deferred landings, until their time comes.
    waiting: BTreeMap<u64, Vec<Offer>>,
    waiting_count: usize,
    /// Where each level of a run ends in `FRESH`.
    run_ends: Vec<usize>,
}

impl Levels {
    pub fn bytes(&self) -> usize {
        size_of_val(&self.nodes[..])
            + self.levels.len() * size_of::<Level>()
            + self.waiting_count * size_of::<Offer>()
            + self.waiting.len() * BYTES_PER_WAITING_COST
    }

    fn clear(&mut self) {
        self.nodes.clear();
        self.levels.clear();
        self.waiting.clear();
        self.nodes_dropped = 0;
        self.levels_dropped = 0;
        self.sifted = 0;
        self.waiting_count = 0;
    }

    fn end(&self) -> usize {
        self.nodes_dropped + self.nodes.len()
    }

    fn wait(&mut self, arrival: Offer) {
        self.waiting
            .entry(arrival.at.cost)
            .or_default()
            .push(arrival);
        self.waiting_count += 1;
    }

    #[inline]
    fn settle(&mut self, records: &[u64], words: usize, time: u64) {
        if words == 1 {
            self.nodes.extend_from_slice(records);
        } else {
            self.nodes.extend(records.iter().step_by(words));
        }
        let end = self.end();
        match self.levels.back_mut() {
            Some(last) if last.time == time => last.end = end,
            Some(_) | None => self.levels.push_back(Level { time, end }),
        }
    }

    /// Whether narrow levels may be run together from here: these few nodes are all that waits, in a long search.
    #[inline]
    fn may_begin_run(&self, nodes: &Range<usize>) -> bool {
        nodes.len() < WIDE
            && nodes.end == self.end()
            && self.waiting.is_empty()
            && self.levels_dropped + self.levels.len() >= LEVELS_BEFORE_RUNS
    }

    /// The level that holds a cursor's next node.
    #[inline]
    fn level_of(&self, cursor: &mut LevelCursor) -> Option<Level> {
        if cursor.node == self.end() {
            return None;
        }
        while self.levels[cursor.level - self.levels_dropped].end <= cursor.node {
            cursor.level += 1;
        }
        Some(self.levels[cursor.level - self.levels_dropped])
    }

    /// Forgets the nodes that every cursor has passed, once they are at least half.
    #[inline]
    fn drop_passed(&mut self, slowest: LevelCursor) {
        let passed = slowest.node - self.nodes_dropped;
        if passed >= FEWEST_TO_DROP && passed >= self.nodes.len() / 2 {
            self.nodes.drain(..passed);
            self.nodes_dropped = slowest.node;
            self.levels.drain(..slowest.level - self.levels_dropped);
            self.levels_dropped = slowest.level;
        }
    }
}

impl LoweredSearch<'_> {
    pub(super) fn by_levels(&mut self, moves: &mut Moves) -> Result<(), Interruption> {
        let QueueKind::Levels(costs) = &self.plan().queue else {
            unreachable!("the plan has levels");
        };
        let cursor = |&cost: &i64| LevelCursor {
            cost: cost as u64,
            node: 0,
            level: 0,
        };
        let mut cursors: SmallVec<[LevelCursor; 8]> = costs.iter().map(cursor).collect();
        let cursors = &mut cursors[..];
        self.scratch.levels.clear();
        self.each_start(moves, |search, start| {
            search.scratch.levels.wait(start);
            Ok(())
        })?;
        let is_tallying = self.plan().labels == Labels::Tallies;
        let is_exhaustive = self.plan().is_exhaustive;
        let has_budgets = matches!(self.plan().labels, Labels::Budgets(_));
        let has_runs = self.plan().takes(Shortcuts::NARROW_LEVELS)
            && self.lowered.expanders[0].can_run_rounds(FRESH, WIDE);
        loop {
            let levels = &self.scratch.levels;
            // The soonest event. Of those at one time, what waits comes first, and then the cheapest move.
            let mut time = levels
                .waiting
                .first_key_value()
                .map_or(u64::MAX, |(&time, _)| time);
            let mut next = None;
            for (kernel, cursor) in cursors.iter_mut().enumerate() {
                if let Some(level) = levels.level_of(cursor)
                    && level.time + cursor.cost < time
                {
                    time = level.time + cursor.cost;
                    next = Some((kernel, level.end));
                }
            }
            if time > self.limit || self.is_beaten(time) && !is_exhaustive {
                return Ok(());
            }
            let is_free = next.is_some_and(|(kernel, _)| cursors[kernel].cost == 0);
            if has_budgets && self.sift_last_level(time, is_free) {
                continue;
            }
            self.admit_cost(time)?;
            self.memory.set_param(TIME, time as i64);
            let Some((kernel, end)) = next else {
                self.admit_waiting(time, moves)?;
                continue;
            };
            if is_tallying {
                self.tag = LoweredPlan::FIRST_TAG + u8::from(self.tag == LoweredPlan::FIRST_TAG);
                self.memory.set_param(TAG, self.tag.into());
            }
            let nodes = cursors[kernel].node..end;
            if has_runs && self.scratch.levels.may_begin_run(&nodes) {
                self.run_narrow_levels(nodes, time, cursors[kernel].cost, moves)?;
            } else {
                self.expand_level(kernel, nodes, time, moves)?;
            }
            cursors[kernel].node = end;
            // The costliest move's cursor is behind all the others.
            if kernel + 1 == cursors.len() {
                self.scratch.levels.drop_passed(cursors[kernel]);
            }
        }
    }

    /// Keeps only the best arrivals of the last level, before any is expanded or a later level changes their labels.
    /// The next event is at `time`, and may be a free move. Says whether it did.
    fn sift_last_level(&mut self, time: u64, is_free: bool) -> bool {
        let levels = &mut self.scratch.levels;
        let is_complete = levels
            .levels
            .back()
            .is_some_and(|last| is_free || last.time < time);
        if levels.sifted == levels.end() || !is_complete {
            return false;
        }
        let first = levels.sifted - levels.nodes_dropped;
        let mut nodes = std::mem::take(&mut levels.nodes);
        self.drop_superseded(&mut nodes, first, |node| node);
        let levels = &mut self.scratch.levels;
        levels.nodes = nodes;
        levels.sifted = levels.end();
        if let Some(last) = levels.levels.back_mut() {
            last.end = levels.sifted;
        }
        true
    }

    fn admit_waiting(&mut self, time: u64, moves: &mut Moves) -> Result<(), Interruption> {
        let levels = &mut self.scratch.levels;
        let arrivals = levels.waiting.remove(&time).unwrap_or_default();
        levels.waiting_count -= arrivals.len();
        moves.meter_mut().tick(arrivals.len())?;
        for arrival in arrivals {
            self.offer(arrival)?;
        }
        self.settle_fresh(time, 0, moves)
    }

    #[inline]
    fn expand_level(
        &mut self,
        kernel: usize,
        nodes: Range<usize>,
        time: u64,
        moves: &mut Moves,
    ) -> Result<(), Interruption> {
        let batch_size = self.lowered.expanders[kernel].batch_size();
        let may_stop = !self.plan().is_exhaustive && self.plan().labels != Labels::Tallies;
        let dropped = self.scratch.levels.nodes_dropped;
        let mut first = nodes.start - dropped;
        let end = nodes.end - dropped;
        while first < end && !(may_stop && self.is_beaten(time)) {
            let last = end.min(first + batch_size);
            let settled = std::mem::take(&mut self.scratch.levels.nodes);
            let expanded = self.expand(kernel, &settled[first..last], 1, moves);
            self.scratch.levels.nodes = settled;
            expanded?;
            let no_goals = if self.plan().goal_needs_new_key {
                self.memory.list(FRESH).len()
            } else {
                0
            };
            self.land_on_targets(kernel, Some(time), moves)?;
            self.offer_unlabelled(Some(time), moves)?;
            if !self.memory.list(LATE).is_empty() {
                for arrival in self.take_late(moves)? {
                    self.scratch.levels.wait(arrival);
                }
            }
            self.make_deferred(moves, |search, arrival| {
                search.scratch.levels.wait(arrival);
                Ok(())
            })?;
            self.settle_fresh(time, no_goals, moves)?;
            first = last;
        }
        Ok(())
    }

    /// Expands the last level and then those that follow, in one call of the only kernel. Only the level that
    /// this leaves unexpanded joins the list.
    fn run_narrow_levels(
        &mut self,
        nodes: Range<usize>,
        first_time: u64,
        cost: u64,
        moves: &mut Moves,
    ) -> Result<(), Interruption> {
        let levels = &mut self.scratch.levels;
        let mut ends = std::mem::take(&mut levels.run_ends);
        ends.clear();
        ends.push(nodes.len());
        self.memory
            .push(FRESH, &levels.nodes[nodes.start - levels.nodes_dropped..]);
        let time_left = self.limit.min(self.ceiling - 1) - first_time;
        let rounds = Rounds {
            list: FRESH,
            clock: TIME,
            first_time: first_time as i64,
            time_step: cost as i64,
            most_rounds: time_left
                .checked_div(cost)
                .map_or(u64::MAX, |more| more + 1),
        };
        let kernel = &mut self.lowered.expanders[0];
        let run = kernel.run_rounds(&rounds, self.memory, moves.meter(), &mut ends);
        let work = kernel
            .batch_size()
            .saturating_mul(kernel.program().work as usize);
        self.check_limits(work, &[], 1, moves)?;

        let fresh = self.take_fresh();
        let count = ends.len() - 1;
        let found = &fresh.words()[nodes.len()..ends[count]];
        self.scratch.expanded += found.len() as u64;
        let has_goal = self.best.is_none() && self.may_hold_goal(found, first_time, moves)?;
        let level = |round: usize| {
            let time = first_time + round as u64 * cost;
            (&fresh.words()[ends[round]..ends[round + 1]], time)
        };
        if has_goal || self.plan().is_exhaustive {
            for (level, time) in (0..count).map(level) {
                if self.plan().is_exhaustive {
                    self.note_cells(level, 1, time);
                }
                if has_goal {
                    self.memory.set_param(TIME, time as i64);
                    self.seek_goals(level, 1, Some(time), moves)?;
                }
            }
        }
        match run {
            Ok(()) => {
                let (last, time) = level(count - 1);
                self.scratch.levels.settle(last, 1, time);
            }
            // The round that failed came after the goal. Its labels are in no list.
            Err(_) if self.best.is_some() && !self.plan().is_exhaustive => {
                self.scratch.labels.give_up()
            }
            Err(failed) => {
                (self.lowered.resources).serve(self.memory, moves.machine_mut())?;
                return Err(failed.into());
            }
        }
        self.scratch.levels.run_ends = ends;
        self.recycle(fresh);
        Ok(())
    }

    /// The goal does not look at the time, so one test does for the nodes of many levels.
    fn may_hold_goal(
        &mut self,
        nodes: &[u64],
        time: u64,
        moves: &mut Moves,
    ) -> Result<bool, Interruption> {
        match self.seek_goals(nodes, 1, Some(time), moves) {
            Ok(()) => Ok(self.best.take().is_some()),
            // The node that the test failed on may come after the goal.
            Err(Interruption::Unfit) => {
                self.memory.clear(GOALS);
                Ok(true)
            }
            Err(stop) => Err(stop),
        }
    }

    /// Settles the nodes in `FRESH`. Its first `no_goals` words are known to hold no goal.
    #[inline(always)]
    fn settle_fresh(
        &mut self,
        time: u64,
        no_goals: usize,
        moves: &mut Moves,
    ) -> Result<(), Interruption> {
        if self.memory.list(FRESH).is_empty() {
            return Ok(());
        }
        let mut fresh = self.take_fresh();
        let words = if self.plan().parents == Parents::Log {
            2
        } else {
            1
        };
        if self.plan().search_keeps_reserves {
            let kept = self.keep_undominated(fresh.words_mut(), words);
            fresh.truncate(kept);
        }
        let records = fresh.words();
        self.scratch.expanded += (records.len() >> (words - 1)) as u64;
        self.scratch.levels.settle(records, words, time);
        if words == 2 {
            self.scratch.log.extend_from_slice(records.as_chunks().0);
        }
        if self.plan().is_exhaustive {
            self.note_cells(records, words, time);
        }
        let sought = self.seek_goals(&records[no_goals..], words, Some(time), moves);
        self.recycle(fresh);
        sought
    }

    fn note_cells(&mut self, records: &[u64], words: usize, cost: u64) {
        let packing = &self.lowered.packing;
        let nodes = records.iter().step_by(words).copied();
        if packing.key_words == 0 && packing.node_bits() == packing.cell.bits {
            return self.scratch.cells.note_first(nodes, cost);
        }
        let keys = self.memory.table(KEYS).items();
        self.scratch
            .cells
            .note(nodes.map(|node| (packing.cell_index(node, keys), Reached { cost, node })));
    }
}
