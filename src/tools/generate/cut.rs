//! Takes lines out of a board, or rounds out of a loop, and puts right what states their number.

use std::ops::Range;

use super::draft::{Draft, Extent, Item, lengths, size_of};
use super::parts::Measure;
use super::plan::{Coordinate, Plan, Role};
use super::scope::{Link, Scope};
use crate::base::meter::Clock;
use crate::lang::model::expr::Op;
use crate::semantics::eval::Datum;

/// A coordinate that is picked from further along a list is left where it is.
const MOST_INDEXED: usize = 64;

impl<'a> Draft<'a> {
    /// The item whose value gives an extent its length.
    fn governor(&self, extent: &Extent<'a>, plan: &Plan<'a>) -> Option<(usize, Link<'a>)> {
        let link = plan
            .links(extent.expr?)
            .into_iter()
            .find(|link| link.letter.is_none())?;
        let is_own = |item: &Item| matches!(item, Item::Value(slot, _) if *slot == link.slot);
        Some((self.0[..extent.item].iter().rposition(is_own)?, link))
    }

    /// The draft without `lines` of an extent. Whatever else the same value measures loses its share:
    /// the columns of a square from `across` on, and anything else at the same place.
    pub fn cut(
        &self,
        extent: Extent<'a>,
        lines: Range<usize>,
        across: usize,
        plan: &Plan<'a>,
    ) -> Option<Self> {
        let mut draft = self.clone();
        let mut spots = Vec::new();
        draft.move_coordinates(plan, |_, _, at| {
            spots.push(at);
            None
        });
        let mut cuts = vec![(extent, lines.clone())];
        if extent.expr.is_some() {
            let (governor, link) = self.governor(&extent, plan)?;
            let mut scope = Scope::new(plan, &Clock::default());
            (0..extent.item).for_each(|item| self.replay(item, &mut scope));
            let number = scope.solve(link, (extent.length - lines.len()) as i64)?;
            draft.0[governor] = Item::Value(link.slot, Datum::Number(number));
            let is_next = |item: &Item| matches!(item, Item::Value(slot, _) if *slot == link.slot);
            let governed = (governor + 1..self.0.len()).take_while(|&item| !is_next(&self.0[item]));
            cuts.clear();
            scope.set(link.slot, Datum::Number(number));
            for own in governed.flat_map(|item| self.extents_at(item)) {
                let is_governed =
                    |expr: &&'a _| plan.links(expr).iter().any(|own| own.slot == link.slot);
                let Some(expr) = own.expr.filter(is_governed) else {
                    continue;
                };
                let left = usize::try_from(scope.number(expr)?).ok()?;
                let is_across = own.item == extent.item && own.measure != extent.measure;
                let first = if is_across { across } else { lines.start }.min(left);
                cuts.push((own, first..first + own.length.checked_sub(left)?));
            }
            cuts.retain(|(_, lines)| !lines.is_empty());
            // Another value alone would be no smaller.
            cuts.first()?;
        }
        let (axes, loops): (Vec<_>, Vec<_>) = cuts
            .into_iter()
            .partition(|(own, _)| (own.measure as usize) < 3);
        for (own, lines) in &axes {
            draft.cut_board(own.item, own.measure, lines)?;
        }
        let mut spots = spots.into_iter();
        draft.move_coordinates(plan, |board, coordinate, _| {
            let at = spots.next()??;
            let cut = axes
                .iter()
                .find(|(own, _)| own.item == board && own.measure as usize == coordinate.axis);
            Some(cut.map_or(at, |(own, lines)| {
                let gone = (at - lines.start as i64).clamp(0, lines.len() as i64);
                (at - gone).min((own.length - lines.len()) as i64 - 1)
            }))
        });
        for (own, lines) in loops.into_iter().rev() {
            let rounds = draft.rounds(own.item);
            draft
                .0
                .drain(rounds.get(lines.start)?.start..rounds.get(lines.end - 1)?.end);
        }
        Some(draft)
    }

    fn cut_board(&mut self, item: usize, axis: Measure, lines: &Range<usize>) -> Option<()> {
        let Item::Board(_, size, cells) = &mut self.0[item] else {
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

    /// Shows `place` each coordinate, with its board's item and how far along its axis it is, and moves it as told.
    pub fn move_coordinates(
        &mut self,
        plan: &Plan<'a>,
        mut place: impl FnMut(usize, Coordinate, Option<i64>) -> Option<i64>,
    ) {
        let mut scope = Scope::new(plan, &Clock::default());
        let mut board = 0;
        let mut waiting = Vec::new();
        for index in 0..self.0.len() {
            self.replay(index, &mut scope);
            match self.0[index] {
                Item::Board(..) => board = index,
                Item::Value(slot, _) if plan.values[slot].precedes_board => {
                    waiting.push(index);
                    continue;
                }
                Item::Value(..) => waiting.push(index),
                _ => continue,
            }
            for index in waiting.drain(..) {
                self.replay(index, &mut scope);
                let Item::Value(slot, datum) = &mut self.0[index] else {
                    continue;
                };
                let Role::Coordinates(coordinates) = &plan.values[*slot].role else {
                    continue;
                };
                for &coordinate in coordinates {
                    // An item of a list may be the one that the rules pick, whichever index they use.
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
                        (None, Datum::Number(own)) => *own = number,
                        _ => {}
                    }
                }
            }
        }
    }
}
