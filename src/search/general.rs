//! Dijkstra's search over any table: the dense engine or the sparse one, by where it keeps its labels.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::frontier::{Frontier, Source};
use super::labels::{Arrays, Labels, Sparse};
use super::layout::{BEYOND, Layout, Node};
use super::memory::{self, Buffer};
use super::outcome::{Arrival, Outcome, Request};
use super::queue::Queue;
use super::{count, trace};
use crate::check::model::Goal;
use crate::error::Fault;
use crate::eval::heap::Word;
use crate::table::{Automaton, Budget, Ends, StateId, Table, cost_overflow};

const WORK_BETWEEN_CHECKS: usize = 1 << 15;

/// What is kept from case to case.
#[derive(Default)]
pub struct General {
    arrays: Arrays,
    queue: Queue,
    bucket: Vec<Node>,
    kinds: Buffer,
    /// What `kinds` holds.
    painted: Option<(u64, Layout)>,
    /// Whether the last case had costs that needed 64 bits.
    needs_wide_costs: bool,
}

pub struct Task<'t> {
    pub ends: &'t Ends,
    pub request: Request,
    pub automaton: Option<&'t Automaton>,
    pub budget: Option<Budget>,
    /// Answer for each goal cell, and go on from none of them.
    pub goals_absorb: bool,
}

impl General {
    /// The states that an array must have room for, if it fits in memory with costs of `bytes` each.
    pub fn array_states(table: &Table, request: &Request, bytes: u64) -> Option<usize> {
        let states = table.mover.states.bound(table.mover.machine.frame.size.cells());
        let nodes = states.saturating_mul(Layout::new(table).len as u64);
        let needed = nodes.saturating_mul(bytes + if request.route { 4 } else { 0 });
        // With one state, hashing could only take more.
        (nodes <= u32::MAX.into() && (needed <= request.memory / 4 * 3 || states == 1)).then_some(states as usize)
    }

    /// `None` if the costs grew too great for an array that fits.
    pub fn dense(&mut self, table: &mut Table, task: &Task) -> Result<Option<Outcome>, Fault> {
        let layout = self.paint(table, task)?;
        let Self { arrays, queue, bucket, kinds, needs_wide_costs, .. } = self;
        let kinds = kinds.items(layout.len);
        if let Some(states) = Self::array_states(table, &task.request, 4).filter(|_| !*needs_wide_costs) {
            let labels = arrays.labels::<u32>(layout.len, states, task.request.route)?;
            if let Some(outcome) = Run::new(labels, queue, kinds, table, task).finish(bucket)? {
                return Ok(Some(outcome));
            }
        }
        let Some(states) = Self::array_states(table, &task.request, 8) else {
            *needs_wide_costs = false;
            return Ok(None);
        };
        *needs_wide_costs = true;
        let labels = arrays.labels::<u64>(layout.len, states, task.request.route)?;
        Run::new(labels, queue, kinds, table, task).finish(bucket)?.ok_or_else(cost_overflow).map(Some)
    }

    pub fn sparse(&mut self, table: &mut Table, task: &Task) -> Result<Outcome, Fault> {
        let layout = self.paint(table, task)?;
        let run = Run::new(Sparse::default(), &mut self.queue, self.kinds.items(layout.len), table, task);
        run.finish(&mut self.bucket)?.ok_or_else(cost_overflow)
    }

    fn paint(&mut self, table: &Table, task: &Task) -> Result<Layout, Fault> {
        let (layout, machine) = (Layout::new(table), &table.mover.machine);
        memory::check(table, layout.len, task.request.memory.min(u32::MAX.into()))?;
        if self.painted.take() != Some((machine.board.id, layout)) {
            self.kinds.reserve::<u8>(layout.len)?;
            layout.paint(machine, &std::array::from_fn(|kind| kind as u8), self.kinds.items(layout.len));
        }
        self.painted = Some((machine.board.id, layout));
        Ok(layout)
    }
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
                cells.iter().for_each(|&cell| marks[layout.index(cell) as usize] = true);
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
    table: &'r mut Table<'a>,
    task: &'r Task<'r>,
    goals: GoalCells,
    /// The cheapest goal so far.
    best: Option<Source>,
    /// The cheapest cost and state of each cell, where every cell's is wanted.
    by_cell: Vec<(u64, StateId)>,
    /// By the rest of the state and the cell: the most budget left on an arrival so far, and its cost.
    richest: FxHashMap<Node, (Word, u64)>,
    budgetless: crate::eval::heap::Interner,
    expanded: u64,
}

