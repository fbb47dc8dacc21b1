//! Dijkstra's search over `Moves::each`, with hashed labels. It can run any rules.

mod answers;
mod count;
mod dominance;
mod labels;
mod run;

use super::{Outcome, Problem, Request};
use crate::Cell;
use crate::base::error::Fault;
use crate::base::queue::Queue;
use crate::base::shortcut::Shortcuts;
use crate::lang::analysis::Budget;
use crate::lang::model::expr::Expr;
use crate::semantics::eval::Frame;
use crate::semantics::moves::{Position, StateId};

/// Stands for every cell off the frame, where that is the goal.
const BEYOND: u32 = u32::MAX;

/// A cell in a state.
#[derive(Clone, Copy, Debug, Default, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub struct HashedNode {
    pub state: StateId,
    /// Its rank in the frame, or `BEYOND`.
    pub cell: u32,
}

impl HashedNode {
    #[inline]
    fn new(cell: Cell, state: StateId, frame: &Frame) -> Self {
        let cell = if frame.contains(cell) {
            frame.rank(cell) as u32
        } else {
            BEYOND
        };
        Self { state, cell }
    }
}

/// A node with a cost at which it was reached.
#[derive(Clone, Copy, Debug, Default, Eq, Ord, PartialEq, PartialOrd)]
pub struct Settled {
    pub node: HashedNode,
    pub cost: u64,
}

impl Settled {
    /// The cell must not be `BEYOND`.
    #[inline]
    fn position(&self, frame: &Frame) -> Position {
        Position {
            cell: frame.cell(self.node.cell as usize),
            state: self.node.state,
            cost: self.cost as i64,
        }
    }
}

/// What is kept from case to case.
#[derive(Default)]
pub struct Dijkstra {
    queue: Queue<Settled>,
}

struct Task<'t> {
    starts: &'t [Position],
    request: Request,
    frame: Frame,
    budget: Option<Budget>,
    estimate: Option<&'t Expr>,
    /// In place of the goal: cells to answer for, and to go on from none of. In reading order.
    stops: Option<&'t [Cell]>,
}

impl Dijkstra {
    /// With `stops`, it gives an arrival for each of them, by routes that pass none.
    pub fn run(&mut self, problem: &mut Problem, stops: Option<&[Cell]>) -> Result<Outcome, Fault> {
        let estimate = (problem.request.estimate(problem.moves.model()))
            .filter(|_| stops.is_none() && problem.moves.shortcuts().take(Shortcuts::ESTIMATE));
        // Dominated arrivals lie on routes that have to be counted too.
        let prunes = estimate.is_none()
            && !problem.request.needs_all_routes()
            && problem.moves.shortcuts().allows(Shortcuts::DOMINANCE);
        let budget = if prunes {
            (Budget::all(problem.moves.model()).into_iter()).find(|budget| budget.stays_in_range)
        } else {
            None
        };
        let task = Task {
            starts: problem.starts,
            request: problem.request,
            frame: *problem.moves.frame(),
            budget,
            estimate,
            stops,
        };
        self.queue.clear();
        run::search(problem.moves, &mut self.queue, &task)
    }
}
