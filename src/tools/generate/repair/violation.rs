//! Measures how far a case is from keeping a promise, and finds what the promise looked at.
//!
//! The measure is the branch distance of search-based testing: 0 for a test that holds, the gap for
//! a comparison that fails, the sum for `and` and `every`, and the least for `or` and `any`. So a
//! change that brings a promise nearer is noticed, however the promise is spelled.

use indexmap::IndexSet;

use super::suspects::{Adjustment, Suspects};
use crate::Cell;
use crate::lang::model::expr::{Collection, Element, Expr, Fold, Op, Over, Uses};
use crate::lang::model::{Model, Type};
use crate::semantics::eval::Machine;
use crate::semantics::eval::heap::{NEVER, Packed};

/// The most items of aggregates that are inspected for one case. Beyond it, a failing aggregate has distance 1.
const MOST_ITEMS: usize = 4_000_000;

#[derive(Default)]
pub struct Violation {
    /// The distance of the promises about values and sizes, then of those about cells. The former are
    /// repaired first, since resizing a board repaints it.
    pub distance: [u64; 2],
    /// The index of a `require` that fails.
    pub promise: usize,
    pub suspects: Suspects,
}

impl Violation {
    /// `machine` has the case loaded.
    pub fn of(model: &Model, machine: &mut Machine) -> Self {
        let mut violation = Self::default();
        for (class, looks_at_cells) in [false, true].into_iter().enumerate() {
            let mut inspector = Inspector {
                machine,
                suspects: Suspects::default(),
                items_left: MOST_ITEMS,
            };
            let mut failing = None;
            for (index, (test, _)) in model.promises.tests.iter().enumerate() {
                for part in conjuncts(test)
                    .into_iter()
                    .filter(|part| sees_cells(part) == looks_at_cells)
                {
                    let distance = inspector.distance(part, true);
                    if distance > 0 {
                        failing.get_or_insert(index);
                        inspector.note_constants(part);
                    }
                    violation.distance[class] = violation.distance[class].saturating_add(distance);
                }
            }
            if let Some(index) = failing {
                violation.promise = index;
                violation.suspects = inspector.suspects;
                break;
            }
        }
        violation
    }

    pub fn is_none(&self) -> bool {
        self.distance == [0, 0]
    }
}

fn conjuncts(expr: &Expr) -> Vec<&Expr> {
    match expr.op {
        Op::And | Op::Cached(_) => expr.args.iter().flat_map(conjuncts).collect(),
        _ => vec![expr],
    }
}

fn sees_cells(expr: &Expr) -> bool {
    let finds_cells = expr
        .nodes()
        .any(|node| matches!(node.op, Op::First(_) | Op::All(_)));
    finds_cells
        || !expr
            .uses
            .is_subset(Uses::READS | Uses::BOARD | Uses::LOCALS)
}

pub struct Inspector<'m, 'a> {
    pub machine: &'m mut Machine<'a>,
    pub suspects: Suspects,
    pub items_left: usize,
}

/// The parts of an aggregate.
pub struct AggregateParts<'e> {
    pub over: Over,
    pub local: usize,
    pub domain: &'e [Expr],
    pub filter: Option<&'e Expr>,
    pub body: &'e Expr,
}

impl<'e> AggregateParts<'e> {
    pub fn of(expr: &'e Expr) -> Option<(Fold, Self)> {
        let Op::Aggregate(fold, over, local) = expr.op else {
            return None;
        };
        let (last, domain) = expr.args.split_last()?;
        let (filter, body) = match (&last.op, &last.args[..]) {
            (Op::Filter, [filter, body]) => (Some(filter), body),
            _ => (None, last),
        };
        Some((
            fold,
            Self {
                over,
                local,
                domain,
                filter,
                body,
            },
        ))
    }
}

impl Inspector<'_, '_> {
    /// `None` if evaluating it fails.
    pub fn value(&mut self, expr: &Expr) -> Option<Packed> {
        self.machine.value(expr).ok()
    }

    /// How far a test is from being `wanted`. Whatever keeps it from that becomes a suspect.
    fn distance(&mut self, test: &Expr, wanted: bool) -> u64 {
        if self.value(test) == Some(wanted.into()) {
            return 0;
        }
        let distance = match (&test.op, &test.args[..]) {
            (Op::Cached(_), [inner]) => Some(self.distance(inner, wanted)),
            (Op::Not, [inner]) => Some(self.distance(inner, !wanted)),
            (Op::And | Op::Or, parts) => {
                let needs_all = (test.op == Op::And) == wanted;
                let distances = parts.iter().map(|part| self.distance(part, wanted));
                combined(distances, needs_all)
            }
            (Op::If, [condition, then, otherwise]) => {
                self.suspect(condition, Adjustment::Either);
                let branch = if self.value(condition) == Some(0) {
                    otherwise
                } else {
                    then
                };
                Some(self.distance(branch, wanted))
            }
            (Op::Equal | Op::NotEqual, [left, right]) if (test.op == Op::Equal) == wanted => {
                self.difference(left, right)
            }
            (Op::Less | Op::AtMost, [left, right]) if wanted => {
                self.excess(left, right, test.op == Op::Less)
            }
            (Op::Less | Op::AtMost, [left, right]) => {
                self.excess(right, left, test.op == Op::AtMost)
            }
            (Op::Contains(_), [owner, item]) if wanted => self.nearest_member(owner, item),
            (Op::Aggregate(Fold::Any | Fold::Every, ..), _) => self.quantified(test, wanted),
            _ => None,
        };
        if distance.is_none() {
            self.suspect(test, Adjustment::Either);
        }
        distance.unwrap_or(1).max(1)
    }

