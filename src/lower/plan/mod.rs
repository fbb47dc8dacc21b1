//! Chooses the queue, the labels and the shortcuts, from what the survey found.

mod bound;
mod describe;

use super::forms::Form;
use super::geometry::Geometry;
use super::moves::{Sighting, Survey, moving_sets};
use super::packing::{Keyed, Packing};
use super::shape::{Shape, Wish};
use super::{Lowering, Obstacle};
use crate::analysis::Budget;
use crate::cell::Offset;
use crate::kernel::{Range, Width};
use crate::model::expr::{Expr, Op, Uses};
use crate::model::{Goal, Location, Model, Move, Repeat, TileId, To};
use crate::moves::Moves;
use crate::shortcut::Shortcut;
pub use bound::LowerBound;

/// Levels need a kernel for each cost, and may try each landing in this many of them.
const MOST_LEVEL_COSTS: usize = 6;
const MOST_KERNELS_PER_LANDING: usize = 2;
/// An array has a label for every node if it takes at most this many bytes.
const MOST_LABEL_BYTES: u64 = 128 << 20;
/// The same where a set is among the states, since few of its values are ever met.
const MOST_LABEL_BYTES_WITH_SETS: u64 = 4 << 20;
/// A key has a row of labels for all cells if it takes at most this many bits, however few are used.
const SHORT_ROW_BITS: u64 = 1024;
/// Costs are held in 64 bits from the start if one move can cost more than this.
const DEAREST_NARROW_MOVE: i64 = 1 << 22;
/// A table by cell is repaid only if each cell is met in many states, and it stays in the cache.
const FEWEST_STATE_BITS_FOR_TABLES: u32 = 6;
const MOST_CELL_BITS_FOR_TABLES: u32 = 15;
/// A lower bound says too little if the dearest move costs more than this many of the cheapest.
const WIDEST_BOUNDED_SPREAD: i64 = 16;
/// A* splits the cost of the cheapest move into two to the power of this many buckets.
const BOUNDED_BUCKET_BITS: u32 = 2;

#[derive(Clone, Debug, PartialEq)]
pub enum Queue {
    /// Breadth-first levels, with these costs of moves. The first offer to a node is final.
    Levels(Vec<i64>),
    /// Dial's buckets, each `1 << shift` of cost wide, and a heap for far costs.
    Buckets { shift: u32 },
}

impl Queue {
    pub(super) fn kernel_costs(&self) -> Vec<Option<i64>> {
        match self {
            Self::Levels(costs) => costs.iter().copied().map(Some).collect(),
            Self::Buckets { shift: _ } => vec![None],
        }
    }
}

/// What is kept for each node. Zero is always "not reached".
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Labels {
    Bytes,
    Bits,
    /// A byte that tells the level under way from the one before, and a count of routes.
    Tallies,
    /// The greatest number of that width, less the cost.
    Costs(Width),
    /// The same, with a count of routes.
    CountedCosts(Width),
    /// The most of the budget that any arrival has had left, plus one. The budget has `size` values.
    Budgets {
        width: Width,
        more_is_better: bool,
        size: i64,
    },
}

impl Labels {
    /// With the count, if there is one.
    pub fn bits(self) -> u64 {
        let bits = |width: Width| 8 * width.bytes() as u64;
        match self {
            Self::Bits => 1,
            Self::Bytes => 8,
            Self::Tallies => 8 + 64,
            Self::Costs(width)
            | Self::Budgets {
                width,
                more_is_better: _,
                size: _,
            } => bits(width),
            Self::CountedCosts(width) => bits(width) + 64,
        }
    }
}

/// How a route is remembered.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Parents {
    None,
    /// A cell's byte says which step entered it.
    Tags,
    /// Each node that passes is logged with its parent.
    Log,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Goals {
    /// The answers are read off the costs of all cells.
    EveryCell,
    /// One cell, in any state.
    OneCell,
    /// One cell, where a kernel has more to test.
    OneCellIf,
    /// A kernel tests every node.
    Tested,
}

