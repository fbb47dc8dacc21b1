//! Positions as a caller holds them. Unlike those of `Moves`, they outlive a case.

use std::sync::Arc;

use crate::base::error::Fault;
use crate::lang::model::Domain;
use crate::semantics::eval::heap::Packed;
use crate::semantics::moves::{self, Moves};
use crate::{Cell, Step, Value};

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
}

/// A legal move.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Move {
    /// The actions that destroy the tile in its way, if there is one.
    pub destructions: Vec<Step>,
    /// The move itself.
    pub step: Step,
    /// The position once it is made.
    pub after: Position,
}

impl Position {
    /// Where the piece stands. It is off the board after leaving it under `goal on outside`.
    /// With `pieces`, it is the cell of the first.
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

    pub(super) fn unpacked(at: moves::Position, moves: &Moves) -> Self {
        let model = moves.model();
        let mut position = Self {
            cell: at.cell,
            cost: at.cost,
            state: Vec::new(),
            pieces: symbols_of_pieces(moves)
                .zip(moves.piece_cells(at.state))
                .collect(),
            destroyed: Vec::new(),
        };
        let words = moves.states().values(at.state);
        for (index, (state, &word)) in model.states.iter().zip(words).enumerate() {
            match Value::new(word, &state.ty, moves.machine()) {
                Value::Set(cells) if model.wreckage == Some(index) => {
                    position.destroyed = cells.iter().filter_map(Value::as_cell).collect();
                }
                value => position.state.push((state.name.as_str().into(), value)),
            }
        }
        position
    }

    /// Converts it to the state ids of the loaded case. Destroyed cells are dropped if the rules remember none.
    pub(super) fn packed(&self, moves: &mut Moves) -> Result<moves::Position, Fault> {
        let model = moves.model();
        let declared = &model.states[..model.wreckage.unwrap_or(model.states.len())];
        let names = self.state.iter().map(|(name, _)| &**name);
        let has_left = model.exits() && !moves.frame().contains(self.cell);
        if !names.eq(declared.iter().map(|state| state.name.as_str()))
            || !(has_left || moves.frame().contains(self.cell))
        {
            return Err(foreign());
        }
        let mut words = Vec::new();
        for (state, (_, value)) in declared.iter().zip(&self.state) {
            words.push(pack(value, &state.domain, moves)?);
        }
        if model.wreckage.is_some() {
            words.push(moves.pack_cells(self.destroyed.iter().copied())?);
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
        _ => Err(foreign()),
    }
}

fn foreign() -> Fault {
    Fault::plain("this position belongs to another puzzle")
}
