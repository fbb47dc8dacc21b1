//! Makes the moves that a reading allows. Where a listing names each move, that is a plain replay.
//! Otherwise it is a search, in which routes that would print the same from there on count as one.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::iter::successors;
use std::slice;

use rustc_hash::FxHashMap;

use super::cursor::MatchCursor;
use super::reading::TemplateMatch;
use super::replay::AnswerTarget;
use super::summary::Partial;
use super::template::Template;
use super::{Fingerprint, fingerprint, unless_faulty};
use crate::Cell;
use crate::base::error::Fault;
use crate::base::meter::Account;
use crate::semantics::eval::Facts;
use crate::semantics::moves::{Hop, Moves, Position, StateId, Trail};

/// The limit, for one answer, on the steps spent retracing routes. Memory bounds the number of routes,
/// but not their total length.
const MOST_EFFORT: usize = 1 << 28;
/// The memory of a node and its table entries, doubled for spare capacity.
const NODE_BYTES: usize = 2 * (size_of::<RouteNode>() + 2 * size_of::<(Fingerprint, i64)>());
const QUEUED_BYTES: usize = size_of::<ShownSoFar>() + 2 * size_of::<(Rank, usize)>();

/// Which routes are walked.
#[derive(Clone, Copy, PartialEq)]
pub enum RouteScope {
    /// Prefixes of cheapest routes.
    Cheapest,
    /// Those within the rules' `limit`.
    Legal,
    /// Those that follow the listing, even beyond the `limit`.
    Listed,
}

struct RouteNode {
    at: Position,
    parent: Option<(usize, Hop)>,
    /// Dropped once the node is expanded.
    progress: Option<Box<ShownSoFar>>,
}

/// What the answer shows of a route so far. A field stays at its default unless it is shown.
#[derive(Clone, Default, Hash)]
pub struct ShownSoFar {
    /// Where the listing began in the text, and where it has come to.
    pub listed: Option<(usize, MatchCursor)>,
    /// Whether the listing's next item follows a joiner.
    has_item: bool,
    moves: usize,
    cost: i64,
    first_cell: Option<Cell>,
    /// The cells that later items of the listing look back at.
    window: Fingerprint,
    /// The labels and the cells, in order.
    history: Fingerprint,
    /// The set of the cells after the first.
    visited: Fingerprint,
    /// The one cell after the first that the picture does not mark, and so the last.
    last_cell: Option<Cell>,
    summaries: Vec<Partial>,
}

/// The order of expansion. Only finitely many routes have the same number of idle moves, so no endless loop
/// holds the others up.
#[derive(Clone, Copy, Default, Eq, Ord, PartialEq, PartialOrd)]
struct Rank {
    /// Whether the listing matches only by a tolerance.
    is_inexact: bool,
    /// Moves that use up nothing of the least cost, the listing or the picture's marks.
    idle_moves: usize,
    cost: i64,
}

pub struct RouteWalk<'w, 'a> {
    pub moves: &'w mut Moves<'a>,
    template: &'w Template,
    reading: &'w TemplateMatch,
    target: &'w AnswerTarget<'w>,
    scope: RouteScope,
    pub joiner: String,
    most_cost: i64,
    /// Whether the listing begins inside a number that is not known, so that its cursor tells too little.
    keeps_history: bool,
    nodes: Vec<RouteNode>,
    queue: BinaryHeap<Reverse<(Rank, usize)>>,
    /// The node last given out, which is expanded only if the caller goes on.
    current: Option<(Rank, usize)>,
    /// The least cost of each pair of position and progress. A costlier arrival is dominated.
    least: FxHashMap<Fingerprint, i64>,
    /// The least cost of each position, kept only if every prefix of a cheapest route is cheapest too.
    soonest: Option<FxHashMap<(Cell, Option<StateId>), i64>>,
    /// The first node on each cell, if a picture is shown.
    first_visits: FxHashMap<Cell, usize>,
    effort: usize,
    /// The first fault that the rules met, beyond which no route could be followed.
    pub fault: Option<Fault>,
}

