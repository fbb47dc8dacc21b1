//! Slides: a loop, or one look-up where the board alone decides where they end.

use super::super::expr::Point;
use super::super::geometry::Reach;
use super::super::lowerer::Lowerer;
use super::super::tables::{Content, RAY_ENDS, RAY_GOES_ON};
use super::super::{FRESH, Lowering, Obstacle};
use super::Making;
use super::step::Step;
use crate::analysis;
use crate::cell::Offset;
use crate::kernel::{Binary, Emit, Range, Value};
use crate::model::To;
use crate::model::expr::Expr;
use crate::shortcut::Shortcuts;

impl<'a> Lowerer<'_, 'a> {
    /// Whether a repeat keeps to a straight line, and so ends.
    pub(super) fn is_straight(&self, making: &Making) -> bool {
        matches!(making.rule.to, To::Offset) && making.offset != Offset::STAY && !self.model.wraps()
    }

    /// How far off the frame a legal step can come.
    pub(super) fn reach_of_landing(&mut self, making: &Making, there: Point) -> Lowering<Reach> {
        if !self.model.exits() {
            return Ok(Reach::NONE);
        }
        let too_far = || Obstacle::new("this move may land far outside", making.rule.span);
        Ok(self.padded(there).ok_or_else(too_far)?.reach)
    }

    pub(super) fn slide(
        &mut self,
        making: &mut Making<'_, '_, 'a>,
        test: Option<&'a Expr>,
    ) -> Lowering<()> {
        let step = match self.slide_table(making, test)? {
            Some(step) => step,
            None => self.slide_by_steps(making, test)?,
        };
        self.finish_move(making, step)
    }

    /// Whether a slide goes on after a legal step.
    fn slides_on(&mut self, step: Step, test: Option<&'a Expr>) -> Lowering<Value> {
        let is_end = self.ends_ride(step);
        let goes_on = self.code.not(is_end);
        let goes_on = self.code.assuming(goes_on, self.path);
        let Some(test) = test else {
            return Ok(goes_on);
        };
        let holds = self.under(goes_on, |own| own.truth(test))?;
        Ok(self.code.and(goes_on, holds))
    }

    /// With no state, each cell is left only once, and a table would not be repaid.
    fn slide_table(
        &mut self,
        making: &mut Making<'_, '_, 'a>,
        test: Option<&'a Expr>,
    ) -> Lowering<Option<Step>> {
        let rule = making.rule;
        let fits = self.is_straight(making) && self.slides_along_line(making.offset);
        if self.setting.shape.is_stateless() || !analysis::slide_is_fixed(rule, self.model) || !fits
        {
            return Ok(None);
        }
        let origin = self.source.cell;
        let (dir, turn) = (self.registers.dir, self.registers.turn);
        let mut prelude = self.prelude();
        prelude.begin_move(rule, making.offset, turn)?;
        let from = prelude.source.cell;
        let there = prelude.aim(rule, from)?;
        let step = prelude.step(rule, from, there)?;
        let goes_on = prelude.slides_on(step, test)?;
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
        if !making.takes(Shortcuts::SLIDE_TABLE, self) {
            return Ok(None);
        }
        let content = Content::Slide(making.id, self.geometry().delta(making.offset));
        self.resources.add_prelude(content.clone(), kernel);
        let longest = self.geometry().longest_line(making.offset) as i64;
        let index = self.safe_index(origin).value;
        let steps = self.load(content, index, Range::new(0, longest));
        let steps = self.steps_before_pieces(making.offset, steps);
        let has_moved = self.code.binary(Binary::NotEqual, steps, Value::ZERO);
        self.require(has_moved);
        let next = self.shift(origin, dir);
        let reach = self.reach_of_landing(making, next)?;
        let there = self.along(origin, dir, steps, reach);
        let before_last = self.code.with(Binary::Subtract, steps, 1);
        let before_last = self.code.binary(Binary::Max, before_last, Value::ZERO);
        let from = self.along(origin, dir, before_last, Reach::NONE);
        Ok(Some(Step {
            from,
            there,
            enters: Value::TRUE,
            paid: Value::ZERO,
        }))
    }

    fn slide_by_steps(
        &mut self,
        making: &mut Making<'_, '_, 'a>,
        test: Option<&'a Expr>,
    ) -> Lowering<Step> {
        let rule = making.rule;
        let is_straight = self.is_straight(making);
        let indices = Range::new(0, (1 << self.geometry().cell_bits) - 1);
        let origin = self.safe_index(self.source.cell).value;
        let cell = self.code.variable(origin, indices);
        let previous = self.code.variable(origin, indices);
        let running_cost = self.running_cost(rule);
        // A slide that takes more steps than there are cells is endless.
        let most_steps = if is_straight {
            self.geometry().longest_line(making.offset) as i64
        } else {
            indices.high + 1
        };
        let steps = self
            .code
            .variable(Value::ZERO, Range::new(0, most_steps + 1));
        let mut reach = Reach::NONE;
        self.with_registers(|own| {
            own.scoped(|own| {
                own.branch(own.path);
                own.code.open_loop();
                let index = own.code.read(cell);
                let from = own.point_at(index, Reach::NONE);
                let there = own.aim(rule, from)?;
                let step = own.step(rule, from, there)?;
                reach = own.reach_of_landing(making, there)?;
                let is_legal = own.undecided(own.path);
                own.code.keep_on_while(is_legal);
                let next = own.safe_index(there).value;
                own.code.assign(cell, next);
                own.code.assign(previous, index);
                if let Some(running_cost) = running_cost {
                    let before = own.code.read(running_cost);
                    let paid = own.add_costs(before, step.paid, rule.span);
                    own.code.assign(running_cost, paid);
                }
                let goes_on = own.slides_on(step, test)?;
                if is_straight {
                    own.code.keep_on_while(goes_on);
                } else {
                    let taken = own.code.read(steps);
                    let taken = own.code.add(taken, Value::ONE);
                    let is_back = own.code.equal(next, origin);
                    let is_too_long = own.code.with(Binary::Equal, taken, most_steps);
                    let repeats = own.code.or(is_back, is_too_long);
                    let is_endless = own.code.and(repeats, goes_on);
                    // An endless slide is no move, like one of no steps.
                    let counted = own.code.select(is_endless, Value::ZERO, taken);
                    own.code.assign(steps, counted);
                    let goes_on = own.code.and_not(goes_on, repeats);
                    own.code.keep_on_while(goes_on);
                }
                own.code.close_loop(most_steps as u64 + 1);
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
        Ok(Step {
            from: self.point_at(previous, Reach::NONE),
            there: self.point_at(cell, reach),
            enters: if is_straight { Value::TRUE } else { enters },
            paid: running_cost.map_or(Value::ZERO, |variable| self.code.read(variable)),
        })
    }
}
