//! Uses how far the members of a set, or the pieces, are from where the goal wants them.
//! `analysis::dead_cells` and `analysis::pieces_have_places` have the preconditions.
//!
//! Nothing is moved to a dead cell. For A*, each move also pays for how much further it takes what it moves, and a
//! start for how far everything is. At a goal all that has been paid back, so the search itself needs no change.

use super::super::expr::{Item, Point};
use super::super::lowerer::Lowerer;
use super::super::tables::{Content, Tracked};
use super::super::{FRESH, GOALS, Lowering};
use super::{MoveContext, Sink};
use crate::base::shortcut::Shortcuts;
use crate::engine::lowered::kernel::{Binary, Emit, Kernel, ListId, Range, Value, Width};
use crate::lang::analysis::dead_cells::{Wanted, change, ignores_state, moving_sets, wanted};
use crate::lang::analysis::{Demand, demand};
use crate::lang::model::expr::{Expr, Op};

impl<'a> Lowerer<'_, 'a> {
    /// Gives the cost of the move under way as the search counts it.
    pub(super) fn with_goal_distances(
        &mut self,
        context: &MoveContext<'_, '_, 'a>,
        there: Point,
        mut cost: Value,
    ) -> Lowering<Value> {
        let Sink::Offer { plan, .. } = &*context.sink else {
            return Ok(cost);
        };
        let mut changes = Vec::new();
        if plan.takes(Shortcuts::DEAD_CELLS) {
            for state in moving_sets(self.model) {
                if let Some((from, to)) = change(context.rule, state) {
                    changes.push((Tracked::Members(state), self.point(from)?, self.point(to)?));
                }
            }
        }
        if let Some(piece) = self.setting.kernel_key.pieces.get(self.mover)
            && plan.takes(Shortcuts::GOAL_DISTANCES)
        {
            changes.push((Tracked::Pieces(piece.class), self.source.cell, there));
        }
        for (tracked, from, to) in changes {
            let content = Content::Distances(tracked);
            if !self.resources.has_prelude(&content) {
                let kernel = self.prelude().changes_of(tracked)?;
                self.resources.add_prelude(content.clone(), kernel);
            }
            let [before, after] = [from, to].map(|cell| {
                let index = self.safe_index(cell).value;
                self.load(content.clone(), index, Range::new(0, Width::U16.greatest()))
            });
            let is_live = self.code.binary(Binary::NotEqual, after, Value::ZERO);
            self.require(is_live);
            if plan.measured.contains(&tracked) {
                let further = self.code.subtract(after, before);
                let further = self.code.clamp(further, Range::new(-1, 1));
                let more = self.code.with(Binary::Multiply, further, plan.cost_of_step);
                let sum = self.code.add(cost, more);
                cost = self.code.with(Binary::Max, sum, 0);
            }
        }
        Ok(cost)
    }

    fn list_cells(&mut self, when: Value, list: ListId, cells: &[Point]) {
        let record = cells
            .iter()
            .map(|&cell| self.safe_index(cell).value)
            .collect();
        self.code.emit(Emit {
            when,
            label: None,
            list,
            record,
        });
    }

    /// Lists the wanted cells as `GOALS`, and each change as a `FRESH` pair of cells.
    fn changes_of(mut self, tracked: Tracked) -> Lowering<Kernel> {
        let (here, solid) = (self.source.cell, self.model.solid);
        let goal = self.model.query.goal.when().expect("it wants something");
        let is_wanted = match tracked {
            Tracked::Members(state) => self.wants_member(goal, state)?,
            Tracked::Pieces(class) => self.wants_piece(goal, class)?,
        };
        self.list_cells(is_wanted, GOALS, &[here]);
        if let Tracked::Members(_) = tracked {
            // The search gives up if it starts on a solid cell.
            let is_solid = self.is(here, &solid);
            self.path = self.code.not(is_solid);
        }
        for variant in self.variants {
            let rule = variant.rule;
            let ends = match tracked {
                Tracked::Members(state) if change(rule, state).is_none() => continue,
                Tracked::Members(state) => change(rule, state),
                Tracked::Pieces(_) => None,
            };
            self.begin_move(rule, variant.offset, variant.turn)?;
            self.scoped(|this| {
                let there = this.aim(rule, here)?;
                this.registers.there = there;
                let is_blocked = this.is(there, &solid);
                // A step that stays enters no tile.
                let stays = this.points_are_equal(here, there);
                let is_blocked = this.code.and_not(is_blocked, stays);
                this.path = this.code.and_not(this.path, is_blocked);
                for guard in rule.guards().filter(|guard| ignores_state(guard)) {
                    let holds = this.truth(guard)?;
                    this.require(holds);
                }
                let cells = match ends {
                    Some((from, to)) => [this.point(from)?, this.point(to)?],
                    None => [here, there],
                };
                this.list_cells(this.path, FRESH, &cells);
                Ok(())
            })?;
        }
        Ok(self.finish(1))
    }

    fn wants_member(&mut self, goal: &'a Expr, state: usize) -> Lowering<Value> {
        let here = Item::Point(self.source.cell);
        match wanted(goal, state).expect("the goal wants the set") {
            Wanted::Passing(test, slot) => {
                self.locals[slot] = Some(here);
                self.truth(test)
            }
            Wanted::Among(set) => self.contains(set, &here),
            Wanted::Covering(set) => {
                let first = self.model.states[state].first.as_ref();
                let sizes = [
                    self.size(set)?,
                    self.size(first.expect("it has a first value"))?,
                ];
                let has_spares = self.code.less(sizes[0], sizes[1]);
                let is_covered = self.contains(set, &here)?;
                Ok(self.code.or(has_spares, is_covered))
            }
        }
    }

    fn wants_piece(&mut self, goal: &Expr, piece: usize) -> Lowering<Value> {
        self.assumed_piece = Some(self.symbol_of_piece(piece));
        let mut is_wanted = Value::TRUE;
        for part in self.parts(piece, self.source.cell)? {
            let may_hold = self.may_hold(goal, part)?;
            is_wanted = self.code.and(is_wanted, may_hold);
        }
        self.assumed_piece = None;
        Ok(is_wanted)
    }

    /// False only if a part of the goal cannot hold while the assumed piece covers this cell.
    fn may_hold(&mut self, test: &Expr, covered: Point) -> Lowering<Value> {
        match (demand(test), &test.op) {
            (Demand::Both, _) => {
                let left = self.may_hold(&test.args[0], covered)?;
                let right = self.under(left, |this| this.may_hold(&test.args[1], covered))?;
                Ok(self.code.and(left, right))
            }
            (Demand::OfEachCovered, &Op::Aggregate(_, _, slot)) => {
                self.locals[slot] = Some(Item::Point(covered));
                self.may_hold(&test.args[1], covered)
            }
            (Demand::OfEachItem, &Op::Aggregate(_, over, slot)) => {
                let items = self.items_over(over, &test.args, false)?;
                let fails = self.any_of(items, test, |this, item| {
                    this.locals[slot] = Some(item);
                    let may_hold = this.may_hold(&test.args[test.args.len() - 1], covered)?;
                    Ok(this.code.not(may_hold))
                })?;
                Ok(self.code.not(fails))
            }
            (Demand::Fixed, _) => self.truth(test),
            (Demand::AboutCell(cell), _) => {
                let cell = self.point(cell)?;
                let is_covered = self.points_are_equal(cell, covered);
                let holds = self.under(is_covered, |this| this.truth(test))?;
                let is_other = self.code.not(is_covered);
                Ok(self.code.or(is_other, holds))
            }
            (Demand::Nothing | Demand::OfEachCovered | Demand::OfEachItem, _) => Ok(Value::TRUE),
        }
    }
}
