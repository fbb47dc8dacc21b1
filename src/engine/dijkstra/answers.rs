//! What a finished search can tell.

use std::sync::Arc;

use super::labels::HashedLabels;
use super::{BEYOND, HashedNode, Settled, Task, count};
use crate::Cell;
use crate::base::error::Fault;
use crate::engine::Method;
use crate::engine::answers::{RouteEnd, Searched};
use crate::semantics::moves::{Moves, Position, StateId, Trail};

/// Stands for whichever cell off the frame a route ends on.
const OFF_THE_FRAME: Cell = Cell::new(-1, 0, 0);

pub(super) struct Answers<'r> {
    pub labels: &'r HashedLabels,
    pub task: &'r Task<'r>,
    /// The cheapest goal, where one is sought.
    pub best: Option<Settled>,
    /// The least cost of each cell and the state that has it, where every cell's is wanted.
    pub by_cell: &'r [(u64, StateId)],
    pub expanded: u64,
}

impl Searched for Answers<'_> {
    type Node = HashedNode;

    fn best(&self) -> Option<RouteEnd<HashedNode>> {
        self.best
            .map(|Settled { node, cost }| RouteEnd { node, cost })
    }

    fn cheapest(&self, cell: Cell) -> Option<RouteEnd<HashedNode>> {
        let (cost, state) = self.by_cell[self.task.frame.rank(cell)];
        (cost != u64::MAX).then_some(RouteEnd {
            node: HashedNode::new(cell, state, &self.task.frame),
            cost,
        })
    }

    fn trail(&mut self, end: RouteEnd<HashedNode>, moves: &mut Moves) -> Result<Trail, Fault> {
        let mut first = end.node;
        // The end may name another piece's cell than the first one's, which is the node's.
        if let Some(cell) = moves.piece_cells(first.state).next() {
            first = HashedNode::new(cell, first.state, &self.task.frame);
        }
        let mut rest = Vec::new();
        while self.labels.parent(first) != first {
            rest.push(first);
            first = self.labels.parent(first);
        }
        let position = |node: HashedNode| Position {
            cell: if node.cell == BEYOND {
                OFF_THE_FRAME
            } else {
                self.task.frame.cell(node.cell as usize)
            },
            state: node.state,
            cost: self.labels.cost(node) as i64,
        };
        moves.retrace(position(first), rest.into_iter().rev().map(position))
    }

    fn routes(
        &mut self,
        RouteEnd { node, cost }: RouteEnd<HashedNode>,
        moves: &mut Moves,
    ) -> Result<i64, Fault> {
        count::routes(moves, self.labels, self.task, Settled { node, cost })
    }

    fn on_cheapest_routes(
        &mut self,
        RouteEnd { node, cost }: RouteEnd<HashedNode>,
        moves: &mut Moves,
    ) -> Result<Arc<[Cell]>, Fault> {
        count::cells(moves, self.labels, self.task, Settled { node, cost })
    }

    fn expanded(&self) -> u64 {
        self.expanded
    }

    fn method(&self) -> Method {
        Method::DijkstraHashed
    }
}
