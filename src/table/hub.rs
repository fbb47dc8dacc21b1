//! `to any`, without trying every pair of cells.
//!
//! Where a move's landings do not depend on where it began, except through one `==`, all its sources
//! share one list of them. Only a source cheaper than all before it has to offer the whole list.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::mover::{Landing, Mover, Shortcuts, add_costs};
use super::state::StateId;
use super::variant::VariantId;
use crate::Cell;
use crate::error::{Fault, Span};
use crate::eval::heap::Word;
use crate::model::expr::{Collection, Element, Expr, Op, Uses};
use crate::model::{Model, Move, Tiles, To};

/// Stands for the source while landings are listed. No clause that runs then looks at it.
const NOWHERE: Cell = Cell::new(-1, 0, 0);

/// A move's clauses, sorted by the end of the move that they look at.
#[derive(Default)]
struct Plan<'a> {
    at_source: Vec<&'a Expr>,
    at_target: Vec<&'a Expr>,
    /// The two sides of an `==` between the ends: the source's, then the target's.
    key: Option<(&'a Expr, &'a Expr)>,
    source_cost: Option<&'a Expr>,
}

#[derive(Default)]
struct Hub {
    /// In reading order.
    landings: Vec<Landing>,
    cheapest_source: Option<(i64, Cell)>,
}

pub struct Hubs<'a> {
    /// By the span of the move's name.
    plans: FxHashMap<Span, Arc<Plan<'a>>>,
    targets: FxHashMap<Tiles, Arc<[Cell]>>,
    /// `None` where listing the landings ran into a fault, which a real move may never meet.
    open: FxHashMap<(VariantId, StateId), Option<FxHashMap<Word, Hub>>>,
    landings: usize,
}

impl<'a> Hubs<'a> {
    pub fn new(model: &'a Model) -> Self {
        let plans = model
            .moves
            .iter()
            .filter_map(|rule| Some((rule.span, Arc::new(Plan::new(rule, model)?))))
            .collect();
        Self {
            plans,
            targets: FxHashMap::default(),
            open: FxHashMap::default(),
            landings: 0,
        }
    }

    /// Begins a search.
    pub fn clear(&mut self) {
        self.targets.clear();
        self.open.clear();
        self.landings = 0;
    }

    pub fn bytes(&self) -> usize {
        2 * size_of::<Landing>() * self.landings + 256 * self.open.len()
    }
}

/// The set in a guard `there in SET`, which then holds every possible target.
fn listed_targets(rule: &Move) -> Option<&Expr> {
    let guard = rule.trailing.first().filter(|_| rule.each.is_empty())?;
    let is_listing =
        guard.op == Op::Contains(Collection::Set(Element::Cell)) && guard.args[1].op == Op::There;
    guard
        .args
        .first()
        .filter(|set| is_listing && !set.uses.any(Uses::THERE | Uses::TILE_COST))
}

impl<'a> Plan<'a> {
    fn new(rule: &'a Move, model: &Model) -> Option<Self> {
        let sees = |expr: &Expr, end: Uses| expr.uses.any(end);
        let is_target_only = |expr: &Expr| !sees(expr, Uses::HERE | Uses::ELAPSED);
        let is_source_only = |expr: &Expr| !sees(expr, Uses::THERE | Uses::TILE_COST);
        let sets = rule.sets.iter().map(|set| &set.value);
        let mut on_arrival = rule
            .each
            .iter()
            .chain(&rule.cost_each)
            .chain(sets)
            .chain(model.tile_exprs());
        if !matches!(rule.to, To::Any(_))
            || listed_targets(rule).is_some()
            || !on_arrival.all(is_target_only)
        {
            return None;
        }
        let source_cost = rule.cost.as_ref().filter(|cost| !is_target_only(cost));
        if source_cost.is_some_and(|cost| !is_source_only(cost) || model.query.minimize_max) {
            return None;
        }
        let mut plan = Self {
            source_cost,
            ..Self::default()
        };
        for guard in &rule.trailing {
            match &guard.args[..] {
                _ if is_target_only(guard) => plan.at_target.push(guard),
                _ if is_source_only(guard) => plan.at_source.push(guard),
                [left, right] if guard.op == Op::Equal && plan.key.is_none() => {
                    let mut orders = [(left, right), (right, left)].into_iter();
                    plan.key = Some(orders.find(|(source, target)| {
                        is_source_only(source) && is_target_only(target)
                    })?);
                }
                _ => return None,
            }
        }
        Some(plan)
    }
}

