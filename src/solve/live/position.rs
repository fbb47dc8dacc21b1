//! Positions as a caller holds them. Unlike those of `Moves`, they outlive a case.

use std::sync::Arc;

use crate::base::error::Fault;
use crate::lang::model::Domain;
use crate::semantics::eval::heap::Packed;
use crate::semantics::moves::{self, Moves};
use crate::solve::Change;
use crate::{Cell, Payment, Route, Step, Value};

/// A moment of play: where the piece stands, its states, and what the way there has cost.
///
/// It is a plain value, so keeping an earlier one is an undo. It stays usable when the board is edited.
#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub struct Position {
    cell: Cell,
    cost: i64,
    state: Vec<(Arc<str>, Value)>,
    pieces: Vec<(String, Cell)>,
    destroyed: Vec<Cell>,
    changes: Vec<Change>,
    drawn: Vec<(Cell, char)>,
}

/// A legal move.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Move {
    /// The actions that destroy the tile in its way, if there is one.
    pub destructions: Vec<Step>,
    /// The move itself.
    pub step: Step,
    /// What `{route}` prints for the move itself.
    pub label: Arc<str>,
    /// The parts of its cost, those of its destructions too.
    pub payments: Vec<Payment>,
    /// The position once it is made.
    pub after: Position,
}

impl Position {
    /// Where the piece stands. It is off the board after leaving it under `goal on outside`.
    /// With `pieces`, it is the cell of the first, and under `start with board` it means nothing.
    pub fn cell(&self) -> Cell {
        self.cell
    }

    /// The cost of the moves that led here, with that of the start.
    pub fn cost(&self) -> i64 {
        self.cost
    }

    /// Each state's name and value, in the order declared.
    pub fn state(&self) -> &[(Arc<str>, Value)] {
        &self.state
    }

    /// With `pieces`, the symbol and the cell of each, in the order of their symbols.
    pub fn pieces(&self) -> &[(String, Cell)] {
        &self.pieces
    }

    /// The cells whose tiles were destroyed on the way, in reading order.
    pub fn destroyed(&self) -> &[Cell] {
        &self.destroyed
    }

    /// The cells that differ from the puzzle's board, in reading order.
    pub fn changes(&self) -> &[Change] {
        &self.changes
    }

    /// The cells and symbols that the `draw` statements name.
    pub fn drawn(&self) -> &[(Cell, char)] {
        &self.drawn
    }

    /// A route that begins here, and has no steps yet.
    pub(crate) fn as_route(&self) -> Route {
        Route {
            start: self.cell,
            start_cost: self.cost,
            start_state: self.state.clone(),
            steps: Vec::new(),
            goal_cost: 0,
            start_drawn: self.drawn.clone(),
        }
    }

    pub(crate) fn without_cost(&self) -> Self {
        Self {
            cost: 0,
            ..self.clone()
        }
    }

    pub(super) fn unpacked(at: moves::Position, moves: &mut Moves) -> Result<Self, Fault> {
        let drawn = moves.drawn(at)?;
        let (model, machine) = (moves.model(), moves.machine());
        let word = model
            .changed_cells
            .map_or(0, |state| moves.states().values(at.state)[state]);
        let changes = Vec::from_iter(
            machine
                .changed_cells(word)
                .map(|change| Change::new(change, machine)),
        );
        let is_destroyed = |change: &&Change| {
            let before = machine.content_as_read(change.cell);
            before.is_some_and(|before| {
                model.is_remembered(before.tile) && model.rubble(before.tile) == change.content.tile
            })
        };
        Ok(Self {
            cell: at.cell,
            cost: at.cost,
            state: crate::solve::state_values(at.state, moves),
            pieces: symbols_of_pieces(moves)
                .zip(moves.piece_cells(at.state))
                .collect(),
            destroyed: changes
                .iter()
                .filter(is_destroyed)
                .map(|change| change.cell)
                .collect(),
            changes,
            drawn,
        })
    }

