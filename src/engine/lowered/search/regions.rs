//! Floods one region after another, with the same labels. The precondition is `analysis::one_visit_is_enough`.

use std::sync::Arc;

use super::run::{LoweredSearch, Offer};
use super::{Interruption, Reached};
use crate::Cell;
use crate::engine::lowered::lower::{FRESH, LABELS, LoweredPlan, TIME};
use crate::semantics::eval::Regions;
use crate::semantics::moves::Moves;

impl LoweredSearch<'_> {
    pub(super) fn regions(&mut self, moves: &mut Moves) -> Result<Regions, Interruption> {
        let board = Arc::clone(moves.board());
        let mut regions = Regions::none(board.size, moves.meter_mut())?;
        self.scratch.labels.give_up();
        self.memory.set_param(TIME, 1);
        let mut flooded = Ok(());
        let place = *moves.start_place();
        place.visit(&board, |cell| {
            if regions.index(cell).is_none() {
                flooded = self.flood(cell, &mut regions, moves);
            }
            flooded.is_ok()
        });
        flooded.map(|()| regions)
    }

    fn flood(
        &mut self,
        start: Cell,
        regions: &mut Regions,
        moves: &mut Moves,
    ) -> Result<(), Interruption> {
        let mut is_start = false;
        moves.starts_on(start, &mut 0, &mut |_, _| {
            is_start = true;
            Ok(())
        })?;
        if !is_start {
            return Ok(());
        }
        let geometry = self.lowered.geometry;
        // A start may be a wall, whose label is marked.
        (self.memory.table_mut(LABELS)).set(geometry.index(start), LoweredPlan::START_TAG.into());
        self.memory.push(FRESH, &[geometry.index(start) as u64]);
        let mut has_claimed = false;
        while !self.memory.list(FRESH).is_empty() {
            let fresh = self.take_fresh();
            for &node in fresh.words() {
                has_claimed |= regions.claim(geometry.cell(node as usize));
            }
            for batch in fresh.words().chunks(self.lowered.expanders[0].batch_size()) {
                self.expand(0, batch, 1, moves)?;
                self.land_on_targets(0, Some(1), moves)?;
                self.make_deferred(moves, |search, Offer { at, parent }| {
                    let at = Reached { cost: 1, ..at };
                    search.offer(Offer { at, parent })
                })?;
            }
            self.recycle(fresh);
        }
        regions.count += usize::from(has_claimed);
        Ok(())
    }
}
