//! What stands on a cell: on the real board, in its margin, or by assumption.

use super::compute::overflow;
use super::heap::{NEVER, Packed};
use super::{CellContent, Machine, Stop, UNMAPPED};
use crate::Cell;
use crate::base::cell::Offset;
use crate::base::error::Fault;
use crate::lang::model::alphabet::{FIRST_WIDE, Kind, OUTSIDE};
use crate::lang::model::expr::{Expr, Op};
use crate::lang::model::{TileId, Tiles};

#[derive(Clone, Copy)]
struct Look {
    kind: Kind,
    /// `None` if it is still the cell that was read, whose details the board holds.
    changed: Option<CellContent>,
}

impl Machine<'_> {
    /// Brings a cell over the edges that join. Under an assumption, cells are offsets and stay as they are.
    #[inline]
    pub fn wrap(&self, mut cell: Cell) -> Cell {
        // Before the board is read, there is nothing to wrap round.
        let size = self.board.size;
        if self.model.wraps() && self.assumed.is_none() && !size.contains(cell) && size.cells() > 0
        {
            if self.model.wrap_rows {
                cell.row = cell.row.rem_euclid(self.board.size.height as i64);
            }
            if self.model.wrap_cols {
                cell.col = cell.col.rem_euclid(self.board.size.width as i64);
            }
        }
        cell
    }

    /// Wraps a cell that is used as a value. Under an assumption that is unknown, since the board's size is.
    pub(super) fn wrap_value(&self, cell: Cell) -> Result<Cell, Stop> {
        if self.model.wraps() {
            self.unless_assumed(self.wrap(cell))
        } else {
            Ok(cell)
        }
    }

    /// A cell that is to be looked at or entered. Under an assumption, it must be a known offset from `here`.
    #[inline]
    pub fn place(&mut self, expr: &Expr) -> Result<Cell, Stop> {
        if self.assumed.is_none() {
            self.point(expr)
        } else {
            self.assumed_place(expr)
        }
    }

    fn assumed_place(&mut self, expr: &Expr) -> Result<Offset, Stop> {
        let args = &expr.args[..];
        let place = match expr.op {
            Op::Here => Some(self.registers.here),
            Op::There => Some(self.registers.there),
            Op::Shift => self.assumed_place(&args[0])?.plus(self.point(&args[1])?),
            Op::Unshift => self
                .assumed_place(&args[0])?
                .plus(self.point(&args[1])?.reversed()),
            Op::Wrap => Some(self.assumed_place(&args[0])?),
            Op::If => {
                let branch = self.branch(args)?;
                Some(self.assumed_place(branch)?)
            }
            _ => None,
        };
        place.ok_or(Stop::UNKNOWN)
    }

    /// A cell's kind before any change.
    #[inline]
    pub fn kind_as_read(&self, cell: Cell) -> Kind {
        if self.board.size.contains(cell) {
            self.board.kind(cell)
        } else if self.frame.contains(cell) {
            self.frame.margin_kind
        } else {
            OUTSIDE
        }
    }

    #[inline]
    fn look(&mut self, cell: Cell) -> Result<Look, Stop> {
        if self.assumed.is_none()
            && self.registers.broken.is_none()
            && self.model.changed_cells.is_none()
        {
            return Ok(Look {
                kind: self.kind_as_read(cell),
                changed: None,
            });
        }
        self.look_closely(cell)
    }

    fn look_closely(&mut self, cell: Cell) -> Result<Look, Stop> {
        let changed = match (self.registers.broken, &self.assumed) {
            (Some((broken, tile)), _) if broken == cell => {
                Some(CellContent::plain(tile, self.alphabet))
            }
            (_, None) => self.changed_content(cell),
            (_, Some(assumed)) => {
                let known = assumed.cells.iter().find(|(offset, _)| *offset == cell);
                let needs = || Stop::Unknown {
                    needs: Some(Box::new(cell)),
                };
                let &(_, kind) = known.ok_or_else(needs)?;
                return match self.model.changed_cells {
                    Some(_) => Err(Stop::UNKNOWN),
                    None => Ok(Look {
                        kind,
                        changed: None,
                    }),
                };
            }
        };
        let kind = changed.map_or_else(
            || self.kind_as_read(cell),
            |content| content.kind(self.alphabet),
        );
        Ok(Look { kind, changed })
    }

    /// `None` outside.
    #[inline]
    pub fn tile(&mut self, cell: Cell) -> Result<Option<TileId>, Stop> {
        self.look(cell).map(|look| self.alphabet.tile(look.kind))
    }

    #[inline]
    pub fn is(&mut self, cell: Cell, tiles: &Tiles) -> Result<bool, Stop> {
        let by_tile = self
            .tile(cell)?
            .map_or(tiles.outside, |tile| tiles.has(tile));
        Ok(by_tile || tiles.edge && self.unless_assumed(self.board.size.is_edge(cell))?)
    }

    /// `.value`, `.symbol`, `.cost`, `is` and maps.
    #[inline(never)]
    pub(super) fn inspect(&mut self, expr: &Expr) -> Result<Packed, Stop> {
        let cell = self.place(&expr.args[0])?;
        match &expr.op {
            Op::Is(tiles) => self.is(cell, tiles).map(Packed::from),
            Op::Symbol => Ok(self.symbol(cell)?.unwrap_or(0)),
            Op::Cost => self.tile_cost(cell),
            Op::MapAt(map) => {
                if !self.unless_assumed(self.frame.contains(cell))? {
                    return Ok(NEVER);
                }
                Ok(match self.map_steps(*map, cell)? {
                    UNMAPPED => NEVER,
                    steps => steps.into(),
                })
            }
            op => self.cell_value(cell, matches!(op, Op::Value)),
        }
    }

    fn symbol(&mut self, cell: Cell) -> Result<Option<i64>, Stop> {
        let Look { kind, changed } = self.look(cell)?;
        if let Some(content) = changed {
            return Ok(content.symbol);
        }
        Ok(match self.alphabet.tile(kind) {
            None => None,
            Some(_) if kind < FIRST_WIDE => Some(kind.into()),
            Some(_) if self.unless_assumed(self.board.size.contains(cell))? => {
                self.board.symbol(cell, self.alphabet)
            }
            Some(tile) => self.alphabet.first_symbol(tile),
        })
    }

    fn cell_value(&mut self, cell: Cell, with_clause: bool) -> Result<Packed, Stop> {
        let Look { kind, changed } = self.look(cell)?;
        let Some(tile) = self.alphabet.tile(kind) else {
            return Ok(0);
        };
        if let Some(value) = changed.and_then(|content| content.value) {
            return Ok(value);
        }
        if kind >= FIRST_WIDE
            && changed.is_none()
            && self.unless_assumed(self.board.size.contains(cell))?
            && let Some(value) = self.board.put_value(cell)
        {
            return Ok(value);
        }
        match &self.model.tiles[tile].value {
            Some(clause) if with_clause => {
                let there = std::mem::replace(&mut self.registers.there, cell);
                let value = self.value(clause);
                self.registers.there = there;
                value
            }
            _ if kind < FIRST_WIDE => Ok(self.alphabet.narrow_value(kind)),
            _ => Ok(self
                .symbol(cell)?
                .map_or(0, |symbol| self.alphabet.value_of_symbol(symbol))),
        }
    }

    /// What entering costs: by the step under way for `there`, and as if from itself for any other cell.
    pub fn tile_cost(&mut self, cell: Cell) -> Result<Packed, Stop> {
        let Some(tile) = self.tile(cell)? else {
            return Ok(1);
        };
        let rubble = self.model.rubble(tile);
        let Some(clause) = &self.model.tiles[rubble].cost else {
            return Ok(1);
        };
        let saved = self.registers;
        match saved.step_from {
            Some(from) if cell == saved.there => self.registers.here = from,
            _ => self.stand(cell),
        }
        if rubble != tile {
            self.registers.broken = Some((cell, rubble));
        }
        let cost = self.value(clause);
        self.registers = saved;
        cost
    }

    pub(super) fn first(&mut self, tiles: &Tiles, expr: &Expr) -> Result<Cell, Stop> {
        self.meter.tick(self.board.size.cells())?;
        let mut first = None;
        self.board
            .find(tiles, self.alphabet, |cell| first.replace(cell).is_some());
        first.ok_or_else(|| {
            Fault::at(
                expr.span,
                format!("the board has no {}", self.model.describe(tiles)),
            )
            .label("finds nothing")
            .into()
        })
    }

    pub(super) fn scan(&mut self, tiles: &Tiles, expr: &Expr) -> Result<Cell, Stop> {
        let from = self.point(&expr.args[0])?;
        let dir = self.point(&expr.args[1])?;
        if self.unless_assumed(dir)? == Offset::STAY {
            return Err(
                Fault::at(expr.args[1].span, "`scan` needs a direction to look in")
                    .label("this is `stay`")
                    .into(),
            );
        }
        let from = self.wrap(from);
        let mut first_outside = None;
        let mut cell = from;
        for _ in 0..=self.frame.size.cells() {
            self.meter.tick(1)?;
            let next = cell.plus(dir).ok_or_else(|| overflow(expr.span))?;
            cell = self.wrap(next);
            if !self.frame.contains(cell) || self.is(cell, tiles)? {
                return Ok(cell);
            }
            if next != cell && first_outside.is_none() {
                first_outside = Some(next);
            }
            if cell == from {
                break;
            }
        }
        // The line went all the way round a wrapping board.
        Ok(first_outside.unwrap_or(cell))
    }
}
