//! The steps of `then` and `after`.
//!
//! A step is reached only by real branches, so it runs only if the rules run it. Whatever a block sets lives in
//! the kernel's variables, and is read back after each branch or loop that may have set it.
use super::super::Lowering;
use super::super::board_form::contents_of_put;
use super::super::expr::{Filler, Item, Items, List, Number, Point};
use super::super::geometry::Reach;
use super::super::lowerer::{Lowerer, StateCodes};
use super::super::{GREATEST_NUMBER, decline};
use crate::base::limits;
use crate::engine::lowered::kernel::{Binary, Range, Value, Variable};
use crate::lang::model::expr::Expr;
use crate::lang::model::{Assignment, BlockStep, Put, TileId, all_steps};
use crate::semantics::eval::CellContent;

/// About how many rounds a `while` takes.
const LIKELY_ROUNDS: u64 = 8;

/// Where a block's variable lives, if it is ever set again.
enum Kept {
    /// Its value, and whether it is `never`.
    Number([Variable; 2]),
    Point([Variable; 3]),
    List(Filler),
}

/// A block that is being lowered.
struct Run<'a> {
    block: &'a [BlockStep],
    is_legal: Variable,
    rounds: Variable,
    /// The index of the piece's cell.
    there: Variable,
    states: Vec<(usize, Vec<Variable>)>,
    variables: Vec<(usize, Kept)>,
}

fn may_fail(steps: &[BlockStep]) -> bool {
    all_steps(steps).any(|step| {
        matches!(
            step,
            BlockStep::Fail(..)
                | BlockStep::SetState(_)
                | BlockStep::Carry(_)
                | BlockStep::Shift { .. }
        )
    })
}

