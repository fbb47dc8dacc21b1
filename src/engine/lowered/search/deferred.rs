//! The moves that a kernel leaves to `Moves`, since a term of theirs cannot be lowered.

use smallvec::SmallVec;

use super::run::{LoweredSearch, Offer};
use super::{Interruption, Reached};
use crate::base::meter::Account;
use crate::engine::lowered::lower::{DEFERRED, KEYS, Lowered, unless_exhausted};
use crate::semantics::moves::{Exhaustive, Moves, Position, VariantId};

impl LoweredSearch<'_> {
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
            let from = self.position(Reached { cost, node }, moves)?;
            moves
                .make(
                    VariantId::new(variant as usize),
                    from,
                    &Exhaustive,
                    &mut landings,
                )
                .map_err(unless_exhausted)?;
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

    /// A cell outside is somewhere on the padded board.
    pub(super) fn position(
        &self,
        at: Reached,
        moves: &mut Moves,
    ) -> Result<Position, Interruption> {
        let Lowered {
            geometry, packing, ..
        } = &*self.lowered;
        let key = packing.key(at.node, self.memory.table(KEYS).items());
        Ok(Position {
            cell: packing.cell_of(at.node, key, geometry),
            state: packing.decode_state(at.node, key, geometry, self.universes, moves)?,
            cost: at.cost as i64,
        })
    }
}
