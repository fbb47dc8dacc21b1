//! Works a costly term out only once: within a kernel, and for each cell and state that decide it.

use super::super::constant::Written;
use super::super::forms::Form;
use super::super::lowerer::{Lowerer, Registers};
use super::super::tables::Content;
use super::super::{GREATEST_NUMBER, Lowering};
use super::{Item, Number};
use crate::base::cell::{Offset, Turn};
use crate::base::shortcut::Shortcuts;
use crate::engine::lowered::kernel::{Binary, Kernel, Range, TableId, Value, Width};
use crate::lang::model::Type;
use crate::lang::model::expr::{Expr, Op, Uses};

/// A term with less `Expr::work` takes no longer than a look-up, with its mispredicted branch.
const LEAST_WORK: u64 = if cfg!(test) { 8 } else { 64 };
/// A memo has at most this many items for each cell, unless it is small anyway.
const MOST_ITEMS_PER_CELL: usize = 16;
const SMALL_MEMO: usize = 1 << 20;
/// A memo is filled ahead only if a cell takes at most this many statements.
const MOST_WORK_TO_FILL: u64 = 256;

/// An aggregate whose value is at hand.
pub struct Computed {
    expr: Written,
    registers: Registers,
    mover: usize,
    /// It holds where this does, and while so many branches stay open.
    path: Value,
    pub branches: usize,
    item: Item,
}

/// Where a term's value lies in its memo.
struct Place {
    content: Content,
    index: Value,
}

/// The width of a memo's items, and what is added to a value. That leaves 0 for "not known" and 1 for `never`.
fn encoding(term: &Expr) -> (Width, i64) {
    match term.ty {
        Type::Bool => (Width::U8, 2),
        _ => (Width::I64, 2 + GREATEST_NUMBER),
    }
}

impl Registers {
    fn agree(&self, other: &Self, uses: Uses) -> bool {
        // A tile's cost may look at any register.
        let ignores = |some: Uses| !uses.intersects(some | Uses::TILE_COST);
        (ignores(Uses::HERE | Uses::TURN) || self.here == other.here)
            && (ignores(Uses::THERE) || self.there == other.there)
            && (ignores(Uses::DIR | Uses::TURN) || (self.dir, self.turn) == (other.dir, other.turn))
            && (!uses.intersects(Uses::TILE_COST) || self.step_from == other.step_from)
            && (self.broken, self.are_outside) == (other.broken, other.are_outside)
            && self.state == other.state
            && self.moved_piece == other.moved_piece
    }
}

impl Lowerer<'_, '_> {
    /// The builder shares equal terms, but not equal loops, which each use of a `let` would repeat.
    pub(super) fn aggregate_once(&mut self, expr: &Expr) -> Lowering<Item> {
        if expr.uses.intersects(Uses::LOCALS) || self.assumed_piece.is_some() {
            return self.aggregate(expr);
        }
        for place in 0..self.computed.len() {
            let known = &self.computed[place];
            if known.mover == self.mover
                && known.registers.agree(&self.registers, expr.uses)
                && known.expr.is_same(expr)
                && self.code.assuming(known.path, self.path) == Value::TRUE
            {
                return Ok(self.computed[place].item.clone());
            }
        }
        let item = self.aggregate(expr)?;
        self.computed.push(Computed {
            expr: self.facts.written(expr),
            registers: self.registers.clone(),
            mover: self.mover,
            path: self.path,
            branches: self.branches.len(),
            item: item.clone(),
        });
        Ok(item)
    }

