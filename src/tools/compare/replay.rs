//! Looks for a route whose answer is the text.

use std::collections::BTreeSet;

use super::reading::TemplateMatch;
use super::template::Template;
use super::text::{Boundary, Text};
use super::unless_faulty;
use super::walk::{RouteScope, RouteWalk};
use crate::base::error::Fault;
use crate::engine::Arrival;
use crate::lang::model::Goal;
use crate::lang::model::expr::{Fact, Op};
use crate::semantics::eval::Facts;
use crate::semantics::moves::{Moves, Position};
use crate::{Answer, Cell, Solution};

/// What writing an answer takes for each move, in simple steps.
const STEPS_PER_MOVE: usize = 8;

/// An answer that has a route, and the place in the text where it should stand.
pub struct AnswerTarget<'t> {
    pub solution: &'t Solution,
    pub answer: &'t Answer,
    /// What the output sees, but for the route.
    pub facts: &'t Facts,
    pub text: Text<'t>,
    pub from: Boundary,
    /// Whether the rules as written remember no destroyed tile, and have no other state.
    pub has_only_surcharges: bool,
}

impl AnswerTarget<'_> {
    /// Adds to `ends` where the answer ends in the text, for the first route that prints it or, with
    /// `finds_all`, for each. If it succeeds and adds nothing, no route prints the text.
    pub fn find_ends(
        &self,
        template: &Template,
        finds_all: bool,
        moves: &mut Moves,
        ends: &mut BTreeSet<Boundary>,
    ) -> Result<(), Fault> {
        let scope = if template.takes_any_route {
            RouteScope::Legal
        } else {
            RouteScope::Cheapest
        };
        let counted_cells = self.counted_cells(moves);
        let reading = TemplateMatch::new(template, self, moves)?;
        let mut walk = RouteWalk::new(template, &reading, self, scope, moves)?;
        while let Some((index, at, _)) = walk.next()? {
            let may_cost_more =
                scope == RouteScope::Legal || walk.moves.model().query.goal.cost().is_some();
            if !may_cost_more && at.cost != self.facts.cost {
                continue;
            }
            let most_cost = if scope == RouteScope::Legal {
                walk.moves.cost_limit()
            } else {
                self.facts.cost
            };
            let Some(cost) = self
                .cost_of_ending(at, walk.moves)?
                .filter(|&cost| cost <= most_cost)
            else {
                continue;
            };
            if counted_cells
                .first()
                .is_some_and(|&cell| !walk.moves.stands_on(at, cell))
            {
                continue;
            }
            let trail = walk.trail(index);
            walk.spend(trail.hops.len() * STEPS_PER_MOVE)?;
            let arrival = Arrival {
                target: self.facts.target,
                cost: Some(cost),
                trail: Some(Box::new(trail)),
                routes: self.facts.routes,
                residues: self.facts.residues.clone(),
                cheapest: self.facts.cheapest.clone(),
            };
            let written = Answer::new(walk.moves, self.facts.clone(), &arrival, false);
            let Some(written) = unless_faulty(written)? else {
                continue;
            };
            if let Some(end) = self.text.fit(self.from, written.text()) {
                ends.insert(end);
                if !finds_all {
                    return Ok(());
                }
            }
            walk.spend(written.text().len())?;
        }
        if counted_cells.len() > 1 {
            let message =
                "`routes` and `cheapest` are known only for the first of the farthest cells";
            return Err(Fault::plain(message).limit());
        }
        walk.fault.map_or(Ok(()), Err)
    }

    /// What a route for this answer costs if it ends here, if it may.
    pub fn cost_of_ending(&self, at: Position, moves: &mut Moves) -> Result<Option<i64>, Fault> {
        let may_end = match moves.model().query.goal {
            Goal::First { .. } => return moves.cost_of_ending(at),
            Goal::Each(_) => (self.facts.target).is_some_and(|goal| moves.stands_on(at, goal)),
            Goal::Farthest(_) => {
                let mut cells = moves.piece_cells(at.state).chain([at.cell]);
                cells.any(|cell| self.is_farthest(cell, moves))
            }
        };
        Ok(may_end.then_some(at.cost))
    }

    fn is_farthest(&self, cell: Cell, moves: &Moves) -> bool {
        self.solution.distance(cell) == self.answer.cost()
            && moves.goal_place().contains(cell, moves.machine())
    }

    /// Under `goal farthest`, the first two cells that the output's `routes` or `cheapest` could be about.
    fn counted_cells(&self, moves: &Moves) -> Vec<Cell> {
        let model = moves.model();
        let prints = |fact| model.prints(&Op::Fact(fact));
        if !matches!(model.query.goal, Goal::Farthest(_))
            || !prints(Fact::Routes) && !model.prints(&Op::RoutesModulo) && !prints(Fact::Cheapest)
        {
            return Vec::new();
        }
        let cells = moves.board().size.iter();
        cells
            .filter(|&cell| self.is_farthest(cell, moves))
            .take(2)
            .collect()
    }
}
