//! Gives each `map` its offsets, and keeps the maps of a board for its next case.

use super::Moves;
use super::variant::offsets;
use crate::base::error::Fault;
use crate::base::shortcut::Shortcuts;
use crate::lang::analysis::Inputs;

impl Moves<'_> {
    pub(super) fn begin_maps(&mut self) -> Result<(), Fault> {
        let model = self.model();
        let board = self.board().id;
        if model.maps.is_empty()
            || self.mapped_board == Some(board) && self.shortcuts().take(Shortcuts::REUSED_MAPS)
        {
            return Ok(());
        }
        self.mapped_board = None;
        let mut all = Vec::new();
        for map in &model.maps {
            all.push(
                offsets(&map.offsets, &mut self.machine)?
                    .into_keys()
                    .collect(),
            );
        }
        self.machine.begin_maps(all);

        let offsets = model
            .maps
            .iter()
            .flat_map(|map| &map.offsets)
            .map(|offsets| offsets.expr());
        let margin = model.margin.iter().map(|(width, _)| width);
        if Inputs::of(offsets.chain(margin)).slots.is_empty() {
            self.mapped_board = Some(board);
        }
        Ok(())
    }
}
