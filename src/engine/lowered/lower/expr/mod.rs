//! Lowers expressions. Each operator is judged here, so a new one does not compile until it has been.

mod aggregate;
mod board;
mod buffer;
mod finding;
mod items;
mod list;
mod members;
mod memo;
mod near;
mod number;
mod pieces;
mod point;
mod present;
mod scan;
mod set;
mod set_fields;
mod state;

use super::constant::Constant;
use super::geometry::Reach;
use super::lowerer::Lowerer;
use super::outline::Outline;
use super::tables::Parameter;
use super::{Lowering, Obstacle, decline};
use crate::base::cell::Turn;
use crate::engine::lowered::kernel::{Binary, Range, Unary, Value};
use crate::lang::analysis;
use crate::lang::model::Type;
use crate::lang::model::expr::{Expr, Fold, Op, Uses};
use crate::semantics::eval::heap::NEVER;
pub use buffer::Filler;
pub use items::Items;
pub use list::List;
pub use memo::Computed;
pub use number::Number;
pub use point::{Index, Point};
pub use present::{Draft, LookedUp};

/// The value of an expression. A truth is a number.
#[derive(Clone)]
pub enum Item {
    Number(Number),
    Point(Point),
    List(List),
}

impl Item {
    /// For an item whose type is a cell. One of a buffer that is always empty has no type, and is never reached.
    pub fn cell(&self) -> Point {
        match self {
            Self::Point(cell) => *cell,
            Self::Number(_) | Self::List(_) => Point::STAY,
        }
    }
}

impl From<Value> for Item {
    fn from(value: Value) -> Self {
        Self::Number(Number::finite(value))
    }
}

impl Lowerer<'_, '_> {
    pub fn number(&mut self, expr: &Expr) -> Lowering<Number> {
        match self.item(expr)? {
            // An earlier test may have ruled `never` out.
            Item::Number(number) if self.code.and(self.path, number.is_never) == Value::FALSE => {
                Ok(Number::finite(number.value))
            }
            Item::Number(number) => Ok(number),
            Item::Point(_) | Item::List(_) => decline(expr, "this is not a number"),
        }
    }

    pub fn truth(&mut self, expr: &Expr) -> Lowering<Value> {
        let value = self.number(expr)?.value;
        // A truth from a table or a parameter has a wider range than it needs.
        Ok(self.code.binary(Binary::NotEqual, value, Value::ZERO))
    }

    /// A number that must not be `never`.
    pub fn integer(&mut self, expr: &Expr) -> Lowering<Value> {
        let number = self.number(expr)?;
        let is_finite = self.code.not(number.is_never);
        self.fault_unless(is_finite, expr.span);
        Ok(number.value)
    }

    pub fn point(&mut self, expr: &Expr) -> Lowering<Point> {
        match self.item(expr)? {
            Item::Point(point) => Ok(point),
            Item::Number(_) | Item::List(_) => decline(expr, "this is not a cell or an offset"),
        }
    }

    /// Whether the expression has one value for as long as the kernel runs.
    fn is_constant(&self, expr: &Expr) -> bool {
        let mut fixed = Uses::READS | Uses::BOARD | Uses::MAPS | Uses::SEARCHES | Uses::LOCALS;
        if self.registers.are_outside {
            fixed = Uses::all();
        } else if self.outermost.is_some() {
            fixed |= Uses::STATE;
        } else if self.board_is_fixed() {
            fixed |= Uses::CELLS;
        }
        expr.uses.is_subset(fixed) && !expr.uses_variable(&|slot| self.locals[slot].is_some())
    }

    /// Whether a cell's tile and value are the same in every position.
    fn board_is_fixed(&self) -> bool {
        analysis::board_is_fixed(self.model) && self.registers.broken.is_none()
    }

    /// Whether the evaluator is to work the expression out, ahead of the kernel.
    fn is_left_to_evaluator(&self, expr: &Expr) -> bool {
        let is_worth_it = match expr.op {
            Op::Search(_, finding) => !finding.takes_cell(),
            Op::Aggregate(..)
            | Op::Local(_)
            | Op::State(_)
            | Op::Fact(_)
            | Op::RoutesModulo
            | Op::AtEnd => true,
            Op::Here | Op::There | Op::Dir | Op::Elapsed | Op::Turned | Op::Piece => true,
            Op::Index(_) | Op::List | Op::If => false,
            _ => expr.ty.items().is_some(),
        };
        is_worth_it && self.is_constant(expr)
    }

    pub fn item(&mut self, expr: &Expr) -> Lowering<Item> {
        self.is_within_budget()?;
        if self.is_left_to_evaluator(expr) {
            return self.constant(expr);
        }
        match self.by_memo(expr)? {
            Some(number) => Ok(Item::Number(number)),
            None => self.operator(expr),
        }
    }

