//! Lowers expressions. Each operator is judged here, so a new one does not compile until it has been.

mod aggregate;
mod board;
mod list;
mod number;
mod pieces;
mod point;
mod set;
mod state;

use super::constant::{Constant, Outline, PARAMETER};
use super::geometry::Reach;
use super::lowerer::Lowerer;
use super::tables::{Content, Parameter};
use super::{GREATEST_NUMBER, Lowering, decline};
use crate::base::cell::Turn;
use crate::engine::lowered::kernel::{Binary, Range, Unary, Value};
use crate::lang::model::expr::{Expr, Op, Uses};
use crate::lang::model::{Finding, Type};
use crate::semantics::eval::heap::NEVER;
use list::List;
pub use number::Number;
pub use point::Point;

/// The value of an expression. A truth is a number.
#[derive(Clone)]
pub enum Item<'a> {
    Number(Number),
    Point(Point),
    List(List<'a>),
}

impl From<Value> for Item<'_> {
    fn from(value: Value) -> Self {
        Self::Number(Number::finite(value))
    }
}

fn is_set(expr: &Expr) -> bool {
    matches!(expr.ty, Type::Set(_) | Type::EmptySet)
}

impl<'a> Lowerer<'_, 'a> {
    pub fn number(&mut self, expr: &'a Expr) -> Lowering<Number> {
        match self.item(expr)? {
            Item::Number(number) => Ok(number),
            Item::Point(_) | Item::List(_) => decline(expr, "this is not a number"),
        }
    }

    pub fn truth(&mut self, expr: &'a Expr) -> Lowering<Value> {
        let value = self.number(expr)?.value;
        // A truth from a table or a parameter has a wider range than it needs.
        Ok(self.code.binary(Binary::NotEqual, value, Value::ZERO))
    }

    /// A number that must not be `never`.
    pub fn integer(&mut self, expr: &'a Expr) -> Lowering<Value> {
        let number = self.number(expr)?;
        let is_finite = self.code.not(number.is_never);
        self.fault_unless(is_finite, expr.span);
        Ok(number.value)
    }

    pub fn point(&mut self, expr: &'a Expr) -> Lowering<Point> {
        match self.item(expr)? {
            Item::Point(point) => Ok(point),
            Item::Number(_) | Item::List(_) => decline(expr, "this is not a cell or an offset"),
        }
    }

    fn item(&mut self, expr: &'a Expr) -> Lowering<Item<'a>> {
        self.is_within_budget()?;
        let args = &expr.args[..];
        Ok(match &expr.op {
            Op::Number(number) => self.literal(&Constant::Number(*number), expr)?,
            Op::Never => self.literal(&Constant::Number(NEVER), expr)?,
            Op::Offset(offset) => self.literal(&Constant::Point(*offset), expr)?,
            Op::Text(_)
            | Op::EmptySet
            | Op::Read(_)
            | Op::Cached(_)
            | Op::Extent(_)
            | Op::First(_)
            | Op::All(_) => self.constant(expr)?,
            Op::State(state) => self.state(*state, expr)?,
            Op::Local(slot) => match &self.locals[*slot] {
                Some(item) => item.clone(),
                None => return decline(expr, "this variable has no value here"),
            },
            Op::Here => Item::Point(self.registers.here),
            Op::There => Item::Point(self.registers.there),
            Op::Dir => Item::Point(self.registers.dir),
            Op::Elapsed => self.elapsed.into(),

            Op::Negate | Op::Abs | Op::NotNegative => Item::Number(self.sign(expr)?),
            Op::Add | Op::Subtract | Op::Multiply | Op::Divide | Op::Remainder => {
                Item::Number(self.arithmetic(expr)?)
            }
            Op::Min | Op::Max => {
                let mut best = self.number(&args[0])?;
                for arg in &args[1..] {
                    let next = self.number(arg)?;
                    best = self.extreme(expr.op == Op::Min, best, next);
                }
                Item::Number(best)
            }
            Op::Less | Op::AtMost => {
                let left = self.number(&args[0])?;
                let right = self.number(&args[1])?;
                self.is_ordered(expr.op == Op::Less, left, right).into()
            }
            Op::Equal => self.equality(expr)?.into(),
            Op::NotEqual => {
                let is_equal = self.equality(expr)?;
                self.code.not(is_equal).into()
            }
            Op::Not => {
                let truth = self.truth(&args[0])?;
                self.code.not(truth).into()
            }
            Op::And => {
                let left = self.truth(&args[0])?;
                let right = self.truth_under(left, &args[1])?;
                self.code.and(left, right).into()
            }
            Op::Or => {
                let left = self.truth(&args[0])?;
                let otherwise = self.code.not(left);
                let right = self.truth_under(otherwise, &args[1])?;
                self.code.or(left, right).into()
            }
            Op::If => self.choice(expr)?,

            Op::Point => Item::Point(self.point_of(expr)?),
            Op::Shift | Op::Unshift => {
                let from = self.point(&args[0])?;
                let mut by = self.point(&args[1])?;
                if expr.op == Op::Unshift {
                    by = self.reversed(by);
                }
                let sum = self.shift(from, by);
                Item::Point(self.modest_point(sum, expr))
            }
            Op::Scale => Item::Point(self.scale(expr)?),
            Op::Wrap => {
                let cell = self.point(&args[0])?;
                Item::Point(self.wrap(cell))
            }
            Op::Left => self.turned(&args[0], Turn::LEFT)?,
            Op::Right => self.turned(&args[0], Turn::RIGHT)?,
            Op::Turned => self.turned(&args[0], self.registers.turn)?,
            Op::Coordinate(axis) => self.point(&args[0])?.coordinates[*axis as usize].into(),

            Op::Value | Op::DefaultValue => {
                let cell = self.point(&args[0])?;
                Item::Number(self.value_of(cell, expr)?)
            }
            Op::Symbol => {
                let cell = self.point(&args[0])?;
                self.symbol_of(cell, expr)?.into()
            }
            Op::Cost => {
                let cell = self.point(&args[0])?;
                Item::Number(self.tile_cost(cell)?)
            }
            Op::Is(tiles) => {
                let cell = self.point(&args[0])?;
                self.is(cell, tiles).into()
            }
            Op::Scan(tiles) => Item::Point(self.scan(tiles, expr)?),
            Op::MapAt(map) => {
                let cell = self.point(&args[0])?;
                Item::Number(self.map_at(*map, cell, expr)?)
            }

            Op::List => {
                let items = args.iter().map(|arg| self.item(arg));
                Item::List(List::Literal(items.collect::<Lowering<_>>()?))
            }
            Op::Size(_) if args[0].op == Op::Bits => {
                let number = self.bits(&args[0])?;
                self.code.unary(Unary::CountOnes, number).into()
            }
            Op::Size(_) => match self.set_of_state(&args[0])? {
                Some(set) => self.set_size(&set).into(),
                None => {
                    let list = self.list(&args[0])?;
                    self.length(&list).into()
                }
            },
            Op::Contains(_) => self.contains(expr)?.into(),
            Op::Index(_) => self.index(expr)?,
            Op::Insert(_) | Op::Remove(_) => {
                return decline(expr, "this set is not made from a state");
            }
            Op::Aggregate(fold, over, slot) => {
                Item::Number(self.aggregate(expr, *fold, *over, *slot)?)
            }

            Op::Piece => self.symbol_of_piece(self.mover).into(),
            Op::PieceAt => {
                let cell = self.point(&args[0])?;
                self.piece_on(cell)?.1.into()
            }
            Op::Pieces => return decline(expr, "this uses the pieces' cells in their order"),
            Op::Search(_, finding) => self.finding(expr, *finding)?,
            Op::Union | Op::Difference | Op::Sorted(_) | Op::Bits => {
                return decline(expr, "this makes a set or a list");
            }
            Op::Filter => return decline(expr, "this aggregate has a filter"),

            Op::Fact(_)
            | Op::AtEnd
            | Op::Concatenate
            | Op::Show(_)
            | Op::Route
            | Op::Picture
            | Op::Distances
            | Op::Decimal
            | Op::Pad => {
                return decline(expr, "only the output has this");
            }
        })
    }

    fn truth_under(&mut self, test: Value, expr: &'a Expr) -> Lowering<Value> {
        if test == Value::FALSE {
            return Ok(Value::FALSE);
        }
        self.under(test, |this| this.truth(expr))
    }

    fn literal(&mut self, constant: &Constant, expr: &Expr) -> Lowering<Item<'a>> {
        Ok(match constant {
            Constant::Number(NEVER) => Item::Number(Number::NEVER),
            Constant::Number(number) => self.code.constant(*number).into(),
            Constant::Point(point) => match self.offset(*point) {
                Some(point) => Item::Point(point),
                None => return decline(expr, "this is too far away"),
            },
            Constant::Items(items) => {
                let items = items.iter().map(|item| self.literal(item, expr));
                Item::List(List::Literal(items.collect::<Lowering<_>>()?))
            }
        })
    }

    fn outline(&mut self, expr: &'a Expr) -> Lowering<Outline> {
        match self.facts.outline(expr, self.wants_exact, self.moves) {
            Some(outline) => Ok(outline),
            None => decline(expr, "this cannot be worked out ahead of the search"),
        }
    }

    fn constant(&mut self, expr: &'a Expr) -> Lowering<Item<'a>> {
        Ok(match self.outline(expr)? {
            Outline::Exact(constant) => self.literal(&constant, expr)?,
            Outline::Parameter => self
                .parameter(Parameter::Number(expr.into()), PARAMETER)
                .into(),
            Outline::Cell => {
                let indices = Range::new(0, self.packing().cell.mask() as i64);
                let index = self.parameter(Parameter::Cell(expr.into()), indices);
                Item::Point(self.point_at(index, Reach::NONE))
            }
            Outline::Stored {
                words,
                longest,
                has_cell_outside: _,
            } => Item::List(self.stored(expr, words, longest)?),
        })
    }

    pub fn parameter(&mut self, parameter: Parameter<'a>, range: Range) -> Value {
        let id = self.resources.parameter(parameter);
        self.code.param(id, range)
    }

    fn choice(&mut self, expr: &'a Expr) -> Lowering<Item<'a>> {
        let test = self.truth(&expr.args[0])?;
        if let Some(known) = self.code.known(test) {
            return self.item(&expr.args[if known != 0 { 1 } else { 2 }]);
        }
        let otherwise = self.code.not(test);
        let yes = self.under(test, |this| this.item(&expr.args[1]))?;
        let no = self.under(otherwise, |this| this.item(&expr.args[2]))?;
        self.select_item(test, yes, no, expr)
    }

    fn select_item(
        &mut self,
        test: Value,
        yes: Item<'a>,
        no: Item<'a>,
        expr: &Expr,
    ) -> Lowering<Item<'a>> {
        match (yes, no) {
            (Item::Number(yes), Item::Number(no)) => {
                Ok(Item::Number(self.select_number(test, yes, no)))
            }
            (Item::Point(yes), Item::Point(no)) => {
                Ok(Item::Point(self.select_point(test, yes, no)))
            }
            (Item::List(List::Literal(yes)), Item::List(List::Literal(no)))
                if yes.len() == no.len() =>
            {
                let pairs = yes.iter().cloned().zip(no.iter().cloned());
                let items = pairs.map(|(yes, no)| self.select_item(test, yes, no, expr));
                Ok(Item::List(List::Literal(items.collect::<Lowering<_>>()?)))
            }
            (Item::Number(_) | Item::Point(_) | Item::List(_), _) => {
                decline(expr, "this chooses between lists")
            }
        }
    }

    fn equality(&mut self, expr: &'a Expr) -> Lowering<Value> {
        if is_set(&expr.args[0]) {
            return self.sets_are_equal(expr);
        }
        let left = self.item(&expr.args[0])?;
        let right = self.item(&expr.args[1])?;
        self.are_equal(&left, &right, expr)
    }

    fn are_equal(&mut self, left: &Item, right: &Item, expr: &Expr) -> Lowering<Value> {
        match (left, right) {
            (Item::Number(left), Item::Number(right)) => Ok(self.numbers_are_equal(*left, *right)),
            (Item::Point(left), Item::Point(right)) => Ok(self.points_are_equal(*left, *right)),
            (Item::Number(_) | Item::Point(_) | Item::List(_), _) => {
                decline(expr, "this compares lists")
            }
        }
    }

    /// The number whose bits make a set.
    fn bits(&mut self, set: &'a Expr) -> Lowering<Value> {
        let number = self.integer(&set.args[0])?;
        let is_natural = self.code.at_most(Value::ZERO, number);
        self.fault_unless(is_natural, set.span);
        Ok(number)
    }

    /// A named search runs ahead, if its arguments are the same throughout the case.
    fn finding(&mut self, expr: &'a Expr, finding: Finding) -> Lowering<Item<'a>> {
        let arguments = &expr.args[..expr.args.len() - usize::from(finding.takes_cell())];
        if !Uses::of(arguments).is_subset(Uses::READS | Uses::BOARD) {
            return decline(expr, "this asks a named search with arguments that change");
        }
        let Some(cell) = expr.args.get(arguments.len()) else {
            return self.constant(expr);
        };
        let cell = self.point(cell)?;
        let index = self.safe_index(cell).value;
        let value = self.load(
            Content::Finding(expr.into()),
            index,
            Range::new(-1, GREATEST_NUMBER),
        );
        let is_never = self.code.less(value, Value::ZERO);
        Ok(Item::Number(Number { value, is_never }))
    }

    fn contains(&mut self, expr: &'a Expr) -> Lowering<Value> {
        let owner = &expr.args[0];
        if owner.op == Op::Pieces {
            let cell = self.point(&expr.args[1])?;
            return Ok(self.piece_on(cell)?.0);
        } else if owner.op == Op::Bits {
            let number = self.bits(owner)?;
            let place = self.number(&expr.args[1])?;
            let fits = self.code.with(Binary::Below, place.value, 63);
            let fits = self.code.and_not(fits, place.is_never);
            let shifted = self.code.binary(Binary::ShiftRight, number, place.value);
            let is_set = self.code.binary(Binary::And, shifted, Value::ONE);
            return Ok(self.code.and(fits, is_set));
        }
        if let Some(set) = self.set_of_state(owner)? {
            let member = self.item(&expr.args[1])?;
            return self.set_contains(&set, &member, expr);
        }
        if let Some(truth) = self.constant_set_contains(expr)? {
            return Ok(truth);
        }
        let list = self.list(owner)?;
        let member = self.item(&expr.args[1])?;
        self.list_contains(list, &member, expr)
    }
}
