//! A case for rules that come with neither an input nor an example.

use std::sync::Arc;

use crate::base::meter::Clock;
use crate::base::shortcut::Shortcuts;
use crate::lang::model::{Format, InputStep, Location, TileId};
use crate::semantics::board::{Board, Size};
use crate::semantics::eval::Datum;
use crate::semantics::moves::Moves;
use crate::{Case, Cell, Rules};

const SIDE: usize = 100;

/// Calls `visit` with an open board that has a start and a goal. `None` if the moves depend on the input.
pub fn with_case<T>(rules: &Rules, visit: impl FnOnce(&Case) -> Option<T>) -> Option<T> {
    let model = rules.model();
    let moves = Moves::new(model, Clock::default(), Shortcuts::empty());
    if moves.depends_on_input() {
        return None;
    }
    let made_up = |slot| match Datum::unread(slot) {
        Datum::Number(_) => Datum::Number(1),
        empty => empty,
    };
    let reads: Vec<Datum> = model.reads.iter().map(made_up).collect();
    let has_levels = |step: &&InputStep| matches!(step, InputStep::Grid { sizes, .. } | InputStep::Fill { sizes, .. } if sizes.len() == 3);
    let depth = 1 + usize::from(model.input.steps().iter().any(has_levels));
    let numeric =
        model.has_only_number_symbols() || model.input.format().is_some_and(Format::is_numeric);
    let goal = model.query.goal.location();
    let ends = [Some(&model.query.start.location), goal].map(|location| match location {
        Some(Location::On { tiles, .. }) => *tiles,
        _ => Default::default(),
    });
    let tiles = || TileId::all(&model.tiles);
    let ground = tiles()
        .min_by_key(|&tile| (ends.iter().any(|end| end.has(tile)), model.solid.has(tile)))?;
    let alphabet = model.alphabet(numeric);
    let mut board = Board::filled(
        Size {
            depth,
            height: SIDE,
            width: SIDE,
        },
        alphabet,
        ground,
    );
    for (end, corner) in ends.iter().zip([0, SIDE as i64 - 1]) {
        if let Some(tile) = tiles().find(|&tile| end.has(tile)) {
            board.put(Cell::flat(corner, corner), alphabet, tile, None);
        }
    }
    visit(&Case::without_text(rules, Arc::new(board), &reads))
}
