//! Looks for a route whose answer is the text.

use super::clues::Clues;
use super::diagnosis;
use super::text::Text;
use super::walk::{Scope, Walk};
use crate::error::Fault;
use crate::eval::Facts;
use crate::meter::Clock;
use crate::model::Goal;
use crate::moves::{Moves, Position, Trail};
use crate::search::Arrival;
use crate::{Answer, Case, Error, Options, Route, Rules, Solution, Solver};

pub struct Replay<'a> {
    solver: Solver<'a>,
}

/// The case that the solver has loaded.
pub struct Solved {
    solution: Solution,
    facts: Facts,
}

/// One answer of a solved case, and the text that is to be it.
pub struct Target<'t> {
    solved: &'t Solved,
    pub own: &'t Answer,
    pub text: &'t Text<'t>,
    /// Those of `own`, without its labels.
    pub facts: Facts,
}

impl<'a> Replay<'a> {
    pub fn new(rules: &'a Rules, options: &Options, clock: Clock) -> Self {
        let is_farthest = matches!(rules.model().query.goal, Goal::Farthest(_));
        let options = options.clone().route(true).distances(is_farthest);
        Self {
            solver: Solver::with_clock(rules, &options, clock),
        }
    }

    /// Solves a case again, which leaves its moves at hand.
    pub fn load(&mut self, case: &Case<'a>) -> Result<Solved, Error> {
        let solution = self.solver.solve(case)?;
        self.solver
            .prepare(case, |_, _| {})
            .map_err(|fault| case.error(fault))?;
        let facts = solution.facts(case.rules.model(), case.number());
        Ok(Solved { solution, facts })
    }

    /// How many units the `nth` answer of the case takes, if some route gives the next ones.
    /// `known` is how many the solver's own takes.
    pub fn fit(
        &mut self,
        solved: &Solved,
        nth: usize,
        text: &Text,
        known: Option<usize>,
    ) -> Result<Option<usize>, Fault> {
        let moves = &mut self.solver.runner.moves;
        let target = Target::new(solved, nth, text);
        let clues = Clues::find(moves, &target.facts, target.own, text)?;
        let takes_any = text.comparison.any_route && clues.shown.is_a_route();
        let seeks_longest = takes_any && clues.listing.is_some();
        if known.is_some() && !seeks_longest {
            return Ok(known);
        }
        let scope = if takes_any {
            Scope::Legal
        } else {
            Scope::Cheapest(target.facts.cost)
        };
        let offsets = clues
            .listing
            .as_ref()
            .map_or(0..=0, |listing| listing.offsets.clone());
        let mut walk = Walk::new(&clues, &target, text.squeezed_rest(), scope);
        walk.start(moves, offsets)?;
        let mut taken = known;
        while let Some(index) = walk.next(moves)? {
            let at = walk.position(index);
            let is_final =
                (takes_any || at.cost == target.facts.cost) && target.ends_at(at, moves)?;
            if is_final {
                taken = taken.max(text.fit(&target.answer(walk.trail(index), at, moves)?));
                if taken.is_some() && !seeks_longest {
                    break;
                }
            }
        }
        Ok(taken)
    }

    /// What is wrong with the route that the text lists, where that can be told.
    pub fn diagnose(&mut self, solved: &Solved, nth: usize, text: &Text) -> Option<String> {
        let moves = &mut self.solver.runner.moves;
        let target = Target::new(solved, nth, text);
        diagnosis::reason(moves, &target)
    }
}

impl<'t> Target<'t> {
    fn new(solved: &'t Solved, nth: usize, text: &'t Text<'t>) -> Self {
        let own = &solved.solution.answers()[nth];
        let facts = Facts {
            target: own.goal(),
            cost: own.cost().unwrap_or(0),
            routes: own.routes(),
            cheapest: own.cheapest(),
            stops: own.route().map(Route::stops).unwrap_or_default(),
            ..solved.facts.clone()
        };
        Self {
            solved,
            own,
            text,
            facts,
        }
    }

    /// Whether a route for this answer may end here, whatever it costs.
    pub fn ends_at(&self, at: Position, moves: &mut Moves) -> Result<bool, Fault> {
        Ok(match moves.model().query.goal {
            Goal::First { .. } => moves.is_goal(at)?,
            Goal::Each(_) => self
                .own
                .goal()
                .is_some_and(|goal| moves.stands_on(at, goal)),
            Goal::Farthest(_) => {
                let is_farthest = |cell| self.solved.solution.distance(cell) == self.own.cost();
                let stands_farthest = moves
                    .piece_cells(at.state)
                    .chain([at.cell])
                    .any(is_farthest);
                stands_farthest && moves.is_goal(at)?
            }
        })
    }

    /// What the rules print for a route that ends at `end`.
    fn answer(&self, trail: Trail, end: Position, moves: &mut Moves) -> Result<String, Fault> {
        let arrival = Arrival {
            target: self.own.goal(),
            cost: Some(end.cost),
            trail: Some(Box::new(trail)),
            routes: self.own.routes(),
            cheapest: self.own.cheapest(),
        };
        Ok(
            Answer::new(moves, self.solved.facts.clone(), &arrival, false)?
                .text()
                .into(),
        )
    }
}
