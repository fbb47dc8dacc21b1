//! Makes one move by running its clauses, in the order that the language reference gives.

use std::sync::Arc;

use smallvec::SmallVec;

use super::{Landing, Moves, Pruning, StateId, Variant, VariantId};
use crate::Cell;
use crate::base::error::{Fault, Span};
use crate::base::meter::Account;
use crate::lang::model::expr::Expr;
use crate::lang::model::{Assignment, Move, Repeat, Tile, TileId, To};
use crate::semantics::eval::Stop;
use crate::semantics::eval::heap::{NEVER, Packed};

/// Where a step lands whose coordinates overflow.
const FAR_OUTSIDE: Cell = Cell::new(i64::MAX, 0, 0);
/// Running the clauses of a step takes as long as about this many of the clock's simple steps.
const STEP_WORK: usize = 8;

/// What a legal step entered.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ground {
    /// It stayed in its cell.
    Same,
    Outside,
    Tile(TileId),
}

/// A legal step.
#[derive(Clone, Copy)]
pub struct TakenStep {
    pub from: Cell,
    pub there: Cell,
    pub ground: Ground,
    /// Its `cost each`.
    pub cost: i64,
}

/// A move that has taken its steps.
#[derive(Clone, Copy)]
pub struct Walk {
    pub variant: VariantId,
    pub origin: Cell,
    pub last: TakenStep,
    pub steps: i64,
    /// The sum of their `cost each`.
    pub paid: i64,
}

impl Walk {
    pub fn of_one(variant: VariantId, step: TakenStep) -> Self {
        Self {
            variant,
            origin: step.from,
            last: step,
            steps: 1,
            paid: step.cost,
        }
    }

    /// Where a move stands before its first step.
    pub fn empty(variant: VariantId, origin: Cell) -> Self {
        let last = TakenStep {
            from: origin,
            there: origin,
            ground: Ground::Same,
            cost: 0,
        };
        Self {
            variant,
            origin,
            last,
            steps: 0,
            paid: 0,
        }
    }

    pub fn extend(&mut self, step: TakenStep) -> Result<(), Fault> {
        self.paid = add_costs(self.paid, step.cost)?;
        self.last = step;
        self.steps += 1;
        Ok(())
    }
}

/// An action that destroys a tile.
pub struct Destroyed {
    /// The index of the landing that it is for.
    pub landing: usize,
    pub action: Arc<str>,
    pub cost: i64,
}

pub fn cost_overflow() -> Fault {
    Fault::plain("the cost of a route does not fit in 64 bits").help("scale the costs down")
}

pub fn add_costs(first: i64, second: i64) -> Result<i64, Fault> {
    first.checked_add(second).ok_or_else(cost_overflow)
}