    /// How far two values are from being equal.
    fn difference(&mut self, left: &Expr, right: &Expr) -> Option<u64> {
        let sides = [self.value(left)?, self.value(right)?];
        let ty = left.ty.join(&right.ty)?;
        if ty.is_number() && !sides.contains(&NEVER) {
            return if sides[0] > sides[1] {
                self.excess(left, right, false)
            } else {
                self.excess(right, left, false)
            };
        }
        if ty.is_point() {
            let [one, other] = sides.map(|side| self.machine.heap().cell(side));
            self.suspects.cells.extend([one, other]);
            self.suspect(left, Adjustment::Either);
            self.suspect(right, Adjustment::Either);
            let apart = [
                one.level.abs_diff(other.level),
                one.row.abs_diff(other.row),
                one.col.abs_diff(other.col),
            ];
            self.suspects
                .gaps
                .extend(apart.into_iter().filter(|&gap| gap > 0));
            return combined(apart.into_iter(), true);
        }
        if ty != Type::Set(Element::Cell) {
            return None;
        }
        let [one, other] = sides.map(|side| IndexSet::<Cell>::from_iter(self.cells_of(side)));
        self.suspects.cells.extend(one.symmetric_difference(&other));
        self.suspects.any_cell = true;
        Some(one.symmetric_difference(&other).count() as u64)
    }

    /// By how much `low` is too great to be at most `high` or, if `is_strict`, less.
    fn excess(&mut self, low: &Expr, high: &Expr, is_strict: bool) -> Option<u64> {
        let sides = [self.value(low)?, self.value(high)?];
        if sides.contains(&NEVER) {
            return None;
        }
        self.suspect(low, Adjustment::Down);
        self.suspect(high, Adjustment::Up);
        let gap = sides[0].abs_diff(sides[1]).saturating_add(is_strict.into());
        self.suspects.gaps.insert(gap);
        Some(gap)
    }

    /// How far a number is from those in a list or a set.
    fn nearest_member(&mut self, owner: &Expr, item: &Expr) -> Option<u64> {
        let (collection, Type::Integer) = owner.ty.items()? else {
            return None;
        };
        let number = self.value(item)?;
        let members = self.machine.members(owner, collection).ok()?;
        let gap = members
            .into_iter()
            .map(|member| member.abs_diff(number))
            .min()?;
        self.suspect(item, Adjustment::Either);
        self.suspect(owner, Adjustment::Either);
        self.suspects.gaps.insert(gap);
        Some(gap)
    }

    fn quantified(&mut self, test: &Expr, wanted: bool) -> Option<u64> {
        let (fold, aggregate) = AggregateParts::of(test)?;
        let needs_all = (fold == Fold::Every) == wanted;
        let mut distances = Vec::new();
        for (index, item) in self.items(&aggregate)?.into_iter().enumerate() {
            self.machine.set_local(aggregate.local, item);
            let is_left_out = aggregate
                .filter
                .is_some_and(|filter| self.value(filter) == Some(0));
            if is_left_out && needs_all {
                continue;
            }
            let mut distance = self.distance(aggregate.body, wanted);
            // For `any`, the item must also pass the filter. For `every`, failing the filter would be a repair.
            match aggregate.filter {
                Some(filter) if !needs_all => {
                    distance = distance.saturating_add(self.distance(filter, true))
                }
                Some(filter) if distance > 0 => self.suspect(filter, Adjustment::Either),
                _ => {}
            }
            if distance > 0 {
                self.suspect_item(&aggregate, index, item);
            }
            distances.push(distance);
        }
        if !needs_all {
            self.suspect_domain(&aggregate);
        }
        combined(distances.into_iter(), needs_all)
    }

    pub fn items(&mut self, aggregate: &AggregateParts) -> Option<Vec<Packed>> {
        let most = self.items_left + 1;
        let items: Vec<Packed> = match (aggregate.over, aggregate.domain) {
            (Over::Items(collection), [owner]) => {
                self.machine.members(owner, collection).ok()?.into_vec()
            }
            (Over::Range, [first, last]) => (self.value(first)?..=self.value(last)?)
                .take(most)
                .collect(),
            (Over::Box, [corner, rows, cols]) => {
                let corner = self.machine.point(corner).ok()?;
                let [rows, cols] = [self.value(rows)?, self.value(cols)?];
                let rows = if cols > 0 { rows } else { 0 };
                let offsets =
                    (0..rows).flat_map(|row| (0..cols).map(move |col| Cell::flat(row, col)));
                let cells: Vec<Cell> = offsets
                    .take(most)
                    .filter_map(|offset| corner.plus(offset))
                    .collect();
                cells
                    .into_iter()
                    .map(|cell| self.machine.pack(cell))
                    .collect()
            }
            _ => return None,
        };
        self.items_left = self.items_left.checked_sub(items.len())?;
        Some(items)
    }

    pub fn cells_of(&self, set: Packed) -> Vec<Cell> {
        let heap = self.machine.heap();
        let members = heap.members(set, Collection::Set(Element::Cell));
        members
            .into_iter()
            .map(|member| heap.cell(member))
            .collect()
    }
}

/// The distance of several tests, of which all must hold or else any one.
fn combined(distances: impl Iterator<Item = u64>, needs_all: bool) -> Option<u64> {
    distances.reduce(if needs_all {
        u64::saturating_add
    } else {
        u64::min
    })
}
