//! What is asked of a position besides its moves: the goal, the estimate, and what is drawn.

use super::{Moves, Position, Trail};
use crate::Cell;
use crate::base::error::Fault;
use crate::lang::model::expr::{Expr, Uses};
use crate::semantics::eval::heap::NEVER;

impl Moves<'_> {
    /// Makes clauses see a position, with no move under way.
    #[inline]
    fn see(&mut self, at: Position) -> Result<(), Fault> {
        self.take_state(at.state);
        self.machine.stand(at.cell);
        self.machine.set_elapsed(at.cost);
        if self.has_pieces() {
            self.machine.show_pieces()?;
        }
        Ok(())
    }

    /// Whether a route may end here. Under `goal each` and `goal farthest`, whether the cell is one of those asked about.
    #[inline]
    pub fn is_goal(&mut self, at: Position) -> Result<bool, Fault> {
        Ok(self.cost_of_ending(at)?.is_some())
    }

    /// What a route that ends here costs in all, if one may. That may be past the limit.
    #[inline]
    pub fn cost_of_ending(&mut self, at: Position) -> Result<Option<i64>, Fault> {
        let goal = &self.model().query.goal;
        let paid = if self.has_pieces() {
            self.least_paid_by_pieces(at)?
        } else if !self.goal_place().contains(at.cell, &self.machine)
            && self.frame().contains(at.cell)
        {
            // A move lands off the frame only if that is the goal.
            None
        } else if goal.when().is_none() && goal.cost().is_none() {
            Some(0)
        } else {
            self.see(at)?;
            self.paid_for_goal()?
        };
        match paid {
            Some(paid) if !self.model().query.minimize_max => {
                super::add_costs(at.cost, paid).map(Some)
            }
            paid => Ok(paid.map(|paid| paid.max(at.cost))),
        }
    }

    /// Whether the goal's `when` holds, for a goal that has no `cost`. Its place is the caller's to check.
    #[inline]
    pub fn meets_goal(&mut self, at: Position) -> Result<bool, Fault> {
        self.see(at)?;
        Ok(self.paid_for_goal()?.is_some())
    }

    /// The goal's `cost`, if its `when` holds. Its place is the caller's to check.
    fn paid_for_goal(&mut self) -> Result<Option<i64>, Fault> {
        let goal = &self.model().query.goal;
        Ok(match (self.holds(goal.when())?, goal.cost()) {
            (true, Some(cost)) => self.amount(cost)?,
            (holds, _) => holds.then_some(0),
        })
    }

    fn least_paid_by_pieces(&mut self, at: Position) -> Result<Option<i64>, Fault> {
        let goal = &self.model().query.goal;
        let uses = Uses::of(goal.when().into_iter().chain(goal.cost()));
        let is_same_for_all = !uses.intersects(Uses::HERE | Uses::TILE_COST);
        self.see(at)?;
        let mut least = None;
        for piece in 0..self.machine.pieces().len() {
            let here = self.machine.pick_piece(piece);
            if !self.goal_place().contains(here, &self.machine) {
                continue;
            }
            self.machine.stand(here);
            least = self.paid_for_goal()?.into_iter().chain(least).min();
            if is_same_for_all || least.is_some() && goal.cost().is_none() {
                break;
            }
        }
        Ok(least)
    }

    /// `None` for `never`.
    pub fn estimate(&mut self, estimate: &Expr, at: Position) -> Result<Option<i64>, Fault> {
        self.see(at)?;
        Ok(Some(self.machine.constant(estimate)?).filter(|&value| value != NEVER))
    }

    /// Fails if a route that was found costs less, from any of its positions on, than the estimate says.
    pub fn check_estimate(&mut self, estimate: &Expr, trail: &Trail) -> Result<(), Fault> {
        let positions = self.positions(trail);
        let last = positions[positions.len() - 1];
        let total = self.cost_of_ending(last)?.unwrap_or(last.cost);
        for (moves, at) in positions.into_iter().enumerate() {
            let (promised, rest) = (self.estimate(estimate, at)?, total - at.cost);
            if promised.is_none_or(|promised| promised > rest) {
                let promised = promised.map_or("`never`".into(), |promised| promised.to_string());
                let moves = crate::base::error::counted(moves, "move");
                let message = format!(
                    "the estimate is {promised} after {moves} of a route, whose rest costs only {rest}"
                );
                return Err(Fault::at(estimate.span, message).label("too high").help(
                    "an estimate must never be more than the least cost from there to the end",
                ));
            }
        }
        Ok(())
    }

    /// The cells that the `draw` statements name, each with its symbol. A later one is drawn over an earlier one.
    pub fn drawn(&mut self, at: Position) -> Result<Vec<(Cell, char)>, Fault> {
        let mut drawn = Vec::new();
        for drawing in &self.model().drawings {
            self.see(at)?;
            let (collection, _) = drawing.cells.ty.items().expect("it is a set or a list");
            let members = self.machine.members(&drawing.cells, collection)?;
            let cells = members
                .iter()
                .map(|&member| self.machine.heap().cell(member));
            drawn.extend(
                cells
                    .filter(|&cell| self.frame().contains(cell))
                    .map(|cell| (cell, drawing.symbol)),
            );
        }
        Ok(drawn)
    }
}
