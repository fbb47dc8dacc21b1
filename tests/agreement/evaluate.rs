//! The reference's expressions: a direct walk over plain values.

use std::collections::{BTreeMap, BTreeSet};

use super::world::Square;
use super::world::World;
use crate::Cell;
use crate::lang::model::Type;
use crate::lang::model::expr::{Axis, Expr, Fold, Op, Over};

/// More than any sum of real numbers in these tests.
pub const NEVER: i64 = i64::MAX;

#[derive(Clone, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub enum Value {
    Number(i64),
    Point(Cell),
    List(Vec<Value>),
    Set(BTreeSet<Value>),
}

impl Value {
    pub fn items(self) -> Vec<Value> {
        match self {
            Value::List(items) => items,
            Value::Set(items) => items.into_iter().collect(),
            other => panic!("{other:?} is no collection"),
        }
    }
}

#[derive(Clone, Default)]
pub struct Scope {
    pub state: Vec<Value>,
    /// The cells that are not as they were read.
    pub changed: BTreeMap<Cell, Square>,
    pub here: Cell,
    pub there: Cell,
    /// Where the step to `there` began, if one is under way.
    pub step_from: Option<Cell>,
    pub dir: Cell,
    pub turn: crate::base::cell::Turn,
    pub elapsed: i64,
    /// The symbol and the cell of each piece, and which of them moves.
    pub pieces: Vec<(i64, Cell)>,
    pub mover: usize,
    pub locals: BTreeMap<usize, Value>,
}

pub fn add(a: Cell, b: Cell, times: i64) -> Cell {
    Cell::new(
        a.level + b.level * times,
        a.row + b.row * times,
        a.col + b.col * times,
    )
}

