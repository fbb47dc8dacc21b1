//! Makes one move by running its clauses. This is what every row of the table is worked out from, and
//! what the search falls back on for whatever a row cannot hold.

use std::sync::Arc;

use smallvec::SmallVec;

use super::hub::Hubs;
use super::state::{StateId, States};
use super::variant::{Variant, VariantId};
use crate::Cell;
use crate::cell::Offset;
use crate::error::{Fault, Span};
use crate::eval::Machine;
use crate::eval::heap::{NEVER, Word};
use crate::model::alphabet::Kind;
use crate::model::expr::{Element, Expr};
use crate::model::{Assignment, Move, Repeat, Tile, TileId, To};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Landing {
    pub there: Cell,
    pub state: StateId,
    pub cost: i64,
    /// How many steps a repeating move took.
    pub steps: i64,
}

/// What a legal step came onto.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ground {
    /// It stayed in its cell.
    Same,
    Outside,
    Tile(TileId),
}

/// What the search can tell the mover to save it work.
pub trait Shortcuts {
    /// Whether a rider that has paid this much for its steps need not go on from this cell.
    fn covers(&self, cell: Cell, paid: i64) -> bool;
    /// Whether landings that cannot be the cheapest may be left out.
    const CHEAPEST_ONLY: bool;
    /// The only cell on which a landing is of interest.
    fn only(&self) -> Option<Cell> {
        None
    }
}

/// Asks for every landing, or for every one on a given cell.
pub struct Exhaustive(pub Option<Cell>);

impl Shortcuts for Exhaustive {
    const CHEAPEST_ONLY: bool = false;

    fn covers(&self, _: Cell, _: i64) -> bool {
        false
    }

    fn only(&self) -> Option<Cell> {
        self.0
    }
}

pub struct Mover<'a> {
    pub machine: Machine<'a>,
    pub states: States,
    pub variants: Vec<Variant<'a>>,
    /// Where `make` leaves its results.
    pub landings: Vec<Landing>,
    /// Under an assumption, the guards that could not be decided, each with the cell that it asked for.
    pub doubts: Vec<(&'a Expr, Option<Offset>)>,
    /// If present, collects each destruction: its landing's index, its action and its cost.
    pub destructions: Option<Vec<(usize, Arc<str>, i64)>>,
    /// Whether the last landing ran a `set`.
    pub assigned: bool,
    /// Counts steps, so that the search knows when to look at the clock.
    pub steps_tried: usize,
    pub(super) hubs: Hubs<'a>,
    pub(super) current: StateId,
}

pub fn cost_overflow() -> Fault {
    Fault::plain("the cost of a route does not fit in 64 bits").help("scale the costs down")
}

pub fn add_costs(first: i64, second: i64) -> Result<i64, Fault> {
    first.checked_add(second).ok_or_else(cost_overflow)
}

/// `None` for a cost of `never`, which nobody can pay.
pub fn payable(cost: Word, span: Span) -> Result<Option<i64>, Fault> {
    match cost {
        0.. => Ok(Some(cost)),
        NEVER => Ok(None),
        _ => Err(Fault::at(
            span,
            format!("a cost cannot be negative, but this is {cost}"),
        )
        .label("negative cost")),
    }
}

impl<'a> Mover<'a> {
    pub fn new(machine: Machine<'a>) -> Self {
        let hubs = Hubs::new(machine.model);
        let (states, variants, landings, doubts, destructions) = Default::default();
        Self {
            machine,
            states,
            variants,
            landings,
            doubts,
            destructions,
            assigned: false,
            steps_tried: 0,
            hubs,
            current: 0,
        }
    }

    #[inline]
    pub fn take_state(&mut self, state: StateId) {
        self.current = state;
        for (slot, value) in self.machine.state.iter_mut().zip(self.states.values(state)) {
            *slot = *value;
        }
    }

