//! Counted repeats. A short ride is written out, and a long one is a loop.

use super::super::geometry::Reach;
use super::super::lowerer::Lowerer;
use super::super::plan::Labels;
use super::super::{LABELS, Lowering, Obstacle, SKIPS};
use super::step::LoweredStep;
use super::{MoveContext, Sink};
use crate::base::cell::Offset;
use crate::base::shortcut::Shortcuts;
use crate::engine::lowered::kernel::{Binary, Range, Value, Width};
use crate::lang::analysis;
use crate::lang::model::To;
use crate::lang::model::expr::Expr;

/// A ride of at most this many steps is written out.
const MOST_WRITTEN_OUT: i64 = 4;
/// Remembering which steps were taken pays only for rides that can be longer than this.
const FEWEST_TO_SKIP: i64 = 32;

/// The bounds of a ride. `most` is cut to what the board has room for, or is `None` if that is all.
#[derive(Clone, Copy)]
struct Bounds {
    least: Value,
    most: Option<Value>,
}

impl<'a> Lowerer<'_, 'a> {
    pub(super) fn ride(
        &mut self,
        context: &mut MoveContext<'_, '_, 'a>,
        least: &'a Expr,
        most: Option<&'a Expr>,
    ) -> Lowering<()> {
        let bounds = self.exactly(|this| this.bounds(least, most))?;
        let longest = bounds
            .most
            .map_or(i64::MAX, |most| self.code.range(most).high);
        let is_straight = self.is_straight(context);
        if !is_straight && self.setting.kernel_key.options.count {
            return Err(Obstacle::new(
                "routes are counted, and this move may go round and round",
                context.rule.span,
            ));
        }
        // On a wrapping board, a ride that may end anywhere has seen everything once it is back.
        let is_lap = matches!(context.rule.to, To::Offset)
            && context.offset != Offset::STAY
            && self.code.range(bounds.least).high <= 1;
        if longest > MOST_WRITTEN_OUT && !is_straight && !is_lap {
            let obstacle = Obstacle::new("this move may go round and round", context.rule.span);
            return Err(obstacle.advice("let it end after any step, as with `repeat 1..k`"));
        }
        let may_stay = self.code.equal(bounds.least, Value::ZERO);
        let has_room = self.allows_steps(bounds, Value::ZERO);
        let stays = self.code.and(may_stay, has_room);
        let origin = self.source.cell;
        let standing = LoweredStep {
            from: origin,
            there: origin,
            enters: Value::FALSE,
            paid: Value::ZERO,
        };
        self.under(stays, |this| this.finish_move(context, standing))?;
        if is_straight
            && bounds.most == Some(bounds.least)
            && analysis::only_edge_blocks(context.rule, self.model)
        {
            self.leap(context, bounds.least)
        } else if longest <= MOST_WRITTEN_OUT {
            self.short_ride(context, bounds, longest)
        } else if longest > FEWEST_TO_SKIP && self.may_skip(context, bounds) {
            self.skipping_ride(context, bounds)
        } else {
            self.long_ride(context, bounds)
        }
    }

    fn bounds(&mut self, least: &'a Expr, most: Option<&'a Expr>) -> Lowering<Bounds> {
        let fewest = self.integer(least)?;
        let is_natural = self.code.at_most(Value::ZERO, fewest);
        self.fault_unless(is_natural, least.span);
        let Some(most) = most else {
            return Ok(Bounds {
                least: fewest,
                most: None,
            });
        };
        let most = self.number(most)?;
        let endless = self.code.constant(i64::MAX);
        Ok(Bounds {
            least: fewest,
            most: Some(self.code.select(most.is_never, endless, most.value)),
        })
    }

    fn allows_steps(&mut self, bounds: Bounds, steps: Value) -> Value {
        bounds
            .most
            .map_or(Value::TRUE, |most| self.code.at_most(steps, most))
    }

    /// Takes exactly so many steps at once, if they are not 0. The cells between need no look.
    fn leap(&mut self, context: &mut MoveContext<'_, '_, 'a>, steps: Value) -> Lowering<()> {
        let longest = self.geometry().longest_line(context.offset) as i64;
        let has_room = self.code.is_within(steps, Range::new(1, longest));
        self.require(has_room);
        let steps = self.code.clamp(steps, Range::new(1, longest));
        let before_last = self.code.with(Binary::Subtract, steps, 1);
        let [from, there] = [before_last, steps].map(|steps| {
            let way = self.times(self.registers.dir, steps);
            self.shift(self.source.cell, way)
        });
        self.registers.here = from;
        let is_inside = self.is_in_frame(there);
        self.require(is_inside);
        let step = LoweredStep {
            from,
            there,
            enters: Value::TRUE,
            paid: Value::ZERO,
        };
        self.finish_move(context, step)
    }

    fn short_ride(
        &mut self,
        context: &mut MoveContext<'_, '_, 'a>,
        bounds: Bounds,
        longest: i64,
    ) -> Lowering<()> {
        // Several landings are worth a branch.
        if longest > 1 {
            self.branch(self.path);
        }
        let mut from = self.source.cell;
        let mut paid = Value::ZERO;
        for steps in 1..=longest {
            let steps = self.code.constant(steps);
            let has_room = self.allows_steps(bounds, steps);
            self.require(has_room);
            let there = self.aim(context.rule, from)?;
            let step = self.step(context.rule, from, there)?;
            paid = self.add_costs(paid, step.paid, context.rule.span);
            let may_end = self.code.at_most(bounds.least, steps);
            self.under(may_end, |this| {
                this.finish_move(context, LoweredStep { paid, ..step })
            })?;
            let is_end = self.ends_ride(step);
            self.path = self.code.and_not(self.path, is_end);
            from = there;
        }
        Ok(())
    }

    /// Leaves the loop unless the path holds. From here on it is known to.
    fn stay_in_loop(&mut self) {
        let holds = self.undecided(self.path);
        self.code.keep_on_while(holds);
        self.tested = self.path;
    }

    fn long_ride(&mut self, context: &mut MoveContext<'_, '_, 'a>, bounds: Bounds) -> Lowering<()> {
        let rule = context.rule;
        let is_straight = self.is_straight(context);
        let cells = 1 << self.geometry().cell_bits;
        let is_along_axis = Reach::of(context.offset)
            .0
            .iter()
            .filter(|&&step| step != 0)
            .count()
            == 1;
        let room = if is_straight {
            self.geometry().longest_line(context.offset) as i64
        } else if is_along_axis {
            self.geometry().most.into_iter().max().unwrap_or(cells)
        } else {
            cells
        };
        let longest = bounds
            .most
            .map_or(room, |most| self.code.range(most).high.min(room));
        let origin = self.safe_index(self.source.cell).value;
        let cell = self.code.variable(origin, Range::new(0, cells - 1));
        let taken = self.code.variable(Value::ZERO, Range::new(0, longest));
        let running_cost = self.running_cost(rule);
        self.branch(self.path);
        self.code.open_loop();
        let steps = self.code.read(taken);
        let steps = self.code.add(steps, Value::ONE);
        let has_room = self.allows_steps(bounds, steps);
        self.require(has_room);
        let index = self.code.read(cell);
        let from = self.point_at(index, Reach::NONE);
        let there = self.aim(rule, from)?;
        let mut step = self.step(rule, from, there)?;
        if let Some(running_cost) = running_cost {
            let before = self.code.read(running_cost);
            step.paid = self.add_costs(before, step.paid, rule.span);
            self.code.assign(running_cost, step.paid);
        }
        let next = self.safe_index(step.there).value;
        self.code.assign(cell, next);
        self.code.assign(taken, steps);
        let is_covered = self.is_covered(context, next, step.paid);
        if self.setting.kernel_key.is_stateless() {
            // The landing would be no better than the label.
            self.path = self.code.and_not(self.path, is_covered);
            if let (Sink::Offer { plan, .. }, true) = (&*context.sink, is_covered != Value::FALSE) {
                // A marked wall is covered too, and needs no test of its own.
                self.tested = self.is_unmarked(plan, next);
            }
        }
        self.stay_in_loop();
        let may_end = self.code.at_most(bounds.least, steps);
        self.under(may_end, |this| this.finish_move(context, step))?;
        let is_end = self.ends_ride(step);
        let is_back = if is_straight {
            Value::FALSE
        } else {
            self.code.equal(next, origin)
        };
        for stops in [is_end, is_covered, is_back] {
            self.path = self.code.and_not(self.path, stops);
        }
        self.stay_in_loop();
        self.code.close_loop(longest as u64 + 1);
        Ok(())
    }

    /// Whether the cell has been reached in this state, or a better one, at no greater cost, and so rides on by itself.
    fn is_covered(&mut self, context: &mut MoveContext, index: Value, paid: Value) -> Value {
        let adds_up = !self.model.query.minimize_max || context.rule.cost_each.is_none();
        if !self.variants[context.id.index()].may_stop_early || !adds_up {
            return Value::FALSE;
        }
        let plan = match context.sink {
            Sink::Survey(survey) => {
                survey.has_stopping_riders = true;
                return Value::FALSE;
            }
            Sink::Offer {
                plan,
                survey: _,
                cost: _,
                products: _,
            } => *plan,
        };
        if !plan.takes(Shortcuts::RIDER_STOP) {
            return Value::FALSE;
        }
        let row = self.row_of_source();
        let label = self.code.add(row, index);
        let width = match plan.labels {
            Labels::Costs(width) => width,
            // Such labels are left when a node is expanded, and so at no more than the source's cost.
            Labels::Budgets(width) => return self.is_dominated(label, width, self.source.node),
            _ => return Value::FALSE,
        };
        let range = Range::new(0, width.greatest());
        // With nothing paid, only labels from before this batch can cover, if every move costs something.
        let held = if paid == Value::ZERO && plan.least_cost > 0 && !self.model.query.minimize_max {
            self.code.load(LABELS, width, label, range)
        } else {
            self.code.load_now(LABELS, width, label, range)
        };
        let cost = self.code.add(self.elapsed, paid);
        let offered = self.cost_label(cost, width);
        let offered = self.code.binary(Binary::Max, offered, Value::ONE);
        self.code.at_most(offered, held)
    }

    /// Whether a step that one ride has taken, with its landing, is of no use to any later ride.
    fn may_skip(&mut self, context: &mut MoveContext, bounds: Bounds) -> bool {
        if !self.setting.kernel_key.is_stateless()
            || !analysis::rider_may_skip(context.rule, self.model)
            || self.code.range(bounds.least).high > 1
            || !self.is_straight(context)
            || self.variants[context.id.index()].may_stop_early
        {
            return false;
        }
        match context.sink {
            Sink::Survey(survey) => {
                survey.has_skipping_riders = true;
                false
            }
            Sink::Offer {
                plan,
                survey: _,
                cost: _,
                products: _,
            } => plan.takes(Shortcuts::RIDER_SKIP),
        }
    }

    /// Takes each step at most once in a search. `SKIPS` is a disjoint-set forest along each line, with
    /// path halving: it holds how many steps from a cell are known to have been taken.
    fn skipping_ride(
        &mut self,
        context: &mut MoveContext<'_, '_, 'a>,
        bounds: Bounds,
    ) -> Lowering<()> {
        let geometry = self.geometry();
        let first = (self.resources.add_skip_table() as i64) << geometry.cell_bits;
        let delta = geometry.delta(context.offset);
        let longest = geometry.longest_line(context.offset) as i64;
        let lengths = Range::new(0, longest);
        let origin = self.safe_index(self.source.cell).value;
        let cell = self
            .code
            .variable(origin, Range::new(0, geometry.last_index()));
        let taken = self.code.variable(Value::ZERO, lengths);
        self.branch(self.path);
        self.code.open_loop();

        let before = self.code.read(taken);
        let steps = self.code.add(before, Value::ONE);
        let has_room = self.allows_steps(bounds, steps);
        self.require(has_room);
        self.stay_in_loop();
        let index = self.code.read(cell);
        let slot = self.code.with(Binary::Add, index, first);
        let known = self.code.load_now(SKIPS, Width::U32, slot, lengths);
        let is_new = self.code.equal(known, Value::ZERO);
        let length = self.code.variable(known, lengths);
        self.scoped(|this| {
            this.branch(is_new);
            let from = this.point_at(index, Reach::NONE);
            let there = this.aim(context.rule, from)?;
            let step = this.step(context.rule, from, there)?;
            this.branch(this.path);
            this.code.assign(length, Value::ONE);
            this.finish_move(context, step)
        })?;
        let length = self.code.read(length);
        let is_legal = self.code.binary(Binary::NotEqual, length, Value::ZERO);
        self.code.keep_on_while(is_legal);

        let way = self.code.with(Binary::Multiply, length, delta);
        let next_slot = self.code.add(slot, way);
        let further = self.code.load_now(SKIPS, Width::U32, next_slot, lengths);
        let length = self.code.add(length, further);
        self.code.store(SKIPS, Width::U32, slot, length);
        let way = self.code.with(Binary::Multiply, length, delta);
        let next = self.code.add(index, way);
        self.code.assign(cell, next);
        let after = self.code.add(before, length);
        self.code.assign(taken, after);
        self.code.close_loop(longest as u64 + 1);
        Ok(())
    }
}
