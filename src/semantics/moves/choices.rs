//! `from any` and `choose`, which try a move with each of their items.

use super::{Cause, Moves, Pruning, VariantId};
use crate::Cell;
use crate::base::error::Fault;
use crate::base::limits;
use crate::lang::model::Choice;
use crate::semantics::eval::Stop;

impl Moves<'_> {
    /// Adds the landings for each way to make these choices. `ways` is about how many the earlier ones have.
    pub(super) fn make_choices(
        &mut self,
        variant: VariantId,
        choices: &[Choice],
        ways: u64,
        here: Cell,
        pruning: &impl Pruning,
    ) -> Result<(), Stop> {
        let Some((choice, later)) = choices.split_first() else {
            return self.make_chosen(variant, here, pruning);
        };
        self.begin_move(variant, here);
        let each = &choice.items;
        let (items, count) = self.machine.items(each.over, &each.args)?;
        let ways = if choice.is_origin {
            ways
        } else {
            ways.saturating_mul(count)
        };
        if ways > limits::CHOICES {
            let message = format!(
                "this move has more than the limit of {} choices",
                limits::CHOICES
            );
            return Err(Fault::at(each.span, message)
                .label("too many")
                .limit()
                .into());
        }
        if count == 0 && self.is_tracing() {
            self.refuse(each.span, |_| Cause::NoChoice);
            self.end_attempt(variant, here, false)?;
        }
        for index in 0..count {
            self.meter_mut().tick(1)?;
            let item = self.machine.nth_item(&items, index, each.span)?;
            self.machine.set_local(each.local, item);
            let here = if choice.is_origin {
                self.machine.heap().cell(item)
            } else {
                here
            };
            self.make_choices(variant, later, ways, here, pruning)?;
        }
        Ok(())
    }
}