    /// Gives the term's value by a table that is filled as it is read, if that pays. An item is 0 until then.
    pub(super) fn by_memo(&mut self, expr: &Expr) -> Lowering<Option<Number>> {
        let Some(Place { content, index }) = self.place_in_memo(expr) else {
            return Ok(None);
        };
        self.resources.shortcuts |= Shortcuts::MEMO;
        let (width, base) = encoding(expr);
        let table = self.resources.table(content.clone(), width);
        let items = Range::new(0, width.greatest());
        let held = self.code.load_recent(table, width, index, items);
        let item = self.code.variable(held, items);
        let is_missing = self.code.equal(held, Value::ZERO);
        self.is_in_memo = true;
        let found = self.scoped(|this| {
            let runs = this.code.and(this.path, is_missing);
            this.branch(runs);
            let (number, raised) = this.store_in_memo(expr, table, index)?;
            this.code.assign(item, raised);
            Ok(number)
        });
        self.is_in_memo = false;
        let found = found?;
        if !self.resources.has_prelude(&content)
            && let Some(kernel) = self.filler(&content, table)
        {
            self.resources.add_prelude(content, kernel);
        }
        let item = self.code.read(item);
        let value = self.code.with(Binary::Subtract, item, base);
        Ok(Some(Number {
            value: self.code.clamp(value, self.code.range(found.value)),
            is_never: match found.is_never {
                Value::FALSE => Value::FALSE,
                _ => self.code.equal(item, Value::ONE),
            },
        }))
    }

    /// Works the term out. Gives its value, and the item that stands for it.
    fn store_in_memo(
        &mut self,
        expr: &Expr,
        table: TableId,
        index: Value,
    ) -> Lowering<(Number, Value)> {
        let Item::Number(Number { value, is_never }) = self.operator(expr)? else {
            unreachable!("its type is a number");
        };
        let (width, base) = encoding(expr);
        let is_finite = self.code.not(is_never);
        let value = match width {
            Width::U8 => self.code.binary(Binary::NotEqual, value, Value::ZERO),
            _ => self.under(is_finite, |this| {
                Ok(this.bounded(value, GREATEST_NUMBER, expr.span))
            })?,
        };
        let raised = self.code.with(Binary::Add, value, base);
        let raised = self.code.select(is_finite, raised, Value::ONE);
        self.code.store(table, width, index, raised);
        Ok((Number { value, is_never }, raised))
    }

    /// A prelude that fills the whole memo, if the term is short and scans. The tables of its scans cost as much
    /// for each cell anyway, and they are read far more quickly in reading order than in the order of a search.
    fn filler(&mut self, content: &Content, table: TableId) -> Option<Kernel> {
        let &Content::Memo {
            ref term,
            copy: (dir, turn, way),
            items_per_cell,
        } = content
        else {
            return None;
        };
        let sees_both = term.uses.contains(Uses::HERE | Uses::THERE);
        let scans = term.nodes().any(|node| matches!(node.op, Op::Scan(_)));
        let reads_cell_state = term
            .nodes()
            .any(|node| matches!(node.op, Op::State(_)) && node.ty == Type::Cell);
        if !scans
            || reads_cell_state
            || items_per_cell > MOST_ITEMS_PER_CELL
            || sees_both && way.is_none()
        {
            return None;
        }
        let digits = self.state_digits(term)?;
        let mut states = self.registers.state.clone();
        states
            .iter_mut()
            .for_each(|codes| codes.fields.fill(Value::ZERO));
        let mut prelude = self.prelude();
        let way = prelude.offset(way.unwrap_or(Offset::STAY))?;
        prelude.registers.there = prelude.shift(prelude.source.cell, way);
        prelude.registers.dir = prelude.offset(dir.unwrap_or(Offset::STAY))?;
        prelude.registers.turn = turn;
        let first =
            (prelude.code).with(Binary::Multiply, prelude.source.node, items_per_cell as i64);
        for item in 0..items_per_cell {
            let mut rest = item;
            for &(state, base) in digits.iter().rev() {
                states[state].fields[0] = prelude.code.constant((rest % base) as i64);
                rest /= base;
            }
            prelude.registers.state.clone_from(&states);
            let index = prelude.code.with(Binary::Add, first, item as i64);
            prelude.store_in_memo(term, table, index).ok()?;
        }
        Some(prelude.finish(1)).filter(|kernel| kernel.program().work <= MOST_WORK_TO_FILL)
    }

