//! What stands on a cell: on the real board, in its margin, or by assumption.

use smallvec::SmallVec;

use super::heap::{NEVER, Word};
use super::{Machine, overflow};
use crate::Cell;
use crate::board::Size;
use crate::cell::Offset;
use crate::error::Fault;
use crate::limits;
use crate::model::alphabet::{FIRST_WIDE, Kind, OUTSIDE};
use crate::model::expr::{Element, Expr, Op};
use crate::model::{TileId, Tiles};

/// The board with its margin: every cell that is not outside.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
pub struct Frame {
    pub size: Size,
    /// Where the board's first cell lies in it.
    pub origin: Offset,
    pub margin_kind: Kind,
}

impl Frame {
    pub fn around(size: Size) -> Self {
        Self {
            size,
            origin: Offset::STAY,
            margin_kind: OUTSIDE,
        }
    }

    /// From board coordinates to its own, which are never negative inside it.
    #[inline]
    pub fn own(&self, cell: Cell) -> Cell {
        Cell::new(
            cell.level,
            cell.row.wrapping_add(self.origin.row),
            cell.col.wrapping_add(self.origin.col),
        )
    }

    #[inline]
    pub fn contains(&self, cell: Cell) -> bool {
        self.size.contains(self.own(cell))
    }

    #[inline]
    pub fn rank(&self, cell: Cell) -> usize {
        self.size.rank(self.own(cell))
    }

    pub fn cells(self) -> impl Iterator<Item = Cell> {
        self.size.iter().map(move |cell| {
            Cell::new(
                cell.level,
                cell.row - self.origin.row,
                cell.col - self.origin.col,
            )
        })
    }
}

/// All that is known while tabulating. `here` is then `(0, 0)`.
#[derive(Clone, Debug, Default)]
pub struct Assumption {
    pub kinds: SmallVec<[(Offset, Kind); 2]>,
    /// One bit for each state whose value is known.
    pub states: u128,
    /// The cell whose kind was last asked for in vain.
    pub wanted: Option<Offset>,
}

#[derive(Clone, Copy)]
pub struct Look {
    pub kind: Kind,
    /// Whether it is still the cell that was read, whose details the board holds.
    as_read: bool,
}

pub(super) fn unknown() -> Fault {
    Fault::plain(String::new())
}

