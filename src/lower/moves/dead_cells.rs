//! Dead cells: those from which a member of a set can never be moved to where the goal wants it.
//!
//! Precondition: the goal wants every member of the set on certain cells, and each change of the set is
//! `s - a + b`, where `a` and `b` follow from `here` and the move. A cell is *live* if it is wanted, or
//! if some change, judged only by its guards that ignore the state, leads from it to a live cell. A set
//! can become all live only if it was all live before, so a change to a dead cell leads to no goal.

use super::super::expr::Item;
use super::super::lowerer::Lowerer;
use super::super::tables::Content;
use super::super::{FRESH, GOALS, Lowering};
use super::{Making, Sink};
use crate::kernel::{Emit, Kernel, Range, Value};
use crate::model::expr::{Collection, Element, Expr, Fold, Op, Over, Uses};
use crate::model::{Model, Move, Repeat, To};
use crate::shortcut::Shortcuts;

/// Where the goal wants the members.
enum Wanted<'a> {
    /// The test, and the slot of its variable.
    Passing(&'a Expr, usize),
    Among(&'a Expr),
}

fn ignores_state(expr: &Expr) -> bool {
    !expr
        .uses
        .intersects(Uses::STATE | Uses::ELAPSED | Uses::TILE_COST)
}

fn wanted(goal: &Expr, state: usize) -> Option<Wanted<'_>> {
    if goal.op == Op::And {
        return goal.args.iter().find_map(|part| wanted(part, state));
    }
    let [set, other] = &goal.args[..] else {
        return None;
    };
    if set.op != Op::State(state) || !ignores_state(other) || other.uses.intersects(Uses::HERE) {
        return None;
    }
    if let Op::Aggregate(Fold::Every, Over::Items(Collection::Set(Element::Cell)), slot) = goal.op {
        return Some(Wanted::Passing(other, slot));
    }
    (goal.op == Op::Equal && matches!(other.op, Op::Cached(_))).then_some(Wanted::Among(other))
}

/// The `a` and `b` of a move that sets the state to `s - a + b`.
fn change(rule: &Move, state: usize) -> Option<(&Expr, &Expr)> {
    let value = &rule.sets.iter().find(|set| set.state == state)?.value;
    let is_step = matches!((&rule.to, &rule.repeat), (To::Offset, Repeat::Once));
    if !is_step
        || value.op != Op::Insert(Element::Cell)
        || value.args[0].op != Op::Remove(Element::Cell)
    {
        return None;
    }
    let [set, from] = &value.args[0].args[..] else {
        return None;
    };
    let to = &value.args[1];
    (set.op == Op::State(state) && ignores_state(from) && ignores_state(to)).then_some((from, to))
}

/// The states that meet the precondition.
pub fn moving_sets(model: &Model) -> Vec<usize> {
    let is_plain = model
        .tiles
        .iter()
        .all(|tile| tile.destruction.is_none() && tile.value.iter().all(ignores_state));
    let fits = |&state: &usize| {
        let sets_it = |sets: &[crate::model::Assignment]| sets.iter().any(|set| set.state == state);
        model
            .query
            .goal
            .when()
            .is_some_and(|goal| wanted(goal, state).is_some())
            && model.tiles.iter().all(|tile| !sets_it(&tile.sets))
            && model
                .moves
                .iter()
                .all(|rule| !sets_it(&rule.sets) || change(rule, state).is_some())
    };
    // A forced move to a dead cell must still rule out the others.
    if !is_plain || model.has_forced_move() || model.query.pieces.is_some() {
        return Vec::new();
    }
    (0..model.states.len()).filter(fits).collect()
}

impl<'a> Lowerer<'_, 'a> {
    pub(super) fn avoid_dead_cells(&mut self, making: &Making<'_, '_, 'a>) -> Lowering<()> {
        let Sink::Offer {
            plan,
            survey: _,
            cost: _,
            tagged_steps: _,
        } = &*making.sink
        else {
            return Ok(());
        };
        if !plan.takes(Shortcuts::DEAD_CELLS) {
            return Ok(());
        }
        for state in moving_sets(self.model) {
            let Some((_, to)) = change(making.rule, state) else {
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
            self.scoped(|own| {
                let there = own.aim(rule, here)?;
                own.registers.there = there;
                let is_blocked = own.is(there, &solid);
                own.path = own.code.and_not(own.path, is_blocked);
                for guard in rule.guards().filter(|guard| ignores_state(guard)) {
                    let holds = own.truth(guard)?;
                    own.require(holds);
                }
                let mut record = Vec::new();
                for cell in [from, to] {
                    let cell = own.point(cell)?;
                    record.push(own.safe_index(cell).value);
                }
                own.code.emit(Emit {
                    when: own.path,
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
