//! Chooses the shortcuts that leave nodes out.

use super::super::forms::Form;
use super::super::packing::Packing;
use super::super::{Obstacle, Tracked};
use super::planner::Planner;
use super::{Goals, LowerBound, QueueKind};
use crate::base::shortcut::Shortcuts;
use crate::engine::lowered::kernel::Range;
use crate::lang::analysis::dead_cells::{change, keeps_size, moving_sets};
use crate::lang::analysis::{self, Budget};
use crate::lang::model::expr::Uses;

/// A* gains too little if the costliest move costs more than this many of the cheapest.
const WIDEST_BOUNDED_SPREAD: i64 = 16;
const MOST_CELL_BITS_OF_PIECES: u32 = 14;
/// The budgets of a node have at most this many bits, which leaves room for the number of a key.
const MOST_BUDGET_BITS: u32 = 40;
/// Beside another budget, one with no more values than this is quicker as an ordinary state.
const SMALL_BUDGET: i64 = if cfg!(test) { 1 } else { 8 };

impl Planner<'_, '_> {
    /// Whether nodes may be left out because they lead to no cheapest route. That would change the costs
    /// of other cells, the number of routes, and which faults are met.
    fn may_prune(&mut self) -> bool {
        if let Some(span) = self.survey.possible_fault {
            let obstacle = Obstacle::new(
                "this may be a fault, so that no position can be left out",
                span,
            );
            self.hindrance = Some(obstacle.advice("keep it in range with `min`, `max` or `%`"));
        }
        !self.is_exhaustive
            && !self.options.needs_all_routes()
            && self.survey.possible_fault.is_none()
            && self.by_clauses.obstacle.is_none()
    }

    /// Those that leave nodes out.
    pub(super) fn take_pruning_shortcuts(&mut self, queue: &QueueKind, packing: &Packing) {
        if !moving_sets(self.model).is_empty() && self.may_prune() {
            self.take(Shortcuts::DEAD_CELLS);
        }
        let hashes_up_to_limit = packing.key_words > 0
            && matches!(queue, QueueKind::Levels(_))
            && self.model.query.limit.is_some();
        if hashes_up_to_limit && self.least_useful_cost() > 0 && self.may_prune() {
            self.take(Shortcuts::LAST_LEVEL);
        }
    }

    /// A* pays where one board serves many searches, which then look only at a part of it.
    pub(super) fn lower_bound(&mut self) -> Option<LowerBound> {
        let has_one_goal = matches!(self.goals(), Goals::OneCell | Goals::OneCellIf);
        let says_enough =
            self.costs.low > 0 && self.costs.high / self.costs.low < WIDEST_BOUNDED_SPREAD;
        if !self.options.is_repeated
            || self.options.estimates
            || !has_one_goal
            || self.shortcuts.contains(Shortcuts::GOAL_DISTANCES)
            || !says_enough
            || self.model.query.minimize_max
            || !self.may_prune()
        {
            return None;
        }
        let steps = self
            .survey
            .landings
            .iter()
            .map(|landing| Some((landing.step?, landing.range.low)));
        let bound = LowerBound::new(&steps.collect::<Option<Vec<_>>>()?)?;
        self.take(Shortcuts::A_STAR).then_some(bound)
    }

    /// What A* counts the distances of, and the least cost of one step. The survey's costs are changed to match.
    pub(super) fn goal_distances(&mut self) -> (Vec<Tracked>, i64) {
        let model = self.model;
        let set = moving_sets(model)
            .into_iter()
            .find(|&state| keeps_size(model, state));
        // Otherwise finding the distances takes as long as searching.
        let has_many_positions =
            self.kernel_key.pieces.len() > 1 && self.geometry.cell_bits <= MOST_CELL_BITS_OF_PIECES;
        let measured = match set {
            Some(state) if self.moves.shortcuts().allows(Shortcuts::DEAD_CELLS) => {
                vec![Tracked::Members(state)]
            }
            None if has_many_positions && analysis::pieces_have_places(model) => {
                let mut classes: Vec<_> = self
                    .kernel_key
                    .pieces
                    .iter()
                    .map(|piece| Tracked::Pieces(piece.class))
                    .collect();
                classes.dedup();
                classes
            }
            _ => Vec::new(),
        };
        let moves = self.moves;
        let is_measured =
            |variant| set.is_none_or(|state| change(moves.variant(variant).rule, state).is_some());
        let changes = self
            .survey
            .landings
            .iter()
            .filter(|landing| is_measured(landing.variant));
        let step = changes.map(|landing| landing.range.low).min().unwrap_or(0);
        let reads_time = model.waits() || Uses::of(model.search_exprs()).intersects(Uses::ELAPSED);
        if measured.is_empty()
            || self.options.estimates
            || !(1..=i64::from(u32::MAX)).contains(&step)
            || reads_time
            || model.query.minimize_max
            || !self.may_prune()
            || !self.take(Shortcuts::GOAL_DISTANCES)
        {
            return (Vec::new(), 0);
        }
        for landing in self
            .survey
            .landings
            .iter_mut()
            .filter(|landing| is_measured(landing.variant))
        {
            landing.range = Range::new(landing.range.low - step, landing.range.high + step);
            self.costs = self.costs.union(landing.range);
            if let Some(costs) = &mut landing.costs {
                *costs = costs
                    .iter()
                    .flat_map(|cost| [cost - step, *cost, cost + step])
                    .collect();
                costs.sort_unstable();
                costs.dedup();
            }
        }
        (measured, step)
    }

    /// The largest first.
    pub(super) fn budgets(&mut self) -> Vec<Budget> {
        let size = |budget: &Budget| match self.forms[budget.state] {
            Form::Range { low: _, size } => size,
            _ => 0,
        };
        // Only a kernel watches the end of a budget's range.
        let may_watch = self.survey.deferred.is_empty() && !self.options.lessons.lacks_dominance;
        let mut all = Budget::all(self.model);
        all.retain(|budget| budget.stays_in_range || may_watch);
        all.sort_by_key(|budget| -size(budget));
        let mut bits = 0;
        all.retain(|budget| {
            let more = self.forms[budget.state].fields(self.geometry)[0] + 2;
            let is_taken =
                bits + more <= MOST_BUDGET_BITS && (bits == 0 || size(budget) > SMALL_BUDGET);
            bits += if is_taken { more } else { 0 };
            is_taken
        });
        if all.is_empty()
            || self.options.estimates
            || self.options.needs_all_routes()
            || !self.take(Shortcuts::DOMINANCE)
        {
            return Vec::new();
        }
        all
    }
}
