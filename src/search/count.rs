//! Counts the cheapest routes, over the moves that keep to the least costs.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::general::Task;
use super::labels::Labels;
use super::layout::{BEYOND, Layout, Node, Source};
use super::run::GoalCells;
use super::{memory, trace};
use crate::error::Fault;
use crate::model::expr::{Fact, Op};
use crate::model::{Goal, Model};
use crate::table::{Start, Table};

const TOO_MANY: u64 = i64::MAX as u64 + 1;

/// The nodes on cheapest routes from the starts, and the moves between them.
#[derive(Default)]
struct Graph {
    nodes: IndexSet<Node, FxBuildHasher>,
    starts: usize,
    ends: Vec<usize>,
    /// For each node, the nodes with a move to it, once for each move.
    sources: Vec<Vec<u32>>,
}

pub fn routes(
    table: &mut Table,
    labels: &impl Labels,
    task: &Task,
    goals: &GoalCells,
    end: Source,
) -> Result<i64, Fault> {
    let graph = Graph::explore(table, labels, task, goals, end)?;
    let model = table.mover.machine.model;
    match graph.count() {
        Some(count @ ..TOO_MANY) => Ok(count as i64),
        Some(_) => Err(blame(
            model,
            "the number of cheapest routes does not fit in 64 bits",
        )
        .label("overflows")),
        None => Err(blame(model, "there is no end of cheapest routes")
            .label("has no count")
            .help("a loop that costs nothing lies on one")),
    }
}

fn blame(model: &Model, message: &str) -> Fault {
    let mut nodes = model.output.iter().flat_map(|piece| piece.nodes());
    nodes
        .find(|node| node.op == Op::Fact(Fact::Routes))
        .map_or_else(
            || Fault::plain(message),
            |node| Fault::at(node.span, message),
        )
}

impl Graph {
    fn add(&mut self, node: Node) -> usize {
        let (index, is_new) = self.nodes.insert_full(node);
        self.sources.extend(is_new.then(Vec::new));
        index
    }

    fn explore(
        table: &mut Table,
        labels: &impl Labels,
        task: &Task,
        goals: &GoalCells,
        end: Source,
    ) -> Result<Self, Fault> {
        let layout = Layout::new(table);
        let seeks_first = matches!(table.mover.machine.model.query.goal, Goal::First { .. });
        let node = |at: Start| Node {
            state: at.state,
            cell: layout.index_or_beyond(at.cell),
        };
        let is_cheapest =
            |at: Start| at.cost as u64 <= end.cost && labels.cost(node(at)) == at.cost as u64;
        let mut graph = Self::default();
        for &start in task.ends.starts.iter().filter(|&&start| is_cheapest(start)) {
            graph.starts = graph.add(node(start)) + 1;
        }
        let mut index = 0;
        while let Some(&own @ Node { state, cell }) = graph.nodes.get_index(index) {
            index += 1;
            if index % 1024 == 0 {
                memory::check(table, 96 * graph.nodes.len(), task.request.memory)?;
            }
            let mover = &mut table.mover;
            let at = (cell != BEYOND).then(|| Start {
                cell: layout.cell(cell),
                state,
                cost: labels.cost(own) as i64,
            });
            let is_end = match at {
                Some(at) if seeks_first => {
                    goals.has(cell) && mover.meets_goal(at.cell, state, at.cost)?
                }
                Some(_) => cell == end.node.cell,
                None => true,
            };
            let Some(at) = at.filter(|_| !is_end) else {
                graph.ends.push(index - 1);
                continue;
            };
            let mut seen = FxHashSet::default();
            for hop in trace::moves(mover, at, None)? {
                let next = hop.after(at, mover);
                if is_cheapest(next)
                    && seen.insert((
                        mover.variants[hop.variant].family,
                        next.cell,
                        next.state,
                        hop.landing.steps,
                    ))
                    && (node(next).cell != BEYOND
                        || mover.meets_goal(next.cell, next.state, next.cost)?)
                {
                    let target = graph.add(node(next));
                    graph.sources[target].push(index as u32 - 1);
                }
            }
        }
        Ok(graph)
    }

    /// Walks back from the ends. `None` if that meets a loop.
    fn count(&self) -> Option<u64> {
        let mut counts: Vec<Option<u64>> = vec![None; self.nodes.len()];
        let mut is_open = vec![false; self.nodes.len()];
        let sum = |counts: &mut dyn Iterator<Item = u64>| {
            counts.fold(0, |sum: u64, count| sum.saturating_add(count).min(TOO_MANY))
        };
        let mut stack: Vec<(usize, bool)> = self.ends.iter().map(|&end| (end, false)).collect();
        while let Some((node, is_done)) = stack.pop() {
            let sources = self.sources[node].iter().map(|&source| source as usize);
            if is_done {
                let own = u64::from(node < self.starts);
                counts[node] = Some(sum(&mut sources
                    .filter_map(|source| counts[source])
                    .chain([own])));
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