    /// Converts it to the state ids of the loaded case. Changed cells are dropped if the rules remember none.
    pub(super) fn packed(&self, moves: &mut Moves) -> Result<moves::Position, Fault> {
        let model = moves.model();
        let declared = model.declared_states();
        let names = self.state.iter().map(|(name, _)| &**name);
        let has_left = model.exits() && !moves.frame().contains(self.cell);
        if !names.eq(declared.iter().map(|state| &*state.name))
            || !(has_left || moves.frame().contains(self.cell))
        {
            return Err(foreign());
        }
        let mut words = Vec::new();
        for (state, (_, value)) in declared.iter().zip(&self.state) {
            words.push(pack(value, &state.domain, moves)?);
        }
        if model.changed_cells.is_some() {
            let fits = |change: &Change| {
                moves.frame().contains(change.cell)
                    && change.content.tile.index() < model.tiles.len()
            };
            if !self.changes.iter().all(fits) {
                return Err(foreign());
            }
            words.push(
                moves.pack_changes(
                    self.changes
                        .iter()
                        .map(|change| (change.cell, change.content)),
                )?,
            );
        }
        for ((state, domain), &word) in model
            .states
            .iter()
            .zip(moves.states().domains())
            .zip(&words)
        {
            if !domain.admits(word, None, moves.machine()) {
                let message = format!("the position's `{}` is outside its range", state.name);
                return Err(Fault::at(state.span, message).label("declared here"));
            }
        }
        if !symbols_of_pieces(moves).eq(self.pieces.iter().map(|(symbol, _)| symbol.as_str())) {
            return Err(Fault::plain(
                "this position's pieces are not those on the board",
            ));
        }
        for &(_, cell) in &self.pieces {
            if !moves.frame().contains(cell) {
                return Err(foreign());
            }
            words.push(moves.frame().rank(cell) as Packed);
        }
        Ok(moves::Position {
            cell: self.cell,
            state: moves.state_id(&words)?,
            cost: self.cost,
        })
    }
}

fn symbols_of_pieces(moves: &Moves) -> impl Iterator<Item = String> {
    let machine = moves.machine();
    machine
        .pieces()
        .iter()
        .map(|piece| machine.alphabet().written(piece.symbol))
}

fn pack(value: &Value, domain: &Domain, moves: &mut Moves) -> Result<Packed, Fault> {
    match (value, domain) {
        (&Value::Integer(number), Domain::Range(..)) => Ok(number),
        (&Value::Bool(truth), Domain::Bool) => Ok(truth.into()),
        (Value::Name(name), Domain::OneOf(_)) => {
            let place = moves.model().names.iter().position(|known| known == name);
            Ok(place.ok_or_else(foreign)? as Packed)
        }
        (&Value::Direction(point), Domain::Direction) | (&Value::Cell(point), Domain::Cell) => {
            Ok(moves.pack_point(point))
        }
        (Value::Set(members), Domain::SetOfCell) => {
            let cells: Option<Vec<Cell>> = members.iter().map(Value::as_cell).collect();
            moves.pack_cells(cells.ok_or_else(foreign)?.into_iter())
        }
        (Value::Set(members), Domain::SetOfRange(..)) => {
            let number = |member: &Value| match *member {
                Value::Integer(number) => Some(number),
                _ => None,
            };
            let numbers: Option<Vec<i64>> = members.iter().map(number).collect();
            moves.pack_numbers(numbers.ok_or_else(foreign)?.into_iter())
        }
        (Value::List(items), Domain::ListOfCell | Domain::ListOfRange(..)) => {
            let word = |item: &Value| match (item, domain) {
                (&Value::Cell(cell), Domain::ListOfCell) => Some(moves.pack_point(cell)),
                (&Value::Integer(number), Domain::ListOfRange(..)) => Some(number),
                _ => None,
            };
            let words: Option<Vec<Packed>> = items.iter().map(word).collect();
            moves.pack_list(&words.ok_or_else(foreign)?)
        }
        _ => Err(foreign()),
    }
}

fn foreign() -> Fault {
    Fault::plain("this position belongs to another puzzle")
}