pub struct Plan {
    pub queue: Queue,
    pub labels: Labels,
    pub parents: Parents,
    pub goals: Goals,
    /// Whether the search goes on past the goal.
    pub is_exhaustive: bool,
    /// Whether a node whose key is its parent's can be a goal only if the parent is.
    pub goal_needs_new_key: bool,
    /// Of the moves that kernels make.
    pub least_cost: i64,
    pub greatest_cost: i64,
    /// Of the moves that can make a goal of what is none.
    pub least_useful_cost: i64,
    /// Of any table that holds costs.
    pub cost_width: Width,
    pub bound: Option<LowerBound>,
    pub shortcuts: Vec<Shortcut>,
    /// What rules out a faster plan.
    pub hindrance: Option<Obstacle>,
}

impl Plan {
    /// The byte of a start, of a wall, and of any cell if no route is wanted.
    pub const START_TAG: u8 = 1;
    pub const FIRST_TAG: u8 = 2;

    pub fn takes(&self, shortcut: Shortcut) -> bool {
        self.shortcuts.contains(&shortcut)
    }

    pub fn has_parent_in_record(&self) -> bool {
        self.parents == Parents::Log || matches!(self.labels, Labels::CountedCosts(_))
    }

    /// The length of a `FRESH` record.
    pub fn record_words(&self) -> usize {
        let has_cost = matches!(self.queue, Queue::Buckets { shift: _ });
        1 + usize::from(has_cost) + usize::from(self.has_parent_in_record())
    }

    /// Whether no move can enter a cell of this tile, or outside.
    pub fn is_wall(model: &Model, tile: Option<TileId>) -> bool {
        match tile {
            Some(tile) => model.solid.has(tile) && model.tiles[tile].destruction.is_none(),
            None => !model.exits(),
        }
    }
}

struct Planner<'p, 'a> {
    moves: &'p Moves<'a>,
    model: &'a Model,
    forms: &'p [Form],
    geometry: &'p Geometry,
    survey: &'p Survey,
    wish: Wish,
    costs: Range,
    is_exhaustive: bool,
    is_stateless: bool,
    shortcuts: Vec<Shortcut>,
    hindrance: Option<Obstacle>,
}

pub fn choose(
    moves: &Moves,
    shape: &Shape,
    geometry: &Geometry,
    survey: &Survey,
) -> Lowering<(Plan, Packing)> {
    let model = moves.model();
    let ranges = survey.sightings.iter().map(|own| own.range);
    let planner = Planner {
        moves,
        model,
        forms: shape.forms.as_ref().map_err(Clone::clone)?,
        geometry,
        survey,
        wish: shape.wish,
        is_stateless: shape.is_stateless(),
        costs: ranges.reduce(Range::union).unwrap_or(Range::only(1)),
        is_exhaustive: shape.wish.distances
            || shape.wish.has_stops
            || !matches!(
                model.query.goal,
                Goal::First {
                    location: _,
                    when: _
                }
            ),
        shortcuts: survey.shortcuts.clone(),
        hindrance: None,
    };
    planner.plan()
}

/// Whether the goal looks at the cell, and not only at the state.
pub fn goal_reads_cell(model: &Model) -> bool {
    match &model.query.goal {
        Goal::First {
            location: None,
            when,
        } => Uses::of(when).any(Uses::HERE | Uses::THERE | Uses::TILE_COST),
        Goal::First {
            location: Some(_),
            when: _,
        }
        | Goal::Each(_)
        | Goal::Farthest(_) => true,
    }
}

/// The least that a deferred move is sure to cost.
fn least_cost(rule: &Move, model: &Model) -> i64 {
    match &rule.cost {
        Some(Expr {
            op: Op::Number(cost),
            ..
        }) => (*cost).max(0),
        None if rule.cost_each.is_none() && model.tiles.iter().all(|tile| tile.cost.is_none()) => 1,
        Some(_) | None => 0,
    }
}

