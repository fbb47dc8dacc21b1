//! Runs the steps of `then` and `after`.

use std::cmp::Reverse;

use super::{Cause, Moves};
use crate::Cell;
use crate::base::cell::Offset;
use crate::base::error::{Fault, Place, Span};
use crate::base::limits;
use crate::lang::model::expr::Expr;
use crate::lang::model::{BlockStep, Items, Put, TileId};
use crate::semantics::eval::{self, CellContent, Stop};

/// A block that is under way.
struct Run {
    there: Cell,
    rounds: u64,
}

impl<'a> Moves<'a> {
    /// Gives the cell on which the block leaves the piece, or `None` if it makes the move illegal.
    pub(super) fn run_block(
        &mut self,
        block: &'a [BlockStep],
        there: Cell,
    ) -> Result<Option<Cell>, Stop> {
        if self.machine.is_assuming() {
            return Err(Stop::UNKNOWN);
        }
        let mut run = Run { there, rounds: 0 };
        self.show_piece_on(there)?;
        Ok(self.run_steps(block, &mut run)?.then_some(run.there))
    }

    fn show_piece_on(&mut self, there: Cell) -> Result<(), Fault> {
        if self.has_pieces() {
            let mover = self.machine.move_piece(there);
            self.machine.show_pieces()?;
            self.machine.pick_piece(mover);
        }
        self.machine.see_carried(there);
        Ok(())
    }

