//! What lies beneath a figure on the cell where it began.
//!
//! An input draws a box in place of the floor that it stands on. The rules show which floor that is: it
//! is a plain tile that no move and no goal can tell from the box's own.

use crate::lang::model::expr::{Expr, Op};
use crate::lang::model::{Goal, Location, Model, TileId, Tiles, To};
use crate::tools::view::scene::Scene;

/// The tiles that an expression names, group by group.
fn groups_in(expr: &Expr) -> impl Iterator<Item = Tiles> {
    expr.nodes().filter_map(|node| match node.op {
        Op::Is(tiles) | Op::First(tiles) | Op::All(tiles) | Op::Scan(tiles) => Some(tiles),
        _ => None,
    })
}

pub fn tiles_in<'e>(exprs: impl IntoIterator<Item = &'e Expr>) -> Tiles {
    let groups = exprs.into_iter().flat_map(groups_in);
    groups.fold(Tiles::default(), |all, group| all.union(&group))
}

/// Every group of tiles that a move or the goal treats apart from the rest.
fn groups(model: &Model) -> Vec<Tiles> {
    let exprs = model.search_exprs();
    let mut groups: Vec<Tiles> = exprs.flat_map(groups_in).collect();
    groups.push(model.solid);
    for rule in &model.moves {
        if let To::Any(tiles) = rule.to {
            groups.push(tiles);
        }
    }
    for map in &model.maps {
        groups.push(map.sources);
        groups.extend(map.through);
    }
    match &model.query.goal {
        Goal::First {
            location: Some(Location::On { tiles, any: _ }),
            ..
        }
        | Goal::Each(tiles)
        | Goal::Farthest(Some(tiles)) => groups.push(*tiles),
        Goal::First { .. } | Goal::Farthest(None) => {}
    }
    groups
}

/// Indexed by tile: the floor beneath each of `carriers`, which are the tiles that the input draws figures with.
pub fn tiles_beneath(scene: &Scene, carriers: Tiles) -> Vec<Option<TileId>> {
    let model = scene.model;
    let groups = groups(model);
    let cells = |tile: TileId| {
        let entry = scene.legend.iter().find(|entry| entry.tile == tile);
        entry.map_or(0, |entry| entry.cells)
    };
    let beneath = |carrier: TileId| {
        let is_alike = |&tile: &TileId| {
            let is_plain = !carriers.has(tile) && model.tiles[tile].exprs().next().is_none();
            is_plain
                && groups
                    .iter()
                    .all(|group| group.has(tile) == group.has(carrier))
        };
        let alike = TileId::all(&model.tiles).rev().filter(is_alike);
        alike.max_by_key(|&tile| cells(tile))
    };
    TileId::all(&model.tiles)
        .map(|tile| carriers.has(tile).then(|| beneath(tile)).flatten())
        .collect()
}
