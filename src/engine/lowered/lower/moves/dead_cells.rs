//! Finds the live cells of a set, and keeps its members on them. `analysis::dead_cells` has the precondition.

use super::super::expr::Item;
use super::super::lowerer::Lowerer;
use super::super::tables::Content;
use super::super::{FRESH, GOALS, Lowering};
use super::{MoveContext, Sink};
use crate::base::shortcut::Shortcuts;
use crate::engine::lowered::kernel::{Emit, Kernel, Range, Value};
use crate::lang::analysis::dead_cells::{Wanted, change, ignores_state, moving_sets, wanted};

impl<'a> Lowerer<'_, 'a> {
    pub(super) fn avoid_dead_cells(&mut self, context: &MoveContext<'_, '_, 'a>) -> Lowering<()> {
        let Sink::Offer {
            plan,
            survey: _,
            cost: _,
            tagged_steps: _,
        } = &*context.sink
        else {
            return Ok(());
        };
        if !plan.takes(Shortcuts::DEAD_CELLS) {
            return Ok(());
        }
        for state in moving_sets(self.model) {
            let Some((_, to)) = change(context.rule, state) else {
                continue;
            };
            let content = Content::Live(state);
            if !self.resources.has_prelude(&content) {
                let kernel = self.prelude().changes_of_set(state)?;
                self.resources.add_prelude(content.clone(), kernel);
            }
            let to = self.point(to)?;
            let index = self.safe_index(to).value;
            let is_live = self.load(content, index, Range::TRUTH);
            self.require(is_live);
        }
        Ok(())
    }

    /// Lists the wanted cells as `GOALS`, and each change as a `FRESH` pair of cells.
    fn changes_of_set(mut self, state: usize) -> Lowering<Kernel> {
        let here = self.source.cell;
        let goal = self.model.query.goal.when();
        let is_wanted = match goal.and_then(|goal| wanted(goal, state)) {
            Some(Wanted::Passing(test, slot)) => {
                self.locals[slot] = Some(Item::Point(here));
                self.truth(test)?
            }
            Some(Wanted::Among(set)) => self.load(
                Content::Membership(set.into()),
                self.source.node,
                Range::TRUTH,
            ),
            None => Value::TRUE,
        };
        self.code.emit(Emit {
            when: is_wanted,
            label: None,
            list: GOALS,
            record: vec![self.source.node],
        });

        // The search gives up if it starts on a solid cell.
        let solid = self.model.solid;
        let is_solid = self.is(here, &solid);
        self.path = self.code.not(is_solid);
        for id in self.moves.variant_ids() {
            let variant = self.moves.variant(id).clone();
            let rule = variant.rule;
            let Some((from, to)) = change(rule, state) else {
                continue;
            };
            self.begin_move(rule, variant.offset, variant.turn)?;
            self.scoped(|this| {
                let there = this.aim(rule, here)?;
                this.registers.there = there;
                let is_blocked = this.is(there, &solid);
                this.path = this.code.and_not(this.path, is_blocked);
                for guard in rule.guards().filter(|guard| ignores_state(guard)) {
                    let holds = this.truth(guard)?;
                    this.require(holds);
                }
                let mut record = Vec::new();
                for cell in [from, to] {
                    let cell = this.point(cell)?;
                    record.push(this.safe_index(cell).value);
                }
                this.code.emit(Emit {
                    when: this.path,
                    label: None,
                    list: FRESH,
                    record,
                });
                Ok(())
            })?;
        }
        Ok(self.finish(1))
    }
}
