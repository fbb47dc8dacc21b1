//! Finds the costs and moves that can change no answer.

use rustc_hash::FxHashSet;

use crate::base::error::{Fault, Span};
use crate::lang::analysis::{changes_state, pays_tile_cost};
use crate::lang::model::expr::{Expr, Op};
use crate::lang::model::{Model, Move, TileId, Tiles, To};

/// Warns of each tile's `cost` that neither the file's own search nor a named one pays.
pub fn unpaid_costs(model: &Model) -> Vec<Fault> {
    let named = model.searches.iter().map(|search| &search.model);
    let mut costs = Vec::new();
    // The tiles that need no warning: their cost is paid, or they have had one.
    let mut settled: FxHashSet<Span> = FxHashSet::default();
    for puzzle in [model].into_iter().chain(named) {
        let looks_up_costs = (puzzle.clone().exprs_mut())
            .iter()
            .any(|expr| expr.mentions(&Op::Cost));
        for (id, tile) in TileId::each(&puzzle.tiles) {
            let Some(cost) = &tile.cost else { continue };
            if looks_up_costs || is_paid(id, puzzle) {
                settled.insert(tile.span);
            }
            costs.push((tile, cost));
        }
    }
    let unpaid = costs.iter().filter(|(tile, _)| settled.insert(tile.span));
    unpaid
        .map(|(tile, cost)| {
            let help = if tile.solid {
                "no move enters a `solid` tile; remove that word, or the `cost`"
            } else {
                "a move's own `cost` replaces the tile's; to pay both, write `cost 10 + there.cost` in the move"
            };
            Fault::at(cost.span, format!("the `cost` of `{}` is never paid", tile.name))
                .label("has no effect")
                .help(help)
        })
        .collect()
}

fn is_paid(tile: TileId, model: &Model) -> bool {
    let has_default_cost = |rule: &&Move| pays_tile_cost(rule) && !rule.goes_nowhere();
    // A move that destroys a tile pays for the one that is left.
    let ends = TileId::all(&model.tiles).filter(|&end| model.rubble(end) == tile);
    let ends: u128 = ends.map(TileId::bit).sum();
    let includes_an_end = |tiles: &Tiles| tiles.edge || tiles.bits & ends != 0;
    let may_end_there = |rule: &Move| {
        let allows = |guard: &Expr| match &guard.op {
            Op::Is(tiles) if guard.args[0].op == Op::There => includes_an_end(tiles),
            _ => true,
        };
        rule.trailing.iter().all(allows)
            && !matches!(&rule.to, To::Any(tiles) if !includes_an_end(tiles))
    };
    !model.tiles[tile].solid
        && model
            .moves
            .iter()
            .filter(has_default_cost)
            .any(may_end_there)
}

pub fn idle_moves(model: &Model) -> impl Iterator<Item = Fault> {
    // A forced move that stays put is a trap: it rules out all the others.
    let is_idle = |rule: &&Move| rule.goes_nowhere() && !changes_state(rule) && !rule.forced;
    model.moves.iter().filter(is_idle).map(|rule| {
        let message = format!("the move `{}` goes nowhere and changes nothing", rule.name);
        Fault::at(rule.span, message)
            .label("this is only its name")
            .help("offsets follow the name, as in `move step orthogonal` or `move knight (2, 1) symmetric`")
    })
}
