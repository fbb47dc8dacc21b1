//! Chooses what is kept for each node, and where.

use super::super::Obstacle;
use super::super::moves::LandingSummary;
use super::super::packing::{Keyed, NODE_BITS, Packing};
use super::planner::Planner;
use super::{Labels, LoweredPlan, Parents};
use crate::base::cell::Offset;
use crate::base::shortcut::Shortcuts;
use crate::engine::lowered::kernel::Width;
use crate::lang::analysis::{self, Budget};
use crate::lang::model::{BlockStep, To, all_steps};

/// An array has a label for every node if it takes at most this many bytes. Past that, a search begins by hashing.
const MOST_LABEL_BYTES: u64 = 128 << 20;
/// The same where a set is among the states, since few of its values are ever met.
const MOST_LABEL_BYTES_WITH_SETS: u64 = if cfg!(test) { 64 } else { 4 << 20 };
/// Rows of labels are kept only if a node has room for a key's number of this many bits.
const FEWEST_NUMBER_BITS: u32 = 22;
/// A key has a row of labels for all cells if it takes at most this many bits, however few are used.
const SHORT_ROW_BITS: u64 = 1024;
/// Costs are held in 64 bits from the start if one move can cost more than this.
const COSTLIEST_NARROW_MOVE: i64 = 1 << 22;

impl Planner<'_, '_> {
    fn first_offer_is_cheapest(&self) -> bool {
        let mut steps = self.survey.landings.iter().map(|landing| landing.step);
        steps.all(|step| step.is_some_and(|step| step != Offset::STAY))
            && analysis::costs_by_node_entered(self.model)
            && self.starts_cost_alike()
            && !self.shortcuts.contains(Shortcuts::GOAL_DISTANCES)
    }

    /// The narrowest width that is likely to hold every cost. A search that outgrows it starts again.
    pub(super) fn cost_width(&self) -> Width {
        let across: i64 = self.geometry.most.iter().sum();
        let likely = if self.model.query.minimize_max {
            2 * self.costs.high
        } else {
            self.costs
                .low
                .midpoint(self.costs.high)
                .saturating_mul(across)
        };
        match self.options.lessons.outgrown {
            None if likely < Width::U16.greatest() => Width::U16,
            None | Some(Width::U8 | Width::U16) if self.costs.high <= COSTLIEST_NARROW_MOVE => {
                Width::U32
            }
            None | Some(_) => Width::I64,
        }
    }

    pub(super) fn labels(
        &mut self,
        levels: Option<&[i64]>,
        budgets: &[Budget],
        is_bounded: bool,
    ) -> Labels {
        let width = self.cost_width();
        if !budgets.is_empty() {
            let packing = Packing::new(
                self.forms,
                self.geometry,
                self.cell_bits(),
                Keyed::Everything,
                budgets,
                None,
            );
            Labels::Budgets(Width::holding(0, packing.reserves.greatest as i64))
        } else if self.options.needs_all_routes() {
            if levels.is_some() {
                Labels::Tallies
            } else {
                Labels::CountedCosts(width)
            }
        } else if self.survey.has_stopping_riders && !self.options.floods || is_bounded {
            Labels::Costs(width)
        } else if levels.is_some()
            || self.first_offer_is_cheapest() && self.take(Shortcuts::FIRST_OFFER_IS_FINAL)
        {
            Labels::Bits
        } else {
            Labels::Costs(width)
        }
    }