impl<'w, 'a> RouteWalk<'w, 'a> {
    pub fn new(
        template: &'w Template,
        reading: &'w TemplateMatch,
        target: &'w AnswerTarget,
        scope: RouteScope,
        moves: &'w mut Moves<'a>,
    ) -> Result<Self, Fault> {
        let joiner = match &template.listing {
            Some(listing) if !reading.listing_starts.is_empty() => {
                moves.format(slice::from_ref(&listing.joiner), target.facts.clone())?
            }
            _ => String::new(),
        };
        let model = moves.model();
        let costs_add_up = !model.query.minimize_max && !model.waits();
        let mut starts = reading.listing_starts.iter();
        let mut walk = Self {
            template,
            reading,
            target,
            scope,
            joiner,
            most_cost: match scope {
                RouteScope::Cheapest => target.facts.cost,
                RouteScope::Legal => moves.cost_limit().min(reading.most_cost),
                RouteScope::Listed => i64::MAX,
            },
            keeps_history: scope != RouteScope::Listed
                && starts.any(MatchCursor::is_in_unknown_number),
            nodes: Vec::new(),
            queue: BinaryHeap::new(),
            current: None,
            least: FxHashMap::default(),
            soonest: (scope == RouteScope::Cheapest && costs_add_up).then(FxHashMap::default),
            first_visits: FxHashMap::default(),
            effort: 0,
            fault: None,
            moves,
        };
        let listed = reading.listing_starts.iter();
        let listed = listed.map(|cursor| Some((cursor.offset, cursor.clone())));
        let unlisted = (reading.may_lack_listing && scope != RouteScope::Listed).then_some(None);
        for at in walk.moves.list_starts()? {
            for listed in listed.clone().chain(unlisted.clone()) {
                let progress = ShownSoFar {
                    listed,
                    first_cell: (template.shown.first_cell || template.shown.picture)
                        .then_some(at.cell),
                    summaries: vec![Partial::Empty; template.shown.summaries.len()],
                    ..ShownSoFar::default()
                };
                walk.offer(at, None, &progress, Rank::default())?;
            }
        }
        Ok(walk)
    }

    /// The next route, by its last node, with where it ends and what it shows.
    pub fn next(&mut self) -> Result<Option<(usize, Position, ShownSoFar)>, Fault> {
        if let Some((rank, index)) = self.current.take() {
            self.expand(index, rank)?;
        }
        while let Some(Reverse((rank, index))) = self.queue.pop() {
            let RouteNode {
                at,
                parent,
                progress,
            } = &self.nodes[index];
            let hop = parent.as_ref().map(|(_, hop)| hop);
            if let Some(progress) = progress.as_deref()
                && !self.is_late(*at, hop)
                && self.least[&self.key(*at, hop, progress)] == at.cost
            {
                self.current = Some((rank, index));
                return Ok(Some((index, *at, progress.clone())));
            }
            self.nodes[index].progress = None;
        }
        Ok(None)
    }

    pub fn trail(&self, index: usize) -> Trail {
        let mut start = self.nodes[index].at;
        let mut hops = Vec::new();
        for node in self.ancestors(Some(index)).map(|index| &self.nodes[index]) {
            start = node.at;
            hops.extend(node.parent.iter().map(|(_, hop)| hop.clone()));
        }
        hops.reverse();
        Trail { start, hops }
    }

    /// Counts about this many simple steps of retracing a route.
    pub fn spend(&mut self, steps: usize) -> Result<(), Fault> {
        self.effort += steps;
        if self.effort > MOST_EFFORT {
            let message = format!("trying routes takes more than the limit of {MOST_EFFORT} steps");
            return Err(Fault::plain(message).limit());
        }
        self.moves.meter_mut().tick(steps)
    }

    /// A node and those before it.
    fn ancestors(&self, index: Option<usize>) -> impl Iterator<Item = usize> {
        successors(index, |&index| Some(self.nodes[index].parent.as_ref()?.0))
    }