    pub(super) fn aim(&mut self, variant: VariantId, here: Cell) -> &'a Move {
        let Variant {
            rule, offset, turn, ..
        } = self.variants[variant];
        self.machine.stand(here);
        (self.machine.dir, self.machine.turn) = (offset, turn);
        rule
    }

    #[inline]
    pub(super) fn holds(
        &mut self,
        guards: impl IntoIterator<Item = &'a Expr>,
    ) -> Result<bool, Fault> {
        for guard in guards {
            match (self.machine.test(guard), &mut self.machine.assumed) {
                (Ok(true), _) => {}
                (Ok(false), _) => return Ok(false),
                (Err(_), Some(assumed)) => self.doubts.push((guard, assumed.wanted.take())),
                (Err(fault), None) => return Err(fault),
            }
        }
        Ok(true)
    }

    /// Adds the landings of one move from `here`, in the state last taken. Says whether any is legal.
    pub fn make<S: Shortcuts>(
        &mut self,
        variant: VariantId,
        here: Cell,
        shortcuts: &S,
    ) -> Result<bool, Fault> {
        let rule = self.aim(variant, here);
        if !self.holds(&rule.leading)? {
            return Ok(false);
        }
        let before = self.landings.len();
        match (&rule.to, &rule.repeat) {
            (To::Any(tiles), _) => return self.warp(variant, tiles, here, shortcuts),
            (_, Repeat::Once) => {
                let there = self.aim_step(rule, here)?;
                self.single_step(rule, here, there)?;
            }
            (_, Repeat::Slide(test)) => self.slide(rule, here, test.as_ref())?,
            (_, Repeat::Counted(least, most)) => {
                let range = self.range(least, most.as_ref())?;
                self.ride(variant, here, range, shortcuts)?;
            }
        }
        Ok(self.landings.len() > before)
    }

    /// Whether the guards allow a leap onto a cell of this kind, if the move's own are enough to tell.
    #[inline]
    pub fn glance(
        &mut self,
        variant: VariantId,
        here: Cell,
        offset: Offset,
        kind: Kind,
    ) -> Option<bool> {
        let (rule, tile) = (
            self.aim(variant, here),
            &self.machine.model.tiles[self.machine.alphabet.tile(kind)?],
        );
        if !self.holds(&rule.leading).ok()? {
            return Some(false);
        }
        self.machine.there = here.plus(offset)?;
        self.machine.is_stepping = true;
        for guards in [&rule.each, &rule.trailing] {
            // A fault is for `make` to meet, which runs the clauses in their order.
            if !self.holds(guards).ok()? {
                return Some(false);
            }
        }
        (tile.guards.is_empty() && tile.destruction.is_none()).then_some(true)
    }

    #[inline]
    pub(super) fn aim_step(&mut self, rule: &Move, from: Cell) -> Result<Cell, Fault> {
        self.machine.here = from;
        self.machine.is_stepping = false;
        let there = match &rule.to {
            To::Cell(cell) => self.machine.place(cell)?,
            _ => from
                .plus(self.machine.dir)
                .unwrap_or(Cell::new(i64::MAX, 0, 0)),
        };
        Ok(self.machine.wrap(there))
    }

    pub(super) fn single_step(
        &mut self,
        rule: &'a Move,
        here: Cell,
        there: Cell,
    ) -> Result<(), Fault> {
        if let Some((ground, paid)) = self.step(rule, here, there)? {
            self.finish(rule, here, ground, paid, 1)?;
        }
        Ok(())
    }

    /// If the step is legal, what it came onto and its `cost each`.
    pub(super) fn step(
        &mut self,
        rule: &'a Move,
        from: Cell,
        there: Cell,
    ) -> Result<Option<(Ground, i64)>, Fault> {
        let model = self.machine.model;
        self.steps_tried += 1;
        self.machine.is_stepping = true;
        (
            self.machine.here,
            self.machine.step_from,
            self.machine.there,
        ) = (from, from, there);
        let ground = match (there != from)
            .then(|| self.machine.tile(there))
            .transpose()?
        {
            None => Ground::Same,
            Some(None) if model.exits() => Ground::Outside,
            Some(Some(tile)) if !model.solid.has(tile) => Ground::Tile(tile),
            Some(Some(tile)) if model.tiles[tile].destruction.is_some() && !rule.slides() => {
                Ground::Tile(tile)
            }
            Some(_) => return Ok(None),
        };
        if !self.holds(&rule.each)?
            || !self.for_each_layer(ground, |mover, tile| mover.holds(&tile.guards))?
        {
            return Ok(None);
        }
        let paid = rule
            .cost_each
            .as_ref()
            .map_or(Ok(Some(0)), |cost| self.amount(cost))?;
        Ok(paid.map(|paid| (ground, paid)))
    }

    /// Visits the tile that was entered and then whatever destroying it uncovers, until `visit` refuses.
    #[inline]
    fn for_each_layer(
        &mut self,
        ground: Ground,
        mut visit: impl FnMut(&mut Self, &'a Tile) -> Result<bool, Fault>,
    ) -> Result<bool, Fault> {
        let Ground::Tile(mut id) = ground else {
            return Ok(true);
        };
        loop {
            let tile = &self.machine.model.tiles[id];
            match (visit(self, tile), &tile.destruction) {
                (Ok(true), Some(destruction)) => id = destruction.into,
                (result, _) => {
                    self.machine.broken = None;
                    return result;
                }
            }
            self.machine.broken = Some((self.machine.there, id));
        }
    }

    pub(super) fn amount(&mut self, cost: &Expr) -> Result<Option<i64>, Fault> {
        payable(self.machine.word(cost)?, cost.span)
    }

    /// Ends a move with the step last taken: its other guards, its cost and its `set`s.
    pub(super) fn finish(
        &mut self,
        rule: &'a Move,
        origin: Cell,
        ground: Ground,
        paid: i64,
        steps: i64,
    ) -> Result<(), Fault> {
        self.machine.here = origin;
        self.machine.is_stepping = true;
        if self.holds(&rule.trailing)? {
            self.settle(rule, rule.cost.as_ref(), ground, paid, steps)?;
        }
        Ok(())
    }

    /// `cost` is the move's own clause, unless that has been paid already.
    pub(super) fn settle(
        &mut self,
        rule: &'a Move,
        cost: Option<&Expr>,
        ground: Ground,
        paid: i64,
        steps: i64,
    ) -> Result<(), Fault> {
        let (model, origin, there) = (self.machine.model, self.machine.here, self.machine.there);
        let own = match cost {
            Some(cost) => self.amount(cost)?,
            _ if rule.cost.is_some() || rule.cost_each.is_some() => Some(0),
            _ if there == origin => Some(1),
            _ => match self
                .machine
                .tile(there)?
                .and_then(|tile| model.tiles[model.rubble(tile)].cost.as_ref())
            {
                Some(clause) => payable(self.machine.tile_cost(there)?, clause.span)?,
                None => Some(1),
            },
        };
        let Some(own) = own else { return Ok(()) };
        let mut cost = add_costs(own, paid)?;
        self.machine.here = self.machine.step_from;
        let can_pay = self.for_each_layer(ground, |mover, tile| {
            let Some(destruction) = &tile.destruction else {
                return Ok(true);
            };
            let Some(more) = mover.amount(&destruction.cost)? else {
                return Ok(false);
            };
            cost = add_costs(cost, more)?;
            if let Some(destructions) = &mut mover.destructions {
                destructions.push((mover.landings.len(), Arc::clone(&destruction.action), more));
            }
            Ok(true)
        })?;
        self.machine.here = origin;
        self.assigned = false;
        let state = if can_pay {
            self.next_state(rule, ground)
        } else {
            Ok(None)
        };
        if self.assigned {
            self.take_state(self.current);
        }
        self.landings.extend(state?.map(|state| Landing {
            there,
            state,
            cost,
            steps,
        }));
        if let Some(destructions) = &mut self.destructions {
            destructions.retain(|(landing, ..)| *landing < self.landings.len());
        }
        Ok(())
    }

    fn next_state(&mut self, rule: &Move, ground: Ground) -> Result<Option<StateId>, Fault> {
        if !self.assign(&rule.sets)? {
            return Ok(None);
        }
        self.machine.here = self.machine.step_from;
        if !self.for_each_layer(ground, |mover, tile| mover.assign(&tile.sets))? {
            return Ok(None);
        }
        let machine = &mut self.machine;
        if let (Some(wreckage), Ground::Tile(tile)) = (machine.model.wreckage, ground)
            && machine.model.is_remembered(tile)
        {
            let point = machine.heap.point(machine.there);
            machine.state[wreckage] =
                machine
                    .heap
                    .insert(machine.state[wreckage], point, Element::Cell);
            self.assigned = true;
        }
        Ok(Some(self.resulting_state()))
    }

    /// Enters a cell whose tile does not care from where. Gives the tile's cost, if `pays`, and the next state.
    #[inline]
    pub fn enter(
        &mut self,
        cell: Cell,
        tile: &'a Tile,
        pays: bool,
        state: StateId,
    ) -> Result<Option<(i64, StateId)>, Fault> {
        self.take_state(state);
        self.machine.stand(cell);
        if !self.holds(&tile.guards)? {
            return Ok(None);
        }
        let cost = if pays {
            tile.cost
                .as_ref()
                .map_or(Ok(Some(1)), |cost| self.amount(cost))?
        } else {
            Some(0)
        };
        self.assigned = false;
        match cost {
            Some(cost) if self.assign(&tile.sets)? => Ok(Some((cost, self.resulting_state()))),
            _ => Ok(None),
        }
    }

    #[inline]
    fn resulting_state(&mut self) -> StateId {
        let is_same = !self.assigned
            || self
                .machine
                .state
                .iter()
                .eq(self.states.values(self.current));
        if is_same {
            self.current
        } else {
            self.states.id(&self.machine.state)
        }
    }

    /// Applies `set`s all at once, unless a value is outside its range.
    #[inline]
    fn assign(&mut self, sets: &[Assignment]) -> Result<bool, Fault> {
        if sets.is_empty() {
            return Ok(true);
        }
        let mut values: SmallVec<[Word; 4]> = SmallVec::new();
        for set in sets {
            // What a large state admits may depend on the board, which a row does not know.
            self.machine.state_word(set.state)?;
            values.push(self.machine.word(&set.value)?);
        }
        self.assigned = true;
        for (set, value) in sets.iter().zip(values) {
            let before = std::mem::replace(&mut self.machine.state[set.state], value);
            if value != before
                && !self.states.domains[set.state].admits(value, Some(before), &self.machine)
            {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
