//! Finds the cells, values and sizes that a failing test looked at.

use indexmap::IndexSet;

use super::violation::{AggregateParts, Inspector};
use crate::Cell;
use crate::lang::model::Type;
use crate::lang::model::expr::{Axis, Collection, Element, Expr, Fold, Op, Over, Uses};
use crate::semantics::eval::heap::Packed;

/// What could be changed to keep a promise.
#[derive(Default)]
pub struct Suspects {
    pub cells: IndexSet<Cell>,
    /// Whether other cells could matter too, as when some tile is too rare.
    pub any_cell: bool,
    /// Slots, with an index if only one item of a list or one letter of a word was looked at.
    pub values: IndexSet<(usize, Option<usize>)>,
    /// Slots of lists and words whose size was looked at.
    pub lengths: IndexSet<usize>,
    pub axes: IndexSet<usize>,
    /// By how much comparisons of numbers failed.
    pub gaps: IndexSet<u64>,
    /// The numbers and characters that the promise names.
    pub constants: IndexSet<i64>,
    /// The tiles that it names, one bit each.
    pub tiles: u128,
}

/// Which way a number should move.
#[derive(Clone, Copy, PartialEq)]
pub enum Adjustment {
    Up,
    Down,
    Either,
}

impl Adjustment {
    fn reversed(self) -> Self {
        match self {
            Self::Up => Self::Down,
            Self::Down => Self::Up,
            Self::Either => Self::Either,
        }
    }
}

impl Inspector<'_, '_> {
    pub fn note_constants(&mut self, expr: &Expr) {
        for node in expr.nodes() {
            match &node.op {
                &Op::Number(number) => self.suspects.constants.extend([number]),
                Op::Is(tiles) | Op::All(tiles) | Op::First(tiles) => {
                    self.suspects.tiles |= tiles.bits
                }
                Op::Text(text) => self
                    .suspects
                    .constants
                    .extend(text.chars().map(|symbol| i64::from(u32::from(symbol)))),
                _ => {}
            }
        }
    }

    /// Records the cells, values and sizes that could move the expression in this direction.
    pub fn suspect(&mut self, expr: &Expr, wanted: Adjustment) {
        if expr.ty == Type::Set(Element::Cell) {
            if wanted != Adjustment::Up
                && let Some(set) = self.value(expr)
            {
                let members = self.cells_of(set);
                self.suspects.cells.extend(members);
            }
            self.suspects.any_cell |= wanted != Adjustment::Down;
            return;
        }
        match (&expr.op, &expr.args[..]) {
            (&Op::Read(slot), _) => self.suspects.values.extend([(slot, None)]),
            (Op::Extent(axis), _) => self.suspects.axes.extend(
                [Axis::Level, Axis::Row, Axis::Col]
                    .iter()
                    .position(|other| other == axis),
            ),
            (Op::Size(_), [list]) => match list.op {
                Op::Read(slot) => self.suspects.lengths.extend([slot]),
                _ => self.suspect(list, wanted),
            },
            (
                Op::Index(_),
                &[
                    Expr {
                        op: Op::Read(slot), ..
                    },
                    ref index,
                ],
            ) => {
                let index = self.value(index).and_then(|index| index.try_into().ok());
                self.suspects.values.insert((slot, index));
            }
            (
                Op::Is(_) | Op::Symbol | Op::Value | Op::DefaultValue | Op::Cost | Op::MapAt(_),
                [cell, ..],
            ) => {
                self.suspects.cells.extend(self.machine.point(cell).ok());
                self.suspects.any_cell |= matches!(expr.op, Op::MapAt(_));
                self.suspect(cell, Adjustment::Either);
            }
            (Op::First(_) | Op::Scan(_), _) => {
                self.suspects.cells.extend(self.machine.point(expr).ok());
                self.suspects.any_cell = true;
            }
            (Op::Subtract, [left, right]) => {
                self.suspect(left, wanted);
                self.suspect(right, wanted.reversed());
            }
            (Op::Add | Op::Multiply | Op::Cached(_), args) => {
                for arg in args {
                    self.suspect(arg, wanted);
                }
            }
            (Op::Search(_, finding), args) => {
                self.suspects.any_cell = true;
                if let (true, Some(cell)) = (finding.takes_cell(), args.last()) {
                    self.suspects.cells.extend(self.machine.point(cell).ok());
                }
                for arg in args {
                    self.suspect(arg, Adjustment::Either);
                }
            }
            (Op::Aggregate(..), _) => {
                let is_unknown = self.suspect_terms(expr, wanted).is_none();
                self.suspects.any_cell |= is_unknown;
            }
            (_, args) => {
                // An operator that is not known here may look at any cell.
                self.suspects.any_cell |= !expr
                    .op
                    .uses()
                    .is_subset(Uses::READS | Uses::BOARD | Uses::LOCALS);
                for arg in args {
                    self.suspect(arg, Adjustment::Either);
                }
            }
        }
    }

    /// Records an aggregate's items. For a count or a sum, it skips those that cannot move in this direction.
    fn suspect_terms(&mut self, expr: &Expr, wanted: Adjustment) -> Option<()> {
        let (fold, aggregate) = AggregateParts::of(expr)?;
        let wanted = if matches!(fold, Fold::Count | Fold::Sum) {
            wanted
        } else {
            Adjustment::Either
        };
        let items = self.items(&aggregate)?;
        let mut terms = Vec::new();
        for &item in &items {
            self.machine.set_local(aggregate.local, item);
            let is_left_out = aggregate
                .filter
                .is_some_and(|filter| self.value(filter) == Some(0));
            terms.push(if is_left_out {
                Some(0)
            } else {
                self.value(aggregate.body)
            });
        }
        let known = || terms.iter().flatten().copied();
        let is_flag = known().all(|term| term == 0 || term == 1);
        let at_its_best = match wanted {
            Adjustment::Up if is_flag => Some(1),
            Adjustment::Down => Some(0),
            Adjustment::Up | Adjustment::Either => None,
        };
        for (index, (&item, &term)) in items.iter().zip(&terms).enumerate() {
            if term.is_some() && term == at_its_best {
                continue;
            }
            self.machine.set_local(aggregate.local, item);
            self.suspect_item(&aggregate, index, item);
            for part in aggregate.filter.into_iter().chain([aggregate.body]) {
                self.suspect(part, Adjustment::Either);
            }
        }
        if wanted != Adjustment::Down {
            self.suspect_domain(&aggregate);
        }
        Some(())
    }

    pub fn suspect_item(&mut self, aggregate: &AggregateParts, index: usize, item: Packed) {
        match (aggregate.over, &aggregate.domain[0].op) {
            (Over::Items(Collection::Set(Element::Cell)), _) => {
                self.suspects.cells.extend([self.machine.heap().cell(item)])
            }
            (Over::Items(_), &Op::Read(slot)) => self.suspects.values.extend([(slot, Some(index))]),
            (Over::Items(_), _) => self.suspect(&aggregate.domain[0], Adjustment::Either),
            (Over::Range | Over::Box, _) => {}
        }
    }

    /// Records what could give an aggregate more items.
    pub fn suspect_domain(&mut self, aggregate: &AggregateParts) {
        if let Over::Items(Collection::Set(Element::Cell)) = aggregate.over {
            let is_edge = |node: &Expr| matches!(node.op, Op::All(tiles) if tiles.bits == 0);
            self.suspects.any_cell |= !aggregate.domain[0].nodes().any(is_edge);
        }
    }
}
