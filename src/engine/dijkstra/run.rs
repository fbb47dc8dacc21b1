//! One run of Dijkstra's search.

use super::answers::Answers;
use super::dominance::Dominance;
use super::labels::HashedLabels;
use super::{BEYOND, HashedNode, Settled, Task};
use crate::Cell;
use crate::base::error::Fault;
use crate::base::meter::Account;
use crate::base::queue::Queue;
use crate::engine::{Outcome, answers};
use crate::lang::model::Goal;
use crate::semantics::eval::Frame;
use crate::semantics::moves::{Landing, Moves, Position, Pruning, StateId, cost_overflow};

/// Adding up the queue's memory takes as long as expanding a few nodes.
const NODES_BETWEEN_CHARGES: u64 = 256;

struct Run<'r, 'a> {
    moves: &'r mut Moves<'a>,
    queue: &'r mut Queue<Settled>,
    task: &'r Task<'r>,
    labels: HashedLabels,
    /// Whether one cheapest goal is wanted.
    seeks_first: bool,
    /// With the goal's cost.
    best: Option<Settled>,
    /// The key of the bucket under way. Under A* it is more than the costs of its nodes.
    key: u64,
    /// The least cost of each cell and the state that has it. Empty unless every cell's is wanted.
    by_cell: Vec<(u64, StateId)>,
    dominance: Dominance,
    /// The memory of everything but the labels, when it was last added up.
    bytes: usize,
    expanded: u64,
}

/// Tells `Moves` which cells the labels have already reached, so that a rider can stop there.
struct LabelPruning<'k> {
    labels: &'k HashedLabels,
    frame: &'k Frame,
    from: Settled,
    takes_max: bool,
}

impl Pruning for LabelPruning<'_> {
    fn covers(&self, cell: Cell, paid: i64) -> bool {
        let node = HashedNode::new(cell, self.from.node.state, self.frame);
        let paid = if self.takes_max { 0 } else { paid as u64 };
        self.labels.cost(node) <= self.from.cost + paid
    }
}

pub(super) fn search(
    moves: &mut Moves,
    queue: &mut Queue<Settled>,
    task: &Task,
) -> Result<Outcome, Fault> {
    moves.meter_mut().release(Account::Search);
    let seeks_first =
        matches!(moves.model().query.goal, Goal::First { .. }) && task.stops.is_none();
    let mut by_cell = Vec::new();
    if !seeks_first || task.request.distances {
        moves
            .meter()
            .afford(task.frame.size.cells() * size_of::<(u64, StateId)>())?;
        by_cell = vec![(u64::MAX, StateId::FIRST); task.frame.size.cells()];
    }
    let mut run = Run {
        moves,
        queue,
        task,
        labels: HashedLabels::default(),
        seeks_first,
        best: None,
        key: 0,
        bytes: size_of_val(&by_cell[..]),
        by_cell,
        dominance: Dominance::default(),
        expanded: 0,
    };
    run.search()?;

    let mut found = Answers {
        labels: &run.labels,
        task,
        best: run.best,
        by_cell: &run.by_cell,
        expanded: run.expanded,
    };
    answers::outcome(&mut found, task.request, task.stops, run.moves)
}

impl Run<'_, '_> {
    fn search(&mut self) -> Result<(), Fault> {
        self.make_room(self.task.starts.len())?;
        for start in self.task.starts {
            let node = self.node(*start);
            self.offer(node, start.cost as u64, node)?;
        }
        let mut bucket = Vec::new();
        let mut landings = Vec::new();
        while let Some(key) = self.queue.take(&mut bucket) {
            self.key = key;
            for &at in &bucket {
                if self.is_done() {
                    return Ok(());
                }
                if self.labels.cost(at.node) == at.cost && self.settle(at)? && !self.is_done() {
                    self.expand(at, &mut landings)?;
                }
            }
        }
        Ok(())
    }

    /// Whether no node that is left can change an answer. Those that tie with the goal may add routes to it.
    fn is_done(&self) -> bool {
        self.by_cell.is_empty()
            && self.best.is_some_and(|best| {
                best.cost + u64::from(self.task.request.needs_all_routes()) <= self.key
            })
    }

