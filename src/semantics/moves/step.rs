//! Makes one move by running its clauses, in the order that the language reference gives.

use super::{Cause, Moves, Pruning, StateId, Variant, VariantId};
use crate::Cell;
use crate::base::error::{Fault, Span};
use crate::lang::model::expr::Expr;
use crate::lang::model::{Move, Repeat, Tile, TileId, To};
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
                Ok(false) if self.is_tracing() => {
                    return self.refuse_by(guard, Cause::Guard).map(|()| false);
                }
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
        let before = self.landings.len();
        let choices = &self.variant(variant).rule.choices;
        if choices.is_empty() {
            self.make_chosen(variant, here, pruning)?;
        } else {
            self.make_choices(variant, choices, 1, here, pruning)?;
        }
        Ok(self.landings.len() > before)
    }

    /// The same, once its choices are made.
    #[inline]
    pub(super) fn make_chosen(
        &mut self,
        variant: VariantId,
        here: Cell,
        pruning: &impl Pruning,
    ) -> Result<(), Stop> {
        let before = self.landings.len();
        self.run_clauses(variant, here, pruning)?;
        if self.is_tracing() {
            self.end_attempt(variant, here, self.landings.len() > before)?;
        }
        Ok(())
    }

    #[inline]
    fn run_clauses(
        &mut self,
        variant: VariantId,
        here: Cell,
        pruning: &impl Pruning,
    ) -> Result<(), Stop> {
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
            choices: _,
            block: _,
        } = rule;
        if !self.holds(leading)? {
            return Ok(());
        }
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
        Ok(())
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
                tile => {
                    let span = tile.map(|tile| model.tiles[tile].span);
                    self.refuse(span, |_| tile.map_or(Cause::OffBoard, Cause::Solid));
                    return Ok(None);
                }
            }
        };
        if ground != Ground::Same && self.has_pieces() && !self.machine.piece_fits(there)? {
            self.refuse(None, |_| Cause::NoRoom);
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
    pub(super) fn for_each_layer(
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
        let amount = payable(self.machine.value(cost)?, cost.span)?;
        if amount.is_none() && self.is_tracing() {
            self.refuse_by(cost, Cause::Never)?;
        }
        Ok(amount)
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
            if self.is_tracing() {
                self.note_costs(rule, walk, waited, cost)?;
            }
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
            NEVER => {
                self.refuse(time.span, |_| Cause::Never);
                None
            }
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
            let amount = payable(self.machine.tile_cost(there)?, clause.span)?;
            if amount.is_none() {
                self.refuse(clause.span, |_| Cause::Never);
            }
            return Ok(amount);
        }
        Ok(Some(1))
    }
}