impl<'a> Mover<'a> {
    pub(super) fn warp<S: Shortcuts>(
        &mut self,
        variant: VariantId,
        tiles: &Tiles,
        here: Cell,
        shortcuts: &S,
    ) -> Result<bool, Fault> {
        let rule = self.variants[variant].rule;
        if let Some(plan) = self
            .hubs
            .plans
            .get(&rule.span)
            .filter(|_| S::CHEAPEST_ONLY)
            .cloned()
        {
            let before = self.landings.len();
            match self.through_hub(variant, &plan, tiles, here) {
                Some(is_legal) => return Ok(is_legal),
                None => self.landings.truncate(before),
            }
            self.aim(variant, here);
        }
        let before = self.landings.len();
        let try_target = |mover: &mut Self, there: Cell| {
            let is_target = there != here
                && mover.machine.board.size.contains(there)
                && mover.machine.is(there, tiles)?;
            if is_target {
                mover.single_step(rule, here, there)
            } else {
                Ok(())
            }
        };
        if let Some(only) = shortcuts.only() {
            try_target(self, only)?;
        } else if let Some(set) = listed_targets(rule).and_then(|set| self.machine.word(set).ok()) {
            for point in self
                .machine
                .heap
                .members(set, Collection::Set(Element::Cell))
            {
                try_target(self, self.machine.heap.cell(point))?;
            }
        } else {
            self.targets(tiles)
                .iter()
                .try_for_each(|&there| try_target(self, there))?;
        }
        Ok(self.landings.len() > before)
    }

    /// The cells that are of these tiles, or may come to be.
    fn targets(&mut self, tiles: &Tiles) -> Arc<[Cell]> {
        let machine = &self.machine;
        let find = || {
            let becomes = (0..machine.model.tiles.len())
                .filter(|&tile| tiles.has(machine.model.rubble(tile)));
            let bits = becomes.fold(tiles.bits, |bits, tile| bits | 1 << tile);
            machine
                .board
                .all(&Tiles { bits, ..*tiles }, machine.alphabet)
                .into()
        };
        Arc::clone(self.hubs.targets.entry(*tiles).or_insert_with(find))
    }

    /// `None` on any fault, since the clauses run out of their order here.
    fn through_hub(
        &mut self,
        variant: VariantId,
        plan: &Plan<'a>,
        tiles: &Tiles,
        here: Cell,
    ) -> Option<bool> {
        if !self.holds(plan.at_source.iter().copied()).ok()? {
            return Some(false);
        }
        let key = plan
            .key
            .map_or(Ok(0), |(source, _)| self.machine.word(source))
            .ok()?;
        let Some(fee) = plan
            .source_cost
            .map_or(Ok(Some(0)), |cost| self.amount(cost))
            .ok()?
        else {
            return Some(false);
        };
        let paid = add_costs(self.machine.elapsed, fee).ok()?;
        if !self.hubs.open.contains_key(&(variant, self.current)) {
            let hubs = self.list_landings(variant, plan, tiles).ok();
            self.hubs.open.insert((variant, self.current), hubs);
        }
        let Some(hub) = self
            .hubs
            .open
            .get_mut(&(variant, self.current))?
            .as_mut()?
            .get_mut(&key)
        else {
            return Some(false);
        };
        let offered = match hub.cheapest_source {
            // That source could not offer its own cell.
            Some((cheapest, source)) if cheapest <= paid => {
                let found = hub
                    .landings
                    .binary_search_by_key(&source, |landing| landing.there);
                found.map_or(&[][..], |at| &hub.landings[at..=at])
            }
            _ => {
                hub.cheapest_source = Some((paid, here));
                &hub.landings
            }
        };
        for landing in offered.iter().filter(|landing| landing.there != here) {
            self.landings.push(Landing {
                cost: landing.cost.checked_add(fee)?,
                ..*landing
            });
        }
        Some(hub.landings.iter().any(|landing| landing.there != here))
    }

    fn list_landings(
        &mut self,
        variant: VariantId,
        plan: &Plan<'a>,
        tiles: &Tiles,
    ) -> Result<FxHashMap<Word, Hub>, Fault> {
        let rule = self.variants[variant].rule;
        let mut hubs: FxHashMap<Word, Hub> = FxHashMap::default();
        let before = self.landings.len();
        for &there in self.targets(tiles).iter() {
            if self.machine.is(there, tiles)?
                && let Some((ground, paid)) = self.step(rule, NOWHERE, there)?
                && self.holds(plan.at_target.iter().copied())?
            {
                let key = plan
                    .key
                    .map_or(Ok(0), |(_, target)| self.machine.word(target))?;
                self.settle(
                    rule,
                    rule.cost.as_ref().filter(|_| plan.source_cost.is_none()),
                    ground,
                    paid,
                    1,
                )?;
                hubs.entry(key)
                    .or_default()
                    .landings
                    .extend(self.landings.drain(before..));
                self.hubs.landings += 1;
            }
        }
        Ok(hubs)
    }
}