    /// Notes a node whose cost is now final. Says whether to go on from it.
    fn settle(&mut self, at: Settled) -> Result<bool, Fault> {
        if at.cost > i64::MAX as u64 {
            return Err(cost_overflow());
        }
        self.expanded += 1;
        self.moves.meter().note_expanded(self.expanded);
        self.moves.meter_mut().tick(1)?;
        if self.expanded.is_multiple_of(NODES_BETWEEN_CHARGES) {
            self.bytes =
                size_of_val(&self.by_cell[..]) + self.dominance.bytes() + self.queue.bytes();
        }
        if at.node.cell == BEYOND {
            self.best = self.best.filter(|best| best.cost <= at.cost).or(Some(at));
            return Ok(false);
        }
        if let Some(budget) = self.task.budget
            && self.dominance.pays(self.expanded)
        {
            let left = budget.left(self.moves.states().values(at.node.state));
            if self.dominance.dominates(at, left, budget, self.moves) {
                return Ok(false);
            }
        }
        if !self.by_cell.is_empty() {
            let others = self
                .moves
                .piece_cells(at.node.state)
                .map(|cell| self.task.frame.rank(cell));
            for cell in [at.node.cell as usize].into_iter().chain(others) {
                let least = &mut self.by_cell[cell];
                if at.cost < least.0 {
                    *least = (at.cost, at.node.state);
                }
            }
        }
        let position = at.position(&self.task.frame);
        let is_better = |cost: u64| self.best.is_none_or(|best| cost < best.cost);
        if self.seeks_first
            && is_better(at.cost)
            && let Some(cost) = self.moves.cost_of_ending(position)?
            && cost <= self.moves.cost_limit()
            && is_better(cost as u64)
        {
            self.best = Some(Settled {
                cost: cost as u64,
                ..at
            });
        }
        let is_stop = self
            .task
            .stops
            .is_some_and(|stops| stops.binary_search(&position.cell).is_ok());
        Ok(!is_stop)
    }

    fn expand(&mut self, from: Settled, landings: &mut Vec<Landing>) -> Result<(), Fault> {
        let frame = &self.task.frame;
        let takes_max = self.moves.model().query.minimize_max;
        let position = from.position(frame);
        let known = LabelPruning {
            labels: &self.labels,
            frame,
            from,
            takes_max,
        };
        self.moves.each(position, &known, landings)?;
        self.make_room(landings.len())?;
        for landing in landings {
            let next = self.moves.after(position, landing);
            // Two costs always fit in 64 unsigned bits. A sum past the signed ones is an error only once it is final.
            let mut cost = if takes_max {
                next.cost as u64
            } else {
                from.cost + landing.cost as u64
            };
            // Nothing lies past the edge, so a landing there matters only as the goal.
            if !self.moves.frame().contains(next.cell) {
                let Some(total) = self.moves.cost_of_ending(next)? else {
                    continue;
                };
                cost = cost.max(total as u64);
            }
            self.offer(self.node(next), cost, from.node)?;
        }
        Ok(())
    }

    fn make_room(&mut self, nodes: usize) -> Result<(), Fault> {
        let bytes = self.bytes + self.labels.bytes_with(nodes) + nodes * size_of::<Settled>();
        self.moves.meter_mut().charge(Account::Search, bytes)
    }

    fn node(&self, at: Position) -> HashedNode {
        HashedNode::new(at.cell, at.state, &self.task.frame)
    }

    #[inline]
    fn offer(&mut self, node: HashedNode, cost: u64, parent: HashedNode) -> Result<(), Fault> {
        let is_within_limit = cost.min(i64::MAX as u64) as i64 <= self.moves.cost_limit();
        let at = Settled { node, cost };
        if is_within_limit
            && self.labels.improve(node, cost, parent)
            && let Some(rest) = self.least_rest(at)?
        {
            // An estimate may fall by more than a move costs, but the queue's keys must not.
            self.queue.push(cost.saturating_add(rest).max(self.key), at);
        }
        Ok(())
    }

    /// The least that a route on from a node costs, as far as is known. `None` if there is no route.
    #[inline]
    fn least_rest(&mut self, at: Settled) -> Result<Option<u64>, Fault> {
        let Some(estimate) = self.task.estimate.filter(|_| at.node.cell != BEYOND) else {
            return Ok(Some(0));
        };
        match self.moves.estimate(estimate, at.position(&self.task.frame)) {
            Ok(rest) => Ok(rest.map(|rest| rest.max(0) as u64)),
            Err(fault) if crate::base::meter::is_exhaustion(&fault) => Err(fault),
            // It counts only on the route that is found, as it does without A*.
            Err(_) => Ok(Some(0)),
        }
    }
}
