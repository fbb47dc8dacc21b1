//! Cells and offsets. A point has its coordinates and, if it is near the frame, also its index on the
//! padded board. Whichever of the two nothing uses is never worked out.

use super::super::Lowering;
use super::super::geometry::{Reach, coordinates};
use super::super::lowerer::Lowerer;
use super::super::tables::Parameter;
use super::Item;
use crate::Cell;
use crate::base::cell::{Offset, Turn};
use crate::engine::lowered::kernel::{Binary, Range, Value};
use crate::lang::model::expr::{Expr, Op, Uses};

/// Coordinates stay within this, so that multiplying one by a stride cannot overflow.
const FARTHEST: i64 = 1 << 31;

#[derive(Clone, Copy, PartialEq)]
pub struct Point {
    pub coordinates: [Value; 3],
    pub index: Option<Index>,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Index {
    pub value: Value,
    /// How far off the frame the point can be, even in code whose result is not used.
    pub reach: Reach,
}

impl Point {
    pub const COORDINATES: Range = Range::new(-FARTHEST, FARTHEST);
    pub const STAY: Self = Self {
        coordinates: [Value::ZERO; 3],
        index: None,
    };

    pub fn at(coordinates: [Value; 3]) -> Self {
        Self {
            coordinates,
            index: None,
        }
    }
}

impl Lowerer<'_, '_> {
    pub fn offset(&mut self, offset: Offset) -> Option<Point> {
        let is_modest = Reach([FARTHEST as u64; 3]).covers(Reach::of(offset));
        is_modest.then(|| Point::at(coordinates(offset).map(|number| self.code.constant(number))))
    }

    pub fn known_offset(&self, point: Point) -> Option<Offset> {
        let [level, row, col] = point.coordinates.map(|value| self.code.known(value));
        Some(Cell::new(level?, row?, col?))
    }

    /// The offset from one point to another, if it is constant.
    pub fn known_way(&mut self, from: Point, to: Point) -> Option<Offset> {
        let way = std::array::from_fn(|axis| {
            self.code
                .subtract(to.coordinates[axis], from.coordinates[axis])
        });
        self.known_offset(Point::at(way))
    }

    /// The point with this index, which is always at most `reach` off the frame.
    pub fn point_at(&mut self, index: Value, reach: Reach) -> Point {
        let geometry = self.geometry();
        let index = self
            .code
            .promise(index, Range::new(0, geometry.last_index()));
        let mut rest = index;
        let coordinates = std::array::from_fn(|axis| {
            if geometry.most[axis] == 1 {
                return Value::ZERO;
            }
            let stride = self.code.constant(geometry.strides[axis]);
            let whole = self.code.binary(Binary::Divide, rest, stride);
            let taken = self.code.binary(Binary::Multiply, whole, stride);
            rest = self.code.subtract(rest, taken);
            self.code
                .promise(rest, Range::new(0, geometry.strides[axis] - 1));
            let unreached = (geometry.padding.0[axis] - reach.0[axis]) as i64;
            let whole = self.code.promise(
                whole,
                Range::new(unreached, geometry.most[axis] - 1 - unreached),
            );
            self.code
                .with(Binary::Subtract, whole, geometry.inset(axis))
        });
        Point {
            coordinates,
            index: Some(Index {
                value: index,
                reach,
            }),
        }
    }

    /// The point's index, if it is sure to lie on the padded board.
    pub fn padded(&mut self, point: Point) -> Option<Index> {
        let index = point.index?;
        if Reach::MOST_PADDING.covers(index.reach) {
            self.resources.wanted_padding = self.resources.wanted_padding.max(index.reach);
        }
        if !self.geometry().padding.covers(index.reach) {
            return None;
        }
        self.code
            .promise(index.value, Range::new(0, self.geometry().last_index()));
        Some(index)
    }

    fn delta(&mut self, offset: Point) -> Value {
        let mut delta = Value::ZERO;
        for (coordinate, stride) in offset.coordinates.into_iter().zip(self.geometry().strides) {
            let part = self.code.with(Binary::Multiply, coordinate, stride);
            delta = self.code.add(delta, part);
        }
        delta
    }