impl<'a> Lowerer<'_, 'a> {
    /// The path must hold by the open branches. Requires that the block leaves the move legal, and makes `there` the
    /// cell on which it leaves the piece.
    pub(super) fn run_block(&mut self, block: &'a [BlockStep]) -> Lowering<()> {
        self.registers.step_from = None;
        let there = self.safe_index(self.registers.there).value;

        let mut run = Run {
            block,
            is_legal: self.code.variable(Value::TRUE, Range::TRUTH),
            rounds: self
                .code
                .variable(Value::ZERO, Range::new(0, GREATEST_NUMBER)),
            there: self
                .code
                .variable(there, Range::new(0, self.geometry().last_index())),
            states: Vec::new(),
            variables: Vec::new(),
        };
        for step in all_steps(block) {
            if let BlockStep::SetState(Assignment { state, .. }) = *step
                && run.states.iter().all(|(known, _)| *known != state)
            {
                let values = self.registers.state[state].fields.clone();
                run.states
                    .push((state, self.field_variables(state, &values)));
            }
        }
        if !self.source.pieces.is_empty() {
            self.read_there(&run);
        }
        self.run_steps(block, &mut run)?;
        self.forget_what_was_seen();
        Ok(())
    }

    /// Only the open branches keep that cell on the frame. Unlike a term, a variable is never read outside them.
    fn read_there(&mut self, run: &Run) {
        let index = self.code.read(run.there);
        self.registers.there = self.point_at(index, Reach::NONE);
        self.registers.moved_piece = Some(self.registers.there);
    }

    fn run_steps(&mut self, steps: &'a [BlockStep], run: &mut Run<'a>) -> Lowering<()> {
        for step in steps {
            self.is_within_budget()?;
            if self.path != Value::FALSE {
                self.run_step(step, run)?;
            }
        }
        Ok(())
    }

    fn fail_unless(&mut self, test: Value, run: &Run) {
        if test != Value::TRUE {
            self.code.assign(run.is_legal, test);
            self.branch(test);
        }
    }

    fn run_step(&mut self, step: &'a BlockStep, run: &mut Run<'a>) -> Lowering<()> {
        match step {
            BlockStep::SetState(set) => self.set_state(set, run)?,
            BlockStep::Keep(slot, value) => self.keep(*slot, value, run)?,
            BlockStep::SetVariable(slot, value) => self.set_variable(*slot, value, run)?,
            BlockStep::Carry(cell) => self.carry(cell, run)?,
            BlockStep::Put(put) => self.put_content(put)?,
            BlockStep::Swap([one, other]) => {
                let (one, other) = (self.cell_to_change(one)?, self.cell_to_change(other)?);
                let codes = [other, one].map(|cell| self.lift(cell));

                self.change_cell(one, codes[0], Value::TRUE);
                self.change_cell(other, codes[1], Value::TRUE);
            }
            BlockStep::Fail(..) => self.fail_unless(Value::FALSE, run),
            BlockStep::Shift { cells, by, leaving } => {
                self.shift_cells(cells, by, *leaving, run)?
            }
            BlockStep::If { .. } | BlockStep::For { .. } | BlockStep::While { .. } => {
                let locals = self.locals.clone();
                self.with_registers(|this| this.scoped(|this| this.run_compound(step, run)))?;
                self.locals = locals;
                let inside = std::slice::from_ref(step);
                self.read_back(inside, run);
                if may_fail(inside) {
                    let is_legal = self.code.read(run.is_legal);
                    self.branch(is_legal);
                }
            }
        }
        Ok(())
    }

    fn run_compound(&mut self, step: &'a BlockStep, run: &mut Run<'a>) -> Lowering<()> {
        let [body, otherwise] = step.blocks();
        let (is_legal, may_fail) = (run.is_legal, may_fail(body));
        let goes_on = move |this: &mut Self| {
            if may_fail {
                this.code.read(is_legal)
            } else {
                Value::TRUE
            }
        };
        match step {
            BlockStep::If { test, .. } => {
                let holds = self.truth(test)?;
                for (test, steps) in [(holds, body), (self.code.not(holds), otherwise)] {
                    let locals = self.locals.clone();
                    self.with_registers(|this| {
                        this.scoped(|this| {
                            this.branch(test);
                            this.run_steps(steps, run)
                        })
                    })?;
                    self.locals = locals;
                }
            }
            BlockStep::For {
                items,
                toward,
                is_together,
                ..
            } => {
                let owner = &items.args[0];
                let mut all = self.items_over(items.over, &items.args, toward.is_none())?;
                if let Some(toward) = toward {
                    let toward = self.point(toward)?;
                    all = self.ordered_toward(all, toward, owner)?;
                }
                let all = self.detached(all, owner)?;
                if *is_together {
                    self.freeze_draft();
                }
                self.for_each(all, owner, &goes_on, &mut |this, item| {
                    this.branch(this.path);
                    this.locals[items.local] = Some(item);
                    this.read_back(body, run);
                    this.run_round(body, run)
                })?;
            }
            BlockStep::While { test, .. } => {
                self.branch(self.path);
                self.code.open_loop();
                self.read_back(body, run);
                let holds = self.truth(test)?;
                self.code.keep_on_while(holds);
                self.scoped(|this| this.run_round(body, run))?;
                let is_legal = goes_on(self);
                self.code.keep_on_while(is_legal);
                self.code.close_open_ended_loop(LIKELY_ROUNDS);
            }
            _ => unreachable!("it has no steps inside"),
        }
        Ok(())
    }

    fn run_round(&mut self, body: &'a [BlockStep], run: &mut Run<'a>) -> Lowering<()> {
        let before = self.code.read(run.rounds);
        let rounds = self.code.add(before, Value::ONE);
        self.code.assign(run.rounds, rounds);
        let fits = self
            .code
            .with(Binary::AtMost, rounds, limits::BLOCK_ROUNDS as i64);
        self.give_up_unless(fits);
        self.run_steps(body, run)
    }

    /// Reads whatever these steps may have set.
    fn read_back(&mut self, steps: &[BlockStep], run: &Run) {
        let sets = |is_it: &dyn Fn(&BlockStep) -> bool| all_steps(steps).any(is_it);
        if sets(&BlockStep::changes_board) {
            self.note_changes();
        }
        self.computed.clear();
        if sets(&|step| matches!(step, BlockStep::Carry(_))) {
            self.read_there(run);
        }
        for (state, fields) in &run.states {
            if sets(&|step| matches!(step, BlockStep::SetState(set) if set.state == *state)) {
                let fields = fields.iter().map(|&field| self.code.read(field)).collect();
                self.registers.state[*state] = StateCodes {
                    fields,
                    reach: Reach::NONE,
                };
            }
        }
        for (slot, kept) in &run.variables {
            if self.locals[*slot].is_some()
                && sets(&|step| matches!(step, BlockStep::SetVariable(set, _) if set == slot))
            {
                self.locals[*slot] = Some(self.read_kept(kept));
            }
        }
    }

    fn set_state(&mut self, set: &Assignment, run: &Run) -> Lowering<()> {
        let (is_admitted, codes) = self.encode(set)?;
        self.fail_unless(is_admitted, run);
        let (_, fields) = run
            .states
            .iter()
            .find(|(state, _)| *state == set.state)
            .expect("it has variables");
        for (&field, &code) in fields.iter().zip(&codes.fields) {
            self.code.assign(field, code);
        }
        self.registers.state[set.state] = codes;
        Ok(())
    }

    /// Items that no later `set` can change.
    fn detached(&mut self, items: Items, expr: &Expr) -> Lowering<Items> {
        match items {
            Items::Buffer(buffer) if buffer.is_variable => {
                self.copied(items, expr).map(Items::Buffer)
            }
            items => Ok(items),
        }
    }

    fn keep(&mut self, slot: usize, value: &Expr, run: &mut Run) -> Lowering<()> {
        if !all_steps(run.block)
            .any(|step| matches!(step, BlockStep::SetVariable(set, _) if *set == slot))
        {
            self.locals[slot] = Some(match self.item(value)? {
                Item::List(List::Buffer(buffer)) if buffer.is_variable => {
                    Item::List(List::Buffer(self.copied(Items::Buffer(buffer), value)?))
                }
                item => item,
            });
            return Ok(());
        }
        let mut variable = |range| self.code.variable(Value::ZERO, range);
        let kept = match value.ty.items() {
            Some((_, item)) => Kept::List(self.variable_filler(&item)),
            None if value.ty.is_point() => Kept::Point([Point::COORDINATES; 3].map(variable)),
            None => Kept::Number([
                variable(Range::new(-GREATEST_NUMBER, GREATEST_NUMBER)),
                variable(Range::TRUTH),
            ]),
        };
        run.variables.retain(|(known, _)| *known != slot);
        run.variables.push((slot, kept));
        self.set_variable(slot, value, run)
    }

    fn set_variable(&mut self, slot: usize, expr: &Expr, run: &Run) -> Lowering<()> {
        let (_, kept) = run
            .variables
            .iter()
            .find(|(known, _)| *known == slot)
            .expect("it has been kept");
        let mut item = self.item(expr)?;
        match (kept, &item) {
            (Kept::Number([value, is_never]), Item::Number(number)) => {
                let finite = self.code.select(number.is_never, Value::ZERO, number.value);
                let finite = self.bounded(finite, GREATEST_NUMBER, expr.span);
                self.code.assign(*value, finite);
                self.code.assign(*is_never, number.is_never);
            }
            (Kept::Point(coordinates), &Item::Point(point)) => {
                for (&variable, value) in coordinates
                    .iter()
                    .zip(self.modest_point(point, expr).coordinates)
                {
                    self.code.assign(variable, value);
                }
            }
            (&Kept::List(mut filler), Item::List(list)) => {
                // If the list is the variable's own, each item is copied onto itself.
                let items = self.items_of_list(list.clone());
                self.code.assign(filler.length, Value::ZERO);
                self.push_all(&mut filler, items, expr)?;
                item = self.read_kept(kept);
            }
            _ => return decline(expr, "this does not fit the variable"),
        }
        self.locals[slot] = Some(item);
        Ok(())
    }

    fn read_kept(&mut self, kept: &Kept) -> Item {
        match kept {
            Kept::Number(parts) => {
                let [value, is_never] = parts.map(|part| self.code.read(part));
                Item::Number(Number { value, is_never })
            }
            Kept::Point(parts) => Item::Point(Point::at(parts.map(|part| self.code.read(part)))),
            Kept::List(filler) => Item::List(List::Buffer(self.filled(filler))),
        }
    }

    fn carry(&mut self, expr: &Expr, run: &Run) -> Lowering<()> {
        if self.model.exits() {
            return decline(expr, "this may carry the piece off the board");
        }
        let cell = self.point(expr)?;
        let cell = self.wrap(cell);
        let has_room = match self.source.pieces.is_empty() {
            true => self.is_in_frame(cell),
            false => self.piece_fits(cell)?,
        };
        self.fail_unless(has_room, run);
        let index = self.safe_index(cell).value;
        self.code.assign(run.there, index);
        self.read_there(run);
        Ok(())
    }

    fn cell_to_change(&mut self, expr: &Expr) -> Lowering<Point> {
        let cell = self.point(expr)?;
        self.check_on_frame(cell, expr);
        Ok(cell)
    }

    fn check_on_frame(&mut self, cell: Point, expr: &Expr) {
        let is_inside = self.is_in_frame(cell);
        self.fault_unless(is_inside, expr.span);
    }

    fn put_content(&mut self, put: &Put) -> Lowering<()> {
        let cell = self.cell_to_change(&put.cell)?;
        let contents = contents_of_put(put, self.alphabet);
        let mut code = contents
            .first()
            .map_or(Value::ZERO, |&content| self.code_of(content));
        if let Some(expr) = &put.symbol {
            let symbol = self.integer(expr)?;
            let mut is_known = Value::FALSE;
            for content in contents {
                let is_this = self
                    .code
                    .with(Binary::Equal, symbol, content.symbol.unwrap_or(0));
                let its_code = self.code_of(content);
                code = self.code.select(is_this, its_code, code);
                is_known = self.code.or(is_known, is_this);
            }
            self.fault_unless(is_known, expr.span);
        }

        self.change_cell(cell, code, Value::TRUE);
        Ok(())
    }

    fn shift_cells(&mut self, expr: &Expr, by: &Expr, leaving: TileId, run: &Run) -> Lowering<()> {
        let (cells, _) = self.members(expr)?;
        let cells = self.copied(cells, expr)?;
        let by = self.point(by)?;
        let left_behind = self.code_of(CellContent::plain(leaving, self.alphabet));
        let lands = self.code.variable(Value::TRUE, Range::TRUTH);
        self.with_registers(|this| {
            // The contents are lifted from the board as it was.
            this.freeze_draft();
            let mut for_each_cell = |change: &dyn Fn(&mut Self, Point)| {
                this.for_each(
                    Items::Buffer(cells),
                    expr,
                    &|_| Value::TRUE,
                    &mut |this, cell| {
                        change(this, cell.cell());
                        Ok(())
                    },
                )
            };
            for_each_cell(&|this, cell| {
                this.check_on_frame(cell, expr);
                this.change_cell(cell, left_behind, Value::TRUE);
            })?;
            for_each_cell(&|this, cell| {
                let (code, target) = (this.lift(cell), this.shift(cell, by));
                let target = this.wrap(target);
                let (is_inside, so_far) = (this.is_in_frame(target), this.code.read(lands));
                let all = this.code.and(so_far, is_inside);
                this.code.assign(lands, all);
                this.change_cell(target, code, is_inside);
            })
        })?;
        self.note_changes();
        let lands = self.code.read(lands);
        self.fail_unless(lands, run);
        Ok(())
    }
}
