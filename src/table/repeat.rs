//! Moves that take more than one step: slides and riders.

use rustc_hash::FxHashSet;

use super::mover::{Ground, Mover, Shortcuts, add_costs};
use super::variant::{SHORT_RIDE, Variant, VariantId};
use crate::cell::Offset;
use crate::error::Fault;
use crate::eval::heap::NEVER;
use crate::model::expr::Expr;
use crate::model::{Move, To};
use crate::{Cell, limits};

impl<'a> Mover<'a> {
    pub(super) fn range(&mut self, least: &Expr, most: Option<&Expr>) -> Result<(i64, i64), Fault> {
        let fewest = self.machine.integer(least)?;
        if fewest < 0 {
            return Err(
                Fault::at(least.span, format!("a move cannot take {fewest} steps"))
                    .label("negative"),
            );
        }
        let most = most.map_or(Ok(NEVER), |most| self.machine.word(most))?;
        Ok((fewest, if most == NEVER { i64::MAX } else { most }))
    }

    fn ends_ride(&self, ground: Ground) -> bool {
        match ground {
            Ground::Tile(tile) => self.machine.model.solid.has(tile),
            _ => ground == Ground::Outside,
        }
    }

    pub(super) fn slide(
        &mut self,
        rule: &'a Move,
        origin: Cell,
        test: Option<&Expr>,
    ) -> Result<(), Fault> {
        let (mut cell, mut paid, mut steps, mut last) = (origin, 0, 0_i64, None);
        // Brent's method: a slide that meets its checkpoint again is endless.
        let mut checkpoint = origin;
        loop {
            let there = self.aim_step(rule, cell)?;
            let Some((ground, cost)) = self.step(rule, cell, there)? else {
                break;
            };
            (last, cell, paid, steps) = (
                Some((cell, ground)),
                there,
                add_costs(paid, cost)?,
                steps + 1,
            );
            if self.ends_ride(ground) || !test.map_or(Ok(true), |test| self.machine.test(test))? {
                break;
            } else if cell == checkpoint {
                return Ok(());
            } else if steps.count_ones() == 1 {
                checkpoint = cell;
            }
        }
        let Some((from, ground)) = last else {
            return Ok(());
        };
        (self.machine.step_from, self.machine.there) = (from, cell);
        self.finish(rule, origin, ground, paid, steps)
    }

    pub(super) fn ride<S: Shortcuts>(
        &mut self,
        variant: VariantId,
        origin: Cell,
        (least, most): (i64, i64),
        shortcuts: &S,
    ) -> Result<(), Fault> {
        let Variant {
            rule,
            offset,
            prunable,
            ..
        } = self.variants[variant];
        if least == 0 && most >= 0 {
            self.finish(rule, origin, Ground::Same, 0, 0)?;
        }
        let can_loop =
            self.machine.model.wraps() || offset == Offset::STAY || matches!(rule.to, To::Cell(_));
        // The cells left by steps on which the move could have ended. Leaving one again adds nothing new.
        let mut left = FxHashSet::default();
        let (mut cell, mut paid) = (origin, 0);
        for steps in 1..=most {
            if can_loop && steps >= least && !left.insert(cell) {
                break;
            } else if can_loop && steps < least && steps > limits::LOOPING_STEPS {
                let message = format!(
                    "`{}` must take more than the limit of {} steps",
                    rule.name,
                    limits::LOOPING_STEPS
                );
                return Err(Fault::at(rule.span, message)
                    .label("goes round and round")
                    .limit());
            }
            let there = self.aim_step(rule, cell)?;
            let Some((ground, cost)) = self.step(rule, cell, there)? else {
                break;
            };
            (cell, paid) = (there, add_costs(paid, cost)?);
            if steps >= least && shortcuts.only().is_none_or(|only| only == cell) {
                self.finish(rule, origin, ground, paid, steps)?;
            }
            if self.ends_ride(ground)
                || prunable && most > SHORT_RIDE && shortcuts.covers(cell, paid)
            {
                break;
            }
        }
        Ok(())
    }
}