    /// It means nothing for a point off the frame.
    pub fn index_on_frame(&mut self, point: Point) -> Value {
        let delta = self.delta(point);
        (self.code).with(Binary::Add, delta, self.geometry().index(Cell::STAY) as i64)
    }

    /// An index that is always in range. That of a point off the frame is some cell outside.
    pub fn safe_index(&mut self, point: Point) -> Index {
        if let Some(index) = self.padded(point) {
            return index;
        }
        let geometry = self.geometry();
        let index = self.index_on_frame(point);
        let is_inside = self.lies_within(point, geometry.margin);
        let index = self.code.select(is_inside, index, Value::ZERO);
        let value = self
            .code
            .promise(index, Range::new(0, geometry.last_index()));
        Index {
            value,
            reach: geometry.padding,
        }
    }

    pub(super) fn board_length(&mut self, axis: usize) -> Value {
        let most = self.geometry().most[axis];
        if most == 1 {
            return Value::ONE;
        }
        let least = self.setting.kernel_key.least_size.0[axis].max(1) as i64;
        self.parameter(Parameter::BoardLength(axis), Range::new(least, most))
    }

    /// Whether the point is on the board, or in a margin of these widths.
    pub fn lies_within(&mut self, point: Point, margin: [i64; 3]) -> Value {
        let mut is_inside = Value::TRUE;
        for (axis, margin) in margin.into_iter().enumerate() {
            let shifted = self.code.with(Binary::Add, point.coordinates[axis], margin);
            let length = self.board_length(axis);
            let length = self.code.with(Binary::Add, length, 2 * margin);
            let fits = self.code.binary(Binary::Below, shifted, length);
            is_inside = self.code.and(is_inside, fits);
        }
        is_inside
    }

    pub fn modest_point(&mut self, point: Point, expr: &Expr) -> Point {
        let coordinates = point
            .coordinates
            .map(|value| self.bounded(value, FARTHEST, expr.span));
        Point {
            coordinates,
            ..point
        }
    }

    pub(super) fn point_of(&mut self, expr: &Expr) -> Lowering<Point> {
        let mut point = Point::STAY;
        for (coordinate, arg) in point.coordinates.iter_mut().zip(&expr.args) {
            *coordinate = self.integer(arg)?;
        }
        let ranges = point.coordinates.map(|value| self.code.range(value));
        if expr.uses.intersects(Uses::STATE) && self.facts.board_covers(ranges, self.machine) {
            point.index = Some(Index {
                value: self.index_on_frame(point),
                reach: Reach::NONE,
            });
        }
        Ok(self.modest_point(point, expr))
    }

    pub fn shift(&mut self, from: Point, by: Point) -> Point {
        let coordinates =
            std::array::from_fn(|axis| self.code.add(from.coordinates[axis], by.coordinates[axis]));
        let (index, offset) = match (from.index, by.index) {
            (Some(index), _) => (index, by),
            (None, Some(index)) => (index, from),
            (None, None) => return Point::at(coordinates),
        };
        let length = Reach(
            offset
                .coordinates
                .map(|value| self.code.range(value).magnitude()),
        );
        let delta = self.delta(offset);
        let value = self.code.add(index.value, delta);
        Point {
            coordinates,
            index: Some(Index {
                value,
                reach: index.reach.plus(length),
            }),
        }
    }

    /// The two points that a sum or a difference adds up.
    pub(super) fn operands_of_shift(&mut self, expr: &Expr) -> Lowering<[Point; 2]> {
        let from = self.point(&expr.args[0])?;
        let by = self.point(&expr.args[1])?;
        Ok([
            from,
            if expr.op == Op::Unshift {
                self.reversed(by)
            } else {
                by
            },
        ])
    }

    pub(super) fn reversed(&mut self, offset: Point) -> Point {
        Point::at(offset.coordinates.map(|value| self.code.negate(value)))
    }

    pub fn times(&mut self, offset: Point, factor: Value) -> Point {
        Point::at(
            offset
                .coordinates
                .map(|value| self.code.binary(Binary::Multiply, value, factor)),
        )
    }

