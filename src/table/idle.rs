//! What can be said about the moves before any input is read.

use std::sync::Arc;

use super::row::Action;
use super::state::Domain;
use super::{Key, Table};
use crate::board::Board;
use crate::check::expr::Uses;
use crate::check::model::{self, Model, Move, To};
use crate::error::Fault;
use crate::eval::Clock;
use crate::eval::heap::Word;

/// States are tried one by one only up to this many combinations.
const MOST_STATES_TRIED: u64 = 64;
const MOST_OFFSETS_TRIED: usize = 1024;

/// Warnings about moves that can never be made, or the fault that no input could avoid.
pub fn review(model: &Model) -> Result<Vec<Fault>, Fault> {
    let needs_input = |uses: Uses| uses.any(Uses::READS | Uses::BOARD);
    let mut alone = Model { moves: Vec::new(), examples: Vec::new(), ..model.clone() };
    // A range that depends on the input is taken to be a set of cells, of which nothing is assumed.
    for state in alone.states.iter_mut().filter(|state| needs_input(Uses::of(state.domain.exprs()))) {
        state.domain = model::Domain::SetOfCell;
    }
    let has_fixed_offsets = |rule: &&Move| !needs_input(Uses::of(rule.offsets.iter().map(|offsets| offsets.expr())));
    alone.moves = model.moves.iter().filter(has_fixed_offsets).cloned().collect();
    let is_direction = |state: &model::State| matches!(state.domain, model::Domain::Direction);
    let all_directions_known = alone.moves.len() == model.moves.len() || !model.states.iter().any(is_direction);

    let mut table = Table::new(&alone, Clock::default());
    let numeric = model.characters.claims().next().is_none() && model.numbers.claims().next().is_some();
    let mut board = Board::default();
    board.numeric = numeric;
    table.mover.machine.set_board(Arc::new(board));
    table.build(Key { board: None, numeric, wide: true, levels: true })?;
    table.terms.by_here = false;
    if table.mover.variants.len() > MOST_OFFSETS_TRIED
        || !all_directions_known
        || needs_input(Uses::of(model.tile_exprs()))
    {
        return Ok(Vec::new());
    }

    let mut idle: Vec<&Move> = alone.moves.iter().filter(|rule| !needs_input(Uses::of(rule.exprs()))).collect();
    let mut nowhere = idle.clone();
    nowhere.retain(|rule| matches!(&rule.to, To::Any(tiles) if !tiles.edge && (0..model.tiles.len()).all(|id| !tiles.has(id) || model.tiles[id].solid && model.tiles[id].destruction.is_none())));
    for values in states_to_try(&mut table) {
        let state = table.mover.states.id(&values);
        let row = table.tabulated_row(state);
        let is_made = |rule: &Move, action: &Action| {
            let variant = match action {
                Action::Leap(leap) => leap.variant,
                Action::Ray(ray) => ray.variant,
                Action::General(variant) => *variant,
                Action::ByHere(..) => return true,
            };
            table.mover.variants[variant].rule.span == rule.span
        };
        idle.retain(|rule| !row.forced.iter().chain(&row.free).any(|action| is_made(rule, action)));
        if idle.is_empty() {
            break;
        }
    }
    let warn = |rule: &Move| {
        let warning = Fault::at(rule.span, format!("the move `{}` can never be made", rule.name)).label("never legal");
        warning.help("its offsets, guards and `set`s rule it out on every tile and in every state")
    };
    nowhere.retain(|rule| idle.iter().all(|other| other.span != rule.span));
    Ok(idle.into_iter().chain(nowhere).map(warn).collect())
}

/// Every combination of small states, if they are few; or else one, of which nothing is assumed.
fn states_to_try(table: &mut Table) -> Vec<Vec<Word>> {
    let states = &mut table.mover.states;
    if states.small_combinations > MOST_STATES_TRIED {
        states.small = 0;
    }
    let mut all = vec![Vec::new()];
    for (index, domain) in states.domains.iter().enumerate() {
        let values: Vec<Word> = match domain {
            _ if states.small >> index & 1 == 0 => vec![0],
            Domain::Range(range) if !range.is_empty() => range.clone().collect(),
            Domain::Listed(values) => values.iter().copied().collect(),
            _ => {
                states.small &= !(1 << index);
                vec![0]
            }
        };
        all = all.iter().flat_map(|before| values.iter().map(move |value| [&before[..], &[*value]].concat())).collect();
    }
    all
}
