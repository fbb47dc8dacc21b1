//! One run of Dijkstra's search, and the answers read off its labels.

use std::sync::Arc;

use smallvec::SmallVec;

use super::frontier::{Frontier, Lists};
use super::general::Task;
use super::labels::Labels;
use super::layout::{BEYOND, Layout, Node, Source};
use super::outcome::{Arrival, Outcome};
use super::program::{MOST_QUICK_COST, Program, Programs};
use super::queue::Queue;
use super::richest::Richest;
use super::{count, memory, trace};
use crate::error::Fault;
use crate::model::Goal;
use crate::model::expr::Uses;

use crate::table::row::Row;
use crate::table::{Ends, StateId, Table};

/// How many nodes are expanded together, and how many moves are tried between looks at the limits.
const CHUNK: usize = 128;
const MOVES_BETWEEN_CHECKS: usize = 1 << 15;
const SORTING_PASSES: usize = 4;
/// Fewer nodes than this are expanded one by one.
const FEW: usize = 24;

/// Lists that are kept from case to case.
#[derive(Default)]
pub struct Scratch {
    queue: Queue,
    programs: Programs,
    bucket: Vec<Source>,
    lists: Lists,
}

/// The cells that the goal names.
pub enum GoalCells {
    Any,
    One(u32),
    Marked(Vec<bool>),
}

impl GoalCells {
    fn new(ends: &Ends, layout: &Layout) -> Self {
        match ends.goals.as_deref() {
            None => Self::Any,
            Some([]) => Self::One(BEYOND),
            Some(&[only]) => Self::One(layout.index(only)),
            Some(cells) => {
                let mut marks = vec![false; layout.len];
                cells
                    .iter()
                    .for_each(|&cell| marks[layout.index(cell) as usize] = true);
                Self::Marked(marks)
            }
        }
    }

    #[inline]
    pub fn has(&self, cell: u32) -> bool {
        match self {
            Self::Any => true,
            Self::One(only) => cell == *only,
            Self::Marked(marks) => marks[cell as usize],
        }
    }
}

struct Run<'r, 'a, L> {
    frontier: Frontier<'r, L>,
    queue: &'r mut Queue,
    programs: &'r mut Programs,
    table: &'r mut Table<'a>,
    task: &'r Task<'r>,
    /// The automaton's rows by state, if there is one.
    rows: &'r [Option<Arc<Row>>],
    goals: GoalCells,
    /// Whether one cheapest goal is wanted, rather than costs for many cells.
    seeks_first: bool,
    best: Option<Source>,
    /// By state: whether the state alone rules the goal out, once that has been asked.
    hopeless: Vec<Option<bool>>,
    /// The cheapest cost and state of each cell, where every cell's is wanted.
    by_cell: Vec<(u64, StateId)>,
    richest: Richest,
    expanded: u64,
}

/// `None` if a cost was too great for these labels.
pub fn search<L: Labels>(
    labels: L,
    kinds: &[u8],
    scratch: &mut Scratch,
    table: &mut Table,
    task: &Task,
) -> Result<Option<Outcome>, Fault> {
    let Scratch {
        queue,
        programs,
        bucket,
        lists,
    } = scratch;
    let (layout, goal) = (Layout::new(table), &table.mover.machine.model.query.goal);
    table.begin_search();
    programs.begin(table, &layout);
    // States with the same row are interchangeable, unless something else tells them apart.
    let tells_apart = task.request.route
        || task.request.count
        || task.budget.is_some()
        || Uses::of(goal.when()).any(Uses::STATE | Uses::TILE_COST);
    let (hopeless, by_cell, richest) = Default::default();
    let mut run = Run {
        frontier: Frontier::new(
            labels,
            layout,
            kinds,
            lists,
            table.mover.machine.model.query.minimize_max,
        ),
        queue,
        programs,
        table,
        task,
        rows: task.automaton.map_or(&[], |automaton| {
            if tells_apart {
                &automaton.rows
            } else {
                &automaton.merged
            }
        }),
        goals: GoalCells::new(task.ends, &layout),
        seeks_first: matches!(goal, Goal::First { .. }) && !task.goals_absorb,
        best: None,
        hopeless,
        by_cell,
        richest,
        expanded: 0,
    };
    let searched = run.search(bucket);
    let labels = &mut run.frontier.labels;
    run.queue.drain(|left| labels.note(left));
    if searched.is_err() {
        labels.note_all();
    }
    searched?;
    if run.frontier.overflowed && (run.best.is_none() || !run.by_cell.is_empty()) {
        return Ok(None);
    }
    run.outcome().map(Some)
}

impl<L: Labels> Run<'_, '_, L> {
    fn check_limits(&self) -> Result<(), Fault> {
        let own = size_of_val(&self.by_cell[..]) + self.richest.bytes() + self.queue.bytes();
        memory::check(
            self.table,
            own + self.frontier.bytes(self.table.mover.states.count()),
            self.task.request.memory,
        )
    }