    pub(super) fn scale(&mut self, expr: &Expr) -> Lowering<Point> {
        let offset = self.point(&expr.args[0])?;
        let factor = self.exactly(|this| this.integer(&expr.args[1]))?;
        let coordinates = offset
            .coordinates
            .map(|value| self.product(value, factor, expr.span));
        Ok(self.modest_point(Point::at(coordinates), expr))
    }

    pub(super) fn turned(&mut self, offset: &Expr, turn: Turn) -> Lowering<Item> {
        let [level, row, col] = self.point(offset)?.coordinates;
        // A symmetry is linear, so it is known from what it does to a row and to a column.
        let from_row = turn.apply(Cell::flat(1, 0));
        let from_col = turn.apply(Cell::flat(0, 1));
        let mut combine = |of_row: i64, of_col: i64| {
            let row = self.code.with(Binary::Multiply, row, of_row);
            let col = self.code.with(Binary::Multiply, col, of_col);
            self.code.add(row, col)
        };
        Ok(Item::Point(Point::at([
            level,
            combine(from_row.row, from_col.row),
            combine(from_row.col, from_col.col),
        ])))
    }

    pub fn wrap(&mut self, point: Point) -> Point {
        let mut point = point;
        for (axis, wraps) in [(1, self.model.wrap_rows), (2, self.model.wrap_cols)] {
            if wraps {
                point = self.wrap_axis(point, axis);
            }
        }
        point
    }

    fn wrap_axis(&mut self, mut point: Point, axis: usize) -> Point {
        let coordinate = point.coordinates[axis];
        let length = self.board_length(axis);
        let least = self.setting.kernel_key.least_size.0[axis];
        let most = self.geometry().most[axis];
        match &mut point.index {
            Some(index) if index.reach.0[axis] == 0 => {}
            // It is less than one lap off the board.
            Some(index) if index.reach.0[axis] <= least => {
                let is_before = self.code.less(coordinate, Value::ZERO);
                let is_after = self.code.at_most(length, coordinate);
                let mut lap = |length: Value| {
                    let back = self.code.negate(length);
                    let back = self.code.select(is_after, back, Value::ZERO);
                    self.code.select(is_before, length, back)
                };
                let change = lap(length);
                let wrapped = self.code.add(coordinate, change);
                point.coordinates[axis] = self.code.promise(wrapped, Range::new(0, most - 1));
                let change = self.code.with(
                    Binary::Multiply,
                    change,
                    self.setting.geometry.strides[axis],
                );
                index.value = self.code.add(index.value, change);
                index.reach.0[axis] = 0;
            }
            Some(_) | None => {
                point.coordinates[axis] = self.code.divide_down(coordinate, length).1;
                point.index = None;
            }
        }
        point
    }

    pub fn points_are_equal(&mut self, left: Point, right: Point) -> Value {
        if left.index.is_some()
            && right.index.is_some()
            && let (Some(left), Some(right)) = (self.padded(left), self.padded(right))
        {
            return self.code.equal(left.value, right.value);
        }
        let mut are_equal = Value::TRUE;
        for (left, right) in left.coordinates.into_iter().zip(right.coordinates) {
            let same = self.code.equal(left, right);
            are_equal = self.code.and(are_equal, same);
        }
        are_equal
    }

    /// How far off the frame a point can be where `fact` holds.
    fn reach_given(&mut self, point: Point, index: Index, fact: Value) -> Reach {
        if index.reach == Reach::NONE || !self.geometry().padding.covers(index.reach) {
            return index.reach;
        }
        let is_inside = self.is_in_frame(point);
        if self.code.and_not(fact, is_inside) == Value::FALSE {
            Reach::NONE
        } else {
            index.reach
        }
    }

    pub fn select_point(&mut self, test: Value, yes: Point, no: Point) -> Point {
        let coordinates = std::array::from_fn(|axis| {
            self.code
                .select(test, yes.coordinates[axis], no.coordinates[axis])
        });
        let (Some(yes_index), Some(no_index)) = (yes.index, no.index) else {
            return Point::at(coordinates);
        };
        let otherwise = self.code.not(test);
        let reach = self
            .reach_given(yes, yes_index, test)
            .max(self.reach_given(no, no_index, otherwise));
        let value = self.code.select(test, yes_index.value, no_index.value);
        Point {
            coordinates,
            index: Some(Index { value, reach }),
        }
    }
}
