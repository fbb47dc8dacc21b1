//! Checks what destructible tiles become, and decides which changes to the board the search must remember.

use super::{Checked, Checker, Reported};
use crate::base::error::Fault;
use crate::lang::analysis::reason_to_remember;
use crate::lang::model::expr::{Fact, Op};
use crate::lang::model::{Finding, Model, TileId};

impl Checker<'_> {
    /// Whatever a destroyed tile becomes must be enterable in the end.
    pub(super) fn check_chains(&mut self, model: &Model) -> Checked<()> {
        if !self.faults.is_empty() {
            return Err(Reported);
        }
        for tile in model.tiles.iter().filter(|tile| tile.destruction.is_some()) {
            let chain = std::iter::successors(Some(tile), |tile| {
                Some(&model.tiles[tile.destruction.as_ref()?.into])
            });
            let end = chain
                .take(model.tiles.len() + 1)
                .find(|tile| tile.destruction.is_none());
            if end.is_none_or(|end| end.solid) {
                let fault = Fault::at(
                    tile.span,
                    format!(
                        "destroying `{}` never leaves a tile that can be entered",
                        tile.name
                    ),
                );
                self.report(
                    fault
                        .label("destructible")
                        .help("after `into`, name a tile that is not solid"),
                );
            }
        }
        if self.faults.is_empty() {
            Ok(())
        } else {
            Err(Reported)
        }
    }

    /// Decides it for the file's search and for each named one. It depends on what is asked of them, so it comes last.
    pub(super) fn decide_what_is_remembered(&mut self, model: &mut Model) {
        let sees_all_routes = [Fact::Routes, Fact::Cheapest]
            .iter()
            .any(|&fact| model.prints(&Op::Fact(fact)))
            || model.prints(&Op::RoutesModulo);
        self.remember_if_needed(model, sees_all_routes);
        for search in &mut model.searches {
            let sees_all_routes = [Finding::Routes, Finding::RoutesModulo, Finding::Cheapest]
                .iter()
                .any(|finding| search.asked.contains(finding));
            self.remember_if_needed(&mut search.model, sees_all_routes);
        }
    }

    fn remember_if_needed(&mut self, model: &mut Model, sees_all_routes: bool) {
        let destructible =
            TileId::all(&model.tiles).filter(|&id| model.tiles[id].destruction.is_some());
        let reasons: Vec<_> = destructible
            .map(|id| (id, reason_to_remember(model, id, sees_all_routes)))
            .collect();
        // Remembering one tile adds state, and with state a route may gain by coming back to any other.
        let shared = reasons
            .iter()
            .any(|(_, reason)| reason.is_some())
            .then_some("another destroyed tile is remembered");
        for (id, reason) in reasons {
            let Some(reason) = reason.or(shared) else {
                continue;
            };
            let tile = &mut model.tiles[id];
            if let Some(destruction) = &mut tile.destruction {
                destruction.remembered = Some(reason);
            }
            self.warn(
                Fault::at(
                    tile.span,
                    format!(
                        "each destroyed `{}` must be remembered, because {reason}",
                        tile.name
                    ),
                )
                .label("the search can grow exponentially in the number of these")
                .help("if no route gains by coming back, give the tile a plain `cost` instead"),
            );
        }
        if let Some(reason) = shared {
            model.remember_destroyed_tiles(reason);
        }
        let change = model.block_steps().find(|step| step.changes_board());
        if let Some(span) = change.map(|step| step.exprs()[0].span) {
            model.keep_changed_cells(span);
        }
    }
}
