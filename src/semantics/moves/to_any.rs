//! `to any`, without trying every pair of cells.
//!
//! Where the two ends of a move meet only in one `==` or `!=`, all its sources share one list of
//! landings. Only a source cheaper than all before it has to offer the whole list.

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::step::Walk;
use super::{Landing, Moves, Pruning, StateId, VariantId, add_costs};
use crate::Cell;
use crate::base::error::{Fault, Span};
use crate::base::meter::{self, Account};
use crate::base::shortcut::Shortcuts;
use crate::lang::analysis::{self, Branch, Side, listed_targets};
use crate::lang::model::expr::{Collection, Element};
use crate::lang::model::{Model, TileId, Tiles};
use crate::semantics::eval::Stop;
use crate::semantics::eval::heap::Packed;

/// Stands for the source while landings are listed. No clause that runs then looks at it.
const NOWHERE: Cell = Cell::new(-1, 0, 0);
/// About what a `Group` takes in its hash table, with the first block of its list.
const GROUP_BYTES: usize = 320;

/// The landings that agree in the target's side of the comparison.
#[derive(Default)]
struct Group {
    /// In reading order.
    landings: Vec<Landing>,
    /// The cheapest origin that has offered these landings.
    source: Option<Origin>,
}

/// Where a move begins.
#[derive(Clone, Copy)]
struct Origin {
    cell: Cell,
    /// Its side of the comparison.
    link: Packed,
    fee: i64,
    /// The cost of the route so far, with the fee.
    paid: i64,
}

/// The landings of one branch of a move, in one state.
#[derive(Default)]
struct Shared {
    groups: IndexMap<Packed, Group, FxBuildHasher>,
    /// Under `!=`: the cheapest source that has offered every group but its own, and the group in which its cell lies.
    cheapest: Option<(Origin, Option<Packed>)>,
}

impl Group {
    fn landing_on(&self, cell: Cell) -> &[Landing] {
        match self
            .landings
            .binary_search_by_key(&cell, |landing| landing.there)
        {
            Ok(at) => &self.landings[at..=at],
            Err(_) => &[],
        }
    }

    fn is_open_to(&self, source: Origin) -> bool {
        self.landings
            .iter()
            .any(|landing| landing.there != source.cell)
    }

    /// Adds the landings that no cheaper source has offered.
    fn offer(&mut self, source: Origin, offered: &mut Vec<Landing>) -> Result<(), Fault> {
        let landings = match self.source {
            // That source offered every cell but its own.
            Some(earlier) if earlier.paid <= source.paid => self.landing_on(earlier.cell),
            _ => {
                self.source = Some(source);
                &self.landings
            }
        };
        for landing in landings
            .iter()
            .filter(|landing| landing.there != source.cell)
        {
            offered.push(Landing {
                cost: add_costs(landing.cost, source.fee)?,
                ..*landing
            });
        }
        Ok(())
    }
}

impl Shared {
    /// Offers the source's own group. Says whether the move is legal.
    fn offer_equal(&mut self, source: Origin, offered: &mut Vec<Landing>) -> Result<bool, Fault> {
        let Some(group) = self.groups.get_mut(&source.link) else {
            return Ok(false);
        };
        group.offer(source, offered)?;
        Ok(group.is_open_to(source))
    }

    /// Offers every group but the source's own. Says whether the move is legal.
    fn offer_unequal(&mut self, source: Origin, offered: &mut Vec<Landing>) -> Result<bool, Fault> {
        match self.cheapest {
            // That source left out only its own group, and its own cell.
            Some((earlier, of_cell)) if earlier.paid <= source.paid => {
                for link in [Some(earlier.link), of_cell].into_iter().flatten() {
                    if link != source.link
                        && let Some(group) = self.groups.get_mut(&link)
                    {
                        group.offer(source, offered)?;
                    }
                }
            }
            _ => {
                let mut of_cell = None;
                for (&link, group) in self
                    .groups
                    .iter_mut()
                    .filter(|(link, _)| **link != source.link)
                {
                    group.offer(source, offered)?;
                    if !group.landing_on(source.cell).is_empty() {
                        of_cell = Some(link);
                    }
                }
                self.cheapest = Some((source, of_cell));
            }
        }
        Ok(self
            .groups
            .iter()
            .any(|(&link, group)| link != source.link && group.is_open_to(source)))
    }
}