impl World<'_> {
    pub fn number(&self, expr: &Expr, scope: &Scope) -> i64 {
        let Value::Number(number) = self.value(expr, scope) else {
            panic!("not a number")
        };
        number
    }

    pub fn point(&self, expr: &Expr, scope: &Scope) -> Cell {
        let Value::Point(point) = self.value(expr, scope) else {
            panic!("not a point")
        };
        point
    }

    pub fn hold<'e>(&self, guards: impl IntoIterator<Item = &'e Expr>, scope: &Scope) -> bool {
        guards
            .into_iter()
            .all(|guard| self.number(guard, scope) == 1)
    }

    pub fn value(&self, expr: &Expr, scope: &Scope) -> Value {
        use Value::{List, Number, Point, Set};
        let value = |index: usize| self.value(&expr.args[index], scope);
        let number = |index: usize| self.number(&expr.args[index], scope);
        let point = |index: usize| self.point(&expr.args[index], scope);
        let truth = |truth: bool| Number(truth.into());
        let arithmetic = |with: fn(i64, i64) -> Option<i64>| match (number(0), number(1)) {
            (NEVER, _) | (_, NEVER) => Number(NEVER),
            (_, 0) if matches!(expr.op, Op::Divide | Op::Remainder) => self.fail(Number(0)),
            (left, right) => Number(with(left, right).unwrap_or_else(|| self.fail(0))),
        };
        let square = || self.square(point(0), scope);
        let along =
            |axis: &Axis, cell: Cell| Number([cell.level, cell.row, cell.col][*axis as usize]);
        let size = self.case.data.board.size;
        match &expr.op {
            Op::Number(number) => Number(*number),
            Op::Never => Number(NEVER),
            Op::Offset(offset) => Point(*offset),
            Op::EmptySet => Set(BTreeSet::new()),
            Op::Read(slot) => self.reads[*slot].clone(),
            Op::State(index) => scope.state[*index].clone(),
            Op::Local(slot) => scope.locals[slot].clone(),
            Op::Cached(_) | Op::NotNegative => value(0),
            Op::Here => Point(scope.here),
            Op::There => Point(scope.there),
            Op::Dir => Point(scope.dir),
            Op::Elapsed => Number(scope.elapsed),
            Op::Extent(axis) => along(
                axis,
                Cell::new(size.depth as i64, size.height as i64, size.width as i64),
            ),
            Op::Negate => match number(0) {
                NEVER => Number(NEVER),
                number => Number(-number),
            },
            Op::Abs => Number(number(0).abs()),
            Op::Add => arithmetic(i64::checked_add),
            Op::Subtract => arithmetic(i64::checked_sub),
            Op::Multiply => arithmetic(i64::checked_mul),
            Op::Divide => arithmetic(|a, b| Some((a - remainder(a, b)) / b)),
            Op::Remainder => arithmetic(|a, b| Some(remainder(a, b))),
            Op::Min => (0..expr.args.len()).map(value).min().unwrap(),
            Op::Max => (0..expr.args.len()).map(value).max().unwrap(),
            Op::Not => truth(number(0) == 0),
            Op::And => truth(number(0) == 1 && number(1) == 1),
            Op::Or => truth(number(0) == 1 || number(1) == 1),
            Op::If => value(if number(0) == 1 { 1 } else { 2 }),
            Op::Equal => truth(value(0) == value(1)),
            Op::NotEqual => truth(value(0) != value(1)),
            Op::Less => truth(number(0) < number(1)),
            Op::AtMost => truth(number(0) <= number(1)),
            Op::Point => Point(Cell::new(number(0), number(1), number(2))),
            Op::Shift => Point(add(point(0), point(1), 1)),
            Op::Unshift => Point(add(point(0), point(1), -1)),
            Op::Scale => Point(add(Cell::STAY, point(0), number(1))),
            Op::Wrap => Point(self.wrap(point(0))),
            Op::Left => Point(Cell::new(point(0).level, -point(0).col, point(0).row)),
            Op::Right => Point(Cell::new(point(0).level, point(0).col, -point(0).row)),
            Op::Turned => Point(scope.turn.apply(point(0))),
            Op::Coordinate(axis) => along(axis, point(0)),
            Op::DefaultValue => {
                Number(square().map_or(0, |square| square.put_value.unwrap_or(square.value)))
            }
            Op::Value => Number(square().map_or(0, |square| {
                let clause = self.model.tiles[square.tile].value.as_ref();
                let by_clause = || {
                    clause.map(|clause| {
                        self.number(
                            clause,
                            &Scope {
                                there: point(0),
                                ..scope.clone()
                            },
                        )
                    })
                };
                square.put_value.or_else(by_clause).unwrap_or(square.value)
            })),
            Op::Symbol => Number(square().map_or(0, |square| square.symbol)),
            Op::Cost => Number(self.tile_cost(point(0), scope)),
            Op::Is(tiles) => truth(self.is(point(0), tiles, scope)),
            Op::First(tiles) => Point(
                self.all(tiles)
                    .first()
                    .copied()
                    .unwrap_or_else(|| self.fail(Cell::STAY)),
            ),
            Op::All(tiles) => Set(self.all(tiles).into_iter().map(Point).collect()),
            Op::Now(tiles) => Set(size
                .iter()
                .filter(|&cell| self.is(cell, tiles, scope))
                .map(Point)
                .collect()),
            Op::Group => {
                let members = value(1).items();
                let mut joined = BTreeSet::from_iter(
                    Some(point(0)).filter(|&cell| members.contains(&Point(cell))),
                );
                for _ in &members {
                    let steps = || Cell::COMPASS.into_iter().chain([Cell::ABOVE, Cell::BELOW]);
                    let next = joined
                        .iter()
                        .flat_map(|&cell| steps().map(move |step| self.wrap(add(cell, step, 1))));
                    joined.extend(Vec::from_iter(
                        next.filter(|&cell| members.contains(&Point(cell))),
                    ));
                }
                Set(joined.into_iter().map(Point).collect())
            }
            Op::Append => List([value(0).items(), value(1).items()].concat()),
            Op::Take => List(
                value(0)
                    .items()
                    .into_iter()
                    .take(number(1).max(0) as usize)
                    .collect(),
            ),
            Op::Replace => {
                let mut items = value(0).items();
                match items.get_mut(number(1) as usize) {
                    Some(item) => *item = value(2),
                    None => self.fail(()),
                }
                List(items)
            }
            Op::Scan(tiles) => {
                let line = || (1..100).map(|steps| add(point(0), point(1), steps));
                let ends =
                    |cell: &Cell| !self.squares.contains_key(cell) || self.is(*cell, tiles, scope);
                Point(
                    line()
                        .map(|cell| self.wrap(cell))
                        .find(ends)
                        .or_else(|| line().find(|&cell| self.wrap(cell) != cell))
                        .unwrap(),
                )
            }
            Op::MapAt(map) => Number(self.maps[*map].get(&point(0)).copied().unwrap_or(NEVER)),
            Op::List => List((0..expr.args.len()).map(value).collect()),
            Op::Size(_) => Number(value(0).items().len() as i64),
            Op::Contains(_) => truth(value(0).items().contains(&value(1))),
            Op::Index(_) => {
                let item = value(0).items().get(number(1) as usize).cloned();
                item.unwrap_or_else(|| self.fail(any_value(&expr.ty)))
            }
            Op::Insert(_) => Set(value(0).items().into_iter().chain([value(1)]).collect()),
            Op::Remove(_) => Set(value(0)
                .items()
                .into_iter()
                .filter(|item| *item != value(1))
                .collect()),
            Op::Union => Set(value(0)
                .items()
                .into_iter()
                .chain(value(1).items())
                .collect()),
            Op::Difference => {
                let taken = value(1).items();
                Set(value(0)
                    .items()
                    .into_iter()
                    .filter(|item| !taken.contains(item))
                    .collect())
            }
            Op::Sorted(_) => {
                let mut items = value(0).items();
                items.sort();
                List(items)
            }
            Op::Bits => {
                let bits = number(0);
                Set((0..63)
                    .filter(|place| bits >> place & 1 == 1)
                    .map(Number)
                    .collect())
            }
            Op::Piece => Number(scope.pieces[scope.mover].0),
            Op::PieceAt => {
                let covers = |piece: &&(i64, Cell)| self.covered(**piece).contains(&point(0));
                Number(
                    scope
                        .pieces
                        .iter()
                        .find(covers)
                        .map_or(0, |(symbol, _)| *symbol),
                )
            }
            Op::Pieces => Set(scope
                .pieces
                .iter()
                .flat_map(|&piece| self.covered(piece))
                .map(Point)
                .collect()),
            Op::Search(search, finding) => {
                let found = self.ask(*search, *finding, (0..expr.args.len()).map(value).collect());
                found.unwrap_or_else(|| self.fail(any_value(&expr.ty)))
            }
            Op::Aggregate(fold, over, slot) => self.aggregate(expr, *fold, *over, *slot, scope),
            output => panic!("the reference does not print, so it has no {output:?}"),
        }
    }

    pub fn items(&self, over: Over, args: &[Expr], scope: &Scope) -> Vec<Value> {
        let number = |index: usize| self.number(&args[index], scope);
        match over {
            Over::Items(_) => self.value(&args[0], scope).items(),
            Over::Range => (number(0)..=number(1)).map(Value::Number).collect(),
            Over::Box => {
                let corner = self.point(&args[0], scope);
                let offsets = (0..number(1))
                    .flat_map(|row| (0..number(2)).map(move |col| Cell::flat(row, col)));
                offsets
                    .map(|offset| Value::Point(self.wrap(add(corner, offset, 1))))
                    .collect()
            }
        }
    }

    fn aggregate(&self, expr: &Expr, fold: Fold, over: Over, slot: usize, scope: &Scope) -> Value {
        use Value::Number;
        let items = self.items(over, &expr.args, scope);
        let body = expr.args.last().unwrap();
        let mut results = items.into_iter().filter_map(|item| {
            let mut inner = scope.clone();
            inner.locals.insert(slot, item.clone());
            match body.op {
                Op::Filter if !self.hold([&body.args[0]], &inner) => None,
                Op::Filter => Some((item, self.value(&body.args[1], &inner))),
                _ => Some((item, self.value(body, &inner))),
            }
        });
        let combine = |with: fn(i64, i64) -> Option<i64>| {
            move |total, (_, next)| match (total, next) {
                (Number(total), Number(next)) if total != NEVER && next != NEVER => {
                    Number(with(total, next).unwrap_or_else(|| self.fail(0)))
                }
                _ => Number(NEVER),
            }
        };
        let passes = |(_, result): &(Value, Value)| *result == Number(1);
        let found = match fold {
            Fold::Count | Fold::Sum => Some(results.fold(Number(0), combine(i64::checked_add))),
            Fold::Product => Some(results.fold(Number(1), combine(i64::checked_mul))),
            Fold::Any => Some(Number(results.any(|result| passes(&result)).into())),
            Fold::Every => Some(Number(results.all(|result| passes(&result)).into())),
            Fold::Min => results.map(|(_, result)| result).min(),
            Fold::Max => results.map(|(_, result)| result).max(),
            Fold::List => Some(Value::List(results.map(|(_, result)| result).collect())),
            Fold::Set => Some(Value::Set(results.map(|(_, result)| result).collect())),
            Fold::First => results.find(passes).map(|(item, _)| item),
            Fold::Bisect => Some(results.find(passes).map_or(Number(NEVER), |(item, _)| item)),
            Fold::Join => panic!("the reference does not join"),
        };
        found.unwrap_or_else(|| self.fail(any_value(&expr.ty)))
    }
}

fn remainder(a: i64, b: i64) -> i64 {
    (a % b + b) % b
}

fn any_value(ty: &Type) -> Value {
    match ty {
        Type::Cell | Type::Offset | Type::Pair => Value::Point(Cell::STAY),
        Type::Text | Type::List(_) | Type::EmptyList => Value::List(Vec::new()),
        Type::Set(_) | Type::EmptySet => Value::Set(BTreeSet::new()),
        _ => Value::Number(0),
    }
}
