//! The value of each parameter in one case.

use super::super::constant::Constant;
use super::super::forms::Form;
use super::super::geometry::{Geometry, coordinates};
use super::{Parameter, StateLayout};
use crate::Cell;
use crate::lang::model::expr::Expr;
use crate::semantics::eval::Machine;

impl Parameter {
    /// `None` if working it out is a fault, or if it does not fit.
    pub(super) fn value(
        &self,
        geometry: &Geometry,
        states: StateLayout,
        machine: &mut Machine,
    ) -> Option<i64> {
        Some(match self {
            Self::BoardLength(axis) => {
                let size = machine.board().size;
                [size.depth, size.height, size.width][*axis] as i64
            }
            Self::SolidCells => {
                let is_open = |&cell: &Cell| {
                    let tile = machine.alphabet().tile(machine.kind_as_read(cell));
                    tile.is_some_and(|tile| !machine.model().solid.has(tile))
                };
                let open = machine.frame().cells().filter(is_open);
                !open.fold(0, |mask, cell| mask | 1 << geometry.index(cell))
            }
            Self::Number(expr) => machine.constant(expr).ok()?,
            Self::Cell(expr) => geometry.index(machine.point(expr).ok()?) as i64,
            Self::Coordinate(expr, axis) => coordinates(machine.point(expr).ok()?)[*axis],
            Self::Length(expr) => {
                let list = machine.constant(expr).ok()?;
                machine.heap().size(list) as i64
            }
            Self::CellsAsRead { tiles, state, word } => {
                let is_wanted = |&cell: &Cell| {
                    machine.board().size.contains(cell)
                        && machine
                            .content_as_read(cell)
                            .is_some_and(|content| content.tile.is_in(*tiles))
                };
                let cells = states.universes.cells[*state]
                    .iter()
                    .skip(64 * word)
                    .take(64);
                cells
                    .rev()
                    .fold(0, |mask, cell| mask << 1 | i64::from(is_wanted(cell)))
            }
            Self::SetField { set, state, field } => {
                let set = Constant::of(set, machine)?;
                let StateLayout { packing, universes } = states;
                packing.codes(*state, &set, geometry, universes, machine.frame())?[*field] as i64
            }
            Self::Sought {
                aggregate,
                state,
                field,
            } => sought_mask(aggregate, *state, *field, states, machine)?,
        })
    }
}

fn sought_mask(
    expr: &Expr,
    state: usize,
    field: usize,
    states: StateLayout,
    machine: &mut Machine,
) -> Option<i64> {
    let aggregate = expr.as_aggregate()?;
    let mut mask = 0;
    for bit in 0..states.packing.fields[state][field].bits as usize {
        let place = 64 * field + bit;
        let member = match states.packing.forms[state] {
            Form::Numbers { low, bits: _ } => low + place as i64,
            _ => match states.universes.cells[state].get(place) {
                Some(&cell) => machine.pack(cell),
                None => break,
            },
        };
        machine.set_local(aggregate.slot, member);
        let is_sought = machine.test(aggregate.body).ok() == aggregate.sought();
        mask |= i64::from(is_sought) << bit;
    }
    Some(mask)
}
