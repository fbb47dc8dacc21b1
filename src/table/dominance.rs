//! Finds a budget: a state of which having more never hurts, such as lives left or letters typed.

use crate::model::expr::{Expr, Op, Trend};
use crate::model::{Domain, Model, Move};

#[derive(Clone, Copy, Debug)]
pub struct Budget {
    pub state: usize,
    /// Whether it counts what is left, rather than what is spent.
    pub more_is_better: bool,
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

    pub fn find(model: &Model) -> Option<Self> {
        // With more left, a forced move might become legal and rule out the others.
        let ranges = (0..model.states.len())
            .filter(|&state| matches!(model.states[state].domain, Domain::Range(..)));
        let mut candidates = ranges.flat_map(|state| {
            [true, false].map(|more_is_better| Self {
                state,
                more_is_better,
            })
        });
        candidates.find(|budget| {
            !model.has_forced_move() && (budget.holds_in(model) || budget.counts_progress(model))
        })
    }

    /// A counter that only moves which stay put advance, by one, and that nothing else looks at but a goal
    /// that wants it high. Whoever is ahead can follow any route of one behind, leaving out those moves.
    fn counts_progress(self, model: &Model) -> bool {
        let own = Op::State(self.state);
        let only_advances = |rule: &Move| {
            let adds_one = |value: &Expr| {
                value.op == Op::Add && value.args[0].op == own && value.args[1].op == Op::Number(1)
            };
            rule.stays()
                && matches!(&rule.sets[..], [set] if set.state == self.state && adds_one(&set.value))
        };
        let others = || model.moves.iter().filter(|rule| !only_advances(rule));
        let mut other_sets = others()
            .flat_map(|rule| &rule.sets)
            .chain(model.tiles.iter().flat_map(|tile| &tile.sets));
        self.more_is_better
            && model
                .query
                .goal
                .when()
                .is_some_and(|when| when.trend(&own) == Trend::Rising)
            && other_sets.all(|set| set.state != self.state)
            && others()
                .flat_map(Move::exprs)
                .chain(model.tile_exprs())
                .all(|expr| !expr.mentions(&own))
    }

    fn holds_in(self, model: &Model) -> bool {
        let own = Op::State(self.state);
        let welcome = if self.more_is_better {
            Trend::Rising
        } else {
            Trend::Falling
        };
        // With more left, a slide might go further.
        let slides = model.moves.iter().any(|rule| rule.slides());
        let is_harmless =
            |guard: &Expr| !guard.mentions(&own) || guard.trend(&own) == welcome && !slides;
        let tile_guards = model.tiles.iter().flat_map(|tile| &tile.guards);
        let mut guards = model
            .moves
            .iter()
            .flat_map(|rule| rule.guards())
            .chain(tile_guards)
            .chain(model.query.goal.when());
        let amounts = model.tiles.iter().flat_map(|tile| tile.amounts());
        let mut others = model
            .moves
            .iter()
            .flat_map(|rule| rule.course())
            .chain(amounts);
        let sets = || model.assignments();
        guards.all(is_harmless)
            && others.all(|expr| !expr.mentions(&own))
            && sets().all(|set| {
                if set.state == self.state {
                    self.only_spends(&set.value)
                } else {
                    !set.value.mentions(&own)
                }
            })
            && sets().any(|set| set.value.mentions(&own))
    }

    /// Whether the new value keeps the order of old ones, and cannot run out at the generous end.
    fn only_spends(self, value: &Expr) -> bool {
        let own = Op::State(self.state);
        let spend = if self.more_is_better {
            Op::Subtract
        } else {
            Op::Add
        };
        match &value.args[..] {
            _ if value.op == own || !value.mentions(&own) => true,
            [
                rest,
                Expr {
                    op: Op::Number(0..),
                    ..
                },
            ] if value.op == spend => self.only_spends(rest),
            [test, one, other] if value.op == Op::If => {
                !test.mentions(&own) && self.only_spends(one) && self.only_spends(other)
            }
            _ => false,
        }
    }
}