    /// Whether the term is long, and no part of it that could have a memo of its own takes nearly all its work.
    fn is_costly(expr: &Expr) -> bool {
        let is_scalar = |expr: &Expr| expr.ty.is_number() || expr.ty == Type::Bool;
        let loops = |node: &Expr| matches!(node.op, Op::Aggregate(..) | Op::Scan(_));
        if !is_scalar(expr) || !expr.nodes().any(loops) {
            return false;
        }
        let work = expr.work();
        let takes_most = |part: &Expr| is_scalar(part) && part.work() > work - work / 4;
        work >= LEAST_WORK && (loops(expr) || !expr.args.iter().any(takes_most))
    }

    /// The states that a term reads, each with its number of codes. They are the last digits of an item's place.
    fn state_digits(&self, term: &Expr) -> Option<Vec<(usize, usize)>> {
        let read = (0..self.model.states.len()).filter(|&state| term.mentions(&Op::State(state)));
        read.map(|state| match &self.packing().forms[state] {
            Form::Cell => Some((state, 1 << self.geometry().cell_bits)),
            form => Some((state, form.choices()?)),
        })
        .collect()
    }

    /// Precondition: only `here`, `there`, the copy of the move and small states decide the term, on a board that
    /// does not change.
    fn place_in_memo(&mut self, expr: &Expr) -> Option<Place> {
        let of_move = Uses::DIR | Uses::TURN;
        let ends = expr.uses & (Uses::HERE | Uses::THERE);
        if self.is_in_memo
            || self.is_prelude
            || self.outermost.is_some()
            || ends.is_empty()
            || !expr
                .uses
                .is_subset(Uses::OF_CASE | of_move | ends | Uses::STATE)
            || !self.machine.shortcuts().allows(Shortcuts::MEMO)
            || self.model.exits()
            || !self.board_is_fixed()
            || !Self::is_costly(expr)
        {
            return None;
        }
        let Registers {
            here,
            there,
            dir,
            turn,
            ..
        } = self.registers;
        let sees_both = ends == Uses::HERE | Uses::THERE;
        let way = self.known_way(here, there).filter(|_| sees_both);
        let copy = match expr.uses.intersects(of_move) {
            true => (Some(self.known_offset(dir)?), turn, way),
            false => (None, Turn::default(), way),
        };
        let cells = 1 << self.geometry().cell_bits;
        let mut digits = Vec::new();
        if sees_both && way.is_none() {
            digits.push((self.safe_index(there).value, cells));
        }
        let states = self.state_digits(expr)?;
        let ignores_a_state =
            !self.source.pieces.is_empty() || states.len() < self.model.states.len();
        digits.extend(
            states
                .iter()
                .map(|&(state, base)| (self.registers.state[state].fields[0], base)),
        );
        let items_per_cell = digits
            .iter()
            .try_fold(1_usize, |all, &(_, base)| all.checked_mul(base))?;
        let is_small = items_per_cell <= MOST_ITEMS_PER_CELL.max(SMALL_MEMO / cells);
        let is_asked_again = ignores_a_state
            || copy.0.is_none() && !sees_both
            || self.setting.kernel_key.options.is_repeated;
        if !is_small || !is_asked_again {
            return None;
        }
        let cell = if ends == Uses::THERE { there } else { here };
        let mut index = self.safe_index(cell).value;
        for (digit, base) in digits {
            let shifted = self.code.with(Binary::Multiply, index, base as i64);
            index = self.code.add(shifted, digit);
        }
        // Off the path, a cell may lie past the board's last row.
        let index = self.code.select(self.path, index, Value::ZERO);
        let term = self.facts.written(expr);
        let content = Content::Memo {
            term,
            copy,
            items_per_cell,
        };
        Some(Place { content, index })
    }
}