    fn search(&mut self, bucket: &mut Vec<Source>) -> Result<(), Fault> {
        let Task {
            ends,
            request,
            automaton,
            ..
        } = *self.task;
        let layout = self.frontier.layout;
        // A bucket spans `1 << shift` of cost. No move is cheaper, so every node in it is final.
        let least_cost = automaton
            .filter(|_| !self.table.mover.machine.model.query.minimize_max)
            .map_or(0, |automaton| automaton.least_cost);
        let shift = least_cost.checked_ilog2().unwrap_or(0);
        let exhausts = !self.seeks_first || request.distances;
        if exhausts {
            memory::check(self.table, 16 * layout.len, request.memory)?;
            self.by_cell = vec![(u64::MAX, 0); layout.len];
        }
        for start in ends.starts.iter().filter(|start| start.cost <= ends.limit) {
            let node = Node {
                state: start.state,
                cell: layout.index(start.cell),
            };
            self.frontier.offer(node, start.cost as u64, node);
        }
        self.frontier.flush(self.queue, shift);
        // Past this, a quick move might cost more than a label can hold, and go unnoticed.
        let safe = (L::CEILING - u64::from(MOST_QUICK_COST)).min(i64::MAX as u64);
        let (limit, mut tried) = (ends.limit.max(0) as u64, MOVES_BETWEEN_CHECKS);
        let [mut live, mut spare] = [[Source::default(); CHUNK]; 2];
        while let Some(key) = self.queue.take(bucket) {
            self.frontier.labels.note(bucket);
            let is_past = |cost: u64| cost >> shift < key;
            if !exhausts && self.best.is_some_and(|best| is_past(best.cost))
                || is_past(limit) && limit != i64::MAX as u64
            {
                break;
            }
            for chunk in bucket.chunks(CHUNK) {
                let mut count = 0;
                let is_current = |at: &Source| self.frontier.labels.cost(at.node) == at.cost;
                if key >= safe >> shift
                    && limit >= safe
                    && chunk.iter().any(|at| at.cost > safe && is_current(at))
                {
                    self.frontier.overflowed = true;
                    self.best = self.best.filter(|best| is_past(best.cost) || shift == 0);
                    return Ok(());
                }
                for at in chunk {
                    live[count % CHUNK] = *at;
                    count += usize::from(is_current(at) & (at.cost <= limit));
                }
                let count = self.settle(&mut live[..count])?;
                if self.best.is_some() && !exhausts && !request.count && shift == 0 {
                    return Ok(());
                }
                tried += (count + 1) * (self.table.mover.variants.len() + 1);
                if tried >= MOVES_BETWEEN_CHECKS {
                    tried = 0;
                    self.check_limits()?;
                }
                self.expand(&mut live[..count], &mut spare)?;
                self.frontier.flush(self.queue, shift);
            }
        }
        Ok(())
    }

    /// Notes the nodes that are now final, and moves those to go on from to the front. Says how many they are.
    #[inline]
    fn settle(&mut self, nodes: &mut [Source]) -> Result<usize, Fault> {
        self.expanded += nodes.len() as u64;
        let budget = self
            .task
            .budget
            .filter(|_| self.richest.pays(self.expanded));
        let is_hopeless =
            |at: &Source| self.hopeless.get(at.node.state as usize) == Some(&Some(true));
        let has_no_goal = || match self.goals {
            GoalCells::One(goal) => nodes
                .iter()
                .all(|at| at.node.cell != goal && at.node.cell != BEYOND),
            _ => nodes.iter().all(is_hopeless),
        };
        if budget.is_none() && self.by_cell.is_empty() && has_no_goal() {
            return Ok(nodes.len());
        }
        let (mut kept, mut state, mut left, mut is_hopeless) = (0, StateId::MAX, 0, false);
        for index in 0..nodes.len() {
            let at = nodes[index];
            if at.node.state != state {
                state = at.node.state;
                left = budget.map_or(0, |budget| {
                    budget.left(self.table.mover.states.values(state))
                });
                is_hopeless =
                    !self.seeks_first || self.hopeless.get(state as usize) == Some(&Some(true));
            }
            if budget
                .is_some_and(|budget| self.richest.dominates(at, left, budget, &self.table.mover))
            {
                continue;
            }
            if let Some(own) = self
                .by_cell
                .get_mut(at.node.cell as usize)
                .filter(|own| at.cost < own.0)
            {
                *own = (at.cost, at.node.state);
            }
            let is_goal_cell = self.goals.has(at.node.cell) || at.node.cell == BEYOND;
            if is_goal_cell && !is_hopeless {
                self.arrive(at)?;
            }
            nodes[kept] = at;
            kept +=
                usize::from(at.node.cell != BEYOND && !(is_goal_cell && self.task.goals_absorb));
        }
        Ok(kept)
    }

