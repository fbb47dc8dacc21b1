//! The moves that a kernel leaves to `Moves`, such as `to any`.

use smallvec::SmallVec;

use super::run::{LoweredSearch, Offer};
use super::{Interruption, Reached};
use crate::base::meter::Account;
use crate::engine::lowered::lower::{DEFERRED, KEYS, Lowered};
use crate::semantics::moves::{Moves, Position, Pruning, VariantId};

struct CheapestOnly;

impl Pruning for CheapestOnly {
    const CHEAPEST_ONLY: bool = true;
}

impl LoweredSearch<'_, '_> {
    /// Makes the moves that the kernel left to `Moves`, and visits their landings.
    #[inline]
    pub(super) fn make_deferred(
        &mut self,
        moves: &mut Moves,
        visit: impl FnMut(&mut Self, Offer) -> Result<(), Interruption>,
    ) -> Result<(), Interruption> {
        if self.memory.list(DEFERRED).is_empty() {
            return Ok(());
        }
        self.make_each_deferred(moves, visit)
    }

    #[inline(never)]
    fn make_each_deferred(
        &mut self,
        moves: &mut Moves,
        mut visit: impl FnMut(&mut Self, Offer) -> Result<(), Interruption>,
    ) -> Result<(), Interruption> {
        let records: SmallVec<[u64; 24]> = self.memory.list(DEFERRED).into();
        self.memory.clear(DEFERRED);
        let mut landings = std::mem::take(&mut self.scratch.landings);
        for &[node, variant, cost] in records.as_chunks().0 {
            let Lowered {
                geometry, packing, ..
            } = &*self.lowered;
            let key = packing.key(node, self.memory.table(KEYS).items());
            let from = Position {
                cell: geometry.cell(self.cell_index(node)),
                state: packing.decode_state(node, key, geometry, self.universes, moves)?,
                cost: cost as i64,
            };
            moves
                .make(
                    VariantId::new(variant as usize),
                    from,
                    &CheapestOnly,
                    &mut landings,
                )
                .map_err(Self::interruption_for)?;
            moves.meter_mut().charge(
                Account::Search,
                self.bytes() + landings.len() * 2 * size_of::<Offer>(),
            )?;
            for landing in &landings {
                let next = moves.after(from, landing);
                if next.cost as u64 <= self.limit {
                    self.admit_cost(next.cost as u64)?;
                    let at = Reached {
                        cost: next.cost as u64,
                        node: self.node_of(next, moves)?,
                    };
                    visit(self, Offer { at, parent: node })?;
                }
            }
        }
        self.scratch.landings = landings;
        Ok(())
    }

    /// Hands a fault in the rules over to the plain search, which reports it only if it really meets it.
    fn interruption_for(fault: crate::base::error::Fault) -> Interruption {
        if crate::base::meter::is_exhaustion(&fault) {
            Interruption::Fault(fault)
        } else {
            Interruption::Unfit
        }
    }
}