impl<'r, 'a, L: Labels> Run<'r, 'a, L> {
    fn new(labels: L, queue: &'r mut Queue, kinds: &'r [u8], table: &'r mut Table<'a>, task: &'r Task<'r>) -> Self {
        let (layout, model) = (Layout::new(table), table.mover.machine.model);
        table.begin_search();
        let least_cost = task.automaton.filter(|_| !model.minimize_max).map_or(0, |automaton| automaton.least_cost);
        let frontier = Frontier {
            labels,
            queue,
            layout,
            kinds,
            shift: least_cost.checked_ilog2().unwrap_or(0),
            takes_max: model.minimize_max,
            limit: task.ends.limit.max(0) as u64,
            overflowed: false,
            kept: Frontier::<L>::keeps_landings(&table.mover, &layout).then(Vec::new),
            work: WORK_BETWEEN_CHECKS,
        };
        let (by_cell, richest, budgetless) = Default::default();
        Self {
            frontier,
            table,
            task,
            goals: GoalCells::new(task.ends, &layout),
            best: None,
            by_cell,
            richest,
            budgetless,
            expanded: 0,
        }
    }

    /// `None` if a cost was too great for these labels.
    fn finish(mut self, bucket: &mut Vec<Node>) -> Result<Option<Outcome>, Fault> {
        let searched = self.search(bucket);
        let Frontier { queue, labels, .. } = &mut self.frontier;
        queue.drain(|left| labels.note(left));
        searched?;
        if self.frontier.overflowed && (self.best.is_none() || !self.by_cell.is_empty()) {
            return Ok(None);
        }
        self.outcome().map(Some)
    }

    fn check(&mut self) -> Result<(), Fault> {
        let Frontier { labels, queue, layout, kept, work, .. } = &mut self.frontier;
        *work = 0;
        let extras = size_of_val(&self.by_cell[..])
            + 32 * self.richest.capacity()
            + kept.as_ref().map_or(0, |kept| size_of_val(&kept[..]));
        let bytes = labels.bytes(self.table.mover.states.count()) + queue.bytes() + layout.len + extras;
        memory::check(self.table, bytes, self.task.request.memory)
    }

    fn search(&mut self, bucket: &mut Vec<Node>) -> Result<(), Fault> {
        let Task { ends, request, automaton, budget, goals_absorb } = *self.task;
        let (layout, shift) = (self.frontier.layout, self.frontier.shift);
        let goal = &self.table.mover.machine.model.goal;
        let seeks_first = matches!(goal, Goal::First { .. }) && !goals_absorb;
        let exhausts = !seeks_first || request.distances;
        if exhausts {
            memory::check(self.table, 16 * layout.len, request.memory)?;
            self.by_cell = vec![(u64::MAX, 0); layout.len];
        }
        // States with the same row are interchangeable, unless something else tells them apart.
        let merges = !request.route
            && !request.count
            && !goal.when().is_some_and(|when| when.uses.any(crate::check::expr::Uses::STATE));
        let rows =
            automaton.map(|automaton| if merges && budget.is_none() { &automaton.merged } else { &automaton.rows });
        for start in ends.starts.iter().filter(|start| start.cost <= ends.limit) {
            let node = Node { state: start.state, cell: layout.index(start.cell) };
            self.frontier.offer(node, start.cost as u64, node);
        }
        while let Some(key) = self.frontier.queue.take(bucket) {
            self.frontier.labels.note(bucket);
            if !exhausts && self.best.is_some_and(|best| best.cost >> shift < key) {
                break;
            }
            for &node in bucket.iter() {
                let from = Source { node, cost: self.frontier.labels.cost(node) };
                if from.cost >> shift != key || budget.is_some_and(|budget| self.is_dominated(from, budget)) {
                    continue;
                }
                self.expanded += 1;
                if let Some(own) = self.by_cell.get_mut(node.cell as usize).filter(|own| from.cost < own.0) {
                    *own = (from.cost, node.state);
                }
                if self.goals.has(node.cell) || node.cell == BEYOND {
                    if seeks_first && self.arrive(from)? && !exhausts && !request.count && shift == 0 {
                        return Ok(());
                    } else if goals_absorb || node.cell == BEYOND {
                        continue;
                    }
                }
                if self.frontier.work >= WORK_BETWEEN_CHECKS {
                    self.check()?;
                }
                let row = match rows.and_then(|rows| rows[node.state as usize].as_deref()) {
                    Some(row) => row,
                    None => {
                        let slot = self.table.visit(node.state);
                        self.table.rows.get(slot)
                    }
                };
                self.frontier.expand(row, from, &mut self.table.mover)?;
            }
        }
        Ok(())
    }

