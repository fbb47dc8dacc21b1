//! One run of Dijkstra's search.

use std::sync::Arc;

use super::answers::Answers;
use super::dominance::Dominance;
use super::expand::{Frontier, Lists};
use super::labels::Labels;
use super::program::{MOST_QUICK_COST, Program, Programs};
use super::{Node, Reached, Task};
use crate::analysis::goal_reads_state;
use crate::error::Fault;
use crate::meter::Account;
use crate::model::Goal;
use crate::moves::{Moves, Place, StateId};
use crate::search::Outcome;
use crate::search::layout::{BEYOND, CellIndex, Layout};
use crate::search::queue::Queue;
use crate::shortcut::Shortcut;
use crate::table::row::Row;
use crate::table::{CompleteTable, Table};

/// How many nodes are expanded together, and how many moves are tried between looks at the limits.
const CHUNK: usize = 128;
const MOVES_BETWEEN_CHECKS: usize = 1 << 15;
const SORTING_PASSES: usize = 4;
/// Fewer nodes than this are expanded one by one.
const FEW: usize = 24;

/// Lists that are kept from case to case.
#[derive(Default)]
pub struct Scratch {
    queue: Queue<Reached>,
    programs: Programs,
    bucket: Vec<Reached>,
    lists: Lists,
}

/// The cells that the goal names.
enum GoalCells {
    Any,
    One(CellIndex),
    Marked(Vec<bool>),
}

impl GoalCells {
    fn new(moves: &Moves, task: &Task) -> Result<Self, Fault> {
        let layout = &task.layout;
        match (task.stops, moves.goal_place()) {
            (None, Place::Anywhere) => return Ok(Self::Any),
            (None, Place::Nowhere) => return Ok(Self::One(BEYOND)),
            (None, &Place::At(only)) | (Some(&[only]), _) => {
                return Ok(Self::One(layout.index(only)));
            }
            (None, Place::On(_, _)) | (Some(_), _) => {}
        }
        moves.meter().afford(2 * layout.len())?;
        let mut marks = vec![false; layout.len()];
        let mut mark = |cell| {
            marks[layout.index(cell).index()] = true;
            true
        };
        match task.stops {
            Some(stops) => {
                for &stop in stops {
                    mark(stop);
                }
            }
            None => moves.goal_place().visit(moves.board(), mark),
        }
        Ok(Self::Marked(marks))
    }

    #[inline]
    fn has(&self, cell: CellIndex) -> bool {
        match self {
            Self::Any => true,
            Self::One(only) => cell == *only,
            Self::Marked(marks) => marks[cell.index()],
        }
    }
}

struct Run<'r, 'a, L> {
    frontier: Frontier<'r, L>,
    queue: &'r mut Queue<Reached>,
    programs: &'r mut Programs,
    moves: &'r mut Moves<'a>,
    table: &'r mut Table,
    task: &'r Task<'r>,
    /// The complete table's rows by state, if there is one.
    rows: &'r [Option<Arc<Row>>],
    goals: GoalCells,
    /// Whether one cheapest goal is wanted, rather than costs for many cells.
    seeks_first: bool,
    best: Option<Reached>,
    /// By state: whether the state alone rules the goal out, once that has been asked.
    hopeless: Vec<Option<bool>>,
    /// The cheapest cost and state of each cell, where every cell's is wanted.
    by_cell: Vec<(u64, StateId)>,
    dominance: Dominance,
    expanded: u64,
}

