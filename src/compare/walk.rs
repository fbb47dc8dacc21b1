//! Walks the routes that agree with the clues of a text. A label may fit several moves, so this is a search.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::ops::RangeInclusive;
use std::slice;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Comparison;
use super::clues::Clues;
use super::replay::Target;
use super::shown::Joined;
use crate::Cell;
use crate::error::Fault;
use crate::eval::Facts;
use crate::model::Type;
use crate::model::expr::{Expr, Op};
use crate::moves::{Hop, Moves, Position, StateId, Trail};

/// About what a node takes, with its entries in the queue and the sets.
const NODE_BYTES: usize = 320;

/// Which routes are walked.
#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    /// Those that can be the beginning of one of this least cost.
    Cheapest(i64),
    /// Those within the rules' `limit`.
    Legal,
    /// Those beyond it too.
    Unlimited,
}

struct Node {
    at: Position,
    progress: Progress,
    parent: Option<(usize, Hop)>,
}

/// What the answer shows of a route so far. Routes that agree in this and their position need no telling apart.
#[derive(Clone, Copy, Default, Eq, Hash, PartialEq)]
pub struct Progress {
    /// Where the listing began in the squeezed text, and where it has come to.
    first_offset: usize,
    pub offset: usize,
    /// Whether the next item of the listing follows a joiner.
    has_item: bool,
    has_moved: bool,
    moves: usize,
    /// A hash of the set of cells that a picture would mark.
    marks: u64,
    /// A hash of whatever else is shown.
    details: u64,
}

pub struct Walk<'w, 'a> {
    clues: &'w Clues<'a>,
    comparison: &'w Comparison,
    text: &'w str,
    joiner: String,
    /// Those of the case, for writing parts of the output.
    facts: Facts,
    /// A template that writes the summaries.
    summaries: Vec<Expr>,
    scope: Scope,
    nodes: Vec<Node>,
    /// The cheapest first, and among those the newest.
    queue: BinaryHeap<Reverse<(i64, Reverse<usize>)>>,
    /// The node last given out, which is expanded only if the caller goes on.
    current: Option<usize>,
    seen: FxHashSet<(Cell, StateId, i64, Progress)>,
    /// The least cost of each position; where any route will do, apart for each progress.
    least: FxHashMap<(Cell, StateId, Progress), i64>,
    /// Every cell that a picture of some route so far would mark.
    stopped_on: FxHashSet<Cell>,
}

fn hash(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}

impl<'w, 'a> Walk<'w, 'a> {
    /// `text` is the part of the target's squeezed text in which the listing may lie.
    pub fn new(clues: &'w Clues<'a>, target: &'w Target, text: &'w str, scope: Scope) -> Self {
        let comparison = target.text.comparison;
        let mut summaries = Vec::new();
        for &summary in &clues.shown.summaries {
            summaries.push(
                summary
                    .clone()
                    .inside(Op::Show(summary.kind.clone()), Type::Text),
            );
            summaries.push(Expr::leaf(Op::Text("\n".into()), Type::Text, summary.span));
        }
        let joiner = clues.listing.as_ref().map_or("", |listing| &listing.joiner);
        Self {
            clues,
            comparison,
            text,
            joiner: comparison.squeezed(joiner),
            scope,
            summaries,
            facts: Facts {
                stops: Vec::new(),
                ..target.facts.clone()
            },
            nodes: Vec::new(),
            queue: BinaryHeap::new(),
            current: None,
            seen: FxHashSet::default(),
            least: FxHashMap::default(),
            stopped_on: FxHashSet::default(),
        }
    }

    /// Begins at every start, with the listing at each of these offsets.
    pub fn start(
        &mut self,
        moves: &mut Moves<'a>,
        offsets: RangeInclusive<usize>,
    ) -> Result<(), Fault> {
        for at in moves.list_starts()? {
            for offset in offsets
                .clone()
                .filter(|&offset| self.text.is_char_boundary(offset))
            {
                let progress = Progress {
                    first_offset: offset,
                    offset,
                    ..Progress::default()
                };
                if let Some(progress) = self.stop_on(progress, None, at.cell, moves)? {
                    self.add(
                        Node {
                            at,
                            progress,
                            parent: None,
                        },
                        moves,
                    )?;
                }
            }
        }
        Ok(())
    }

