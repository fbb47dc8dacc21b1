//! The reference's search: a binary heap, and no table or shortcut.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, VecDeque};

use super::evaluate::{NEVER, Scope, Value, add};
use super::world::Square;
use super::world::World;
use crate::Cell;
use crate::base::cell::Turn;
use crate::lang::model::expr::Expr;
use crate::lang::model::{Domain, Goal, Location, Offsets};

#[derive(Clone, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub struct Position {
    pub cell: Cell,
    pub state: Vec<Value>,
    pub changed: BTreeMap<Cell, Square>,
    /// The symbol and the cell of each, sorted. `cell` is then the first one's.
    pub pieces: Vec<(i64, Cell)>,
}

impl Position {
    /// The cells that count as reached.
    pub fn cells(&self) -> Vec<Cell> {
        let others = self.pieces.iter().skip(1).map(|(_, cell)| *cell);
        [self.cell].into_iter().chain(others).collect()
    }
}

#[derive(Clone, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub struct Made {
    /// The actions that destroy a tile and then the move, each with its cost.
    pub actions: Vec<(String, i64)>,
    pub to: Position,
    /// The two ends of the move.
    pub ends: [Cell; 2],
    pub dir: Cell,
    pub steps: i64,
    /// The item of each `choose`.
    pub chosen: Vec<Value>,
}

pub struct Reference<'a> {
    pub world: World<'a>,
    /// Whether to remember even what the compiler makes a surcharge of.
    pub remembers_all: bool,
    pub directions: BTreeSet<Cell>,
}

impl<'a> Reference<'a> {
    pub fn new(mut world: World<'a>, remembers_all: bool) -> Self {
        if let Some(pieces) = world.model.query.pieces.filter(|pieces| pieces.joined) {
            let mut firsts = BTreeMap::new();
            for cell in world.all(&pieces.tiles) {
                let symbol = world.squares[&cell].symbol;
                let first = *firsts.entry(symbol).or_insert(cell);
                world
                    .shapes
                    .entry(symbol)
                    .or_default()
                    .push(add(cell, first, -1));
            }
        }
        let mut this = Reference {
            world,
            remembers_all,
            directions: BTreeSet::new(),
        };
        let model = this.world.model;
        let offsets = model
            .moves
            .iter()
            .flat_map(|rule| this.offsets(&rule.offsets))
            .map(|(offset, _)| offset);
        this.directions = offsets
            .chain(Cell::COMPASS)
            .chain([Cell::STAY, Cell::ABOVE, Cell::BELOW])
            .collect();
        for location in [&model.query.start.location]
            .into_iter()
            .filter(|_| model.query.has_piece)
            .chain(model.query.goal.location())
        {
            if matches!(location, Location::On { tiles, any: false } if !tiles.outside)
                && this.locate(location).len() != 1
            {
                this.world.fail(());
            }
        }
        for map in &model.maps {
            let world = &this.world;
            let scope = Scope::default();
            let mut queue = VecDeque::from(world.all(&map.sources));
            let mut steps: BTreeMap<Cell, i64> = queue.iter().map(|&cell| (cell, 0)).collect();
            while let Some(cell) = queue.pop_front() {
                for next in this
                    .offsets(&map.offsets)
                    .into_iter()
                    .map(|(offset, _)| world.wrap(add(cell, offset, 1)))
                {
                    let is_open = map
                        .through
                        .map_or(!world.is(next, &model.solid, &scope), |tiles| {
                            world.is(next, &tiles, &scope)
                        });
                    if is_open && world.squares.contains_key(&next) && !steps.contains_key(&next) {
                        steps.insert(next, steps[&cell] + 1);
                        queue.push_back(next);
                    }
                }
            }
            this.world.maps.push(steps);
        }
        this
    }

    pub fn offsets(&self, written: &[Offsets<Expr>]) -> Vec<(Cell, Turn)> {
        let scope = Scope::default();
        let copies = |offsets: &Offsets<Expr>| -> Vec<_> {
            match offsets {
                Offsets::Turned(offset, count) => Turn::first(*count)
                    .map(|turn| (turn.apply(self.world.point(offset, &scope)), turn))
                    .collect(),
                Offsets::Within(reach) => {
                    let reach = self.world.number(reach, &scope);
                    let square = (-reach..=reach)
                        .flat_map(|row| (-reach..=reach).map(move |col| Cell::flat(row, col)));
                    square
                        .filter(|&offset| offset != Cell::STAY)
                        .map(|offset| (offset, Turn::default()))
                        .collect()
                }
            }
        };
        written.iter().flat_map(copies).collect()
    }