/// `None` for a cost of `never`, which nobody can pay.
pub fn payable(cost: Packed, span: Span) -> Result<Option<i64>, Fault> {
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

impl<'a> Moves<'a> {
    #[inline]
    pub(super) fn take_state(&mut self, state: StateId) {
        self.current = state;
        // A loop, since `copy_from_slice` would call `memcpy` for a word or two.
        for (slot, value) in self
            .machine
            .state_mut()
            .iter_mut()
            .zip(self.states.values(state))
        {
            *slot = *value;
        }
    }

    #[inline]
    pub(super) fn begin_move(&mut self, variant: VariantId, here: Cell) -> &'a Move {
        let &Variant {
            rule, offset, turn, ..
        } = self.variant(variant);
        self.machine.begin_move(here, offset, turn);
        rule
    }

    /// Under an assumption, a guard that gives no value is noted as undecided, and passes.
    #[inline]
    pub(super) fn holds(
        &mut self,
        guards: impl IntoIterator<Item = &'a Expr>,
    ) -> Result<bool, Stop> {
        for guard in guards {
            match self.machine.test(guard) {
                Ok(true) => {}
                Ok(false) => return Ok(false),
                Err(_) if self.machine.is_assuming() => self.undecided.push(guard),
                Err(stop) => return Err(stop),
            }
        }
        Ok(true)
    }

    /// Adds the landings of one variant, in the state last taken. Says whether it is legal.
    pub(super) fn make_variant(
        &mut self,
        variant: VariantId,
        here: Cell,
        pruning: &impl Pruning,
    ) -> Result<bool, Stop> {
        self.meter_mut().tick(1)?;
        let rule = self.begin_move(variant, here);
        // No `..`: a new clause must get its meaning here, in `step` or in `finish`.
        let Move {
            name: _,
            span: _,
            labels: _,
            offsets: _,
            forced: _,
            each: _,
            trailing: _,
            cost: _,
            cost_each: _,
            wait: _,
            sets: _,
            leading,
            to,
            repeat,
        } = rule;
        if !self.holds(leading)? {
            return Ok(false);
        }
        let before = self.landings.len();
        match (to, repeat) {
            (To::Any(tiles), _) => self.land_on_any(variant, tiles, here, pruning)?,
            (_, Repeat::Once) => {
                let there = self.next_cell(variant, here)?;
                self.single_step(variant, here, there)?;
            }
            (_, Repeat::Slide(test)) => self.slide(variant, here, test.as_ref())?,
            (_, Repeat::Counted(least, most)) => {
                let range = self.range(least, most.as_ref())?;
                self.ride(variant, here, range, pruning)?;
            }
        }
        Ok(self.landings.len() > before)
    }

    /// Where a step from this cell would land.
    #[inline]
    pub(super) fn next_cell(&mut self, variant: VariantId, from: Cell) -> Result<Cell, Stop> {
        let &Variant { rule, offset, .. } = self.variant(variant);
        let there = match &rule.to {
            To::Cell(cell) => {
                self.machine.before_step(from);
                self.machine.place(cell)?
            }
            To::Offset | To::Any(_) => from.plus(offset).unwrap_or(FAR_OUTSIDE),
        };
        Ok(self.machine.wrap(there))
    }

    pub(super) fn single_step(
        &mut self,
        variant: VariantId,
        here: Cell,
        there: Cell,
    ) -> Result<(), Stop> {
        if let Some(step) = self.step(self.variant(variant).rule, here, there)? {
            self.finish(&Walk::of_one(variant, step))?;
        }
        Ok(())
    }

    /// `None` if the step is not legal.
    #[inline]
    pub(super) fn step(
        &mut self,
        rule: &'a Move,
        from: Cell,
        there: Cell,
    ) -> Result<Option<TakenStep>, Stop> {
        let model = self.model();
        self.meter_mut().tick(STEP_WORK)?;
        self.machine.see_step(from, there);
        let ground = if there == from {
            Ground::Same
        } else {
            let can_destroy =
                |tile: TileId| model.tiles[tile].destruction.is_some() && !rule.slides();
            match self.machine.tile(there)? {
                None if model.exits() => Ground::Outside,
                Some(tile) if !model.solid.has(tile) || can_destroy(tile) => Ground::Tile(tile),
                None | Some(_) => return Ok(None),
            }
        };
        if ground != Ground::Same && self.has_pieces() && !self.machine.piece_fits(there)? {
            return Ok(None);
        }
        let mut step = TakenStep {
            from,
            there,
            ground,
            cost: 0,
        };
        if !self.holds(&rule.each)?
            || !self.for_each_layer(&step, |moves, tile| moves.holds(&tile.guards))?
        {
            return Ok(None);
        }
        if let Some(cost) = &rule.cost_each {
            let Some(cost) = self.amount(cost)? else {
                return Ok(None);
            };
            step.cost = cost;
        }
        Ok(Some(step))
    }

    /// Visits the tile that was entered and then whatever destroying it uncovers, until `visit` refuses.
    #[inline]
    fn for_each_layer(
        &mut self,
        step: &TakenStep,
        mut visit: impl FnMut(&mut Self, &'a Tile) -> Result<bool, Stop>,
    ) -> Result<bool, Stop> {
        let Ground::Tile(mut id) = step.ground else {
            return Ok(true);
        };
        loop {
            let tile = &self.model().tiles[id];
            match (visit(self, tile), &tile.destruction) {
                (Ok(true), Some(destruction)) => id = destruction.into,
                (result, _) => {
                    self.machine.set_broken(None);
                    return result;
                }
            }
            self.machine.set_broken(Some((step.there, id)));
        }
    }

    /// `None` for `never`.
    pub(super) fn amount(&mut self, cost: &Expr) -> Result<Option<i64>, Stop> {
        Ok(payable(self.machine.value(cost)?, cost.span)?)
    }

    /// Ends a move: its other guards, its cost and its `set`s.
    pub(super) fn finish(&mut self, walk: &Walk) -> Result<(), Stop> {
        let rule = self.variant(walk.variant).rule;
        self.machine
            .see_move(walk.origin, walk.last.from, walk.last.there);
        if self.holds(&rule.trailing)?
            && let Some(waited) = self.wait(rule)?
            && let Some(cost) = self.move_cost(rule, walk)?
        {
            self.land(walk, add_costs(waited, cost)?)?;
        }
        Ok(())
    }

    /// How long the move waits before it begins. `None` if that is for ever.
    #[inline]
    fn wait(&mut self, rule: &Move) -> Result<Option<i64>, Stop> {
        let Some(time) = &rule.wait else {
            return Ok(Some(0));
        };
        if self.machine.is_assuming() {
            return Err(Stop::UNKNOWN);
        }
        let now = self.machine.elapsed();
        Ok(match self.machine.value(time)? {
            NEVER => None,
            time => Some(time.max(now) - now),
        })
    }

    /// The move's `cost`, or its default.
    #[inline]
    pub(super) fn move_cost(&mut self, rule: &Move, walk: &Walk) -> Result<Option<i64>, Stop> {
        let model = self.model();
        let there = walk.last.there;
        if let Some(cost) = &rule.cost {
            return self.amount(cost);
        }
        if rule.cost_each.is_some() {
            return Ok(Some(0));
        }
        if there != walk.origin
            && let Some(tile) = self.machine.tile(there)?
            && let Some(clause) = &model.tiles[model.rubble(tile)].cost
        {
            return Ok(payable(self.machine.tile_cost(there)?, clause.span)?);
        }
        Ok(Some(1))
    }

    /// Pays for what the move destroys and runs its `set`s. If they allow it, adds the landing.
    pub(super) fn land(&mut self, walk: &Walk, move_cost: i64) -> Result<(), Stop> {
        let mut cost = add_costs(move_cost, walk.paid)?;
        self.machine.see_step(walk.last.from, walk.last.there);
        let can_pay = self.for_each_layer(&walk.last, |moves, tile| {
            let Some(destruction) = &tile.destruction else {
                return Ok(true);
            };
            let Some(more) = moves.amount(&destruction.cost)? else {
                return Ok(false);
            };
            cost = add_costs(cost, more)?;
            if let Some(destroyed) = &mut moves.destroyed {
                destroyed.push(Destroyed {
                    landing: moves.landings.len(),
                    action: Arc::clone(&destruction.action),
                    cost: more,
                });
            }
            Ok(true)
        })?;
        self.assigned = false;
        let state = if can_pay {
            self.next_state(walk)
        } else {
            Ok(None)
        };
        // Further landings begin in the same state, even if this one failed half way.
        if self.assigned {
            self.take_state(self.current);
        }
        if let Some(state) = state? {
            self.add_landing(Landing {
                variant: walk.variant,
                there: walk.last.there,
                state,
                cost,
                steps: walk.steps,
            })?;
        } else if let Some(destroyed) = &mut self.destroyed {
            destroyed.truncate(
                destroyed.partition_point(|destruction| destruction.landing < self.landings.len()),
            );
        }
        Ok(())
    }

    #[inline]
    pub(super) fn add_landing(&mut self, landing: Landing) -> Result<(), Fault> {
        if self.landings.len() >= self.landings_charged {
            let room = 2 * self.landings.len() + 1;
            self.meter_mut()
                .charge(Account::Landings, room * size_of::<Landing>())?;
            self.landings_charged = room;
        }
        self.landings.push(landing);
        Ok(())
    }

    /// Runs the move's `set`s and then the tile's. `None` if a value leaves its range.
    fn next_state(&mut self, walk: &Walk) -> Result<Option<StateId>, Stop> {
        let model = self.model();
        let step = &walk.last;
        let sets = &self.variant(walk.variant).rule.sets;
        if !sets.is_empty() {
            self.machine.see_move(walk.origin, step.from, step.there);
            if !self.assign(sets)? {
                return Ok(None);
            }
            self.machine.see_step(step.from, step.there);
        }
        if !self.for_each_layer(step, |moves, tile| moves.assign(&tile.sets))? {
            return Ok(None);
        }
        if let (Some(wreckage), Ground::Tile(tile)) = (model.wreckage, step.ground)
            && model.is_remembered(tile)
        {
            self.assigned = true;
            self.machine.add_to_state(wreckage, step.there)?;
        }
        if self.has_pieces() && step.there != walk.origin {
            self.assigned = true;
            self.machine.move_piece(step.there);
        }
        Ok(Some(self.resulting_state()?))
    }

    /// Runs the clauses of a tile that does not care from where it is entered, and is not destructible.
    /// Gives the tile's cost, or 0 unless `pays`, and the next state.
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
        let cost = match &tile.cost {
            _ if !pays => Some(0),
            Some(cost) => self.amount(cost)?,
            None => Some(1),
        };
        self.assigned = false;
        match cost {
            Some(cost) if self.assign(&tile.sets)? => Ok(Some((cost, self.resulting_state()?))),
            _ => Ok(None),
        }
    }

    #[inline]
    fn resulting_state(&mut self) -> Result<StateId, Fault> {
        let is_same = !self.assigned
            || self
                .machine
                .state()
                .iter()
                .eq(self.states.values(self.current));
        if is_same {
            Ok(self.current)
        } else {
            self.intern_state()
        }
    }

    /// The number of the values that the machine holds.
    #[inline]
    pub(super) fn intern_state(&mut self) -> Result<StateId, Fault> {
        let bytes = self.states.bytes() + size_of_val(self.machine.state());
        self.meter_mut().charge(Account::States, bytes)?;
        Ok(self.states.id(self.machine.state()))
    }

    /// Applies `set`s all at once, unless a value is outside its range.
    #[inline]
    fn assign(&mut self, sets: &[Assignment]) -> Result<bool, Stop> {
        if sets.is_empty() {
            return Ok(true);
        }
        let mut values: SmallVec<[Packed; 4]> = SmallVec::new();
        for set in sets {
            // What a state that is not assumed admits may depend on the board.
            self.machine.known_state(set.state)?;
            values.push(self.machine.value(&set.value)?);
        }
        self.assigned = true;
        for (set, value) in sets.iter().zip(values) {
            let before = std::mem::replace(&mut self.machine.state_mut()[set.state], value);
            if value != before
                && !self.states.domains()[set.state].admits(value, Some(before), &self.machine)
            {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