    /// Says whether the move is still legal.
    fn run_steps(&mut self, steps: &'a [BlockStep], run: &mut Run) -> Result<bool, Stop> {
        for step in steps {
            if !self.run_step(step, run)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn run_step(&mut self, step: &'a BlockStep, run: &mut Run) -> Result<bool, Stop> {
        self.meter_mut().tick(1)?;
        match step {
            BlockStep::SetState(set) => return self.assign(std::slice::from_ref(set)),
            BlockStep::Keep(slot, value) | BlockStep::SetVariable(slot, value) => {
                let value = self.machine.value(value)?;
                self.machine.set_local(*slot, value);
            }
            BlockStep::Carry(cell) => return self.carry(cell, run),
            BlockStep::Put(put) => self.put(put)?,
            BlockStep::Swap([one, other]) => {
                let (one, other) = (
                    self.filled_cell("swap", one)?,
                    self.filled_cell("swap", other)?,
                );
                self.machine.change_cell(one.0, other.1)?;
                self.machine.change_cell(other.0, one.1)?;
            }
            BlockStep::Shift { cells, by, leaving } => return self.shift(cells, by, *leaving),
            BlockStep::If {
                test,
                then,
                otherwise,
            } => {
                let holds = self.machine.test(test)?;
                let seen = self.seen_by(test)?;
                let is_legal = self.run_steps(if holds { then } else { otherwise }, run)?;
                if !is_legal {
                    self.add_seen(seen);
                }
                return Ok(is_legal);
            }
            BlockStep::For {
                items,
                toward,
                is_together,
                body,
            } => {
                let thaws = *is_together && self.machine.freeze_board();
                let is_legal = self.run_for(items, toward.as_ref(), body, run)?;
                if thaws {
                    self.machine.thaw_board();
                }
                return Ok(is_legal);
            }
            BlockStep::While { test, body } => {
                while self.machine.test(test)? {
                    if !self.run_round(body, test.span, run)? {
                        return Ok(false);
                    }
                }
            }
            BlockStep::Fail(text, span) => {
                self.refuse(*span, |_| Cause::Fail(text.clone()));
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn run_round(
        &mut self,
        body: &'a [BlockStep],
        span: Span,
        run: &mut Run,
    ) -> Result<bool, Stop> {
        self.meter_mut().tick(1)?;
        run.rounds += 1;
        if run.rounds > limits::BLOCK_ROUNDS {
            let message = format!(
                "the loops of one move take more than the limit of {} rounds",
                limits::BLOCK_ROUNDS
            );
            let fault = Fault::at(span, message)
                .label("still looping")
                .help("each round of a `while` must bring its end nearer");
            return Err(fault.limit().into());
        }
        self.run_steps(body, run)
    }

    fn run_for(
        &mut self,
        each: &Items,
        toward: Option<&Expr>,
        body: &'a [BlockStep],
        run: &mut Run,
    ) -> Result<bool, Stop> {
        let (mut items, mut count) = self.machine.items(each.over, &each.args)?;
        if let Some(toward) = toward {
            let toward = self.machine.point(toward)?;
            // Any further item would be past the limit on rounds.
            count = count.min(limits::BLOCK_ROUNDS + 1);
            let cells = (0..count).map(|index| self.machine.nth_item(&items, index, each.span));
            let mut cells: Vec<_> = cells.collect::<Result<_, _>>()?;
            let heap = self.machine.heap();
            cells.sort_by_cached_key(|&cell| {
                (
                    Reverse(dot_product(heap.cell(cell), toward)),
                    heap.cell(cell),
                )
            });
            items = eval::Items::Listed(cells.into());
        }
        for index in 0..count {
            let item = self.machine.nth_item(&items, index, each.span)?;
            self.machine.set_local(each.local, item);
            if !self.run_round(body, each.span, run)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn carry(&mut self, to: &Expr, run: &mut Run) -> Result<bool, Stop> {
        let cell = self.machine.point(to)?;
        run.there = self.machine.wrap(cell);
        let has_room = match self.has_pieces() {
            true => self.machine.piece_fits(run.there)?,
            false => self.frame().contains(run.there) || self.model().exits(),
        };
        if has_room {
            self.show_piece_on(run.there)?;
        } else {
            self.refuse(to.span, |moves| {
                if moves.has_pieces() {
                    Cause::NoRoom
                } else {
                    Cause::OffBoard
                }
            });
        }
        Ok(has_room)
    }

    /// A cell that a step is to change, with what it holds.
    fn filled_cell(&mut self, step: &str, expr: &Expr) -> Result<(Cell, CellContent), Stop> {
        let cell = self.machine.point(expr)?;
        Ok((cell, self.content_for(step, cell, expr.span)?))
    }

    fn content_for(&self, step: &str, cell: Cell, span: Span) -> Result<CellContent, Fault> {
        self.machine
            .content(cell)
            .ok_or_else(|| self.machine.off_board(step, cell, Place::Rules(span)))
    }

    fn put(&mut self, put: &Put) -> Result<(), Stop> {
        let (cell, _) = self.filled_cell("put", &put.cell)?;
        let mut content = CellContent::plain(put.tile, self.machine.alphabet());
        let symbol = self
            .machine
            .symbol_of(put, |expr| Place::Rules(expr.span))?;
        content.symbol = symbol.or(content.symbol);
        Ok(self.machine.change_cell(cell, content)?)
    }

    fn shift(&mut self, cells: &Expr, by: &Expr, leaving: TileId) -> Result<bool, Stop> {
        let (collection, _) = cells.ty.items().expect("it is a set or a list");
        let members = self.machine.members(cells, collection)?;
        let by = self.machine.point(by)?;
        let mut lifted = Vec::with_capacity(members.len());
        for member in members {
            let cell = self.machine.heap().cell(member);
            lifted.push((cell, self.content_for("shift", cell, cells.span)?));
        }
        let left_behind = CellContent::plain(leaving, self.machine.alphabet());
        for &(cell, _) in &lifted {
            self.machine.change_cell(cell, left_behind)?;
        }
        for (cell, content) in lifted {
            match cell.plus(by).map(|cell| self.machine.wrap(cell)) {
                Some(cell) if self.frame().contains(cell) => {
                    self.machine.change_cell(cell, content)?
                }
                _ => {
                    self.refuse(cells.span, |_| Cause::OffBoard);
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }
}

fn dot_product(cell: Cell, offset: Offset) -> i128 {
    let pairs = [
        (cell.level, offset.level),
        (cell.row, offset.row),
        (cell.col, offset.col),
    ];
    pairs
        .into_iter()
        .map(|(a, b)| i128::from(a) * i128::from(b))
        .fold(0, i128::saturating_add)
}
