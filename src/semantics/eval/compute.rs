//! The value of each operator.

use super::heap::{Heap, NEVER, Packed, rank};
use super::{Datum, Machine, Stop};
use crate::Cell;
use crate::base::cell::Turn;
use crate::base::error::{Fault, Span};
use crate::lang::model::expr::{Axis, Collection, Element, Expr, Op};

impl Machine<'_> {
    #[inline]
    pub fn test(&mut self, expr: &Expr) -> Result<bool, Stop> {
        Ok(self.value(expr)? != 0)
    }

    #[inline]
    pub fn value(&mut self, expr: &Expr) -> Result<Packed, Stop> {
        match expr.op {
            Op::Number(number) => Ok(number),
            Op::State(index) if self.assumed.is_none() => Ok(self.state[index]),
            Op::Local(slot) => Ok(self.locals[slot]),
            Op::Read(slot) if self.packed_reads[slot] != NEVER => Ok(self.packed_reads[slot]),
            _ => self.compute(expr),
        }
    }

    /// A number that has to be finite.
    #[inline]
    pub fn integer(&mut self, expr: &Expr) -> Result<i64, Stop> {
        match self.value(expr)? {
            NEVER => Err(not_finite(expr)),
            number => Ok(number),
        }
    }

    /// Most nodes are of these few operations, which need only a small stack frame.
    fn compute(&mut self, expr: &Expr) -> Result<Packed, Stop> {
        let args = &expr.args[..];
        Ok(match &expr.op {
            Op::Negate => self.value(&args[0])?.wrapping_neg(),
            Op::Abs => self.value(&args[0])?.wrapping_abs(),
            Op::Add | Op::Subtract | Op::Multiply | Op::Divide | Op::Remainder => {
                arithmetic(expr, self.value(&args[0])?, self.value(&args[1])?)?
            }
            Op::Not => Packed::from(!self.test(&args[0])?),
            Op::And => Packed::from(self.test(&args[0])? && self.test(&args[1])?),
            Op::Or => Packed::from(self.test(&args[0])? || self.test(&args[1])?),
            Op::If => {
                let branch = self.branch(args)?;
                self.value(branch)?
            }
            Op::Equal => Packed::from(self.value(&args[0])? == self.value(&args[1])?),
            Op::NotEqual => Packed::from(self.value(&args[0])? != self.value(&args[1])?),
            Op::Less => Packed::from(rank(self.value(&args[0])?) < rank(self.value(&args[1])?)),
            Op::AtMost => Packed::from(rank(self.value(&args[0])?) <= rank(self.value(&args[1])?)),
            Op::Coordinate(axis) => {
                let point = self.point(&args[0])?;
                match axis {
                    Axis::Level => point.level,
                    Axis::Row => point.row,
                    Axis::Col => point.col,
                }
            }
            Op::Value | Op::DefaultValue | Op::Symbol | Op::Cost | Op::Is(_) | Op::MapAt(_) => {
                return self.inspect(expr);
            }
            Op::Cached(slot) => match self.cache.values[*slot] {
                Some(value) => value,
                None => return self.compute_rest(expr),
            },
            _ => return self.compute_rest(expr),
        })
    }

    #[inline(never)]
    fn compute_rest(&mut self, expr: &Expr) -> Result<Packed, Stop> {
        let args = &expr.args[..];
        Ok(match &expr.op {
            Op::Negate
            | Op::Abs
            | Op::Add
            | Op::Subtract
            | Op::Multiply
            | Op::Divide
            | Op::Remainder
            | Op::Not
            | Op::And
            | Op::Or
            | Op::If
            | Op::Equal
            | Op::NotEqual
            | Op::Less
            | Op::AtMost
            | Op::Value
            | Op::DefaultValue
            | Op::Symbol
            | Op::Cost
            | Op::Is(_)
            | Op::MapAt(_)
            | Op::Coordinate(_) => self.compute(expr)?,
            Op::Number(number) => *number,
            Op::Never => NEVER,
            Op::EmptySet => 0,
            Op::Read(slot) => self.read(*slot)?,
            Op::State(index) => self.known_state(*index)?,
            Op::Local(slot) => self.locals[*slot],
            Op::Cached(slot) => self.fill_cache(*slot, &args[0])?,
            Op::Piece => self.moving_symbol()?,
            Op::PieceAt => {
                let cell = self.point(&args[0])?;
                self.piece_on(cell)?.map_or(0, |piece| piece.symbol)
            }
            Op::Pieces => {
                let cells = self.covered_cells()?;
                self.pack_set(cells.into_vec(), Element::Cell)?
            }
            Op::Contains(_) if args[0].op == Op::Pieces => {
                let cell = self.point(&args[1])?;
                self.piece_on(cell)?.is_some().into()
            }
            Op::Elapsed => self.unless_assumed(self.registers.elapsed)?,
            Op::Extent(Axis::Level) => self.board.size.depth as Packed,
            Op::Extent(Axis::Row) => self.board.size.height as Packed,
            Op::Extent(Axis::Col) => self.board.size.width as Packed,
            Op::Min | Op::Max => {
                let mut best = self.value(&args[0])?;
                for arg in &args[1..] {
                    let next = self.value(arg)?;
                    if (rank(next) < rank(best)) == matches!(expr.op, Op::Min) {
                        best = next;
                    }
                }
                best
            }
            Op::NotNegative => match self.value(&args[0])? {
                factor if factor >= 0 || factor == NEVER => factor,
                factor => {
                    return Err(Fault::at(
                        expr.span,
                        format!("`elapsed` cannot be scaled by {factor}"),
                    )
                    .label("negative")
                    .into());
                }
            },
            Op::All(tiles) => self.all(tiles)?,
            Op::Now(tiles) => {
                let members = self.members_of_now(tiles, &args[0])?;
                self.pack_set(members.into_vec(), Element::Cell)?
            }
            Op::Group => self.group(expr)?,
            Op::List | Op::Append | Op::Take | Op::Replace => self.make_list(expr)?,
            Op::Size(_) => match &args[0].op {
                Op::Now(tiles) => self.size_of_now(tiles, &args[0].args[0])?,
                _ => {
                    let owner = self.value(&args[0])?;
                    self.heap.size(owner) as Packed
                }
            },
            Op::Contains(collection) => {
                let owner = self.value(&args[0])?;
                let item = self.value(&args[1])?;
                Packed::from(match collection {
                    Collection::List => {
                        self.meter.tick(self.heap.size(owner))?;
                        self.heap.items(owner).contains(&item)
                    }
                    Collection::Set(element) => self.heap.contains(owner, item, *element),
                })
            }
            Op::Index(collection) => self.index(expr, *collection)?,
            Op::Insert(element) => {
                let set = self.value(&args[0])?;
                let item = self.value(&args[1])?;
                self.charge_copy(set)?;
                self.heap.insert(set, item, *element)
            }
            Op::Remove(element) => {
                let set = self.value(&args[0])?;
                let item = self.value(&args[1])?;
                self.charge_copy(set)?;
                self.heap.remove(set, item, *element)
            }
            Op::Union | Op::Difference => self.combine_sets(expr)?,
            Op::Sorted(element) => self.sorted(&args[0], *element)?,
            Op::Bits => self.bits(&args[0])?,
            Op::Aggregate(..) => self.fold(expr)?,
            Op::Filter => unreachable!("its aggregate takes a filter apart"),
            Op::Search(search, finding) => self.ask(expr, *search, *finding)?,
            Op::Fact(fact) => self.fact(*fact)?,
            Op::RoutesModulo => self.routes_modulo(&args[0])?,
            Op::AtEnd => self.at_end(expr)?,
            Op::Text(_)
            | Op::Concatenate
            | Op::Show(_)
            | Op::Route
            | Op::Picture
            | Op::Distances
            | Op::Decimal
            | Op::Pad => self.text_value(expr)?,
            Op::Offset(_)
            | Op::Here
            | Op::There
            | Op::Dir
            | Op::Point
            | Op::Shift
            | Op::Unshift
            | Op::Scale
            | Op::Wrap
            | Op::Left
            | Op::Right
            | Op::Turned
            | Op::First(_)
            | Op::Scan(_) => {
                let point = self.point(expr)?;
                self.heap.point(point)
            }
        })
    }

    #[inline]
    pub(super) fn branch<'e>(&mut self, args: &'e [Expr]) -> Result<&'e Expr, Stop> {
        Ok(&args[if self.test(&args[0])? { 1 } else { 2 }])
    }

    /// A cell or an offset.
    #[inline]
    pub fn point(&mut self, expr: &Expr) -> Result<Cell, Stop> {
        match expr.op {
            Op::Here => self.unless_assumed(self.registers.here),
            Op::There => self.unless_assumed(self.registers.there),
            Op::Dir => Ok(self.registers.dir),
            Op::Local(slot) => Ok(self.heap.cell(self.locals[slot])),
            _ => self.compute_point(expr),
        }
    }

    #[inline(never)]
    fn compute_point(&mut self, expr: &Expr) -> Result<Cell, Stop> {
        let args = &expr.args[..];
        let point = match &expr.op {
            Op::Offset(offset) => Some(*offset),
            Op::Point => Some(Cell::new(
                self.integer(&args[0])?,
                self.integer(&args[1])?,
                self.integer(&args[2])?,
            )),
            Op::Shift => self.point(&args[0])?.plus(self.point(&args[1])?),
            Op::Unshift => self.point(&args[0])?.plus(self.point(&args[1])?.reversed()),
            Op::Scale => {
                let offset = self.point(&args[0])?;
                let factor = self.integer(&args[1])?;
                offset.zip(Cell::new(factor, factor, factor), i64::checked_mul)
            }
            Op::Wrap => {
                let cell = self.point(&args[0])?;
                Some(self.wrap_value(cell)?)
            }
            Op::Left => Some(Turn::LEFT.apply(self.point(&args[0])?)),
            Op::Right => Some(Turn::RIGHT.apply(self.point(&args[0])?)),
            Op::Turned => {
                let offset = self.point(&args[0])?;
                Some(self.registers.turn.apply(offset))
            }
            Op::First(tiles) => Some(self.first(tiles, expr)?),
            Op::Scan(tiles) => Some(self.scan(tiles, expr)?),
            _ => {
                let point = self.value(expr)?;
                Some(self.heap.cell(point))
            }
        };
        point.ok_or_else(|| overflow(expr.span))
    }

    fn read(&mut self, slot: usize) -> Result<Packed, Stop> {
        fn intern(datum: &Datum, heap: &mut Heap) -> Packed {
            match datum {
                Datum::Number(number) => *number,
                Datum::List(items) => {
                    let items: Vec<Packed> = items.iter().map(|item| intern(item, heap)).collect();
                    heap.list(&items)
                }
            }
        }
        if !self.has_input {
            return Err(Stop::UNKNOWN);
        }
        if self.packed_reads[slot] == NEVER {
            self.packed_reads[slot] = intern(&self.reads[slot], &mut self.heap);
            self.heap.keep_all();
        }
        Ok(self.packed_reads[slot])
    }
}

