//! The flat engine: a breadth-first search for one state, and a cost that depends only on the cell entered.
//!
//! A cell is one byte: the cost of entering it, or 0 once it is claimed, and a bit for each probe that it
//! passes. The first move to touch a cell is then its cheapest, so no cost is stored or compared.
//! `--engine` counts it as part of `dense`.

mod inner_loops;
mod layout;
mod plan;
mod tiny;

use std::sync::Arc;

use smallvec::SmallVec;

use super::query::{CostFound, CostQuery};
use crate::Cell;
use crate::base::error::Fault;
use crate::base::pages::Pages;
use crate::base::shortcut::Shortcuts;
use crate::engine::{Method, Problem, Reason};
use crate::semantics::board::Size;
use crate::semantics::moves::Place;
use inner_loops::{Jumps, Lists};
use layout::Layout;
pub use plan::FlatPlan;
use tiny::Tiny;

/// Laying a plan out for tiny boards pays only once this many of one size have come in a row.
const REPEATS_BEFORE_TINY: u64 = 8;

pub struct FlatJob {
    plan: Arc<FlatPlan>,
    goal: Cell,
}

#[inline]
pub fn accept(plan: &Arc<FlatPlan>, problem: &Problem) -> Result<FlatJob, Reason> {
    CostQuery::fits(problem)?;
    match (
        problem.moves.goal_place(),
        problem.moves.model().query.goal.when(),
    ) {
        (&Place::At(goal), None) => Ok(FlatJob {
            plan: Arc::clone(plan),
            goal,
        }),
        (Place::Nowhere | Place::On(_, _) | Place::Anywhere, _) | (_, Some(_)) => {
            Err("the goal is not just one cell".into())
        }
    }
}

/// Where a search stands: at its starts, or wherever another engine left off.
#[derive(Default)]
pub struct Progress {
    pub settled: Vec<Patch>,
    /// Cells that are claimed, each with how much later than `cost` it is reached.
    pub waiting: SmallVec<[(Cell, u8); 2]>,
    pub cost: u64,
}

/// Some of the cells of a square, with a bit for each column in each row.
pub struct Patch {
    pub corner: Cell,
    pub rows: [u16; 16],
}

impl Patch {
    pub fn for_each(&self, mut visit: impl FnMut(Cell)) {
        for (row, mut bits) in (self.corner.row..).zip(self.rows) {
            while bits != 0 {
                visit(Cell::flat(
                    row,
                    self.corner.col + i64::from(bits.trailing_zeros()),
                ));
                bits &= bits - 1;
            }
        }
    }
}

/// What is kept from case to case.
#[derive(Default)]
pub struct FlatEngine {
    cells: Pages<u8>,
    lists: Lists,
    /// What `jumps` and `tiny` were made from. Each also knows the shape of board that it is for.
    plan: Option<Arc<FlatPlan>>,
    jumps: Option<Jumps>,
    tiny: Option<Tiny>,
    /// The size of the last tiny board, and how many before it had that size too.
    size: Size,
    repeats: u64,
}

impl FlatEngine {
    #[inline]
    pub fn run(&mut self, job: &FlatJob, query: &CostQuery) -> Result<CostFound, Fault> {
        self.take_plan(&job.plan);
        if let Some(tiny) = self.tiny_for(&job.plan, query) {
            query.shortcuts.note(Shortcuts::TINY_BOARD);
            return Ok(tiny.search(query, job.goal, job.plan.codes.level));
        }
        query
            .meter
            .afford(query.starts.len() * size_of::<(Cell, u8)>())?;
        let waiting = query.starts.iter().map(|start| (start.cell, 0)).collect();
        self.resume(
            job,
            query,
            &Progress {
                waiting,
                ..Progress::default()
            },
        )
    }

    pub fn resume(
        &mut self,
        job: &FlatJob,
        query: &CostQuery,
        from: &Progress,
    ) -> Result<CostFound, Fault> {
        self.take_plan(&job.plan);
        query.shortcuts.note(Shortcuts::FLAT_LOOP);
        let at_goal = from.waiting.iter().filter(|(cell, _)| *cell == job.goal);
        if let Some(cost) = at_goal.map(|&(_, wait)| from.cost + u64::from(wait)).min() {
            let cost = (cost <= query.limit).then_some(cost);
            return Ok(CostFound {
                cost,
                expanded: 0,
                method: Method::Flat,
            });
        }
        let layout = Layout::new(*query.frame, job.plan.padding);
        layout.afford(query.meter)?;
        self.jumps.take_if(|jumps| !jumps.is_for(&layout));
        let jumps = self
            .jumps
            .get_or_insert_with(|| Jumps::new(&job.plan, layout, query.shortcuts));
        let (cells, _) = self.cells.reuse(layout.len())?;
        let codes = &job.plan.codes;
        layout.paint(
            query.board,
            |kind| codes.by_kind[usize::from(kind)],
            |kinds, cells| codes.translate(kinds, cells),
            cells,
        );
        jumps.search(cells, &mut self.lists, from, job.goal, query)
    }

    #[inline]
    fn take_plan(&mut self, plan: &Arc<FlatPlan>) {
        if !self
            .plan
            .as_ref()
            .is_some_and(|known| Arc::ptr_eq(known, plan))
        {
            self.plan = Some(Arc::clone(plan));
            self.jumps = None;
            self.tiny = None;
        }
    }

    #[inline]
    fn tiny_for(&mut self, plan: &FlatPlan, query: &CostQuery) -> Option<&mut Tiny> {
        let board = query.board;
        let has_margin = query.frame.size != board.size;
        if !plan.is_unit
            || !Tiny::fits(board)
            || has_margin
            || !query.shortcuts.allows(Shortcuts::TINY_BOARD)
        {
            return None;
        }
        self.repeats = if self.size == board.size {
            self.repeats + 1
        } else {
            0
        };
        self.size = board.size;
        self.tiny.take_if(|tiny| !tiny.is_for(board));
        if self.tiny.is_none() && self.repeats >= REPEATS_BEFORE_TINY {
            self.tiny = Some(Tiny::new(plan, board));
        }
        self.tiny.as_mut()
    }
}