    /// The part of a position that matters to the rest of a route. If the only state is the destroyed
    /// tiles, it is dropped after a move with a cost, since no cheapest route loops back to one of them.
    fn identity(&self, at: Position, hop: Option<&Hop>) -> (Cell, Option<StateId>) {
        let forgets = self.target.has_only_surcharges
            && self.soonest.is_some()
            && hop.is_some_and(|hop| hop.landing.cost > 0);
        (at.cell, (!forgets).then_some(at.state))
    }

    fn key(&self, at: Position, hop: Option<&Hop>, progress: &ShownSoFar) -> Fingerprint {
        fingerprint((self.identity(at, hop), progress))
    }

    fn is_late(&self, at: Position, hop: Option<&Hop>) -> bool {
        let soonest = self.soonest.as_ref();
        let least = soonest.and_then(|soonest| soonest.get(&self.identity(at, hop)));
        at.cost > least.copied().unwrap_or(self.most_cost)
    }

    fn expand(&mut self, index: usize, rank: Rank) -> Result<(), Fault> {
        let at = self.nodes[index].at;
        let progress = self.nodes[index].progress.take();
        let Some(progress) = progress.filter(|_| self.moves.frame().contains(at.cell)) else {
            return Ok(());
        };
        let hops = match self.moves.legal(at) {
            Err(fault) if !fault.is_limit() => {
                self.fault.get_or_insert(fault);
                return Ok(());
            }
            hops => hops?,
        };
        for hop in hops {
            let next = self.moves.after(at, &hop.landing);
            self.offer(next, Some((index, hop)), &progress, rank)?;
        }
        Ok(())
    }

    /// Queues a start or the end of a move, unless it cannot lead to the text or an equal one is known.
    fn offer(
        &mut self,
        at: Position,
        parent: Option<(usize, Hop)>,
        before: &ShownSoFar,
        rank: Rank,
    ) -> Result<(), Fault> {
        self.moves.meter_mut().tick(size_of::<ShownSoFar>())?;
        let hop = parent.as_ref().map(|(_, hop)| hop);
        if self.is_late(at, hop) {
            return Ok(());
        }
        let mut progress = before.clone();
        if let Some((from, hop)) = &parent
            && !self.add_move(&mut progress, *from, hop)
        {
            return Ok(());
        }
        let from = parent.as_ref().map(|(from, _)| *from);
        if !self.add_cell(&mut progress, from, at)? {
            return Ok(());
        }
        let key = self.key(at, hop, &progress);
        if self.least.get(&key).is_some_and(|&least| least <= at.cost) {
            return Ok(());
        }
        let summaries = size_of_val(&progress.summaries[..]);
        let bytes = self.nodes.len() * NODE_BYTES + self.queue.len() * (QUEUED_BYTES + summaries);
        self.moves.meter_mut().charge(Account::Search, bytes)?;
        self.least.insert(key, at.cost);
        let identity = self.identity(at, hop);
        if let Some(soonest) = &mut self.soonest {
            soonest.insert(identity, at.cost);
        }
        let offset = |progress: &ShownSoFar| progress.listed.as_ref().map(|(_, at)| at.offset);
        let is_idle = !(self.scope == RouteScope::Cheapest && at.cost > rank.cost
            || offset(&progress) > offset(before)
            || self.reading.marked.is_some() && progress.visited != before.visited);
        let rank = Rank {
            is_inexact: progress.listed.iter().any(|(_, at)| !at.is_exact()),
            idle_moves: rank.idle_moves + usize::from(is_idle && from.is_some()),
            cost: at.cost,
        };
        self.queue.push(Reverse((rank, self.nodes.len())));
        self.nodes.push(RouteNode {
            at,
            parent,
            progress: Some(Box::new(progress)),
        });
        Ok(())
    }