#[cold]
pub(super) fn overflow(span: Span) -> Stop {
    Fault::at(span, "the result does not fit in 64 bits")
        .label("overflows")
        .into()
}

#[cold]
fn not_finite(expr: &Expr) -> Stop {
    Fault::at(expr.span, "this is `never`, where a number is needed")
        .label("`never`")
        .into()
}

#[cold]
fn division_by_zero(expr: &Expr) -> Stop {
    Fault::at(expr.span, "division by zero")
        .label("the right side is 0")
        .into()
}

#[inline]
fn arithmetic(expr: &Expr, left: Packed, right: Packed) -> Result<Packed, Stop> {
    if left == NEVER || right == NEVER {
        return Ok(NEVER);
    }
    let result = match expr.op {
        Op::Add => left.checked_add(right),
        Op::Subtract => left.checked_sub(right),
        Op::Multiply => left.checked_mul(right),
        _ if right == 0 => return Err(division_by_zero(expr)),
        _ => {
            // Rust rounds towards zero, and the rules round down.
            let rounded_up = left % right != 0 && (left < 0) != (right < 0);
            let quotient = left / right - Packed::from(rounded_up);
            Some(if matches!(expr.op, Op::Divide) {
                quotient
            } else {
                left.wrapping_sub(quotient.wrapping_mul(right))
            })
        }
    };
    result
        .filter(|&result| result != NEVER)
        .ok_or_else(|| overflow(expr.span))
}
