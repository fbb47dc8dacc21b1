//! The tiles and the symbols that a board can be painted with.

use serde::Serialize;

use crate::Case;
use crate::lang::model::alphabet::Claim;
use crate::lang::model::{Format, Goal, Location, Model, TileId, Tiles};

/// A tile with more symbols offers its first ten, and takes any other that is typed.
const MOST_SYMBOLS: usize = 26;
const FIRST_SYMBOLS: usize = 10;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Brush {
    tile: usize,
    /// The tile's symbols, as the input writes them.
    symbols: Vec<String>,
    has_more: bool,
    /// Whether a board has one such cell, so that painting it moves it.
    is_single: bool,
}

pub fn list(case: &Case) -> Vec<Brush> {
    if !case.text.is_drawn() {
        return Vec::new();
    }
    let model = case.rules.model();
    let brush = |tile: TileId| {
        let mut symbols = symbols(case, tile);
        let has_more = symbols.len() > MOST_SYMBOLS
            || model.alphabet(case.data.board.numeric).other == Some(tile);
        if has_more {
            symbols.truncate(FIRST_SYMBOLS);
        }
        let is_single = single_tiles(model).any(|tiles| tiles.has(tile));
        (has_more || !symbols.is_empty()).then_some(Brush {
            tile: tile.index(),
            symbols,
            has_more,
            is_single,
        })
    };
    TileId::all(&model.tiles).filter_map(brush).collect()
}

/// The tile's first symbols, in the order declared. There may be one more than `MOST_SYMBOLS`.
pub fn symbols(case: &Case, tile: TileId) -> Vec<String> {
    let (model, numeric) = (case.rules.model(), case.data.board.numeric);
    let alphabet = model.alphabet(numeric);
    let mut claims: Vec<&Claim> = alphabet
        .claims()
        .filter(|claim| claim.tile == tile)
        .collect();
    claims.sort_by_key(|claim| claim.place);
    // The tile `other` is offered those of these symbols that no tile claims.
    let usual: Vec<i64> = if numeric {
        (0..=9).collect()
    } else {
        ".#0123456789".bytes().map(Into::into).collect()
    };
    let unclaimed = usual
        .into_iter()
        .filter(|&symbol| alphabet.other == Some(tile) && alphabet.claimant(symbol).is_none());
    let all = claims
        .iter()
        .flat_map(|claim| claim.first..=claim.last)
        .chain(unclaimed);
    let written = |symbol: i64| match model.input.format() {
        Some(Format::Decimals(places @ 1..)) => unscaled(symbol, places.into()),
        _ => alphabet.written(symbol),
    };
    let mut symbols: Vec<String> = all.take(MOST_SYMBOLS + 1).map(written).collect();
    if numeric && symbols.is_empty() {
        // Letters may stand among numbers.
        let letter = model.characters.first_symbol(tile);
        symbols.extend(letter.map(|letter| model.characters.written(letter)));
    }
    symbols
}

/// The decimal that is read as `number`.
fn unscaled(number: i64, places: usize) -> String {
    let digits = format!("{:01$}", number.unsigned_abs(), places + 1);
    let (whole, fraction) = digits.split_at(digits.len() - places);
    format!("{}{whole}.{fraction}", if number < 0 { "-" } else { "" })
}

/// The tiles of the start and those of the goal, where a board must have exactly one cell of them.
pub fn single_tiles(model: &Model) -> impl Iterator<Item = Tiles> {
    let query = &model.query;
    let start = (query.has_start && query.has_one_piece()).then_some(&query.start.location);
    [start, query.goal.location()]
        .into_iter()
        .filter_map(|location| match location? {
            Location::On { tiles, any: false } => Some(*tiles),
            Location::On { .. } | Location::At(_) => None,
        })
}

pub fn start_tiles(model: &Model) -> Tiles {
    match model.query.start.location {
        Location::On { tiles, any: _ } if model.query.has_start && model.query.pieces.is_none() => {
            tiles
        }
        Location::On { .. } | Location::At(_) => Tiles::default(),
    }
}

pub fn goal_tiles(model: &Model) -> Tiles {
    match model.query.goal {
        Goal::First {
            location: Some(Location::On { tiles, any: _ }),
            ..
        }
        | Goal::Each(tiles) => tiles,
        Goal::First { .. } | Goal::Farthest(_) => Tiles::default(),
    }
}

/// The first tile that is not solid. It prefers one that is no start, goal or piece, and then one without clauses.
pub fn ground(model: &Model) -> Option<TileId> {
    let pieces = model
        .query
        .pieces
        .map(|pieces| pieces.tiles)
        .unwrap_or_default();
    let marked = start_tiles(model).union(&goal_tiles(model)).union(&pieces);
    let open = TileId::all(&model.tiles).filter(|&tile| !model.solid.has(tile));
    open.min_by_key(|&tile| (marked.has(tile), model.tiles[tile].exprs().next().is_some()))
}
