//! Finds the budgets: the states of which having more never hurts, such as lives left or letters typed.
//!
//! An arrival is then dominated by an earlier one at the same place that had as much of each.

use crate::lang::model::expr::{Expr, Op, Trend};
use crate::lang::model::{Assignment, Domain, Model, Move, Query, Tile};

#[derive(Clone, Copy, Debug)]
pub struct Budget {
    pub state: usize,
    /// Whether it counts what is left, rather than what is spent.
    pub more_is_better: bool,
    /// Whether the rules show that no `set` passes the better end of its range, which would make a move illegal
    /// for having too much. If not, the search has to watch for that.
    pub stays_in_range: bool,
}

impl Budget {
    /// Greater for a better state.
    pub fn left(self, values: &[i64]) -> i64 {
        if self.more_is_better {
            values[self.state]
        } else {
            -values[self.state]
        }
    }

    pub fn all(model: &Model) -> Vec<Self> {
        let Query {
            start: _,
            limit: _,
            minimize_max: _,
            has_start: _,
            has_goal: _,
            start_span: _,
            goal_span: _,
            has_piece: _,
            estimate: _,
            pieces,
            goal,
        } = &model.query;
        let is_range = |state: &usize| {
            matches!(model.states[*state].domain, Domain::Range(_, _))
                && goal
                    .cost()
                    .is_none_or(|cost| !cost.mentions(&Op::State(*state)))
        };
        // With more left, a forced move might become legal and rule out the others.
        if model.has_forced_move() || pieces.is_some() {
            return Vec::new();
        }
        let of_state = |state: usize| {
            [true, false].into_iter().find_map(|more_is_better| {
                let mut budget = Self {
                    state,
                    more_is_better,
                    stays_in_range: true,
                };
                if budget.counts_progress(model, goal.when()) {
                    return Some(budget);
                }
                budget.stays_in_range = budget.is_only_spent(model, &mut is_never_negative);
                budget.is_monotonic(model, goal.when()).then_some(budget)
            })
        };
        (0..model.states.len())
            .filter(is_range)
            .filter_map(of_state)
            .collect()
    }

    fn op(self) -> Op {
        Op::State(self.state)
    }

    /// A counter that only moves which stay put advance, by one, and that nothing else looks at but a goal
    /// that wants it high. Whoever is ahead can follow any route of one behind, leaving out those moves.
    fn counts_progress(self, model: &Model, goal: Option<&Expr>) -> bool {
        let budget = self.op();
        let adds_one = |set: &Assignment| {
            let value = &set.value;
            set.state == self.state
                && value.op == Op::Add
                && value.args[0].op == budget
                && value.args[1].op == Op::Number(1)
        };
        let only_advances = |rule: &Move| {
            rule.stays() && rule.block.is_empty() && rule.sets.len() == 1 && adds_one(&rule.sets[0])
        };
        let leaves_alone = |sets: &[Assignment]| sets.iter().all(|set| set.state != self.state);
        let ignores = |rule: &Move| {
            rule.assignments().all(|set| set.state != self.state)
                && !rule.exprs().any(|expr| expr.mentions(&budget))
        };
        self.more_is_better
            && goal.is_some_and(|when| when.trend(&budget) == Trend::Rising)
            && model
                .moves
                .iter()
                .all(|rule| only_advances(rule) || ignores(rule))
            && model.tiles.iter().all(|tile| leaves_alone(&tile.sets))
            && !model.tile_exprs().any(|expr| expr.mentions(&budget))
    }

    /// Whether guards can only welcome more of it, `set`s keep the order of its values, and nothing else looks at it.
    fn is_monotonic(self, model: &Model, goal: Option<&Expr>) -> bool {
        let budget = self.op();
        let welcome = if self.more_is_better {
            Trend::Rising
        } else {
            Trend::Falling
        };
        // With more left, a slide might go further.
        let slides = model.moves.iter().any(Move::slides);
        let ignores = |expr: &Expr| !expr.mentions(&budget);
        let is_harmless =
            |guard: &Expr| ignores(guard) || guard.trend(&budget) == welcome && !slides;
        let keeps_order = |set: &Assignment| {
            if set.state == self.state {
                matches!(set.value.trend(&budget), Trend::Flat | Trend::Rising)
                    && !self.earns(&set.value)
            } else {
                ignores(&set.value)
            }
        };
        let move_fits = |rule: &Move| {
            // `course` holds the offsets, `to`, `repeat`, the wait, the costs, the choices and the block.
            let Move {
                name: _,
                span: _,
                labels: _,
                forced: _,
                offsets: _,
                to: _,
                repeat: _,
                cost: _,
                cost_each: _,
                wait: _,
                leading,
                each,
                trailing,
                sets,
                choices: _,
                block: _,
            } = rule;
            leading.iter().chain(each).chain(trailing).all(is_harmless)
                && rule.course().all(ignores)
                && sets.iter().all(keeps_order)
        };
        let tile_fits = |tile: &Tile| {
            // `amounts` holds the cost, the value and the cost of destruction.
            let Tile {
                name: _,
                span: _,
                solid: _,
                cost: _,
                value: _,
                destruction: _,
                guards,
                sets,
            } = tile;
            guards.iter().all(is_harmless)
                && tile.amounts().all(ignores)
                && sets.iter().all(keeps_order)
        };
        goal.is_none_or(is_harmless)
            && model.moves.iter().all(move_fits)
            && model.tiles.iter().all(tile_fits)
            && model.assignments().any(|set| !ignores(&set.value))
    }

    /// Whether the value may be the budget with more added, which nothing holds to its range.
    fn earns(self, value: &Expr) -> bool {
        let args = &value.args;
        let (earn, cap) = if self.more_is_better {
            (Op::Add, Op::Min)
        } else {
            (Op::Subtract, Op::Max)
        };
        value.mentions(&self.op())
            && value.op != cap
            && (value.op == earn || args.iter().any(|arg| self.earns(arg)))
    }

    /// Whether no `set` can pass the better end of the range, given what is known of the amounts that they spend.
    pub fn is_only_spent<'m>(
        self,
        model: &'m Model,
        is_never_negative: &mut dyn FnMut(&'m Expr) -> bool,
    ) -> bool {
        let mut sets = model.assignments().filter(|set| set.state == self.state);
        sets.all(|set| self.only_spends(&set.value, is_never_negative))
    }

    fn only_spends<'m>(
        self,
        value: &'m Expr,
        is_never_negative: &mut dyn FnMut(&'m Expr) -> bool,
    ) -> bool {
        let budget = self.op();
        let spend = if self.more_is_better {
            Op::Subtract
        } else {
            Op::Add
        };
        let args = &value.args;
        if value.op == budget || !value.mentions(&budget) {
            true
        } else if value.op == spend {
            is_never_negative(&args[1])
                && !args[1].mentions(&budget)
                && self.only_spends(&args[0], is_never_negative)
        } else if value.op == Op::If {
            !args[0].mentions(&budget)
                && self.only_spends(&args[1], is_never_negative)
                && self.only_spends(&args[2], is_never_negative)
        } else {
            false
        }
    }
}

fn is_never_negative(amount: &Expr) -> bool {
    match amount.op {
        Op::Number(number) => number >= 0,
        Op::If => amount.args[1..].iter().all(is_never_negative),
        _ => false,
    }
}
