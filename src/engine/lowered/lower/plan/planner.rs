//! Chooses the queue and the shortcuts, from what the survey found.

use super::super::forms::Form;
use super::super::geometry::Geometry;
use super::super::kernel_key::{KernelKey, SearchOptions};
use super::super::lowerer::ByClauses;
use super::super::moves::{LandingSummary, Survey, is_rare};
use super::super::packing::Packing;
use super::super::{Lowering, Obstacle};
use super::{Goals, Labels, LoweredPlan, Parents, QueueKind};
use crate::base::cell::Offset;
use crate::base::shortcut::Shortcuts;
use crate::engine::lowered::kernel::Range;
use crate::lang::analysis::{self, Budget, goal_reads_cell};
use crate::lang::model::expr::Uses;
use crate::lang::model::{Goal, Location, Model, Move};
use crate::semantics::moves::{Moves, VariantId};

/// Levels need a kernel for each cost, and may try each landing in this many of them.
const MOST_LEVEL_COSTS: usize = 6;
const MOST_KERNELS_PER_LANDING: usize = 3;
/// A table by cell is repaid only if each cell is met in many states, and it stays in the cache.
const FEWEST_STATE_BITS_FOR_TABLES: u32 = 6;
const MOST_CELL_BITS_FOR_TABLES: u32 = 15;
/// A* splits the cost of the cheapest move into two to the power of this many buckets.
const BOUNDED_BUCKET_BITS: u32 = 2;

pub(super) struct Planner<'p, 'a> {
    pub moves: &'p Moves<'a>,
    pub model: &'a Model,
    pub forms: &'p [Form],
    pub geometry: &'p Geometry,
    pub kernel_key: &'p KernelKey,
    pub survey: &'p mut Survey,
    pub by_clauses: &'p ByClauses,
    pub options: SearchOptions,
    pub costs: Range,
    pub is_exhaustive: bool,
    pub is_stateless: bool,
    pub shortcuts: Shortcuts,
    pub hindrance: Option<Obstacle>,
    pub late: Vec<VariantId>,
    pub array_bytes: Option<u64>,
}

pub fn choose(
    moves: &Moves,
    kernel_key: &KernelKey,
    forms: &[Form],
    geometry: &Geometry,
    survey: &mut Survey,
    by_clauses: &ByClauses,
) -> Lowering<(LoweredPlan, Packing)> {
    let model = moves.model();
    let ranges = survey.landings.iter().map(|landing| landing.range);
    let planner = Planner {
        moves,
        model,
        forms,
        geometry,
        kernel_key,
        by_clauses,
        options: kernel_key.options,
        is_stateless: kernel_key.is_stateless(),
        costs: ranges.reduce(Range::union).unwrap_or(Range::only(1)),
        is_exhaustive: kernel_key.options.distances
            || kernel_key.options.has_stops
            || kernel_key.options.floods
            || !matches!(model.query.goal, Goal::First { location: _, .. }),
        shortcuts: survey.shortcuts,
        hindrance: None,
        late: Vec::new(),
        array_bytes: None,
        survey,
    };
    planner.plan()
}

