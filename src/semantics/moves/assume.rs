//! Runs a move with no real position, from `(0, 0)`, knowing only its state and the kind of one cell.
//!
//! This is how the table is made, so that it needs no second account of what a move means.

use super::step::Walk;
use super::{Landing, Moves, StateId, VariantId};
use crate::base::cell::Offset;
use crate::lang::model::Move;
use crate::lang::model::alphabet::Kind;
use crate::lang::model::expr::Expr;
use crate::semantics::eval::{Assumption, Stop};

/// What is assumed.
#[derive(Clone, Copy)]
pub struct Given {
    pub variant: VariantId,
    pub state: StateId,
    /// One bit for each state whose value may be used.
    pub known_states: u128,
    /// One cell, by its offset from `here`, and its kind.
    pub cell: Option<(Offset, Kind)>,
}

impl Given {
    pub fn with(self, offset: Offset, kind: Kind) -> Self {
        Self {
            cell: Some((offset, kind)),
            ..self
        }
    }
}

/// What came of a move of one step, taking every undecided guard to hold.
pub struct Trial<'a> {
    pub landing: Result<Option<Landing>, Stop>,
    /// Whether the landing ran a `set`.
    pub assigns: bool,
    /// The guards that the assumption does not decide.
    pub undecided: Vec<&'a Expr>,
}

impl<'a> Moves<'a> {
    fn assuming<T>(&mut self, given: Given, run: impl FnOnce(&mut Self, &'a Move) -> T) -> T {
        self.assuming_cells(given, given.cell.as_slice(), run)
    }

    /// These cells take the place of the one that is given.
    fn assuming_cells<T>(
        &mut self,
        given: Given,
        cells: &[(Offset, Kind)],
        run: impl FnOnce(&mut Self, &'a Move) -> T,
    ) -> T {
        self.machine.assume(Some(Assumption {
            cells: cells.into(),
            states: given.known_states,
        }));
        self.undecided.clear();
        self.take_state(given.state);
        let rule = self.begin_move(given.variant, Offset::STAY);
        let result = run(self, rule);
        self.machine.assume(None);
        result
    }

    /// Whether the assumption is enough to tell that a leading guard fails.
    pub fn fails_leading_guards(&mut self, given: Given) -> bool {
        self.assuming(given, |moves, rule| moves.holds(&rule.leading) == Ok(false))
    }

    /// The offset of the first step.
    pub fn assumed_offset(&mut self, given: Given) -> Result<Offset, Stop> {
        self.assuming(given, |moves, _| {
            moves.next_cell(given.variant, Offset::STAY)
        })
    }

    /// One of the move's own guards, for a step to `there`.
    pub fn assumed_guard(
        &mut self,
        given: Given,
        guard: &Expr,
        there: Offset,
    ) -> Result<bool, Stop> {
        self.assuming(given, |moves, rule| {
            if !rule
                .leading
                .iter()
                .any(|leading| std::ptr::eq(leading, guard))
            {
                moves.machine.see_step(Offset::STAY, there);
            }
            moves.machine.test(guard)
        })
    }

    /// Makes the whole move, with one step to `there`.
    pub fn assumed_step(&mut self, given: Given, there: Offset) -> Trial<'a> {
        self.assumed_step_among(given, given.cell.as_slice(), there)
    }

    /// The same, knowing the kinds of several cells.
    pub fn assumed_step_among(
        &mut self,
        given: Given,
        cells: &[(Offset, Kind)],
        there: Offset,
    ) -> Trial<'a> {
        let landing = self.assuming_cells(given, cells, |moves, rule| {
            if !moves.holds(&rule.leading)? {
                return Ok(None);
            }
            let Some(step) = moves.step(rule, Offset::STAY, there)? else {
                return Ok(None);
            };

            moves.finish(&Walk::of_one(given.variant, step))?;
            Ok(moves.landings.pop())
        });
        Trial {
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
