//! The values that stay the same throughout a case, and how much of them a kernel takes for granted.

use crate::Cell;
use crate::engine::lowered::kernel::Range;
use crate::lang::model::Type;
use crate::lang::model::expr::{Expr, Uses};
use crate::semantics::eval::heap::{Heap, NEVER, Packed};
use crate::semantics::moves::Moves;

/// A number in this range may be a parameter. Any other is written into the kernel.
pub const PARAMETER: Range = Range::new(-(1 << 30), 1 << 30);
/// A list that the rules spell out is written into the kernel if it has no more items than this.
const LONGEST_LITERAL: usize = 32;

#[derive(Clone, Debug, PartialEq)]
pub enum Constant {
    Number(i64),
    Point(Cell),
    /// A list, a text, or a set in sorted order.
    Items(Vec<Constant>),
}

impl Constant {
    /// `None` if working it out is a fault, which a real move may never meet.
    pub fn of(expr: &Expr, moves: &mut Moves) -> Option<Self> {
        let value = moves.constant(expr).ok()?;
        Some(Self::unpack(value, &expr.ty, moves.machine().heap()))
    }

    pub fn unpack(value: Packed, ty: &Type, heap: &Heap) -> Self {
        if let Some((collection, item)) = ty.items() {
            let members = heap.members(value, collection).into_iter();
            Self::Items(
                members
                    .map(|member| Self::unpack(member, &item, heap))
                    .collect(),
            )
        } else if ty.is_point() {
            Self::Point(heap.cell(value))
        } else {
            Self::Number(value)
        }
    }

    pub fn items(&self) -> &[Self] {
        match self {
            Self::Items(items) => items,
            Self::Number(_) | Self::Point(_) => &[],
        }
    }

    pub fn cells(&self) -> impl Iterator<Item = Cell> {
        self.items().iter().filter_map(|item| match item {
            Self::Point(cell) => Some(*cell),
            Self::Number(_) | Self::Items(_) => None,
        })
    }

    fn size(&self) -> usize {
        self.items().iter().map(Self::size).sum::<usize>().max(1)
    }

    fn longest(&self) -> usize {
        self.items()
            .iter()
            .map(Self::longest)
            .fold(self.items().len(), usize::max)
    }

    /// How many words an item of this type takes in a table.
    pub fn words_of(ty: &Type) -> i64 {
        if ty.is_point() {
            3
        } else if ty.items().is_some() {
            2
        } else {
            1
        }
    }

    /// The items as words: a number, three coordinates, or the start and length of an inner list.
    /// The table ends in zeros, which a load that does not matter may read.
    pub fn flatten(&self) -> Vec<i64> {
        let mut words = Vec::new();
        let mut lists = std::collections::VecDeque::from([(self, None::<usize>)]);
        while let Some((list, reference)) = lists.pop_front() {
            if let Some(reference) = reference {
                words[reference] = words.len() as i64;
            }
            for item in list.items() {
                match item {
                    Self::Number(number) => words.push(*number),
                    Self::Point(cell) => words.extend([cell.level, cell.row, cell.col]),
                    Self::Items(inner) => {
                        lists.push_back((item, Some(words.len())));
                        words.extend([0, inner.len() as i64]);
                    }
                }
            }
        }
        words.extend([0; 3]);
        words
    }
}

/// The next wider range whose ends are 0 or about a power of two, so that many cases share it.
pub fn rounded(range: Range) -> Range {
    let ones = |number: i64| u64::MAX.checked_shr(number.leading_zeros()).unwrap_or(0) as i64;
    let low = if range.low < 0 { !ones(!range.low) } else { 0 };
    Range::new(low, ones(range.high.max(0)))
}

#[derive(Clone, Debug, PartialEq)]
pub enum Outline {
    Exact(Constant),
    /// Some number in the range `PARAMETER`.
    Parameter,
    /// Some cell of the frame.
    Cell,
    /// Some list, whose words and lengths are no greater than these.
    Stored {
        words: Range,
        longest: i64,
        has_cell_outside: bool,
    },
}

impl Outline {
    fn of(expr: &Expr, wants_exact: bool, moves: &mut Moves) -> Option<Self> {
        let constant = Constant::of(expr, moves)?;
        let is_spelled_out = expr.uses.is_empty();
        Some(match &constant {
            _ if is_spelled_out && constant.size() <= LONGEST_LITERAL => Self::Exact(constant),
            Constant::Number(number) if !wants_exact && PARAMETER.covers(Range::only(*number)) => {
                Self::Parameter
            }
            Constant::Point(cell) if expr.ty == Type::Cell && moves.frame().contains(*cell) => {
                Self::Cell
            }
            Constant::Number(_) | Constant::Point(_) => Self::Exact(constant),
            Constant::Items(_) => {
                let words = Range::of(constant.flatten());
                if words.low == NEVER {
                    return None;
                }
                Self::Stored {
                    words: rounded(words),
                    longest: rounded(Range::only(constant.longest() as i64)).high,
                    has_cell_outside: constant.cells().any(|cell| !moves.frame().contains(cell)),
                }
            }
        })
    }
}

struct Question<'a> {
    expr: &'a Expr,
    wants_exact: bool,
    outline: Option<Outline>,
}

/// Every value of the case that lowering looked at, with what it took for granted about each.
#[derive(Default)]
pub struct Questions<'a>(Vec<Question<'a>>);

impl<'a> Questions<'a> {
    pub fn outline(
        &mut self,
        expr: &'a Expr,
        wants_exact: bool,
        moves: &mut Moves,
    ) -> Option<Outline> {
        let is_same =
            |fact: &&Question| std::ptr::eq(fact.expr, expr) && fact.wants_exact == wants_exact;
        if let Some(fact) = self.0.iter().find(is_same) {
            return fact.outline.clone();
        }
        let outline = Outline::of(expr, wants_exact, moves);
        self.0.push(Question {
            expr,
            wants_exact,
            outline: outline.clone(),
        });
        outline
    }

    pub fn hold_for(&self, moves: &mut Moves) -> bool {
        let mut varying = self.0.iter().filter(|fact| fact.expr.uses != Uses::empty());
        varying.all(|fact| Outline::of(fact.expr, fact.wants_exact, moves) == fact.outline)
    }
}