    /// Adds what `route` and `moves` show of a move from a node. Says whether the text allows it.
    fn add_move(&self, progress: &mut ShownSoFar, from: usize, hop: &Hop) -> bool {
        let listing = self.template.listing.as_ref();
        let cell_items = listing.and_then(|listing| listing.cells.as_ref());
        let label = self.moves.label(self.nodes[from].at.state, hop);
        let actions = hop.destructions.iter().map(|(action, _)| action);
        for label in actions.chain([&label]) {
            if self.template.shown.labels || self.keeps_history {
                progress.history = fingerprint((progress.history, label));
            }
            if cell_items.is_none() && !self.add_item(progress, label) {
                return false;
            }
        }
        let is_counted =
            progress.listed.is_some() && cell_items.is_some_and(|items| items.is_by_index());
        progress.moves += usize::from(self.template.shown.moves || is_counted);
        !self.template.shown.moves || progress.moves as i64 <= self.reading.most_moves
    }

    /// Adds what is shown of one more cell of `path`. Says whether the text allows it.
    fn add_cell(
        &mut self,
        progress: &mut ShownSoFar,
        from: Option<usize>,
        at: Position,
    ) -> Result<bool, Fault> {
        let listing = self.template.listing.as_ref();
        if let Some(items) = listing.and_then(|listing| listing.cells.as_ref())
            && progress.listed.is_some()
        {
            let before = self.ancestors(from).map(|index| self.nodes[index].at.cell);
            let stops: Vec<Cell> = [at.cell]
                .into_iter()
                .chain(before)
                .take(items.window)
                .collect();
            progress.window = fingerprint(&stops[..stops.len().min(items.window - 1)]);
            let facts = Facts {
                stops,
                ..self.target.facts.clone()
            };
            match unless_faulty(items.item(progress.moves, facts, self.moves.machine_mut()))? {
                Some(None) => {}
                Some(Some(item)) if self.add_item(progress, &item) => {}
                _ => return Ok(false),
            }
        }
        if self.template.shown.picture && !self.add_mark(progress, from, at.cell)? {
            return Ok(false);
        }
        for (summary, partial) in self
            .template
            .shown
            .summaries
            .iter()
            .zip(&mut progress.summaries)
        {
            *partial = summary.add(
                *partial,
                at.cell,
                self.target.facts,
                self.moves.machine_mut(),
            )?;
        }
        if self.template.shown.cells || self.keeps_history {
            progress.history = fingerprint((progress.history, at.cell));
        }
        if self.template.shown.cost {
            progress.cost = at.cost;
        }
        Ok(true)
    }

    /// Says whether the item is the next in the listing, if there is one.
    fn add_item(&self, progress: &mut ShownSoFar, item: &str) -> bool {
        let Some((_, cursor)) = &mut progress.listed else {
            return true;
        };
        let text = self.target.text;
        let joiner = if progress.has_item { &self.joiner } else { "" };
        progress.has_item = true;
        let next = cursor
            .after(joiner, text)
            .and_then(|next| next.after(item, text));
        next.map(|next| *cursor = next).is_some()
    }

    /// A picture leaves a route's first and last cells unmarked, and no others. Says whether it allows this one.
    fn add_mark(
        &mut self,
        progress: &mut ShownSoFar,
        from: Option<usize>,
        cell: Cell,
    ) -> Result<bool, Fault> {
        if progress.first_cell == Some(cell) || !self.moves.board().size.contains(cell) {
            return Ok(true);
        }
        let marked = self.reading.marked.as_ref();
        if marked.is_some_and(|marked| !marked.contains(&cell))
            && *progress.last_cell.get_or_insert(cell) != cell
        {
            return Ok(false);
        }
        let first_visit = *self.first_visits.entry(cell).or_insert(self.nodes.len());
        let mut steps = 0;
        let is_new = (self.ancestors(from))
            .take_while(|&index| index >= first_visit)
            .inspect(|_| steps += 1)
            .all(|index| self.nodes[index].at.cell != cell);
        if is_new {
            progress.visited ^= fingerprint(cell);
        }
        self.spend(steps)?;
        Ok(true)
    }
}
