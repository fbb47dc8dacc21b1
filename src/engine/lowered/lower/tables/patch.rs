//! Brings the tables up to date with a board on which a few cells have changed.

use super::{Content, Resources, StateLayout, Unbound, table_id};
use crate::Cell;
use crate::engine::lowered::kernel::Memory;
use crate::lang::model::expr::Uses;
use crate::semantics::moves::Moves;

impl Content<'_> {
    /// Whether a change to a cell can change no item but that cell's own.
    fn is_local(&self) -> bool {
        match self {
            Self::Kinds | Self::Symbols | Self::Values | Self::IsPut => true,
            Self::Membership(written) | Self::Items(written) => {
                written.0.uses.is_subset(Uses::READS)
            }
            Self::Map(_)
            | Self::Bits { state: _, none: _ }
            | Self::Members(_)
            | Self::Scan(_, _)
            | Self::Slide(_, _)
            | Self::Live(_)
            | Self::Parts { group: _, count: _ }
            | Self::Finding(_) => false,
        }
    }

    /// A cell's item, in a table that copies what the board holds.
    fn of_cell(&self, cell: Cell, moves: &Moves) -> Option<i64> {
        let (board, alphabet) = (moves.board(), moves.machine().alphabet());
        let symbol = || board.symbol(cell, alphabet);
        let usual_value = || symbol().map_or(0, |symbol| alphabet.value_of_symbol(symbol));
        match self {
            Self::Kinds => Some(board.kind(cell).into()),
            Self::Symbols => Some(symbol().unwrap_or(0)),
            Self::Values => Some(board.put_value(cell).unwrap_or_else(usual_value)),
            Self::IsPut => Some(board.put_value(cell).is_some().into()),
            _ => None,
        }
    }
}

impl<'a> Resources<'a> {
    /// The precondition of `patch`.
    pub fn can_patch(&self) -> bool {
        let mut tables = self.tables.iter();
        tables.all(|entry| !entry.is_loaded || entry.content.is_local())
    }

    /// Does what `bind` would, if `memory` is bound to a case that differs only in these cells.
    pub fn patch(
        &self,
        cells: &[Cell],
        moves: &mut Moves<'a>,
        states: StateLayout,
        memory: &mut Memory,
    ) -> Result<(), Unbound> {
        self.set_parameters(moves, states, memory)?;
        let tables = self.tables.iter().enumerate();
        for (place, entry) in tables.filter(|(_, entry)| entry.is_loaded) {
            let table = memory.table_mut(table_id(place));
            for &cell in cells {
                if let Some(item) = entry.content.of_cell(cell, moves) {
                    table.set(self.geometry.index(cell), item);
                }
            }
        }
        Ok(())
    }
}
