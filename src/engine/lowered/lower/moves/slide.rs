//! Slides: a loop, or one look-up where the board alone decides where they end.

use super::super::expr::Point;
use super::super::geometry::Reach;
use super::super::lowerer::Lowerer;
use super::super::tables::{Content, RAY_ENDS, RAY_GOES_ON};
use super::super::{FRESH, Lowering, Obstacle};
use super::MoveContext;
use super::step::LoweredStep;
use crate::base::cell::Offset;
use crate::base::shortcut::Shortcuts;
use crate::engine::lowered::kernel::{Binary, Emit, Range, Value};
use crate::lang::analysis;
use crate::lang::model::To;
use crate::lang::model::expr::Expr;

impl<'a> Lowerer<'_, 'a> {
    /// Whether a repeat keeps to a straight line, and so ends.
    pub(super) fn is_straight(&self, context: &MoveContext) -> bool {
        matches!(context.rule.to, To::Offset)
            && context.offset != Offset::STAY
            && !self.model.wraps()
    }

    /// How far off the frame a legal step can come.
    pub(super) fn reach_of_landing(
        &mut self,
        context: &MoveContext,
        there: Point,
    ) -> Lowering<Reach> {
        if !self.model.exits() {
            return Ok(Reach::NONE);
        }
        let too_far = || Obstacle::new("this move may land far outside", context.rule.span);
        Ok(self.padded(there).ok_or_else(too_far)?.reach)
    }

    pub(super) fn slide(
        &mut self,
        context: &mut MoveContext<'_, '_, 'a>,
        test: Option<&'a Expr>,
    ) -> Lowering<()> {
        let step = match self.slide_table(context, test)? {
            Some(step) => step,
            None => self.slide_by_steps(context, test)?,
        };
        self.finish_move(context, step)
    }

    /// Whether a slide goes on after a legal step.
    fn slides_on(&mut self, step: LoweredStep, test: Option<&'a Expr>) -> Lowering<Value> {
        let is_end = self.ends_ride(step);
        let goes_on = self.code.not(is_end);
        let goes_on = self.code.assuming(goes_on, self.path);
        let Some(test) = test else {
            return Ok(goes_on);
        };
        let holds = self.under(goes_on, |this| this.truth(test))?;
        Ok(self.code.and(goes_on, holds))
    }

    /// With no state, each cell is left only once, and a table would not be repaid.
    fn slide_table(
        &mut self,
        context: &mut MoveContext<'_, '_, 'a>,
        test: Option<&'a Expr>,
    ) -> Lowering<Option<LoweredStep>> {
        let rule = context.rule;
        let fits = self.is_straight(context) && self.slides_along_line(context.offset);
        if self.setting.kernel_key.is_stateless()
            || !analysis::slide_is_fixed(rule, self.model)
            || !fits
        {
            return Ok(None);
        }
        let origin = self.source.cell;
        let (dir, turn) = (self.registers.dir, self.registers.turn);
        let mut prelude = self.prelude();
        prelude.begin_move(rule, context.offset, turn)?;
        let from = prelude.source.cell;
        let there = prelude.aim(rule, from)?;
        let step = prelude.step(rule, from, there);
        let Ok(goes_on) = step.and_then(|step| prelude.slides_on(step, test)) else {
            return Ok(None);
        };
        let [goes_on_code, ends_code] =
            [RAY_GOES_ON, RAY_ENDS].map(|code| prelude.code.constant(code));
        let record = vec![
            prelude.source.node,
            prelude.code.select(goes_on, goes_on_code, ends_code),
        ];
        prelude.code.emit(Emit {
            when: prelude.path,
            label: None,
            list: FRESH,
            record,
        });
        // The table covers cells that no move reaches, where a fault must not count.
        if prelude.possible_fault.is_some() {
            return Ok(None);
        }
        let kernel = prelude.finish(1);
        if !context.takes(Shortcuts::SLIDE_TABLE, self) {
            return Ok(None);
        }
        let content = Content::Slide(context.id, self.geometry().delta(context.offset));
        self.resources.add_prelude(content.clone(), kernel);
        let longest = self.geometry().longest_line(context.offset) as i64;
        let index = self.safe_index(origin).value;
        let steps = self.load(content, index, Range::new(0, longest));
        let steps = self.steps_before_pieces(context.offset, steps);
        let has_moved = self.code.binary(Binary::NotEqual, steps, Value::ZERO);
        self.require(has_moved);
        let next = self.shift(origin, dir);
        let reach = self.reach_of_landing(context, next)?;
        let there = self.along(origin, dir, steps, reach);
        let before_last = self.code.with(Binary::Subtract, steps, 1);
        let before_last = self.code.binary(Binary::Max, before_last, Value::ZERO);
        let from = self.along(origin, dir, before_last, Reach::NONE);
        Ok(Some(LoweredStep {
            from,
            there,
            enters: Value::TRUE,
            paid: Value::ZERO,
        }))
    }

    fn slide_by_steps(
        &mut self,
        context: &mut MoveContext<'_, '_, 'a>,
        test: Option<&'a Expr>,
    ) -> Lowering<LoweredStep> {
        let rule = context.rule;
        let is_straight = self.is_straight(context);
        let indices = Range::new(0, self.geometry().last_index());
        let origin = self.safe_index(self.source.cell).value;
        let cell = self.code.variable(origin, indices);
        let previous = self.code.variable(origin, indices);
        let running_cost = self.running_cost(rule);
        // A slide that takes more steps than there are cells is endless.
        let most_steps = if is_straight {
            self.geometry().longest_line(context.offset) as i64
        } else {
            indices.high + 1
        };
        let steps = self
            .code
            .variable(Value::ZERO, Range::new(0, most_steps + 1));
        let mut reach = Reach::NONE;
        self.with_registers(|this| {
            this.scoped(|this| {
                this.branch(this.path);
                this.code.open_loop();
                let index = this.code.read(cell);
                let from = this.point_at(index, Reach::NONE);
                let there = this.aim(rule, from)?;
                let step = this.step(rule, from, there)?;
                reach = this.reach_of_landing(context, there)?;
                let is_legal = this.undecided(this.path);
                this.code.keep_on_while(is_legal);
                let next = this.safe_index(there).value;
                this.code.assign(cell, next);
                this.code.assign(previous, index);
                if let Some(running_cost) = running_cost {
                    let before = this.code.read(running_cost);
                    let paid = this.add_costs(before, step.paid, rule.span);
                    this.code.assign(running_cost, paid);
                }
                let goes_on = this.slides_on(step, test)?;
                if is_straight {
                    this.code.keep_on_while(goes_on);
                } else {
                    let taken = this.code.read(steps);
                    let taken = this.code.add(taken, Value::ONE);
                    let is_back = this.code.equal(next, origin);
                    let is_too_long = this.code.with(Binary::Equal, taken, most_steps);
                    let repeats = this.code.or(is_back, is_too_long);
                    let is_endless = this.code.and(repeats, goes_on);
                    // An endless slide is no move, like one of no steps.
                    let counted = this.code.select(is_endless, Value::ZERO, taken);
                    this.code.assign(steps, counted);
                    let goes_on = this.code.and_not(goes_on, repeats);
                    this.code.keep_on_while(goes_on);
                }
                this.code.close_loop(most_steps as u64 + 1);
                Ok(())
            })
        })?;
        let [cell, previous, steps] =
            [cell, previous, steps].map(|variable| self.code.read(variable));
        let enters = self.code.binary(Binary::NotEqual, cell, previous);
        let has_moved = if is_straight {
            enters
        } else {
            self.code.binary(Binary::NotEqual, steps, Value::ZERO)
        };
        self.require(has_moved);
        Ok(LoweredStep {
            from: self.point_at(previous, Reach::NONE),
            there: self.point_at(cell, reach),
            enters: if is_straight { Value::TRUE } else { enters },
            paid: running_cost.map_or(Value::ZERO, |variable| self.code.read(variable)),
        })
    }
}
