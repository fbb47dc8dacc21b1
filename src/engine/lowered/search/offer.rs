//! Offers a node to its label, as a kernel would.

use super::Interruption;
use super::run::{LoweredSearch, NO_PARENT, Offer};
use crate::engine::lowered::kernel::Label;
use crate::engine::lowered::lower::{COUNTS, FRESH, LABELS, Labels, QueueKind};

impl LoweredSearch<'_> {
    /// The label that an offer leaves, as a kernel would. `None` if it is left only when the node is settled.
    #[inline(always)]
    fn label(&self, Offer { at, parent }: Offer) -> Result<Option<Label<i64>>, Interruption> {
        let table = LABELS;
        let index = self.lowered.packing.label(at.node) as i64;
        let tag = self.tag.into();
        Ok(Some(match self.plan().labels {
            Labels::Bytes => Label::Claim { table, index, tag },
            Labels::Bits => Label::Bit { table, index },
            Labels::Tallies => Label::Tally {
                table,
                index,
                tag,
                counts: COUNTS,
                amount: self.routes_through(parent)?,
            },
            Labels::Costs(width) | Labels::CountedCosts(width) => Label::Raise {
                table,
                width,
                index,
                value: width.greatest() - at.cost as i64,
            },
            Labels::Budgets(_) if self.plan().search_keeps_reserves => return Ok(None),
            Labels::Budgets(width) => Label::Raise {
                table,
                width,
                index,
                value: self.lowered.packing.reserve(at.node) as i64,
            },
        }))
    }

    /// How many routes an offer brings.
    fn routes_through(&self, parent: u64) -> Result<i64, Interruption> {
        if parent == NO_PARENT {
            return Ok(1);
        }
        let count = self.memory.table(COUNTS).get(parent as usize)?;
        match self.options.modulus {
            Some(_) if count as u64 == u64::MAX => Err(Interruption::Unfit),
            Some(modulus) => Ok((count as u64 % modulus as u64) as i64),
            None => Ok(count),
        }
    }

    /// Leaves the label, and says whether it passed.
    #[inline(always)]
    fn passes(&mut self, arrival: Offer) -> Result<bool, Interruption> {
        let Some(label) = self.label(arrival)? else {
            return Ok(true);
        };
        let passes = label.apply(self.memory)?;
        if let (
            Labels::CountedCosts(_),
            Label::Raise {
                table,
                width: _,
                index,
                value,
            },
        ) = (self.plan().labels, label)
            && self.memory.table(table).get(index as usize)? == value
        {
            if self.options.cheapest {
                let Offer { at, parent } = arrival;
                self.scratch.edges.push([at.node, parent, at.cost]);
            }
            let more = self.routes_through(arrival.parent)? as u64;
            let count = &mut self.memory.table_mut(COUNTS).items_mut::<u64>()[index as usize];
            *count = if passes {
                more
            } else {
                count.saturating_add(more)
            };
        }
        Ok(passes)
    }

    /// Adds a record to `FRESH`, as a kernel would.
    #[inline(always)]
    fn push_fresh(&mut self, Offer { at, parent }: Offer) {
        match (&self.plan().queue, self.plan().has_parent_in_record()) {
            (QueueKind::Levels(_), false) => self.memory.push(FRESH, &[at.node]),
            (QueueKind::Levels(_), true) => self.memory.push(FRESH, &[at.node, parent]),
            (QueueKind::Buckets { shift: _ }, false) => {
                self.memory.push(FRESH, &[at.node, at.cost])
            }
            (QueueKind::Buckets { shift: _ }, true) => {
                self.memory.push(FRESH, &[at.node, at.cost, parent])
            }
        }
    }

    #[inline(always)]
    pub(super) fn offer(&mut self, arrival: Offer) -> Result<(), Interruption> {
        if self.passes(arrival)? {
            self.push_fresh(arrival);
        }
        Ok(())
    }
}
