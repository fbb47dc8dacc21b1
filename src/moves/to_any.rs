//! `to any`, without trying every pair of cells.
//!
//! Where a move's landings do not depend on where it began, except through one `==`, all its sources
//! share one list of them. Only a source cheaper than all before it has to offer the whole list.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::step::Walk;
use super::{Landing, Moves, Pruning, StateId, VariantId, add_costs};
use crate::Cell;
use crate::analysis::{SplitClauses, listed_targets};
use crate::error::{Fault, Span};
use crate::eval::Stop;
use crate::eval::heap::Packed;
use crate::meter::{self, Account};
use crate::model::expr::{Collection, Element};
use crate::model::{Model, Tiles};
use crate::shortcut::Shortcut;

/// Stands for the source while landings are listed. No clause that runs then looks at it.
const NOWHERE: Cell = Cell::new(-1, 0, 0);
/// About what a `Group` takes in its hash table, with the first block of its list.
const GROUP_BYTES: usize = 320;

/// The landings that agree in the target's side of the `==`.
#[derive(Default)]
struct Group {
    /// In reading order.
    landings: Vec<Landing>,
    /// The least cost at which they have been offered, and from where.
    cheapest_source: Option<(i64, Cell)>,
}

type Groups = FxHashMap<Packed, Group>;

pub struct Targets<'a> {
    /// By the span of the move's name.
    split: FxHashMap<Span, Arc<SplitClauses<'a>>>,
    cells: FxHashMap<Tiles, Arc<Vec<Cell>>>,
    /// `None` where listing the landings ran into a fault, which a real move may never meet.
    shared: FxHashMap<(VariantId, StateId), Option<Groups>>,
}

impl<'a> Targets<'a> {
    pub fn new(model: &'a Model) -> Self {
        let mut split = FxHashMap::default();
        for rule in &model.moves {
            if let Some(clauses) = SplitClauses::new(rule, model) {
                split.insert(rule.span, Arc::new(clauses));
            }
        }
        Self {
            split,
            cells: FxHashMap::default(),
            shared: FxHashMap::default(),
        }
    }

    pub fn clear(&mut self) {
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
            && let Some(split) = self.targets.split.get(&rule.span).cloned()
            && self.shortcuts.take(Shortcut::SharedLandings)
        {
            if let Some(is_legal) = speculative(self.offer_shared(variant, &split, tiles, here))? {
                return Ok(is_legal);
            }
            self.landings.truncate(before);
            self.begin_move(variant, here);
        }
        if let Some(only) = pruning.only() {
            self.try_target(variant, tiles, here, only)?;
        } else if let Some(set) = listed_targets(rule)
            && let Some(set) = speculative(self.machine.value(set))?
            && self.shortcuts.take(Shortcut::ListedTargets)
        {
            for point in self
                .machine
                .heap()
                .members(set, Collection::Set(Element::Cell))
            {
                self.try_target(variant, tiles, here, self.machine.heap().cell(point))?;
            }
        } else {
            for &there in self.target_cells(tiles)?.iter() {
                self.try_target(variant, tiles, here, there)?;
            }
        }
        Ok(self.landings.len() > before)
    }

    fn try_target(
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
    fn target_cells(&mut self, tiles: &Tiles) -> Result<Arc<Vec<Cell>>, Fault> {
        if let Some(cells) = self.targets.cells.get(tiles) {
            return Ok(Arc::clone(cells));
        }
        let model = self.model();
        let mut wanted = *tiles;
        for tile in (0..model.tiles.len()).filter(|&tile| tiles.has(model.rubble(tile))) {
            wanted.bits |= 1 << tile;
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
        split: &SplitClauses<'a>,
        tiles: &Tiles,
        here: Cell,
    ) -> Result<bool, Stop> {
        if !self.holds(split.source_guards.iter().copied())? {
            return Ok(false);
        }
        let link = match split.link {
            Some(link) => self.machine.value(link.source)?,
            None => 0,
        };
        let fee = match split.source_cost {
            Some(cost) => self.amount(cost)?,
            None => Some(0),
        };
        let Some(fee) = fee else { return Ok(false) };
        let paid = add_costs(self.machine.elapsed(), fee)?;
        let key = (variant, self.current);
        if !self.targets.shared.contains_key(&key) {
            self.meter_mut()
                .charge_more(Account::Targets, GROUP_BYTES)?;
            let groups = speculative(self.list_shared(variant, split, tiles))?;
            self.targets.shared.insert(key, groups);
        }
        let groups = self.targets.shared.get_mut(&key).and_then(Option::as_mut);
        let Some(group) = groups.ok_or(Stop::UNKNOWN)?.get_mut(&link) else {
            return Ok(false);
        };
        let offered = match group.cheapest_source {
            // That source offered every cell but its own.
            Some((cheapest, source)) if cheapest <= paid => {
                match group
                    .landings
                    .binary_search_by_key(&source, |landing| landing.there)
                {
                    Ok(at) => &group.landings[at..=at],
                    Err(_) => &[],
                }
            }
            _ => {
                group.cheapest_source = Some((paid, here));
                &group.landings[..]
            }
        };
        self.machine.meter_mut().tick(offered.len())?;
        self.machine.meter().afford(size_of_val(offered))?;
        for landing in offered.iter().filter(|landing| landing.there != here) {
            self.landings.push(Landing {
                cost: add_costs(landing.cost, fee)?,
                ..*landing
            });
        }
        Ok(group.landings.iter().any(|landing| landing.there != here))
    }

    fn list_shared(
        &mut self,
        variant: VariantId,
        split: &SplitClauses<'a>,
        tiles: &Tiles,
    ) -> Result<Groups, Stop> {
        let rule = self.variant(variant).rule;
        let mut groups = Groups::default();
        let before = self.landings.len();
        for &there in self.target_cells(tiles)?.iter() {
            if !self.machine.is(there, tiles)? {
                continue;
            }
            let Some(step) = self.step(rule, NOWHERE, there)? else {
                continue;
            };
            if !self.holds(split.target_guards.iter().copied())? {
                continue;
            }
            let link = match split.link {
                Some(link) => self.machine.value(link.target)?,
                None => 0,
            };
            let walk = Walk::of_one(variant, step);
            let cost = if split.source_cost.is_some() {
                Some(0)
            } else {
                self.own_cost(rule, &walk)?
            };
            if let Some(cost) = cost {
                self.land(&walk, cost)?;
            }
            let bytes = if groups.contains_key(&link) {
                size_of::<Landing>()
            } else {
                GROUP_BYTES
            };
            self.meter_mut().charge_more(Account::Targets, bytes)?;
            groups
                .entry(link)
                .or_default()
                .landings
                .extend(self.landings.drain(before..));
        }
        Ok(groups)
    }
}
