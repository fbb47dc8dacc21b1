//! The way that a move takes over the board.

use super::scene::Scene;
use crate::base::cell::Offset;
use crate::solve::Way;
use crate::{Cell, Step};

impl Scene<'_> {
    /// How far a move goes, counted through any edge that joins the opposite one.
    pub fn travel(&self, step: &Step) -> Offset {
        let apart = |to: i64, from: i64| Some(to.saturating_sub(from));
        let direct = step.to.zip(step.from, apart).unwrap_or(Offset::STAY);
        let size = self.view.case.data.board.size;
        let shorter = |apart: i64, length: usize, wraps: bool| match length as i64 {
            length if wraps && apart.abs() > length / 2 => apart - apart.signum() * length,
            _ => apart,
        };
        match step.way {
            Way::Straight(offset, count) => offset
                .zip(offset, |length, _| length.checked_mul(count))
                .unwrap_or(direct),
            Way::Computed(1) => Offset::new(
                direct.level,
                shorter(direct.row, size.height, self.model.wrap_rows),
                shorter(direct.col, size.width, self.model.wrap_cols),
            ),
            Way::Computed(_) | Way::Warp | Way::Nowhere => direct,
        }
    }

    /// The offset of each of a move's steps, and their number, if they are all alike.
    pub fn stride(&self, step: &Step) -> Option<(Offset, i64)> {
        match step.way {
            Way::Straight(offset, count) => Some((offset, count)),
            Way::Computed(count) => {
                let travel = self.travel(step);
                let share = |length: i64, _| {
                    length
                        .checked_rem(count)
                        .filter(|&rest| rest == 0)
                        .map(|_| length / count)
                };
                Some((
                    travel
                        .zip(travel, share)
                        .filter(|each| count == 1 || each.reach() == 1)?,
                    count,
                ))
            }
            Way::Warp | Way::Nowhere => None,
        }
    }

    /// The cells that a repeating move passes without stopping.
    pub fn passed(&self, step: &Step) -> impl Iterator<Item = Cell> {
        let (offset, count) = self.stride(step).unwrap_or_default();
        let size = self.view.case.data.board.size;
        let wrapped = |at: i64, length: usize, wraps: bool| {
            if wraps {
                at.rem_euclid(length as i64)
            } else {
                at
            }
        };
        let next = move |cell: &Cell| {
            let Cell { level, row, col } = cell.plus(offset)?;
            let row = wrapped(row, size.height, self.model.wrap_rows);
            Some(Cell::new(
                level,
                row,
                wrapped(col, size.width, self.model.wrap_cols),
            ))
        };
        std::iter::successors(Some(step.from), next)
            .take((count as usize).min(self.frame().size.cells() + 1))
            .skip(1)
    }
}