    /// Whether this is a goal, and the cheapest so far.
    fn arrive(&mut self, at: Source) -> Result<bool, Fault> {
        let Node { state, cell } = at.node;
        let is_best = self.best.is_none_or(|best| at.cost < best.cost)
            && (cell == BEYOND
                || self.table.mover.meets_goal(self.frontier.layout.cell(cell), state, at.cost as i64)?);
        if is_best {
            self.best = Some(at);
        }
        Ok(is_best)
    }

    /// Whether the same place was reached at no more cost with more of the budget left.
    fn is_dominated(&mut self, at: Source, budget: Budget) -> bool {
        let mut values: SmallVec<[Word; 8]> = self.table.mover.states.values(at.node.state).into();
        let left = std::mem::take(&mut values[budget.state]);
        let left = if budget.more_is_better { left } else { -left };
        let rest = if values.len() == 1 { 0 } else { self.budgetless.intern(&values) as StateId };
        let richest = self.richest.entry(Node { state: rest, cell: at.node.cell }).or_insert((left, at.cost));
        if left > richest.0 {
            *richest = (left, at.cost);
        }
        left < richest.0 && at.cost >= richest.1
    }

    fn outcome(&mut self) -> Result<Outcome, Fault> {
        let (layout, machine) = (self.frontier.layout, &self.table.mover.machine);
        let size = machine.board.size;
        let cheapest = |cell| {
            let cell = layout.index(cell);
            let (cost, state) = self.by_cell[cell as usize];
            (cost != u64::MAX).then_some(Source { node: Node { state, cell }, cost })
        };
        let distances: Option<Arc<[i64]>> = self
            .task
            .request
            .distances
            .then(|| size.iter().map(|cell| cheapest(cell).map_or(-1, |at| at.cost as i64)).collect());
        let named = self.task.ends.goals.as_deref();
        let farthest = |own: Source, next: Source| if next.cost > own.cost { next } else { own };
        let mut arrivals = SmallVec::new();
        let ends: Vec<_> = match &machine.model.goal {
            Goal::First { .. } if !self.task.goals_absorb => vec![(None, self.best)],
            Goal::First { .. } | Goal::Each(_) => {
                named.unwrap_or_default().iter().map(|&cell| (Some(cell), cheapest(cell))).collect()
            }
            Goal::Farthest(_) => match named {
                None => vec![(None, size.iter().filter_map(cheapest).reduce(farthest))],
                Some([]) => {
                    arrivals.push(Arrival { routes: 1, ..Arrival::costing(Some(0)) });
                    Vec::new()
                }
                Some(cells) => {
                    let all: Option<Vec<Source>> = cells.iter().map(|&cell| cheapest(cell)).collect();
                    vec![(None, all.and_then(|all| all.into_iter().reduce(farthest)))]
                }
            },
        };
        let mut route_bytes = 0;
        for (target, end) in ends {
            let mut arrival = Arrival { target, ..Arrival::costing(end.map(|end| end.cost as i64)) };
            if let Some(end) = end {
                if self.task.request.route {
                    let trail = trace::follow_parents(&mut self.table.mover, &self.frontier.labels, &layout, end.node)?;
                    route_bytes += 2 * size_of_val(&trail.hops[..]);
                    memory::check(self.table, route_bytes, self.task.request.memory)?;
                    arrival.trail = Some(trail);
                }
                if self.task.request.count {
                    arrival.routes = count::routes(self.table, &self.frontier.labels, self.task, &self.goals, end)?;
                }
            }
            arrivals.push(arrival);
        }
        Ok(Outcome { arrivals, distances, expanded: self.expanded, handed_over: false })
    }
}
