//! Whether a destroyed tile has to be remembered, or is only a surcharge.

use super::{Checked, Checker, Reported};
use crate::error::Fault;
use crate::model::expr::{Expr, Fact, Op, Uses};
use crate::model::{Finding, Model, TileId};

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

    /// For the file's own search and each named one, once all that is asked of them is known.
    pub(super) fn decide_what_is_remembered(&mut self, model: &mut Model) {
        let sees_all_routes = [Fact::Routes, Fact::Cheapest]
            .iter()
            .any(|&fact| model.prints(&Op::Fact(fact)));
        self.remember_if_needed(model, sees_all_routes);
        for search in &mut model.searches {
            let sees_all_routes = [Finding::Routes, Finding::Cheapest]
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
        // What is remembered is state, with which a route may gain by coming back to any tile.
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
    }
}

/// Memory matters only to a route that comes back to a cell, or looks at it from elsewhere.
fn reason_to_remember(model: &Model, id: TileId, sees_all_routes: bool) -> Option<&'static str> {
    let rubble = model.rubble(id);
    let tells_apart = |node: &Expr| match &node.op {
        Op::Scan(tiles) => tiles.has(id) != tiles.has(rubble),
        Op::Is(tiles) => node.args[0].op != Op::There && tiles.has(id) != tiles.has(rubble),
        Op::Value | Op::DefaultValue | Op::Symbol | Op::Cost => node.args[0].op != Op::There,
        Op::Wrap => false,
        op => op.uses().intersects(Uses::CELLS),
    };
    let reasons = [
        (!model.states.is_empty(), "the rules have state"),
        (model.has_forced_move(), "a move is forced"),
        (
            model.moves.iter().any(|rule| rule.repeats()),
            "a move repeats",
        ),
        (!model.tiles[id].guards.is_empty(), "the tile has a `when`"),
        (
            model
                .movement_exprs()
                .chain(model.query.goal.when())
                .flat_map(Expr::nodes)
                .any(tells_apart),
            "a clause looks at it",
        ),
        (
            sees_all_routes && may_be_entered_free(model, rubble),
            "every cheapest route is asked for, and one may come back to it at no cost",
        ),
    ];
    reasons
        .into_iter()
        .find(|(applies, _)| *applies)
        .map(|(_, reason)| reason)
}

fn may_be_entered_free(model: &Model, tile: TileId) -> bool {
    model.moves.iter().any(|rule| {
        let mut stated = rule.cost.iter().chain(&rule.cost_each).peekable();
        match stated.peek() {
            Some(_) => !stated.any(is_positive),
            None => !model.tiles[tile].cost.iter().all(is_positive),
        }
    })
}

/// Whether a cost is sure to be more than 0.
fn is_positive(cost: &Expr) -> bool {
    match cost.op {
        Op::Number(number) => number > 0,
        Op::Never => true,
        Op::If => cost.args[1..].iter().all(is_positive),
        _ => false,
    }
}
