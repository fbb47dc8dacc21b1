//! The values of states and choices, as a caller sees them.

use std::fmt;

use crate::Cell;
use crate::lang::model::Type;
use crate::semantics::eval::Machine;
use crate::semantics::eval::heap::Packed;

/// The value of a state, or an item that was chosen.
#[derive(Clone, Debug, Eq, Hash, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// Of a range.
    Integer(i64),
    /// Of `bool`.
    Bool(bool),
    /// Of `one of`.
    Name(String),
    /// Of `direction`: how far it goes along each axis.
    Direction(Cell),
    /// Of `cell`.
    Cell(Cell),
    /// Of `set of`, in sorted order.
    Set(Vec<Value>),
    /// Of `list of`.
    List(Vec<Value>),
}

impl Value {
    pub(crate) fn as_cell(&self) -> Option<Cell> {
        match *self {
            Self::Cell(cell) => Some(cell),
            _ => None,
        }
    }

    pub(crate) fn new(word: Packed, ty: &Type, machine: &Machine) -> Self {
        match (ty, ty.items()) {
            (_, Some((collection, item))) => {
                let members = machine.heap().members(word, collection);
                let members = members
                    .iter()
                    .map(|&member| Self::new(member, &item, machine))
                    .collect();
                if ty.is_set() {
                    Self::Set(members)
                } else {
                    Self::List(members)
                }
            }
            (Type::Bool, _) => Self::Bool(word != 0),
            (Type::Name, _) => Self::Name(machine.model().names[word as usize].clone()),
            (Type::Offset | Type::Pair, _) => Self::Direction(machine.heap().cell(word)),
            (Type::Cell, _) => Self::Cell(machine.heap().cell(word)),
            _ => Self::Integer(word),
        }
    }
}

/// As rules write it.
impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer(number) => number.fmt(out),
            Self::Bool(truth) => truth.fmt(out),
            Self::Name(name) => name.fmt(out),
            Self::Cell(cell) => cell.fmt(out),
            Self::Direction(offset) => {
                let units = Cell::COMPASS
                    .into_iter()
                    .chain([Cell::STAY, Cell::ABOVE, Cell::BELOW]);
                match units
                    .zip(["north", "east", "south", "west", "stay", "above", "below"])
                    .find(|(unit, _)| unit == offset)
                {
                    Some((_, name)) => name.fmt(out),
                    None => offset.fmt(out),
                }
            }
            Self::Set(members) => write!(out, "{{{}}}", with_commas(members)),
            Self::List(items) => write!(out, "[{}]", with_commas(items)),
        }
    }
}

fn with_commas(values: &[Value]) -> String {
    Vec::from_iter(values.iter().map(Value::to_string)).join(", ")
}