impl<'a> Planner<'_, 'a> {
    fn take(&mut self, shortcut: Shortcut) -> bool {
        let is_allowed = self.moves.shortcuts().allows(shortcut);
        if is_allowed {
            self.shortcuts.push(shortcut);
        }
        is_allowed
    }

    fn hinder(&mut self, reason: &'static str, span: crate::error::Span) {
        self.hindrance.get_or_insert(Obstacle::new(reason, span));
    }

    fn rule(&self, sighting: &Sighting) -> &'a Move {
        self.moves.variant(sighting.variant).rule
    }

    fn deferred_rules(&self) -> impl Iterator<Item = &'a Move> {
        self.survey
            .deferred
            .iter()
            .map(|&id| self.moves.variant(id).rule)
    }

    /// Whether nodes may be left out because they lead to no cheapest route. That would change the costs
    /// of other cells, the number of routes, and which faults are met.
    fn may_prune(&mut self) -> bool {
        if let Some(span) = self.survey.possible_fault {
            self.hinder("this may be a fault, so that no node can be left out", span);
        }
        !self.is_exhaustive
            && !self.wish.count
            && self.survey.possible_fault.is_none()
            && self.survey.deferred.is_empty()
    }

    fn plan(mut self) -> Lowering<(Plan, Packing)> {
        let least = self
            .deferred_rules()
            .map(|rule| least_cost(rule, self.model))
            .fold(self.costs.low, i64::min);
        if self.wish.count {
            self.can_count(least)?;
        }
        let bound = self.lower_bound();
        let budget = self.budget();
        let mut levels = if bound.is_none() {
            self.level_costs(least)
        } else {
            None
        };
        let mut labels = self.labels(levels.as_deref(), budget, bound.is_some());
        let mut packing = self.packing(labels, budget);
        // A tally is kept by the kernel, which cannot number a key.
        if labels == Labels::Tallies && packing.key_words > 0 {
            levels = None;
            labels = Labels::CountedCosts(self.cost_width());
            packing = self.packing(labels, budget);
        }
        if labels == Labels::Bits && self.is_stateless && packing.key_words == 0 {
            labels = Labels::Bytes;
        }
        let has_rows = packing.cell.key_word.is_none();
        if self.survey.has_stopping_riders && matches!(labels, Labels::Costs(_)) && has_rows {
            self.take(Shortcut::RiderStop);
        }
        let skips = self.survey.has_skipping_riders
            && !self.wish.count
            && bound.is_none()
            && self.take(Shortcut::RiderSkip);
        // Only labels that hold costs allow the nodes of a bucket to come in any order.
        let is_any_order = matches!(labels, Labels::Costs(_) | Labels::CountedCosts(_))
            && !skips
            && !self.model.query.minimize_max;
        let widest = if is_any_order {
            least.checked_ilog2().unwrap_or(0)
        } else {
            0
        };
        let shift = widest.saturating_sub(if bound.is_some() {
            BOUNDED_BUCKET_BITS
        } else {
            0
        });
        self.merge_states(&mut packing);
        if !moving_sets(self.model).is_empty() && self.may_prune() {
            self.take(Shortcut::DeadCells);
        }
        if !matches!(labels, Labels::CountedCosts(_)) && self.is_stateless && has_rows {
            self.take(Shortcut::MarkedWalls);
        }
        let least_useful_cost = self.least_useful_cost();
        let stores_keys =
            packing.key_words > 0 && levels.is_some() && self.model.query.limit.is_some();
        if stores_keys
            && least_useful_cost > 0
            && !self.is_exhaustive
            && self.survey.possible_fault.is_none()
        {
            self.take(Shortcut::LastLevel);
        }
        let state_bits: u32 = self
            .forms
            .iter()
            .flat_map(|form| form.fields(self.geometry))
            .sum();
        if state_bits >= FEWEST_STATE_BITS_FOR_TABLES
            && self.geometry.cell_bits <= MOST_CELL_BITS_FOR_TABLES
        {
            self.take(Shortcut::CellTable);
        }
        let parents = self.parents(labels);
        let deferred = self.deferred_rules().next();
        if let Some(rule) = deferred {
            self.hinder("this move is made clause by clause", rule.span);
        }
        self.shortcuts.sort_unstable();
        self.shortcuts.dedup();
        let plan = Plan {
            queue: levels.map_or(Queue::Buckets { shift }, Queue::Levels),
            labels,
            parents,
            goals: self.goals(),
            is_exhaustive: self.is_exhaustive,
            goal_needs_new_key: packing.has_all_states_in_key()
                && !goal_reads_cell(self.model)
                && !self.wish.count,
            least_cost: least,
            greatest_cost: self.costs.high,
            least_useful_cost,
            cost_width: self.cost_width(),
            bound,
            shortcuts: self.shortcuts,
            hindrance: self.hindrance,
        };
        Ok((plan, packing))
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
        let may_stay = |rule: &Move| {
            !matches!(
                (&rule.to, &rule.repeat),
                (To::Offset, Repeat::Once | Repeat::Slide(_))
            ) || self.model.wraps()
        };
        let stays = self.model.moves.iter().any(may_stay)
            || self
                .moves
                .variants()
                .iter()
                .any(|own| own.offset == Offset::STAY);
        if stays && self.model.query.pieces.is_some() {
            return Err(Obstacle::new(
                "routes are counted, and a piece may stay where it is",
                None,
            ));
        }
        if let Some(free) = self.survey.sightings.iter().find(|own| own.range.low == 0) {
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
    fn least_useful_cost(&self) -> i64 {
        let model = self.model;
        let reads_state_only = !goal_reads_cell(model) && model.query.pieces.is_none();
        let tiles_keep_state =
            model.tiles.iter().all(|tile| tile.sets.is_empty()) && model.wreckage.is_none();
        let is_useful =
            |rule: &Move| !(reads_state_only && tiles_keep_state && rule.sets.is_empty());
        let sighted = self
            .survey
            .sightings
            .iter()
            .filter(|own| is_useful(self.rule(own)))
            .map(|own| own.range.low);
        let deferred = self.deferred_rules().map(|rule| least_cost(rule, model));
        sighted.chain(deferred).min().unwrap_or(0)
    }

    fn starts_cost_alike(&self) -> bool {
        let start = &self.model.query.start;
        let is_single = !matches!(
            start.location,
            Location::On {
                tiles: _,
                any: true
            }
        ) && self.model.states.iter().all(|state| state.first.is_some());
        !self.wish.has_stops && (start.cost.is_none() || is_single)
    }

    fn goals(&self) -> Goals {
        match &self.model.query.goal {
            _ if self.wish.has_stops => Goals::EveryCell,
            Goal::Each(_) | Goal::Farthest(_) => Goals::EveryCell,
            Goal::First {
                location:
                    None
                    | Some(Location::On {
                        tiles: _,
                        any: true,
                    }),
                when: _,
            } => Goals::Tested,
            Goal::First {
                location: Some(_),
                when: _,
            } if self.model.exits() || self.model.query.pieces.is_some() => Goals::Tested,
            Goal::First {
                location: Some(_),
                when: Some(_),
            } => Goals::OneCellIf,
            Goal::First {
                location: Some(_),
                when: None,
            } => Goals::OneCell,
        }
    }

    /// A* pays where one board serves many searches, which then look only at a part of it.
    fn lower_bound(&mut self) -> Option<LowerBound> {
        let has_one_goal = matches!(self.goals(), Goals::OneCell | Goals::OneCellIf);
        let says_enough =
            self.costs.low > 0 && self.costs.high / self.costs.low < WIDEST_BOUNDED_SPREAD;
        if !self.wish.is_repeated
            || !has_one_goal
            || !says_enough
            || self.model.query.minimize_max
            || !self.may_prune()
        {
            return None;
        }
        let steps = self
            .survey
            .sightings
            .iter()
            .map(|own| Some((own.step?, own.range.low)));
        let bound = LowerBound::new(&steps.collect::<Option<Vec<_>>>()?)?;
        self.take(Shortcut::AStar).then_some(bound)
    }

    fn budget(&mut self) -> Option<Budget> {
        let budget = Budget::find(self.model)?;
        let fits = self.forms[budget.state].fields(self.geometry)[0]
            + self.geometry.cell_bits
            + super::packing::NUMBER_BITS
            <= 58
            || self.forms.len() == 1
                && self.forms[budget.state].fields(self.geometry)[0] <= 30
                && !self.wish.is_sparse;
        let has_rival =
            self.survey.has_stopping_riders || self.shortcuts.contains(&Shortcut::AStar);
        (fits && !has_rival && !self.wish.count && self.take(Shortcut::Dominance)).then_some(budget)
    }

    /// The costs of the moves, if they are few enough for levels. `least` is the first.
    fn level_costs(&mut self, least: i64) -> Option<Vec<i64>> {
        if self.model.query.minimize_max {
            return None;
        }
        let sightings = &self.survey.sightings;
        let mut all = vec![least];
        let mut tries = 0;
        for sighting in sightings {
            let costs = sighting.costs.as_deref();
            tries += costs.map_or(usize::MAX / 2 / sightings.len(), <[i64]>::len);
            all.extend(costs.unwrap_or_default());
        }
        all.sort_unstable();
        all.dedup();
        if all.len() > MOST_LEVEL_COSTS || tries > MOST_KERNELS_PER_LANDING * sightings.len() {
            let varied = sightings
                .iter()
                .max_by_key(|own| own.range.high - own.range.low)?;
            let rule = self.rule(varied);
            let span = rule
                .cost
                .as_ref()
                .or(rule.cost_each.as_ref())
                .map_or(rule.span, |cost| cost.span);
            self.hinder(
                "this has too many different costs for breadth-first levels",
                span,
            );
            return None;
        }
        let can_tally = all.len() == 1 && self.starts_cost_alike();
        (!self.wish.count || can_tally).then_some(all)
    }

    /// Whether a move's cost follows from the node that it enters, so that the first offer is the best.
    fn costs_by_node_entered(&self) -> bool {
        let by_cell = |cost: &Expr| {
            !cost.uses.any(
                Uses::HERE | Uses::DIR | Uses::TURN | Uses::STATE | Uses::ELAPSED | Uses::TILE_COST,
            )
        };
        let is_step = |rule: &Move| {
            matches!((&rule.to, &rule.repeat), (To::Offset, Repeat::Once))
                && rule.cost_each.is_none()
                && rule.wait.is_none()
        };
        let moves_away = self
            .survey
            .sightings
            .iter()
            .all(|own| own.step.is_some_and(|step| step != Offset::STAY));
        let costs_alike = match &self.model.moves[..] {
            [only] => only.cost.iter().all(by_cell),
            all => all.iter().all(|rule| rule.cost.is_none()),
        };
        costs_alike
            && moves_away
            && self.model.moves.iter().all(is_step)
            && self.model.wreckage.is_none()
            && self
                .model
                .tiles
                .iter()
                .all(|tile| tile.amounts().all(by_cell))
            && self.starts_cost_alike()
    }

    /// The narrowest that is likely to do. A search that outgrows it starts again.
    fn cost_width(&self) -> Width {
        let across: i64 = self.geometry.most.iter().sum();
        let likely = if self.model.query.minimize_max {
            2 * self.costs.high
        } else {
            self.costs.high.saturating_mul(across)
        };
        match self.wish.outgrown {
            None if likely < Width::U16.greatest() => Width::U16,
            None | Some(Width::U8 | Width::U16) if self.costs.high <= DEAREST_NARROW_MOVE => {
                Width::U32
            }
            None | Some(_) => Width::I64,
        }
    }

    fn labels(
        &mut self,
        levels: Option<&[i64]>,
        budget: Option<Budget>,
        is_bounded: bool,
    ) -> Labels {
        let width = self.cost_width();
        if let Some(budget) = budget
            && let Form::Range { low: _, size } = self.forms[budget.state]
        {
            Labels::Budgets {
                width: Width::holding(0, size),
                more_is_better: budget.more_is_better,
                size,
            }
        } else if self.wish.count {
            if levels.is_some() {
                Labels::Tallies
            } else {
                Labels::CountedCosts(width)
            }
        } else if self.survey.has_stopping_riders || is_bounded {
            Labels::Costs(width)
        } else if levels.is_some()
            || self.costs_by_node_entered() && self.take(Shortcut::FirstOfferIsFinal)
        {
            Labels::Bits
        } else {
            Labels::Costs(width)
        }
    }

    fn packing(&mut self, labels: Labels, budget: Option<Budget>) -> Packing {
        let budget = budget.map(|budget| budget.state);
        let packed = |keyed| Packing::new(self.forms, self.geometry, keyed, budget);
        let others = || {
            self.forms
                .iter()
                .enumerate()
                .filter(|(state, _)| budget != Some(*state))
        };
        let state_bits: u32 = others()
            .flat_map(|(_, form)| form.fields(self.geometry))
            .sum();
        let has_sets = others().any(|(_, form)| form.is_set());
        let most_bytes = if has_sets {
            MOST_LABEL_BYTES_WITH_SETS
        } else {
            MOST_LABEL_BYTES
        };
        let most_bytes = most_bytes.min(self.moves.meter().allowed() / 2);
        let label_bits = 1_u64
            .checked_shl(state_bits + self.geometry.cell_bits)
            .and_then(|nodes| nodes.checked_mul(labels.bits()));
        let is_roomy = state_bits == 0 || label_bits.is_some_and(|bits| bits / 8 <= most_bytes);
        if self.wish.is_sparse {
            return packed(Keyed::Everything);
        } else if is_roomy {
            return packed(Keyed::Nothing);
        }
        let has_short_rows = (labels.bits() << self.geometry.cell_bits) <= SHORT_ROW_BITS;
        let fills_rows = |sighting: &Sighting| {
            let rule = self.rule(sighting);
            let keeps_key = rule
                .sets
                .iter()
                .all(|set| budget == Some(set.state) || self.forms[set.state].is_tiny());
            let walks = !matches!(rule.to, To::Any(_)) && sighting.step != Some(Offset::STAY);
            keeps_key && (walks || has_short_rows) && self.model.query.pieces.is_none()
        };
        let rows = packed(Keyed::States);
        let has_rows = self.survey.sightings.iter().any(fills_rows) && rows.node_bits() < 62;
        let packing = if has_rows {
            rows
        } else {
            packed(Keyed::Everything)
        };
        let sizes =
            others().map(|(state, form)| (form.fields(self.geometry).iter().sum::<u32>(), state));
        if let Some(largest) = sizes
            .max()
            .and_then(|(_, state)| self.model.states.get(state))
        {
            let reason = "this state has too many values for an array, so they are hashed";
            self.hindrance = Some(Obstacle::new(reason, largest.span));
        }
        packing
    }

    /// Lets one code stand for all that lead to the same landings and goals.
    fn merge_states(&mut self, packing: &mut Packing) {
        if self.wish.route || self.wish.count || !self.survey.deferred.is_empty() {
            return;
        }
        for (state, merged) in self.survey.merged.iter().enumerate() {
            let merges = |codes: &Vec<i64>| codes.iter().zip(0..).any(|(&own, code)| own != code);
            if merged.as_ref().is_some_and(merges)
                && packing.budget != Some(state)
                && self.take(Shortcut::MergedCodes)
            {
                packing.merged[state].clone_from(merged);
            }
        }
    }

    fn parents(&mut self, labels: Labels) -> Parents {
        let sightings = &self.survey.sightings;
        let can_undo =
            sightings.iter().all(|own| own.step.is_some()) && self.survey.deferred.is_empty();
        let has_tags = sightings.len() < usize::from(u8::MAX - Plan::FIRST_TAG);
        if !self.wish.route {
            Parents::None
        } else if labels == Labels::Bytes
            && can_undo
            && has_tags
            && self.take(Shortcut::TaggedParents)
        {
            Parents::Tags
        } else {
            Parents::Log
        }
    }
}
