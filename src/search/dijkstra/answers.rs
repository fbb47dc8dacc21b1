//! Reads the answers off the labels of a finished search.

use std::sync::Arc;

use smallvec::SmallVec;

use super::labels::Labels;
use super::{Node, Reached, Task, count};
use crate::Cell;
use crate::error::Fault;
use crate::meter::Account;
use crate::model::Goal;
use crate::moves::{Moves, Place, Position, StateId, Trail};
use crate::search::Arrival;
use crate::search::layout::BEYOND;

/// Stands for whichever cell off the frame a route ends on.
const OFF_THE_FRAME: Cell = Cell::new(-1, 0, 0);

pub(super) struct Answers<'r, L> {
    pub labels: &'r L,
    pub task: &'r Task<'r>,
    /// The cheapest goal, where one is sought.
    pub best: Option<Reached>,
    /// The least cost of each cell and the state that has it, where every cell's is wanted.
    pub by_cell: &'r [(u64, StateId)],
}

impl<L: Labels> Answers<'_, L> {
    fn cheapest(&self, cell: Cell) -> Option<Reached> {
        let cell = self.task.layout.index(cell);
        let (cost, state) = self.by_cell[cell.index()];
        (cost != u64::MAX).then_some(Reached {
            node: Node { state, cell },
            cost,
        })
    }

    pub fn distances(&self, moves: &mut Moves) -> Result<Option<Arc<[i64]>>, Fault> {
        if !self.task.request.distances {
            return Ok(None);
        }
        let size = moves.board().size;
        moves
            .meter_mut()
            .charge_more(Account::Answers, size.cells() * size_of::<i64>())?;
        let mut cells = size.iter();
        let mut distance = || Some(self.cheapest(cells.next()?)?.cost as i64);
        // Over a range, so that the list is made in place and not copied.
        Ok(Some(
            (0..size.cells())
                .map(|_| distance().unwrap_or(-1))
                .collect(),
        ))
    }

    pub fn arrivals(&self, moves: &mut Moves) -> Result<SmallVec<[Arrival; 1]>, Fault> {
        let mut arrivals = SmallVec::new();
        if let Some(stops) = self.task.stops {
            for &cell in stops {
                arrivals.push(self.arrival(moves, Some(cell), self.cheapest(cell))?);
            }
            return Ok(arrivals);
        }
        match &moves.model().query.goal {
            Goal::First { .. } => arrivals.push(self.arrival(moves, None, self.best)?),
            Goal::Each(_) => {
                let place = *moves.goal_place();
                place.try_for_each(&Arc::clone(moves.board()), |cell| {
                    moves
                        .meter_mut()
                        .charge_more(Account::Answers, size_of::<Arrival>())?;
                    arrivals.push(self.arrival(moves, Some(cell), self.cheapest(cell))?);
                    Ok(())
                })?;
            }
            Goal::Farthest(_) if matches!(moves.goal_place(), Place::Nowhere) => {
                arrivals.push(Arrival {
                    routes: 1,
                    ..Arrival::costing(Some(0))
                });
            }
            Goal::Farthest(_) => arrivals.push(self.arrival(moves, None, self.farthest(moves))?),
        }
        Ok(arrivals)
    }

    /// The first of the dearest cells. If the goal names cells, they must all have been reached.
    fn farthest(&self, moves: &Moves) -> Option<Reached> {
        let dearer = |own: Reached, next: Reached| if next.cost > own.cost { next } else { own };
        if matches!(moves.goal_place(), Place::Anywhere) {
            return moves
                .board()
                .size
                .iter()
                .filter_map(|cell| self.cheapest(cell))
                .reduce(dearer);
        }
        let mut farthest: Option<Reached> = None;
        moves.goal_place().visit(moves.board(), |cell| {
            farthest = self
                .cheapest(cell)
                .map(|next| dearer(farthest.unwrap_or(next), next));
            farthest.is_some()
        });
        farthest
    }

    fn arrival(
        &self,
        moves: &mut Moves,
        target: Option<Cell>,
        end: Option<Reached>,
    ) -> Result<Arrival, Fault> {
        let mut arrival = Arrival {
            target,
            ..Arrival::costing(end.map(|end| end.cost as i64))
        };
        let Some(end) = end else { return Ok(arrival) };
        if self.task.request.route {
            arrival.trail = Some(self.follow_parents(moves, end.node)?);
        }
        if self.task.request.count {
            arrival.routes = count::routes(moves, self.labels, self.task, end)?;
        }
        Ok(arrival)
    }

    fn follow_parents(&self, moves: &mut Moves, end: Node) -> Result<Trail, Fault> {
        let mut first = end;
        let mut rest = Vec::new();
        while self.labels.parent(first) != first {
            rest.push(first);
            first = self.labels.parent(first);
        }
        let position = |node: Node| Position {
            cell: if node.cell == BEYOND {
                OFF_THE_FRAME
            } else {
                self.task.layout.cell(node.cell)
            },
            state: node.state,
            cost: self.labels.cost(node) as i64,
        };
        moves.retrace(position(first), rest.into_iter().rev().map(position))
    }
}