    pub(super) fn packing(&mut self, labels: Labels, budgets: &[Budget]) -> Packing {
        let is_budget = |state: usize| budgets.iter().any(|budget| budget.state == state);
        let (forms, geometry, rank_bits) = (self.forms, self.geometry, self.kernel_key.rank_bits);
        let cell_bits = self.cell_bits();
        let packed = |keyed| Packing::new(forms, geometry, cell_bits, keyed, budgets, rank_bits);
        let others = || {
            forms
                .iter()
                .enumerate()
                .filter(|(state, _)| !is_budget(*state))
        };
        let state_bits: u32 = others()
            .flat_map(|(_, form)| form.fields(self.geometry))
            .sum();
        let has_sets = others().any(|(_, form)| form.is_sparse());
        let most_bytes = match has_sets {
            _ if self.options.lessons.needs_array => u64::MAX,
            true => MOST_LABEL_BYTES_WITH_SETS,
            false => MOST_LABEL_BYTES,
        };
        let label_bits = 1_u64
            .checked_shl(state_bits + cell_bits)
            .and_then(|nodes| nodes.checked_mul(labels.bits()));
        let array_bytes = label_bits
            .map(|bits| bits / 8)
            .filter(|&bytes| state_bits == 0 || bytes <= self.moves.meter().allowed() / 2)
            .filter(|_| packed(Keyed::Nothing).node_bits() <= NODE_BITS);
        let is_roomy = array_bytes.is_some_and(|bytes| state_bits == 0 || bytes <= most_bytes);
        if self.options.is_sparse {
            return packed(Keyed::Everything);
        } else if is_roomy {
            return packed(Keyed::Nothing);
        }
        let has_short_rows = (labels.bits() << cell_bits) <= SHORT_ROW_BITS;
        let fills_rows = |landing: &LandingSummary| {
            let rule = self.rule(landing);
            let keeps_key = !all_steps(&rule.block).any(BlockStep::changes_board)
                && rule
                    .assignments()
                    .all(|set| is_budget(set.state) || self.forms[set.state].is_tiny());
            let walks = !matches!(rule.to, To::Any(_)) && landing.step != Some(Offset::STAY);
            keeps_key && (walks || has_short_rows) && self.model.query.has_one_piece()
        };
        // Often few combinations of small states are met, and each on most cells.
        let has_few_keys = state_bits <= cell_bits;
        let rows = packed(if has_few_keys {
            Keyed::States
        } else {
            Keyed::LargeStates
        });
        let has_rows = (has_few_keys && !self.moves.has_pieces()
            || self.survey.landings.iter().any(fills_rows))
            && rows.number_bits() >= FEWEST_NUMBER_BITS;
        let packing = if has_rows {
            rows
        } else {
            packed(Keyed::Everything)
        };
        self.array_bytes = array_bytes.filter(|_| packing.short_key_bits.is_none());
        let sizes =
            others().map(|(state, form)| (form.fields(self.geometry).iter().sum::<u32>(), state));
        if let Some(largest) = sizes
            .max()
            .and_then(|(_, state)| self.model.states.get(state))
        {
            let reason = match self
                .model
                .declared_states()
                .iter()
                .any(|state| std::ptr::eq(state, largest))
            {
                true => "this state has too many values for an array, so they are hashed",
                false => "this changes the board, whose positions are hashed",
            };
            let obstacle = Obstacle::new(reason, largest.span);
            self.hindrance =
                Some(obstacle.advice(
                    "keep only what later moves depend on, in as small a range as it needs",
                ));
        }
        packing
    }

    /// Merges the values of a state that no move or goal can tell apart.
    pub(super) fn merge_states(&mut self, packing: &mut Packing) {
        if self.options.route
            || self.options.needs_all_routes()
            || self.by_clauses.obstacle.is_some()
        {
            return;
        }
        for (state, merged) in std::mem::take(&mut self.survey.merged).iter().enumerate() {
            let merges = |codes: &Vec<i64>| {
                codes
                    .iter()
                    .zip(0..)
                    .any(|(&merged_code, code)| merged_code != code)
            };
            if merged.as_ref().is_some_and(merges)
                && packing.budgets.iter().all(|budget| budget.state != state)
                && self.take(Shortcuts::MERGED_CODES)
            {
                packing.merged[state].clone_from(merged);
            }
        }
    }

    pub(super) fn parents(&mut self, labels: Labels) -> Parents {
        let landings = &self.survey.landings;
        let can_undo = landings.iter().all(|landing| landing.step.is_some())
            && self.survey.deferred.is_empty();
        let has_tags = landings.len() < usize::from(u8::MAX - LoweredPlan::FIRST_TAG);
        if !self.options.route {
            Parents::None
        } else if labels == Labels::Bytes
            && self.late.is_empty()
            && can_undo
            && has_tags
            && self.take(Shortcuts::TAGGED_PARENTS)
        {
            Parents::Tags
        } else {
            Parents::Log
        }
    }
}
