//! How much of each constant a kernel takes for granted, and whether that still holds in another case.
//!
//! A number that is written into a kernel makes it quicker, but ties it to that number. So one that keeps
//! changing between short searches becomes a parameter.

use rustc_hash::FxHashMap;

use super::GREATEST_NUMBER;
use super::constant::{Constant, Flat, Written, rounded};
use super::geometry::coordinates;
use crate::Cell;
use crate::engine::lowered::kernel::Range;
use crate::lang::model::Type;
use crate::lang::model::expr::Expr;
use crate::semantics::eval::heap::{NEVER, Packed};
use crate::semantics::eval::{Frame, Machine};

/// A list that the rules spell out is written into the kernel if it has no more items than this.
const LONGEST_LITERAL: i64 = 32;
/// A constant is written into kernels until it has had more values than this.
const MOST_EXACT_VALUES: usize = 2;
/// A parameter's range ends at one of these, so that many cases share it.
const ENDS: [i64; 5] = [255, 4095, (1 << 20) - 1, 1 << 30, GREATEST_NUMBER];

#[derive(Clone, Debug, PartialEq)]
pub enum Outline {
    Exact(Constant),
    /// Some number in this range.
    Number(Range),
    /// Some cell of the frame.
    Cell,
    /// Some point whose coordinates are in this range.
    Point(Range),
    /// Some list, whose words and lengths are no greater than these.
    Stored {
        words: Range,
        longest: i64,
        has_cell_outside: bool,
    },
}

/// The values that a constant has had when kernels were made.
#[derive(Default)]
struct Seen {
    values: Vec<Packed>,
    /// Of their words.
    range: Option<Range>,
}

/// By the address of the expression.
#[derive(Default)]
pub struct History(FxHashMap<usize, Seen>);

fn widened(range: Range) -> Option<Range> {
    let end = ENDS
        .into_iter()
        .find(|&end| range.magnitude() <= end as u64)?;
    let low = if range.low < 0 {
        -end
    } else {
        range.low.min(1)
    };
    Some(Range::new(low, end))
}

impl Outline {
    /// The narrowest outline of a value, but for `Exact`.
    fn around(value: Packed, ty: &Type, machine: &Machine) -> Self {
        if ty.items().is_some() {
            let flat = Flat::new(value, ty, machine);
            return Self::Stored {
                longest: flat.longest as i64,
                has_cell_outside: flat.has_cell_outside,
                words: Range::of(flat.words),
            };
        } else if !ty.is_point() {
            return Self::Number(Range::only(value));
        }
        match machine.heap().cell(value) {
            cell if *ty == Type::Cell && machine.frame().contains(cell) => Self::Cell,
            point => Self::Point(Range::of(coordinates(point))),
        }
    }

    /// `seen` gets the value too. `None` for a list that holds `never`.
    fn of(
        expr: &Expr,
        value: Packed,
        wants_exact: bool,
        seen: &mut Seen,
        machine: &Machine,
    ) -> Option<Self> {
        let exact = || Self::Exact(Constant::unpack(value, &expr.ty, machine.heap()));
        let mut outline = Self::around(value, &expr.ty, machine);
        let is_short = |&(longest, _): &(i64, bool)| longest <= LONGEST_LITERAL;
        let list = match outline {
            Self::Stored {
                longest,
                has_cell_outside,
                ..
            } => Some((longest, has_cell_outside)),
            _ => None,
        };
        if expr.uses.is_empty() && list.as_ref().is_none_or(is_short) {
            return Some(exact());
        }
        let (Self::Number(words) | Self::Point(words) | Self::Stored { words, .. }) = &mut outline
        else {
            return Some(outline);
        };
        if words.low == NEVER {
            return list.is_none().then(exact);
        }
        *words = *seen
            .range
            .insert(seen.range.map_or(*words, |seen| seen.union(*words)));
        if let Some((longest, has_cell_outside)) = list {
            return Some(Self::Stored {
                words: rounded(*words),
                longest: rounded(Range::only(longest)).high,
                has_cell_outside,
            });
        }
        if seen.values.len() <= MOST_EXACT_VALUES && !seen.values.contains(&value) {
            seen.values.push(value);
        }
        let may_vary = seen.values.len() > MOST_EXACT_VALUES || !wants_exact && !expr.ty.is_point();
        match widened(*words).filter(|_| may_vary) {
            Some(range) => *words = range,
            None => return Some(exact()),
        }
        Some(outline)
    }