    fn operator(&mut self, expr: &Expr) -> Lowering<Item> {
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
            Op::Local(slot) => self.locals[*slot].clone().expect("any other is a constant"),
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
            Op::If
                if !self.is_constant(expr)
                    && expr
                        .ty
                        .items()
                        .is_some_and(|(_, item)| item.is_number() || item == Type::Cell) =>
            {
                self.made_list(expr)?
            }
            Op::If => self.choice(expr)?,

            Op::Point => Item::Point(self.point_of(expr)?),
            Op::Shift | Op::Unshift => {
                let [from, by] = self.operands_of_shift(expr)?;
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
            Op::Size(_) => self.size(&args[0])?.into(),
            Op::Contains(_) => {
                let member = self.item(&args[1])?;
                self.contains(&args[0], &member)?.into()
            }
            Op::Index(_) => self.index(expr)?,
            Op::Aggregate(Fold::List | Fold::Set, ..) => self.made_list(expr)?,
            Op::Aggregate(..) => self.aggregate_once(expr)?,

            Op::Piece => self.symbol_of_piece(self.mover).into(),
            Op::PieceAt | Op::Pieces if self.outermost.is_some() => {
                return decline(expr, "this looks at the pieces");
            }
            Op::PieceAt => {
                let cell = self.point(&args[0])?;
                self.piece_on(cell)?.1.into()
            }

            Op::Search(search, finding) => Item::Number(self.finding(expr, *search, *finding)?),
            Op::Insert(_)
            | Op::Remove(_)
            | Op::Union
            | Op::Difference
            | Op::Append
            | Op::Pieces
            | Op::Now(_)
            | Op::Group => self.made_list(expr)?,
            Op::Take | Op::Replace | Op::Sorted(_) => self.changed_list(expr)?,
            Op::Bits => {
                let obstacle =
                    Obstacle::new("this makes a set from a number in each move", expr.span);
                return Err(obstacle.advice("test it with `in`"));
            }
            Op::Filter => unreachable!("its aggregate takes a filter apart"),

            Op::Fact(_)
            | Op::RoutesModulo
            | Op::AtEnd
            | Op::Concatenate
            | Op::Show(_)
            | Op::Route
            | Op::Picture
            | Op::Distances
            | Op::Decimal
            | Op::Pad => {
                return decline(expr, "this makes text");
            }
        })
    }

    fn truth_under(&mut self, test: Value, expr: &Expr) -> Lowering<Value> {
        if test == Value::FALSE {
            return Ok(Value::FALSE);
        }
        self.under(test, |this| this.truth(expr))
    }

    fn literal(&mut self, constant: &Constant, expr: &Expr) -> Lowering<Item> {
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

    fn outline(&mut self, expr: &Expr) -> Lowering<Outline> {
        match self.facts.outline(expr, self.wants_exact, self.machine) {
            Some(outline) => Ok(outline),
            None => decline(expr, "this is at fault, or holds `never` in a list"),
        }
    }

    pub fn constant(&mut self, expr: &Expr) -> Lowering<Item> {
        let written = self.facts.written(expr);
        Ok(match self.outline(expr)? {
            Outline::Exact(constant) => self.literal(&constant, expr)?,
            Outline::Number(range) => self.parameter(Parameter::Number(written), range).into(),
            Outline::Cell => {
                let indices = Range::new(0, self.geometry().last_index());
                let index = self.parameter(Parameter::Cell(written), indices);
                Item::Point(self.point_at(index, Reach::NONE))
            }
            Outline::Point(range) => {
                let coordinate =
                    |axis| self.parameter(Parameter::Coordinate(written.clone(), axis), range);
                let point = Point::at([0, 1, 2].map(coordinate));
                Item::Point(self.modest_point(point, expr))
            }
            Outline::Stored {
                words,
                longest,
                has_cell_outside: _,
            } => Item::List(self.stored(expr, words, longest)?),
        })
    }

    pub fn parameter(&mut self, parameter: Parameter, range: Range) -> Value {
        let id = self.resources.parameter(parameter);
        self.code.param(id, range)
    }

    fn choice(&mut self, expr: &Expr) -> Lowering<Item> {
        let test = self.truth(&expr.args[0])?;
        if let Some(known) = self.code.known(test) {
            return self.item(&expr.args[if known != 0 { 1 } else { 2 }]);
        }
        let otherwise = self.code.not(test);
        let yes = self.under(test, |this| this.item(&expr.args[1]))?;
        let no = self.under(otherwise, |this| this.item(&expr.args[2]))?;
        self.select_item(test, yes, no, expr)
    }

    fn select_item(&mut self, test: Value, yes: Item, no: Item, expr: &Expr) -> Lowering<Item> {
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
                decline(expr, "this picks a list in each move")
            }
        }
    }

    fn equality(&mut self, expr: &Expr) -> Lowering<Value> {
        if expr.args[0].ty.is_set() {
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
                let obstacle = Obstacle::new("this compares lists in each move", expr.span);
                Err(obstacle.advice("compare their items with `every`"))
            }
        }
    }

    /// The number whose bits make a set.
    fn bits(&mut self, set: &Expr) -> Lowering<Value> {
        let number = self.integer(&set.args[0])?;
        let is_natural = self.code.at_most(Value::ZERO, number);
        self.fault_unless(is_natural, set.span);
        Ok(number)
    }
}