pub struct Targets<'a> {
    /// By the span of the move's name.
    branches: FxHashMap<Span, Arc<[Branch<'a>]>>,
    /// The spans of the moves that look at no other piece.
    solo: Vec<Span>,
    cells: FxHashMap<Tiles, Arc<Vec<Cell>>>,
    /// By the index of the branch. `None` where listing the landings ran into a fault, which a real move may never meet.
    shared: FxHashMap<(VariantId, StateId, usize), Option<Shared>>,
}

impl<'a> Targets<'a> {
    pub fn new(model: &'a Model) -> Self {
        let mut branches = FxHashMap::default();
        for rule in &model.moves {
            if let Some(of_rule) = analysis::branches(rule, model) {
                branches.insert(rule.span, of_rule.into());
            }
        }
        let solo = model
            .moves
            .iter()
            .filter(|rule| analysis::ignores_other_pieces(rule, model));
        Self {
            branches,
            solo: solo.map(|rule| rule.span).collect(),
            cells: FxHashMap::default(),
            shared: FxHashMap::default(),
        }
    }

    #[inline]
    pub fn clear(&mut self) {
        if self.cells.is_empty() && self.shared.is_empty() {
            return;
        }
        self.cells.clear();
        self.shared.clear();
    }
}

/// Gives `None` for a fault of clauses that ran out of their order. Running out of time or memory stays an error.
fn speculative<T>(result: Result<T, Stop>) -> Result<Option<T>, Stop> {
    match result {
        Ok(value) => Ok(Some(value)),
        Err(Stop::Fault(fault)) if meter::is_exhaustion(&fault) => Err(fault.into()),
        Err(_) => Ok(None),
    }
}

impl<'a> Moves<'a> {
    /// Adds the landings of a move with `to any`, and says whether it is legal.
    pub(super) fn land_on_any<P: Pruning>(
        &mut self,
        variant: VariantId,
        tiles: &Tiles,
        here: Cell,
        pruning: &P,
    ) -> Result<bool, Stop> {
        let rule = self.variant(variant).rule;
        let before = self.landings.len();
        if P::CHEAPEST_ONLY
            && let Some(branches) = self.targets.branches.get(&rule.span).cloned()
            && self.shortcuts().take(Shortcuts::SHARED_LANDINGS)
        {
            if let Some(is_legal) = speculative(self.offer_shared(variant, &branches, tiles, here))?
            {
                return Ok(is_legal);
            }
            self.landings.truncate(before);
            self.begin_move(variant, here);
        }
        if let Some(only) = pruning.only() {
            self.try_target(variant, tiles, here, only)?;
        } else if let Some(set) = listed_targets(rule)
            && let Some(set) = speculative(self.machine.value(set))?
            && self.shortcuts().take(Shortcuts::LISTED_TARGETS)
        {
            for point in self
                .machine
                .heap()
                .members(set, Collection::Set(Element::Cell))
            {
                self.try_target(variant, tiles, here, self.machine.heap().cell(point))?;
            }
        } else if self.targets.solo.contains(&rule.span)
            && self.destroyed.is_none()
            && self.shortcuts().take(Shortcuts::SOLO_LANDINGS)
        {
            self.land_solo(variant, tiles, here)?;
        } else {
            for &there in self.target_cells(tiles)?.iter() {
                self.try_target(variant, tiles, here, there)?;
            }
        }
        Ok(self.landings.len() > before)
    }

    pub(super) fn try_target(
        &mut self,
        variant: VariantId,
        tiles: &Tiles,
        here: Cell,
        there: Cell,
    ) -> Result<(), Stop> {
        self.meter_mut().tick(1)?;
        if there != here && self.board().size.contains(there) && self.machine.is(there, tiles)? {
            self.single_step(variant, here, there)?;
        }
        Ok(())
    }

