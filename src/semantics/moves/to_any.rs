//! `to any`, which tries each target in turn.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Moves, Pruning, VariantId};
use crate::Cell;
use crate::base::error::Fault;
use crate::base::meter::Account;
use crate::lang::model::Tiles;
use crate::semantics::eval::Stop;

/// The cells on which a `to any` of these tiles may land, in reading order.
pub type Targets = FxHashMap<Tiles, Arc<Vec<Cell>>>;

impl Moves<'_> {
    pub(super) fn land_on_any(
        &mut self,
        variant: VariantId,
        tiles: &Tiles,
        here: Cell,
        pruning: &impl Pruning,
    ) -> Result<(), Stop> {
        if let Some(only) = pruning.only() {
            return self.try_target(variant, tiles, here, only);
        }
        for &there in self.target_cells(tiles)?.iter() {
            self.try_target(variant, tiles, here, there)?;
        }
        Ok(())
    }

    fn try_target(
        &mut self,
        variant: VariantId,
        tiles: &Tiles,
        here: Cell,
        there: Cell,
    ) -> Result<(), Stop> {
        self.meter_mut().tick(1)?;
        if there != here && self.board().size.contains(there) && self.machine.is(there, tiles)? {
            self.single_step(variant, here, there)?;
        }
        Ok(())
    }

    /// The cells that are of these tiles, or may come to be.
    fn target_cells(&mut self, tiles: &Tiles) -> Result<Arc<Vec<Cell>>, Fault> {
        if let Some(cells) = self.targets.get(tiles) {
            return Ok(Arc::clone(cells));
        }
        let wanted = self.model().possible_sources(tiles);
        let mut count = 0;
        self.board().find(&wanted, self.machine.alphabet(), |_| {
            count += 1;
            true
        });
        self.meter_mut()
            .charge_more(Account::Targets, count * size_of::<Cell>())?;
        let cells = Arc::new(self.board().all(&wanted, self.machine.alphabet()));
        self.targets.insert(*tiles, Arc::clone(&cells));
        Ok(cells)
    }
}
