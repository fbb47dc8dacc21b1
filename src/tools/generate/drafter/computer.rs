//! Runs the steps that read no text, as the reader will, while an input that is computed is drafted.

use std::sync::Arc;

use crate::base::error::Fault;
use crate::base::meter::{Clock, Meter};
use crate::input::{ForItems, StepRunner};
use crate::lang::model::expr::Expr;
use crate::lang::model::{InputStep, Items, Layer};
use crate::semantics::board::{Board, Size};
use crate::semantics::eval::Datum;
use crate::tools::generate::palette::TilePalette;
use crate::tools::generate::parts::BoardSpec;
use crate::tools::generate::plan::InputPlan;

pub struct Computer<'a>(StepRunner<'a>);

/// The state before a round. It is restored to retry the round, and after each case.
pub struct Checkpoint<'a> {
    reads: Vec<Datum>,
    board: Option<(Arc<Board<'a>>, [usize; 2])>,
}

impl<'a> Computer<'a> {
    pub fn new(plan: &InputPlan<'a>, clock: &Clock, max_memory: u64) -> Self {
        let mut steps = StepRunner::new(plan.model, "");
        *steps.machine.meter_mut() = Meter::new(clock.clone(), max_memory);
        Self(steps)
    }

    pub fn run(&mut self, steps: &'a [InputStep]) -> Result<(), Fault> {
        self.0.run(steps)
    }

    pub fn get(&self, slot: usize) -> &Datum {
        &self.0.machine.reads()[slot]
    }

    pub fn set(&mut self, slot: usize, datum: Datum) {
        self.0.machine.set_read(slot, datum);
    }

    /// `cells` is empty for a `fill`.
    pub fn set_board(
        &mut self,
        shape: BoardSpec,
        size: Size,
        cells: &[i64],
        palette: &TilePalette,
    ) -> Result<(), Fault> {
        self.0.charge_board(size.cells())?;
        let model = self.0.model;
        let alphabet = match shape.format {
            Some(_) => palette.alphabet,
            None => model.alphabet(model.has_only_number_symbols()),
        };
        let mut board = Board::filled(size, alphabet, shape.filler);
        for (cell, &symbol) in size.iter().zip(cells) {
            board.put_symbol(cell, alphabet, palette.tile(symbol), Some(symbol), None);
        }
        self.0.machine.set_board(Arc::new(board));
        Ok(())
    }

    pub fn size(&mut self, sizes: &[Expr]) -> Result<Size, Fault> {
        self.0.size(sizes)
    }

    pub fn set_layer(&mut self, layer: &Layer, size: Size, cells: Vec<i64>) -> Result<(), Fault> {
        self.0.set_layer(layer, size, cells.into_iter())
    }

    pub fn value(&mut self, expr: &Expr) -> Result<i64, Fault> {
        Ok(self.0.machine.value(expr)?)
    }

    pub fn items(&mut self, items: &Items) -> Result<ForItems, Fault> {
        self.0.fix_items(items)
    }

    pub fn bind(&mut self, items: &Items, fixed: &ForItems, index: u64) -> Result<(), Fault> {
        self.0.bind_item(items, fixed, index)
    }

    /// Keeping the board makes the next `put` copy it, which is too slow to do for each record.
    pub fn checkpoint(&self, with_board: bool) -> Checkpoint<'a> {
        let machine = &self.0.machine;
        Checkpoint {
            reads: machine.reads().to_vec(),
            board: with_board.then(|| (Arc::clone(machine.board()), self.0.charges())),
        }
    }

    pub fn restore(&mut self, checkpoint: &Checkpoint<'a>) {
        for (slot, datum) in checkpoint.reads.iter().enumerate() {
            if !self.get(slot).same(datum) {
                self.set(slot, datum.clone());
            }
        }
        if let Some((board, charges)) = &checkpoint.board {
            self.0.restore_charges(*charges);
            self.0.machine.set_board(Arc::clone(board));
            self.0.computing_rounds = 0;
        }
    }
}
