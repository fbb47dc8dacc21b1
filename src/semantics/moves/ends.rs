//! Where one case's routes may start and end.

use std::sync::Arc;

use smallvec::SmallVec;

use super::{Domain, Moves, Position, StateId};
use crate::Cell;
use crate::base::cell::Offset;
use crate::base::error::{self, Fault, listed};
use crate::base::limits;
use crate::base::meter::Account;
use crate::lang::model::{self, Goal, Location, State, Tiles};
use crate::semantics::board::{Board, Wanted};
use crate::semantics::case_data::CaseData;
use crate::semantics::eval::Machine;
use crate::semantics::eval::heap::{NEVER, Packed};

const STARTS_TESTED_AT_ONCE: usize = if cfg!(test) { 5 } else { 4096 };

pub type Starts = SmallVec<[Position; 1]>;

/// The cells that a start or a goal names. Many are never listed, but found again on the board.
#[derive(Clone, Copy, Default)]
pub enum Place {
    #[default]
    Nowhere,
    At(Cell),
    /// Two cells or more.
    On(Tiles, Wanted),
    /// No cell is named, so that any will do.
    Anywhere,
}

impl Place {
    /// Visits the cells named, in reading order, for as long as `visit` says to go on.
    pub fn visit(&self, board: &Board, mut visit: impl FnMut(Cell) -> bool) {
        match self {
            Self::Nowhere | Self::Anywhere => {}
            Self::At(cell) => {
                visit(*cell);
            }
            Self::On(_, wanted) => board.find_among(wanted, visit),
        }
    }

    /// Visits every cell named, in reading order, until `visit` fails.
    pub fn try_for_each(
        &self,
        board: &Board,
        mut visit: impl FnMut(Cell) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let mut result = Ok(());
        self.visit(board, |cell| {
            result = visit(cell);
            result.is_ok()
        });
        result
    }

    pub fn contains(&self, cell: Cell, machine: &Machine) -> bool {
        match self {
            Self::Nowhere => false,
            Self::Anywhere => true,
            Self::At(named) => *named == cell,
            Self::On(tiles, _) => {
                let board = machine.board();
                let has_tile = || {
                    machine
                        .alphabet()
                        .tile(board.kind(cell))
                        .is_some_and(|tile| tiles.has(tile))
                };
                board.size.contains(cell) && (has_tile() || tiles.edge && board.size.is_edge(cell))
            }
        }
    }
}

#[derive(Default)]
pub struct Ends {
    start: Place,
    goal: Place,
    limit: i64,
    /// The kinds to look for, by the end and then by whether the board has wide kinds. They depend
    /// only on the alphabet, which is part of the basis.
    wanted: [[Option<Wanted>; 2]; 2],
}

#[derive(Clone, Copy, PartialEq)]
enum Endpoint {
    Start,
    Goal,
}

impl Endpoint {
    fn name(self) -> &'static str {
        match self {
            Self::Start => "start",
            Self::Goal => "goal",
        }
    }
}

