//! Looks for a cheapest route whose answer is the text. A label may fit several moves, so this is a search.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use rustc_hash::{FxHashMap, FxHashSet};

use super::Lines;
use super::clues::{Clues, squeezed};
use crate::error::Fault;
use crate::eval::Facts;
use crate::model::Goal;
use crate::moves::{Hop, Moves, Position, Starts, StateId, Trail};
use crate::search::Arrival;
use crate::{Answer, Case, Cell, Error, Solution, Solver};

/// About what a node takes, with its entries in the queue and the sets.
const NODE_BYTES: u64 = 320;

pub struct Replay<'a> {
    solver: Solver<'a>,
    /// The whole text without white space, and where each line begins in it.
    squeezed: String,
    line_starts: Vec<usize>,
}

pub struct Solved {
    solution: Solution,
    starts: Starts,
    facts: Facts,
}

struct Node {
    at: Position,
    shown: Shown,
    parent: Option<(usize, Hop)>,
}

/// What the answer shows of the route so far. Routes that agree in this and their position need no telling apart.
#[derive(Clone, Copy, Default, Eq, Hash, PartialEq)]
struct Shown {
    /// Where the labels end in the squeezed text.
    offset: usize,
    has_moved: bool,
    moves: usize,
    /// A hash of the set of cells that a picture would mark.
    stops: u64,
}

impl<'a> Replay<'a> {
    pub(super) fn new(solver: Solver<'a>, lines: &Lines) -> Self {
        let (mut whole, mut line_starts) = (String::new(), Vec::new());
        for line in &lines.lines {
            line_starts.push(whole.len());
            whole.extend(line.split_whitespace());
        }
        Self {
            solver,
            squeezed: whole,
            line_starts,
        }
    }

    /// Solves a case again, which leaves the table and the facts about the case at hand.
    pub fn load(&mut self, case: &Case<'a>) -> Result<Solved, Error> {
        let solution = self.solver.solve(case)?;
        let (starts, _) = self
            .solver
            .prepare(case, |_, _| {})
            .map_err(|fault| case.error(fault))?;
        let facts = solution.facts(case.rules.model(), case.number());
        Ok(Solved {
            solution,
            starts,
            facts,
        })
    }

    /// How many lines the `nth` answer of the case takes, if some cheapest route gives the next ones.
    pub(super) fn fit(
        &mut self,
        solved: &Solved,
        nth: usize,
        lines: &Lines,
    ) -> Result<Option<usize>, Fault> {
        let (moves, own) = (&mut self.solver.moves, &solved.solution.answers()[nth]);
        let (Some(cost), routes) = (own.cost(), own.routes()) else {
            return Ok(None);
        };
        let clues = Clues::find(moves, solved.facts.clone(), own, lines)?;
        let text = &self.squeezed[self
            .line_starts
            .get(lines.at)
            .copied()
            .unwrap_or(self.squeezed.len())..];
        let mut search = Search {
            clues,
            text,
            cost,
            minimize_max: moves.model().query.minimize_max,
            ..Search::default()
        };
        let offsets = search
            .clues
            .labels
            .as_ref()
            .map_or(0..=0, |labels| labels.offsets.clone());
        for &at in &solved.starts {
            for offset in offsets
                .clone()
                .filter(|&offset| text.is_char_boundary(offset))
            {
                search.add(Node {
                    at,
                    shown: Shown {
                        offset,
                        ..Shown::default()
                    },
                    parent: None,
                });
            }
        }
        while let Some(Reverse((_, Reverse(index)))) = search.queue.pop() {
            moves.meter().check_time()?;
            if search.nodes.len() as u64 * NODE_BYTES > moves.meter().allowed() {
                let fault = Fault::plain(
                    "too many routes could be the one shown to tell whether it is right",
                );
                return Err(fault.help("allow more with `--max-memory`").limit());
            }
            let at = search.nodes[index].at;
            if search.is_beaten(at) {
                continue;
            }
            if at.cost == cost && solved.ends_at(at, own, moves)? {
                let arrival = Arrival {
                    target: own.goal(),
                    cost: Some(cost),
                    trail: Some(search.trail(index)),
                    routes,
                };
                if let Some(taken) =
                    lines.fit(Answer::new(moves, solved.facts.clone(), &arrival, false)?.text())
                {
                    return Ok(Some(taken));
                }
            }
            if moves.frame().contains(at.cell) {
                search.expand(index, moves)?;
            }
        }
        Ok(None)
    }
}

