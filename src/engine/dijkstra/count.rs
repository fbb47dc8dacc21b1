//! Counts the cheapest routes, or lists their cells, over the moves that keep to the least costs.

use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::labels::HashedLabels;
use super::{BEYOND, HashedNode, Settled, Task};
use crate::Cell;
use crate::base::error::Fault;
use crate::base::meter::Account;
use crate::engine::answers::{about_routes, too_many_routes};
use crate::lang::model::Goal;
use crate::semantics::moves::{Exhaustive, Moves, Position};

/// About what a node of the graph takes, with its entry in the index and its counts.
const NODE_BYTES: usize = 96;
const TOO_MANY: u64 = i64::MAX as u64 + 1;

/// The nodes on cheapest routes from the starts, and the moves between them.
#[derive(Default)]
struct Graph {
    nodes: IndexSet<HashedNode, FxBuildHasher>,
    starts: usize,
    ends: Vec<usize>,
    /// For each node, the nodes with a move to it, once for each move.
    sources: Vec<Vec<u32>>,
}

pub(super) fn routes(
    moves: &mut Moves,
    labels: &HashedLabels,
    task: &Task,
    end: Settled,
) -> Result<i64, Fault> {
    let graph = Graph::explore(moves, labels, task, end)?;
    let model = moves.model();
    match graph.count(task.request.modulus) {
        Some(count @ ..TOO_MANY) => Ok(count as i64),
        Some(_) => Err(too_many_routes(model)),
        None => Err(about_routes(model, "there is no end of cheapest routes")
            .label("has no count")
            .help("a loop that costs nothing lies on one")),
    }
}

/// The cells of the board on which a cheapest route starts or ends a move, in reading order.
pub(super) fn cells(
    moves: &mut Moves,
    labels: &HashedLabels,
    task: &Task,
    end: Settled,
) -> Result<Arc<[Cell]>, Fault> {
    let Graph {
        nodes,
        mut ends,
        mut sources,
        ..
    } = Graph::explore(moves, labels, task, end)?;
    let mut on_routes = FxHashSet::default();
    while let Some(index) = ends.pop() {
        on_routes.insert(nodes[index].cell);
        ends.extend(
            std::mem::take(&mut sources[index])
                .into_iter()
                .map(|source| source as usize),
        );
    }
    on_routes.remove(&BEYOND);
    moves
        .meter_mut()
        .charge_more(Account::Answers, on_routes.len() * size_of::<Cell>())?;
    let mut cells: Vec<Cell> = on_routes
        .into_iter()
        .map(|cell| task.frame.cell(cell as usize))
        .collect();
    cells.retain(|&cell| moves.board().size.contains(cell));
    cells.sort_unstable();
    Ok(cells.into())
}

impl Graph {
    fn add(&mut self, node: HashedNode) -> usize {
        let (index, is_new) = self.nodes.insert_full(node);
        if is_new {
            self.sources.push(Vec::new());
        }
        index
    }

    fn explore(
        moves: &mut Moves,
        labels: &HashedLabels,
        task: &Task,
        end: Settled,
    ) -> Result<Self, Fault> {
        let frame = task.frame;
        let seeks_first = matches!(moves.model().query.goal, Goal::First { .. });
        let node = |at: Position| HashedNode::new(at.cell, at.state, &frame);
        let is_cheapest =
            |at: Position| at.cost as u64 <= end.cost && labels.cost(node(at)) == at.cost as u64;
        let mut graph = Self::default();
        for &start in task.starts.iter().filter(|&&start| is_cheapest(start)) {
            graph.starts = graph.add(node(start)) + 1;
        }
        let mut landings = Vec::new();
        let mut edges = 0;
        for index in 0.. {
            let Some(&current) = graph.nodes.get_index(index) else {
                break;
            };
            if current.cell == BEYOND {
                graph.ends.push(index);
                continue;
            }
            let at = Settled {
                node: current,
                cost: labels.cost(current),
            }
            .position(&frame);
            let is_end = if seeks_first {
                moves.is_goal(at)?
            } else {
                moves.stands_on(at, frame.cell(end.node.cell as usize))
            };
            if is_end {
                graph.ends.push(index);
                continue;
            }
            moves.each(at, &Exhaustive, &mut landings)?;
            moves.meter().afford(
                (graph.nodes.len() + landings.len()) * NODE_BYTES + edges * size_of::<u32>(),
            )?;
            // Copies of a move that share an offset count as one, but each choice of one copy counts.
            let mut first_copies = FxHashMap::default();
            for landing in &landings {
                let next = moves.after(at, landing);
                let family = moves.variant(landing.variant).family;
                if is_cheapest(next)
                    && *first_copies
                        .entry((family, landing.there, next.state, landing.steps))
                        .or_insert(landing.variant)
                        == landing.variant
                    && (node(next).cell != BEYOND || moves.is_goal(next)?)
                {
                    let target = graph.add(node(next));
                    graph.sources[target].push(index as u32);
                    edges += 1;
                }
            }
        }
        Ok(graph)
    }

    /// Walks back from the ends. `None` if that meets a loop.
    fn count(&self, modulus: Option<i64>) -> Option<u64> {
        let mut counts: Vec<Option<u64>> = vec![None; self.nodes.len()];
        let mut is_open = vec![false; self.nodes.len()];
        let sum = |counts: &mut dyn Iterator<Item = u64>| {
            counts.fold(0, |sum: u64, count| match modulus {
                Some(modulus) => (sum + count) % modulus as u64,
                None => sum.saturating_add(count).min(TOO_MANY),
            })
        };
        let mut stack: Vec<(usize, bool)> = self.ends.iter().map(|&end| (end, false)).collect();
        while let Some((node, is_done)) = stack.pop() {
            let sources = self.sources[node].iter().map(|&source| source as usize);
            if is_done {
                let as_start = u64::from(node < self.starts);
                counts[node] = Some(sum(&mut sources
                    .filter_map(|source| counts[source])
                    .chain([as_start])));
            } else if counts[node].is_none() {
                if std::mem::replace(&mut is_open[node], true) {
                    return None;
                }
                stack.push((node, true));
                stack.extend(sources.map(|source| (source, false)));
            }
        }
        Some(sum(&mut self.ends.iter().filter_map(|&end| counts[end])))
    }
}