    fn standing(at: &Position, elapsed: i64) -> Scope {
        Scope {
            here: at.cell,
            there: at.cell,
            state: at.state.clone(),
            changed: at.changed.clone(),
            pieces: at.pieces.clone(),
            elapsed,
            ..Scope::default()
        }
    }

    /// Standing on each piece in turn, or on the only one.
    pub fn with_each_piece(at: &Position, elapsed: i64) -> impl Iterator<Item = Scope> {
        at.cells()
            .into_iter()
            .enumerate()
            .map(move |(mover, here)| Scope {
                here,
                there: here,
                mover,
                ..Self::standing(at, elapsed)
            })
    }

    fn first_pieces(&self) -> Vec<(i64, Cell)> {
        let Some(rule) = self.world.model.query.pieces else {
            return Vec::new();
        };
        let cells = self.world.all(&rule.tiles).into_iter();
        let mut pieces: Vec<_> = cells
            .map(|cell| (self.world.squares[&cell].symbol, cell))
            .collect();
        pieces.sort();
        if rule.joined {
            pieces.dedup_by_key(|(symbol, _)| *symbol);
        }
        pieces
    }

    fn locate(&self, location: &Location) -> Vec<Cell> {
        match location {
            Location::On { tiles, .. } => self.world.all(tiles),
            Location::At(cell) => vec![self.world.point(cell, &Scope::default())],
        }
    }

    pub fn starts(&self) -> Vec<(i64, Position)> {
        let world = &self.world;
        let start = &self.world.model.query.start;
        let mut starts = Vec::new();
        let pieces = self.first_pieces();
        let cells = match pieces.first() {
            Some(&(_, cell)) => vec![cell],
            None if !world.model.query.has_piece => vec![Cell::STAY],
            None => self.locate(&start.location),
        };
        let is_in_wall = |&cell: &Cell| {
            let square = world.square(cell, &Scope::default());
            world.model.query.has_piece
                && matches!(start.location, Location::At(_))
                && square.is_some_and(|square| world.model.tiles[square.tile].solid)
        };
        for cell in cells.into_iter().filter(|cell| !is_in_wall(cell)) {
            let mut all = vec![Position {
                cell,
                state: Vec::new(),
                changed: BTreeMap::new(),
                pieces: pieces.clone(),
            }];
            for state in world.model.declared_states() {
                let scope = Self::standing(&all[0], 0);
                let values: Vec<Value> = match (&state.first, &state.domain) {
                    (Some(first), _) => vec![world.value(first, &scope)],
                    (None, Domain::Range(low, high)) => (world.number(low, &scope)
                        ..=world.number(high, &scope))
                        .map(Value::Number)
                        .collect(),
                    (None, Domain::Bool) => vec![Value::Number(0), Value::Number(1)],
                    (None, Domain::OneOf(names)) => {
                        names.iter().copied().map(Value::Number).collect()
                    }
                    (None, _) => Cell::COMPASS.map(Value::Point).into(),
                };
                let with = |at: &Position, value: &Value| Position {
                    state: [&at.state[..], std::slice::from_ref(value)].concat(),
                    ..at.clone()
                };
                all = all
                    .iter()
                    .flat_map(|at| values.iter().map(|value| with(at, value)))
                    .collect();
            }
            for at in all
                .into_iter()
                .filter(|at| world.hold(&start.when, &Self::standing(at, 0)))
            {
                starts.push((
                    start
                        .cost
                        .as_ref()
                        .map_or(0, |cost| world.number(cost, &Self::standing(&at, 0))),
                    at,
                ));
            }
        }
        starts
    }

    pub fn is_goal(&self, at: &Position, cost: i64) -> bool {
        self.cost_of_ending(at, cost).is_some()
    }