    fn covers(&self, value: Packed, ty: &Type, machine: &Machine) -> bool {
        if let Self::Exact(exact) = self {
            return *exact == Constant::unpack(value, ty, machine.heap());
        }
        match (self, Self::around(value, ty, machine)) {
            (Self::Number(range), Self::Number(needed))
            | (Self::Point(range), Self::Point(needed)) => range.covers(needed),
            (Self::Cell, Self::Cell) => true,
            (
                Self::Stored {
                    words,
                    longest,
                    has_cell_outside,
                },
                Self::Stored {
                    words: needed,
                    longest: length,
                    has_cell_outside: has_one,
                },
            ) => {
                needed.low != NEVER
                    && words.covers(needed)
                    && length <= *longest
                    && (*has_cell_outside || !has_one)
            }
            _ => false,
        }
    }
}

/// Tells one value from another: the heap's epoch, the word, and the frame.
pub type Identity = (u64, Packed, Frame);

pub fn identity(expr: &Expr, machine: &mut Machine) -> Option<Identity> {
    let value = machine.constant(expr).ok()?;
    Some((machine.heap().epoch(), value, *machine.frame()))
}

struct Question {
    expr: Written,
    wants_exact: bool,
    outline: Option<Outline>,
    /// The last value for which the outline is known to hold. A long list is then not read again.
    holds_for: Option<Identity>,
}

/// Every value of the case that lowering looked at, with what it took for granted about each.
#[derive(Default)]
pub struct Questions {
    all: Vec<Question>,
    /// By the address of the expression.
    copies: FxHashMap<usize, Written>,
    distinct: Vec<Written>,
    /// The board is taken to hold every cell up to this one.
    last_cell: Option<Cell>,
    /// Only while lowering. It stays empty if the kernels must follow from the case alone.
    pub history: History,
}

impl Questions {
    /// Equal expressions get one copy, and so one parameter or table, which lets the builder share their terms.
    pub fn written(&mut self, expr: &Expr) -> Written {
        let copy = self.copies.entry(std::ptr::from_ref(expr).addr());
        let find_or_add = || {
            let is_same = |known: &Written| known.ty == expr.ty && known.is_same(expr);
            let place = self.distinct.iter().position(is_same).unwrap_or_else(|| {
                self.distinct.push(Written::new(expr));
                self.distinct.len() - 1
            });
            self.distinct[place].clone()
        };
        copy.or_insert_with(find_or_add).clone()
    }

    pub fn outline(
        &mut self,
        expr: &Expr,
        wants_exact: bool,
        machine: &mut Machine,
    ) -> Option<Outline> {
        let expr = self.written(expr);
        // Once the kernels depend on the exact value, every use may have it.
        let serves = |asked: &&Question| asked.expr == expr && asked.wants_exact >= wants_exact;
        if let Some(asked) = self.all.iter().rfind(serves) {
            return asked.outline.clone();
        }
        let seen = self.history.0.entry(expr.address).or_default();
        let identity = identity(&expr, machine);
        let outline = identity
            .and_then(|(_, value, _)| Outline::of(&expr, value, wants_exact, seen, machine));
        self.all.push(Question {
            holds_for: identity,
            expr,
            wants_exact,
            outline: outline.clone(),
        });
        outline
    }

    /// Whether every cell whose coordinates lie in these ranges is on the board. If so, that is taken for granted.
    pub fn board_covers(&mut self, ranges: [Range; 3], machine: &Machine) -> bool {
        let known = coordinates(self.last_cell.unwrap_or_default());
        let [level, row, col] = [0, 1, 2].map(|axis| ranges[axis].high.max(known[axis]));
        let last = Cell::new(level, row, col);
        let covers =
            ranges.iter().all(|range| range.low >= 0) && machine.board().size.contains(last);
        if covers {
            self.last_cell = Some(last);
        }
        covers
    }

    /// With `is_strict`, only if lowering this case alone would give the same kernels.
    pub fn hold_for(&mut self, is_strict: bool, machine: &mut Machine) -> bool {
        if self
            .last_cell
            .is_some_and(|cell| !machine.board().size.contains(cell))
        {
            return false;
        }
        let mut varying = self
            .all
            .iter_mut()
            .filter(|asked| !asked.expr.uses.is_empty());
        varying.all(|asked| {
            let Some(identity) = identity(&asked.expr, machine) else {
                return asked.outline.is_none();
            };
            if asked.holds_for == Some(identity) {
                return true;
            }
            let value = identity.1;
            let holds = match &asked.outline {
                Some(outline) if !is_strict => outline.covers(value, &asked.expr.ty, machine),
                outline => {
                    let seen = &mut Seen::default();
                    *outline == Outline::of(&asked.expr, value, asked.wants_exact, seen, machine)
                }
            };
            asked.holds_for = holds.then_some(identity);
            holds
        })
    }
}