impl Machine<'_> {
    pub(super) fn add_margin(&mut self) -> Result<(), Fault> {
        let model = self.model;
        let Some((expr, tile)) = &model.margin else {
            return Ok(());
        };
        let margin = self.integer(expr)?;
        if margin < 0 {
            return Err(
                Fault::at(expr.span, format!("a margin cannot be {margin} cells wide"))
                    .label("negative"),
            );
        }
        // Edges that join leave no room for a margin.
        let origin = Offset::flat(
            if model.wrap_rows { 0 } else { margin },
            if model.wrap_cols { 0 } else { margin },
        );
        let Size {
            depth,
            height,
            width,
        } = self.board.size;
        let padded =
            |length: usize, margin: i64| length.saturating_add((margin as usize).saturating_mul(2));
        let size = Size {
            depth,
            height: padded(height, origin.row),
            width: padded(width, origin.col),
        };
        if size.height.saturating_mul(size.width).saturating_mul(depth) > limits::CELLS {
            let message = format!(
                "with its margin, the board has more than the limit of {} cells",
                limits::CELLS
            );
            return Err(Fault::at(expr.span, message)
                .label(format!("this is {margin}"))
                .limit());
        }
        self.frame = Frame {
            size,
            origin,
            margin_kind: self.alphabet.plain_kind(*tile),
        };
        Ok(())
    }

    /// Passes on something that only a real position has.
    #[inline]
    pub(super) fn really<T>(&self, value: T) -> Result<T, Fault> {
        if self.assumed.is_none() {
            Ok(value)
        } else {
            Err(unknown())
        }
    }

    pub fn state_word(&self, index: usize) -> Result<Word, Fault> {
        match &self.assumed {
            Some(assumed) if assumed.states >> index & 1 == 0 => Err(unknown()),
            _ => Ok(self.state[index]),
        }
    }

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

    /// Wraps a cell whose coordinates are the result. An assumption does not know the board's size.
    pub(super) fn wrap_value(&self, cell: Cell) -> Result<Cell, Fault> {
        if self.model.wraps() {
            self.really(self.wrap(cell))
        } else {
            Ok(cell)
        }
    }

    /// A cell that is to be looked at or entered. Under an assumption, it must be a known way from `here`.
    #[inline]
    pub fn place(&mut self, expr: &Expr) -> Result<Cell, Fault> {
        if self.assumed.is_none() {
            self.point(expr)
        } else {
            self.assumed_place(expr)
        }
    }

    fn assumed_place(&mut self, expr: &Expr) -> Result<Offset, Fault> {
        let args = &expr.args[..];
        let place = match expr.op {
            Op::Here => Some(self.here),
            Op::There => Some(self.there),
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
        place.ok_or_else(unknown)
    }

    /// A cell's kind before any tile was destroyed.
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
    pub fn look(&mut self, cell: Cell) -> Result<Look, Fault> {
        if self.assumed.is_none() && self.broken.is_none() && self.model.wreckage.is_none() {
            return Ok(Look {
                kind: self.kind_as_read(cell),
                as_read: true,
            });
        }
        self.look_closely(cell)
    }

    fn look_closely(&mut self, cell: Cell) -> Result<Look, Fault> {
        let left_behind = |machine: &Self, tile| Look {
            kind: machine.alphabet.plain_kind(tile),
            as_read: false,
        };
        if let Some((_, tile)) = self.broken.filter(|(broken, _)| *broken == cell) {
            return Ok(left_behind(self, tile));
        }
        let kind = match &mut self.assumed {
            None => self.kind_as_read(cell),
            Some(assumed) => match assumed.kinds.iter().find(|(offset, _)| *offset == cell) {
                Some(&(_, kind)) => kind,
                None => {
                    assumed.wanted = Some(cell);
                    return Err(unknown());
                }
            },
        };
        if let (Some(wreckage), Some(tile)) = (self.model.wreckage, self.alphabet.tile(kind))
            && self.model.is_remembered(tile)
        {
            let (wreckage, point) = (self.really(self.state[wreckage])?, self.heap.point(cell));
            if self.heap.contains(wreckage, point, Element::Cell) {
                return Ok(left_behind(self, self.model.rubble(tile)));
            }
        }
        Ok(Look {
            kind,
            as_read: true,
        })
    }

    /// `None` outside.
    #[inline]
    pub fn tile(&mut self, cell: Cell) -> Result<Option<TileId>, Fault> {
        self.look(cell).map(|look| self.alphabet.tile(look.kind))
    }

    #[inline]
    pub fn is(&mut self, cell: Cell, tiles: &Tiles) -> Result<bool, Fault> {
        let by_tile = self
            .tile(cell)?
            .map_or(tiles.outside, |tile| tiles.has(tile));
        Ok(by_tile || tiles.edge && self.really(self.board.size.is_edge(cell))?)
    }

    /// `.value`, `.symbol`, `.cost`, `is` and maps.
    pub(super) fn inspect(&mut self, expr: &Expr) -> Result<Word, Fault> {
        let cell = self.place(&expr.args[0])?;
        match &expr.op {
            Op::Is(tiles) => self.is(cell, tiles).map(Word::from),
            Op::Symbol => Ok(self.symbol(cell)?.unwrap_or(0)),
            Op::Cost => self.tile_cost(cell),
            Op::MapAt(map) => {
                let steps = self
                    .really(self.frame.contains(cell))?
                    .then(|| self.maps[*map][self.frame.rank(cell)]);
                Ok(steps
                    .filter(|&steps| steps != u32::MAX)
                    .map_or(NEVER, Word::from))
            }
            op => self.value(cell, matches!(op, Op::Value)),
        }
    }

    fn symbol(&mut self, cell: Cell) -> Result<Option<i64>, Fault> {
        let Look { kind, as_read } = self.look(cell)?;
        Ok(match self.alphabet.tile(kind) {
            None => None,
            Some(_) if kind < FIRST_WIDE => Some(kind.into()),
            Some(_) if as_read && self.really(self.board.size.contains(cell))? => {
                self.board.symbol(cell, self.alphabet)
            }
            Some(tile) => self.alphabet.first_symbol(tile),
        })
    }

    fn value(&mut self, cell: Cell, with_clause: bool) -> Result<Word, Fault> {
        let Look { kind, as_read } = self.look(cell)?;
        let Some(tile) = self.alphabet.tile(kind) else {
            return Ok(0);
        };
        if kind >= FIRST_WIDE
            && as_read
            && self.really(self.board.size.contains(cell))?
            && let Some(value) = self.board.put_value(cell)
        {
            return Ok(value);
        }
        match &self.model.tiles[tile].value {
            Some(clause) if with_clause => {
                let there = std::mem::replace(&mut self.there, cell);
                let value = self.word(clause);
                self.there = there;
                value
            }
            _ if kind < FIRST_WIDE => Ok(self.alphabet.narrow_value(kind)),
            _ => Ok(self
                .symbol(cell)?
                .map_or(0, |symbol| self.alphabet.value_of_symbol(symbol))),
        }
    }

    /// What entering costs: by the step under way for `there`, and as if from itself for any other cell.
    pub fn tile_cost(&mut self, cell: Cell) -> Result<Word, Fault> {
        let Some(tile) = self.tile(cell)? else {
            return Ok(1);
        };
        let rubble = self.model.rubble(tile);
        let Some(clause) = &self.model.tiles[rubble].cost else {
            return Ok(1);
        };
        let saved = (self.here, self.there, self.step_from, self.dir, self.broken);
        let was_stepping = self.is_stepping;
        if was_stepping && cell == self.there {
            self.here = self.step_from;
        } else {
            self.stand(cell);
        }
        if rubble != tile {
            self.broken = Some((cell, rubble));
        }
        let cost = self.word(clause);
        (self.here, self.there, self.step_from, self.dir, self.broken) = saved;
        self.is_stepping = was_stepping;
        cost
    }

    pub(super) fn first(&self, tiles: &Tiles, expr: &Expr) -> Result<Cell, Fault> {
        let mut first = None;
        self.board
            .find(tiles, self.alphabet, |cell| first.replace(cell).is_some());
        first.ok_or_else(|| {
            Fault::at(
                expr.span,
                format!("the board has no {}", self.model.describe(tiles)),
            )
            .label("finds nothing")
        })
    }

    pub(super) fn scan(&mut self, tiles: &Tiles, expr: &Expr) -> Result<Cell, Fault> {
        let (from, dir) = (self.point(&expr.args[0])?, self.point(&expr.args[1])?);
        if self.really(dir)? == Offset::STAY {
            return Err(
                Fault::at(expr.args[1].span, "`scan` needs a direction to look in")
                    .label("this is `stay`"),
            );
        }
        let (from, mut first_outside) = (self.wrap(from), None);
        let mut cell = from;
        for _ in 0..=self.frame.size.cells() {
            self.clock.tick(1)?;
            let next = cell.plus(dir).ok_or_else(|| overflow(expr))?;
            cell = self.wrap(next);
            if !self.frame.contains(cell) || self.is(cell, tiles)? {
                return Ok(cell);
            }
            first_outside = first_outside.or((next != cell).then_some(next));
            if cell == from {
                break;
            }
        }
        // The line went all the way round a wrapping board.
        Ok(first_outside.unwrap_or(cell))
    }
}
