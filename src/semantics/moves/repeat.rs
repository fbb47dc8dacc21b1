//! Moves that take more than one step: slides and riders.

use std::ops::RangeInclusive;

use rustc_hash::FxHashSet;

use super::step::{Ground, TakenStep, Walk};
use super::{Cause, Moves, Pruning, Variant, VariantId};
use crate::Cell;
use crate::base::cell::Offset;
use crate::base::error::Fault;
use crate::base::limits;
use crate::base::shortcut::Shortcuts;
use crate::lang::model::expr::Expr;
use crate::lang::model::{Move, To};
use crate::semantics::eval::Stop;
use crate::semantics::eval::heap::NEVER;

/// Looking at the cells passed costs more than it saves on a ride this short.
const SHORT_RIDE: i64 = 4;

impl Moves<'_> {
    /// How many steps a counted `repeat` may take.
    pub(super) fn range(
        &mut self,
        least: &Expr,
        most: Option<&Expr>,
    ) -> Result<RangeInclusive<i64>, Stop> {
        let fewest = self.machine.integer(least)?;
        if fewest < 0 {
            let fault = Fault::at(least.span, format!("a move cannot take {fewest} steps"));
            return Err(fault.label("negative").into());
        }
        let most = match most {
            Some(most) => self.machine.value(most)?,
            None => NEVER,
        };
        Ok(fewest..=if most == NEVER { i64::MAX } else { most })
    }

    /// The step from where a walk has come to, if it is legal.
    fn next_step(&mut self, walk: &Walk) -> Result<Option<TakenStep>, Stop> {
        let from = walk.last.there;
        let there = self.next_cell(walk.variant, from)?;
        self.step(self.variant(walk.variant).rule, from, there)
    }

    /// No move goes on from outside, or from a tile that it has to destroy.
    fn is_dead_end(&self, ground: Ground) -> bool {
        match ground {
            Ground::Tile(tile) => self.model().solid.has(tile),
            Ground::Outside => true,
            Ground::Same => false,
        }
    }

    pub(super) fn slide(
        &mut self,
        variant: VariantId,
        origin: Cell,
        test: Option<&Expr>,
    ) -> Result<(), Stop> {
        let mut walk = Walk::empty(variant, origin);
        // Brent's method: a slide that meets its checkpoint again is endless.
        let mut checkpoint = origin;
        while let Some(step) = self.next_step(&walk)? {
            walk.extend(step)?;
            if self.is_dead_end(step.ground) || !self.holds_if_any(test)? {
                break;
            }
            if step.there == checkpoint {
                self.refuse(self.variant(variant).rule.span, |_| Cause::EndlessSlide);
                return Ok(());
            }
            if walk.steps.count_ones() == 1 {
                checkpoint = step.there;
            }
        }
        if walk.steps > 0 {
            self.forget_reasons();
            self.finish(&walk)?;
        }
        Ok(())
    }

    fn holds_if_any(&mut self, test: Option<&Expr>) -> Result<bool, Stop> {
        test.map_or(Ok(true), |test| self.machine.test(test))
    }

    pub(super) fn ride(
        &mut self,
        variant: VariantId,
        origin: Cell,
        range: RangeInclusive<i64>,
        pruning: &impl Pruning,
    ) -> Result<(), Stop> {
        let &Variant {
            rule,
            offset,
            may_stop_early,
            ..
        } = self.variant(variant);
        let (least, most) = range.into_inner();
        let mut walk = Walk::empty(variant, origin);
        if least == 0 && most >= 0 {
            self.finish(&walk)?;
        }
        let may_stop_early = may_stop_early && most > SHORT_RIDE;
        let can_loop =
            self.model().wraps() || offset == Offset::STAY || matches!(rule.to, To::Cell(_));
        // The cells left by steps on which the move could have ended. Leaving one again adds nothing new.
        let mut left = FxHashSet::default();
        for steps in 1..=most {
            if can_loop && steps >= least {
                if left.len() == left.capacity() {
                    // The set is about to be copied into one of twice the size.
                    self.meter().afford(3 * left.len() * size_of::<Cell>())?;
                }
                if !left.insert(walk.last.there) {
                    break;
                }
            } else if can_loop && steps > limits::LOOPING_STEPS {
                return Err(too_many_steps(rule).into());
            }
            let Some(step) = self.next_step(&walk)? else {
                break;
            };
            walk.extend(step)?;
            if steps >= least && pruning.only().is_none_or(|only| only == step.there) {
                self.finish(&walk)?;
            }
            if self.is_dead_end(step.ground) {
                break;
            }
            if may_stop_early
                && pruning.covers(step.there, walk.paid)
                && self.shortcuts().take(Shortcuts::RIDER_STOP)
            {
                break;
            }
        }
        Ok(())
    }
}

fn too_many_steps(rule: &Move) -> Fault {
    let message = format!(
        "`{}` must take more than the limit of {} steps",
        rule.name,
        limits::LOOPING_STEPS
    );
    Fault::at(rule.span, message)
        .label("goes round and round")
        .limit()
}