impl<'a> Planner<'_, 'a> {
    pub(super) fn take(&mut self, shortcut: Shortcuts) -> bool {
        let is_allowed = self.moves.shortcuts().allows(shortcut);
        if is_allowed {
            self.shortcuts |= shortcut;
        }
        is_allowed
    }

    pub(super) fn hinder(&mut self, obstacle: Obstacle) {
        self.hindrance.get_or_insert(obstacle);
    }

    /// The bits of a node's cell.
    pub(super) fn cell_bits(&self) -> u32 {
        if self.model.query.has_piece {
            self.geometry.cell_bits
        } else {
            0
        }
    }

    pub(super) fn rule(&self, landing: &LandingSummary) -> &'a Move {
        self.moves.variant(landing.variant).rule
    }

    fn deferred_rules(&self) -> impl Iterator<Item = &'a Move> {
        self.survey
            .deferred
            .iter()
            .map(|&id| self.moves.variant(id).rule)
    }

    /// Each step uses the choices before it: the pruning decides which queue is possible, the queue decides the
    /// labels, and the labels' size decides between an array and hashing.
    fn plan(mut self) -> Lowering<(LoweredPlan, Packing)> {
        let follows_estimate = self.options.estimates && self.take(Shortcuts::ESTIMATE);
        let (measured, cost_of_step) = self.goal_distances();
        // In a flood, a deferred move costs 1 like the others.
        let deferred_costs = self
            .deferred_rules()
            .filter(|_| !self.options.floods)
            .map(|rule| analysis::least_move_cost(rule, self.model));
        let least_cost = deferred_costs.fold(self.costs.low, i64::min);
        if self.options.count {
            self.can_count(least_cost)?;
        }
        let bound = self.lower_bound();
        let is_a_star = bound.is_some() || follows_estimate;
        let budgets = self.budgets();
        let (levels, labels, mut packing) = self.levels_and_labels(least_cost, &budgets, is_a_star);
        self.take_rider_shortcuts(labels, &packing, is_a_star);
        let queue = match levels {
            Some(costs) => QueueKind::Levels(costs),
            None => QueueKind::Buckets {
                shift: if follows_estimate {
                    0
                } else {
                    self.bucket_shift(least_cost, labels, is_a_star)
                },
            },
        };
        self.merge_states(&mut packing);
        let parents = self.parents(labels);
        self.take_pruning_shortcuts(&queue, &packing);
        self.take_loop_shortcuts(&queue, labels, parents, &packing);
        let plan = LoweredPlan {
            search_keeps_reserves: budgets.len() > 1
                || !budgets.is_empty() && matches!(queue, QueueKind::Buckets { .. }),
            queue,
            labels,
            parents,
            goals: self.goals(),
            is_exhaustive: self.is_exhaustive,
            goal_needs_new_key: packing.hashes_every_change()
                && !goal_reads_cell(self.model)
                && !self.options.needs_all_routes(),
            least_cost,
            greatest_cost: self.costs.high,
            least_useful_cost: self.least_useful_cost(),
            cost_width: self.cost_width(),
            bound,
            shortcuts: self.shortcuts,
            measured,
            cost_of_step,
            late: self.late,
            has_goal_by_clauses: self.by_clauses.goal,
            array_bytes: self.array_bytes,
            hindrance: self.by_clauses.obstacle.clone().or(self.hindrance),
        };
        Ok((plan, packing))
    }

    /// The costs of the moves if the queue is BFS levels, and the labels and their place that go with the queue.
    fn levels_and_labels(
        &mut self,
        least_cost: i64,
        budgets: &[Budget],
        is_a_star: bool,
    ) -> (Option<Vec<i64>>, Labels, Packing) {
        // Buckets take the newest node first, which under A* is the nearest to the goal.
        let steers_pieces =
            self.shortcuts.contains(Shortcuts::GOAL_DISTANCES) && self.moves.has_pieces();
        let stops_by_budgets = self.survey.has_stopping_riders && !budgets.is_empty();
        let levels = if is_a_star || steers_pieces || stops_by_budgets || self.options.cheapest {
            None
        } else {
            self.level_costs(least_cost)
        };
        let labels = self.labels(levels.as_deref(), budgets, is_a_star);
        let packing = self.packing(labels, budgets);
        match labels {
            // A tally is kept by the kernel, which cannot number a key.
            Labels::Tallies if packing.key_words > 0 => {
                let labels = Labels::CountedCosts(self.cost_width());
                (None, labels, self.packing(labels, budgets))
            }
            // With one label for each cell, bytes are small enough, and quicker than bits.
            Labels::Bits if self.is_stateless && packing.key_words == 0 => {
                (levels, Labels::Bytes, packing)
            }
            _ => (levels, labels, packing),
        }
    }

    fn take_rider_shortcuts(&mut self, labels: Labels, packing: &Packing, is_a_star: bool) {
        // A rider finds a cell's label without hashing only if the cell is not part of the key.
        let can_read_costs = matches!(labels, Labels::Costs(_) | Labels::Budgets(_))
            && packing.cell.key_word.is_none();
        if self.survey.has_stopping_riders && can_read_costs {
            self.take(Shortcuts::RIDER_STOP);
        }
        if self.survey.has_skipping_riders && !self.options.needs_all_routes() && !is_a_star {
            self.take(Shortcuts::RIDER_SKIP);
        }
    }

    /// A bucket may be as wide as the cheapest move, if its nodes may be expanded in any order.
    fn bucket_shift(&self, least_cost: i64, labels: Labels, is_a_star: bool) -> u32 {
        let is_any_order = matches!(labels, Labels::Costs(_) | Labels::CountedCosts(_))
            && !self.shortcuts.contains(Shortcuts::RIDER_SKIP)
            && !self.model.query.minimize_max;
        let widest = least_cost
            .checked_ilog2()
            .filter(|_| is_any_order)
            .unwrap_or(0);
        widest.saturating_sub(if is_a_star { BOUNDED_BUCKET_BITS } else { 0 })
    }

    /// Those that make each node cheaper to expand.
    fn take_loop_shortcuts(
        &mut self,
        queue: &QueueKind,
        labels: Labels,
        parents: Parents,
        packing: &Packing,
    ) {
        let only_walks = self.model.query.has_piece && !self.model.moves.iter().any(Move::carries);
        if !matches!(labels, Labels::CountedCosts(_))
            && only_walks
            && self.is_stateless
            && packing.cell.key_word.is_none()
        {
            self.take(Shortcuts::MARKED_WALLS);
        }
        let state_bits: u32 = self
            .forms
            .iter()
            .flat_map(|form| form.fields(self.geometry))
            .sum();
        if self.model.query.has_piece
            && state_bits >= FEWEST_STATE_BITS_FOR_TABLES
            && self.geometry.cell_bits <= MOST_CELL_BITS_FOR_TABLES
        {
            self.take(Shortcuts::CELL_TABLE);
        }
        let has_one_kernel = matches!(queue, QueueKind::Levels(costs) if costs.len() == 1);
        let kernel_does_all = self.by_clauses.obstacle.is_none()
            && !self.survey.has_any_moves
            && self.late.is_empty()
            && packing.key_words == 0
            && packing.budgets.len() <= 1
            && !self.options.count;
        let goal_reads_time = Uses::of(self.model.query.goal.when()).intersects(Uses::ELAPSED);
        if has_one_kernel
            && kernel_does_all
            && parents != Parents::Log
            && !goal_reads_time
            && self.model.query.goal.cost().is_none()
        {
            self.take(Shortcuts::NARROW_LEVELS);
        }
    }

    /// Routes are counted as nodes are offered, so each node must be complete before it is expanded, and
    /// each offer must be a move of its own.
    fn can_count(&self, least: i64) -> Lowering<()> {
        let mut copies = self
            .moves
            .variant_ids()
            .filter(|&id| self.moves.variant(id).family != id);
        let doubtful = copies.next().or(self.survey.deferred.first().copied());
        if let Some(id) = doubtful {
            return Err(Obstacle::new(
                "routes are counted, and this move can be made in several ways",
                self.moves.variant(id).rule.span,
            ));
        }
        // Two pieces that stay where they are make one move.
        let may_stay = |rule: &Move| analysis::may_end_in_place(rule, self.model);
        let stays = self.model.moves.iter().any(may_stay)
            || self
                .moves
                .variants()
                .iter()
                .any(|variant| variant.offset == Offset::STAY);
        if stays && self.model.query.pieces.is_some() {
            return Err(Obstacle::new(
                "routes are counted, and a piece may stay where it is",
                None,
            ));
        }
        if let Some(free) = self
            .survey
            .landings
            .iter()
            .find(|landing| landing.range.low == 0)
        {
            return Err(Obstacle::new(
                "routes are counted, and this move may be free",
                self.rule(free).span,
            ));
        }
        if self.is_exhaustive || least == 0 {
            return Err(Obstacle::new(
                "routes are counted, and other cells' costs are asked for",
                None,
            ));
        }
        Ok(())
    }

    /// A move that changes only the cell is of no use to a goal that looks only at the state.
    pub(super) fn least_useful_cost(&self) -> i64 {
        let model = self.model;
        let is_useful = |rule: &Move| goal_reads_cell(model) || !analysis::keeps_state(rule, model);
        let lowered = self
            .survey
            .landings
            .iter()
            .filter(|landing| is_useful(self.rule(landing)))
            .map(|landing| landing.range.low);
        let deferred = self
            .deferred_rules()
            .map(|rule| analysis::least_move_cost(rule, model));
        lowered.chain(deferred).min().unwrap_or(0)
    }

    pub(super) fn starts_cost_alike(&self) -> bool {
        let start = &self.model.query.start;
        let is_single = !matches!(
            start.location,
            Location::On {
                tiles: _,
                any: true
            }
        ) && self.model.states.iter().all(|state| state.first.is_some());
        !self.options.has_stops && (start.cost.is_none() || is_single)
    }

    pub(super) fn goals(&self) -> Goals {
        match &self.model.query.goal {
            _ if self.options.has_stops || self.options.floods => Goals::EveryCell,
            Goal::Each(_) | Goal::Farthest(_) => Goals::EveryCell,
            Goal::First {
                location:
                    None
                    | Some(Location::On {
                        tiles: _,
                        any: true,
                    }),
                ..
            } => Goals::Tested,
            Goal::First {
                location: Some(_), ..
            } if self.model.exits() || self.model.query.pieces.is_some() => Goals::Tested,
            Goal::First {
                location: Some(_),
                when: None,
                cost: None,
            } => Goals::OneCell,
            Goal::First {
                location: Some(_), ..
            } => Goals::OneCellIf,
        }
    }

    /// The costs of the moves, if they are few enough for levels. `least` is the first.
    fn level_costs(&mut self, least: i64) -> Option<Vec<i64>> {
        if self.model.query.minimize_max {
            return None;
        }
        let mut costs = self.few_costs(least, &[]);
        if costs.is_none() && !self.options.count {
            let is_late = |landing: &&LandingSummary| {
                let rule = self.rule(landing);
                landing.costs.as_ref().is_none_or(|costs| costs.len() > 1)
                    && !rule.forced
                    && rule.guards().any(is_rare)
            };
            let late = self.survey.landings.iter().filter(is_late);
            let late: Vec<VariantId> = late.map(|landing| landing.variant).collect();
            costs = self
                .few_costs(least, &late)
                .filter(|_| self.take(Shortcuts::LATE_LANDINGS));
            if costs.is_some() {
                self.late = late;
            }
        }
        let Some(costs) = costs else {
            let landings = self.survey.landings.iter();
            let rule =
                self.rule(landings.max_by_key(|landing| landing.range.high - landing.range.low)?);
            let clause = rule.cost.as_ref().or(rule.cost_each.as_ref());
            let span = clause.map_or(rule.span, |cost| cost.span);
            self.hinder(Obstacle::new(
                "this has too many different costs for breadth-first levels",
                span,
            ));
            return None;
        };
        let can_tally = costs.len() == 1 && self.starts_cost_alike();
        (!self.options.count || can_tally).then_some(costs)
    }

    /// The same, for all but these variants.
    fn few_costs(&self, least: i64, left_out: &[VariantId]) -> Option<Vec<i64>> {
        let landings = self.survey.landings.iter();
        let mut all = vec![least];
        let mut count = 0;
        for landing in landings.filter(|landing| !left_out.contains(&landing.variant)) {
            all.extend(landing.costs.as_ref()?);
            count += 1;
        }
        let tries = all.len() - 1;
        all.sort_unstable();
        all.dedup();
        let has_levels = count > 0 || left_out.is_empty();
        (all.len() <= MOST_LEVEL_COSTS && tries <= MOST_KERNELS_PER_LANDING * count && has_levels)
            .then_some(all)
    }
}
