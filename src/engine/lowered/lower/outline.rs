//! How much of each constant a kernel takes for granted, and whether that still holds in another case.
//!
//! A number that is written into a kernel makes it quicker, but ties it to that number. So one that keeps
//! changing between short searches becomes a parameter.

use rustc_hash::FxHashMap;

use super::GREATEST_NUMBER;
use super::constant::{Constant, Written, rounded};
use crate::engine::lowered::kernel::Range;
use crate::lang::model::Type;
use crate::lang::model::expr::Expr;
use crate::semantics::eval::heap::{NEVER, Packed};
use crate::semantics::eval::{Frame, Machine};

/// A list that the rules spell out is written into the kernel if it has no more items than this.
const LONGEST_LITERAL: usize = 32;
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
    values: Vec<Constant>,
    /// Of their words.
    range: Option<Range>,
}

/// By the address of the expression.
#[derive(Default)]
pub struct History(FxHashMap<usize, Seen>);

fn words_of(constant: &Constant) -> Range {
    match constant {
        Constant::Number(number) => Range::only(*number),
        Constant::Point(cell) => Range::of([cell.level, cell.row, cell.col]),
        Constant::Items(_) => Range::of(constant.flatten()),
    }
}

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
    /// `seen` gets the value too.
    fn of(
        expr: &Expr,
        constant: Constant,
        wants_exact: bool,
        seen: &mut Seen,
        machine: &Machine,
    ) -> Option<Self> {
        if expr.uses.is_empty() && constant.size() <= LONGEST_LITERAL {
            return Some(Self::Exact(constant));
        }
        let words = words_of(&constant);
        if words.low == NEVER {
            return (constant == Constant::Number(NEVER)).then_some(Self::Exact(constant));
        }
        let words = *seen
            .range
            .insert(seen.range.map_or(words, |seen| seen.union(words)));
        if let Constant::Items(_) = constant {
            return Some(Self::Stored {
                words: rounded(words),
                longest: rounded(Range::only(constant.longest() as i64)).high,
                has_cell_outside: constant.cells().any(|cell| !machine.frame().contains(cell)),
            });
        }
        if seen.values.len() <= MOST_EXACT_VALUES && !seen.values.contains(&constant) {
            seen.values.push(constant.clone());
        }
        let has_varied = seen.values.len() > MOST_EXACT_VALUES;
        Some(match (&constant, widened(words)) {
            (Constant::Point(cell), _)
                if expr.ty == Type::Cell && machine.frame().contains(*cell) =>
            {
                Self::Cell
            }
            (Constant::Point(_), Some(range)) if has_varied => Self::Point(range),
            (Constant::Number(_), Some(range)) if has_varied || !wants_exact => Self::Number(range),
            _ => Self::Exact(constant),
        })
    }

    fn covers(&self, constant: &Constant, machine: &Machine) -> bool {
        let is_inside = |cell| machine.frame().contains(cell);
        match (self, constant) {
            (Self::Exact(exact), _) => exact == constant,
            (Self::Number(range) | Self::Point(range), _) => range.covers(words_of(constant)),
            (Self::Cell, &Constant::Point(cell)) => is_inside(cell),
            (Self::Cell, _) => false,
            (
                Self::Stored {
                    words,
                    longest,
                    has_cell_outside,
                },
                _,
            ) => {
                let needed = words_of(constant);
                needed.low != NEVER
                    && words.covers(needed)
                    && constant.longest() as i64 <= *longest
                    && (*has_cell_outside || constant.cells().all(is_inside))
            }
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
    copies: FxHashMap<usize, Written>,
    /// Only while lowering. It stays empty if the kernels must follow from the case alone.
    pub history: History,
}

impl Questions {
    pub fn written(&mut self, expr: &Expr) -> Written {
        let copy = self.copies.entry(std::ptr::from_ref(expr).addr());
        copy.or_insert_with(|| Written::new(expr)).clone()
    }

    pub fn outline(
        &mut self,
        expr: &Expr,
        wants_exact: bool,
        machine: &mut Machine,
    ) -> Option<Outline> {
        let expr = self.written(expr);
        let is_same = |asked: &&Question| asked.expr == expr && asked.wants_exact == wants_exact;
        if let Some(asked) = self.all.iter().find(is_same) {
            return asked.outline.clone();
        }
        let seen = self.history.0.entry(expr.address).or_default();
        let outline = Constant::of(&expr, machine)
            .and_then(|constant| Outline::of(&expr, constant, wants_exact, seen, machine));
        self.all.push(Question {
            holds_for: None,
            expr,
            wants_exact,
            outline: outline.clone(),
        });
        outline
    }

    /// With `is_strict`, only if lowering this case alone would give the same kernels.
    pub fn hold_for(&mut self, is_strict: bool, machine: &mut Machine) -> bool {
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
            let constant = Constant::unpack(identity.1, &asked.expr.ty, machine.heap());
            let holds = match &asked.outline {
                Some(outline) if !is_strict => outline.covers(&constant, machine),
                outline => {
                    let seen = &mut Seen::default();
                    *outline == Outline::of(&asked.expr, constant, asked.wants_exact, seen, machine)
                }
            };
            asked.holds_for = holds.then_some(identity);
            holds
        })
    }
}
