//! `put`, for the input and for named searches.

use std::sync::Arc;

use super::Machine;
use crate::Cell;
use crate::base::error::{Fault, Place, listed, quoted};
use crate::lang::model::alphabet::as_char;
use crate::lang::model::expr::Expr;
use crate::lang::model::{Put, TileId};
use crate::semantics::board::Copies;

/// A `put` that has been worked out.
pub struct Change {
    cell: Cell,
    tile: TileId,
    pub symbol: Option<i64>,
    pub value: Option<i64>,
}

impl<'a> Machine<'a> {
    /// `origin` says what to point at if the value of an expression is at fault.
    pub fn change_of(
        &mut self,
        put: &Put,
        origin: impl Fn(&Expr) -> Place,
    ) -> Result<Change, Fault> {
        let cell = self.point(&put.cell)?;
        if !self.board.size.contains(cell) {
            return Err(self.off_board("put", cell, origin(&put.cell)));
        }
        self.stand(cell);
        let mut change = Change {
            cell,
            tile: put.tile,
            symbol: self.symbol_of(put, &origin)?,
            value: None,
        };

        if let Some(expr) = &put.value {
            change.value = Some(self.value(expr)?);
        }
        Ok(change)
    }

    /// The symbol that it states, if any.
    pub fn symbol_of(
        &mut self,
        put: &Put,
        origin: impl Fn(&Expr) -> Place,
    ) -> Result<Option<i64>, Fault> {
        let Some(expr) = &put.symbol else {
            return Ok(None);
        };
        let symbol = self.integer(expr)?;
        if self.alphabet.tile_of_symbol(symbol) != Some(put.tile) {
            return Err(self.foreign_symbol(symbol, put.tile, origin(expr)));
        }
        Ok(Some(symbol))
    }

    /// Changes the board or, if it is shared, one of `copies`.
    pub fn apply(&mut self, change: Change, copies: &mut Copies<'a>) {
        let alphabet = self.alphabet;
        let board = self.board_mut();
        if Arc::strong_count(board) > 1 {
            *board = Arc::new(copies.unshared(board, alphabet));
        }
        let symbol = change.symbol.or(alphabet.first_symbol(change.tile));
        Arc::make_mut(board).put_symbol(change.cell, alphabet, change.tile, symbol, change.value);
    }

    pub fn off_board(&self, step: &str, cell: Cell, place: Place) -> Fault {
        let message = format!(
            "`{step}` at {cell} is off the board, which is {}",
            self.board.size
        );
        Fault::new(place, message)
            .label("off the board")
            .help("cells are `(row, col)`, counted from 0")
    }

    fn foreign_symbol(&self, symbol: i64, tile: TileId, place: Place) -> Fault {
        let shown = match as_char(symbol) {
            Some(symbol) if !self.alphabet.numeric && !symbol.is_control() => {
                quoted(&symbol.to_string())
            }
            _ => symbol.to_string(),
        };
        let name = &self.model.tiles[tile].name;
        let claimed = self.alphabet.describe(|owner| owner == tile);
        let help = if claimed.is_empty() {
            "it has none that this board can hold".into()
        } else {
            format!("its symbols are {}", listed(claimed, "and"))
        };
        Fault::new(
            place,
            format!("{shown} is not a symbol of the tile `{name}`"),
        )
        .label("another symbol")
        .help(help)
    }
}