impl Moves<'_> {
    pub fn start_place(&self) -> &Place {
        &self.ends.start
    }

    pub fn goal_place(&self) -> &Place {
        &self.ends.goal
    }

    /// The most that a route may cost. `i64::MAX` if the rules have no `limit`.
    pub fn cost_limit(&self) -> i64 {
        self.ends.limit
    }

    /// Visits every start, in reading order. Those that cost more than the limit are among them.
    pub fn starts(
        &mut self,
        mut visit: impl FnMut(&mut Self, Position) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let mut count = 0;
        self.machine.see_board_as_read();
        if self.has_pieces() {
            if self.machine.pieces().is_empty() {
                return Ok(());
            }
            self.machine.reset_pieces()?;
            let first = self.machine.pick_piece(0);
            return self.starts_on(first, &mut count, &mut visit);
        }
        if let Place::At(cell) = self.ends.start {
            return self.starts_on(cell, &mut count, &mut visit);
        }
        let place = self.ends.start;
        let board = Arc::clone(self.board());
        let Some(passing) = &self.model().query.start.passing else {
            return place.try_for_each(&board, |cell| self.starts_on(cell, &mut count, &mut visit));
        };
        let mut visit_passing = |moves: &mut Self, cells: &mut Vec<Cell>| {
            // The first is tried in any case, since a state's first value may be at fault before the `when`.
            let first = cells.first().copied();
            moves.machine.retain_counted(passing, cells)?;
            let skipped = first.filter(|first| cells.first() != Some(first));
            let mut cells = skipped.into_iter().chain(cells.drain(..));
            cells.try_for_each(|cell| moves.starts_on(cell, &mut count, &mut visit))
        };
        let mut cells = Vec::new();
        place.try_for_each(&board, |cell| {
            cells.push(cell);
            if cells.len() < STARTS_TESTED_AT_ONCE {
                return Ok(());
            }
            visit_passing(self, &mut cells)
        })?;
        visit_passing(self, &mut cells)
    }

    /// The starts as a list, which counts towards the memory limit until the next case.
    pub fn list_starts(&mut self) -> Result<Starts, Fault> {
        let mut starts = Starts::new();
        self.meter_mut().release(Account::Starts);
        self.starts(|moves, start| {
            moves
                .meter_mut()
                .charge_more(Account::Starts, size_of::<Position>())?;
            starts.push(start);
            Ok(())
        })?;
        Ok(starts)
    }

    pub(super) fn locate_ends(&mut self, case: &CaseData) -> Result<(), Fault> {
        let query = &self.model().query;
        self.ends.start = match query.has_piece {
            true => self.locate(Endpoint::Start, &query.start.location, case)?,
            false if self.frame().contains(Cell::STAY) => Place::At(Cell::STAY),
            false => Place::Nowhere,
        };
        self.ends.goal = match &query.goal {
            // With no start, no route could end there.
            _ if !query.has_start => Place::Nowhere,
            Goal::First {
                location: Some(location),
                ..
            } => self.locate(Endpoint::Goal, location, case)?,
            Goal::Each(tiles) | Goal::Farthest(Some(tiles)) => self.find(Endpoint::Goal, tiles),
            Goal::First { location: None, .. } | Goal::Farthest(None) => Place::Anywhere,
        };
        let limit = match &query.limit {
            Some(limit) => self.constant(limit)?,
            None => NEVER,
        };
        self.ends.limit = if limit == NEVER { i64::MAX } else { limit };
        Ok(())
    }

    #[inline]
    fn locate(
        &mut self,
        end: Endpoint,
        location: &Location,
        case: &CaseData,
    ) -> Result<Place, Fault> {
        match location {
            Location::On { tiles, any } => {
                let place = self.find(end, tiles);
                let is_exit = end == Endpoint::Goal && tiles.outside && self.model().exits();
                if *any || is_exit || matches!(place, Place::At(_)) {
                    return Ok(place);
                }
                Err(self.not_exactly_one(end, tiles, &place, case))
            }
            Location::At(expr) => {
                let cell = self.machine.point(expr)?;
                if self.frame().contains(cell) {
                    let tile = self
                        .machine
                        .alphabet()
                        .tile(self.machine.kind_as_read(cell));
                    let is_in_wall = tile.is_some_and(|tile| self.model().tiles[tile].solid);
                    return Ok(if end == Endpoint::Start && is_in_wall {
                        Place::Nowhere
                    } else {
                        Place::At(cell)
                    });
                }
                let message = format!(
                    "the {} {cell} is off the board, which is {}",
                    end.name(),
                    self.board().size
                );
                let help = "cells are `(row, col)`, counted from 0; check for input that counts from 1, or gives x before y";
                Err(Fault::new(case.origin(expr), message)
                    .label("off the board")
                    .help(help))
            }
        }
    }

    #[inline]
    fn find(&mut self, end: Endpoint, tiles: &Tiles) -> Place {
        let board = self.machine.board();
        let wanted = self.ends.wanted[end as usize][usize::from(board.has_wide_kinds)]
            .get_or_insert_with(|| {
                Wanted::new(tiles, self.machine.alphabet(), board.has_wide_kinds)
            });
        if let Some(cell) = board.find_lone(wanted) {
            return Place::At(cell);
        }
        let mut first = None;
        let mut count = 0;
        board.find_among(wanted, |cell| {
            first.get_or_insert(cell);
            count += 1;
            count < 2
        });
        match first {
            None => Place::Nowhere,
            Some(cell) if count == 1 => Place::At(cell),
            Some(_) => Place::On(*tiles, *wanted),
        }
    }

    #[cold]
    fn not_exactly_one(
        &self,
        end: Endpoint,
        tiles: &Tiles,
        place: &Place,
        case: &CaseData,
    ) -> Fault {
        let what = end.name();
        let name = self.model().describe(tiles);
        let symbols = listed(
            self.machine.alphabet().describe(|tile| tiles.has(tile)),
            "or",
        );
        let written = if symbols.is_empty() {
            String::new()
        } else {
            format!(", written {symbols}")
        };
        let mut cells = Vec::new();
        place.visit(self.board(), |cell| {
            cells.push(cell);
            cells.len() < 2
        });
        let number = case.number;
        let fault = if let [first, second] = cells[..] {
            let message = format!(
                "case {number} has more than one {what}: {name} is at {first} and at {second}"
            );
            Fault::new(error::Place::Cell(second), message).label(format!("a second {what}"))
        } else {
            Fault::new(error::Place::Case, format!("case {number} has no {what}"))
                .label("this case")
        };
        fault.help(format!(
            "the board must have exactly one {name}{written}; `{what} on any` allows any number"
        ))
    }

    /// Visits the starts on one cell. `count` is how many there have been so far.
    #[inline]
    pub fn starts_on(
        &mut self,
        cell: Cell,
        count: &mut usize,
        visit: &mut impl FnMut(&mut Self, Position) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let model = self.model();
        let start = &model.query.start;
        self.meter_mut().tick(1)?;
        let has_one_state = model.states.is_empty() && !self.has_pieces();
        if has_one_state && start.when.is_none() && start.cost.is_none() {
            return visit(
                self,
                Position {
                    cell,
                    state: StateId::FIRST,
                    cost: 0,
                },
            );
        }
        self.machine.stand(cell);
        self.machine.see_board_as_read();
        let mut choices = SmallVec::<[_; 4]>::new();
        let mut combinations = 1_usize;
        for (index, state) in model.states.iter().enumerate() {
            let values = self.first_values(index, state)?;
            combinations = combinations.saturating_mul(values.len());
            if combinations > 1 && combinations.saturating_add(*count) > limits::FIRST_STATES {
                let message = format!(
                    "there are more ways to start than the limit of {}",
                    limits::FIRST_STATES
                );
                return Err(Fault::at(state.span, message)
                    .label("has too many first values")
                    .limit());
            }
            choices.push(values);
        }
        for mut combination in 0..combinations {
            self.meter_mut().tick(choices.len())?;
            self.machine.stand(cell);
            // The combination's digits, in a base that varies, pick the values.
            for (slot, values) in self.machine.state_mut().iter_mut().zip(&choices) {
                *slot = values[combination % values.len()];
                combination /= values.len();
            }
            if !self.holds(&start.when)? {
                continue;
            }
            let cost = match &start.cost {
                Some(cost) => self.amount(cost)?,
                None => Some(0),
            };
            if let Some(cost) = cost {
                *count += 1;
                let state = self.intern_state()?;
                visit(self, Position { cell, state, cost })?;
            }
        }
        Ok(())
    }

    /// At most one more than the limit on ways to start.
    fn first_values(
        &mut self,
        index: usize,
        state: &State,
    ) -> Result<SmallVec<[Packed; 1]>, Fault> {
        let domain = &self.states.domains()[index];
        let machine = &mut self.machine;
        let Some(first) = &state.first else {
            let most = limits::FIRST_STATES + 1;
            return Ok(match (&state.domain, domain) {
                (model::Domain::OneOf(names), _) => names.as_slice().into(),
                (_, Domain::Range(range)) => range.clone().take(most).collect(),
                (_, Domain::Cell) => {
                    let cells = machine.board().size.iter().take(most);
                    cells.map(|cell| machine.pack(cell)).collect()
                }
                _ => Offset::COMPASS
                    .iter()
                    .map(|&unit| machine.pack(unit))
                    .collect(),
            });
        };
        let value = machine.value(first)?;
        if state.ty.is_list() {
            super::state::check_length(state, value, first.span, machine)?;
        }
        if domain.admits(value, None, machine) {
            return Ok([value].into());
        }
        Err(bad_first_value(state, first.span, value, domain, machine))
    }
}

pub fn bad_first_value(
    state: &State,
    span: error::Span,
    value: Packed,
    domain: &Domain,
    machine: &Machine,
) -> Fault {
    let mut shown = String::new();
    machine.show(value, &state.ty, &mut shown);
    let fault = Fault::at(span, format!("`{}` cannot start as {shown}", state.name))
        .label("outside its range");
    match domain {
        Domain::Range(range) | Domain::SetOfRange(range) | Domain::ListOfRange(range) => {
            fault.help(format!("its range is {}..{}", range.start(), range.end()))
        }
        Domain::Listed(_)
        | Domain::Cell
        | Domain::SetOfCell
        | Domain::ListOfCell
        | Domain::ChangedCells => {
            fault.help("a state's first value must be one that its type holds")
        }
    }
}
