//! Finds the goals among the nodes that are settled.

use super::run::LoweredSearch;
use super::{Interruption, Reached};
use crate::engine::lowered::lower::{COUNTS, GOALS, Goals, unless_exhausted};
use crate::semantics::moves::Moves;

impl LoweredSearch<'_> {
    /// Notes the goals among records of `words` words. With levels, they all cost `time`.
    #[inline(always)]
    pub(super) fn seek_goals(
        &mut self,
        records: &[u64],
        words: usize,
        time: Option<u64>,
        moves: &mut Moves,
    ) -> Result<(), Interruption> {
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
        self.note_goals(moves)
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
    ) -> Result<(), Interruption> {
        if let Some(test) = &mut self.lowered.goal_test {
            for batch in records.chunks(words * test.batch_size()) {
                (self.lowered.resources).run(test, batch, self.memory, moves.machine_mut())?;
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

    fn note_goals(&mut self, moves: &mut Moves) -> Result<(), Interruption> {
        for &[node, mut cost] in self.memory.list(GOALS).as_chunks().0 {
            if self.plan().has_goal_by_clauses {
                let at = self.position(Reached { cost, node }, moves)?;
                let total = moves.cost_of_ending(at).map_err(unless_exhausted)?;
                cost = total.map_or(u64::MAX, |total| total as u64);
            }
            if cost > self.limit {
                continue;
            }
            if self.best.is_none_or(|best| cost < best.cost) {
                self.best = Some(Reached { cost, node });
                self.best_nodes.clear();
            }
            if self.options.needs_all_routes()
                && self.best.is_some_and(|best| cost == best.cost)
                && self.best_nodes.last() != Some(&node)
            {
                self.best_nodes.push(node);
            }
        }
        self.memory.clear(GOALS);
        Ok(())
    }

    /// How many cheapest routes there are, or `None` if that does not fit in 63 bits.
    pub fn cheapest_routes(&self) -> Option<i64> {
        let counts = self.memory.table(COUNTS).items::<u64>();
        let each = self
            .best_nodes
            .iter()
            .map(|&node| u128::from(counts[node as usize]));
        let all: u128 = each.sum();
        self.options
            .modulus
            .map_or(all, |modulus| all % modulus as u128)
            .try_into()
            .ok()
    }

    /// Whether a goal's count has saturated, so that its residue is lost.
    pub(super) fn has_lost_residue(&self) -> bool {
        let counts = || self.memory.table(COUNTS).items::<u64>();
        self.options.modulus.is_some()
            && self
                .best_nodes
                .iter()
                .any(|&node| counts()[node as usize] == u64::MAX)
    }

    /// Whether no route that costs this much so far is of use.
    #[inline]
    pub(super) fn is_beaten(&self, cost: u64) -> bool {
        self.best.is_some_and(|best| best.cost <= cost)
    }
}
