//! The test that picks the goals out of a batch, and the estimate.

use super::super::ESTIMATES;
use super::super::expr::Number;
use super::super::geometry::Reach;
use super::super::lowerer::Lowerer;
use super::super::plan::{Goals, LoweredPlan, QueueKind};
use super::super::{GOAL, GOALS, Lowering, TIME};
use crate::base::shortcut::Shortcuts;
use crate::engine::lowered::kernel::{Binary, Emit, Kernel, Range, Value};
use crate::lang::analysis::goal_reads_cell;
use crate::lang::model::alphabet::OUTSIDE;
use crate::lang::model::{Goal, Location};

impl Lowerer<'_, '_> {
    /// How far off the frame a node can be.
    fn reach_of_nodes(&self) -> Reach {
        if self.model.exits() {
            self.geometry().padding
        } else {
            Reach::NONE
        }
    }

    pub fn goal_test(mut self, plan: &LoweredPlan) -> Lowering<Option<Kernel>> {
        if matches!(plan.goals, Goals::EveryCell | Goals::OneCell) {
            return Ok(None);
        }
        // With levels, goals are tested as they are settled, and with buckets as they are taken out.
        let (inputs, elapsed) = match plan.queue {
            QueueKind::Levels(_) => (plan.record_words(), self.code.param(TIME, Self::COSTS)),
            QueueKind::Buckets { shift: _ } => (2, self.code.input(1, Self::COSTS)),
        };
        self.elapsed = elapsed;
        self.unpack_source(self.reach_of_nodes());
        self.emit_if_any_is_goal()?;
        Ok(Some(self.finish(inputs)))
    }

    pub fn estimator(mut self, plan: &LoweredPlan) -> Lowering<Option<Kernel>> {
        if !plan.takes(Shortcuts::ESTIMATE) {
            return Ok(None);
        }
        self.unpack_source(self.reach_of_nodes());
        self.emit_estimate()?;
        Ok(Some(self.finish(plan.record_words())))
    }

    pub(super) fn emit_estimate(&mut self) -> Lowering<()> {
        let estimates = self.setting.kernel_key.options.estimates;
        let Some(estimate) = self.model.query.estimate.as_ref().filter(|_| estimates) else {
            return Ok(());
        };
        let Number { value, is_never } = self.exactly(|this| this.number(estimate))?;
        let (value, none) = (self.code.clamp(value, Self::COSTS), self.code.constant(-1));
        let record = vec![self.code.select(is_never, none, value)];
        self.code.emit(Emit {
            when: Value::TRUE,
            label: None,
            list: ESTIMATES,
            record,
        });
        Ok(())
    }

    /// A goal is met if it is met with some piece's cell as `here`. A node may be listed more than once.
    pub(super) fn emit_if_any_is_goal(&mut self) -> Lowering<()> {
        let is_same_for_all = !goal_reads_cell(self.model);
        self.for_each_piece(|this| {
            if is_same_for_all && this.mover > 0 {
                Ok(())
            } else {
                this.emit_if_goal()
            }
        })
    }

    fn emit_if_goal(&mut self) -> Lowering<()> {
        let (location, when, cost) = match &self.model.query.goal {
            _ if self.setting.kernel_key.options.floods => return Ok(()),
            Goal::First {
                location,
                when,
                cost,
            } => (location, when, cost),
            Goal::Each(_) | Goal::Farthest(_) => return Ok(()),
        };
        if let Some(location) = location {
            let is_named = self.is_named(location);
            self.branch(is_named);
        }
        if let (Some(when), false) = (when, self.setting.by_clauses.goal) {
            let holds = self.truth(when)?;
            self.branch(holds);
        }
        let mut total = self.elapsed;
        if let (Some(cost), false) = (cost, self.setting.by_clauses.goal) {
            let paid = self.amount(cost, Value::TRUE)?;
            self.branch(self.path);
            let op = if self.model.query.minimize_max {
                Binary::Max
            } else {
                Binary::Add
            };
            total = self.code.binary(op, total, paid);
        }
        let record = vec![self.source.node, total];
        self.code.emit(Emit {
            when: Value::TRUE,
            label: None,
            list: GOALS,
            record,
        });
        Ok(())
    }

    fn is_named(&mut self, location: &Location) -> Value {
        let cell = self.source.cell;
        let index = self.safe_index(cell).value;
        let tiles = match location {
            Location::On { tiles, any } if *any || self.model.exits() => tiles,
            Location::On { tiles: _, any: _ } | Location::At(_) => {
                let goal = self.code.param(GOAL, Range::ANY);
                return self.code.equal(index, goal);
            }
        };
        let kind = self.kind_as_read(index);
        let mut is_named = self.kind_is(kind, cell, tiles);
        if self.model.margin.is_some() {
            let is_on_board = self.lies_within(cell, [0; 3]);
            let is_outside = self.by_kind(kind, |kind| (kind == OUTSIDE).into());
            let is_not_margin = self.code.or(is_on_board, is_outside);
            is_named = self.code.and(is_named, is_not_margin);
        }
        is_named
    }
}