/// `None` if a cost was too great for these labels.
pub(super) fn search<L: Labels>(
    labels: L,
    kinds: &[u8],
    scratch: &mut Scratch,
    moves: &mut Moves,
    table: &mut Table,
    task: &Task,
) -> Result<Option<Outcome>, Fault> {
    let Scratch {
        queue,
        programs,
        bucket,
        lists,
    } = scratch;
    let query = &moves.model().query;
    moves.begin_search();
    moves.meter_mut().release(Account::Search);
    programs.begin(table, &task.layout);
    // States with the same row are interchangeable, unless something else tells them apart.
    let tells_apart = task.request.route
        || task.request.count
        || task.budget.is_some()
        || goal_reads_state(moves.model());
    let rows = match task.complete {
        Some(CompleteTable {
            merged: Some(merged),
            ..
        }) if !tells_apart && moves.shortcuts().take(Shortcut::MergedStates) => &merged[..],
        Some(complete) => &complete.rows,
        None => &[],
    };
    let mut run = Run {
        frontier: Frontier::new(labels, task.layout, kinds, lists, query.minimize_max),
        queue,
        programs,
        table,
        task,
        rows,
        goals: GoalCells::new(moves, task)?,
        seeks_first: matches!(query.goal, Goal::First { .. }) && task.stops.is_none(),
        best: None,
        hopeless: Vec::new(),
        by_cell: Vec::new(),
        dominance: Dominance::default(),
        expanded: 0,
        moves,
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
    let answers = Answers {
        labels: &run.frontier.labels,
        task,
        best: run.best,
        by_cell: &run.by_cell,
    };
    Ok(Some(Outcome {
        distances: answers.distances(run.moves)?,
        arrivals: answers.arrivals(run.moves)?,
        expanded: run.expanded,
        method: L::METHOD,
        handed_over: false,
    }))
}

impl<L: Labels> Run<'_, '_, L> {
    fn check_limits(&mut self) -> Result<(), Fault> {
        let own = size_of_val(&self.by_cell[..]) + self.dominance.bytes() + self.queue.bytes();
        let bytes = own + self.frontier.bytes(self.moves.states().count());
        self.moves.meter().check_time()?;
        self.moves.meter_mut().charge(Account::Search, bytes)
    }

    fn search(&mut self, bucket: &mut Vec<Reached>) -> Result<(), Fault> {
        let Task {
            starts,
            request,
            complete,
            layout,
            ..
        } = *self.task;
        let cost_limit = self.moves.cost_limit();
        // A bucket spans `1 << shift` of cost. No move is cheaper, so every node in it is final.
        let least_cost = match complete {
            Some(complete) if !self.moves.model().query.minimize_max => complete.least_cost,
            _ => 0,
        };
        let shift = least_cost.checked_ilog2().unwrap_or(0);
        let exhausts = !self.seeks_first || request.distances;
        if exhausts {
            self.moves
                .meter()
                .afford(layout.len() * size_of::<(u64, StateId)>())?;
            self.by_cell = vec![(u64::MAX, StateId::FIRST); layout.len()];
        }
        for starts in starts.chunks(MOVES_BETWEEN_CHECKS) {
            self.check_limits()?;
            for start in starts.iter().filter(|start| start.cost <= cost_limit) {
                let node = Node {
                    state: start.state,
                    cell: layout.index(start.cell),
                };
                self.frontier.offer(node, start.cost as u64, node);
            }
            self.frontier.flush(self.queue, shift);
        }
        // Past this, a quick move might cost more than a label can hold, and go unnoticed.
        let safe = (L::CEILING - u64::from(MOST_QUICK_COST)).min(i64::MAX as u64);
        let limit = cost_limit.max(0) as u64;
        let mut tried = 0;
        let [mut live, mut spare] = [[Reached::default(); CHUNK]; 2];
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
                let is_current = |at: &Reached| self.frontier.labels.cost(at.node) == at.cost;
                // A current node past `safe` may have moves that no label can hold. Only a goal already final stands.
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
                tried += (count + 1) * (self.moves.variants().len() + 1);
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
    fn settle(&mut self, nodes: &mut [Reached]) -> Result<usize, Fault> {
        self.expanded += nodes.len() as u64;
        let budget = self
            .task
            .budget
            .filter(|_| self.dominance.pays(self.expanded));
        let is_hopeless =
            |at: &Reached| self.hopeless.get(at.node.state.index()) == Some(&Some(true));
        let has_no_goal = || match self.goals {
            GoalCells::One(goal) => nodes
                .iter()
                .all(|at| at.node.cell != goal && at.node.cell != BEYOND),
            _ => nodes.iter().all(is_hopeless),
        };
        if budget.is_none() && self.by_cell.is_empty() && has_no_goal() {
            return Ok(nodes.len());
        }
        let (mut kept, mut state, mut left, mut is_hopeless) = (0, StateId::NONE, 0, false);
        for index in 0..nodes.len() {
            let at = nodes[index];
            if at.node.state != state {
                state = at.node.state;
                left = budget.map_or(0, |budget| budget.left(self.moves.states().values(state)));
                is_hopeless =
                    !self.seeks_first || self.hopeless.get(state.index()) == Some(&Some(true));
            }
            if budget.is_some_and(|budget| self.dominance.dominates(at, left, budget, self.moves)) {
                continue;
            }
            if let Some(own) = self
                .by_cell
                .get_mut(at.node.cell.index())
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
                usize::from(at.node.cell != BEYOND && !(is_goal_cell && self.task.stops.is_some()));
        }
        Ok(kept)
    }

    #[inline]
    fn expand(
        &mut self,
        mut nodes: &mut [Reached],
        spare: &mut [Reached; CHUNK],
    ) -> Result<(), Fault> {
        let small = self.table.terms().states;
        // Nodes that share a row go together. A few passes gather them, and the rest go one by one.
        for pass in 0.. {
            let Some(&Reached {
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
                self.moves,
                self.table,
                &self.frontier.layout,
                state,
                count,
            )?;
            self.frontier.expand(program, &nodes[..count], self.moves)?;
            nodes = &mut nodes[count..];
        }
        Ok(())
    }

    #[inline(never)]
    fn expand_each(&mut self, nodes: &[Reached]) -> Result<(), Fault> {
        for &from in nodes {
            let program = Self::program(
                self.programs,
                self.rows,
                self.moves,
                self.table,
                &self.frontier.layout,
                from.node.state,
                1,
            )?;
            self.frontier.expand_one(program, from, self.moves)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn program<'p>(
        programs: &'p mut Programs,
        rows: &[Option<Arc<Row>>],
        moves: &mut Moves,
        table: &mut Table,
        layout: &Layout,
        state: StateId,
        visits: usize,
    ) -> Result<&'p Program, Fault> {
        let (slot, row) = match rows.get(state.index()) {
            Some(row) => (state.index(), row.as_ref()),
            None => table.visit(moves, state, visits)?,
        };
        Ok(programs.get(slot, row, layout))
    }

    #[inline(never)]
    fn arrive(&mut self, at: Reached) -> Result<(), Fault> {
        let Node { state, cell } = at.node;
        if matches!(self.goals, GoalCells::Any) && self.table.terms().knows_every_state {
            self.hopeless.resize(self.moves.states().count(), None);
            self.hopeless[state.index()]
                .get_or_insert_with(|| self.moves.state_meets_goal(state) == Some(false));
        }
        if self.best.is_none_or(|best| at.cost < best.cost)
            && (cell == BEYOND || self.moves.meets_goal(at.position(&self.task.layout))?)
        {
            self.best = Some(at);
        }
        Ok(())
    }
}