impl Solved {
    fn ends_at(&self, at: Position, own: &Answer, moves: &mut Moves) -> Result<bool, Fault> {
        Ok(match moves.model().query.goal {
            Goal::First { .. } => moves.is_goal(at)?,
            Goal::Each(_) => own.goal() == Some(at.cell),
            Goal::Farthest(_) => {
                moves.is_goal(at)? && self.solution.distance(at.cell) == Some(at.cost)
            }
        })
    }
}

#[derive(Default)]
struct Search<'t> {
    clues: Clues,
    text: &'t str,
    /// The least cost.
    cost: i64,
    minimize_max: bool,
    nodes: Vec<Node>,
    /// The cheapest first, and among those the newest.
    queue: BinaryHeap<Reverse<(i64, Reverse<usize>)>>,
    seen: FxHashSet<(Cell, StateId, i64, Shown)>,
    least: FxHashMap<(Cell, StateId), i64>,
    /// Every cell that a picture of some route so far would mark.
    stopped_on: FxHashSet<Cell>,
}

impl Search<'_> {
    /// Where costs add up, a cheapest route is cheapest to each position on it.
    fn is_beaten(&self, at: Position) -> bool {
        !self.minimize_max
            && self
                .least
                .get(&(at.cell, at.state))
                .is_some_and(|&least| least < at.cost)
    }

    fn add(&mut self, node: Node) {
        let at = node.at;
        if at.cost <= self.cost
            && !self.is_beaten(at)
            && self.seen.insert((at.cell, at.state, at.cost, node.shown))
        {
            self.least.insert((at.cell, at.state), at.cost);
            self.queue
                .push(Reverse((at.cost, Reverse(self.nodes.len()))));
            self.nodes.push(node);
        }
    }

    /// A node and those before it.
    fn lineage(&self, index: usize) -> impl Iterator<Item = &Node> {
        std::iter::successors(Some(&self.nodes[index]), |node| {
            node.parent.as_ref().map(|(parent, _)| &self.nodes[*parent])
        })
    }

    fn trail(&self, index: usize) -> Trail {
        let mut hops: Vec<Hop> = self
            .lineage(index)
            .filter_map(|node| Some(node.parent.as_ref()?.1.clone()))
            .collect();
        hops.reverse();
        Trail {
            start: self
                .lineage(index)
                .last()
                .map_or(self.nodes[index].at, |first| first.at),
            hops,
        }
    }

    fn expand(&mut self, index: usize, moves: &mut Moves) -> Result<(), Fault> {
        let Node { at, mut shown, .. } = self.nodes[index];
        if self.clues.shows_picture && shown.has_moved {
            let is_new = self.stopped_on.insert(at.cell)
                || self
                    .lineage(index)
                    .skip(1)
                    .all(|node| node.at.cell != at.cell);
            if is_new {
                shown.stops ^= BuildHasherDefault::<DefaultHasher>::default().hash_one(at.cell);
            }
        }
        if let Some(most) = self.clues.most_moves {
            shown.moves += 1;
            if shown.moves > most {
                return Ok(());
            }
        }
        for hop in moves.legal(at)? {
            let next = moves.after(at, &hop.landing);
            let mut shown = shown;
            if let Some(labels) = &self.clues.labels {
                let actions = hop.destructions.iter().map(|(action, _)| action);
                let mut own = actions
                    .chain([&moves.variant(hop.landing.variant).label])
                    .enumerate();
                let rest = own.try_fold(&self.text[shown.offset..], |rest, (nth, label)| {
                    let rest = if shown.has_moved || nth > 0 {
                        rest.strip_prefix(&labels.joiner)?
                    } else {
                        rest
                    };
                    rest.strip_prefix(&squeezed(label))
                });
                let Some(rest) = rest else { continue };
                shown.offset = self.text.len() - rest.len();
            }
            shown.has_moved = true;
            if self.may_stop(index, next.cell, moves) {
                self.add(Node {
                    at: next,
                    shown,
                    parent: Some((index, hop)),
                });
            }
        }
        Ok(())
    }

    /// A picture leaves a route's first and last cells unmarked, and no others.
    fn may_stop(&self, parent: usize, cell: Cell, moves: &Moves) -> bool {
        let Some(marked) = &self.clues.marked else {
            return true;
        };
        let is_unmarked = |cell: Cell| !marked.contains(&cell) && moves.board().size.contains(cell);
        let Node { at, shown, .. } = self.nodes[parent];
        if !is_unmarked(cell) || !is_unmarked(at.cell) && !shown.has_moved {
            return true;
        }
        let mut unmarked: Vec<Cell> = self.lineage(parent).map(|node| node.at.cell).collect();
        let first = unmarked.last().copied();
        unmarked.retain(|&own| is_unmarked(own) && Some(own) != first);
        Some(cell) == first || unmarked.iter().all(|&own| own == cell)
    }
}