    /// With the goal's cost, and within the limit.
    pub fn cost_of_ending(&self, at: &Position, cost: i64) -> Option<i64> {
        let query = &self.world.model.query;
        let ends = Self::with_each_piece(at, cost).filter(|scope| self.meets_goal(scope));
        let paid = ends
            .map(|scope| {
                query
                    .goal
                    .cost()
                    .map_or(0, |cost| self.world.number(cost, &scope))
            })
            .min()?;
        let total = match paid {
            NEVER => return None,
            ..0 => return self.world.fail(None),
            _ if query.minimize_max => cost.max(paid),
            _ => cost + paid,
        };
        (total <= self.limit()).then_some(total)
    }

    fn limit(&self) -> i64 {
        let limit = self.world.model.query.limit.as_ref();
        limit.map_or(NEVER - 1, |limit| {
            self.world.number(limit, &Scope::default())
        })
    }

    fn meets_goal(&self, scope: &Scope) -> bool {
        let Goal::First { location, when, .. } = &self.world.model.query.goal else {
            return false;
        };
        let is_there = match location {
            Some(Location::On { tiles, .. }) if !self.world.squares.contains_key(&scope.here) => {
                tiles.outside
            }
            Some(Location::On { tiles, .. }) => {
                self.world.case.data.board.size.contains(scope.here)
                    && self.world.is(scope.here, tiles, &Scope::default())
            }
            Some(location) => self.locate(location).contains(&scope.here),
            None => true,
        };
        is_there && self.world.hold(when, scope)
    }

    pub fn total(&self, before: i64, made: &Made) -> i64 {
        let cost = made.actions.iter().map(|(_, cost)| cost).sum();
        if self.world.model.query.minimize_max {
            before.max(cost)
        } else {
            before + cost
        }
    }

    /// The least cost of every position within the limit. `None` if there are more than `most`.
    pub fn costs(&self, most: usize) -> Option<BTreeMap<Position, i64>> {
        self.costs_from(self.starts(), most)
    }

    pub fn cost_at(costs: &BTreeMap<Position, i64>, cell: Cell) -> Option<i64> {
        let there = costs.iter().filter(|(at, _)| at.cells().contains(&cell));
        there.map(|(_, &cost)| cost).min()
    }

    pub fn costs_from(
        &self,
        starts: Vec<(i64, Position)>,
        most: usize,
    ) -> Option<BTreeMap<Position, i64>> {
        let limit = self.limit();
        let mut heap: BinaryHeap<_> = starts.into_iter().map(Reverse).collect();
        let mut costs = BTreeMap::new();
        while let Some(Reverse((cost, at))) = heap.pop() {
            if cost <= limit && !costs.contains_key(&at) {
                for made in self.moves(&at, cost) {
                    if !costs.contains_key(&made.to) {
                        heap.push(Reverse((self.total(cost, &made), made.to)));
                    }
                }
                costs.insert(at, cost);
                if costs.len() > most {
                    return None;
                }
            }
        }
        Some(costs)
    }

    pub fn answers(&self, costs: &BTreeMap<Position, i64>) -> Vec<Option<i64>> {
        let at = |cell: Cell| Self::cost_at(costs, cell);
        match &self.world.model.query.goal {
            Goal::First { .. } => {
                vec![
                    costs
                        .iter()
                        .filter_map(|(at, &cost)| self.cost_of_ending(at, cost))
                        .min(),
                ]
            }
            Goal::Each(tiles) => self.world.all(tiles).into_iter().map(at).collect(),
            Goal::Farthest(None) => {
                vec![self.world.case.data.board.size.iter().filter_map(at).max()]
            }
            Goal::Farthest(Some(tiles)) => {
                vec![
                    self.world
                        .all(tiles)
                        .into_iter()
                        .try_fold(0, |most, cell| Some(at(cell)?.max(most))),
                ]
            }
        }
    }

    /// How many move sequences cost `answer` up to their first goal. `None` if a move is free.
    pub fn routes(&self, answer: i64) -> Option<i64> {
        let mut ways: BTreeMap<(i64, Position), i64> =
            self.starts().into_iter().map(|start| (start, 1)).collect();
        let mut routes = 0;
        while let Some(((cost, at), count)) =
            ways.pop_first().filter(|((cost, _), _)| *cost <= answer)
        {
            if self.is_goal(&at, cost) {
                routes += count;
                continue;
            }
            for made in self.moves(&at, cost) {
                let total = Some(self.total(cost, &made)).filter(|&total| total > cost)?;
                let ways = ways.entry((total, made.to)).or_default();
                *ways = ways.saturating_add(count);
            }
        }
        Some(routes)
    }
}
