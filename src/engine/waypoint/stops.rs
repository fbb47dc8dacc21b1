//! Finds the stops: the starts, the goals, and the cells at which the state matters.

use std::collections::BTreeSet;

use crate::Cell;
use crate::engine::Problem;
use crate::lang::analysis::WaypointRules;
use crate::semantics::board::Wanted;

/// Each stop costs a search of the board, and each state a row of labels.
const MOST_STOPS: usize = 128;

/// In reading order. `None` if they are too many.
pub fn find(rules: &WaypointRules, problem: &Problem) -> Option<Vec<Cell>> {
    let board = problem.moves.board();
    let of_tiles = problem
        .moves
        .machine()
        .alphabet()
        .kinds_of(&rules.stateful_tiles, board.has_wide_kinds);
    let mut stops = BTreeSet::new();
    let mut add = |cell| {
        stops.insert(cell);
        stops.len() <= MOST_STOPS
    };
    if problem.starts.iter().all(|start| add(start.cell)) {
        problem.moves.goal_place().visit(board, &mut add);
        board.find_among(&Wanted::kinds(of_tiles), &mut add);
    }
    (stops.len() <= MOST_STOPS).then(|| stops.into_iter().collect())
}