    /// The next route, by the index of its last node.
    pub fn next(&mut self, moves: &mut Moves<'a>) -> Result<Option<usize>, Fault> {
        if let Some(index) = self.current.take()
            && moves.frame().contains(self.nodes[index].at.cell)
        {
            self.expand(index, moves)?;
        }
        while let Some(Reverse((_, Reverse(index)))) = self.queue.pop() {
            moves.meter().check_time()?;
            if !self.is_beaten(&self.nodes[index], moves) {
                self.current = Some(index);
                break;
            }
        }
        Ok(self.current)
    }

    pub fn position(&self, index: usize) -> Position {
        self.nodes[index].at
    }

    pub fn progress(&self, index: usize) -> Progress {
        self.nodes[index].progress
    }

    pub fn trail(&self, index: usize) -> Trail {
        let mut trail = Trail {
            start: self.nodes[index].at,
            hops: Vec::new(),
        };
        for node in self.lineage(index) {
            match &node.parent {
                Some((_, hop)) => trail.hops.push(hop.clone()),
                None => trail.start = node.at,
            }
        }
        trail.hops.reverse();
        trail
    }

    /// A node and those before it.
    fn lineage(&self, index: usize) -> impl Iterator<Item = &Node> {
        std::iter::successors(Some(&self.nodes[index]), |node| {
            node.parent.as_ref().map(|(parent, _)| &self.nodes[*parent])
        })
    }

    fn key(&self, node: &Node) -> (Cell, StateId, Progress) {
        let progress = match self.scope {
            Scope::Cheapest(_) => Progress::default(),
            Scope::Legal | Scope::Unlimited => node.progress,
        };
        (node.at.cell, node.at.state, progress)
    }

    fn is_beaten(&self, node: &Node, moves: &Moves) -> bool {
        let must_be_least = match (self.scope, &node.parent) {
            // Where costs add up, a cheapest route is cheapest to each position on it.
            (Scope::Cheapest(_), _) => !moves.model().query.minimize_max,
            // Moves that the text does not show could go round for ever.
            (_, Some((parent, _))) => self.nodes[*parent].progress == node.progress,
            (_, None) => false,
        };
        must_be_least
            && self
                .least
                .get(&self.key(node))
                .is_some_and(|&least| least < node.at.cost)
    }

    fn add(&mut self, node: Node, moves: &Moves) -> Result<(), Fault> {
        let at = node.at;
        let most = match self.scope {
            Scope::Cheapest(cost) => cost,
            Scope::Legal => moves.cost_limit(),
            Scope::Unlimited => i64::MAX,
        };
        if at.cost > most
            || self.is_beaten(&node, moves)
            || !self
                .seen
                .insert((at.cell, at.state, at.cost, node.progress))
        {
            return Ok(());
        }
        if moves.meter().afford(self.nodes.len() * NODE_BYTES).is_err() {
            let fault =
                Fault::plain("too many routes could be the one shown to tell whether it is right");
            return Err(fault.help("allow more with `--max-memory`").limit());
        }
        let least = self.least.entry(self.key(&node)).or_insert(at.cost);
        *least = at.cost.min(*least);
        self.queue
            .push(Reverse((at.cost, Reverse(self.nodes.len()))));
        self.nodes.push(node);
        Ok(())
    }

    fn expand(&mut self, index: usize, moves: &mut Moves<'a>) -> Result<(), Fault> {
        let Node {
            at, mut progress, ..
        } = self.nodes[index];
        if self.clues.shown.picture.is_some() && progress.has_moved {
            let is_new = self.stopped_on.insert(at.cell)
                || self
                    .lineage(index)
                    .skip(1)
                    .all(|node| node.at.cell != at.cell);
            if is_new {
                progress.marks ^= hash(at.cell);
            }
        }
        if let Some(most) = self.clues.most_moves {
            progress.moves += 1;
            if progress.moves > most {
                return Ok(());
            }
        }
        progress.has_moved = true;
        for hop in moves.legal(at)? {
            let next = moves.after(at, &hop.landing);
            let Some(progress) = self.follow(progress, at, &hop, moves) else {
                continue;
            };
            if self.may_stop(index, next.cell, moves)
                && let Some(progress) =
                    self.stop_on(progress, Some(index), hop.landing.there, moves)?
            {
                self.add(
                    Node {
                        at: next,
                        progress,
                        parent: Some((index, hop)),
                    },
                    moves,
                )?;
            }
        }
        Ok(())
    }