    /// The cells that are of these tiles, or may come to be.
    pub(super) fn target_cells(&mut self, tiles: &Tiles) -> Result<Arc<Vec<Cell>>, Fault> {
        if let Some(cells) = self.targets.cells.get(tiles) {
            return Ok(Arc::clone(cells));
        }
        let model = self.model();
        let mut wanted = *tiles;
        for tile in TileId::all(&model.tiles).filter(|&tile| tiles.has(model.rubble(tile))) {
            wanted.bits |= tile.bit();
        }
        let mut count = 0;
        self.board().find(&wanted, self.machine.alphabet(), |_| {
            count += 1;
            true
        });
        self.meter_mut()
            .charge_more(Account::Targets, count * size_of::<Cell>())?;
        let cells = Arc::new(self.board().all(&wanted, self.machine.alphabet()));
        self.targets.cells.insert(*tiles, Arc::clone(&cells));
        Ok(cells)
    }

    /// Adds those of the shared landings that no cheaper source has offered. Says whether the move is legal.
    fn offer_shared(
        &mut self,
        variant: VariantId,
        branches: &[Branch],
        tiles: &Tiles,
        here: Cell,
    ) -> Result<bool, Stop> {
        let mut is_legal = false;
        for (index, branch) in branches.iter().enumerate() {
            self.begin_move(variant, here);
            let Some(fee) = self.cost_at(&branch.source)? else {
                continue;
            };
            let link = match branch.link {
                Some(link) => self.machine.value(link.source)?,
                None => 0,
            };
            let source = Origin {
                cell: here,
                link,
                fee,
                paid: add_costs(self.machine.elapsed(), fee)?,
            };
            let key = (variant, self.current, index);
            if !self.targets.shared.contains_key(&key) {
                self.meter_mut()
                    .charge_more(Account::Targets, GROUP_BYTES)?;
                let shared = speculative(self.list_shared(variant, branch, tiles))?;
                self.targets.shared.insert(key, shared);
            }
            let shared = self.targets.shared.get_mut(&key).and_then(Option::as_mut);
            let shared = shared.ok_or(Stop::UNKNOWN)?;
            is_legal |= if branch.link.is_none_or(|link| link.is_equal) {
                shared.offer_equal(source, &mut self.landings)?
            } else {
                shared.offer_unequal(source, &mut self.landings)?
            };
            self.machine.meter_mut().tick(self.landings.len())?;
        }
        Ok(is_legal)
    }

    /// What one end of a branch adds to the cost. `None` if it rules the move out.
    fn cost_at(&mut self, end: &Side) -> Result<Option<i64>, Stop> {
        for &(test, value) in &end.tests {
            if self.machine.test(test)? != value {
                return Ok(None);
            }
        }
        let mut sum = 0;
        for cost in &end.costs {
            let Some(cost) = self.amount(cost)? else {
                return Ok(None);
            };
            sum = add_costs(sum, cost)?;
        }
        Ok(Some(sum))
    }

    fn list_shared(
        &mut self,
        variant: VariantId,
        branch: &Branch,
        tiles: &Tiles,
    ) -> Result<Shared, Stop> {
        let rule = self.variant(variant).rule;
        let mut shared = Shared::default();
        let before = self.landings.len();
        for &there in self.target_cells(tiles)?.iter() {
            if !self.machine.is(there, tiles)? {
                continue;
            }
            let Some(step) = self.step(rule, NOWHERE, there)? else {
                continue;
            };
            let walk = Walk::of_one(variant, step);
            let mut cost = self.cost_at(&branch.target)?;
            if cost.is_some() && rule.cost.is_none() {
                cost = self.move_cost(rule, &walk)?;
            }
            let Some(cost) = cost else { continue };
            let link = match branch.link {
                Some(link) => self.machine.value(link.target)?,
                None => 0,
            };
            self.land(&walk, cost)?;
            // Each landing is kept once, and copied when it is offered.
            let of_group = if shared.groups.contains_key(&link) {
                0
            } else {
                GROUP_BYTES
            };
            self.meter_mut()
                .charge_more(Account::Targets, of_group + 2 * size_of::<Landing>())?;
            if self.landings.len() > before {
                shared
                    .groups
                    .entry(link)
                    .or_default()
                    .landings
                    .extend(self.landings.pop());
            }
        }
        Ok(shared)
    }
}
