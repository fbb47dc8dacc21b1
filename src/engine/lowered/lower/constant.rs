//! The values that stay the same throughout a case.

use std::ops::Deref;
use std::sync::Arc;

use crate::Cell;
use crate::engine::lowered::kernel::Range;
use crate::lang::model::Type;
use crate::lang::model::expr::Expr;
use crate::semantics::eval::Machine;
use crate::semantics::eval::heap::{Heap, Packed};

/// A copy of an expression, which equals its clones.
#[derive(Clone)]
pub struct Written {
    pub address: usize,
    expr: Arc<Expr>,
}

impl Written {
    pub fn new(expr: &Expr) -> Self {
        Self {
            address: std::ptr::from_ref(expr).addr(),
            expr: Arc::new(expr.clone()),
        }
    }
}

impl Deref for Written {
    type Target = Expr;

    fn deref(&self) -> &Expr {
        &self.expr
    }
}

impl PartialEq for Written {
    fn eq(&self, other: &Self) -> bool {
        self.address == other.address
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Constant {
    Number(i64),
    Point(Cell),
    /// A list, a text, or a set in sorted order.
    Items(Vec<Constant>),
}

impl Constant {
    /// `None` if working it out is a fault, which a real move may never meet.
    pub fn of(expr: &Expr, machine: &mut Machine) -> Option<Self> {
        let value = machine.constant(expr).ok()?;
        Some(Self::unpack(value, &expr.ty, machine.heap()))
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
}

/// A list, a text or a set as the words of a table. An item is a number, three coordinates, or the start and length
/// of an inner list. The table ends in zeros, which a load that does not matter may read.
pub struct Flat {
    pub words: Vec<i64>,
    /// The most items in it, or in one of its inner lists.
    pub longest: usize,
    /// Whether it is itself of cells, and one of them is off the frame.
    pub has_cell_outside: bool,
}

impl Flat {
    pub fn new(value: Packed, ty: &Type, machine: &Machine) -> Self {
        let heap = machine.heap();
        let mut flat = Self {
            words: Vec::new(),
            longest: 0,
            has_cell_outside: false,
        };
        let (mut lists, mut ty) = (vec![(value, None::<usize>)], ty.clone());
        while let Some((collection, item)) = ty.items() {
            let words = &mut flat.words;
            for (list, reference) in std::mem::take(&mut lists) {
                if let Some(reference) = reference {
                    words[reference] = words.len() as i64;
                }
                let members = heap.members(list, collection);
                flat.longest = flat.longest.max(members.len());
                match Self::words_of(&item) {
                    1 => words.extend(members),
                    2 => {
                        for member in members {
                            lists.push((member, Some(words.len())));
                            words.extend([0, heap.size(member) as i64]);
                        }
                    }
                    _ => {
                        for cell in members.iter().map(|&member| heap.cell(member)) {
                            flat.has_cell_outside |=
                                reference.is_none() && !machine.frame().contains(cell);
                            words.extend([cell.level, cell.row, cell.col]);
                        }
                    }
                }
            }
            ty = item;
        }
        flat.words.extend([0; 3]);
        flat
    }

    /// How many words an item of this type takes.
    pub fn words_of(ty: &Type) -> i64 {
        if ty.is_point() {
            3
        } else if ty.items().is_some() {
            2
        } else {
            1
        }
    }
}

/// The next wider range whose ends are 0 or about a power of two, so that many cases share it.
pub fn rounded(range: Range) -> Range {
    let ones = |number: i64| u64::MAX.checked_shr(number.leading_zeros()).unwrap_or(0) as i64;
    let low = if range.low < 0 { !ones(!range.low) } else { 0 };
    Range::new(low, ones(range.high.max(0)))
}
