//! Finds the stops: the starts, the goals, and the cells at which the state matters.

use std::collections::BTreeSet;

use indexmap::IndexSet;

use crate::Cell;
use crate::analysis::WaypointRules;
use crate::board::Wanted;
use crate::cell::Offset;
use crate::model::alphabet::Kinds;
use crate::moves::StateId;
use crate::search::Problem;
use crate::table::row::{Action, Entry};

/// Each stop costs a search of the board, and each state a row of labels.
const MOST_STOPS: usize = 128;

/// In reading order. `None` if they are too many.
pub fn find(rules: &WaypointRules, problem: &mut Problem) -> Option<Vec<Cell>> {
    let of_moves = kinds_for_stateful_moves(rules, problem)?;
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
        board.find_among(&Wanted::kinds(of_tiles.or(of_moves)), &mut add);
    }
    (stops.len() <= MOST_STOPS).then(|| stops.into_iter().collect())
}

/// The kinds of cell on which a stateful move can be made in some state, if the kind alone decides
/// that and the board has few of them.
fn kinds_for_stateful_moves(rules: &WaypointRules, problem: &mut Problem) -> Option<Kinds> {
    let mut kinds = Kinds::default();
    if rules.stateful_moves.is_empty() {
        return Some(kinds);
    }
    let Problem {
        moves,
        table,
        starts,
        ..
    } = problem;
    if !table.terms().knows_every_state {
        return None;
    }
    let census = moves.board().census();
    let mut states: IndexSet<StateId> = starts.iter().map(|start| start.state).collect();
    let mut done = 0;
    while let Some(&state) = states.get_index(done) {
        done += 1;
        // If time or memory has run out, the next engine will say so.
        let row = table.row(moves, state).ok()?;
        for line in row.lines() {
            let rule = moves.variant(line.action.variant()?).rule;
            if !rules.stateful_moves.contains(&rule.span) {
                continue;
            }
            let leap = match line.action {
                Action::Leap(leap) if leap.entry(0) != Entry::Ask => leap,
                Action::Leap(_) | Action::Ray(_) | Action::ByHere(_, _) | Action::General(_) => {
                    return None;
                }
            };
            let on_here = leap
                .probes
                .iter()
                .filter(|probe| probe.offset == Offset::STAY);
            let here = line.here.unwrap_or(table.terms().kinds);
            kinds = kinds.or(on_here.fold(here, |here, probe| here.and(probe.kinds)));
            line.action.add_next_states(&mut states);
        }
        if kinds
            .iter()
            .map(|kind| census[usize::from(kind)])
            .sum::<usize>()
            > MOST_STOPS
        {
            return None;
        }
    }
    Some(kinds)
}