    /// The progress after a move's labels, if the listing goes on with them.
    fn follow(
        &self,
        mut progress: Progress,
        from: Position,
        hop: &Hop,
        moves: &Moves,
    ) -> Option<Progress> {
        if !self.clues.shown.labels {
            return Some(progress);
        }
        let own = moves.label(from.state, &hop.landing);
        for label in hop
            .destructions
            .iter()
            .map(|(action, _)| action)
            .chain([&own])
        {
            match self.clues.listing {
                Some(_) => progress = self.take(progress, label)?,
                None => progress.details = hash((progress.details, label)),
            }
        }
        Some(progress)
    }

    /// The progress after one more cell of `path`, if the listing goes on with it.
    fn stop_on(
        &self,
        mut progress: Progress,
        parent: Option<usize>,
        cell: Cell,
        moves: &mut Moves<'a>,
    ) -> Result<Option<Progress>, Fault> {
        let Clues { shown, listing, .. } = self.clues;
        // Part of a route may be at fault where the whole is not, and then it tells nothing.
        let mut write = |template: &[Expr], stops| match moves.format(
            template,
            Facts {
                stops,
                ..self.facts.clone()
            },
        ) {
            Err(fault) if fault.is_limit() => Err(fault),
            written => Ok(written.ok()),
        };
        let is_unlisted = listing.is_none() && (shown.labels || shown.joined.is_some());
        if shown.whole_path || is_unlisted {
            progress.details = hash((progress.details, cell));
        } else if !self.summaries.is_empty() {
            progress.details = match write(&self.summaries, self.stops(parent, cell))? {
                Some(summaries) => hash(summaries),
                None => hash((progress.details, cell)),
            };
        }
        Ok(match shown.joined {
            Some(Joined::ByCell(join)) if !is_unlisted => {
                let join = slice::from_ref(join);
                // Twice over, a cell gives a joiner at least, unless the filter leaves it out.
                let is_left_out = write(join, vec![cell; 2])?.is_some_and(|text| text.is_empty());
                match write(join, vec![cell])? {
                    _ if is_left_out => Some(progress),
                    Some(item) => self.take(progress, &item),
                    None => None,
                }
            }
            Some(Joined::ByIndex(join)) if !is_unlisted => {
                match write(slice::from_ref(join), self.stops(parent, cell))? {
                    Some(items) => self.take(
                        Progress {
                            offset: progress.first_offset,
                            has_item: false,
                            ..progress
                        },
                        &items,
                    ),
                    None => Some(progress),
                }
            }
            _ => Some(progress),
        })
    }

    /// The `path` of a route that goes on from the node `parent` to `cell`.
    fn stops(&self, parent: Option<usize>, cell: Cell) -> Vec<Cell> {
        let before = parent.into_iter().flat_map(|parent| self.lineage(parent));
        let mut stops: Vec<Cell> = [cell]
            .into_iter()
            .chain(before.map(|node| node.at.cell))
            .collect();
        stops.reverse();
        stops
    }

    /// The progress after an item, if that is the next in the listing.
    fn take(&self, progress: Progress, item: &str) -> Option<Progress> {
        let mut rest = &self.text[progress.offset..];
        if progress.has_item {
            rest = rest.strip_prefix(&self.joiner)?;
        }
        rest = rest.strip_prefix(&self.comparison.squeezed(item))?;
        Some(Progress {
            offset: self.text.len() - rest.len(),
            has_item: true,
            ..progress
        })
    }

    /// A picture leaves a route's first and last cells unmarked, and no others.
    fn may_stop(&self, parent: usize, cell: Cell, moves: &Moves) -> bool {
        let Some(marked) = &self.clues.marked else {
            return true;
        };
        let is_unmarked = |cell: Cell| !marked.contains(&cell) && moves.board().size.contains(cell);
        let Node { at, progress, .. } = self.nodes[parent];
        if !is_unmarked(cell) || !is_unmarked(at.cell) && !progress.has_moved {
            return true;
        }
        let mut unmarked: Vec<Cell> = self.lineage(parent).map(|node| node.at.cell).collect();
        let first = unmarked.last().copied();
        unmarked.retain(|&own| is_unmarked(own) && Some(own) != first);
        Some(cell) == first || unmarked.iter().all(|&own| own == cell)
    }
}
