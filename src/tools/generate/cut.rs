//! Removes lines from a board, or rounds from a loop, and updates the values that count them.

use std::ops::Range;

use super::draft::{Draft, DraftItem, Extent, lengths, size_of};
use super::parts::Measure;
use super::plan::{Coordinate, InputPlan, Role};
use super::scope::{DraftScope, SlotLink};
use crate::base::meter::Clock;
use crate::lang::model::expr::Op;
use crate::semantics::eval::Datum;

/// Coordinates that the rules pick from a list are moved only if their index is below this.
const MOST_INDEXED: usize = 64;

impl<'a> Draft<'a> {
    /// The index of the value that states an extent's length, and how the length depends on it.
    fn length_source(
        &self,
        extent: &Extent<'a>,
        plan: &InputPlan<'a>,
    ) -> Option<(usize, SlotLink<'a>)> {
        let link = plan
            .links(extent.expr?)
            .into_iter()
            .find(|link| link.letter.is_none())?;
        let is_source =
            |item: &DraftItem| matches!(item, DraftItem::Value(slot, _) if *slot == link.slot);
        Some((self.0[..extent.item].iter().rposition(is_source)?, link))
    }

    /// The draft without `lines` of an extent. Other extents that the same value states shrink too: the
    /// board's other axis from `across` on, and the rest from `lines.start` on.
    pub fn cut(
        &self,
        extent: Extent<'a>,
        lines: Range<usize>,
        across: usize,
        plan: &InputPlan<'a>,
    ) -> Option<Self> {
        let mut draft = self.clone();
        let mut spots = Vec::new();
        draft.move_coordinates(plan, |_, _, at| {
            spots.push(at);
            None
        });
        let mut cuts = vec![(extent, lines.clone())];
        if extent.expr.is_some() {
            let (source, link) = self.length_source(&extent, plan)?;
            let mut scope = DraftScope::new(plan, &Clock::default());
            (0..extent.item).for_each(|item| self.replay(item, &mut scope));
            let number = scope.solve(link, (extent.length - lines.len()) as i64)?;
            draft.0[source] = DraftItem::Value(link.slot, Datum::Number(number));
            let is_next =
                |item: &DraftItem| matches!(item, DraftItem::Value(slot, _) if *slot == link.slot);
            let affected = (source + 1..self.0.len()).take_while(|&item| !is_next(&self.0[item]));
            cuts.clear();
            scope.set(link.slot, Datum::Number(number));
            for other in affected.flat_map(|item| self.extents_at(item)) {
                let is_affected =
                    |expr: &&'a _| plan.links(expr).iter().any(|other| other.slot == link.slot);
                let Some(expr) = other.expr.filter(is_affected) else {
                    continue;
                };
                let left = usize::try_from(scope.number(expr)?).ok()?;
                let is_across = other.item == extent.item && other.measure != extent.measure;
                let first = if is_across { across } else { lines.start }.min(left);
                cuts.push((other, first..first + other.length.checked_sub(left)?));
            }
            cuts.retain(|(_, lines)| !lines.is_empty());
            // If nothing is removed, the input is no smaller.
            cuts.first()?;
        }
        let (axes, loops): (Vec<_>, Vec<_>) = cuts
            .into_iter()
            .partition(|(axis, _)| (axis.measure as usize) < 3);
        for (axis, lines) in &axes {
            draft.cut_board(axis.item, axis.measure, lines)?;
        }
        let mut spots = spots.into_iter();
        draft.move_coordinates(plan, |board, coordinate, _| {
            let at = spots.next()??;
            let cut = axes
                .iter()
                .find(|(axis, _)| axis.item == board && axis.measure as usize == coordinate.axis);
            Some(cut.map_or(at, |(axis, lines)| {
                let gone = (at - lines.start as i64).clamp(0, lines.len() as i64);
                (at - gone).min((axis.length - lines.len()) as i64 - 1)
            }))
        });
        for (records, lines) in loops.into_iter().rev() {
            let rounds = draft.rounds(records.item);
            draft
                .0
                .drain(rounds.get(lines.start)?.start..rounds.get(lines.end - 1)?.end);
        }
        Some(draft)
    }

    fn cut_board(&mut self, item: usize, axis: Measure, lines: &Range<usize>) -> Option<()> {
        let DraftItem::Board(_, size, cells) = &mut self.0[item] else {
            return None;
        };
        let mut sides = lengths(*size);
        let length = sides[axis as usize];
        let stride = sides[axis as usize + 1..].iter().product::<usize>();
        let mut ranks = 0..;
        cells.retain(|_| {
            ranks
                .next()
                .is_some_and(|rank| !lines.contains(&(rank / stride % length)))
        });
        sides[axis as usize] = Some(length - lines.len()).filter(|&left| left > 0)?;
        *size = size_of(sides);
        Some(())
    }

    /// Calls `place` for each coordinate that is read, with its board's index and its position along its
    /// axis. If `place` returns a position, the coordinate is changed to it.
    pub fn move_coordinates(
        &mut self,
        plan: &InputPlan<'a>,
        mut place: impl FnMut(usize, Coordinate, Option<i64>) -> Option<i64>,
    ) {
        let mut scope = DraftScope::new(plan, &Clock::default());
        let mut board = 0;
        let mut waiting = Vec::new();
        for index in 0..self.0.len() {
            self.replay(index, &mut scope);
            match self.0[index] {
                DraftItem::Board(..) => board = index,
                DraftItem::Value(slot, _) if plan.values[slot].precedes_board => {
                    waiting.push(index);
                    continue;
                }
                DraftItem::Value(..) => waiting.push(index),
                _ => continue,
            }
            for index in waiting.drain(..) {
                self.replay(index, &mut scope);
                let DraftItem::Value(slot, datum) = &mut self.0[index] else {
                    continue;
                };
                let Role::Coordinates(coordinates) = &plan.values[*slot].role else {
                    continue;
                };
                for &coordinate in coordinates {
                    // The rules may pick this item by any index, so the list is filled with copies of it.
                    if let (None, Some(&Op::Read(list))) = (
                        coordinate.link.letter,
                        coordinate.link.leaf.args.first().map(|list| &list.op),
                    ) {
                        scope.set(list, Datum::List(vec![datum.clone(); MOST_INDEXED].into()));
                    }
                    let at = place(board, coordinate, scope.number(coordinate.link.whole));
                    let Some(number) = at.and_then(|at| scope.solve(coordinate.link, at)) else {
                        continue;
                    };
                    match (coordinate.link.letter, &mut *datum) {
                        (Some(letter), Datum::List(letters)) if letter < letters.len() => {
                            std::sync::Arc::make_mut(letters)[letter] = Datum::Number(number);
                        }
                        (None, Datum::Number(old)) => *old = number,
                        _ => {}
                    }
                }
            }
        }
    }
}