    #[inline]
    fn expand(
        &mut self,
        mut nodes: &mut [Source],
        spare: &mut [Source; CHUNK],
    ) -> Result<(), Fault> {
        let small = self.table.mover.states.small;
        // Nodes that share a row go together. A few passes gather them, and the rest go one by one.
        for pass in 0.. {
            let Some(&Source {
                node: Node { state, .. },
                ..
            }) = nodes.first()
            else {
                break;
            };
            let mut count = if small == 0 {
                nodes.len()
            } else {
                nodes.iter().take_while(|at| at.node.state == state).count()
            };
            if nodes.len() < FEW || pass == SORTING_PASSES {
                return self.expand_each(nodes);
            } else if count < nodes.len() {
                let (mut others, mixed) = (0, count..nodes.len());
                for index in mixed {
                    let at = nodes[index];
                    (nodes[count], spare[others % CHUNK]) = (at, at);
                    count += usize::from(at.node.state == state);
                    others += usize::from(at.node.state != state);
                }
                nodes[count..].copy_from_slice(&spare[..others]);
            }
            let program = Self::program(
                self.programs,
                self.rows,
                self.table,
                &self.frontier.layout,
                state,
                count,
            );
            self.frontier
                .expand(program, &nodes[..count], &mut self.table.mover)?;
            nodes = &mut nodes[count..];
        }
        Ok(())
    }

    #[inline(never)]
    fn expand_each(&mut self, nodes: &[Source]) -> Result<(), Fault> {
        for &from in nodes {
            let program = Self::program(
                self.programs,
                self.rows,
                self.table,
                &self.frontier.layout,
                from.node.state,
                1,
            );
            self.frontier
                .expand_one(program, from, &mut self.table.mover)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn program<'p>(
        programs: &'p mut Programs,
        rows: &[Option<Arc<Row>>],
        table: &mut Table,
        layout: &Layout,
        state: StateId,
        visits: usize,
    ) -> &'p Program {
        match rows.get(state as usize) {
            Some(row) => programs.get(state as usize, row.as_ref(), layout),
            None => {
                let slot = table.visit(state, visits);
                programs.get(slot, table.rows.get(slot), layout)
            }
        }
    }

    #[inline(never)]
    fn arrive(&mut self, at: Source) -> Result<(), Fault> {
        let (Node { state, cell }, mover) = (at.node, &mut self.table.mover);
        if matches!(self.goals, GoalCells::Any) && mover.states.all_small() {
            self.hopeless.resize(mover.states.count(), None);
            self.hopeless[state as usize]
                .get_or_insert_with(|| mover.state_meets_goal(state) == Some(false));
        }
        if self.best.is_none_or(|best| at.cost < best.cost)
            && (cell == BEYOND
                || mover.meets_goal(self.frontier.layout.cell(cell), state, at.cost as i64)?)
        {
            self.best = Some(at);
        }
        Ok(())
    }

    fn outcome(&mut self) -> Result<Outcome, Fault> {
        let (layout, machine) = (self.frontier.layout, &self.table.mover.machine);
        let size = machine.board.size;
        let cheapest = |cell| {
            let cell = layout.index(cell);
            let (cost, state) = self.by_cell[cell as usize];
            (cost != u64::MAX).then_some(Source {
                node: Node { state, cell },
                cost,
            })
        };
        let distances: Option<Arc<[i64]>> = self.task.request.distances.then(|| {
            size.iter()
                .map(|cell| cheapest(cell).map_or(-1, |at| at.cost as i64))
                .collect()
        });
        let named = self.task.ends.goals.as_deref();
        let farthest = |own: Source, next: Source| if next.cost > own.cost { next } else { own };
        let mut arrivals = SmallVec::new();
        let ends: Vec<_> = match &machine.model.query.goal {
            Goal::First { .. } if !self.task.goals_absorb => vec![(None, self.best)],
            Goal::First { .. } | Goal::Each(_) => named
                .unwrap_or_default()
                .iter()
                .map(|&cell| (Some(cell), cheapest(cell)))
                .collect(),
            Goal::Farthest(_) => match named {
                None => vec![(None, size.iter().filter_map(cheapest).reduce(farthest))],
                Some([]) => {
                    arrivals.push(Arrival {
                        routes: 1,
                        ..Arrival::costing(Some(0))
                    });
                    Vec::new()
                }
                Some(cells) => {
                    let all: Option<Vec<Source>> =
                        cells.iter().map(|&cell| cheapest(cell)).collect();
                    vec![(None, all.and_then(|all| all.into_iter().reduce(farthest)))]
                }
            },
        };
        let mut route_bytes = 0;
        for (target, end) in ends {
            let mut arrival = Arrival {
                target,
                ..Arrival::costing(end.map(|end| end.cost as i64))
            };
            if let Some(end) = end {
                if self.task.request.route {
                    let trail = trace::follow_parents(
                        &mut self.table.mover,
                        &self.frontier.labels,
                        &layout,
                        end.node,
                    )?;
                    route_bytes += 2 * size_of_val(&trail.hops[..]);
                    memory::check(self.table, route_bytes, self.task.request.memory)?;
                    arrival.trail = Some(trail);
                }
                if self.task.request.count {
                    arrival.routes = count::routes(
                        self.table,
                        &self.frontier.labels,
                        self.task,
                        &self.goals,
                        end,
                    )?;
                }
            }
            arrivals.push(arrival);
        }
        Ok(Outcome {
            arrivals,
            distances,
            expanded: self.expanded,
            handed_over: false,
        })
    }
}
