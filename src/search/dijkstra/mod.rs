//! Dijkstra's search, which runs any rules. `dense` and `sparse` differ only in where it keeps its labels.

mod answers;
mod count;
mod dominance;
mod expand;
mod labels;
mod program;
mod relax;
mod run;

use std::sync::Arc;

use super::buffer::Buffer;
use super::layout::{CellIndex, Layout};
use super::{Outcome, Problem, Request};
use crate::Cell;
use crate::analysis::Budget;
use crate::error::Fault;
use crate::meter::Account;
use crate::moves::{Position, StateId, cost_overflow};
use crate::table::CompleteTable;
use labels::{Arrays, Sparse};
use run::Scratch;

/// A cell of the layout, in a state.
#[derive(Clone, Copy, Debug, Default, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub struct Node {
    pub state: StateId,
    pub cell: CellIndex,
}

/// A node with a cost at which it was reached.
#[derive(Clone, Copy, Debug, Default, Eq, Ord, PartialEq, PartialOrd)]
pub struct Reached {
    pub node: Node,
    pub cost: u64,
}

impl Reached {
    /// The cell must not be `BEYOND`.
    #[inline]
    fn position(&self, layout: &Layout) -> Position {
        Position {
            cell: layout.cell(self.node.cell),
            state: self.node.state,
            cost: self.cost as i64,
        }
    }
}

pub struct Job {
    /// If costs outgrow the array, the labels are hashed after all.
    pub uses_array: bool,
    pub complete: Option<Arc<CompleteTable>>,
    pub budget: Option<Budget>,
}

/// What is kept from case to case.
#[derive(Default)]
pub struct Dijkstra {
    arrays: Arrays,
    scratch: Scratch,
    kinds: Buffer,
    /// The board and the layout that `kinds` holds.
    painted: Option<(u64, Layout)>,
    /// Whether the last case had costs that needed 64 bits.
    needs_wide_costs: bool,
}

struct Task<'t> {
    starts: &'t [Position],
    request: Request,
    layout: Layout,
    complete: Option<&'t CompleteTable>,
    budget: Option<Budget>,
    /// In place of the goal: cells to answer for, and to go on from none of.
    stops: Option<&'t [Cell]>,
}

#[inline]
fn layout(problem: &Problem) -> Layout {
    Layout::new(*problem.moves.frame(), problem.table.terms().padding)
}

#[inline]
pub fn fits_array(problem: &Problem) -> bool {
    array_states::<u32>(problem).is_some()
}

/// The states that an array of these costs must have room for, if it fits in memory.
#[inline]
fn array_states<Cost>(problem: &Problem) -> Option<usize> {
    let moves = &problem.moves;
    let states = moves.states().bound(moves.frame().size.cells());
    let nodes = states.saturating_mul(layout(problem).len() as u64);
    let parent = if problem.request.route {
        size_of::<u32>()
    } else {
        0
    };
    let needed = nodes.saturating_mul((size_of::<Cost>() + parent) as u64);
    // A quarter is left for the queue. With one state, hashing could only take more.
    let fits = needed <= moves.meter().allowed() / 4 * 3 || states == 1;
    (nodes <= u32::MAX.into() && fits).then_some(states as usize)
}

impl Dijkstra {
    pub fn run(&mut self, job: &Job, problem: &mut Problem) -> Result<Outcome, Fault> {
        let task = Task {
            starts: problem.starts,
            request: problem.request,
            layout: layout(problem),
            complete: job.complete.as_deref(),
            budget: job.budget,
            stops: None,
        };
        self.run_task(&task, job.uses_array, problem)
    }

    /// Gives an arrival for each of these cells, by routes that pass none of them.
    pub fn run_to_stops(
        &mut self,
        problem: &mut Problem,
        stops: &[Cell],
    ) -> Result<Outcome, Fault> {
        let task = Task {
            starts: problem.starts,
            request: problem.request,
            layout: layout(problem),
            complete: None,
            budget: None,
            stops: Some(stops),
        };
        self.run_task(&task, true, problem)
    }

    fn run_task(
        &mut self,
        task: &Task,
        uses_array: bool,
        problem: &mut Problem,
    ) -> Result<Outcome, Fault> {
        problem.moves.meter_mut().release(Account::Search);
        self.paint(task.layout, problem)?;
        if uses_array && let Some(outcome) = self.run_in_array(task, problem)? {
            return Ok(outcome);
        }
        let labels = Sparse::new(task.request.route);
        let kinds = self.kinds.items(task.layout.len());
        run::search(
            labels,
            kinds,
            &mut self.scratch,
            problem.moves,
            problem.table,
            task,
        )?
        .ok_or_else(cost_overflow)
    }

    /// `None` if the costs grew too great for an array that fits.
    fn run_in_array(
        &mut self,
        task: &Task,
        problem: &mut Problem,
    ) -> Result<Option<Outcome>, Fault> {
        let cells = task.layout.len();
        let kinds = self.kinds.items(cells);
        if !self.needs_wide_costs
            && let Some(states) = array_states::<u32>(problem)
        {
            let labels = self
                .arrays
                .labels::<u32>(cells, states, task.request.route)?;
            if let Some(outcome) = run::search(
                labels,
                kinds,
                &mut self.scratch,
                problem.moves,
                problem.table,
                task,
            )? {
                return Ok(Some(outcome));
            }
        }
        let states = array_states::<u64>(problem);
        self.needs_wide_costs = states.is_some();
        let Some(states) = states else {
            return Ok(None);
        };
        let labels = self
            .arrays
            .labels::<u64>(cells, states, task.request.route)?;
        let outcome = run::search(
            labels,
            kinds,
            &mut self.scratch,
            problem.moves,
            problem.table,
            task,
        )?;
        outcome.ok_or_else(cost_overflow).map(Some)
    }

    fn paint(&mut self, layout: Layout, problem: &Problem) -> Result<(), Fault> {
        let board = problem.moves.board();
        layout.afford(problem.moves.meter())?;
        if self.painted.take() != Some((board.id, layout)) {
            self.kinds.reserve::<u8>(layout.len())?;
            layout.paint(
                board,
                |kind| kind,
                |kinds, cells| cells.copy_from_slice(kinds),
                self.kinds.items(layout.len()),
            );
        }
        self.painted = Some((board.id, layout));
        Ok(())
    }
}
