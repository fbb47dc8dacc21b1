//! One step, and the end of a move.

use super::super::Lowering;
use super::super::expr::{Number, Point};
use super::super::lowerer::Lowerer;
use super::MoveContext;
use crate::base::error::Span;
use crate::engine::lowered::kernel::{Binary, Range, Value};
use crate::lang::model::expr::Expr;
use crate::lang::model::{BlockStep, Move, TileId, To, all_steps};
use crate::semantics::eval::CellContent;

/// Half of what a route may cost, so that even a move of unknown cost leaves room for others.
const MOVE_COSTS: Range = Range::new(0, Lowerer::COSTS.high / 2);

/// More pieces than this often stand in one another's way.
const CROWD: usize = 5;

/// The last step of a move.
#[derive(Clone, Copy)]
pub struct LoweredStep {
    pub from: Point,
    pub there: Point,
    /// Whether it enters a tile, which a step that stays in its cell does not.
    pub enters: Value,
    /// The sum of `cost each`.
    pub paid: Value,
}

impl<'a> Lowerer<'_, 'a> {
    /// Where a step from this cell lands.
    pub(super) fn aim(&mut self, rule: &'a Move, from: Point) -> Lowering<Point> {
        self.registers.here = from;
        self.registers.step_from = None;
        let there = match &rule.to {
            To::Cell(cell) => self.exactly(|this| this.point(cell))?,
            To::Offset | To::Any(_) => self.shift(from, self.registers.dir),
        };
        Ok(self.wrap(there))
    }

    pub(super) fn single_step(
        &mut self,
        context: &mut MoveContext<'_, '_, 'a>,
        there: Point,
    ) -> Lowering<()> {
        let step = self.step(context.rule, self.source.cell, there)?;
        self.finish_move(context, step)
    }

    /// Requires that the step is legal.
    pub(super) fn step(
        &mut self,
        rule: &'a Move,
        from: Point,
        there: Point,
    ) -> Lowering<LoweredStep> {
        let model = self.model;
        self.registers.here = from;
        self.registers.step_from = Some(from);
        self.registers.there = there;
        let stays = self.points_are_equal(from, there);
        let enters = self.code.not(stays);
        let kind = self.look(there).kind;
        let is_open = self.by_tile(kind, |tile| match tile {
            None => model.exits(),
            Some(tile) => {
                !model.solid.has(tile) || model.tiles[tile].destruction.is_some() && !rule.slides()
            }
        });
        // A start may be solid, and a step may stay on it. With no state, such a move leads nowhere.
        let may_ignore_stay = self.setting.kernel_key.is_stateless()
            && !rule.repeats()
            && rule.block.is_empty()
            && !rule.forced
            && !self.setting.kernel_key.options.count;
        let is_legal = if may_ignore_stay && stays != Value::TRUE {
            is_open
        } else {
            self.code.or(stays, is_open)
        };
        self.require(is_legal);
        if !self.source.pieces.is_empty() {
            let is_free = self.piece_fits(there)?;
            let is_free = self.code.or(stays, is_free);
            // On a crowded board few steps are free. A loop cannot be left from inside a branch.
            if self.source.pieces.len() > CROWD && !rule.repeats() {
                self.branch(is_free);
            } else {
                self.require(is_free);
            }
        }
        self.require_all(&rule.each, Value::TRUE)?;
        self.for_each_layer(enters, |this, tile, is_entered| {
            this.require_all(&model.tiles[tile].guards, is_entered)
        })?;
        let paid = match &rule.cost_each {
            Some(cost) => self.amount(cost, Value::TRUE)?,
            None => Value::ZERO,
        };
        Ok(LoweredStep {
            from,
            there,
            enters,
            paid,
        })
    }

    /// Requires guards that apply only where `test` holds.
    fn require_all(&mut self, guards: &'a [Expr], test: Value) -> Lowering<()> {
        let mut all = Value::TRUE;
        self.under(test, |this| {
            for guard in guards {
                if this.path != Value::FALSE {
                    let holds = this.truth(guard)?;
                    this.require(holds);
                    all = this.code.and(all, holds);
                }
            }
            Ok(())
        })?;
        let is_exempt = self.code.not(test);
        let is_legal = self.code.or(all, is_exempt);
        self.require(is_legal);
        Ok(())
    }

    /// Visits each tile that may be entered, and then whatever destroying it uncovers, with the test for
    /// whether it is.
    fn for_each_layer(
        &mut self,
        enters: Value,
        mut visit: impl FnMut(&mut Self, TileId, Value) -> Lowering<()>,
    ) -> Lowering<()> {
        if enters == Value::FALSE {
            return Ok(());
        }
        let kind = self.look(self.registers.there).kind;
        for (tile, is_tile) in self.possible_tiles(kind) {
            let is_entered = self.code.and(is_tile, enters);
            let mut layer = tile;
            while let Some(tile) = layer {
                visit(self, tile, is_entered)?;
                layer = self.model.tiles[tile]
                    .destruction
                    .as_ref()
                    .map(|destruction| destruction.into);
                self.registers.broken = layer.map(|tile| (self.registers.there, tile));
            }
        }
        Ok(())
    }

    /// A cost that is paid only where `test` holds, and 0 elsewhere.
    pub(super) fn amount(&mut self, cost: &Expr, test: Value) -> Lowering<Value> {
        let number = self.under(test, |this| this.exactly(|this| this.number(cost)))?;
        let number = self.select_number(test, number, Number::finite(Value::ZERO));
        Ok(self.payable(number, cost.span))
    }

    /// Requires that the cost is not `never`.
    fn payable(&mut self, cost: Number, span: Span) -> Value {
        let is_finite = self.code.not(cost.is_never);
        self.require(is_finite);
        self.as_cost(cost.value, span)
    }

    pub(super) fn as_cost(&mut self, cost: Value, span: Span) -> Value {
        let fits = self.code.is_within(cost, MOVE_COSTS);
        self.fault_unless(fits, span);
        self.code.clamp(cost, MOVE_COSTS)
    }

    pub(super) fn add_costs(&mut self, first: Value, second: Value, span: Span) -> Value {
        let sum = self.code.add(first, second);
        self.as_cost(sum, span)
    }

    /// Whether no step can follow one that came onto `there`.
    pub(super) fn ends_ride(&mut self, step: LoweredStep) -> Value {
        let solid = self.model.solid;
        let kind = self.look(step.there).kind;
        let is_end = self.by_tile(kind, |tile| tile.is_none_or(|tile| solid.has(tile)));
        self.code.and(is_end, step.enters)
    }

    /// Ends a move: its other guards, its cost and its `set`s. It leaves the registers as they were.
    pub(super) fn finish_move(
        &mut self,
        context: &mut MoveContext<'_, '_, 'a>,
        step: LoweredStep,
    ) -> Lowering<()> {
        let words = self.code.local_words();
        self.with_registers(|this| this.scoped(|this| this.settle(context, step)))?;
        self.code.release_arrays(words);
        Ok(())
    }

    fn settle(&mut self, context: &mut MoveContext<'_, '_, 'a>, step: LoweredStep) -> Lowering<()> {
        let (model, rule, origin) = (self.model, context.rule, self.source.cell);
        self.registers.here = origin;
        self.registers.step_from = Some(step.from);
        self.registers.there = step.there;
        if !self.guards(context.trailing)? {
            return Ok(());
        }
        let stated = self.move_cost(rule, step.there)?;
        let mut cost = self.add_costs(stated, step.paid, rule.span);
        if let Some(time) = &rule.wait {
            let waited = self.wait(time)?;
            cost = self.add_costs(cost, waited, time.span);
        }

        self.registers.here = step.from;
        self.for_each_layer(step.enters, |this, tile, is_entered| {
            if let Some(destruction) = &model.tiles[tile].destruction {
                let more = this.amount(&destruction.cost, is_entered)?;
                cost = this.add_costs(cost, more, rule.span);
            }
            Ok(())
        })?;

        self.registers.here = origin;
        cost = self.with_goal_distances(context, step.there, cost)?;
        if self.setting.kernel_key.options.floods {
            cost = Value::ONE;
        }
        self.assign(&rule.sets, Value::TRUE)?;
        self.registers.here = step.from;
        self.for_each_layer(step.enters, |this, tile, is_entered| {
            this.assign(&model.tiles[tile].sets, is_entered)
        })?;
        self.registers.here = origin;
        self.change_board(rule, step)?;
        self.land(context, self.registers.there, cost)
    }

    /// Destroys what the step has entered, and runs the block.
    fn change_board(&mut self, rule: &'a Move, step: LoweredStep) -> Lowering<()> {
        let (model, alphabet) = (self.model, self.alphabet);
        let mut destroyed = Vec::new();
        if self.present_board().is_some() {
            let kind = self.look(step.there).kind;
            for (tile, is_tile) in self.possible_tiles(kind) {
                let tile = tile.filter(|&tile| model.is_remembered(tile));
                destroyed.extend(
                    tile.map(|tile| (model.rubble(tile), self.code.and(is_tile, step.enters))),
                );
            }
        }
        let has_draft =
            !destroyed.is_empty() || all_steps(&rule.block).any(BlockStep::changes_board);
        if !rule.block.is_empty() {
            self.branch(self.path);
        }
        if has_draft {
            self.begin_draft();
        }
        let (mut code, mut destroys) = (Value::ZERO, Value::FALSE);
        for (rubble, is_tile) in destroyed {
            let its_code = self.code_of(CellContent::plain(rubble, alphabet));
            code = if destroys == Value::FALSE {
                its_code
            } else {
                self.code.select(is_tile, its_code, code)
            };
            destroys = self.code.or(destroys, is_tile);
        }
        if destroys != Value::FALSE {
            self.change_cell(step.there, code, destroys);
        }
        if !rule.block.is_empty() {
            self.run_block(&rule.block)?;
        }
        if has_draft {
            self.end_draft();
        }
        Ok(())
    }

    /// How long the move waits before it begins.
    fn wait(&mut self, time: &'a Expr) -> Lowering<Value> {
        let Number { value, is_never } = self.exactly(|this| this.number(time))?;
        let is_finite = self.code.not(is_never);
        self.require(is_finite);
        let value = self.code.binary(Binary::Max, value, Value::ZERO);
        let ahead = self.code.subtract(value, self.elapsed);
        let waited = self.code.binary(Binary::Max, ahead, Value::ZERO);
        Ok(self.as_cost(waited, time.span))
    }

    fn move_cost(&mut self, rule: &'a Move, there: Point) -> Lowering<Value> {
        if let Some(cost) = &rule.cost {
            return self.amount(cost, Value::TRUE);
        } else if rule.cost_each.is_some() {
            return Ok(Value::ZERO);
        }
        let is_back = self.points_are_equal(there, self.source.cell);
        if is_back == Value::TRUE {
            return Ok(Value::ONE);
        }
        let has_moved = self.code.not(is_back);
        let of_tile = self.under(has_moved, |this| this.exactly(|this| this.tile_cost(there)))?;
        let cost = self.select_number(is_back, Number::finite(Value::ONE), of_tile);
        Ok(self.payable(cost, rule.span))
    }

    /// A variable for the sum of `cost each`, if the move has that clause.
    pub(super) fn running_cost(
        &mut self,
        rule: &Move,
    ) -> Option<crate::engine::lowered::kernel::Variable> {
        rule.cost_each
            .as_ref()
            .map(|_| self.code.variable(Value::ZERO, MOVE_COSTS))
    }
}
