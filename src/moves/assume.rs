//! Runs a move with no real position, from `(0, 0)`, knowing only its state and the kinds of a cell or two.
//!
//! This is how the table is made, so that it needs no second account of what a move means.

use std::ops::RangeInclusive;

use super::step::Walk;
use super::{Landing, Moves, StateId, VariantId};
use crate::cell::Offset;
use crate::eval::{Assumption, Stop};
use crate::model::Move;
use crate::model::alphabet::Kind;
use crate::model::expr::Expr;

/// What is assumed.
#[derive(Clone, Copy)]
pub struct Given {
    pub variant: VariantId,
    pub state: StateId,
    /// One bit for each state whose value may be used.
    pub known_states: u128,
    /// The kind of the cell left.
    pub here: Option<Kind>,
    /// The kind of one more cell.
    pub other: Option<(Offset, Kind)>,
}

impl Given {
    pub fn with(self, offset: Offset, kind: Kind) -> Self {
        Self {
            other: Some((offset, kind)),
            ..self
        }
    }
}

/// A guard that the assumption does not decide.
pub struct Undecided<'a> {
    pub guard: &'a Expr,
    /// The cell whose kind it asked for, if that is why.
    pub needs: Option<Offset>,
}

/// What came of a move of one step, taking every undecided guard to hold.
pub struct Trial<'a> {
    /// The step's `cost each`, if the step is legal.
    pub step_cost: Option<i64>,
    /// Whether every guard up to the end of the step was decided.
    pub is_step_decided: bool,
    pub landing: Result<Option<Landing>, Stop>,
    /// Whether the landing ran a `set`.
    pub assigns: bool,
    pub undecided: Vec<Undecided<'a>>,
}

impl<'a> Moves<'a> {
    fn assuming<T>(&mut self, given: Given, run: impl FnOnce(&mut Self, &'a Move) -> T) -> T {
        let here = given.here.map(|kind| (Offset::STAY, kind));
        let kinds = here.into_iter().chain(given.other).collect();
        self.machine.assume(Some(Assumption {
            kinds,
            states: given.known_states,
        }));
        self.undecided.clear();
        self.take_state(given.state);
        let rule = self.begin_move(given.variant, Offset::STAY);
        let result = run(self, rule);
        self.machine.assume(None);
        result
    }

    /// Whether the leading guards hold, if the assumption decides that.
    pub fn assumed_leading(&mut self, given: Given) -> Option<bool> {
        self.assuming(given, |moves, rule| {
            let holds = moves.holds(&rule.leading).ok()?;
            (!holds || moves.undecided.is_empty()).then_some(holds)
        })
    }

    /// The offset of the first step.
    pub fn assumed_offset(&mut self, given: Given) -> Result<Offset, Stop> {
        self.assuming(given, |moves, _| {
            moves.next_cell(given.variant, Offset::STAY)
        })
    }

    /// The range of a counted `repeat`.
    pub fn assumed_range(
        &mut self,
        given: Given,
        least: &Expr,
        most: Option<&Expr>,
    ) -> Result<RangeInclusive<i64>, Stop> {
        self.assuming(given, |moves, _| moves.range(least, most))
    }

    /// One of the move's own guards, for a step to `there`.
    pub fn assumed_guard(
        &mut self,
        given: Given,
        guard: &Expr,
        there: Offset,
    ) -> Result<bool, Stop> {
        self.assuming(given, |moves, rule| {
            if !rule.leading.iter().any(|own| std::ptr::eq(own, guard)) {
                moves.machine.see_step(Offset::STAY, there);
            }
            moves.machine.test(guard)
        })
    }

    /// Makes the whole move, with one step to `there`.
    pub fn assumed_step(&mut self, given: Given, there: Offset) -> Trial<'a> {
        let mut step_cost = None;
        let mut is_step_decided = false;
        let landing = self.assuming(given, |moves, rule| {
            if !moves.holds(&rule.leading)? {
                return Ok(None);
            }
            let Some(step) = moves.step(rule, Offset::STAY, there)? else {
                return Ok(None);
            };
            step_cost = Some(step.cost);
            is_step_decided = moves.undecided.is_empty();
            moves.finish(&Walk::of_one(given.variant, step))?;
            Ok(moves.landings.pop())
        });
        Trial {
            step_cost,
            is_step_decided,
            landing,
            assigns: self.assigned,
            undecided: std::mem::take(&mut self.undecided),
        }
    }

    /// Whether the goal's `when` holds in this state, if the state alone decides that.
    pub fn state_meets_goal(&mut self, state: StateId) -> Option<bool> {
        let Some(when) = self.model().query.goal.when() else {
            return Some(true);
        };
        self.machine.assume(Some(Assumption {
            states: u128::MAX,
            ..Assumption::default()
        }));
        self.take_state(state);
        self.machine.stand(Offset::STAY);
        let meets = self.machine.test(when);
        self.machine.assume(None);
        meets.ok()
    }
}
