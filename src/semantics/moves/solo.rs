//! Remembers where a `to any` takes one piece, wherever the others stand.
//!
//! If no clause looks at the other pieces, they matter only by being in the way. Many positions share a
//! piece's cell and the declared states, and its clauses then run once for them all.

use std::ops::Range;

use smallvec::SmallVec;

use super::{Landing, Moves, VariantId};
use crate::Cell;
use crate::base::meter::Account;
use crate::lang::model::Tiles;
use crate::semantics::eval::Stop;
use crate::semantics::eval::heap::{Interner, Packed};

/// What is remembered may take one part in this many of the memory limit. Past that, it is all forgotten.
const SHARE_OF_MEMORY: u64 = 8;

#[derive(Clone, Copy)]
enum Target {
    /// `values` is where those of the declared states begin, in `Solo::values`.
    Landing {
        there: Cell,
        cost: i64,
        values: usize,
    },
    /// Something stood in the way, so the clauses have not been run for it.
    Untried(Cell),
}

/// It holds for one search.
#[derive(Default)]
pub struct Solo {
    /// A variant, the piece's symbol and the rank of its cell, and then the declared states.
    sources: Interner,
    /// By source, its targets in reading order. Those that the clauses refuse are left out.
    rows: Vec<Option<Range<usize>>>,
    targets: Vec<Target>,
    values: Vec<Packed>,
}

impl Solo {
    fn bytes(&self) -> usize {
        self.sources.bytes()
            + size_of_val(&self.rows[..])
            + size_of_val(&self.targets[..])
            + size_of_val(&self.values[..])
    }
}

impl Moves<'_> {
    /// Adds the landings of the piece that moves. The precondition is `analysis::ignores_other_pieces`.
    pub(super) fn land_solo(
        &mut self,
        variant: VariantId,
        tiles: &Tiles,
        here: Cell,
    ) -> Result<(), Stop> {
        if self.solo.bytes() as u64 > self.meter().allowed() / SHARE_OF_MEMORY {
            self.solo = Solo::default();
        }
        let declared = self.model().states.len();
        let mut source: SmallVec<[Packed; 8]> = SmallVec::from_slice(&[
            variant.index() as Packed,
            self.machine.moving_symbol()?,
            self.frame().rank(here) as Packed,
        ]);
        source.extend_from_slice(&self.machine.state()[..declared]);
        let source = self.solo.sources.intern(&source);
        self.solo.rows.resize(self.solo.sources.len(), None);
        let Some(row) = self.solo.rows[source].clone() else {
            self.solo.rows[source] = Some(self.try_and_remember(variant, tiles, here)?);
            return Ok(());
        };
        for target in row {
            match self.solo.targets[target] {
                Target::Untried(there) => self.try_target(variant, tiles, here, there)?,
                Target::Landing {
                    there,
                    cost,
                    values,
                } => {
                    if !self.machine.piece_fits(there)? {
                        continue;
                    }
                    self.machine.state_mut()[..declared]
                        .copy_from_slice(&self.solo.values[values..][..declared]);
                    self.machine.move_piece(there);
                    let state = self.intern_state();
                    self.take_state(self.current);
                    self.add_landing(Landing {
                        variant,
                        there,
                        state: state?,
                        cost,
                        steps: 1,
                    })?;
                }
            }
        }
        Ok(())
    }

    /// Adds the landings by running the clauses, and gives their row.
    fn try_and_remember(
        &mut self,
        variant: VariantId,
        tiles: &Tiles,
        here: Cell,
    ) -> Result<Range<usize>, Stop> {
        let declared = self.model().states.len();
        let cells = self.target_cells(tiles)?;
        let most_of_one = size_of::<Target>() + declared * size_of::<Packed>();
        let bytes = self.solo.bytes() + cells.len() * most_of_one;
        self.meter_mut().charge(Account::Solo, bytes)?;
        let first = self.solo.targets.len();
        for &there in cells.iter() {
            if !self.machine.piece_fits(there)? {
                self.solo.targets.push(Target::Untried(there));
                continue;
            }
            let before = self.landings.len();
            self.try_target(variant, tiles, here, there)?;
            if let Some(landing) = self.landings.get(before) {
                self.solo.targets.push(Target::Landing {
                    there,
                    cost: landing.cost,
                    values: self.solo.values.len(),
                });
                self.solo
                    .values
                    .extend(&self.states.values(landing.state)[..declared]);
            }
        }
        Ok(first..self.solo.targets.len())
    }
}
